//! A log as lines that each have a level, for a logger or a browser's console.

use std::fmt;

use crate::record::{Dropped, Level, Log, Record, hang_warning};

/// One line. `Display` gives its text.
pub enum Line<'a> {
    Record(Record<'a>),
    Dropped(&'a Dropped),
    Text(String),
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record(record) => record.fmt(f),
            Self::Dropped(dropped) => dropped.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Gives examples of every failure, and the first `most_prints` of the prints with a count of the rest.
pub fn for_each_line(log: &Log, most_prints: usize, mut emit: impl FnMut(Level, Line)) {
    let (log, mut prints) = (log.with_few_examples(), 0);
    for pass in log.passes() {
        for command in &pass.commands {
            if command.hung {
                let (number, unit, index) = (pass.number, pass.kind.command_name(), command.index);
                let text = format!("pass {number}, {unit} {index}: {}", hang_warning(pass));
                emit(Level::Error, Line::Text(text));
            }
            for record in command.records(pass, 0..command.record_count()) {
                if !record.kind().is_failure() {
                    prints += 1;
                }
                if record.kind().is_failure() || prints <= most_prints {
                    emit(record.level(), Line::Record(record));
                }
            }
        }
    }
    if prints > most_prints {
        let text = format!("... and {} more records; filter them, or read the log", prints - most_prints);
        emit(Level::Warn, Line::Text(text));
    }
    for dropped in log.dropped() {
        emit(if dropped.site().is_failure() { Level::Error } else { Level::Warn }, Line::Dropped(dropped));
    }
    log.notes().iter().for_each(|note| emit(Level::Warn, Line::Text(note.clone())));
}

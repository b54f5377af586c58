//! Where logs go that the program has not asked for.

use crate::record::{Level, Log};

/// A terminal or a browser would freeze on a flood. Failures are always shown.
const MOST_PRINTS: usize = 1000;

#[cfg(not(target_family = "wasm"))]
pub(crate) fn show(log: &Log) {
    use std::io::IsTerminal;

    let stderr = std::io::stderr();
    let terminal = stderr.is_terminal();
    let color = terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // With stderr closed there is nowhere left to complain.
    _ = log.write_text(stderr, crate::record::TextStyle { color, max_prints: terminal.then_some(MOST_PRINTS) });
}

#[cfg(target_family = "wasm")]
pub(crate) fn show(log: &Log) {
    use web_sys::console;

    for_each_line(log, MOST_PRINTS, |level, line| {
        let write = match level {
            Level::Debug => console::debug_1,
            Level::Info => console::info_1,
            Level::Warn => console::warn_1,
            Level::Error => console::error_1,
        };
        write(&line.to_string().into());
    });
}

/// Sends a log to the `log` crate, each line at its level, with the target `wgsl_dbg`.
pub(crate) fn forward(log: &Log) {
    for_each_line(log, usize::MAX, |level, line| {
        let level = match level {
            Level::Debug => log::Level::Debug,
            Level::Info => log::Level::Info,
            Level::Warn => log::Level::Warn,
            Level::Error => log::Level::Error,
        };
        log::log!(target: "wgsl_dbg", level, "{line}");
    });
}

fn for_each_line(log: &Log, most_prints: usize, mut emit: impl FnMut(Level, &dyn std::fmt::Display)) {
    let mut prints = 0;
    for pass in log.passes() {
        for command in &pass.commands {
            if command.hung {
                let (number, unit, index) = (pass.number, pass.kind.command_name(), command.index);
                emit(
                    Level::Error,
                    &format_args!("pass {number}, {unit} {index}: a loop ran away; do not trust its results"),
                );
            }
            for record in command.records(pass, 0..command.record_count()) {
                prints += usize::from(!record.kind().is_failure());
                if record.kind().is_failure() || prints <= most_prints {
                    emit(record.level(), &record);
                }
            }
        }
    }
    if prints > most_prints {
        emit(Level::Warn, &format_args!("... and {} more records; filter them, or read the log", prints - most_prints));
    }
    for dropped in log.dropped() {
        emit(if dropped.site().kind.is_failure() { Level::Error } else { Level::Warn }, dropped);
    }
    log.notes().iter().for_each(|note| emit(Level::Warn, note));
}

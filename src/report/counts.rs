//! How often each line ran: beside the source, and for coverage tools.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sources::{self, Files};
use crate::record::{Log, SourceFile, printable};

/// How often a line ran. It may hold several blocks, as `if a { b(); }` does.
#[derive(Clone, Copy, Default)]
pub struct Runs {
    /// The runs of its busiest block.
    pub most: u64,
    /// Whether one of its blocks never ran.
    gap: bool,
}

/// The count, with a star where a part of the line never ran.
impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.gap && self.most > 0 { "*" } else { "" }, self.most)
    }
}

/// The runs of each line of a file on which a statement starts.
pub struct CountedFile<'a> {
    pub file: SourceFile<'a>,
    pub runs: BTreeMap<u32, Runs>,
}

/// Each counted file. One that several shaders include has the sum of their runs.
pub fn by_line(log: &Log) -> Vec<CountedFile<'_>> {
    let mut files = Files::default();
    let mut by_shader = FxHashMap::<_, Runs>::default();
    for block in log.counts() {
        for (file, line) in block.site().counted_lines() {
            let key = (files.number(&block.shader, file), line, Arc::as_ptr(&block.shader));
            let runs = by_shader.entry(key).or_default();
            *runs = Runs { most: block.count.max(runs.most), gap: runs.gap || block.count == 0 };
        }
    }
    let mut counted: Vec<_> = files.all.into_iter().map(|file| CountedFile { file, runs: BTreeMap::new() }).collect();
    for ((file, line, _), runs) in by_shader {
        let sum = counted[file].runs.entry(line).or_insert(Runs { most: 0, gap: true });
        *sum = Runs { most: sum.most.saturating_add(runs.most), gap: sum.gap && runs.gap };
    }
    counted
}

fn lines_run(runs: &BTreeMap<u32, Runs>) -> usize {
    runs.values().filter(|runs| runs.most > 0).count()
}

pub fn write_listing(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    if log.counts().is_empty() {
        writeln!(out, "note: this log has no line counts; run with the setting `counts`")?;
    }
    out.write_all(listing(log).as_bytes())?;
    super::write_remarks(log, out)
}

/// The listing in [`Format::Counts`](super::Format) alone, to follow a log's text. Empty without `counts`.
pub fn listing(log: &Log) -> String {
    let mut text = String::new();
    for CountedFile { file, runs } in by_line(log) {
        let ran = lines_run(&runs);
        text += &format!("-- {}: {ran} of {} lines ran\n", printable(file.name()), runs.len());
        let runs_width = runs.values().map(|runs| runs.to_string().len()).fold(0, usize::max);
        let lines = sources::printable_lines(file);
        let number_width = lines.last().map_or(0, |(number, _)| number.to_string().len());
        for (number, line) in lines {
            let runs = runs.get(&number).map_or(String::new(), Runs::to_string);
            text += format!("{runs:>runs_width$} | {number:>number_width$} | {line}").trim_end();
            text.push('\n');
        }
    }
    text
}

pub fn write_lcov(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    for CountedFile { file, runs } in by_line(log) {
        writeln!(out, "TN:\nSF:{}", printable(file.name()))?;
        runs.iter().try_for_each(|(line, runs)| writeln!(out, "DA:{line},{}", runs.most))?;
        let ran = lines_run(&runs);
        writeln!(out, "LF:{}\nLH:{ran}\nend_of_record", runs.len())?;
    }
    Ok(())
}

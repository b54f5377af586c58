//! How often each line ran: beside the source, and for coverage tools.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::record::{Log, Shader, printable};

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

/// The runs of each line on which a statement starts, for each counted shader.
pub fn by_line(log: &Log) -> Vec<(&Arc<Shader>, BTreeMap<u32, Runs>)> {
    let (mut shaders, mut places) = (Vec::new(), FxHashMap::default());
    for block in log.counts() {
        let place = *places.entry(Arc::as_ptr(&block.shader)).or_insert(shaders.len());
        if place == shaders.len() {
            shaders.push((&block.shader, BTreeMap::new()));
        }
        for &line in &block.site().lines {
            let runs: &mut Runs = shaders[place].1.entry(line).or_default();
            *runs = Runs { most: block.count.max(runs.most), gap: runs.gap || block.count == 0 };
        }
    }
    shaders
}

fn lines_run(runs: &BTreeMap<u32, Runs>) -> usize {
    runs.values().filter(|runs| runs.most > 0).count()
}

/// A shader's lines, safe to show.
pub fn source_lines(shader: &Shader) -> impl Iterator<Item = String> {
    let source = shader.source();
    let lines = source.strip_prefix('\u{feff}').unwrap_or(source).lines();
    lines.map(|line| printable(&line.replace('\t', "    ")).into_owned())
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
    for (shader, runs) in by_line(log) {
        let ran = lines_run(&runs);
        text += &format!("-- {}: {ran} of {} lines ran\n", printable(shader.name()), runs.len());
        let runs_width = runs.values().map(|runs| runs.to_string().len()).fold(0, usize::max);
        let number_width = shader.source().lines().count().to_string().len();
        for (line, number) in source_lines(shader).zip(1..) {
            let runs = runs.get(&number).map_or(String::new(), Runs::to_string);
            text += format!("{runs:>runs_width$} | {number:>number_width$} | {line}").trim_end();
            text.push('\n');
        }
    }
    text
}

pub fn write_lcov(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    for (shader, runs) in by_line(log) {
        writeln!(out, "TN:\nSF:{}", printable(shader.name()))?;
        runs.iter().try_for_each(|(line, runs)| writeln!(out, "DA:{line},{}", runs.most))?;
        let ran = lines_run(&runs);
        writeln!(out, "LF:{}\nLH:{ran}\nend_of_record", runs.len())?;
    }
    Ok(())
}

//! A log's JSON objects by their position, for a driver that makes them only when they are looked at.

use std::ops::Range;

use crate::record::Log;

/// The lines of `--format jsonl`: the records, with a few examples of each failure, and then the dropped counts.
pub struct Listing {
    log: Log,
    /// For each command, the position of its first record, its pass, and its place in the pass.
    commands: Vec<(usize, usize, usize)>,
    records: usize,
}

impl Listing {
    pub fn new(log: &Log) -> Self {
        let (log, mut commands, mut records) = (log.with_few_examples().into_owned(), Vec::new(), 0);
        for (pass, its) in log.passes.iter().enumerate() {
            for (place, command) in its.commands.iter().enumerate() {
                commands.push((records, pass, place));
                records += command.record_count();
            }
        }
        Self { log, commands, records }
    }

    pub fn count(&self) -> usize {
        self.records + self.log.dropped.len()
    }

    /// Those at some `positions`, as a JSON array.
    pub fn json(&self, positions: Range<usize>) -> String {
        let within = |first: usize, count: usize| {
            positions.start.saturating_sub(first).min(count)..positions.end.saturating_sub(first).min(count)
        };
        let from = self.commands.partition_point(|&(first, ..)| first <= positions.start).saturating_sub(1);
        let commands = self.commands[from..].iter().take_while(|&&(first, ..)| first < positions.end);
        let records = commands.flat_map(|&(first, pass, place)| {
            let (pass, command) = (&self.log.passes[pass], &self.log.passes[pass].commands[place]);
            command.records(pass, within(first, command.record_count())).map(|record| serde_json::to_string(&record))
        });
        let dropped = self.log.dropped[within(self.records, self.log.dropped.len())].iter().map(serde_json::to_string);
        let items: Vec<_> = records.chain(dropped).map(|item| item.expect("every key is a string")).collect();
        format!("[{}]", items.join(","))
    }
}

//! Formats the records of a log in batches, on every core where there are several, and writes them in order.

use std::io::{self, Write};
use std::ops::Range;

use super::{Command, Log, Pass, Record, Stage};

/// Enough to repay a hand-over between threads, while the text still fits in a core's cache.
const BATCH_RECORDS: usize = 8192;
const USUAL_LINE_BYTES: usize = 64;

/// Neighbouring records of one stage of one dispatch or draw.
pub(super) struct Stretch<'a> {
    pub pass: &'a Pass,
    pub command: &'a Command,
    pub stage: Option<Stage>,
    /// Whether it is the first of its stage.
    pub opens: bool,
    range: Range<usize>,
}

impl<'a> Stretch<'a> {
    pub fn records(&self) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.command.records(self.pass, self.range.clone())
    }
}

/// Writes what `format` makes of each stretch. A command with no records has one empty stretch.
pub(super) fn write(log: &Log, out: &mut dyn Write, format: impl Fn(&Stretch, &mut String) + Sync) -> io::Result<()> {
    let batches = batches(log);
    let fill = |(place, batch): (&mut String, &Vec<Stretch>)| {
        // In its place, its length would share a cache line with those of other threads.
        let mut text = std::mem::take(place);
        text.clear();
        text.reserve(batch.iter().map(|stretch| stretch.range.len() * USUAL_LINE_BYTES).sum());
        for stretch in batch {
            stretch.command.prefetch(stretch.range.clone());
            format(stretch, &mut text);
        }
        *place = text;
    };

    #[cfg(all(feature = "host", not(target_family = "wasm")))]
    if batches.len() > 2 {
        use rayon::prelude::*;
        // One round is written while the next is formatted.
        let round = rayon::current_num_threads().max(4);
        let (mut ready, mut next) = (Vec::<String>::new(), Vec::<String>::new());
        for batches in batches.chunks(round).chain([&[][..]]) {
            next.resize_with(batches.len(), String::new);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next.par_iter_mut().zip(batches).for_each(fill));
                ready.iter().try_for_each(|text| out.write_all(text.as_bytes()))
            })?;
            std::mem::swap(&mut ready, &mut next);
        }
        return Ok(());
    }

    let mut text = String::new();
    batches.iter().try_for_each(|batch| {
        fill((&mut text, batch));
        out.write_all(text.as_bytes())
    })
}

/// The whole log, in stretches of at most `longest` records.
pub(super) fn stretches(log: &Log, longest: usize) -> impl Iterator<Item = Stretch<'_>> {
    let commands = log.passes().iter().flat_map(|pass| pass.commands.iter().map(move |command| (pass, command)));
    commands.flat_map(move |(pass, command)| {
        command.stages().flat_map(move |(stage, Range { start: first, end })| {
            (first..end.max(first + 1)).step_by(longest).map(move |start| {
                let range = start..end.min(start.saturating_add(longest));
                Stretch { pass, command, stage, opens: start == first, range }
            })
        })
    })
}

fn batches(log: &Log) -> Vec<Vec<Stretch<'_>>> {
    let (mut batches, mut batch, mut records) = (Vec::new(), Vec::new(), 0);
    for stretch in stretches(log, BATCH_RECORDS) {
        records += stretch.range.len();
        batch.push(stretch);
        if records >= BATCH_RECORDS {
            batches.push(std::mem::take(&mut batch));
            records = 0;
        }
    }
    batches.push(batch);
    batches
}

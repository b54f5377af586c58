//! Logs that are kept for later, in bounded memory.

use std::collections::VecDeque;

use crate::record::{Dropped, Log, Pass};

/// What one read brought back from one device.
#[derive(Clone)]
pub struct Batch {
    pub log: Log,
    /// How many failures were counted in it.
    pub failures: u64,
    /// About how much memory it takes.
    pub(crate) bytes: u64,
    pub(crate) received_ns: u64,
    /// Whether it has been printed.
    pub(crate) is_shown: bool,
}

impl Batch {
    pub(crate) fn new(log: Log, failures: u64, logged_bytes: u64) -> Self {
        let rows = 1 + log.passes.len() + log.passes.iter().map(|pass| pass.commands.len()).sum::<usize>();
        let tallies = (log.counts.len() + log.dropped.len()) * size_of::<Dropped>();
        let bytes = logged_bytes + (2 * rows * size_of::<Pass>() + tallies + 4 * log.record_count()) as u64;
        Self { log, failures, bytes, received_ns: 0, is_shown: false }
    }

    /// The same passes with only a few examples of each failure, and the number of prints that it lacks.
    pub(super) fn examples_only(&self) -> (Self, usize) {
        let mut log = self.log.with_few_examples().into_owned();
        let before = log.record_count();
        for pass in &mut log.passes {
            let failures =
                pass.commands.iter().map(|command| command.filtered(pass, |record| record.kind().is_failure()));
            pass.commands = failures.filter(|command| command.hung || command.record_count() > 0).collect();
        }
        let (words, prints) =
            (log.records().map(|record| record.words().len() as u64).sum::<u64>(), before - log.record_count());
        (Self::new(log, self.failures, 4 * words), prints)
    }
}

/// The latest batches, and a summary of the earlier ones that were left out.
#[derive(Clone, Default)]
pub(super) struct BoundedLogs {
    pub batches: VecDeque<Batch>,
    pub bytes: u64,
    /// The counts and notes of the batches that were left out.
    remains: Log,
    passes_left_out: usize,
    pub records_left_out: usize,
}

impl BoundedLogs {
    pub fn push(&mut self, batch: Batch) {
        self.bytes += batch.bytes;
        self.batches.push_back(batch);
    }

    /// Takes out the oldest batch if `expired` says so of it and the total bytes, unless it is the only one.
    pub fn pop_oldest_if(&mut self, expired: impl FnOnce(&Batch, u64) -> bool) -> Option<Batch> {
        let several = self.batches.len() > 1;
        let batch = self.batches.pop_front_if(|oldest| several && expired(oldest, self.bytes))?;
        self.bytes -= batch.bytes;
        Some(batch)
    }

    /// Keeps only the tallies of a batch, and counts what else it had.
    pub fn leave_out(&mut self, Batch { mut log, failures, .. }: Batch) {
        self.passes_left_out += log.passes.len();
        self.records_left_out += log.record_count();
        // Its failures become counts, so that `ensure_ok` still fails.
        if failures > 0 {
            log = log.with_few_examples().into_owned();
            let examples: Vec<_> = log.failures().map(Dropped::of).collect();
            log.dropped.extend(examples);
        }
        log.dropped.iter_mut().for_each(|dropped| dropped.pass = None);
        log.passes = Vec::new();
        log.normalise(0);
        self.remains.append(log);
    }

    /// All of it, after `log`. `fate` says what became of the batches that were left out.
    pub fn append_to(self, log: &mut Log, fate: &str) {
        log.append(self.remains);
        self.batches.into_iter().for_each(|batch| log.append(batch.log));
        let (passes, records) = (self.passes_left_out, self.records_left_out);
        if passes > 0 {
            log.note(format!("{passes} earlier passes, with {records} records, {fate}"));
        } else if records > 0 {
            log.note(format!("{records} prints of earlier passes that had failures {fate}"));
        }
    }
}

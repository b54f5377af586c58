//! Logs that are kept for later, in bounded memory.

use std::collections::VecDeque;

use crate::record::{Dropped, Log, Pass, Record};

/// What one snapshot brought back.
#[derive(Clone)]
pub(crate) struct Batch {
    pub log: Log,
    /// Whether any failure was counted in it.
    pub failed: bool,
    /// About how much memory it takes.
    pub bytes: u64,
    pub received_ns: u64,
    /// Whether it has been printed.
    pub shown: bool,
}

impl Batch {
    pub fn new(log: Log, failed: bool, logged_bytes: u64) -> Self {
        let rows = 1 + log.passes.len() + log.passes.iter().map(|pass| pass.commands.len()).sum::<usize>();
        let tallies = log.counts.len() + log.dropped.len();
        let bytes = logged_bytes + (2 * rows * size_of::<Pass>() + 32 * tallies + 4 * log.record_count()) as u64;
        Self { log, failed, bytes, received_ns: 0, shown: false }
    }
}

#[derive(Clone, Default)]
pub(super) struct Backlog {
    pub batches: VecDeque<Batch>,
    pub bytes: u64,
    /// The counts and notes of the batches that were left out.
    remains: Log,
    passes_left_out: usize,
    records_left_out: usize,
}

impl Backlog {
    pub fn push(&mut self, batch: Batch) {
        self.bytes += batch.bytes;
        self.batches.push_back(batch);
    }

    /// Takes out the oldest batch if `expired` says so, unless it is the only one.
    pub fn pop_oldest_if(&mut self, expired: impl FnOnce(&Batch, u64) -> bool) -> Option<Batch> {
        let several = self.batches.len() > 1;
        let batch = self.batches.pop_front_if(|oldest| several && expired(oldest, self.bytes))?;
        self.bytes -= batch.bytes;
        Some(batch)
    }

    /// Keeps only the tallies of a batch, and counts what else it had.
    pub fn leave_out(&mut self, mut batch: Batch) {
        self.passes_left_out += batch.log.passes.len();
        self.records_left_out += batch.log.record_count();
        let failure = |record: Record| Dropped {
            shader: record.shader().clone(),
            site: record.site_index(),
            pass: None,
            count: 1,
            enough_bytes: None,
        };
        let failures: Vec<_> = if batch.failed { batch.log.failures().map(failure).collect() } else { Vec::new() };
        batch.log.passes = Vec::new();
        // So that `ensure_ok` still fails.
        batch.log.dropped.extend(failures);
        self.remains.append(batch.log);
    }

    /// All of it as one log. `fate` says what became of the batches that were left out.
    pub fn join(self, fate: &str) -> Log {
        let mut log = self.remains;
        self.batches.into_iter().for_each(|batch| log.append(batch.log));
        if self.passes_left_out > 0 {
            log.note(format!(
                "{} earlier passes, with {} records, {fate}",
                self.passes_left_out, self.records_left_out
            ));
        }
        log
    }
}

//! What has come back from the GPU and has not been read.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::bounded::{Batch, BoundedLogs};
use crate::record::Log;

/// Batches that were printed, or have nothing to print, are given up once they are this old and
/// there are this many bytes.
const STALE_NS: u64 = 10_000_000_000;
const STALE_BYTES: u64 = 16 << 20;

/// Whether logs go to the console while the program could still read them.
#[derive(Clone, Copy, PartialEq)]
pub enum Echo {
    Never,
    /// Until its first read. A log waits `grace_ns` for that read, before the program is taken to be
    /// one that never reads.
    UntilRead {
        grace_ns: u64,
    },
}

pub(crate) struct UnreadLogs {
    logs: BoundedLogs,
    echo: Echo,
    overflow: Vec<Log>,
    /// The hash of every note so far.
    said: FxHashSet<u64>,
}

impl UnreadLogs {
    pub fn new(echo: Echo) -> Self {
        Self { logs: BoundedLogs::default(), echo, overflow: Vec::new(), said: FxHashSet::default() }
    }

    /// Whether this note is being said for the first time.
    pub fn is_news(&mut self, note: &str) -> bool {
        self.said.insert(FxBuildHasher.hash_one(note))
    }

    pub fn push(&mut self, batch: Batch, budget: u64) {
        let now_ns = batch.received_ns;
        self.logs.push(batch);
        let expired = |old: &Batch, bytes| {
            let is_stale = (old.is_shown || old.log.is_empty()) && now_ns.saturating_sub(old.received_ns) > STALE_NS;
            bytes > if is_stale { STALE_BYTES } else { budget }
        };
        while let Some(mut old) = self.logs.pop_oldest_if(expired) {
            self.overflow.extend(mark_shown(&mut old));
            self.logs.leave_out(old);
        }
    }

    pub fn take_overflow(&mut self) -> Vec<Log> {
        std::mem::take(&mut self.overflow)
    }

    /// Everything, as one read.
    pub fn take(&mut self) -> Log {
        let (logs, mut log) = (std::mem::take(&mut self.logs), Log::default());
        logs.append_to(&mut log, "went unread for too long and are not in this read; the records were printed");
        log
    }

    pub fn is_empty(&self) -> bool {
        self.logs.batches.is_empty()
    }

    pub fn stop_echo(&mut self) {
        self.echo = Echo::Never;
    }

    /// What is due to be printed. It stays for a read, unless `is_last` says that none can come.
    pub fn take_echo(&mut self, is_last: bool, now_ns: u64) -> Option<Log> {
        if !is_last {
            let Echo::UntilRead { grace_ns } = self.echo else { return None };
            let unshown = self.logs.batches.iter().rev().take_while(|batch| !batch.is_shown);
            unshown.filter(|batch| !batch.log.is_empty()).find(|batch| now_ns >= batch.received_ns + grace_ns)?;
        }
        let first = self.logs.batches.iter().rposition(|batch| batch.is_shown).map_or(0, |shown| shown + 1);
        let mut log = Log::default();
        self.logs.batches.range_mut(first..).filter_map(mark_shown).for_each(|part| log.append(part));
        if is_last {
            self.logs = BoundedLogs::default();
        } else if !log.passes.is_empty() {
            // A note alone can be a second old before the program has had anything to read.
            self.echo = Echo::UntilRead { grace_ns: 0 };
        }
        (!log.is_empty()).then_some(log)
    }
}

/// Gives the batch's log, if it has yet to be printed.
fn mark_shown(batch: &mut Batch) -> Option<Log> {
    (!std::mem::replace(&mut batch.is_shown, true) && !batch.log.is_empty()).then(|| batch.log.clone())
}

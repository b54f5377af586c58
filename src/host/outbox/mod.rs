//! What has come back from the GPU and has not been read.

mod backlog;
mod capture;
pub(super) mod console;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::record::Log;
use backlog::Backlog;
pub(super) use backlog::Batch;
pub(super) use capture::Capture;

/// Batches that were printed, or have nothing to print, are given up once they are this old and
/// the backlog is this large.
const STALE_NS: u64 = 10_000_000_000;
const STALE_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Outbox {
    unread: Backlog,
    /// The hash of every note so far.
    said: FxHashSet<u64>,
}

impl Outbox {
    /// Whether this note is being said for the first time.
    pub fn is_news(&mut self, note: &str) -> bool {
        self.said.insert(FxBuildHasher.hash_one(note))
    }

    /// Keeps a batch. Gives the older ones that no longer fit, and so must be shown now.
    pub fn push(&mut self, batch: Batch, budget: u64) -> Vec<Log> {
        let now_ns = batch.received_ns;
        self.unread.push(batch);
        let expired = |old: &Batch, bytes| {
            let stale = (old.shown || old.log.is_empty()) && now_ns.saturating_sub(old.received_ns) > STALE_NS;
            bytes > if stale { STALE_BYTES } else { budget }
        };
        let mut overflow = Vec::new();
        while let Some(mut old) = self.unread.pop_oldest_if(expired) {
            overflow.extend(mark_shown(&mut old));
            self.unread.leave_out(old);
        }
        overflow
    }

    /// Everything, as one read.
    pub fn take(&mut self) -> Log {
        let unread = std::mem::take(&mut self.unread);
        let failed = unread.batches.iter().any(|batch| batch.failed);
        let mut log = unread.join("went unread for too long and are not in this read; the records were printed");
        if failed {
            log.keep_failure_examples();
        }
        log
    }

    pub fn is_empty(&self) -> bool {
        self.unread.batches.is_empty()
    }

    /// Since when the oldest batch with something to print has waited.
    pub fn waiting_since_ns(&self) -> Option<u64> {
        let unshown = self.unread.batches.iter().rev().take_while(|batch| !batch.shown);
        unshown.filter(|batch| !batch.log.is_empty()).last().map(|batch| batch.received_ns)
    }

    /// What has not been printed yet. It stays for a read, unless `forget` says that none can come.
    pub fn take_unshown(&mut self, forget: bool) -> Log {
        let mut log = Log::default();
        self.unread.batches.iter_mut().filter_map(mark_shown).for_each(|part| log.append(part));
        if forget {
            self.unread = Backlog::default();
        }
        log
    }
}

/// Gives the batch's log, if it has yet to be printed.
fn mark_shown(batch: &mut Batch) -> Option<Log> {
    (!std::mem::replace(&mut batch.shown, true) && !batch.log.is_empty()).then(|| batch.log.clone())
}

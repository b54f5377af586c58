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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Pass, wire};
    use crate::{Options, instrument_wgsl_with};

    const MIB: u64 = 1 << 20;

    /// One pass with one record, which claims to take a mebibyte.
    fn batch(number: u64, failed: bool) -> Batch {
        let source = "@compute @workgroup_size(1) fn main() { console.log(); console.assert(false); }";
        let shader = instrument_wgsl_with("a.wgsl", source, &Options::default()).unwrap().shader().clone();
        let pipeline = std::sync::Arc::new(crate::record::Pipeline { label: None, shaders: [Some(shader), None] });
        let mut words = vec![0; wire::RECORD_HEAD_WORDS];
        words[0] = failed.into();
        let sheet = crate::record::Sheet {
            passes: vec![Pass { number, ..Pass::default() }],
            areas: [(words, 1), Default::default()],
            ..Default::default()
        };
        let log = sheet.decode(|_| Some(crate::record::Origin { pass: 0, index: 0, pipeline: pipeline.clone() }));
        Batch { bytes: MIB, ..Batch::new(log, failed, 0) }
    }

    fn numbers(log: &Log) -> Vec<u64> {
        log.records().map(|record| record.pass().number).collect()
    }

    #[test]
    fn what_no_longer_fits_is_shown_once_and_its_failures_still_count() {
        let mut outbox = Outbox::default();
        outbox.push(batch(0, false), 3 * MIB);
        assert_eq!(numbers(&outbox.take_unshown(false)), [0]);
        let overflow = (1..6).flat_map(|number| outbox.push(batch(number, number == 1), 3 * MIB));
        assert_eq!(overflow.flat_map(|log| numbers(&log)).collect::<Vec<_>>(), [1, 2]);

        let log = outbox.take();
        assert_eq!(numbers(&log), [3, 4, 5]);
        assert!(log.notes()[0].starts_with("3 earlier passes, with 3 records,"), "{:?}", log.notes());
        assert_eq!(log.ensure_ok().unwrap_err().count, 1);
        assert!(outbox.take().is_empty());
    }

    #[test]
    fn what_was_shown_long_ago_takes_little_room() {
        let mut outbox = Outbox::default();
        for second in 0..100 {
            let batch = Batch { received_ns: second * 1_000_000_000, ..batch(second, false) };
            assert!(outbox.push(batch, 256 * MIB).is_empty());
            outbox.take_unshown(false);
        }
        assert_eq!(outbox.unread.bytes, STALE_BYTES);
    }

    #[test]
    fn a_long_capture_keeps_its_first_failures_and_its_end() {
        let mut capture = Capture::default();
        (0..20).for_each(|number| capture.push(batch(number, number % 5 == 2), 4 * MIB));
        let (log, _) = capture.contents();
        assert_eq!(numbers(&log), [2, 7, 16, 17, 18, 19]);
        assert!(log.notes()[0].starts_with("14 earlier passes, with 14 records,"), "{:?}", log.notes());
        assert_eq!(log.ensure_ok().unwrap_err().count, 4);
    }
}

use std::sync::Arc;

use super::bounded::Batch;
use super::history::ReportHistory;
use super::unread::{Echo, UnreadLogs};
use crate::instrument::instrument_wgsl;
use crate::record::{Log, Pass, Pipeline, decode, wire};

const MIB: u64 = 1 << 20;

/// One pass with one record, which claims to take a mebibyte.
fn batch(number: u64, failed: bool) -> Batch {
    let source = "@compute @workgroup_size(1) fn main() { console.log(); console.assert(false); }";
    let shader = instrument_wgsl(source).unwrap().shader().clone();
    let pipeline = Arc::new(Pipeline { label: None, shaders: [Some(shader), None] });
    let mut words = vec![0; wire::RECORD_HEAD_WORDS];
    words[0] = failed.into();
    let mut log = Log::default();
    let (records, _) = decode::records([(words, 1), Default::default()], |_| Some(pipeline.clone()), &mut log);
    let commands = records.into_iter().map(|records| records.command).collect();
    log.passes.push(Pass { number, commands, ..Pass::default() });
    Batch { bytes: MIB, ..Batch::new(log, failed.into(), 0) }
}

fn numbers(log: &Log) -> Vec<u64> {
    log.records().map(|record| record.pass().number).collect()
}

#[test]
fn what_no_longer_fits_is_shown_once_and_its_failures_still_count() {
    let mut unread = UnreadLogs::new(Echo::UntilRead { grace_ns: 0 });
    unread.push(batch(0, false), 3 * MIB);
    assert_eq!(numbers(&unread.take_echo(false, 0).unwrap()), [0]);
    (1..6).for_each(|number| unread.push(batch(number, number == 1), 3 * MIB));
    assert_eq!(unread.take_overflow().iter().flat_map(numbers).collect::<Vec<_>>(), [1, 2]);

    let log = unread.take();
    assert_eq!(numbers(&log), [3, 4, 5]);
    assert!(log.notes()[0].starts_with("3 earlier passes, with 3 records,"), "{:?}", log.notes());
    assert_eq!(log.ensure_ok().unwrap_err().count, 1);
    assert!(unread.take().is_empty());
}

#[test]
fn what_was_shown_long_ago_takes_little_room() {
    let mut unread = UnreadLogs::new(Echo::UntilRead { grace_ns: 0 });
    for second in 0..100 {
        let batch = Batch { received_ns: second * 1_000_000_000, ..batch(second, false) };
        unread.push(batch, 256 * MIB);
        assert!(unread.take_overflow().is_empty());
        unread.take_echo(false, second * 1_000_000_000);
    }
    assert_eq!(unread.take().record_count(), 16);
}

#[test]
fn a_long_history_keeps_its_first_failures_and_its_end() {
    let mut history = ReportHistory::default();
    (0..20).for_each(|number| history.push(batch(number, number % 5 == 2), 4 * MIB));
    let (log, _) = history.contents();
    assert_eq!(numbers(&log), [2, 7, 12, 16, 17, 18, 19]);
    assert!(log.notes()[0].starts_with("13 earlier passes, with 13 records,"), "{:?}", log.notes());
    assert_eq!(log.ensure_ok().unwrap_err().count, 4);
}

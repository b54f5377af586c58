//! A full log: exact counts, no site starved, no record torn.

use wgsl_dbg::{Kind, Log};

use super::rig::Rig;

/// The records kept, and those counted as dropped, of a line.
fn calls(log: &Log, line: u32) -> (u64, u64) {
    let dropped = log.dropped().iter().filter(|dropped| dropped.site().line == line);
    (log.records().filter(|record| record.line() == line).count() as u64, dropped.map(|dropped| dropped.count).sum())
}

const FLOOD: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {
    for (var i = 0u; i < 20u; i++) { console.log(id.x, i, id.x ^ i); }
    console.log(id.x, data[:id.x % 7u]);
    if id.x == 300u { console.warn(\"rare\"); }
    console.assert(id.x % 2u == 0u);
}";

#[test]
fn a_flood_is_counted_exactly_and_hides_nothing() {
    let log = Rig::new().log(&format!("//! dispatch=10 log_size=1KiB{FLOOD}"));
    for (line, made) in [(4, 6400), (5, 320), (6, 1), (7, 160)] {
        let (kept, dropped) = calls(&log, line);
        assert_eq!(kept + dropped, made, "line {line}");
        assert!(kept >= made.min(4), "line {line}");
    }
    assert_eq!(calls(&log, 7).0, 16);
    assert!(log.notes().is_empty());
    for record in log.records().filter(|record| record.kind() == Kind::Log && record.line() < 6) {
        let id = record.invocation().id[0];
        assert_eq!(record.get(0), Some(id));
        match record.line() {
            4 => assert_eq!(record.get(2), record.get(1).map(|i: u32| id ^ i)),
            _ => assert_eq!(record.get(1), Some((0..id % 7).collect::<Vec<u32>>())),
        }
    }
}

#[test]
fn the_advised_size_is_enough_and_little_more() {
    let rig = Rig::new();
    let advice = rig.log(&format!("//! dispatch=10 log_size=1KiB{FLOOD}")).dropped()[0].message();
    let kib: u32 = advice.split("log_size=").nth(1).unwrap().split("KiB").next().unwrap().parse().unwrap();
    let is_enough = |kib: u32| {
        let log = rig.log(&format!("//! dispatch=10 log_size={kib}KiB{FLOOD}"));
        log.dropped().iter().all(|dropped| dropped.site().kind.is_failure())
    };
    // The advice leaves room for the asserts too, 3 KiB, which give way once the log is nearly full.
    assert!(is_enough(kib) && !is_enough(kib - 6), "{advice}");
}

#[test]
fn large_records_neither_wrap_the_log_nor_crowd_out_small_ones() {
    // Between them they ask for more than 2^32 words.
    let source = "//! dispatch=300 log_size=1MiB
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
            console.log(data[id.x % 2u:]);
            if id.x % 256u == 0u { console.log(id.x); }
        }";
    let data: Vec<u32> = (0..60_000).collect();
    let log = Rig::new().run_on(&super::fixture::Fixture::new("large", source), &data).log;
    assert_eq!(calls(&log, 4), (4, 300 * 256 - 4));
    assert_eq!(calls(&log, 5).0 + calls(&log, 5).1, 300);
    for record in log.records().filter(|record| record.line() == 4) {
        assert!(record.get::<Vec<u32>>(0).unwrap() == data[record.invocation().id[0] as usize % 2..]);
    }
    assert!(log.dropped()[0].message().contains("no log_size would have been enough"));
}

#[test]
fn counters_do_not_wrap() {
    // Calling 2^32 times takes too long, so the shader moves the cursor and its site's counter there.
    let source = "//! log_size=1KiB
        @compute @workgroup_size(1) fn main() {
            console.log();
            // FORWARD
            var wide: array<u32, 2000>; for (var i = 0u; i < 200000u; i++) { console.log(wide); }
        }";
    let forward = "atomicStore(&_dbg_out.words[_dbg_out.map.header], 0xF0000000u); \
                   atomicStore(&_dbg_out.words[_dbg_out.who[0].counters + 2u], 0xFFFFFFF0u);";
    let rig = Rig::new();
    let log = rig
        .run_edited(&super::fixture::Fixture::new("wrap", source), &[0], |text| text.replace("// FORWARD", forward))
        .log;
    let (kept, dropped) = calls(&log, 5);
    assert_eq!(kept + dropped, 0xFFFF_FFF0 + 200_000);
    // The zeros that the cursor skipped read as more records of the first print.
    assert!(kept <= 4 && matches!(calls(&log, 3), (1.., 0)));
}

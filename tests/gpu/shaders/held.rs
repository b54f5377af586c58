//! A large shader's checks, which hold their failures until the invocation ends.

use std::collections::BTreeMap;

use wgsl_dbg::Log;

use super::fixture::Fixture;
use super::rig::Rig;

/// With `padding` more checks that never fail.
fn shader(padding: usize) -> Fixture {
    let source = format!(
        "//! dispatch=3 check=all
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        fn ratio(top: u32, bottom: u32) -> u32 {{ return top / bottom; }}
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
            for (var i = 0u; i < 3u; i++) {{ _ = data[100u + i]; }}
            {}
            data[60u + id.x] = ratio(7u, id.x);
            if id.x == 0u {{ return; }}
            _ = sqrt(vec2(f32(id.x), -f32(id.x)));
            loop {{ if id.x == 1u {{ _ = data[200u]; }} return; }}
        }}",
        "_ = data[id.x]; ".repeat(padding)
    );
    Fixture::new("held.wgsl", &source)
}

fn calls_by_line(log: &Log) -> Vec<(u32, u64)> {
    let kept = log.records().map(|record| (record.line(), 1));
    let mut calls = BTreeMap::new();
    for (line, count) in kept.chain(log.dropped().iter().map(|dropped| (dropped.site().line, dropped.count))) {
        *calls.entry(line).or_default() += count;
    }
    calls.into_iter().collect()
}

#[test]
fn counts_are_exact_and_examples_are_true() {
    let (rig, small, large) = (Rig::new(), shader(0), shader(65));
    assert!(small.rewrite().warnings().is_empty());
    assert!(large.rewrite().warnings()[0].contains("the counts are exact"));
    let (direct, held) = (rig.run(&small), rig.run(&large));
    assert_eq!(calls_by_line(&held.log), [(3, 1), (5, 9), (9, 2), (10, 1)]);
    assert_eq!(calls_by_line(&held.log), calls_by_line(&direct.log));
    assert_eq!(held.results, direct.results);
    let lines = |log: &Log| log.records().map(|record| record.to_string()).collect::<Vec<_>>();
    assert_eq!(held.log.record_count(), 7);
    assert!(lines(&held.log).iter().all(|line| lines(&direct.log).contains(line)), "{}", held.log);
}

//! How checks report: once for each invocation and site, when the invocation ends.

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
    Fixture::new("findings.wgsl", &source)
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
fn every_site_is_counted_and_each_first_failure_has_its_values_at_any_size() {
    let rig = Rig::new();
    let [small, large] = [0, 65].map(|padding| rig.run(&shader(padding)));
    assert_eq!(calls_by_line(&small.log), [(3, 1), (5, 3), (9, 2), (10, 1)]);
    let firsts: Vec<_> = small.log.records().map(|record| (record.line(), record.get::<u32>(0))).collect();
    assert_eq!(firsts, [(5, Some(100)); 3]);
    assert_eq!((large.log.to_string(), large.results), (small.log.to_string(), small.results));
}

#[test]
fn a_failure_is_written_before_a_discard_and_with_its_own_unit() {
    let log = Rig::new().log(
        "//! draw=3 check=all pixel=1,2
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        fn cut_out(x: f32) { if x > 1.0 { discard; } }
        @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4(vec2f(vec2(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
            dbg_init(7u);
            let root = sqrt(-at.x);
            dbg_init(8u);
            cut_out(at.x);
            return vec4(root);
        }",
    );
    assert_eq!(log.record_count(), 16);
    for record in log.records() {
        assert_eq!(
            (record.line(), record.unit(), record.get(0)),
            (9, Some(7), Some(-0.5 - record.invocation().id[0] as f32))
        );
    }
}

#[test]
fn every_failing_invocation_is_kept_while_there_is_room_and_a_chosen_one_after_that() {
    let source = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { _ = data[64u + id.x]; }";
    let rig = Rig::new();
    assert_eq!(rig.log(&format!("//! dispatch=64 check=bounds\n{source}")).record_count(), 4096);
    let log = rig.log(&format!("//! dispatch=64 check=bounds log_size=32KiB invocation=4000\n{source}"));
    assert!(log.record_count() < 4096 && calls_by_line(&log) == [(3, 4096)]);
    assert!(log.to_string().contains("[4000,0,0] error (bounds): data[64u + id.x]: index 4064"), "{log}");
}

#[test]
fn a_run_of_checks_names_the_first_failure_wherever_it_stands() {
    let rig = Rig::new();
    for first in [0u32, 15, 16, 17] {
        let terms: Vec<_> =
            (0..18).map(|term| format!("data[zero + {}u]", if term < first { term } else { 100 + term })).collect();
        let log = rig.log(&format!(
            "//! check=bounds
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;
            @compute @workgroup_size(1) fn main() {{ let zero = data[0]; _ = {}; }}",
            terms.join(" + ")
        ));
        assert_eq!(log.records().map(|record| record.get(0)).collect::<Vec<_>>(), [Some(100 + first)]);
        assert_eq!(calls_by_line(&log), [(3, u64::from(18 - first))]);
    }
}

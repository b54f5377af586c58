//! Logs from a real device.

use wgsl_dbg::report::Format;

use crate::support::Gpu;
use crate::{assert_round_trip, view};

#[test]
fn a_live_log_equals_its_capture_in_every_view() {
    let gpu = Gpu::new();
    let source = include_str!("../../fixtures/captures/everything.wgsl");
    let source = source.replace("@group(0) @binding(0) var<storage, read_write>", "var<private>");
    let mut log = gpu.run("check=all counts", &source, 2);
    assert!(log.record_count() > 50 && !log.dropped().is_empty(), "{log}");
    assert_round_trip(&log);

    // A second shader of the same name, as a hot reload gives.
    log.append(gpu.run("counts", &source, 1));
    assert_round_trip(&log);
}

#[test]
fn line_counts_stand_beside_the_source_and_in_lcov() {
    let source = "\u{feff}@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
\tvar sum = 0u;
    for (var k = 0u; k < i; k++) {
        sum += k;
    }
    if sum > 99u { sum = 0u; }
    if sum > 98u {
        sum = 1u;
    }
}";
    let log = Gpu::new().run("counts", &source.replace('\n', "\r\n"), 2);
    let listing = "\
-- test.wgsl: 5 of 6 lines ran
   |  1 | @compute @workgroup_size(4)
   |  2 | fn main(@builtin(local_invocation_index) i: u32) {
 8 |  3 |     var sum = 0u;
 8 |  4 |     for (var k = 0u; k < i; k++) {
12 |  5 |         sum += k;
   |  6 |     }
*8 |  7 |     if sum > 99u { sum = 0u; }
 8 |  8 |     if sum > 98u {
 0 |  9 |         sum = 1u;
   | 10 |     }
   | 11 | }
";
    assert_eq!(view(&log, Format::Counts), listing);
    let lcov = "TN:\nSF:test.wgsl\nDA:3,8\nDA:4,8\nDA:5,12\nDA:7,8\nDA:8,8\nDA:9,0\nLF:6\nLH:5\nend_of_record\n";
    assert_eq!(view(&log, Format::Lcov), lcov);
}

//! Counts and examples belong to their pass, and a long run stays short to read.

use serde_json::{Value, json};
use wgsl_dbg::report::Format;

use crate::builder::Builder;
use crate::{assert_round_trip, sample, view};

/// The rows of a text table that hold `text`, with single spaces between their cells.
fn rows(report: &str, text: &str) -> Vec<String> {
    let squeezed = |row: &str| row.split_whitespace().collect::<Vec<_>>().join(" ");
    report.lines().filter(|row| row.contains(text)).map(squeezed).collect()
}

#[test]
fn each_pass_has_its_own_count_and_example() {
    let log = sample::awkward();
    let report = view(&log, Format::Report);
    let place = format!("{}:4", sample::LONG_PATH);
    assert_eq!(
        rows(&report, "assert  "),
        [
            format!("assert {place} pass 0 \"wide\" 3 [200,0,0] id.x < 200u: 200"),
            format!("assert {place} pass 4 \"counted\" 934 id.x < 200u (no example was kept)"),
        ]
    );
    assert_eq!(
        rows(&report, "  counted  "),
        ["4 0 counted - unavailable yes 0 934 934 some/very/long/path/to/the/shaders/of/a/project/line"]
    );
    assert_eq!(rows(&view(&log, Format::Summary), "in pass 4 \"").len(), 1);

    let json: Value = view(&log, Format::Json).parse().unwrap();
    let passes = json["failures"][0]["passes"].as_array().unwrap().iter();
    assert_eq!(passes.map(|it| json!([it["pass"], it["count"]])).collect::<Value>(), json!([[0, 3], [4, 934]]));
    assert_eq!([&json["passes"][0]["failures"], &json["passes"][4]["failures"]], [3, 934]);
    assert!(view(&log, Format::Trace).contains("\"failures\":934"));
}

#[test]
fn the_examples_of_a_failure_include_the_invocation_that_a_filter_chose() {
    let mut builder = Builder::new();
    builder.shader("a.wgsl", "@compute @workgroup_size(1) fn main() { console.assert(false); }", "");
    builder.pass("p", json!({})).command();
    for x in 0..100 {
        let fields = json!({ "site": 0, "stage": "compute", "invocation": [x, 0, 0], "words": [], "chosen": x == 77 });
        builder.line("assert", fields);
    }
    let log = builder.log();
    let text = log.to_string();
    assert!(text.contains("[14,0,0]") && !text.contains("[15,0,0]") && text.contains("[77,0,0]"), "{text}");
    assert!(text.contains("84 more assert failures"), "{text}");
    assert!(rows(&view(&log, Format::Report), "assert  ")[0].contains("100 [77,0,0]"));
    assert_round_trip(&log);
}

#[test]
fn the_report_of_a_frame_loop_is_short_and_starts_with_the_slowest_label() {
    let mut builder = Builder::new();
    builder.shader("a.wgsl", "@compute @workgroup_size(1) fn main() { console.assert(false); }", "");
    for pass in 0..3000 {
        builder.pass(if pass % 50 == 7 { "blur" } else { "other" }, json!({ "frame": pass / 50 }));
        if pass % 50 == 7 {
            builder.command().record("assert", &[0, 0, 0], &[]);
        }
    }
    let mut log = builder.log();
    log.profile = sample::frames().profile;
    let labels = std::sync::Arc::make_mut(&mut log.profile.passes);
    labels.push(labels[0].clone());
    (labels[1].label, labels[1].gpu.count) = ("slower".into(), 30);

    let report = view(&log, Format::Report);
    assert_eq!(rows(&report, "assert  "), ["assert a.wgsl:1 60 passes \"blur\", from pass 7 60 [0,0,0] false"]);
    assert_eq!(rows(&report, "  unavailable  ").len(), 100);
    let at = |text: &str| report.find(text).unwrap();
    assert!(at("\nslower") < at("\nsimulate") && at("\nsimulate") < at("\nPasses"));
    // 30 passes of 250 µs, in three frames.
    assert!(rows(&report, "slower")[0].starts_with("slower 2.50 ms 30 "));
}

//! The report in its four forms.

use serde_json::{Value, json};
use wgsl_dbg::Log;
use wgsl_dbg::report::Format;

use crate::builder::Builder;
use crate::{sample, view};

fn parsed(log: &Log, format: Format) -> Value {
    serde_json::from_str(&view(log, format)).unwrap()
}

fn events(trace: &Value, phase: &str) -> Vec<Value> {
    trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == phase).cloned().collect()
}

#[test]
fn text_and_markdown() {
    insta::assert_snapshot!("report", view(&sample::frames(), Format::Report));
    insta::assert_snapshot!("hostile_markdown", view(&sample::hostile(), Format::Markdown));
}

#[test]
fn json_has_the_documented_fields() {
    let report = parsed(&sample::frames(), Format::Json);
    assert_eq!(report["version"], 1);
    let passes = report["passes"].as_array().unwrap().iter();
    let passes: Value = passes.map(|pass| json!([pass["label"], pass["gpu_ns"], pass["records"]])).collect();
    let draw = json!(["draw", 1_500_000, 16]);
    assert_eq!(passes, json!([["simulate", 250_000, 8], draw, ["simulate", 250_000, 9], draw]));
    assert_eq!(report["passes"][0]["messages"][0], "step.wgsl:4 [0,0,0] speed 0.0");
    assert_eq!(report["memory"]["buffer_bytes"], 4096);
    assert_eq!(report["memory"]["texture_bytes"], 256);
    assert_eq!(report["memory"]["leaks"][0]["label"], "particles");
    assert_eq!(report["failures"][0]["count"], 100);
    assert_eq!(report["adapter"]["limits"]["max_bind_groups"], 4);
}

#[test]
fn the_trace_has_messages_on_passes_and_no_overlap_on_a_thread() {
    let trace = parsed(&sample::frames(), Format::Trace);
    let slices = events(&trace, "X");
    let [simulate, draw] = [&slices[0], &slices[1]];
    assert_eq!(json!([simulate["name"], simulate["ts"], simulate["dur"]]), json!(["simulate", 1000.0, 250.0]));
    assert_eq!(draw["args"]["messages"][3], "shade.wgsl:4 [3,0] debug: uv (NaN, 0.0)");
    assert_ne!(simulate["tid"], draw["tid"], "the draw starts before the dispatch ends");
    assert_eq!(slices.iter().filter(|slice| slice["name"] == "frame").count(), 2);
    assert_eq!(events(&trace, "C")[1]["args"]["buffer bytes"], 4096);
}

#[test]
fn the_trace_counts_the_prints_that_it_leaves_out() {
    let trace = parsed(&sample::flood(1200), Format::Trace);
    let pass = &events(&trace, "i")[0]["args"];
    assert_eq!((pass["messages"].as_array().unwrap().len(), &pass["messages_left_out"]), (1000, &json!(200)));
}

#[test]
fn a_time_that_timestamps_did_not_give_is_never_a_gpu_time() {
    let mut builder = Builder::new();
    let wall = json!({ "source": "submission_wall", "start_ns": 0, "duration_ns": 7000 });
    for elapsed in [wall.clone(), wall, json!({ "source": "invalid" }), json!({ "source": "own_timestamps" })] {
        builder.pass("p", json!({ "timing": { "elapsed": elapsed }, "pipelines": [] }));
    }
    let log = builder.log();
    assert!(parsed(&log, Format::Json)["passes"].as_array().unwrap().iter().all(|pass| pass["gpu_ns"].is_null()));
    let slices = events(&parsed(&log, Format::Trace), "X");
    assert_eq!(slices.iter().map(|slice| &slice["name"]).collect::<Vec<_>>(), ["submission"]);
    let text = view(&log, Format::Report);
    for words in ["7.00 µs  wall time of its whole submission", "-  invalid timestamps", "-  unavailable: has its own"]
    {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_label_stays_text_in_every_format() {
    let log = sample::hostile();
    for &format in Format::ALL {
        let text = view(&log, format);
        let steers = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        assert_eq!(text.chars().find(|&c| steers(c)), None, "as {format}");
    }
    assert_eq!(parsed(&log, Format::Json)["passes"][0]["label"], sample::HOSTILE);
    assert_eq!(events(&parsed(&log, Format::Trace), "X")[0]["args"]["label"], sample::HOSTILE);
    assert!(!view(&log, Format::Html).contains("<img"));
}

#[test]
fn formats_go_by_name_and_by_extension() {
    for &format in Format::ALL {
        assert_eq!(format.name().parse(), Ok(format));
    }
    assert!("tabel".parse::<Format>().unwrap_err().to_string().contains("text, jsonl, table"));
    for (name, format) in [("a.trace.json", Format::Trace), ("a.b.JSON", Format::Json), ("a.jsonl", Format::Capture)] {
        assert_eq!(Format::from_path(name), Ok(format));
    }
    let error = Format::from_path("a.pdf").unwrap_err().to_string();
    for ending in error.split("one of ").nth(1).unwrap().split(", ") {
        assert!(format!("report=a{ending}").parse::<wgsl_dbg::Options>().is_ok(), "report= refuses {ending}");
    }
}

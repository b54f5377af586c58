//! Saving a log and loading it again.

use std::io::{self, Read};
use std::sync::Arc;

use serde_json::{Value, json};
use wgsl_dbg::Log;
use wgsl_dbg::report::{self, Format};

use crate::builder::Builder;
use crate::{assert_round_trip, bits, sample, view};

fn error(text: impl AsRef<[u8]>) -> String {
    report::load(text.as_ref()).unwrap_err().to_string()
}

#[test]
fn every_view_survives() {
    let mut frames = sample::frames();
    Arc::make_mut(&mut frames.profile.memory).totals.peak_bytes = u64::MAX;
    [frames, sample::hostile(), Log::default()].iter().for_each(assert_round_trip);
}

/// The JSON parser reads some of these back with another last bit.
#[test]
fn the_frame_rate_keeps_its_last_bit() {
    for fps in (1..200).map(|ms| 1000.0 / f64::from(ms)) {
        let mut log = Log::default();
        log.profile.frames = Some(wgsl_dbg::profile::Frames { fps, ..Default::default() });
        assert_eq!(report::load(view(&log, Format::Capture).as_bytes()).unwrap().profile, log.profile);
    }
}

/// The fixture is never written again: it stands for the files that users have saved.
#[test]
fn a_capture_of_version_1_still_opens() {
    let saved = include_str!("../../fixtures/captures/version-1.jsonl");
    let log = report::load(saved.as_bytes()).unwrap();
    let lines = saved.lines().map(|line| line.parse::<Value>().unwrap());
    let records: Vec<_> = lines.filter(|line| line.get("invocation").is_some()).collect();
    assert_eq!(log.record_count(), records.len());
    for (record, saved) in log.records().zip(records) {
        // Through text, as the saved values went, since an `f32` has other digits as an `f64`.
        let record: Value = serde_json::to_string(&record).unwrap().parse().unwrap();
        for field in ["kind", "line", "stage", "invocation", "unit", "mark", "values"] {
            assert_eq!(record[field], saved[field], "{field} of {saved}");
        }
    }
    assert_eq!((log.dropped().len(), log.buffers().len(), log.counts().is_empty()), (1, 1, false));
    assert!(log.passes()[0].timing.gpu_ns().is_some() && log.profile.memory.totals.buffer_bytes > 0);
    assert_round_trip(&log);
}

#[test]
fn nan_payloads_and_wide_integers_keep_their_bits() {
    let source = "enable wgpu_f64;
        @compute @workgroup_size(1) fn main() { var a: f32; var b: f64; var c: u64; var d: i64; console.log(a, b, c, d); }";
    let mut builder = Builder::new();
    builder.shader("a.wgsl", source, "").pass("p", json!({})).command();
    let log = builder.record("log", &[0, 0, 0], &[0xff80_0123, 1, 0x7ff0_0000, !1, !0, 1, 1 << 31]).log();
    assert_eq!(bits(&log), [0xff80_0123, 0x7ff0_0000_0000_0001, i128::from(u64::MAX - 1), i128::from(i64::MIN + 1)]);
    assert_round_trip(&log);
}

#[test]
fn record_lines_are_the_jsonl_objects_and_a_little_more() {
    let objects = |format| -> Vec<Value> {
        view(&sample::hostile(), format).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let mut saved = objects(Format::Capture);
    saved.retain(|line| ["log", "assert", "dropped", "buffer"].contains(&line["kind"].as_str().unwrap()));
    for line in &mut saved {
        let extra = ["site", "words", "shape", "shader_index", "enough_bytes"];
        line.as_object_mut().unwrap().retain(|key, _| !extra.contains(&key.as_str()));
    }
    assert_eq!(saved, objects(Format::Jsonl));
    assert_eq!(saved.len(), 4);
}

#[test]
fn a_bom_crlf_and_blank_lines_change_nothing() {
    let capture = view(&sample::frames(), Format::Capture);
    for edited in [format!("\u{feff}{}\r\n", capture.replace('\n', "\r\n")), capture.trim_end().to_owned()] {
        assert_eq!(view(&report::load(edited.as_bytes()).unwrap(), Format::Capture), capture);
    }
}

#[test]
fn a_cut_at_any_byte_names_the_last_line() {
    let capture = view(&sample::hostile(), Format::Capture).into_bytes();
    for len in 20..capture.len() - 1 {
        let line = capture[..len].split_inclusive(|&byte| byte == b'\n').count();
        let error = error(&capture[..len]);
        assert!(error.starts_with(&format!("line {line}: the capture is cut short")), "at byte {len}: {error}");
    }
    assert!(error("").contains("the file is empty"));
}

#[test]
fn a_missing_doubled_or_moved_line_is_noticed() {
    let capture = view(&sample::frames(), Format::Capture);
    let lines: Vec<_> = capture.lines().collect();
    for index in 0..lines.len() {
        error([&lines[..index], &lines[index + 1..]].concat().join("\n"));
        error([&lines[..=index], &lines[index..]].concat().join("\n"));
    }
    let mut swapped = lines.clone();
    swapped.swap(6, 8);
    assert_eq!(error(swapped.join("\n")), "line 8: the capture is damaged: its records are out of order");
}

#[test]
fn foreign_files_are_refused_at_their_first_line() {
    let plain = view(&sample::frames(), Format::Jsonl);
    for foreign in [plain.as_bytes(), b"{\n  \"version\": 1\n}", b"\x89PNG\r\n", b"{\"format\":\"x\",\"version\":1}"] {
        assert!(error(foreign).starts_with("line 1: this is not a wgsl-dbg capture; save one with"));
    }
    assert_eq!(report::load(io::repeat(b' ')).unwrap_err().line(), 1);
    let newer = view(&Log::default(), Format::Capture).replace("\"version\":2", "\"version\":3");
    assert!(error(newer).starts_with("line 1: this capture has version 3"));
}

#[test]
fn damage_is_named_with_its_line() {
    let capture = view(&sample::frames(), Format::Capture);
    for (old, new, wanted) in [
        ("\"words\":[0]", "\"words\":[0,0]", "line 7: the capture is damaged: the record's words do not fit"),
        ("\"site\":0", "\"site\":9", "line 7: the capture is damaged: the record's shader has no such site"),
        ("\"site\":0", "\"unit\":1,\"site\":0", "line 7: the capture is damaged: the record's unit or mark"),
        ("\"log\"", "\"count\"", "line 7: the capture is damaged: the record's site is a counted block"),
        ("\"pipeline\":0", "\"pipeline\":5", "line 6: the capture is damaged: no earlier line defines pipeline 5"),
        ("\"hung\":false", "\"hung\":no", "line 6: the capture is damaged: expected ident at column"),
    ] {
        let error = error(capture.replacen(old, new, 1));
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn a_failing_reader_is_an_error_at_its_line() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }
    let capture = view(&Log::default(), Format::Capture);
    let header = capture.split_inclusive('\n').next().unwrap();
    assert_eq!(report::load(header.as_bytes().chain(Broken)).unwrap_err().to_string(), "line 2: the disk is gone");
}

#[test]
fn a_frame_rate_that_is_no_number_is_refused() {
    let saved = view(&sample::frames(), Format::Capture);
    let damaged =
        regex::Regex::new(r#""fps_bits":\d+"#).unwrap().replace(&saved, format!(r#""fps_bits":{}"#, u64::MAX));
    assert!(report::load(damaged.as_bytes()).unwrap_err().to_string().contains("frame rate"));
}

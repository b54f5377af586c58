//! Files, ranges and second parties, in every view.

use serde_json::{Value, json};
use wgsl_dbg::report::{self, Format};
use wgsl_dbg::{Log, instrument_wgsl};

use crate::builder::Builder;
use crate::{assert_round_trip, sample, view};

const TEXT: &str = "\
-- pass 0 \"reduce\", dispatch 0 \"linked\"
main.wgsl:9 [0,0,0] error (race): tile[5] is read here and written by [1,0,0] at lib/tile.wgsl:41
lib/tile.wgsl:41 [1,0,0] warn (race): tile[6] is written here and written by [0,0,0] at line 41
lib/tile.wgsl:41 dropped in pass 0: 3 more race warnings here: tile
";

const LCOV: &str = "\
TN:\nSF:main.wgsl\nDA:9,2\nDA:10,2\nLF:2\nLH:2\nend_of_record
TN:\nSF:lib/tile.wgsl\nDA:41,2\nLF:1\nLH:1\nend_of_record
";

fn objects(log: &Log) -> Vec<Value> {
    view(log, Format::Jsonl).lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn views_name_the_users_files_and_both_ends_of_a_race() {
    let log = sample::places();
    assert_eq!(view(&log, Format::Text), TEXT);
    assert_eq!(view(&log, Format::Lcov), LCOV);
    assert!(view(&log, Format::Counts).contains("  | 40 | fn store(i: u32) {\n2 | 41 |     console.log"));
    let objects = objects(&log);
    assert_eq!(objects[0]["other"], json!({ "shader": "lib/tile.wgsl", "line": 41, "invocation": [1, 0, 0] }));
    assert_eq!(objects[1]["other"], json!({ "line": 41, "invocation": [0, 0, 0] }));
    assert_eq!((&objects[0]["values"], &objects[2]["pass"]), (&json!([5]), &json!(0)));
    assert_round_trip(&log);
}

#[test]
fn a_race_that_only_warns_is_no_failure() {
    let log = sample::places();
    assert_eq!((log.failures().count(), log.ensure_ok().unwrap_err().count), (1, 1));
    let report: Value = view(&log, Format::Json).parse().unwrap();
    assert_eq!([&report["failures"][0]["count"], &report["warnings"][0]["count"]], [1, 4]);
}

/// The fixture is never written again: it stands for the files that users have saved.
#[test]
fn a_capture_of_version_2_still_opens() {
    let log = report::load(&include_bytes!("../../fixtures/captures/version-2.jsonl")[..]).unwrap();
    assert_eq!([view(&log, Format::Text), view(&log, Format::Lcov)], [TEXT, LCOV]);
    let at = log.records().next().unwrap().location();
    assert_eq!((at.file, at.line, at.column, at.end_line, at.end_column), ("main.wgsl", 9, 5, 9, 27));
}

#[test]
fn a_place_in_no_file_is_refused() {
    let damaged = view(&sample::places(), Format::Capture).replace("\"file\":2", "\"file\":3");
    assert!(report::load(damaged.as_bytes()).unwrap_err().to_string().contains("a file that the shader does not have"));
}

#[test]
fn a_marker_is_read_however_it_is_spaced_and_quoted() {
    for (marker, wanted) in [
        ("// dbg: line 40 lib/a b.wgsl", "lib/a b.wgsl:40"),
        ("\t//dbg:line  40  \"C:\\a.wgsl\" \r", "C:\\a.wgsl:40"),
        ("// dbg: line 4294967295 a", "a:4294967295"),
        ("// dbg: lines 40 a", "shader.wgsl:2"),
    ] {
        let source = format!("{marker}\n@compute @workgroup_size(1) fn main() {{ console.log(1); }}\n\n");
        let rewritten = instrument_wgsl(&source).unwrap();
        assert_eq!(rewritten.shader().locate(&rewritten.shader().sites()[0]).to_string(), wanted);
    }
}

#[test]
fn a_failure_names_its_function_where_no_file_is_known() {
    for (name, wanted) in
        [("fragment-1f", " [0,0,0] error (assert) in main: "), ("a.wgsl", " [0,0,0] error (assert): ")]
    {
        let mut builder = Builder::new();
        builder.shader(name, "@compute @workgroup_size(1) fn main() { console.assert(false); }", "");
        let log = builder.pass("p", json!({})).command().record("assert", &[0, 0, 0], &[]).log();
        assert!(log.to_string().contains(wanted), "{log}");
    }
}

#[test]
fn text_has_a_few_examples_for_each_pass_and_the_capture_has_all() {
    let mut builder = Builder::new();
    builder.shader("a.wgsl", "@compute @workgroup_size(1) fn main() { console.assert(false); }", "");
    for failures in [100, 3, 20] {
        builder.pass("p", json!({})).command();
        (0..failures).for_each(|x| _ = builder.record("assert", &[x, 0, 0], &[]));
    }
    let log = builder.line("dropped", json!({ "shader_index": 0, "site": 0, "pass": 2, "count": 50 })).log();
    let objects = objects(&log);
    let of_pass = |pass| objects.iter().filter(|it| it["kind"] == "assert" && it["pass"] == pass).count();
    assert_eq!([0, 1, 2].map(of_pass), [16, 3, 16]);
    let counted = "a.wgsl:1 dropped in pass 0: 84 more assert failures here\n\
                   a.wgsl:1 dropped in pass 2: 54 more assert failures here\n";
    assert!(log.to_string().ends_with(counted), "{log}");
    assert_eq!((log.failures().count(), log.ensure_ok().unwrap_err().count), (123, 173));
    assert_eq!(report::load(view(&log, Format::Capture).as_bytes()).unwrap().record_count(), 123);
}

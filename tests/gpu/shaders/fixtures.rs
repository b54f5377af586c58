//! The shaders in `fixtures/`: what they log, and that logging changes nothing else.

use wgsl_dbg::{Log, Record};

use super::fixture::Fixture;
use super::rig::Rig;
use crate::support::messages;

/// Runs each fixture of a folder, and compares its log with its snapshot.
fn check(folder: &str, results_must_match: bool) {
    let rig = Rig::new();
    for fixture in Fixture::all(folder).into_iter().filter(|fixture| rig.can_run(fixture)) {
        let run = rig.run(&fixture);
        let counts = run.log.counts().iter().map(|count| format!("lines {:?}: {}\n", count.site().lines, count.count));
        let text = run.log.to_string();
        insta::assert_snapshot!(format!("{folder}_{}", fixture.stem()), text + &counts.collect::<String>());
        if results_must_match {
            let plain = rig.run(&fixture.clone().with("off")).results;
            assert_eq!(run.results, plain, "{}", fixture.name);
            assert_eq!(
                rig.run(&fixture.clone().with("check=all counts loop_budget=5000")).results,
                plain,
                "{}",
                fixture.name
            );
        }
    }
}

#[test]
fn prints() {
    check("print", true);
}

#[test]
fn checks() {
    check("check", true);
}

#[test]
fn race_free_shaders() {
    check("races", true);
}

#[test]
fn hangs_and_asserts() {
    check("hang", false);
}

#[test]
fn guards_around_barriers_and_derivatives() {
    check("uniformity", true);
}

const LEVELS: &str = r#"
@compute @workgroup_size(2, 2) fn main() { console.debug("d"); console.log("i"); console.warn("w"); console.assert(false); }"#;

fn prints_of(log: &Log) -> Vec<Record<'_>> {
    log.records().filter(|record| !record.kind().is_failure()).collect()
}

#[test]
fn filters_choose_who_prints_and_never_hide_a_failure() {
    let rig = Rig::new();
    for (settings, wanted) in [
        ("level=warn invocation=3,1", "[3,1,0] w"),
        ("level=info workgroup=1 invocation=0..3,0", "[2,0,0] i, [2,0,0] w"),
        ("level=warn workgroup=0..2,0 invocation=1..3,1,0", "[1,1,0] w, [2,1,0] w"),
        ("shader=other", ""),
        ("pixel=0,0", ""),
    ] {
        let log = rig.log(&format!("//! dispatch=3 {settings}{LEVELS}"));
        let shown: Vec<_> =
            prints_of(&log).iter().map(|record| format!("{} {}", record.invocation(), record.message())).collect();
        assert_eq!(shown.join(", "), wanted, "{settings}");
        assert_eq!(log.ensure_ok().unwrap_err().count, 12);
    }
}

#[test]
fn filters_choose_pixels_and_vertices() {
    let rig = Rig::new();
    let stages = Fixture::all("print").into_iter().find(|fixture| fixture.stem() == "stages").unwrap();
    let who = |settings| {
        let log = rig.run(&stages.clone().with(settings)).log;
        let shown = log.group_by(Record::invocation).into_keys().map(|who| format!("{} {who}", who.stage));
        shown.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(who("pixel=1,0..2"), "fragment [1,0], fragment [1,1]");
    assert_eq!(who("vertex=1..3 instance=0"), "vertex [1,0], vertex [2,0]");
    assert_eq!(who("vertex=0 pixel=0,1"), "vertex [0,0], fragment [0,1]");
    assert_eq!(who("instance=1"), "");
}

#[test]
fn records_are_typed_and_can_be_grouped() {
    let log = Rig::new().log(
        "//! dispatch=4
        struct Hit { id: u32, at: vec3f }
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            dbg_init(id.x / 2u);
            console.log(Hit(id.x, vec3(1.0, 2.0, 3.0)), array(-1, -2)[:id.x]);
        }",
    );
    let units = log.group_by(Record::unit);
    assert_eq!(
        units.iter().map(|(unit, records)| (*unit, records.len())).collect::<Vec<_>>(),
        [(Some(0), 2), (Some(1), 2)]
    );
    let last = units[&Some(1)][1];
    let hit = last.values().next().unwrap();
    assert_eq!(hit.field("id").unwrap().get::<u32>(), Some(3));
    assert_eq!(hit.field("id").unwrap().get::<i32>(), None);
    assert_eq!(hit.field("at").unwrap().get::<[f32; 3]>(), Some([1.0, 2.0, 3.0]));
    assert_eq!(last.get::<Vec<i32>>(1), Some(vec![-1, -2]));
    assert_eq!(messages(&log)[0], "Hit { id: 0, at: (1.0, 2.0, 3.0) } []");
    insta::assert_snapshot!("json", serde_json::to_string(&last).unwrap());
}

#[test]
fn a_string_cannot_steer_a_terminal() {
    let log = Rig::new().log("@compute @workgroup_size(1) fn main() { console.log(\"a\x1b[2J\\tb\"); }");
    assert!(log.to_string().ends_with("a\\u{1b}[2J\tb\n"));
    assert_eq!(messages(&log), ["a\x1b[2J\tb"]);
}

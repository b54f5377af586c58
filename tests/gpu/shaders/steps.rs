//! The setting `steps`, and the state at a step.

use wgsl_dbg::report::{self, Format};
use wgsl_dbg::trace::{Condition, State, Trace};
use wgsl_dbg::{Kind, Log};

use super::fixture::Fixture;
use super::rig::Rig;
use crate::support::messages;

fn fixture(name: &str) -> Fixture {
    Fixture::all("steps").into_iter().find(|fixture| fixture.stem() == name).unwrap()
}

/// Each call, innermost first, with its line and its variables.
fn calls(state: &State) -> Vec<String> {
    let frames = state.frames();
    frames.iter().map(|it| format!("{}:{} {:?}", it.record.site().function, it.record.line(), it.variables)).collect()
}

fn find(trace: &Trace, message: &str) -> usize {
    trace.from(0).find(|(_, record)| record.message() == message).unwrap_or_else(|| panic!("no `{message}`")).0
}

fn value_at_end(trace: &Trace, expression: &str) -> String {
    trace.state_at(trace.last()).evaluate(0, expression).unwrap().to_string()
}

fn saved_and_loaded(log: &Log) -> Log {
    let mut capture = Vec::new();
    report::write(log, Format::Capture, &mut capture).unwrap();
    report::load(&capture[..]).unwrap()
}

#[test]
fn listings_are_as_written_down_survive_a_capture_and_change_no_result() {
    let rig = Rig::new();
    for fixture in Fixture::all("steps") {
        let run = rig.run(&fixture);
        let lines: Vec<String> = run.log.to_string().lines().map(|line| line.chars().take(160).collect()).collect();
        insta::assert_snapshot!(fixture.stem(), lines.join("\n"));
        assert_eq!(saved_and_loaded(&run.log).to_string(), run.log.to_string());
        assert_eq!(run.results, rig.run(&fixture.clone().with("steps=false")).results, "{}", fixture.name);
    }
}

#[test]
fn other_fixtures_say_and_compute_the_same_among_steps() {
    let rig = Rig::new();
    for fixture in ["print", "uniformity"].into_iter().flat_map(Fixture::all).filter(|it| rig.can_run(it)) {
        let [plain, stepped] = ["", "steps"].map(|settings| rig.run(&fixture.clone().with(settings)));
        let said = stepped.log.records().filter(|record| record.kind() != Kind::Step).map(|record| record.message());
        assert_eq!(said.collect::<Vec<_>>(), messages(&plain.log), "{}", fixture.name);
        assert_eq!((stepped.results, stepped.log.notes()), (plain.results, plain.log.notes()), "{}", fixture.name);
        assert!(!Trace::all(&stepped.log).is_empty(), "{}", fixture.name);
    }
}

#[test]
fn the_state_has_the_calls_the_scopes_and_what_pointers_point_to() {
    let log = saved_and_loaded(&Rig::new().run(&fixture("statements")).log);
    let [trace] = &Trace::all(&log)[..] else { panic!("{log}") };
    let inside = find(trace, "return 22");
    assert_eq!(calls(&trace.state_at(inside)), ["twice:10 [v = 11, result = 22]", "main:21 [i = 2, sum = 20, k = 1]"]);
    let holds = |text: &str| text.parse::<Condition>().unwrap().holds(&trace.state_at(inside), 1).unwrap();
    assert!(holds("k == 1u && sum >= 20") && holds("k > 1 || tile[i] != 0") && !holds("sum < k"));

    let line = |step: Option<usize>| trace.get(step.unwrap()).unwrap().line();
    let call = find(trace, "sum += twice(tile[k])");
    assert_eq!([trace.step_in(call), trace.step_over(call), trace.step_back(call)].map(line), [9, 22, 20]);
    assert_eq!(trace.step_out(inside), Some(find(trace, "sum = 42")));

    let bumped = trace.state_at(find(trace, "p[2].id = 1") + 1);
    assert_eq!(bumped.evaluate(0, "(*p)[2]").unwrap().to_string(), "Hit { id: 1, at: (0.0, 0.5) }");
    assert_eq!(bumped.evaluate(1, "hits[i].id").unwrap().to_string(), "1");
    assert_eq!(value_at_end(trace, "*hit"), "Hit { id: 1, at: (0.0, 0.5) }");
    let end = trace.state_at(trace.last());
    assert!(end.find(0, "k").is_none());
    assert_eq!(format!("{:?}", end.module_variables()), "[seed = 1]");
    assert_eq!(format!("{:?}", end.written()), "[tile = [2: 12, ?], total = 1, data = [2: 43, ?]]");
}

#[test]
fn fragments_of_one_pixel_are_kept_apart() {
    let log = Rig::new().run(&fixture("overdraw")).log;
    let layers = Trace::all(&log).into_iter().map(|trace| {
        let prints = trace.from(0).filter(|(_, record)| record.kind() == Kind::Log);
        (value_at_end(&trace, "in.layer"), prints.map(|(_, record)| record.message()).collect::<Vec<_>>().concat())
    });
    assert_eq!(layers.collect::<Vec<_>>(), [0, 1, 2].map(|layer| (layer.to_string(), format!("layer {layer}"))));
}

#[test]
fn a_reduction_has_the_sum_of_all_invocations() {
    let log =
        Rig::new().log(&format!("//! steps workgroup=0\n{}", include_str!("../../../fixtures/hunts/reduce.wgsl")));
    let traces = Trace::all(&log);
    assert_eq!(traces.len(), 256);
    assert_eq!([&traces[0], &traces[255]].map(|trace| value_at_end(trace, "tile[i]")), ["32896", "256"]);
}

const LONG: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
fn add(p: ptr<function, u32>, n: u32) { *p += n; }
@compute @workgroup_size(1) fn main() {
    var sum = 0u;
    for (var i = 0u; i < 20000u * data[1]; i++) {
        add(&sum, i);
    }
    console.assert(sum == 0u);
    data[0] = sum;
}";

#[test]
fn any_step_of_a_long_run_can_be_reached() {
    let log = Rig::new().log(&format!("//! steps{LONG}"));
    let [trace] = &Trace::all(&log)[..] else { panic!() };
    for trip in [19_999u32, 3, 12_345] {
        let sum = trace.state_at(find(trace, &format!("i = {trip}"))).evaluate(0, "sum").unwrap().to_string();
        assert_eq!(sum, (0..trip).sum::<u32>().to_string());
    }
}

#[test]
fn a_guard_adds_no_step_to_a_long_loop() {
    let log = Rig::new().log(
        "//! steps\n@compute @workgroup_size(1) fn main() { var x = 0.0; while x * x < 1e6 { x = abs(x) + 1.0; } }",
    );
    let count = |ending| messages(&log).iter().filter(|message| message.ends_with(ending)).count();
    assert_eq!(["is true", "is false"].map(count), [1000, 1]);
}

#[test]
fn a_full_log_keeps_the_beginning_and_says_where_it_stops() {
    let rig = Rig::new();
    let [whole, cut] =
        ["", "log_size=16KiB"].map(|size| rig.run(&Fixture::new("long.wgsl", &format!("//! steps {size}{LONG}"))));
    let (all, kept) = (messages(&whole.log), messages(&cut.log));
    let [steps @ .., end, failure] = &kept[..] else { panic!() };
    assert!(steps.len() > 1000 && all.starts_with(steps));
    assert_eq!([end, failure], ["the recording stops here, before the end", "sum == 0u"]);
    let note = format!(", after {}: the log is full", steps.len());
    assert!(matches!(cut.log.notes(), [only] if only.contains("stop at long.wgsl:") && only.contains(&note)));
    assert_eq!(cut.results, whole.results);

    let crowd = rig.log("//! steps invocation=0..64 log_size=16KiB\n@compute @workgroup_size(64) fn main() {}");
    assert_eq!((Trace::all(&crowd).len(), crowd.dropped()[0].count), (4, 60));
}

#[test]
fn straight_code_may_be_longer_than_a_chunk() {
    let body = "m = m * 1.0 + unit(); if m[0].x < 0.0 && unit()[0].x > 0.0 { return; }\n".repeat(12);
    let log = Rig::new().log(&format!(
        "//! steps
        fn unit() -> mat4x4f {{ let one = vec4(1.0); return mat4x4f(one, one, one, one); }}
        @compute @workgroup_size(1) fn main() {{ var m: mat4x4f; {body} {body} {body} }}"
    ));
    assert_eq!(value_at_end(&Trace::all(&log)[0], "m[3].w"), "36.0");
}

#[test]
fn files_that_are_left_out_have_no_steps_and_leave_no_stale_value() {
    let log = Rig::new().log(
        "//! steps shader=mine
        // dbg: line 1 library.wgsl
        fn scale(p: ptr<function, u32>) { *p = own(*p) * 2u; }
        // dbg: line 10 mine.wgsl
        fn own(n: u32) -> u32 { return n + 1u; }
        @compute @workgroup_size(1) fn main() { var n = 3u; scale(&n); let seen = n; }",
    );
    assert!(log.records().all(|record| record.location().file == "mine.wgsl" && record.line() >= 10), "{log}");
    let trace = &Trace::all(&log)[0];
    assert_eq!(calls(&trace.state_at(find(trace, "return 4"))), ["own:10 [n = 3]", "main:11 [n = 3]"]);
    assert_eq!(calls(&trace.state_at(trace.last())), ["main:11 [n = ?, seen = 8]"]);
}

#[test]
fn a_race_stands_at_its_place() {
    let log = Rig::new().log(
        "//! steps check=races workgroup=0
        var<workgroup> cell: u32;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            cell = i;
            let later = 1u;
        }",
    );
    let traces = Trace::all(&log);
    let racing = traces.iter().find(|trace| trace.from(0).any(|(_, record)| record.kind() == Kind::Race)).unwrap();
    let race = racing.from(0).find(|(_, record)| record.kind() == Kind::Race).unwrap().0;
    assert!(race < find(racing, "later = 1"), "{log}");
}

#[test]
fn a_watch_tells_who_wrote_to_shared_memory() {
    let rig = Rig::new();
    let said = |watch: &str| {
        let log = rig.log(&format!(
            "//! watch={watch}
            var<workgroup> bins: array<atomic<u32>, 4>;
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;
            fn mark(at: u32) {{ let value = at + 7u; data[0] = value; }}
            @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{
                let bin = &bins[3u - i];
                atomicOr(bin, 1u << i);
                if i > 1u {{ mark(i); }}
            }}"
        ));
        log.records().map(|record| format!("{} {}", record.invocation().id[0], record.message())).collect::<Vec<_>>()
    };
    assert_eq!(said("bins[3],bins[1]"), ["0 bins[3] = 1", "2 bins[1] = 4"]);
    assert_eq!(said("mark.data,main.data"), ["2 data[0] = 9", "3 data[0] = 10"]);
    assert_eq!(said("mark.*"), ["2 at = 2", "2 value = 9", "3 at = 3", "3 value = 10"]);
}

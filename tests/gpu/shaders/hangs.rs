//! Guards at scale. Every loop that runs on a GPU here also ends by itself within seconds.

use wgsl_dbg::{Kind, Log};

use super::fixture::Fixture;
use super::rig::Rig;

const DATA: &str = "@group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;";

/// The log of a shader, and the total that it left in `data[0]`.
fn run(settings: &str, code: &str) -> (Log, u32) {
    let run = Rig::new().run_on(&Fixture::new("test.wgsl", &format!("//! {settings}\n{DATA}\n{code}")), &[0; 4]);
    (run.log, run.results[0])
}

fn hang_lines(log: &Log) -> Vec<u32> {
    let hangs = log.records().filter(|record| record.kind() == Kind::Hang);
    hangs.map(|record| record.line()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

const SPIN: &str = "@compute @workgroup_size(1) fn main() {
    var trips = 0u;
    while trips < 5000000u + atomicLoad(&data[1]) { trips++; }
    atomicStore(&data[0], trips);
}";

#[test]
fn the_driver_has_no_loop_cap() {
    assert_eq!(run("off", SPIN).1, 5_000_000, "this driver cuts loops short; scripts/test installs one that does not");
}

#[test]
fn a_long_loop_is_left_alone_unless_a_budget_is_set() {
    assert!(matches!(run("", SPIN), (log, 5_000_000) if log.is_empty()));
    let (log, trips) = run("loop_budget=100000", SPIN);
    assert_eq!((hang_lines(&log), trips), (vec![5], 100_000));
    assert_eq!(log.records().next().unwrap().get(0), Some(100_000u32));
    assert!(log.passes()[0].commands[0].hung && log.to_string().contains("not to be trusted"));
    assert_eq!(run("loop_budget=off", SPIN).1, 5_000_000);
}

/// A broken guard would hang a GPU with these, and the screen with it. On a CPU it only hangs the test.
fn software_rig() -> Option<Rig> {
    let rig = Rig::new();
    let is_software = rig.0.device.adapter_info().device_type == wgsl_dbg::wgpu::DeviceType::Cpu;
    if !is_software {
        use std::io::Write;
        // Not `eprintln!`, which the test harness would swallow.
        _ = writeln!(std::io::stderr(), "NOT RUN on a GPU: loops that only their guards end");
    }
    is_software.then_some(rig)
}

#[test]
fn a_loop_that_cannot_end_is_stopped_at_once_and_says_why() {
    let Some(rig) = software_rig() else { return };
    let mut text = String::new();
    for fixture in Fixture::all("endless") {
        for choice in 0..if fixture.stem() == "uniform" { 2 } else { 9 } {
            let data: Vec<_> = (0..63).chain([choice]).collect();
            let log = rig.run_on(&fixture, &data).log;
            let hang = log.records().next().unwrap_or_else(|| panic!("{} {choice}", fixture.name));
            assert!(hang.get::<u32>(0) < Some(10_000) && log.passes()[0].commands[0].hung, "{hang}");
            text += &format!("{hang}\n");
        }
    }
    insta::assert_snapshot!("endless", text);
}

#[test]
fn the_trips_of_inner_loops_count_towards_a_limit() {
    let Some(rig) = software_rig() else { return };
    // To save time the shader adds to the count itself, as if each inner trip were 4,096.
    let source = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        fn inner(x: u32) -> u32 { var y = x; for (var i = 0u; i < data[32]; i++) { y = y * 5u + 1u; /* FORWARD */ } return y; }
        @compute @workgroup_size(1) fn main() {
            var x = vec2(1u);
            while x.y != 0u { x = vec2(inner(x.x), x.x | 1u); }
        }";
    let forward = |text: &str| text.replace("/* FORWARD */", "_dbg_work += 4095u;");
    let log = rig.run_edited(&Fixture::new("work.wgsl", source), &(0..64).collect::<Vec<_>>(), forward).log;
    let hang = log.records().next().unwrap();
    assert_eq!((hang.line(), hang.get(0)), (5, Some((1u32 << 31) / (32 * 4096))));
    assert!(hang.message().contains("with the loops inside it") && hang.message().contains("loop_budget"), "{hang}");
}

#[test]
fn a_wait_on_an_atomic_is_stopped_at_a_limit_and_progress_is_not() {
    let Some(rig) = software_rig() else { return };
    let shader =
        |body: &str| Fixture::new("wait.wgsl", &format!("{DATA} @compute @workgroup_size(1) fn main() {{ {body} }}"));
    // A host that is not our runtime is taken to have a GPU, whose limit is quick to reach here.
    let log = rig.run_on(&shader("var spins = 0u; while atomicLoad(&data[0]) == 0u { spins++; }"), &[0]).log;
    let hang = log.records().next().unwrap();
    assert!(
        (1 << 24..1 << 25).contains(&hang.get::<u32>(0).unwrap()) && hang.message().contains("waited on an atomic"),
        "{hang}"
    );
    let run = rig.run_on(
        &shader("var n = 0u; while n < 20000000u + atomicLoad(&data[1]) { n++; } atomicStore(&data[0], n);"),
        &[0, 0],
    );
    assert!(run.log.is_empty() && run.results[0] == 20_000_000);
}

#[test]
fn a_counted_loop_is_stopped_only_past_its_long_budget() {
    let counted = |extra: u32| {
        let code = format!(
            "@compute @workgroup_size(1) fn main() {{
                let end = atomicLoad(&data[1]) + (1u << 28u) + {extra}u;
                var last = 0u;
                for (var i = 0u; i < end; i++) {{ last = i; }}
                atomicStore(&data[0], last);
            }}"
        );
        let (log, last) = run("", &code);
        (hang_lines(&log), last + 1)
    };
    assert_eq!(counted(0), (vec![], 1 << 28));
    assert_eq!(counted(1), (vec![6], 1 << 28));
}

/// Loops that would make 400^3 trips between them. `sync` goes in the innermost, and `tail` after the outermost.
fn nested(sync: &str, tail: &str) -> String {
    format!(
        "override LIMIT = 400u;
        fn inner() -> u32 {{ var c = 0u; while c < LIMIT {{ c++; {sync} }} return c; }}
        @compute @workgroup_size(2) fn main() {{
            var trips = 0u;
            var a = 0u;
            while a < LIMIT {{ a++; var b = 0u; while b < LIMIT {{ b++; trips += inner(); }} }}
            {tail}
            atomicMax(&data[0], trips);
        }}"
    )
}

#[test]
fn budgets_do_not_multiply_across_nesting_or_calls() {
    let (log, trips) = run("loop_budget=300", &nested("", ""));
    assert!(hang_lines(&log) == [4] && trips < 300 * 30, "{trips} trips");
    // A loop that must stay uniform hears of no other's hang. It remembers its own, but not from call to call.
    for (sync, tail) in [("workgroupBarrier();", ""), ("", "if trips > 0u { workgroupBarrier(); }")] {
        let (log, trips) = run("loop_budget=300", &nested(sync, tail));
        assert_eq!((hang_lines(&log), trips), (vec![4], 300 * (300 + 299)), "{sync}{tail}");
    }
}

#[test]
fn budgets_do_not_multiply_across_invocations() {
    const INVOCATIONS: u32 = 4096 * 16;
    // One loop is clamped and one is watched. A barrier that depends on neither does not keep them from asking.
    for step in ["trips++;", "trips += 1u + atomicLoad(&data[1]);"] {
        let code = format!(
            "override LIMIT = 30000u;
            @compute @workgroup_size(16) fn main() {{
                var trips = 0u;
                while trips < LIMIT {{ {step} }}
                workgroupBarrier();
                if trips >= 20000u {{ atomicAdd(&data[0], 1u); }}
            }}"
        );
        let (log, used_it_all) = run("dispatch=4096 loop_budget=20000", &code);
        assert_eq!(hang_lines(&log), [6]);
        assert_eq!(log.ensure_ok().unwrap_err().count, u64::from(used_it_all));
        // A large GPU runs them all at once, and a software driver a few at a time.
        let is_software = crate::support::adapter().get_info().device_type == wgsl_dbg::wgpu::DeviceType::Cpu;
        assert!(used_it_all < INVOCATIONS / 10 || !is_software, "{used_it_all} with `{step}`");
    }
}

#[test]
fn a_loop_with_derivatives_is_named_in_the_fragment_stage() {
    let code = "override LIMIT = 3000.0;
        @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4(vec2f(vec2(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
            var sum = 0.0;
            for (var t = 0.0; t < LIMIT; t += 1.0) { sum += dpdx(at.x); }
            return vec4(sum);
        }";
    assert_eq!(hang_lines(&run("draw=3 loop_budget=2000", code).0), [9]);
}

#[test]
fn a_long_loop_evaluates_its_condition_once_a_trip() {
    let code = "fn next() -> u32 { return atomicAdd(&data[0], 1u); }
        @compute @workgroup_size(1) fn main() {
            while next() < 3000u {}
            while atomicAdd(&data[0], 1u) < 6000u {}
            var odd = 0u;
            for (var i = 0u; i * i < 9000000u; i++) { if i % 2u == 0u { continue; } odd++; }
            atomicAdd(&data[0], odd * 10000u);
        }";
    assert_eq!(run("", code).1, 1500 * 10000 + 6001);
}

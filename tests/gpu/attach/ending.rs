//! Failures reach stderr and the report however the program ends, and silence means that all was well.

use std::process::Output;

use wgsl_dbg::{Debugger, Log};

use super::rig::*;
use crate::support::{kernel, pipeline, run_child};

const FAILS: &str = "@compute @workgroup_size(3) fn main() { console.assert(false, 'planted'); }";

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Runs a failing shader in a child, which then ends as `end` does, and checks stderr and two reports.
fn reports_its_failures(status: i32, end: impl FnOnce(Rig)) {
    let folder = tempfile::tempdir().unwrap();
    let [capture, text] = ["run.jsonl", "run.txt"].map(|name| folder.path().join(name));
    let child = run_child(&format!("report={} report={}", capture.display(), text.display()), || {
        let rig = attached_from_env();
        rig.run_shader("fails.wgsl", FAILS);
        end(rig);
    });
    let Some(output) = child else { return };
    assert_eq!((output.status.code(), stderr(&output).matches("planted").count()), (Some(status), 3), "{output:?}");
    let log = wgsl_dbg::report::load(std::fs::File::open(capture).unwrap()).unwrap();
    assert_eq!(log.ensure_ok().unwrap_err().count, 3);
    assert!(std::fs::read_to_string(text).unwrap().contains("planted"));
}

#[test]
fn with_the_handle_thrown_away_and_the_device_leaked() {
    reports_its_failures(0, |Rig { gpu, dbg }| {
        drop(dbg);
        std::mem::forget(gpu);
    });
}

#[test]
fn with_the_handle_thrown_away_before_any_work() {
    let child = run_child("", || {
        let (instance, dbg) = wgsl_dbg::attach(plain_instance());
        drop(dbg);
        let unrelated = wgsl_dbg::attach_with(plain_instance(), "off".parse().unwrap()).1;
        let rig = Rig::on(&instance, unrelated, |_, _| {});
        rig.run_shader("fails.wgsl", FAILS);
        std::mem::forget(rig);
    });
    let Some(output) = child else { return };
    assert_eq!(stderr(&output).matches("planted").count(), 3, "{output:?}");
    assert!(!stderr(&output).contains("no pass"), "{output:?}");
}

#[test]
fn at_process_exit() {
    reports_its_failures(7, |_rig| std::process::exit(7));
}

#[test]
fn at_a_panic_that_leaks_everything() {
    reports_its_failures(101, |rig| {
        std::mem::forget(rig);
        panic!("the program's own");
    });
}

#[test]
fn at_an_exit_from_inside_the_callback() {
    let child = run_child("", || {
        let rig = attached_from_env();
        rig.dbg.on_log(|log| std::process::exit(log.record_count() as i32));
        rig.run_shader("fails.wgsl", FAILS);
        std::thread::sleep(std::time::Duration::from_secs(60));
    });
    let Some(output) = child else { return };
    assert_eq!(output.status.code(), Some(3), "{output:?}");
}

#[test]
fn the_explicit_runtime_reports_at_process_exit_too() {
    let child = run_child("", || {
        let gpu = Gpu::new();
        let dbg = Debugger::new(&gpu.device, &gpu.queue).unwrap();
        gpu.queue.submit([gpu.dispatch(&dbg, "", &pipeline(&dbg, &kernel("console.assert(false, 'planted');")), 2)]);
        std::process::exit(0);
    });
    let Some(output) = child else { return };
    assert_eq!((output.status.code(), stderr(&output).matches("planted").count()), (Some(0), 2), "{output:?}");
}

fn status_under_on_failure_exit(program: impl FnOnce(Rig), expected: i32) {
    let Some(output) = run_child("on_failure=exit", || program(attached_from_env())) else { return };
    assert_eq!(output.status.code(), Some(expected), "{output:?}");
}

#[test]
fn on_failure_exit_fails_a_program_that_read_its_failures_and_went_on() {
    let program = |rig: Rig| {
        rig.run_shader("fails.wgsl", FAILS);
        assert_eq!(rig.read().record_count(), 3);
    };
    status_under_on_failure_exit(program, 1);
}

#[test]
fn on_failure_exit_leaves_a_clean_run_alone() {
    status_under_on_failure_exit(|rig| rig.run_shader("prints.wgsl", &kernel("console.error('only a print');")), 0);
}

#[test]
fn on_failure_exit_fails_a_run_that_checked_nothing() {
    status_under_on_failure_exit(drop, 1);
}

#[test]
fn a_debugger_that_saw_no_pass_says_so_and_is_not_ok() {
    let stderr = stderr_of("", || {
        let rig = attached_from_env();
        // As a library does that makes its own instance.
        let elsewhere = Rig { gpu: Gpu::new(), dbg: rig.dbg.clone() };
        elsewhere.run_shader("", &kernel(""));
        let error = rig.read().ensure_ok().unwrap_err();
        assert!(error.count == 0 && error.to_string().starts_with("no pass was ever seen"), "{error}");
    });
    let Some(stderr) = stderr else { return };
    assert_eq!(stderr.matches("note: no pass was ever seen").count(), 1, "{stderr}");
}

#[test]
fn an_empty_read_is_ok_once_a_pass_has_been_seen_or_with_the_debugger_off() {
    let rig = Rig::new();
    let mut all = Log::default();
    all.append(rig.read());
    rig.run("", |_| {});
    all.append(rig.read());
    assert!(all.ensure_ok().is_ok() && rig.read().ensure_ok().is_ok());
    assert!(Rig::with("off", |_, _| {}).read().ensure_ok().is_ok());
}

#[test]
fn the_report_lists_the_memory_of_the_last_work_although_all_is_freed_by_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jsonl");
    let rig = Rig::with(&format!("report={}", file.display()), |_, _| {});
    let (early, late) = (rig.buffer(&[0; 100]), rig.buffer(&[0; 7]));
    rig.run("", |_| {});
    drop(early);
    rig.run("", |_| {});
    drop((late, rig));
    let memory = wgsl_dbg::report::load(std::fs::File::open(file).unwrap()).unwrap().profile.memory;
    let listed: Vec<_> = memory.allocations.iter().map(|allocation| (&*allocation.label, allocation.bytes)).collect();
    assert_eq!((listed, memory.totals.peak_bytes), (vec![("words", 28)], 428));
}

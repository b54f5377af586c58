//! Steering: the environment, filters, attaching twice, detaching, and never reading.

use wgsl_dbg::{Native, wgpu};

use super::rig::*;

const EVERYONE: &str = "@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
    console.log('hello from', id.x);
}";

#[test]
fn a_program_that_never_reads_sees_its_messages_when_it_ends() {
    let stderr = stderr_of("invocation=1..3", || attached_from_env().run_shader("hello.wgsl", EVERYONE));
    let Some(stderr) = stderr else { return };
    let lines: Vec<_> = stderr.lines().filter(|line| line.contains("hello from")).collect();
    assert_eq!(lines, ["hello.wgsl:2 [1,0,0] hello from 1", "hello.wgsl:2 [2,0,0] hello from 2"]);
}

#[test]
fn a_program_that_never_reads_sees_its_messages_while_it_idles() {
    let stderr = stderr_of("invocation=3", || {
        let rig = attached_from_env();
        rig.run_shader("hello.wgsl", EVERYONE);
        std::thread::sleep(std::time::Duration::from_secs(4));
        std::mem::forget(rig);
    });
    let Some(stderr) = stderr else { return };
    assert_eq!(stderr.matches("hello from 3").count(), 1, "{stderr}");
}

#[test]
fn a_program_that_reads_gets_no_echo() {
    let stderr = stderr_of("", || {
        let rig = attached_from_env();
        rig.run_shader("hello.wgsl", EVERYONE);
        assert_eq!(rig.read().record_count(), 4);
    });
    let Some(stderr) = stderr else { return };
    assert!(!stderr.contains("hello from"), "{stderr}");
}

#[test]
fn off_in_the_environment_hands_back_the_plain_instance() {
    in_child("off", || {
        let plain = plain_instance();
        let (instance, dbg) = wgsl_dbg::attach(plain.clone());
        assert_eq!(instance, plain);
        let rig = Rig::on(&instance, dbg, |_, _| {});
        let (device, _, _) = wgsl_dbg::attach_device(rig.device.clone(), rig.queue.clone());
        assert_eq!(device, rig.device);
        assert!(rig.read().is_empty());
    });
}

#[test]
fn off_in_code_keeps_shaders_with_prints_compiling() {
    let rig = Rig::with("off", |_, _| {});
    let counter = rig.counter(0, None);
    rig.run("", |pass| counter.dispatch(pass));
    assert_eq!(rig.download(&counter.data), [1]);
    assert_eq!(rig.read().record_count(), 0);
}

#[test]
fn a_bad_setting_in_the_environment_is_an_error_that_lists_the_choices() {
    let stderr = stderr_of("pixle=1,2", || {
        let error = attached_from_env().dbg.read().unwrap_err().to_string();
        assert!(error.contains("`pixle`") && error.contains("pixel"), "{error}");
    });
    let Some(stderr) = stderr else { return };
    assert!(stderr.contains("`pixle`"), "{stderr}");
}

#[test]
fn a_report_is_written_when_the_program_ends() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.json");
    let parent = in_child(&format!("report={}", file.display()), || {
        let rig = attached_from_env();
        let counter = rig.counter(0, None);
        rig.run("count", |pass| counter.dispatch(pass));
    });
    let Some(_) = parent else { return };
    let report: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert_eq!((&report["passes"][0]["label"], &report["passes"][0]["records"]), (&"count".into(), &1.into()));
}

#[test]
fn filters_change_without_a_new_pipeline() {
    let rig = Rig::new();
    let pipeline = rig.compute("hello.wgsl", EVERYONE, None);
    for invocation in ["2", "0"] {
        rig.dbg.set("invocation", invocation).unwrap();
        rig.run("", |pass| dispatch(pass, &pipeline));
    }
    assert_eq!(messages(&rig.read()), ["hello from 2", "hello from 0"]);
}

#[test]
fn attaching_twice_is_attaching_once() {
    let (once, first) = wgsl_dbg::attach(plain_instance());
    let (twice, second) = wgsl_dbg::attach(once.clone());
    assert_eq!(once, twice);
    assert_ne!(once.native(), &once);
    let rig = Rig::on(&twice, second, |_, _| {});
    let (device, queue, third) = wgsl_dbg::attach_device(rig.device.clone(), rig.queue.clone());
    assert_eq!((&device, &queue), (&rig.device, &rig.queue));
    for dbg in [&first, &rig.dbg, &third] {
        rig.run_shader("hello.wgsl", EVERYONE);
        assert_eq!(dbg.read().unwrap().record_count(), 4);
    }
}

#[test]
fn detaching_stops_the_work_and_the_program_runs_on() {
    let rig = Rig::new();
    let mut counters = vec![rig.counter(0, None), rig.counter(0, Some(&rig.layout(&[1])))];
    rig.run("before", |pass| counters[0].dispatch(pass));
    rig.dbg.detach();
    counters.push(rig.counter(0, None));
    rig.run("after", |pass| counters.iter().for_each(|counter| counter.dispatch(pass)));

    assert_eq!(counters.iter().map(|counter| rig.download(&counter.data)[0]).collect::<Vec<_>>(), [2, 1, 1]);
    let log = rig.read();
    assert_eq!(placed(&log), ["before/0/0"]);
    assert_eq!(log.passes().len(), 1);
}

#[test]
fn enumerated_adapters_are_attached() {
    let (instance, dbg) = wgsl_dbg::attach(plain_instance());
    let wanted = adapter(&instance).get_info();
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let adapter = adapters.iter().find(|adapter| adapter.get_info() == wanted).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let rig = Rig { gpu: Gpu { device, queue }, dbg };
    #[cfg(not(feature = "wgpu-30"))]
    assert_eq!(rig.device.queue(), rig.queue);
    rig.run_shader("hello.wgsl", EVERYONE);
    assert_eq!(rig.read().record_count(), 4);
}

//! What happens to records that the program does not read.

use wgsl_dbg::{Debugger, Options};

use crate::support::{Gpu, in_child, kernel, messages, pipeline};

#[test]
fn they_are_printed_at_drop_under_the_variables_settings() {
    let child = in_child("invocation=2..4", || {
        let gpu = Gpu::new();
        let dbg = Debugger::new(&gpu.device, &gpu.queue).unwrap();
        gpu.queue.submit([gpu.dispatch(&dbg, "read", &pipeline(&dbg, &kernel("console.log('read');")), 3)]);
        assert_eq!(messages(&dbg.read().unwrap()), ["read"]);
        gpu.queue.submit([gpu.dispatch(&dbg, "left", &pipeline(&dbg, &kernel("console.log('left');")), 9)]);
    });
    let Some(output) = child else { return };
    let stderr = String::from_utf8_lossy(&output.stderr);
    let ours: Vec<_> = stderr.lines().filter(|line| line.starts_with("--") || line.starts_with("test.wgsl")).collect();
    assert_eq!(ours, ["-- pass 1 \"left\", dispatch 0", "test.wgsl:1 [2,0,0] left", "test.wgsl:1 [3,0,0] left"]);
}

#[test]
fn a_bad_variable_is_an_error() {
    in_child("levl=warn", || {
        let gpu = Gpu::new();
        let error = Debugger::new(&gpu.device, &gpu.queue).unwrap_err();
        assert!(error.to_string().contains("unknown setting `levl`"));
    });
}

fn reporting_to(gpu: &Gpu, path: std::path::PathBuf) -> Debugger {
    let mut options: Options = "log_size=8MiB".parse().unwrap();
    options.report = Some(path);
    let dbg = Debugger::with_exact_options(&gpu.device, &gpu.queue, options);
    dbg.on_log(|_| {});
    dbg
}

fn load(path: &std::path::Path) -> wgsl_dbg::Log {
    wgsl_dbg::report::load(std::fs::File::open(path).unwrap()).unwrap()
}

#[test]
fn the_report_has_the_whole_run() {
    let (gpu, folder) = (Gpu::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.jsonl");
    let dbg = reporting_to(&gpu, path.clone());
    let pipeline = pipeline(&dbg, &kernel("console.log(id.x);"));
    gpu.queue.submit([gpu.dispatch(&dbg, "read", &pipeline, 1)]);
    dbg.read().unwrap();
    dbg.end_frame();
    gpu.queue.submit([gpu.dispatch(&dbg, "unread", &pipeline, 2)]);
    drop(dbg);

    let log = load(&path);
    assert_eq!(messages(&log), ["0", "0", "1"]);
    assert!(log.passes().iter().all(|pass| pass.timing.gpu().is_some()));
    assert_eq!(
        (log.profile.timeline.len(), log.profile.adapter.unwrap().name.clone()),
        (2, gpu.device.adapter_info().name)
    );
}

#[test]
fn a_report_that_cannot_be_written_is_an_error_that_names_the_file() {
    let (gpu, folder) = (Gpu::new(), tempfile::tempdir().unwrap());
    let dbg = reporting_to(&gpu, folder.path().join("missing/run.json"));
    assert!(dbg.save_report().unwrap_err().to_string().contains("run.json"));
}

//! A read ends, whatever the GPU does.

use std::sync::mpsc;

use wgsl_dbg::{ComputePipeline, Debugger, ReadError, wgpu};

use crate::support::{Gpu, in_child, kernel, messages, pipeline};

/// Takes a good tenth of a second on any device, and at most a few.
fn slow(dbg: &Debugger) -> ComputePipeline {
    let body =
        "var x = id.x; for (var i = 0u; i < 60000000u; i++) { x = x * x + i; } console.log('slow', x != 12345u);";
    pipeline(dbg, &kernel(body))
}

#[test]
fn the_deadline_names_the_submission_and_loses_nothing() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("deadline=5ms");
    let (quick, slow) = (pipeline(&dbg, &kernel("console.log('quick');")), slow(&dbg));
    dbg.submit([gpu.dispatch(&dbg, "first", &quick, 1)]);
    // So that the short deadline is not spent on compiling.
    gpu.wait();
    dbg.submit([gpu.dispatch(&dbg, "spin\n", &slow, 1), gpu.dispatch(&dbg, "after", &quick, 1)]);

    let error = dbg.read().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the GPU did not finish submission 1 within the deadline of 5ms (unfinished passes: \"spin\\n\", \"after\"); \
         if the work is only slow, raise the deadline setting"
    );
    assert_eq!(messages(&error.into_log()), ["quick"]);

    dbg.set("deadline", "60s").unwrap();
    assert_eq!(messages(&dbg.read().unwrap()), ["slow true", "quick"]);
}

#[test]
fn the_deadline_has_the_log_of_a_pass_that_was_encoded_well_ahead() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("deadline=5ms");
    let (quick, slow) = (pipeline(&dbg, &kernel("console.log('quick');")), slow(&dbg));
    let [first, second, spin] = [&quick, &quick, &slow].map(|pipeline| gpu.dispatch(&dbg, "", pipeline, 1));
    dbg.submit([first]);
    for _ in 0..2 {
        gpu.wait();
        dbg.end_frame();
    }
    dbg.submit([second]);
    dbg.submit([spin]);
    let mut seen = Vec::new();
    while seen.len() < 2 {
        seen.extend(messages(&dbg.read().expect_err("the log came only after the slow work").into_log()));
    }
    assert_eq!(seen, ["quick", "quick"]);
    gpu.wait();
}

#[test]
fn the_deadline_holds_for_work_that_went_straight_to_the_queue() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("deadline=5ms");
    gpu.queue.submit([gpu.dispatch(&dbg, "spin", &slow(&dbg), 1)]);
    match pollster::block_on(dbg.read_async()) {
        Err(ReadError::Deadline { submission: None, passes, .. }) => assert_eq!(passes, [Some("spin".into())]),
        other => panic!("{other:?}"),
    }
    dbg.set("deadline", "60s").unwrap();
    assert_eq!(messages(&dbg.read().unwrap()), ["slow true"]);
}

#[test]
fn dropping_everything_does_not_wait_for_a_stuck_gpu() {
    let child = in_child("", || {
        let gpu = Gpu::new();
        let dbg = gpu.debugger("deadline=5ms");
        dbg.submit([gpu.dispatch(&dbg, "spin", &slow(&dbg), 1)]);
        let (sender, done) = mpsc::channel();
        gpu.queue.on_submitted_work_done(move || _ = sender.send(()));
        let device = gpu.device.clone();
        drop((gpu, dbg));
        assert!(done.try_recv().is_err(), "a drop waited for the work");
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    });
    let Some(output) = child else { return };
    assert!(String::from_utf8_lossy(&output.stderr).contains("did not finish submission 0"));
}

#[test]
fn a_lost_device_is_an_error_and_the_programs_callback_still_runs() {
    for lose_before_submitting in [false, true] {
        let gpu = Gpu::new();
        let (sender, lost) = mpsc::channel();
        gpu.device.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
        let dbg = gpu.debugger("");
        let pipeline = pipeline(&dbg, &kernel("console.log(id.x);"));
        dbg.submit([gpu.dispatch(&dbg, "safe", &pipeline, 1)]);
        for _ in 0..2 {
            gpu.wait();
            dbg.end_frame();
        }

        if lose_before_submitting {
            gpu.device.destroy();
        }
        gpu.queue.submit([gpu.dispatch(&dbg, "lost", &pipeline, 2)]);
        gpu.device.destroy();
        match dbg.read() {
            Err(ReadError::DeviceLost { log }) => assert_eq!(messages(&log), ["0"]),
            other => panic!("{other:?}"),
        }
        dbg.submit([gpu.dispatch(&dbg, "afterwards", &pipeline, 1)]);
        assert!(matches!(dbg.poll(), Err(ReadError::DeviceLost { .. })));
        gpu.wait();
        assert_eq!(lost.try_recv(), Ok(wgpu::DeviceLostReason::Destroyed));
    }
}

#[test]
fn a_device_destroyed_under_a_mapped_snapshot_is_an_error() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    dbg.submit([gpu.dispatch(&dbg, "pass", &pipeline(&dbg, &kernel("console.log(1);")), 1)]);
    gpu.wait();
    gpu.device.destroy();
    gpu.wait();
    // The snapshot may have been decoded before, but it is never dropped without a word.
    match dbg.read() {
        Ok(log) => assert_eq!(messages(&log), ["1"]),
        Err(error) => assert!(matches!(error, ReadError::DeviceLost { .. })),
    }
}

#[test]
fn a_large_log_that_waits_behind_stuck_work_is_announced_and_comes_later() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("deadline=5ms");
    let (flood, slow) = (pipeline(&dbg, &kernel("console.log(id.x);")), slow(&dbg));
    dbg.submit([gpu.dispatch(&dbg, "flood", &flood, 10_000)]);
    gpu.wait();
    dbg.submit([gpu.dispatch(&dbg, "spin", &slow, 1)]);
    let mut log = dbg.read().unwrap_err().into_log();
    // Whether its second copy got ahead of the slow pass is up to the driver.
    let announced = log.notes().iter().any(|note| note.contains("waits behind the unfinished work"));
    assert_eq!(log.record_count(), if announced { 0 } else { 10_000 });

    dbg.set("deadline", "60s").unwrap();
    log.append(dbg.read().unwrap());
    assert_eq!(log.record_count(), 10_001);
}

#[test]
fn a_device_that_was_lost_before_the_log_was_made_is_an_error_too() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let source = kernel("console.log(1);");
    let before = pipeline(&dbg, &source);
    gpu.device.destroy();
    gpu.wait();
    for pipeline in [before, pipeline(&dbg, &source)] {
        dbg.submit([gpu.dispatch(&dbg, "pass", &pipeline, 1)]);
        assert!(matches!(dbg.read(), Err(ReadError::DeviceLost { .. })));
    }
    assert!(dbg.memory().allocations.is_empty());
}

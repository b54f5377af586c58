//! Pass times and frames.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use wgsl_dbg::profile::{Elapsed, Span};
use wgsl_dbg::record::Pass;
use wgsl_dbg::wgpu;

use crate::support::{Gpu, kernel, pipeline};

fn busy(trips: u32) -> String {
    kernel(&format!("var x = id.x; for (var i = 0u; i < {trips}u; i++) {{ x = x * x + i; }} console.log(x);"))
}

fn span(pass: &Pass) -> Span {
    match pass.timing.elapsed {
        Elapsed::Gpu(span) => span,
        other => panic!("{other:?}"),
    }
}

#[test]
fn passes_are_timed_in_order_on_the_cpus_clock() {
    let gpu = Gpu::new();
    let start = Instant::now();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &busy(100_000));
    gpu.queue.submit(["first", "second"].map(|label| gpu.dispatch(&dbg, label, &pipeline, 1)));
    let log = dbg.read().unwrap();

    let [first, second] = log.passes() else { panic!("{:?}", log.passes()) };
    assert!(second.timing.encoded_ns <= span(second).start_ns);
    assert!(span(first).start_ns + span(first).duration_ns <= span(second).start_ns + 1);
    assert!(Duration::from_nanos(span(second).start_ns + span(second).duration_ns) < start.elapsed());
    // No device does a dependent multiplication in a tenth of a nanosecond.
    assert!(span(second).duration_ns > 10_000);
    assert!(first.instrumented && first.record_count() == 1);
    assert_eq!(first.pipelines[0].shaders().next().unwrap().source(), busy(100_000));

    let stats: Vec<_> = log.profile.passes.iter().map(|row| (&*row.label, row.gpu.count, row.gpu.p50_ns)).collect();
    assert_eq!(stats, [("first", 1, span(first).duration_ns), ("second", 1, span(second).duration_ns)]);
    assert_eq!(log.profile.adapter.unwrap().limits["max_bind_groups"], 4);
}

#[test]
fn a_frame_may_have_more_passes_than_a_query_set_has_room_for() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &kernel(""));
    for frame in 0..2 {
        let mut encoder = gpu.encoder();
        for _ in 0..4200 {
            let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
            pass.set_pipeline(&pipeline);
            pass.dispatch_workgroups(1, 1, 1);
        }
        gpu.queue.submit([encoder.finish()]);
        dbg.end_frame();
        let log = dbg.read().unwrap();
        assert_eq!(log.passes().len(), 4200);
        assert!(log.passes().iter().all(|pass| pass.frame == frame && !pass.instrumented));
        // Only a pair of its own gives each pass a start of its own.
        let starts: Vec<_> = log.passes().iter().map(|pass| span(pass).start_ns).collect();
        assert!(starts.is_sorted_by(|a, b| a < b));
    }
    assert_eq!(dbg.summary().passes[0].gpu.count, 8400);
}

#[test]
fn a_pass_with_its_own_timestamps_keeps_them() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let ty = wgpu::QueryType::Timestamp;
    let query_set = &gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: 2 });
    let writes = wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(0),
        end_of_pass_write_index: Some(1),
    };
    let mut encoder = gpu.encoder();
    let mut pass =
        dbg.compute_pass(&mut encoder, &wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
    pass.set_pipeline(&pipeline(&dbg, &busy(1000)));
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
    let resolved =
        gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
    encoder.resolve_query_set(query_set, 0..2, &resolved, 0);
    gpu.queue.submit([encoder.finish()]);

    let log = dbg.read().unwrap();
    assert_eq!((log.passes()[0].timing.elapsed, log.record_count()), (Elapsed::OwnTimestamps, 1));
    let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&gpu.download(&resolved));
    assert!(0 < ticks[0] && ticks[0] < ticks[1], "{ticks:?}");
}

#[test]
fn without_timestamps_a_pass_has_its_submissions_wall_time() {
    let gpu = Gpu::with(|_, _| {});
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &busy(100_000));
    let commands = gpu.dispatch(&dbg, "pass", &pipeline, 1);
    let start = Instant::now();
    dbg.submit([commands]);
    let log = dbg.read().unwrap();
    let timing = log.passes()[0].timing;
    let Elapsed::SubmissionWall(wall) = timing.elapsed else { panic!("{timing:?}") };
    assert!((10_000..start.elapsed().as_nanos() as u64).contains(&wall.duration_ns));
    assert_eq!((timing.gpu(), log.profile.passes.len()), (None, 0));
}

#[test]
fn a_pass_that_wgpu_refused_has_no_duration() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let pipeline = pipeline(&dbg, &busy(1000));
    gpu.queue.submit([gpu.dispatch(&dbg, "good", &pipeline, 1)]);
    assert!(dbg.read().unwrap().passes()[0].timing.gpu().is_some());

    // It takes the same two queries, which still hold the good pass's values.
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    gpu.queue.submit([gpu.dispatch(&dbg, "too large", &pipeline, u32::MAX)]);
    assert!(pollster::block_on(scope.pop()).is_some());
    assert_eq!(dbg.read().unwrap().passes()[0].timing.elapsed, Elapsed::Invalid);
}

#[test]
fn frames_are_counted_and_a_subscriber_hears_of_each() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let heard = Arc::new(Mutex::new(Vec::new()));
    let for_subscriber = heard.clone();
    dbg.on_frame(move |summary| for_subscriber.lock().unwrap().push(summary.frame));
    for _ in 0..4 {
        std::thread::sleep(Duration::from_millis(2));
        dbg.end_frame();
    }
    assert_eq!(*heard.lock().unwrap(), [1, 2, 3, 4]);

    let profile = dbg.read().unwrap().profile;
    let frames = profile.frames.unwrap();
    assert!(frames.time.count == 3 && frames.time.min_ns >= 2_000_000 && frames.fps <= 500.0, "{frames:?}");
    let samples: Vec<_> = profile.timeline.iter().map(|sample| (sample.frame, sample.frame_ns.is_some())).collect();
    assert_eq!(samples, [(0, false), (1, true), (2, true), (3, true), (4, false)]);
}

#[test]
fn a_frame_loop_gets_every_time_within_16_frames_and_a_log_at_once() {
    let gpu = Gpu::new();
    let dbg = gpu.debugger("");
    let [quiet, loud] = ["", "console.log('now');"].map(|body| pipeline(&dbg, &kernel(body)));
    let mut timed = Vec::new();
    for frame in 0..60 {
        let is_loud = frame == 40;
        gpu.queue.submit([gpu.dispatch(&dbg, "pass", if is_loud { &loud } else { &quiet }, 1)]);
        // A software driver fetches only from an idle queue.
        gpu.wait();
        dbg.end_frame();
        gpu.wait();
        let log = dbg.poll().unwrap();
        assert_eq!(log.record_count(), usize::from(is_loud));
        timed.extend(log.passes().iter().map(|pass| pass.timing.gpu().map(|_| pass.frame)));
        assert!(timed.len() + 16 > frame, "{} times after frame {frame}", timed.len());
    }
    timed.extend(dbg.read().unwrap().passes().iter().map(|pass| pass.timing.gpu().map(|_| pass.frame)));
    assert_eq!(timed, (0..60).map(Some).collect::<Vec<_>>());
}

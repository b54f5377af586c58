//! A million steps: recording them, beside an interpreter's running them, and going to one. The peer needs Node.

#[path = "../support/gpu.rs"]
mod gpu;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::time::Duration;

use support::{Group, time};
use wgpu::util::DeviceExt;
use wgsl_dbg::trace::Trace;
use wgsl_dbg::{Debugger, wgpu};

fn interpret(trips: u32) -> Duration {
    let mut node = Command::new("node");
    node.args(["tests/editor/interpret.js", "benches/steps/walk.wgsl", &trips.to_string()]);
    let output = node.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("scripts/setup installs Node");
    let seconds = String::from_utf8_lossy(&output.stdout).trim().parse();
    Duration::from_secs_f64(seconds.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr))))
}

fn main() {
    let trips = support::size(100_000, 1_000);
    let (device, queue) = gpu::device(&gpu::instance(), wgpu::Features::empty());
    gpu::announce(&device);
    let dbg = Debugger::with_exact_options(&device, &queue, "steps".parse().unwrap());
    let module = dbg.create_shader_module("walk.wgsl", include_str!("walk.wgsl")).unwrap();
    let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap();
    let (contents, usage) = (&[trips as f32, 0.0].map(f32::to_le_bytes).concat(), wgpu::BufferUsages::STORAGE);
    let data = device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: data.as_entire_binding() }];
    let layout = &pipeline.get_bind_group_layout(0);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    let record = || {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        dbg.read().unwrap()
    };
    // The first state makes the checkpoints for all others.
    let make_ready = || {
        let log = record();
        assert_eq!(Trace::all(&log)[0].state_at(usize::MAX).frames().len(), 1);
        log
    };

    let log = record();
    let trace = &Trace::all(&log)[0];
    Group::new(format!("{} steps", trace.last() + 1))
        .case("wgsl_reflect runs them", || interpret(trips))
        .case("recorded and read", || time(record))
        .case("recorded, read and ready", || time(make_ready))
        .run(5);
    let show = |step| format!("{:?}", trace.state_at(step).frames());
    let slowest = || (0..100).map(|at| time(|| show(trace.last() * at / 99))).max().unwrap_or_default();
    Group::new("going to a step, and writing out its variables").case("the slowest of 100", slowest).run(5);
}

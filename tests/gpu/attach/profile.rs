//! Timing, frames and memory, with no call from the program.

use wgsl_dbg::wgpu;

use super::rig::*;

#[test]
fn every_pass_is_timed_though_the_program_asked_for_no_timestamps() {
    let rig = Rig::new();
    let counter = rig.counter(0, None);
    let busy = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += id.x; }";
    let busy = rig.compute("busy", busy, None);
    let group = rig.bind(&busy.get_bind_group_layout(0), &[&rig.buffer(&[0; 4096])]);
    rig.run("prints", |pass| counter.dispatch(pass));
    rig.run("plain", |pass| {
        pass.set_pipeline(&busy);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(64, 1, 1);
    });
    rig.draw("clear", Target { width: 64, ..PIXEL }, |_| {});

    let log = rig.read();
    let passes: Vec<_> = log.passes().iter().map(|pass| (pass.label.as_deref().unwrap(), pass.instrumented)).collect();
    assert_eq!(passes, [("prints", true), ("plain", false), ("clear", false)]);
    assert!(log.passes()[..2].iter().all(|pass| pass.timing.gpu_ns() > Some(0)), "{:?}", log.passes());
    assert_eq!(log.passes()[1].pipelines[0].shaders().next().unwrap().name(), "busy");
}

#[test]
fn a_pass_keeps_its_own_timestamps() {
    let rig = Rig::with("", |_, desc| desc.required_features = wgpu::Features::TIMESTAMP_QUERY);
    let counter = rig.counter(0, None);
    let set = rig.device.create_query_set(&wgpu::QuerySetDescriptor {
        label: None,
        ty: wgpu::QueryType::Timestamp,
        count: 2,
    });
    let resolved = rig.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
        query_set: &set,
        beginning_of_pass_write_index: Some(0),
        end_of_pass_write_index: Some(1),
    });
    let mut encoder = rig.encoder();
    counter.dispatch(
        &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("own"), timestamp_writes }),
    );
    encoder.resolve_query_set(&set, 0..2, &resolved, 0);
    rig.queue.submit([encoder.finish()]);

    let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(&rig.download(&resolved));
    assert!(0 < ticks[0] && ticks[0] < ticks[1], "{ticks:?}");
    let log = rig.read();
    assert_eq!(placed(&log), ["own/0/0"]);
    assert_eq!(log.passes()[0].timing.gpu_ns(), None);
}

#[test]
fn passes_know_their_frame() {
    let rig = Rig::new();
    for _ in 0..3 {
        rig.run("", |_| {});
        rig.run("", |_| {});
        rig.dbg.end_frame();
    }
    assert_eq!(rig.read().passes().iter().map(|pass| pass.frame).collect::<Vec<_>>(), [0, 0, 1, 1, 2, 2]);
}

fn live(rig: &Rig) -> (u64, u64) {
    let totals = rig.dbg.memory().totals;
    (totals.buffer_bytes, totals.texture_bytes)
}

#[test]
fn drop_and_destroy_both_free() {
    let rig = Rig::new();
    let (dropped, destroyed) = (rig.buffer(&[0; 25]), rig.buffer(&[0; 250]));
    let textures = [rig.texture("small", [2, 2], FORMAT, 1), rig.texture("large", [8, 8], FORMAT, 4)];
    rig.run_shader("", "@compute @workgroup_size(1) fn main() { console.log(1); }");
    assert_eq!(live(&rig), (1100, 16 + 1024));
    // One log of the default size, with the areas beside it.
    assert!((64 << 20..80 << 20).contains(&rig.read().profile.memory.totals.debugger_bytes));

    let [small, large] = textures;
    drop((dropped, small));
    assert_eq!(live(&rig), (1000, 1024));
    destroyed.destroy();
    large.destroy();
    assert_eq!(live(&rig), (0, 0));
    drop((destroyed, large));
    assert_eq!(live(&rig), (0, 0));
    assert_eq!(rig.dbg.memory().totals.peak_bytes, 2140);
}

#[test]
fn what_a_view_or_a_bind_group_holds_is_still_live() {
    let rig = Rig::new();
    let source = "@group(0) @binding(0) var<storage, read_write> word: u32;
        @group(0) @binding(1) var image: texture_2d<f32>;
        @compute @workgroup_size(1) fn main() { word = textureDimensions(image).x; }";
    let layout = rig.compute("", source, None).get_bind_group_layout(0);
    let buffer = rig.buffer(&[0]);
    let view = rig.texture("image", [2, 2], FORMAT, 1).create_view(&Default::default());
    assert_eq!(live(&rig), (4, 16));
    let entries = &[
        wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() },
        wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&view) },
    ];
    let group = rig.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    drop((buffer, view));
    assert_eq!(live(&rig), (4, 16));
    drop(group);
    assert_eq!(live(&rig), (0, 0));
}

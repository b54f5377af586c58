//! What a small read costs.

use std::time::Duration;

use wgsl_dbg::wgpu;

use crate::support::{self, Group, time};
use crate::{Device, Kernel, gpu};

const ONE_MESSAGE: &str = "@compute @workgroup_size(1) fn main() { console.log('hello', 42u); }";
const ROUNDS: usize = 501;

fn to_text(kernel: &Kernel, submit: impl FnOnce(wgpu::CommandBuffer)) -> Duration {
    time(|| {
        submit(kernel.encode(1, 1));
        assert!(kernel.dbg.read().unwrap().to_string().contains("hello 42"));
    })
}

fn through_the_queue(kernel: Kernel<'_>) -> impl FnMut() -> Duration {
    move || to_text(&kernel, |commands| _ = kernel.gpu.queue.submit([commands]))
}

/// The least that gets a word out of a shader.
fn bare(gpu: &Device) -> impl FnMut() -> Duration {
    use wgpu::BufferUsages as Usage;
    let pipeline = gpu.plain_pipeline(
        "@group(0) @binding(0) var<storage, read_write> out: u32; @compute @workgroup_size(1) fn main() { out = 42u; }",
    );
    let [out, staging] = [Usage::STORAGE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST].map(|usage| {
        gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false })
    });
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: out.as_entire_binding() }],
    });
    move || {
        time(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&out, 0, &staging, 0, 4);
            gpu.queue.submit([encoder.finish()]);
            staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
            gpu::wait(&gpu.device);
            assert_eq!(*staging.get_mapped_range(..).unwrap(), 42u32.to_le_bytes());
            staging.unmap();
        })
    }
}

pub fn one_message(gpu: &Device) {
    let title = "one message, from encoding to text";
    if !support::selected(title) {
        return;
    }
    let untimed = Device::new(wgpu::Features::empty());
    let numbered = gpu.kernel("", ONE_MESSAGE);
    Group::new(title)
        .case("a bare submit and map", bare(gpu))
        .case("wgsl-dbg, with the pass timed", through_the_queue(gpu.kernel("", ONE_MESSAGE)))
        .case("the same, by Debugger::submit", || to_text(&numbered, |commands| _ = numbered.dbg.submit([commands])))
        .run(ROUNDS);
    Group::new(format!("{title}, on a device without timestamps"))
        .case("a bare submit and map", bare(&untimed))
        .case("wgsl-dbg", through_the_queue(untimed.kernel("", ONE_MESSAGE)))
        .run(ROUNDS);
}

pub fn huge_log(gpu: &Device) {
    let title = "a small read, by log_size";
    if support::selected(title) {
        let mut group = Group::new(title);
        for size in ["64KiB", "100MiB"] {
            group = group.case(size, through_the_queue(gpu.kernel(&format!("log_size={size}"), ONE_MESSAGE)));
        }
        group.run(ROUNDS);
    }
}

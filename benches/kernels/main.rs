//! What guards, asserts, quiet prints and checks cost a kernel, by GPU timestamps.
//!
//! With `VK_LAYER_PATH` set to Vulkan's validation layer, its GPU-assisted bounds checks run too.
//! Every loop here ends by itself.

#[path = "../support/gpu.rs"]
mod gpu;
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use support::Group;
use wgpu::util::DeviceExt;
use wgsl_dbg::{Debugger, wgpu};

const MATMUL: &str = include_str!("matmul.wgsl");

struct Bench {
    device: wgpu::Device,
    queue: wgpu::Queue,
    side: u32,
    buffers: [wgpu::Buffer; 4],
}

impl Bench {
    fn new(instance: &wgpu::Instance) -> Self {
        let (device, queue) = gpu::device(instance, wgpu::Features::TIMESTAMP_QUERY);
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let side: u32 = support::size(if is_software { 256 } else { 2048 }, 32);
        let numbers = |step: u32| {
            (0..side * side).map(|index| (index.wrapping_mul(step) % 997) as f32 / 997.0).collect::<Vec<_>>()
        };
        let buffers = [vec![f32::from_bits(side)], numbers(131), numbers(577), numbers(1)].map(|numbers| {
            let (contents, usage) = (bytemuck::cast_slice(&numbers), wgpu::BufferUsages::STORAGE);
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        });
        Self { device, queue, side, buffers }
    }

    /// Times a kernel under these settings. It must log nothing.
    fn case(&self, kernel: &str, settings: &str) -> impl FnMut() -> Duration + use<'_> {
        let dbg = Debugger::with_exact_options(
            &self.device,
            &self.queue,
            format!("log_size=1MiB {settings}").parse().unwrap(),
        );
        // Every kernel uses every buffer, so that one bind group serves.
        let source = include_str!("common.wgsl").to_owned() + &kernel.replace("    out[", "    _ = &a; _ = &b; out[");
        let module = dbg.create_shader_module("kernel", &source).unwrap();
        let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap();
        let entries: Vec<_> = (0..)
            .zip(&self.buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group =
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        move || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            // The first pass brings the clocks up; the second is measured.
            for _ in 0..2 {
                let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(self.side / 16, self.side / 16, 1);
            }
            self.queue.submit([encoder.finish()]);
            let log = dbg.read().unwrap();
            assert_eq!(log.record_count(), 0, "{log}");
            log.passes()[1].timing.gpu().expect("the device has no timestamps")
        }
    }
}

/// The same device under Vulkan's GPU-assisted validation, if the layer is there.
fn validated() -> Option<Bench> {
    std::env::var_os("VK_LAYER_PATH")?;
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::VALIDATION | wgpu::InstanceFlags::GPU_BASED_VALIDATION;
    descriptor.backends = wgpu::Backends::VULKAN;
    Some(Bench::new(&wgpu::Instance::new(descriptor)))
}

fn main() {
    const ROUNDS: usize = 15;
    let bench = Bench::new(&gpu::instance());
    gpu::announce(&bench.device);
    let plain = |title: &str, kernel: &str| Group::new(title).case("plain", bench.case(kernel, "off"));

    for (name, kernel) in [
        ("tiled matmul", include_str!("tiled_matmul.wgsl")),
        ("tight loop", include_str!("tight_loop.wgsl")),
        ("escape time", include_str!("escape.wgsl")),
    ] {
        plain(&format!("guards: {name}"), kernel).case("guarded", bench.case(kernel, "")).run(ROUNDS);
    }

    let inner = |call: &str| MATMUL.replace("// INNER", call);
    plain("in a matmul's inner loop", MATMUL)
        .case("guards alone", bench.case(MATMUL, ""))
        .case("an assert that holds", bench.case(&inner("console.assert(sum >= 0.0, k, sum);"), ""))
        .case("a print that is filtered out", bench.case(&inner("console.log(k, sum);"), "workgroup=9999"))
        .run(ROUNDS);

    let validated = validated();
    for (name, kernel) in [
        ("matmul", MATMUL),
        ("scan", include_str!("scan.wgsl")),
        ("ray marcher", include_str!("ray_march.wgsl")),
        ("blur", include_str!("blur.wgsl")),
        ("n-body", include_str!("n_body.wgsl")),
    ] {
        let mut group = plain(&format!("checks: {name}"), kernel)
            .case("check=bounds", bench.case(kernel, "check=bounds"))
            .case("check=bounds,nan,division", bench.case(kernel, "check=bounds,nan,division"))
            .case("the same, and input", bench.case(kernel, "check=bounds,nan,division,input"));
        if let Some(validated) = &validated {
            group = group.case("GPU-assisted validation", validated.case(kernel, "off"));
        }
        group.run(ROUNDS);
    }
}

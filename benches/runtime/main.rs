//! The explicit runtime beside its peers and floors.
//!
//! `cargo bench --bench runtime [-- GROUP…]`, where a group is `million`, `one message`, `log_size`
//! or `tenfold`. A peer that cannot run here is left out, with the reason.

#[path = "../support/gpu.rs"]
mod gpu;
#[path = "../support/mod.rs"]
mod support;

mod cuda;
#[cfg(not(feature = "wgpu-30"))]
mod debug_printf;
mod heap;
mod latency;
mod million;
mod peer;
mod scaling;

use wgsl_dbg::{ComputePipeline, Debugger, wgpu};

fn main() {
    #[cfg(not(feature = "wgpu-30"))]
    if debug_printf::serve_if_asked() {
        return;
    }
    let device = Device::new(wgpu::Features::TIMESTAMP_QUERY);
    gpu::announce(&device.device);
    million::run(&device);
    latency::one_message(&device);
    latency::huge_log(&device);
    scaling::run(&device);
}

struct Device {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

/// A debugger with one pipeline.
struct Kernel<'a> {
    gpu: &'a Device,
    dbg: Debugger,
    pipeline: ComputePipeline,
}

impl Device {
    fn new(features: wgpu::Features) -> Self {
        let (device, queue) = gpu::device(&gpu::instance(), features);
        Self { device, queue }
    }

    fn debugger(&self, settings: &str) -> Debugger {
        Debugger::with_exact_options(&self.device, &self.queue, settings.parse().unwrap())
    }

    fn kernel(&self, settings: &str, source: &str) -> Kernel<'_> {
        let dbg = self.debugger(settings);
        let module = dbg.create_shader_module("job.wgsl", source).unwrap();
        let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap();
        Kernel { gpu: self, dbg, pipeline }
    }

    /// A pipeline that the debugger has no part in.
    fn plain_pipeline(&self, source: &str) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

impl Kernel<'_> {
    fn encode(&self, passes: u32, workgroups: u32) -> wgpu::CommandBuffer {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for _ in 0..passes {
            let mut pass = self.dbg.compute_pass(&mut encoder, &Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
        encoder.finish()
    }

    /// Encodes, submits and reads.
    fn run(&self, passes: u32, workgroups: u32) -> wgsl_dbg::Log {
        self.gpu.queue.submit([self.encode(passes, workgroups)]);
        self.dbg.read().unwrap()
    }
}

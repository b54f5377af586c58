//! The explicit runtime: wgpu's own steps, made through a [`Debugger`].

mod layout;
mod module;
mod pass;
mod pipelines;
mod registry;
mod tracked;

use std::ops::Deref;
use std::sync::Arc;

use super::gpu::readback;
use super::{Hub, Layout, Runtime, Session, wanted_features};
use crate::{OptionError, Options, wgpu};
pub use layout::PipelineLayout;
pub use module::ShaderModule;
pub use pass::{ComputePass, RenderPass};
pub use pipelines::{ComputePipeline, PipelineError, RenderPipeline};
use registry::Registry;
pub use tracked::Tracked;

/// The explicit runtime for one device.
///
/// Make shader modules, pipelines and passes through it, with wgpu's own descriptors. It derefs to
/// [`Session`], which reads the log. Clones share all state, and any thread may use one.
///
/// ```no_run
/// use wgsl_dbg::{Debugger, wgpu};
///
/// # fn run(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Box<dyn std::error::Error>> {
/// let dbg = Debugger::new(device, queue)?;
/// let source = "@compute @workgroup_size(4)
///     fn main(@builtin(local_invocation_index) i: u32) { console.log('square', i * i); }";
/// let module = dbg.create_shader_module("squares.wgsl", source)?;
/// let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None))?;
///
/// let mut encoder = device.create_command_encoder(&Default::default());
/// let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
/// pass.set_pipeline(&pipeline);
/// pass.dispatch_workgroups(1, 1, 1);
/// drop(pass);
/// queue.submit([encoder.finish()]);
///
/// print!("{}", dbg.read()?);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Debugger {
    /// First, so that the report is written while the device is still there to be asked.
    session: Session,
    runtime: Arc<Runtime>,
    modules: Registry<wgpu::ShaderModule, module::Module>,
    layouts: Registry<wgpu::PipelineLayout, Layout>,
}

impl Debugger {
    /// The adapter's features that a debugger can use: timestamps, writes from vertex shaders, and
    /// the 64-bit integers with which an `f64` is printed.
    ///
    /// Add them to the device's `required_features`. It works without them, but then gives wall
    /// times for passes and mutes vertex shaders.
    pub fn features(adapter: &wgpu::Adapter) -> wgpu::Features {
        wanted_features(adapter.features())
    }

    /// A debugger with the settings in the variable `WGSL_DBG`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, OptionError> {
        Self::with_options(device, queue, Options::default())
    }

    /// A debugger with these settings, and those in `WGSL_DBG` on top.
    pub fn with_options(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Result<Self, OptionError> {
        Ok(Self::with_exact_options(device, queue, options.with_env()?))
    }

    /// A debugger with these settings, whatever `WGSL_DBG` says.
    pub fn with_exact_options(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        let hub = Hub::new(options, cfg!(target_family = "wasm"));
        Self {
            session: hub.session(),
            runtime: hub.add_device(device.clone(), queue.clone()),
            modules: Registry::default(),
            layouts: Registry::default(),
        }
    }

    /// Submits as `queue.submit` does, and starts to fetch what the work logs.
    ///
    /// The passes then know their submission, and a read that meets the deadline names the unfinished
    /// one and has what those before it logged. Use it for all of a program's passes or for none:
    /// one that went straight to the queue may be counted with the next submission made here.
    pub fn submit(
        &self,
        command_buffers: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Option<wgpu::SubmissionIndex> {
        // The iterator may be encoding passes as it goes.
        let command_buffers: Vec<_> = command_buffers.into_iter().collect();
        readback::optional(self.runtime.submit(Vec::new(), || self.runtime.gpu.queue.submit(command_buffers)))
    }

    fn device(&self) -> &wgpu::Device {
        &self.runtime.gpu.device
    }
}

impl Deref for Debugger {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl std::fmt::Debug for Debugger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Debugger").field(&self.runtime).finish()
    }
}

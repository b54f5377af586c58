//! The explicit runtime's handle, and its submissions.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;

use super::registry::Registry;
use crate::compat::{self, wgpu};
use crate::host::adapter::wanted_features;
use crate::host::bound::GroupBuffers;
use crate::host::driver::{Driver, PendingPass};
use crate::host::handles;
use crate::host::layout::Layout;
use crate::host::module::Module;
use crate::host::runtime::{ContextGuard, Runtime};
use crate::host::session::Session;
use crate::host::shared::Manner;
use crate::options::{OptionError, Options};

thread_local! {
    /// The number of the submission that this thread is making through [`Debugger::submit`].
    static SUBMISSION: Cell<Option<u64>> = const { Cell::new(None) };
}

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
    pub(super) runtime: Arc<Runtime>,
    pub(super) modules: Registry<wgpu::ShaderModule, Module>,
    pub(super) layouts: Registry<wgpu::PipelineLayout, Layout>,
    pub(super) bind_groups: Registry<wgpu::BindGroup, GroupBuffers>,
    /// See [`Debugger::on_submit`].
    pub(super) tripwire: wgpu::Buffer,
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
        Ok(Self::start(device, queue, options.with_env()?, Manner::Usual))
    }

    /// A debugger with these settings, whatever `WGSL_DBG` says.
    pub fn with_exact_options(device: &wgpu::Device, queue: &wgpu::Queue, options: Options) -> Self {
        Self::start(device, queue, options, Manner::Exact)
    }

    fn start(device: &wgpu::Device, queue: &wgpu::Queue, options: Options, manner: Manner) -> Self {
        let guard = ContextGuard::new(options, manner);
        Self {
            session: Session::new(guard.clone()),
            runtime: Runtime::new(guard, device.clone(), queue.clone(), &device.limits()),
            modules: Registry::default(),
            layouts: Registry::default(),
            bind_groups: Registry::default(),
            tripwire: handles::mapped_buffer(),
        }
    }

    /// Submits as `queue.submit` does, and starts to fetch what the work logs.
    ///
    /// The passes then know their submission, and a read that meets the deadline names the unfinished
    /// one and has what those before it logged.
    pub fn submit(
        &self,
        command_buffers: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Option<wgpu::SubmissionIndex> {
        // The iterator may be encoding passes as it goes.
        let command_buffers: Vec<_> = command_buffers.into_iter().collect();
        compat::submission_index(self.driver().submit(Vec::new(), |number| {
            /// Puts back the number of any submission in whose callbacks this one is made.
            struct Outer(Option<u64>);
            impl Drop for Outer {
                fn drop(&mut self) {
                    SUBMISSION.set(self.0);
                }
            }
            let _outer = Outer(SUBMISSION.replace(Some(number)));
            self.driver().gpu.queue.submit(command_buffers)
        }))
    }

    /// The callback that tells the engine of a pass's submission, for `map_buffer_on_submit` on the tripwire.
    ///
    /// The program may submit with a plain `queue.submit`, which we never see. But wgpu maps that buffer
    /// as soon as it has submitted the pass, finds it mapped already, and says so to the callback at once.
    /// If the pass is never submitted, the callback is dropped, and the pass with it.
    pub(super) fn on_submit(
        runtime: Arc<Runtime>,
        pass: PendingPass,
    ) -> impl FnOnce(Result<(), wgpu::BufferAsyncError>) + wgpu::WasmNotSend {
        move |_| drop(runtime.driver.announce(vec![pass], SUBMISSION.get()))
    }

    pub(super) fn driver(&self) -> &Arc<Driver> {
        &self.runtime.driver
    }

    pub(super) fn device(&self) -> &wgpu::Device {
        &self.driver().gpu.device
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
        f.debug_tuple("Debugger").field(self.driver()).finish()
    }
}

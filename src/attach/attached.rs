//! The ways to attach, and the handle that they give.

use std::ops::Deref;

use super::device::Device;
use super::instance::{Instance, start};
use super::module::ShaderModule;
use crate::compat::wgpu;
use crate::engine::shader::{self, Abilities};
use crate::host::{ContextGuard, Manner, PipelineError, Session, handles};
use crate::instrument::{Instrumented, ShaderError};
use crate::options::Options;

/// Sees every shader, pass and allocation on `instance`, inside libraries too.
///
/// Use the instance that comes back as you would have used the one given. The variable `WGSL_DBG`
/// holds the settings; with `WGSL_DBG=off` the instance comes back as it was. So does one that is
/// attached already, with its debugger.
///
/// ```no_run
/// # use wgsl_dbg::wgpu;
/// let (instance, dbg) = wgsl_dbg::attach(wgpu::Instance::default());
/// // The program, unchanged, up to `queue.submit(..)`.
/// print!("{}", dbg.read()?);
/// # Ok::<(), wgsl_dbg::ReadError>(())
/// ```
///
/// A program that never reads gets its messages on stderr, or in the browser's console.
pub fn attach(instance: wgpu::Instance) -> (wgpu::Instance, Attached) {
    attach_with(instance, Options::default())
}

/// [`attach`] with settings, on top of which `WGSL_DBG` applies.
///
/// `off` given here still makes our calls no-ops, so shaders that print go on compiling.
pub fn attach_with(instance: wgpu::Instance, options: Options) -> (wgpu::Instance, Attached) {
    if let Some(attached) = instance.as_custom::<Instance>() {
        let dbg = Attached(Session::new(attached.guard.clone()));
        return (instance, dbg);
    }
    let dbg = Attached(Session::new(start(options)));
    if is_off_in_env() {
        return (instance, dbg);
    }
    (wgpu::Instance::from_custom(Instance { native: instance, guard: dbg.guard().clone() }), dbg)
}

/// [`attach`] for a program that is handed only a device and its queue.
///
/// Only what is made and submitted through the pair that comes back is seen. The device cannot be
/// given more room or features, so a pipeline needs a free bind group and storage buffer to print,
/// and passes are timed only if it has `TIMESTAMP_QUERY`. Surfaces are not attached: configure them
/// with [`device.native()`](crate::Native).
pub fn attach_device(device: wgpu::Device, queue: wgpu::Queue) -> (wgpu::Device, wgpu::Queue, Attached) {
    attach_device_with(device, queue, Options::default())
}

/// [`attach_device`] with settings, on top of which `WGSL_DBG` applies.
pub fn attach_device_with(
    device: wgpu::Device,
    queue: wgpu::Queue,
    options: Options,
) -> (wgpu::Device, wgpu::Queue, Attached) {
    if let Some(attached) = device.as_custom::<Device>() {
        let dbg = Attached(Session::new(attached.context.runtime.guard.clone()));
        return (device, queue, dbg);
    }
    let dbg = Attached(Session::new(start(options)));
    if is_off_in_env() {
        return (device, queue, dbg);
    }
    wrap_device(device, queue, dbg)
}

/// [`attach_device`] for a tool that takes charge of the settings and the output itself.
///
/// `WGSL_DBG` does not apply, no thread is started, and nothing is printed before the end. Call
/// [`Attached::ensure_instrumented`] after making pipelines, to treat one without the log as an error.
pub fn attach_device_exact(
    device: wgpu::Device,
    queue: wgpu::Queue,
    options: Options,
) -> (wgpu::Device, wgpu::Queue, Attached) {
    wrap_device(device, queue, Attached(Session::new(ContextGuard::new(options, Manner::Exact))))
}

pub(super) fn wrap_device(
    device: wgpu::Device,
    queue: wgpu::Queue,
    dbg: Attached,
) -> (wgpu::Device, wgpu::Queue, Attached) {
    let (features, limits) = (device.features(), device.limits());
    let (device, queue) = Device::wrap(device, queue, dbg.guard().clone(), features, limits.clone(), &limits);
    let (device, queue) = handles::lift_device(device, queue);
    (device, queue, dbg)
}

fn is_off_in_env() -> bool {
    Options::default().with_env().is_ok_and(|options| options.off)
}

/// The debugger of an attached program. It derefs to a [`Session`], which reads logs and steers.
///
/// Dropping it does not detach: messages then go to stderr, or to the browser's console. Those that
/// are left when the process exits go there too, whatever has or has not been dropped.
#[derive(Clone, Debug)]
pub struct Attached(Session);

impl Attached {
    /// Rewrites a shader as `device.create_shader_module` would, and gives the result or a typed error.
    pub fn instrument(&self, device: &wgpu::Device, name: &str, source: &str) -> Result<Instrumented, ShaderError> {
        let options = Options { binding: None, ..self.guard().shared().lock().engine.shader_options() };
        let abilities =
            device.as_custom::<Device>().map(|device| device.context.driver().abilities).unwrap_or_default();
        // Only a pipeline tells whether an early depth test is safe, and the result cannot be rewritten then.
        shader::rewrite(name, source, &options, Abilities { early_depth: false, ..abilities })
    }

    /// Makes a module of an attached `device` from the result of [`instrument_wgsl`](crate::instrument_wgsl)
    /// or [`instrument`](Self::instrument), as it is.
    ///
    /// The options that add code are those that it was rewritten with. The filters are the debugger's.
    pub fn create_instrumented_module(&self, device: &wgpu::Device, shader: Instrumented) -> wgpu::ShaderModule {
        match device.as_custom::<Device>() {
            Some(attached) => handles::lift_shader_module(ShaderModule::adopt(&attached.context, shader)),
            // `WGSL_DBG=off` has left the device as it was.
            None => super::module::compile_silenced(device, &shader, Abilities::default(), None, Default::default()),
        }
    }

    /// Has `hook` see the text of each WGSL module that is made from now on, in place of any earlier hook.
    ///
    /// It may give a label, for a module that has none, and a text to use instead. That is how an integration
    /// undoes a library's preprocessor; see [`preprocess`](crate::preprocess).
    pub fn on_shader(&self, hook: impl Fn(&str) -> Option<(String, String)> + Send + Sync + 'static) {
        // The earlier one is dropped after the lock, since it may own objects of ours.
        let _earlier = self.guard().shared().lock().on_shader.replace(std::sync::Arc::new(hook));
    }

    /// Gives an error for the first shader that runs without its prints, guards and checks.
    pub fn ensure_instrumented(&self) -> Result<(), PipelineError> {
        self.guard().shared().lock().uninstrumented.clone().map_or(Ok(()), Err)
    }

    /// Stops printing, timing and tracking for good. What was encoded before can still be read.
    ///
    /// The program runs on. In shaders made afterwards our calls are no-ops; pipelines made before
    /// keep their added code, silenced.
    pub fn detach(&self) {
        self.guard().shared().lock().engine.detach();
    }
}

impl Deref for Attached {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.0
    }
}

//! `attach`: a wgpu backend that passes every call on to the real one, and tells the runtime.
//!
//! ```text
//! program ─▶ wgpu handle ─▶ our wrapper ─▶ the real backend
//!                               └─▶ host::Runtime
//! ```
//!
//! A wrapper holds the real backend's object as `raw`, and wgpu's handle to it as `native` where a
//! descriptor needs one. Types about which we have nothing to know are not wrapped.

mod bundle;
mod device;
mod encoder;
mod forward;
mod headroom;
mod instance;
mod layout;
mod link;
mod module;
mod native;
mod pass;
mod pipeline;
mod probe;
mod queue;
#[cfg(not(feature = "wgpu-30"))]
mod ray_tracing;
mod recording;
mod resource;
mod surface;

use std::ops::Deref;

pub use native::Native;

use crate::host::Session;
use crate::{Options, wgpu};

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
    if let Some(attached) = instance.as_custom::<instance::Instance>() {
        let dbg = Attached(attached.hub.session());
        return (instance, dbg);
    }
    let dbg = Attached::new(options);
    if is_off_in_env() {
        return (instance, dbg);
    }
    (wgpu::Instance::from_custom(instance::Instance { native: instance, hub: dbg.hub().clone() }), dbg)
}

/// [`attach`] for a program that is handed only a device and its queue.
///
/// Only what is made and submitted through the pair that comes back is seen. The device cannot be
/// given more room or features, so a pipeline needs a free bind group and storage buffer to print,
/// and passes are timed only if it has `TIMESTAMP_QUERY`. Surfaces are not attached: configure them
/// with [`device.native()`](Native).
pub fn attach_device(device: wgpu::Device, queue: wgpu::Queue) -> (wgpu::Device, wgpu::Queue, Attached) {
    attach_device_with(device, queue, Options::default())
}

/// [`attach_device`] with settings, on top of which `WGSL_DBG` applies.
pub fn attach_device_with(
    device: wgpu::Device,
    queue: wgpu::Queue,
    options: Options,
) -> (wgpu::Device, wgpu::Queue, Attached) {
    if let Some(attached) = device.as_custom::<device::Device>() {
        let dbg = Attached(attached.hub.session());
        return (device, queue, dbg);
    }
    let dbg = Attached::new(options);
    if is_off_in_env() {
        return (device, queue, dbg);
    }
    let (features, limits) = (device.features(), device.limits());
    let (device, queue) = device::Device::wrap(device, queue, dbg.hub().clone(), features, limits);
    let (device, queue) = probe::lift_device(device, queue);
    (device, queue, dbg)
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
    let dbg = Attached(crate::host::Hub::new(options, false).session());
    let (features, limits) = (device.features(), device.limits());
    let (device, queue) = device::Device::wrap(device, queue, dbg.hub().clone(), features, limits);
    let (device, queue) = probe::lift_device(device, queue);
    (device, queue, dbg)
}

fn is_off_in_env() -> bool {
    Options::default().with_env().is_ok_and(|options| options.off)
}

/// The debugger of an attached program. It derefs to a [`Session`], which reads logs and steers.
///
/// Dropping it does not detach: messages then go to stderr, or to the browser's console.
#[derive(Clone, Debug)]
pub struct Attached(Session);

impl Attached {
    fn new(options: Options) -> Self {
        let (options, error) = match options.clone().with_env() {
            Ok(options) => (options, None),
            Err(error) => (options, Some(error)),
        };
        let off = options.off;
        let dbg = Self(Session::attached(options));
        if let Some(error) = error {
            dbg.hub().fail(error);
        }
        if off {
            dbg.detach();
        }
        dbg
    }

    /// Gives an error for the first shader that runs without its prints, guards and checks.
    pub fn ensure_instrumented(&self) -> Result<(), crate::PipelineError> {
        self.hub().uninstrumented.get().cloned().map_or(Ok(()), Err)
    }

    /// Stops printing, timing and tracking for good. What was encoded before can still be read.
    ///
    /// The program runs on. In shaders made afterwards our calls are no-ops; pipelines made before
    /// keep their added code, silenced.
    pub fn detach(&self) {
        self.hub().detach();
    }
}

impl Deref for Attached {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.0
    }
}

//! The instance, adapter, device and queue that a framework such as eframe, burn or Bevy asks to be handed.

use super::attached::{Attached, attach_with, wrap_device};
use super::instance::{Adapter, Instance};
use crate::compat::wgpu;
use crate::options::Options;

/// A GPU with the debugger attached, in the four parts that frameworks take.
///
/// ```no_run
/// let wgsl_dbg::AttachedGpu { instance, adapter, device, queue, .. } = wgsl_dbg::AttachedGpu::open()?;
/// # Ok::<(), wgsl_dbg::OpenError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AttachedGpu {
    /// The instance. Surfaces made from it end a frame when they are presented.
    pub instance: wgpu::Instance,
    /// The adapter.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// The debugger. It need not be kept: messages then go to stderr.
    pub dbg: Attached,
}

/// Why [`AttachedGpu::open`] found no GPU.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// There is no adapter.
    #[error(transparent)]
    Adapter(#[from] wgpu::RequestAdapterError),
    /// The adapter gave no device.
    #[error(transparent)]
    Device(#[from] wgpu::RequestDeviceError),
}

impl AttachedGpu {
    /// Opens the fastest adapter, or the one that wgpu's variables choose. `WGSL_DBG` holds the settings.
    #[cfg(not(target_family = "wasm"))]
    pub fn open() -> Result<Self, OpenError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        pollster::block_on(Self::open_with(instance, Options::default()))
    }

    /// [`open`](Self::open) on an instance of your own, with settings on top of which `WGSL_DBG` applies.
    ///
    /// The device has every stable feature and limit of its adapter, since a framework may use whatever that offers.
    pub async fn open_with(instance: wgpu::Instance, options: Options) -> Result<Self, OpenError> {
        let (instance, dbg) = attach_with(instance, options);
        let adapter = match wgpu::util::initialize_adapter_from_env(&instance, None).await {
            Ok(named) => named,
            Err(_) => {
                let power_preference =
                    wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
                instance
                    .request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() })
                    .await?
            }
        };
        // Mappable primary buffers slow a discrete GPU down.
        let unwanted = wgpu::Features::all_experimental_mask() | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() - unwanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        Ok(Self { instance, adapter, device, queue, dbg })
    }

    /// Attaches to the four that a framework has made, with settings on top of which `WGSL_DBG` applies.
    ///
    /// It is the same device, so it has no more room for the log than it was given. Use only those that come back.
    pub fn adopt(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: Options,
    ) -> Self {
        let (instance, dbg) = attach_with(instance, options);
        // `WGSL_DBG=off` leaves all four as they were.
        if instance.as_custom::<Instance>().is_none() || adapter.as_custom::<Adapter>().is_some() {
            return Self { instance, adapter, device, queue, dbg };
        }
        let adapter = wgpu::Adapter::from_custom(Adapter::new(adapter, dbg.guard()));
        let (device, queue, dbg) = wrap_device(device, queue, dbg);
        Self { instance, adapter, device, queue, dbg }
    }
}

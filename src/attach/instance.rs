//! The instance and its adapters, whose devices come out attached.

use super::device::Device;
use super::forward::{debug_as_raw, forward, wrapped};
use super::limits;
use super::native::{Native, native};
use super::surface::Surface;
use crate::compat::since_31;
use crate::compat::wgpu::{self, custom::*};
use crate::host::{ContextGuard, Manner, handles};
use crate::options::Options;
use std::pin::Pin;
use std::sync::Arc;

/// Starts a debugger with these settings, and those of `WGSL_DBG` on top.
pub(super) fn start(options: Options) -> Arc<ContextGuard> {
    let with_env = options.clone().with_env();
    let guard = ContextGuard::new(with_env.clone().unwrap_or(options), Manner::Echoes);
    if let Err(error) = with_env {
        guard.shared().refuse_setting(error);
    }
    if guard.shared().options().off {
        guard.shared().lock().engine.detach();
    }
    guard
}

pub(super) struct Instance {
    pub(super) native: wgpu::Instance,
    pub(super) guard: Arc<ContextGuard>,
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.native.fmt(f)
    }
}

impl InstanceInterface for Instance {
    fn new(desc: wgpu::InstanceDescriptor) -> Self {
        Self { native: wgpu::Instance::new(desc), guard: start(Options::default()) }
    }

    unsafe fn create_surface(
        &self,
        target: wgpu::SurfaceTargetUnsafe,
    ) -> Result<DispatchSurface, wgpu::CreateSurfaceError> {
        // SAFETY: the caller keeps the window alive for as long as the surface.
        unsafe { self.native.create_surface_unsafe(target) }.map(Surface::wrap)
    }

    fn request_adapter(&self, options: &wgpu::RequestAdapterOptions<'_, '_>) -> Pin<Box<dyn RequestAdapterFuture>> {
        let adapter = self.native.request_adapter(&wgpu::RequestAdapterOptions {
            compatible_surface: options.compatible_surface.map(Native::native),
            ..*options
        });
        let guard = self.guard.clone();
        Box::pin(async move { Ok(Adapter::wrap(adapter.await?, &guard)) })
    }

    fn enumerate_adapters(&self, backends: wgpu::Backends) -> Pin<Box<dyn EnumerateAdapterFuture>> {
        let adapters = self.native.enumerate_adapters(backends);
        let guard = self.guard.clone();
        Box::pin(async move {
            let adapters = adapters.await.into_iter();
            adapters.map(|native| Adapter::wrap(native, &guard)).collect()
        })
    }

    fn poll_all_devices(&self, force_wait: bool) -> bool {
        self.guard.context.program_poll(|| self.native.poll_all(force_wait))
    }

    fn wgsl_language_features(&self) -> wgpu::WgslLanguageFeatures {
        self.native.wgsl_language_features()
    }
}

pub(super) struct Adapter {
    pub(super) native: wgpu::Adapter,
    pub(super) raw: DispatchAdapter,
    guard: Arc<ContextGuard>,
}
debug_as_raw!(Adapter);
wrapped!(DispatchAdapter => Adapter);
native!(wgpu::Adapter => Adapter, wgpu::Instance => Instance);

impl Adapter {
    pub(super) fn new(native: wgpu::Adapter, guard: &Arc<ContextGuard>) -> Self {
        Self { raw: handles::lower_adapter(&native), native, guard: guard.clone() }
    }

    fn wrap(native: wgpu::Adapter, guard: &Arc<ContextGuard>) -> DispatchAdapter {
        DispatchAdapter::custom(Self::new(native, guard))
    }
}

impl AdapterInterface for Adapter {
    fn request_device(&self, desc: &wgpu::DeviceDescriptor<'_>) -> Pin<Box<dyn RequestDeviceFuture>> {
        let raised = limits::raise(desc, &self.native, &self.guard.shared().options());
        let added = raised.required_features - desc.required_features;
        let (limits, best_limits) = (desc.required_limits.clone(), self.native.limits());
        let request = self.native.request_device(&raised);
        let guard = self.guard.clone();
        Box::pin(async move {
            let (device, queue) = request.await?;
            let features = device.features() - added;
            Ok(Device::wrap(device, queue, guard, features, limits, &best_limits))
        })
    }

    forward! {
        fn is_surface_supported(&self, surface: &DispatchSurface) -> bool;
        fn features(&self) -> wgpu::Features;
        fn limits(&self) -> wgpu::Limits;
        fn downlevel_capabilities(&self) -> wgpu::DownlevelCapabilities;
        fn get_info(&self) -> wgpu::AdapterInfo;
        fn get_texture_format_features(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormatFeatures;
        fn get_presentation_timestamp(&self) -> wgpu::PresentationTimestamp;
        fn cooperative_matrix_properties(&self) -> Vec<wgpu::CooperativeMatrixProperties>;
    }
    since_31! { forward! {
        fn ray_tracing_invocation_reorder_mode(&self) -> wgpu::RayTracingInvocationReorderMode;
    } }
}

//! The instance and its adapters, whose devices come out attached.

use super::device::Device;
use super::forward::{debug_as_raw, forward};
use super::surface::Surface;
use super::{Native, headroom, probe};
use crate::compat::since_31;
use crate::host::Hub;
use crate::wgpu::{self, custom::*};
use std::pin::Pin;
use std::sync::Arc;

pub(super) struct Instance {
    pub(super) native: wgpu::Instance,
    pub(super) hub: Arc<Hub>,
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.native.fmt(f)
    }
}

impl InstanceInterface for Instance {
    fn new(desc: wgpu::InstanceDescriptor) -> Self {
        Self { native: wgpu::Instance::new(desc), hub: super::Attached::new(Default::default()).hub().clone() }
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
        let hub = self.hub.clone();
        Box::pin(async move { Ok(Adapter::wrap(adapter.await?, &hub)) })
    }

    fn enumerate_adapters(&self, backends: wgpu::Backends) -> Pin<Box<dyn EnumerateAdapterFuture>> {
        let adapters = self.native.enumerate_adapters(backends);
        let hub = self.hub.clone();
        Box::pin(async move {
            let adapters = adapters.await.into_iter();
            adapters.map(|native| Adapter::wrap(native, &hub)).collect()
        })
    }

    fn poll_all_devices(&self, force_wait: bool) -> bool {
        self.hub.program_poll_all(|| self.native.poll_all(force_wait))
    }

    fn wgsl_language_features(&self) -> wgpu::WgslLanguageFeatures {
        self.native.wgsl_language_features()
    }
}

pub(super) struct Adapter {
    pub(super) native: wgpu::Adapter,
    pub(super) raw: DispatchAdapter,
    hub: Arc<Hub>,
}
debug_as_raw!(Adapter);

impl Adapter {
    fn wrap(native: wgpu::Adapter, hub: &Arc<Hub>) -> DispatchAdapter {
        DispatchAdapter::custom(Self { raw: probe::lower_adapter(&native), native, hub: hub.clone() })
    }
}

impl AdapterInterface for Adapter {
    fn request_device(&self, desc: &wgpu::DeviceDescriptor<'_>) -> Pin<Box<dyn RequestDeviceFuture>> {
        let raised = headroom::raise(desc, &self.native, &self.hub.options());
        let added = raised.required_features - desc.required_features;
        let limits = desc.required_limits.clone();
        let request = self.native.request_device(&raised);
        let hub = self.hub.clone();
        Box::pin(async move {
            let (device, queue) = request.await?;
            let features = device.features() - added;
            Ok(Device::wrap(device, queue, hub, features, limits))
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

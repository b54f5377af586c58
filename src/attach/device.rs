//! The device: it hands each creation to the wrapper concerned.

use super::bundle::BundleEncoder;
use super::encoder::CommandEncoder;
use super::forward::{debug_as_raw, forward};
use super::layout::{BindGroupLayout, PipelineLayout};
use super::module::ShaderModule;
use super::queue::Queue;
use super::resource::{BindGroup, Buffer, Texture};
use super::{pipeline, probe};
use crate::compat::{self, since_31};
use crate::host::{Hub, Runtime};
use crate::wgpu::{self, custom::*};
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;

pub(super) struct Device {
    pub(super) native: wgpu::Device,
    pub(super) raw: DispatchDevice,
    pub(super) hub: Arc<Hub>,
    pub(super) runtime: Arc<Runtime>,
    /// The bind groups that the log may take. It is one above the program's where there is one.
    pub(super) log_groups: Range<u32>,
    #[cfg_attr(feature = "wgpu-30", expect(dead_code))]
    queue: DispatchQueue,
    /// What the program asked for, which is less than the device has.
    features: wgpu::Features,
    limits: wgpu::Limits,
}
debug_as_raw!(Device);

impl Device {
    pub(super) fn wrap(
        native: wgpu::Device,
        queue: wgpu::Queue,
        hub: Arc<Hub>,
        features: wgpu::Features,
        limits: wgpu::Limits,
    ) -> (DispatchDevice, DispatchQueue) {
        let raw = probe::lower_device(&native);
        let runtime = hub.add_device(native.clone(), queue.clone());
        let queue = DispatchQueue::custom(Queue {
            raw: compat::raw_queue(&raw, &queue),
            native: queue,
            hub: hub.clone(),
            runtime: runtime.clone(),
        });
        let groups = native.limits().max_bind_groups;
        let spare = groups > limits.max_bind_groups;
        let device = Self {
            log_groups: if spare { groups - 1 } else { 0 }..groups,
            queue: queue.clone(),
            native,
            raw,
            hub,
            runtime,
            features,
            limits,
        };
        (DispatchDevice::custom(device), queue)
    }

    /// Whether the device has immediates that the program cannot be using.
    pub(super) fn has_spare_immediates(&self) -> bool {
        (self.native.features() - self.features).contains(wgpu::Features::IMMEDIATES)
    }

    /// Creates something that the program did not ask for, keeping any error from the program.
    ///
    /// A browser reports errors too late for a second try, so there they are left to surface.
    pub(super) fn attempt<T>(&self, create: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        if cfg!(target_family = "wasm") {
            return Ok(create());
        }
        let internal = self.native.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = self.native.push_error_scope(wgpu::ErrorFilter::Validation);
        let created = create();
        let errors = [validation.pop(), internal.pop()];
        let error = errors.into_iter().find_map(|error| probe::ready_now(error)?);
        error.map_or(Ok(created), Err)
    }
}

impl DeviceInterface for Device {
    fn features(&self) -> wgpu::Features {
        self.features
    }

    fn limits(&self) -> wgpu::Limits {
        self.limits.clone()
    }

    fn create_shader_module(
        &self,
        desc: wgpu::ShaderModuleDescriptor<'_>,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        ShaderModule::create(self, desc, checks)
    }

    unsafe fn create_shader_module_passthrough(
        &self,
        desc: &wgpu::ShaderModuleDescriptorPassthrough<'_>,
    ) -> DispatchShaderModule {
        super::module::warn_not_wgsl(self, desc.label);
        // SAFETY: the caller vouches for the shader, which is passed on as it is.
        unsafe { self.raw.create_shader_module_passthrough(desc) }
    }

    fn create_bind_group_layout(&self, desc: &wgpu::BindGroupLayoutDescriptor<'_>) -> DispatchBindGroupLayout {
        BindGroupLayout::create(self, desc)
    }

    fn create_bind_group(&self, desc: &wgpu::BindGroupDescriptor<'_>) -> DispatchBindGroup {
        BindGroup::create(self, desc)
    }

    fn create_pipeline_layout(&self, desc: &wgpu::PipelineLayoutDescriptor<'_>) -> DispatchPipelineLayout {
        PipelineLayout::create(self, desc)
    }

    fn create_compute_pipeline(&self, desc: &wgpu::ComputePipelineDescriptor<'_>) -> DispatchComputePipeline {
        pipeline::compute(self, desc)
    }

    fn create_render_pipeline(&self, desc: &wgpu::RenderPipelineDescriptor<'_>) -> DispatchRenderPipeline {
        pipeline::render(self, desc)
    }

    fn create_mesh_pipeline(&self, desc: &wgpu::MeshPipelineDescriptor<'_>) -> DispatchRenderPipeline {
        pipeline::mesh(self, desc)
    }

    fn create_buffer(&self, desc: &wgpu::BufferDescriptor<'_>) -> DispatchBuffer {
        Buffer::create(self, desc)
    }

    fn create_texture(&self, desc: &wgpu::TextureDescriptor<'_>) -> DispatchTexture {
        Texture::create(self, desc)
    }

    fn create_command_encoder(&self, desc: &wgpu::CommandEncoderDescriptor<'_>) -> DispatchCommandEncoder {
        CommandEncoder::create(self, desc)
    }

    fn create_render_bundle_encoder(
        &self,
        desc: &wgpu::RenderBundleEncoderDescriptor<'_>,
    ) -> DispatchRenderBundleEncoder {
        BundleEncoder::create(self, desc)
    }

    fn poll(&self, how: wgpu::wgt::PollType<u64>) -> Result<wgpu::PollStatus, wgpu::PollError> {
        self.runtime.program_poll(|| self.raw.poll(how))
    }

    forward! {
        fn adapter_info(&self) -> wgpu::AdapterInfo;
        fn create_external_texture(&self, desc: &wgpu::ExternalTextureDescriptor<'_>, planes: &[&wgpu::TextureView]) -> DispatchExternalTexture;
        fn create_blas(&self, desc: &wgpu::CreateBlasDescriptor<'_>, sizes: wgpu::BlasGeometrySizeDescriptors) -> (Option<u64>, DispatchBlas);
        fn create_tlas(&self, desc: &wgpu::CreateTlasDescriptor<'_>) -> DispatchTlas;
        fn create_sampler(&self, desc: &wgpu::SamplerDescriptor<'_>) -> DispatchSampler;
        fn create_query_set(&self, desc: &wgpu::QuerySetDescriptor<'_>) -> DispatchQuerySet;
        fn set_device_lost_callback(&self, callback: BoxDeviceLostCallback);
        fn on_uncaptured_error(&self, handler: Arc<dyn wgpu::UncapturedErrorHandler>);
        fn push_error_scope(&self, filter: wgpu::ErrorFilter) -> u32;
        fn pop_error_scope(&self, index: u32) -> Pin<Box<dyn PopErrorScopeFuture>>;
        fn get_internal_counters(&self) -> wgpu::InternalCounters;
        fn generate_allocator_report(&self) -> Option<wgpu::AllocatorReport>;
        fn destroy(&self);
    }
    forward! {
        unsafe fn create_pipeline_cache(&self, desc: &wgpu::PipelineCacheDescriptor<'_>) -> DispatchPipelineCache;
        unsafe fn start_graphics_debugger_capture(&self);
        unsafe fn stop_graphics_debugger_capture(&self);
    }
    since_31! {
        fn queue(&self) -> DispatchQueue {
            self.queue.clone()
        }

        fn create_ray_tracing_pipeline(
            &self,
            desc: &wgpu::RayTracingPipelineDescriptor<'_>,
        ) -> DispatchRayTracingPipeline {
            super::ray_tracing::create_pipeline(self, desc)
        }

        forward! {
            fn is_surface_supported(&self, surface: &DispatchSurface) -> bool;
        }
    }
}

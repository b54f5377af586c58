//! The device: it hands each creation to the wrapper concerned.

use super::bundle::BundleEncoder;
use super::context::DeviceContext;
use super::encoder::CommandEncoder;
use super::forward::{debug_as_raw, forward};
use super::layout::{BindGroupLayout, PipelineLayout};
use super::module::ShaderModule;
use super::native::native;
use super::pipeline;
use super::queue::Queue;
use super::resource::{BindGroup, Buffer, Texture};
use crate::compat::{self, since_31};
use crate::host::{ContextGuard, Runtime, handles};
use crate::wgpu::{self, custom::*};
use std::pin::Pin;
use std::sync::Arc;

pub(super) struct Device {
    pub(super) context: DeviceContext,
    native: wgpu::Device,
    pub(super) raw: DispatchDevice,
    #[cfg_attr(feature = "wgpu-30", expect(dead_code))]
    queue: DispatchQueue,
    /// What the program asked for, which is less than the device has.
    features: wgpu::Features,
    limits: wgpu::Limits,
}
debug_as_raw!(Device);
native!(wgpu::Device => Device);

impl Device {
    /// `features` and `limits` are what the program is to see, and `best_limits` what the device could have had.
    pub(super) fn wrap(
        native: wgpu::Device,
        queue: wgpu::Queue,
        guard: Arc<ContextGuard>,
        features: wgpu::Features,
        limits: wgpu::Limits,
        best_limits: &wgpu::Limits,
    ) -> (DispatchDevice, DispatchQueue) {
        let raw = handles::lower_device(&native);
        let runtime = Runtime::new(guard, native.clone(), queue.clone(), best_limits);
        let queue = DispatchQueue::custom(Queue {
            raw: compat::raw_queue(&raw, &queue),
            native: queue,
            runtime: runtime.clone(),
        });
        let groups = native.limits().max_bind_groups;
        let context = DeviceContext {
            log_groups: if groups > limits.max_bind_groups { groups - 1 } else { 0 }..groups,
            has_spare_immediates: (native.features() - features).contains(wgpu::Features::IMMEDIATES),
            native: native.clone(),
            raw: raw.clone(),
            runtime,
        };
        (DispatchDevice::custom(Self { context, native, raw, queue: queue.clone(), features, limits }), queue)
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
        ShaderModule::create(&self.context, desc, checks)
    }

    unsafe fn create_shader_module_passthrough(
        &self,
        desc: &wgpu::ShaderModuleDescriptorPassthrough<'_>,
    ) -> DispatchShaderModule {
        super::module::warn_not_wgsl(&self.context, desc.label);
        // SAFETY: the caller vouches for the shader, which is passed on as it is.
        unsafe { self.raw.create_shader_module_passthrough(desc) }
    }

    fn create_bind_group_layout(&self, desc: &wgpu::BindGroupLayoutDescriptor<'_>) -> DispatchBindGroupLayout {
        BindGroupLayout::create(&self.context, desc)
    }

    fn create_bind_group(&self, desc: &wgpu::BindGroupDescriptor<'_>) -> DispatchBindGroup {
        BindGroup::create(&self.context, desc)
    }

    fn create_pipeline_layout(&self, desc: &wgpu::PipelineLayoutDescriptor<'_>) -> DispatchPipelineLayout {
        PipelineLayout::create(&self.context, desc)
    }

    fn create_compute_pipeline(&self, desc: &wgpu::ComputePipelineDescriptor<'_>) -> DispatchComputePipeline {
        pipeline::compute(&self.context, desc)
    }

    fn create_render_pipeline(&self, desc: &wgpu::RenderPipelineDescriptor<'_>) -> DispatchRenderPipeline {
        pipeline::render(&self.context, desc)
    }

    fn create_mesh_pipeline(&self, desc: &wgpu::MeshPipelineDescriptor<'_>) -> DispatchRenderPipeline {
        pipeline::mesh(&self.context, desc)
    }

    fn create_buffer(&self, desc: &wgpu::BufferDescriptor<'_>) -> DispatchBuffer {
        Buffer::create(&self.context, desc)
    }

    fn create_texture(&self, desc: &wgpu::TextureDescriptor<'_>) -> DispatchTexture {
        Texture::create(&self.context, desc)
    }

    fn create_command_encoder(&self, desc: &wgpu::CommandEncoderDescriptor<'_>) -> DispatchCommandEncoder {
        CommandEncoder::create(&self.context, desc)
    }

    fn create_render_bundle_encoder(
        &self,
        desc: &wgpu::RenderBundleEncoderDescriptor<'_>,
    ) -> DispatchRenderBundleEncoder {
        BundleEncoder::create(&self.context, desc)
    }

    fn poll(&self, how: wgpu::wgt::PollType<u64>) -> Result<wgpu::PollStatus, wgpu::PollError> {
        self.context.driver().program_poll(|| self.raw.poll(how))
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
            super::ray_tracing::create_pipeline(&self.context, desc)
        }

        forward! {
            fn is_surface_supported(&self, surface: &DispatchSurface) -> bool;
        }
    }
}

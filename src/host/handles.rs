//! Converts between wgpu's handles and the backend objects inside them.
//!
//! wgpu has no function for either direction, but it hands the backend object to whichever custom
//! backend a handle is used with, and wraps whatever a custom backend returns in a handle. `Courier`
//! is a backend that exists for one such call. It never leaves this file, so its other methods are
//! never reached.

use super::gpu::ready_now;
use crate::compat::{Acquired, RawSubmission, SliceSize, before_31, since_31};
use crate::wgpu::{self, custom::*, *};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;

thread_local! {
    /// The object on its way into or out of a call.
    static PARCEL: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
    /// Kept between calls, since bind groups are converted once a dispatch.
    static ENCODER: RefCell<RenderBundleEncoder<'static>> = RefCell::new(
        lift_bundle_encoder(DispatchRenderBundleEncoder::custom(Courier))
    );
}

fn put(object: impl Any) {
    PARCEL.set(Some(Box::new(object)));
}

fn take<T: Any>() -> T {
    let parcel = PARCEL.take().and_then(|parcel| parcel.downcast().ok());
    *parcel.expect("wgpu passes each object straight between its handle and its backend")
}

pub(crate) fn lower_adapter(adapter: &Adapter) -> DispatchAdapter {
    surface().get_capabilities(adapter);
    take()
}

pub(crate) fn lower_surface(surface: &Surface<'_>) -> DispatchSurface {
    Adapter::from_custom(Courier).is_surface_supported(surface);
    take()
}

pub(crate) fn lower_device(device: &Device) -> DispatchDevice {
    let config = SurfaceConfiguration {
        usage: TextureUsages::empty(),
        format: TextureFormat::Rgba8Unorm,
        color_space: SurfaceColorSpace::Auto,
        width: 1,
        height: 1,
        present_mode: PresentMode::Fifo,
        desired_maximum_frame_latency: 1,
        alpha_mode: CompositeAlphaMode::Auto,
        view_formats: Vec::new(),
    };
    surface().configure(device, &config);
    take()
}

pub(crate) fn lower_bind_group(group: &BindGroup) -> DispatchBindGroup {
    ENCODER.with_borrow_mut(|encoder| encoder.set_bind_group(0, group, &[]));
    take()
}

pub(crate) fn lower_command_buffer(buffer: CommandBuffer) -> DispatchCommandBuffer {
    Queue::from_custom(Courier).submit([buffer]);
    take()
}

pub(crate) fn lift_shader_module(raw: DispatchShaderModule) -> ShaderModule {
    put(raw);
    Device::from_custom(Courier)
        .create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl("".into()) })
}

/// A buffer of no device, which wgpu takes to be mapped for ever.
pub(super) fn mapped_buffer() -> Buffer {
    put(DispatchBuffer::custom(Courier));
    let usage = BufferUsages::MAP_READ;
    Device::from_custom(Courier).create_buffer(&BufferDescriptor {
        label: None,
        size: MAP_ALIGNMENT,
        usage,
        mapped_at_creation: true,
    })
}

pub(crate) fn lift_buffer(raw: DispatchBuffer, desc: &BufferDescriptor<'_>) -> Buffer {
    put(raw);
    // The program maps the buffer through its own handle, which keeps that state.
    Device::from_custom(Courier).create_buffer(&BufferDescriptor { mapped_at_creation: false, ..*desc })
}

pub(crate) fn lift_texture(raw: DispatchTexture, desc: &TextureDescriptor<'_>) -> Texture {
    put(raw);
    Device::from_custom(Courier).create_texture(desc)
}

pub(crate) fn lift_bind_group_layout(raw: DispatchBindGroupLayout) -> BindGroupLayout {
    put(raw);
    Device::from_custom(Courier).create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &[] })
}

fn lift_bundle_encoder(raw: DispatchRenderBundleEncoder) -> RenderBundleEncoder<'static> {
    put(raw);
    Device::from_custom(Courier).create_render_bundle_encoder(&Default::default())
}

/// The handles of a device and its queue, as `request_device` would return them.
pub(crate) fn lift_device(device: DispatchDevice, queue: DispatchQueue) -> (Device, Queue) {
    put((device, queue));
    ready_now(Adapter::from_custom(Courier).request_device(&Default::default()))
        .and_then(Result::ok)
        .expect("the courier answers at once")
}

/// `None` on a backend whose encoder cannot be named from here: WebGL, or another custom one.
pub(crate) fn finish_bundle(
    encoder: DispatchRenderBundleEncoder,
    desc: &RenderBundleDescriptor<'_>,
) -> Option<DispatchRenderBundle> {
    match encoder {
        #[cfg(not(target_family = "wasm"))]
        DispatchRenderBundleEncoder::Core(encoder) => Some(encoder.finish(desc)),
        #[cfg(all(target_family = "wasm", not(target_os = "emscripten")))]
        DispatchRenderBundleEncoder::WebGPU(encoder) => Some(encoder.finish(desc)),
        _ => None,
    }
}

fn surface() -> Surface<'static> {
    let target = SurfaceTargetUnsafe::RawHandle {
        raw_display_handle: None,
        raw_window_handle: rwh::WebWindowHandle::new(1).into(),
    };
    // SAFETY: the courier never looks at the window handle.
    unsafe { Instance::from_custom(Courier).create_surface_unsafe(target) }.expect("the courier accepts any window")
}

#[derive(Debug)]
struct Courier;

macro_rules! never_called {
    ($(fn $name:ident(&self $(, $ty:ty)*) $(-> $out:ty)?;)*) => {$(
        fn $name(&self $(, _: $ty)*) $(-> $out)? { unreachable!() }
    )*};
    ($(fn $name:ident(&mut self $(, $ty:ty)*);)*) => {$(
        fn $name(&mut self $(, _: $ty)*) { unreachable!() }
    )*};
    ($(unsafe fn $name:ident(&self $(, $ty:ty)*) $(-> $out:ty)?;)*) => {$(
        unsafe fn $name(&self $(, _: $ty)*) $(-> $out)? { unreachable!() }
    )*};
}

impl InstanceInterface for Courier {
    fn new(_: InstanceDescriptor) -> Self {
        Courier
    }

    unsafe fn create_surface(&self, _: SurfaceTargetUnsafe) -> Result<DispatchSurface, CreateSurfaceError> {
        Ok(DispatchSurface::custom(Courier))
    }

    never_called! {
        fn request_adapter(&self, &RequestAdapterOptions<'_, '_>) -> Pin<Box<dyn RequestAdapterFuture>>;
        fn enumerate_adapters(&self, Backends) -> Pin<Box<dyn EnumerateAdapterFuture>>;
        fn poll_all_devices(&self, bool) -> bool;
        fn wgsl_language_features(&self) -> WgslLanguageFeatures;
    }
}

impl SurfaceInterface for Courier {
    fn get_capabilities(&self, adapter: &DispatchAdapter) -> SurfaceCapabilities {
        put(adapter.clone());
        SurfaceCapabilities::default()
    }

    fn configure(&self, device: &DispatchDevice, _: &SurfaceConfiguration) {
        put(device.clone());
    }

    before_31! { never_called! {
        fn get_current_texture(&self) -> Acquired;
    } }
    since_31! { never_called! {
        fn get_current_texture(&self, Option<TextureDescriptor<'static>>) -> Acquired;
    } }
}

impl AdapterInterface for Courier {
    fn is_surface_supported(&self, surface: &DispatchSurface) -> bool {
        put(surface.clone());
        false
    }

    fn request_device(&self, _: &DeviceDescriptor<'_>) -> Pin<Box<dyn RequestDeviceFuture>> {
        Box::pin(std::future::ready(Ok(take())))
    }

    never_called! {
        fn features(&self) -> Features;
        fn limits(&self) -> Limits;
        fn downlevel_capabilities(&self) -> DownlevelCapabilities;
        fn get_info(&self) -> AdapterInfo;
        fn get_texture_format_features(&self, TextureFormat) -> TextureFormatFeatures;
        fn get_presentation_timestamp(&self) -> PresentationTimestamp;
        fn cooperative_matrix_properties(&self) -> Vec<CooperativeMatrixProperties>;
    }
    since_31! { never_called! {
        fn ray_tracing_invocation_reorder_mode(&self) -> RayTracingInvocationReorderMode;
    } }
}

impl BufferInterface for Courier {
    since_31! {
        fn size(&self) -> u64 {
            MAP_ALIGNMENT
        }

        fn usage(&self) -> BufferUsages {
            BufferUsages::MAP_READ
        }
    }
    never_called! {
        fn map_async(&self, MapMode, Range<u64>, BufferMapCallback);
        fn get_mapped_range(&self, Range<u64>) -> Result<DispatchBufferMappedRange, MapRangeError>;
        fn unmap(&self);
        fn destroy(&self);
    }
}

impl QueueInterface for Courier {
    fn submit(&self, buffers: &mut dyn Iterator<Item = DispatchCommandBuffer>) -> RawSubmission {
        buffers.for_each(put);
        RawSubmission::default()
    }

    never_called! {
        fn write_buffer(&self, &DispatchBuffer, u64, &[u8]);
        fn create_staging_buffer(&self, BufferSize) -> Option<DispatchQueueWriteBuffer>;
        fn validate_write_buffer(&self, &DispatchBuffer, u64, BufferSize) -> Option<()>;
        fn write_texture(&self, TexelCopyTextureInfo<'_>, &[u8], TexelCopyBufferLayout, Extent3d);
        fn get_timestamp_period(&self) -> f32;
        fn on_submitted_work_done(&self, BoxSubmittedWorkDoneCallback);
        fn compact_blas(&self, &DispatchBlas) -> (Option<u64>, DispatchBlas);
        fn present(&self, &DispatchSurfaceOutputDetail);
    }
    #[cfg(all(target_family = "wasm", not(target_os = "emscripten")))]
    never_called! {
        fn copy_external_image_to_texture(&self, &CopyExternalImageSourceInfo, CopyExternalImageDestInfo<&Texture>, Extent3d);
    }
    before_31! { never_called! {
        fn write_staging_buffer(&self, &DispatchBuffer, u64, &DispatchQueueWriteBuffer);
    } }
    since_31! { never_called! {
        fn write_staging_buffer(&self, &DispatchBuffer, u64, DispatchQueueWriteBuffer);
        fn present_with_damage(&self, &DispatchSurfaceOutputDetail, &[Rect<u32>]);
    } }
}

impl DeviceInterface for Courier {
    fn create_shader_module(&self, _: ShaderModuleDescriptor<'_>, _: ShaderRuntimeChecks) -> DispatchShaderModule {
        take()
    }

    fn create_buffer(&self, _: &BufferDescriptor<'_>) -> DispatchBuffer {
        take()
    }

    fn create_texture(&self, _: &TextureDescriptor<'_>) -> DispatchTexture {
        take()
    }

    fn create_bind_group_layout(&self, _: &BindGroupLayoutDescriptor<'_>) -> DispatchBindGroupLayout {
        take()
    }

    fn create_render_bundle_encoder(&self, _: &RenderBundleEncoderDescriptor<'_>) -> DispatchRenderBundleEncoder {
        take()
    }

    never_called! {
        fn features(&self) -> Features;
        fn limits(&self) -> Limits;
        fn adapter_info(&self) -> AdapterInfo;
        fn create_bind_group(&self, &BindGroupDescriptor<'_>) -> DispatchBindGroup;
        fn create_pipeline_layout(&self, &PipelineLayoutDescriptor<'_>) -> DispatchPipelineLayout;
        fn create_render_pipeline(&self, &RenderPipelineDescriptor<'_>) -> DispatchRenderPipeline;
        fn create_mesh_pipeline(&self, &MeshPipelineDescriptor<'_>) -> DispatchRenderPipeline;
        fn create_compute_pipeline(&self, &ComputePipelineDescriptor<'_>) -> DispatchComputePipeline;
        fn create_external_texture(&self, &ExternalTextureDescriptor<'_>, &[&TextureView]) -> DispatchExternalTexture;
        fn create_blas(&self, &CreateBlasDescriptor<'_>, BlasGeometrySizeDescriptors) -> (Option<u64>, DispatchBlas);
        fn create_tlas(&self, &CreateTlasDescriptor<'_>) -> DispatchTlas;
        fn create_sampler(&self, &SamplerDescriptor<'_>) -> DispatchSampler;
        fn create_query_set(&self, &QuerySetDescriptor<'_>) -> DispatchQuerySet;
        fn create_command_encoder(&self, &CommandEncoderDescriptor<'_>) -> DispatchCommandEncoder;
        fn set_device_lost_callback(&self, BoxDeviceLostCallback);
        fn on_uncaptured_error(&self, Arc<dyn UncapturedErrorHandler>);
        fn push_error_scope(&self, ErrorFilter) -> u32;
        fn pop_error_scope(&self, u32) -> Pin<Box<dyn PopErrorScopeFuture>>;
        fn poll(&self, wgpu::wgt::PollType<u64>) -> Result<PollStatus, PollError>;
        fn get_internal_counters(&self) -> InternalCounters;
        fn generate_allocator_report(&self) -> Option<AllocatorReport>;
        fn destroy(&self);
    }
    never_called! {
        unsafe fn create_shader_module_passthrough(&self, &ShaderModuleDescriptorPassthrough<'_>) -> DispatchShaderModule;
        unsafe fn create_pipeline_cache(&self, &PipelineCacheDescriptor<'_>) -> DispatchPipelineCache;
        unsafe fn start_graphics_debugger_capture(&self);
        unsafe fn stop_graphics_debugger_capture(&self);
    }
    since_31! { never_called! {
        fn is_surface_supported(&self, &DispatchSurface) -> bool;
        fn queue(&self) -> DispatchQueue;
        fn create_ray_tracing_pipeline(&self, &RayTracingPipelineDescriptor<'_>) -> DispatchRayTracingPipeline;
    } }
}

impl RenderBundleEncoderInterface for Courier {
    fn set_bind_group(&mut self, _: u32, group: Option<&DispatchBindGroup>, _: &[DynamicOffset]) {
        if let Some(group) = group {
            put(group.clone());
        }
    }

    fn finish(self, _: &RenderBundleDescriptor<'_>) -> DispatchRenderBundle {
        unreachable!()
    }

    fn finish_boxed(self: Box<Self>, desc: &RenderBundleDescriptor<'_>) -> DispatchRenderBundle {
        self.finish(desc)
    }

    never_called! {
        fn set_pipeline(&mut self, &DispatchRenderPipeline);
        fn set_index_buffer(&mut self, &DispatchBuffer, IndexFormat, u64, Option<SliceSize>);
        fn set_vertex_buffer(&mut self, u32, Option<&DispatchBuffer>, u64, Option<SliceSize>);
        fn set_immediates(&mut self, u32, &[u8]);
        fn draw(&mut self, Range<u32>, Range<u32>);
        fn draw_indexed(&mut self, Range<u32>, i32, Range<u32>);
        fn draw_indirect(&mut self, &DispatchBuffer, u64);
        fn draw_indexed_indirect(&mut self, &DispatchBuffer, u64);
    }
    since_31! { never_called! {
        fn insert_debug_marker(&mut self, &str);
        fn push_debug_group(&mut self, &str);
        fn pop_debug_group(&mut self);
    } }
}

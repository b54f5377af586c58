//! Command encoders and buffers, which carry their passes to the queue.

use super::context::DeviceContext;
use super::forward::{Unwrap, debug_as_raw, forward};
use super::native::Native;
use super::pass::{ComputePass, RenderPass};
use super::recording::{EndedPasses, Recording};
use super::split::SplitPass;
use crate::compat::since_31;
use crate::compat::wgpu::{self, custom::*};
use crate::host::{Driver, PendingPass, Recorder, handles};
use parking_lot::Mutex;
use std::sync::Arc;

pub(super) struct CommandEncoder {
    /// A [`SplitPass`] begins more passes on it.
    raw: Arc<Mutex<DispatchCommandEncoder>>,
    driver: Arc<Driver>,
    first_log_group: u32,
    passes: EndedPasses,
    /// What was encoded through [`NativeEncoder`].
    native_commands: Mutex<Vec<DispatchCommandBuffer>>,
}
debug_as_raw!(CommandEncoder);

/// [`Native`] for a command encoder, whose `as_hal_mut` needs it by `&mut`.
///
/// ```no_run
/// use wgsl_dbg::{NativeEncoder, wgpu};
/// # fn interop(encoder: &mut wgpu::CommandEncoder) {
/// encoder.with_native(|native| unsafe { native.as_hal_mut::<wgpu::hal::api::Vulkan, _, _>(|vulkan| {}) });
/// # }
/// ```
pub trait NativeEncoder {
    /// Calls `encode` with wgpu's own encoder, which is `self` if it is not attached.
    ///
    /// As wgpu demands, an encoder that is used through its hal must be used for nothing else.
    fn with_native<R>(&mut self, encode: impl FnOnce(&mut Self) -> R) -> R;
}

impl NativeEncoder for wgpu::CommandEncoder {
    fn with_native<R>(&mut self, encode: impl FnOnce(&mut Self) -> R) -> R {
        let Some(ours) = self.as_custom::<CommandEncoder>() else { return encode(self) };
        // No handle can be made for the encoder that we wrap, so a second one is submitted just before it.
        let mut native = ours.driver.gpu.device.create_command_encoder(&Default::default());
        let result = encode(&mut native);
        let commands = handles::lower_command_buffer(native.finish());
        ours.native_commands.lock().push(commands);
        result
    }
}

impl CommandEncoder {
    pub(super) fn create(device: &DeviceContext, desc: &wgpu::CommandEncoderDescriptor<'_>) -> DispatchCommandEncoder {
        DispatchCommandEncoder::custom(Self {
            raw: Arc::new(Mutex::new(device.raw.create_command_encoder(desc))),
            driver: device.driver().clone(),
            first_log_group: device.log_groups.start,
            passes: EndedPasses::default(),
            native_commands: Mutex::default(),
        })
    }

    fn split_pass(&self, label: Option<&str>) -> SplitPass {
        let (encoder, driver, passes) = (self.raw.clone(), self.driver.clone(), self.passes.clone());
        let first_log_group = self.first_log_group;
        SplitPass::new(label, move |label: Option<&str>| {
            let desc = wgpu::ComputePassDescriptor { label, timestamp_writes: None };
            let recorder = Recorder::compute(&driver, &desc);
            let raw = encoder.lock().begin_compute_pass(&recorder.timed_compute(&desc));
            ComputePass { raw, recording: Recording::new(recorder, first_log_group, Some(passes.clone())) }
        })
    }

    fn record(&self, recorder: Recorder) -> Recording {
        Recording::new(recorder, self.first_log_group, Some(self.passes.clone()))
    }
}

impl CommandEncoderInterface for CommandEncoder {
    fn begin_compute_pass(&self, desc: &wgpu::ComputePassDescriptor<'_>) -> DispatchComputePass {
        // The program's own timestamps are for its whole pass.
        if desc.timestamp_writes.is_none() && self.driver.shared.options().time_by_pipeline {
            return DispatchComputePass::custom(self.split_pass(desc.label));
        }
        let recorder = Recorder::compute(&self.driver, desc);
        let raw = self.raw.lock().begin_compute_pass(&recorder.timed_compute(desc));
        DispatchComputePass::custom(ComputePass { raw, recording: self.record(recorder) })
    }

    fn begin_render_pass(&self, desc: &wgpu::RenderPassDescriptor<'_>) -> DispatchRenderPass {
        let recorder = Recorder::render(&self.driver, desc);
        let raw = self.raw.lock().begin_render_pass(&recorder.timed_render(desc));
        DispatchRenderPass::custom(RenderPass { raw, recording: self.record(recorder) })
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        let mut raw = std::mem::take(self.native_commands.get_mut());
        raw.push(self.raw.lock().finish());
        let passes = std::mem::take(&mut *self.passes.lock());
        DispatchCommandBuffer::custom(CommandBuffer(Mutex::new((raw, passes))))
    }

    fn mark_acceleration_structures_built<'a>(
        &self,
        blas: &mut dyn Iterator<Item = &'a wgpu::Blas>,
        tlas: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        self.raw.lock().mark_acceleration_structures_built(blas, tlas);
    }

    fn build_acceleration_structures<'a>(
        &self,
        blas: &mut dyn Iterator<Item = &'a wgpu::BlasBuildEntry<'a>>,
        tlas: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        let blas: Vec<_> = blas.map(native_blas_entry).collect();
        let tlas: Vec<_> = tlas.collect();
        self.raw.lock().build_acceleration_structures(&mut blas.iter(), &mut tlas.into_iter());
    }

    fn transition_resources<'a>(
        &mut self,
        buffers: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        textures: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTexture>>,
    ) {
        self.raw.lock().transition_resources(&mut buffers.map(Unwrap::unwrapped), &mut textures.map(Unwrap::unwrapped));
    }

    forward! { locked
        fn copy_buffer_to_buffer(&self, from: &DispatchBuffer, from_offset: u64, to: &DispatchBuffer, to_offset: u64, size: Option<u64>);
        fn copy_buffer_to_texture(&self, from: wgpu::TexelCopyBufferInfo<'_>, to: wgpu::TexelCopyTextureInfo<'_>, size: wgpu::Extent3d);
        fn copy_texture_to_buffer(&self, from: wgpu::TexelCopyTextureInfo<'_>, to: wgpu::TexelCopyBufferInfo<'_>, size: wgpu::Extent3d);
        fn copy_texture_to_texture(&self, from: wgpu::TexelCopyTextureInfo<'_>, to: wgpu::TexelCopyTextureInfo<'_>, size: wgpu::Extent3d);
        fn clear_texture(&self, texture: &DispatchTexture, range: &wgpu::ImageSubresourceRange);
        fn clear_buffer(&self, buffer: &DispatchBuffer, offset: u64, size: Option<u64>);
        fn insert_debug_marker(&self, label: &str);
        fn push_debug_group(&self, label: &str);
        fn pop_debug_group(&self);
        fn write_timestamp(&self, set: &DispatchQuerySet, index: u32);
        fn resolve_query_set(&self, set: &DispatchQuerySet, first: u32, count: u32, to: &DispatchBuffer, to_offset: u64);
    }
    since_31! {
        fn begin_ray_tracing_pass(
            &self,
            desc: &wgpu::RayTracingPassDescriptor<'_>,
        ) -> DispatchRayTracingPass {
            let raw = self.raw.lock().begin_ray_tracing_pass(desc);
            DispatchRayTracingPass::custom(super::ray_tracing::RayTracingPass { raw })
        }
    }
}

fn native_blas_entry<'a>(entry: &'a wgpu::BlasBuildEntry<'a>) -> wgpu::BlasBuildEntry<'a> {
    use wgpu::BlasGeometries::{AabbGeometries, TriangleGeometries};
    let triangles = |mesh: &wgpu::BlasTriangleGeometry<'a>| wgpu::BlasTriangleGeometry {
        vertex_buffer: mesh.vertex_buffer.native(),
        index_buffer: mesh.index_buffer.map(Native::native),
        transform_buffer: mesh.transform_buffer.map(Native::native),
        ..*mesh
    };
    let boxes = |boxes: &wgpu::BlasAabbGeometry<'a>| wgpu::BlasAabbGeometry {
        aabb_buffer: boxes.aabb_buffer.native(),
        ..*boxes
    };
    wgpu::BlasBuildEntry {
        blas: entry.blas,
        geometry: match &entry.geometry {
            TriangleGeometries(list) => TriangleGeometries(list.iter().map(triangles).collect()),
            AabbGeometries(list) => AabbGeometries(list.iter().map(boxes).collect()),
        },
    }
}

/// wgpu gives only shared access to a custom object, hence the lock.
#[derive(Debug)]
pub(super) struct CommandBuffer(Mutex<(Vec<DispatchCommandBuffer>, Vec<PendingPass>)>);

impl CommandBuffer {
    /// Takes out the backend's command buffers, and their passes.
    pub(super) fn open(
        buffer: DispatchCommandBuffer,
        raw: &mut Vec<DispatchCommandBuffer>,
        passes: &mut Vec<PendingPass>,
    ) {
        let Some(ours) = buffer.as_custom::<Self>() else { return raw.push(buffer) };
        let contents = &mut *ours.0.lock();
        raw.append(&mut contents.0);
        passes.append(&mut contents.1);
    }
}

impl CommandBufferInterface for CommandBuffer {}

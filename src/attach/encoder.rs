//! Command encoders and buffers, which carry their passes to the queue.

use super::Native;
use super::device::Device;
use super::forward::{Unwrap, debug_as_raw, forward};
use super::pass::{ComputePass, RenderPass};
use super::recording::Recording;
use crate::compat::since_31;
use crate::host::{EncodedPass, Runtime};
use crate::record::PassKind;
use crate::wgpu::{self, custom::*};
use parking_lot::Mutex;
use std::sync::Arc;

/// The passes that have ended on one encoder. A pass can outlive its borrow of the encoder.
pub(super) type EndedPasses = Arc<Mutex<Vec<EncodedPass>>>;

pub(super) struct CommandEncoder {
    raw: DispatchCommandEncoder,
    runtime: Arc<Runtime>,
    first_log_group: u32,
    passes: EndedPasses,
}
debug_as_raw!(CommandEncoder);

impl CommandEncoder {
    pub(super) fn create(device: &Device, desc: &wgpu::CommandEncoderDescriptor<'_>) -> DispatchCommandEncoder {
        DispatchCommandEncoder::custom(Self {
            raw: device.raw.create_command_encoder(desc),
            runtime: device.runtime.clone(),
            first_log_group: device.log_groups.start,
            passes: EndedPasses::default(),
        })
    }

    fn record(&self, label: Option<&str>, kind: PassKind, has_own_timestamps: bool) -> Recording {
        let recorder = self.runtime.begin_pass(label, kind, has_own_timestamps);
        Recording::new(recorder, self.first_log_group, Some(self.passes.clone()))
    }
}

impl CommandEncoderInterface for CommandEncoder {
    fn begin_compute_pass(&self, desc: &wgpu::ComputePassDescriptor<'_>) -> DispatchComputePass {
        let recording = self.record(desc.label, PassKind::Compute, desc.timestamp_writes.is_some());
        let mut desc = desc.clone();
        if let Some((query_set, index)) = recording.timestamps() {
            desc.timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(index),
                end_of_pass_write_index: Some(index + 1),
            });
        }
        let raw = self.raw.begin_compute_pass(&desc);
        DispatchComputePass::custom(ComputePass { raw, recording })
    }

    fn begin_render_pass(&self, desc: &wgpu::RenderPassDescriptor<'_>) -> DispatchRenderPass {
        // A multiview pass writes one timestamp a view, which would run into the next pass's.
        let untimed = desc.timestamp_writes.is_some() || desc.multiview_mask.is_some();
        let recording = self.record(desc.label, PassKind::Render, untimed);
        let mut desc = desc.clone();
        if let Some((query_set, index)) = recording.timestamps() {
            desc.timestamp_writes = Some(wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(index),
                end_of_pass_write_index: Some(index + 1),
            });
        }
        let raw = self.raw.begin_render_pass(&desc);
        DispatchRenderPass::custom(RenderPass { raw, recording })
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        let raw = self.raw.finish();
        let passes = std::mem::take(&mut *self.passes.lock());
        DispatchCommandBuffer::custom(CommandBuffer(Mutex::new(Some((raw, passes)))))
    }

    fn mark_acceleration_structures_built<'a>(
        &self,
        blas: &mut dyn Iterator<Item = &'a wgpu::Blas>,
        tlas: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        self.raw.mark_acceleration_structures_built(blas, tlas);
    }

    fn build_acceleration_structures<'a>(
        &self,
        blas: &mut dyn Iterator<Item = &'a wgpu::BlasBuildEntry<'a>>,
        tlas: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        let blas: Vec<_> = blas.map(native_blas_entry).collect();
        let tlas: Vec<_> = tlas.collect();
        self.raw.build_acceleration_structures(&mut blas.iter(), &mut tlas.into_iter());
    }

    fn transition_resources<'a>(
        &mut self,
        buffers: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        textures: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTexture>>,
    ) {
        self.raw.transition_resources(&mut buffers.map(Unwrap::unwrapped), &mut textures.map(Unwrap::unwrapped));
    }

    forward! {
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
            let raw = self.raw.begin_ray_tracing_pass(desc);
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
pub(super) struct CommandBuffer(Mutex<Option<(DispatchCommandBuffer, Vec<EncodedPass>)>>);

impl CommandBuffer {
    /// Takes out the backend's command buffer, and adds its passes to `passes`.
    pub(super) fn open(buffer: DispatchCommandBuffer, passes: &mut Vec<EncodedPass>) -> DispatchCommandBuffer {
        match buffer.as_custom::<Self>().and_then(|ours| ours.0.lock().take()) {
            Some((raw, own)) => {
                passes.extend(own);
                raw
            }
            None => buffer,
        }
    }
}

impl std::fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.lock().as_ref().map(|(raw, _)| raw).fmt(f)
    }
}

impl CommandBufferInterface for CommandBuffer {}

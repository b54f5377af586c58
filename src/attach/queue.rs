//! The queue: it tells the runtime what is submitted, and when a frame ends.

use super::encoder::CommandBuffer;
use super::forward::{debug_as_raw, forward};
use super::native::native;
use crate::compat::{RawSubmission, before_31, since_31};
use crate::host::Runtime;
use crate::wgpu::{self, custom::*};
use std::sync::Arc;

pub(super) struct Queue {
    pub(super) native: wgpu::Queue,
    pub(super) raw: DispatchQueue,
    pub(super) runtime: Arc<Runtime>,
}
debug_as_raw!(Queue);
native!(wgpu::Queue => Queue);

impl QueueInterface for Queue {
    fn submit(&self, buffers: &mut dyn Iterator<Item = DispatchCommandBuffer>) -> RawSubmission {
        // The iterator is the program's code, and may still be encoding: it runs before the runtime.
        let (mut raw, mut passes) = (Vec::new(), Vec::new());
        buffers.for_each(|buffer| CommandBuffer::open(buffer, &mut raw, &mut passes));
        self.runtime.driver.submit(passes, |_| self.raw.submit(&mut raw.into_iter()))
    }

    fn present(&self, detail: &DispatchSurfaceOutputDetail) {
        self.raw.present(detail);
        self.runtime.guard.context.end_frame();
    }

    #[cfg(all(target_family = "wasm", not(target_os = "emscripten")))]
    fn copy_external_image_to_texture(
        &self,
        source: &wgpu::CopyExternalImageSourceInfo,
        mut dest: wgpu::CopyExternalImageDestInfo<&wgpu::Texture>,
        size: wgpu::Extent3d,
    ) {
        dest.texture = super::native::Native::native(dest.texture);
        self.raw.copy_external_image_to_texture(source, dest, size);
    }

    forward! {
        fn write_buffer(&self, buffer: &DispatchBuffer, offset: u64, data: &[u8]);
        fn create_staging_buffer(&self, size: wgpu::BufferSize) -> Option<DispatchQueueWriteBuffer>;
        fn validate_write_buffer(&self, buffer: &DispatchBuffer, offset: u64, size: wgpu::BufferSize) -> Option<()>;
        fn write_texture(&self, texture: wgpu::TexelCopyTextureInfo<'_>, data: &[u8], layout: wgpu::TexelCopyBufferLayout, size: wgpu::Extent3d);
        fn get_timestamp_period(&self) -> f32;
        fn on_submitted_work_done(&self, callback: BoxSubmittedWorkDoneCallback);
        fn compact_blas(&self, blas: &DispatchBlas) -> (Option<u64>, DispatchBlas);
    }
    before_31! { forward! {
        fn write_staging_buffer(&self, buffer: &DispatchBuffer, offset: u64, staging: &DispatchQueueWriteBuffer);
    } }
    since_31! {
        fn present_with_damage(
            &self,
            detail: &DispatchSurfaceOutputDetail,
            damage: &[wgpu::Rect<u32>],
        ) {
            self.raw.present_with_damage(detail, damage);
            self.runtime.guard.context.end_frame();
        }

        forward! {
            fn write_staging_buffer(&self, buffer: &DispatchBuffer, offset: u64, staging: DispatchQueueWriteBuffer);
        }
    }
}

//! Compute and render passes.

use super::bundle::{Bundle, Command, Draw, run};
use super::forward::{Unwrap, debug_as_raw, forward};
use super::recording::{Recording, commands, state_setters};
use crate::compat::SliceSize;
use crate::wgpu::{self, custom::*};
use std::ops::Range;

pub(super) struct ComputePass {
    pub(super) raw: DispatchComputePass,
    pub(super) recording: Recording,
}

pub(super) struct RenderPass {
    pub(super) raw: DispatchRenderPass,
    pub(super) recording: Recording,
}
debug_as_raw!(ComputePass, RenderPass);

// The interfaces demand `Drop`; the fields' own end the pass.
impl Drop for ComputePass {
    fn drop(&mut self) {}
}

impl Drop for RenderPass {
    fn drop(&mut self) {}
}

impl ComputePassInterface for ComputePass {
    state_setters!(DispatchComputePipeline);

    fn transition_resources<'a>(
        &mut self,
        buffers: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        views: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTextureView>>,
    ) {
        self.raw.transition_resources(&mut buffers.map(Unwrap::unwrapped), views);
    }

    commands! {
        fn dispatch_workgroups(&mut self, x: u32, y: u32, z: u32);
        fn dispatch_workgroups_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
    }
    forward! {
        fn insert_debug_marker(&mut self, label: &str);
        fn push_debug_group(&mut self, label: &str);
        fn pop_debug_group(&mut self);
        fn write_timestamp(&mut self, set: &DispatchQuerySet, index: u32);
        fn begin_pipeline_statistics_query(&mut self, set: &DispatchQuerySet, index: u32);
        fn end_pipeline_statistics_query(&mut self);
    }
}

impl RenderPass {
    fn execute(&mut self, bundle: &Bundle) {
        let Some(raw) = &bundle.raw else {
            return bundle.commands.iter().for_each(|command| run!(command, self));
        };
        self.raw.execute_bundles(&mut std::iter::once(raw));
        // Its draws count, so that later ones keep their numbers.
        for command in &bundle.commands {
            match command {
                Command::Pipeline(_) => self.recording.binder.set_pipeline(command.known_pipeline()),
                Command::Draw(_) => self.recording.binder.next_command(|_| {}),
                _ => {}
            }
        }
    }
}

impl RenderPassInterface for RenderPass {
    state_setters!(DispatchRenderPipeline);

    fn execute_bundles(&mut self, bundles: &mut dyn Iterator<Item = &DispatchRenderBundle>) {
        for bundle in bundles {
            self.recording.binder.reset();
            match bundle.as_custom::<Bundle>() {
                Some(bundle) => self.execute(bundle),
                None => self.raw.execute_bundles(&mut std::iter::once(bundle)),
            }
            self.recording.binder.reset();
        }
    }

    commands! {
        fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>);
        fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>);
        fn draw_mesh_tasks(&mut self, x: u32, y: u32, z: u32);
        fn draw_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
        fn draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
        fn draw_mesh_tasks_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
        fn multi_draw_indirect(&mut self, buffer: &DispatchBuffer, offset: u64, count: u32);
        fn multi_draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: u64, count: u32);
        fn multi_draw_mesh_tasks_indirect(&mut self, buffer: &DispatchBuffer, offset: u64, count: u32);
        fn multi_draw_indirect_count(&mut self, buffer: &DispatchBuffer, offset: u64, count: &DispatchBuffer, count_offset: u64, max: u32);
        fn multi_draw_indexed_indirect_count(&mut self, buffer: &DispatchBuffer, offset: u64, count: &DispatchBuffer, count_offset: u64, max: u32);
        fn multi_draw_mesh_tasks_indirect_count(&mut self, buffer: &DispatchBuffer, offset: u64, count: &DispatchBuffer, count_offset: u64, max: u32);
    }
    forward! {
        fn set_index_buffer(&mut self, buffer: &DispatchBuffer, format: wgpu::IndexFormat, offset: u64, size: Option<SliceSize>);
        fn set_vertex_buffer(&mut self, slot: u32, buffer: Option<&DispatchBuffer>, offset: u64, size: Option<SliceSize>);
        fn set_blend_constant(&mut self, color: wgpu::Color);
        fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32);
        fn set_viewport(&mut self, x: f32, y: f32, width: f32, height: f32, min_depth: f32, max_depth: f32);
        fn set_stencil_reference(&mut self, reference: u32);
        fn insert_debug_marker(&mut self, label: &str);
        fn push_debug_group(&mut self, label: &str);
        fn pop_debug_group(&mut self);
        fn write_timestamp(&mut self, set: &DispatchQuerySet, index: u32);
        fn begin_occlusion_query(&mut self, index: u32);
        fn end_occlusion_query(&mut self);
        fn begin_pipeline_statistics_query(&mut self, set: &DispatchQuerySet, index: u32);
        fn end_pipeline_statistics_query(&mut self);
    }
}

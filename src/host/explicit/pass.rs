//! Passes that are timed, and bind the log for each dispatch or draw.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use super::{ComputePipeline, Debugger, RenderPipeline};
use crate::host::{Groups, PassRecorder, Pipeline, Runtime};
use crate::record::PassKind;
use crate::wgpu;

type MakeGroup<'a> = Box<dyn FnMut(wgpu::BindGroupEntry) -> wgpu::BindGroup + 'a>;

/// What the two kinds of pass share.
struct Binder<'a> {
    runtime: Arc<Runtime>,
    /// Taken when the pass ends.
    recorder: Option<PassRecorder>,
    groups: Groups<wgpu::BindGroup>,
    /// The group that the current pipeline gives to the log.
    log_group: Option<u32>,
    /// The program's own group with the log in it, and that group's dynamic offsets.
    shared: Option<(crate::Binding, MakeGroup<'a>, Vec<u32>)>,
}

impl Binder<'_> {
    fn new(debugger: &Debugger, label: Option<&str>, kind: PassKind, has_own_timestamps: bool) -> Self {
        let runtime = debugger.runtime.clone();
        runtime.keep_up();
        let recorder = Some(runtime.begin_pass(label, kind, has_own_timestamps));
        Self { runtime, recorder, groups: Groups::default(), log_group: None, shared: None }
    }

    fn timestamps(&self) -> Option<(&wgpu::QuerySet, u32)> {
        self.recorder.as_ref()?.timestamps()
    }

    fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.log_group = pipeline.and_then(|pipeline| pipeline.group());
        if let Some(recorder) = &mut self.recorder {
            recorder.set_pipeline(pipeline);
        }
    }

    /// Binds what the next dispatch or draw needs.
    fn prepare(&mut self, mut bind: impl FnMut(u32, Option<&wgpu::BindGroup>, &[u32])) {
        let Some(recorder) = &mut self.recorder else { return };
        self.groups.restore(self.log_group, &mut bind);
        if let Some((at, make, offsets)) = &mut self.shared
            && self.log_group.is_none_or(|group| group == at.group)
        {
            // The group has the log's entry even when the shader has nothing to say.
            let unused = self.log_group.is_none().then(|| self.runtime.muted_page(None));
            let window = recorder.next_window().or(unused.as_ref().map(|page| page.window(0)));
            let entry =
                |window| wgpu::BindGroupEntry { binding: at.binding, resource: wgpu::BindingResource::Buffer(window) };
            bind(at.group, window.map(entry).map(make).as_ref(), offsets);
        } else if let Some(slot) = recorder.next_command() {
            bind(slot.group, Some(slot.bind_group), slot.offset.as_slice());
            self.groups.displace(slot.group);
        }
    }
}

/// Declares a pass around wgpu's of the same name, with the commands that need the log.
macro_rules! pass {
    (
        $(#[$doc:meta])*
        $pass:ident of $pipeline:ident { $($command:ident($($argument:ident: $type:ty),*);)* }
    ) => {
        $(#[$doc])*
        ///
        /// It derefs to wgpu's pass for every other method. Pipelines, bind groups, dispatches and
        /// draws must go through this type, or the log will not be bound.
        pub struct $pass<'a> {
            raw: wgpu::$pass<'a>,
            binder: Binder<'a>,
        }

        impl<'a> $pass<'a> {
            /// Sets a pipeline that the debugger made.
            pub fn set_pipeline(&mut self, pipeline: &$pipeline) {
                self.raw.set_pipeline(pipeline);
                self.binder.set_pipeline(Some(&pipeline.known));
            }

            /// Sets a pipeline that the debugger did not make.
            pub fn set_plain_pipeline(&mut self, pipeline: &wgpu::$pipeline) {
                self.raw.set_pipeline(pipeline);
                self.binder.set_pipeline(None);
            }

            /// As in wgpu. The group stays set, even if a pipeline in between has its log there.
            pub fn set_bind_group<'b>(
                &mut self,
                index: u32,
                group: impl Into<Option<&'b wgpu::BindGroup>>,
                offsets: &[wgpu::DynamicOffset],
            ) {
                let group = group.into();
                self.raw.set_bind_group(index, group, offsets);
                self.binder.groups.set(index, group, offsets);
                self.binder.shared.take_if(|(at, ..)| at.group == index);
            }

            /// Sets a group of the program's own that also has the log in it, `at` the place that the
            /// `binding` setting names.
            ///
            /// `make` is called for each dispatch or draw, and builds the group with the entry that
            /// it is given. [`Debugger::layout_entry`] is that entry's layout.
            pub fn bind_log_with(
                &mut self,
                at: crate::Binding,
                offsets: &[wgpu::DynamicOffset],
                make: impl FnMut(wgpu::BindGroupEntry) -> wgpu::BindGroup + 'a,
            ) {
                self.binder.shared = Some((at, Box::new(make), offsets.to_vec()));
            }

            $(
                #[doc = concat!("As [`wgpu::", stringify!($pass), "::", stringify!($command), "`], with the log bound.")]
                pub fn $command(&mut self, $($argument: $type),*) {
                    self.binder.prepare(|index, group, offsets| self.raw.set_bind_group(index, group, offsets));
                    self.raw.$command($($argument),*);
                }
            )*
        }

        impl<'a> Deref for $pass<'a> {
            type Target = wgpu::$pass<'a>;

            fn deref(&self) -> &Self::Target {
                &self.raw
            }
        }

        impl DerefMut for $pass<'_> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.raw
            }
        }

        impl Drop for $pass<'_> {
            fn drop(&mut self) {
                if let Some(recorder) = self.binder.recorder.take() {
                    self.raw.on_submitted_work_done(recorder.finish_watched());
                }
            }
        }

        impl std::fmt::Debug for $pass<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.raw.fmt(f)
            }
        }
    };
}

pass! {
    /// A compute pass that is timed, and whose shaders can log.
    ComputePass of ComputePipeline {
        dispatch_workgroups(x: u32, y: u32, z: u32);
        dispatch_workgroups_indirect(buffer: &wgpu::Buffer, offset: u64);
    }
}

pass! {
    /// A render pass that is timed, and whose shaders can log.
    RenderPass of RenderPipeline {
        draw(vertices: Range<u32>, instances: Range<u32>);
        draw_indexed(indices: Range<u32>, base_vertex: i32, instances: Range<u32>);
        draw_indirect(buffer: &wgpu::Buffer, offset: u64);
        draw_indexed_indirect(buffer: &wgpu::Buffer, offset: u64);
        multi_draw_indirect(buffer: &wgpu::Buffer, offset: u64, count: u32);
        multi_draw_indexed_indirect(buffer: &wgpu::Buffer, offset: u64, count: u32);
        multi_draw_indirect_count(buffer: &wgpu::Buffer, offset: u64, counts: &wgpu::Buffer, count_offset: u64, most: u32);
        multi_draw_indexed_indirect_count(
            buffer: &wgpu::Buffer, offset: u64, counts: &wgpu::Buffer, count_offset: u64, most: u32
        );
        draw_mesh_tasks(x: u32, y: u32, z: u32);
        draw_mesh_tasks_indirect(buffer: &wgpu::Buffer, offset: u64);
        multi_draw_mesh_tasks_indirect(buffer: &wgpu::Buffer, offset: u64, count: u32);
        multi_draw_mesh_tasks_indirect_count(
            buffer: &wgpu::Buffer, offset: u64, counts: &wgpu::Buffer, count_offset: u64, most: u32
        );
    }
}

impl RenderPass<'_> {
    /// As in wgpu. A bundle cannot log here; under `attach` it can.
    pub fn execute_bundles<'b>(&mut self, bundles: impl IntoIterator<Item = &'b wgpu::RenderBundle>) {
        self.raw.execute_bundles(bundles);
        self.binder.set_pipeline(None);
        self.binder.groups.clear();
        self.binder.shared = None;
    }
}

impl Debugger {
    /// Begins a compute pass. One with `timestamp_writes` of its own keeps them, and is not timed.
    pub fn compute_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        descriptor: &wgpu::ComputePassDescriptor,
    ) -> ComputePass<'a> {
        let binder = Binder::new(self, descriptor.label, PassKind::Compute, descriptor.timestamp_writes.is_some());
        let mut timed = descriptor.clone();
        if let Some((query_set, first)) = binder.timestamps() {
            timed.timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
        }
        ComputePass { raw: encoder.begin_compute_pass(&timed), binder }
    }

    /// Begins a render pass, likewise.
    pub fn render_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        descriptor: &wgpu::RenderPassDescriptor,
    ) -> RenderPass<'a> {
        let binder = Binder::new(self, descriptor.label, PassKind::Render, descriptor.timestamp_writes.is_some());
        let mut timed = descriptor.clone();
        if let Some((query_set, first)) = binder.timestamps() {
            timed.timestamp_writes = Some(wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
        }
        RenderPass { raw: encoder.begin_render_pass(&timed), binder }
    }
}

//! Passes that are timed, and bind the log for each dispatch or draw.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use super::debugger::Debugger;
use super::pipelines::{ComputePipeline, RenderPipeline};
use super::registry::Registry;
use crate::compat::wgpu;
use crate::engine::PipelineInfo;
use crate::host::binder::{Binder, Change};
use crate::host::bound::GroupBuffers;
use crate::host::driver::Submit;
use crate::host::pipeline::Pipeline;
use crate::host::recorder::Recorder;
use crate::host::runtime::Runtime;
use crate::options::Binding;

/// A group of the program's own that has the log in it.
struct SharedGroup<'a> {
    at: Binding,
    offsets: Vec<u32>,
    make: Box<dyn FnMut(wgpu::BindGroupEntry) -> wgpu::BindGroup + 'a>,
}

/// What the two kinds of pass have in common.
struct PassState<'a> {
    runtime: Arc<Runtime>,
    tripwire: wgpu::Buffer,
    binder: Binder<wgpu::BindGroup>,
    bind_groups: Registry<wgpu::BindGroup, GroupBuffers>,
    /// The current pipeline, if the debugger made it.
    pipeline: Option<Arc<Pipeline>>,
    shared_group: Option<SharedGroup<'a>>,
}

impl PassState<'_> {
    fn new(debugger: &Debugger, recorder: Recorder) -> Self {
        let (runtime, tripwire) = (debugger.runtime.clone(), debugger.tripwire.clone());
        let (binder, bind_groups) = (Binder::new(recorder, 0, Clone::clone), debugger.bind_groups.clone());
        Self { runtime, tripwire, binder, bind_groups, pipeline: None, shared_group: None }
    }

    fn set_pipeline(&mut self, pipeline: Option<&Arc<Pipeline>>) {
        self.binder.set_pipeline(pipeline);
        self.pipeline = pipeline.cloned();
    }

    /// Binds what the next dispatch or draw needs.
    fn prepare(&mut self, mut bind: impl FnMut(u32, Option<&wgpu::BindGroup>, &[u32])) {
        let mut set = |change: Change<wgpu::BindGroup>| {
            if let Change::BindGroup(index, group, offsets) = change {
                bind(index, group, offsets);
            }
        };
        let takes = |at: Binding| {
            self.pipeline.as_ref().and_then(|pipeline| pipeline.group()).is_none_or(|group| group == at.group)
        };
        let Some(SharedGroup { at, offsets, make }) = self.shared_group.as_mut().filter(|shared| takes(shared.at))
        else {
            return self.binder.next_command(set);
        };
        self.binder.restore(&mut set);
        // The group has the log's entry even when the pipeline is not ours.
        let pipeline = self
            .pipeline
            .get_or_insert_with(|| Pipeline::new(PipelineInfo::new(u64::MAX, None, []), None, None, Vec::new(), None));
        let resource = wgpu::BindingResource::Buffer(self.binder.recorder.next_window(pipeline));
        bind(at.group, Some(&make(wgpu::BindGroupEntry { binding: at.binding, resource })), offsets);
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
            state: PassState<'a>,
        }

        impl<'a> $pass<'a> {
            /// Sets a pipeline that the debugger made.
            pub fn set_pipeline(&mut self, pipeline: &$pipeline) {
                self.raw.set_pipeline(pipeline);
                self.state.set_pipeline(Some(&pipeline.known));
                for (offset, data) in self.state.binder.immediates.kept() {
                    self.raw.set_immediates(*offset, data);
                }
            }

            /// As in wgpu.
            pub fn set_immediates(&mut self, offset: u32, data: &[u8]) {
                self.state.binder.immediates.set(offset, data);
                self.raw.set_immediates(offset, data);
            }

            /// Sets a pipeline that the debugger did not make.
            pub fn set_plain_pipeline(&mut self, pipeline: &wgpu::$pipeline) {
                self.raw.set_pipeline(pipeline);
                self.state.set_pipeline(None);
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
                self.state.binder.set_bind_group(index, group, offsets);
                let buffers = || Some((**self.state.bind_groups.get(group?)?).clone());
                self.state.binder.recorder.set_buffers(index, buffers, offsets);
                self.state.shared_group.take_if(|shared| shared.at.group == index);
            }

            /// Sets a group of the program's own that also has the log in it, `at` the place that the
            /// `binding` setting names.
            ///
            /// `make` is called for each dispatch or draw, and builds the group with the entry that
            /// it is given. [`Debugger::layout_entry`] is that entry's layout.
            pub fn bind_log_with(
                &mut self,
                at: Binding,
                offsets: &[wgpu::DynamicOffset],
                make: impl FnMut(wgpu::BindGroupEntry) -> wgpu::BindGroup + 'a,
            ) {
                self.state.binder.recorder.set_buffers(at.group, || None, offsets);
                self.state.shared_group = Some(SharedGroup { at, offsets: offsets.to_vec(), make: Box::new(make) });
            }

            $(
                #[doc = concat!("As [`wgpu::", stringify!($pass), "::", stringify!($command), "`], with the log bound.")]
                pub fn $command(&mut self, $($argument: $type),*) {
                    self.state.prepare(|index, group, offsets| self.raw.set_bind_group(index, group, offsets));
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
                let on_submit = Debugger::on_submit(self.state.runtime.clone(), self.state.binder.recorder.finish());
                self.raw.map_buffer_on_submit(&self.state.tripwire, wgpu::MapMode::Read, .., on_submit);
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
        self.state.set_pipeline(None);
        self.state.binder.reset();
        self.state.shared_group = None;
    }
}

impl Debugger {
    /// Begins a compute pass. One with `timestamp_writes` of its own keeps them, and is not timed.
    pub fn compute_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        descriptor: &wgpu::ComputePassDescriptor,
    ) -> ComputePass<'a> {
        self.keep_up();
        let recorder = Recorder::compute(self.driver(), descriptor);
        let raw = encoder.begin_compute_pass(&recorder.timed_compute(descriptor));
        ComputePass { raw, state: PassState::new(self, recorder) }
    }

    /// Begins a render pass, likewise.
    pub fn render_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        descriptor: &wgpu::RenderPassDescriptor,
    ) -> RenderPass<'a> {
        self.keep_up();
        let recorder = Recorder::render(self.driver(), descriptor);
        let raw = encoder.begin_render_pass(&recorder.timed_render(descriptor));
        RenderPass { raw, state: PassState::new(self, recorder) }
    }

    /// Sends the fetches that are due, for a program that submits unseen and never reads, or never
    /// leaves its queue idle.
    fn keep_up(&self) {
        if self.driver().lock().engine.wants_fetch() {
            self.driver().collect(Submit::Now);
        }
    }
}

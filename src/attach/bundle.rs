//! Render bundles.
//!
//! A draw's place in the log is good for one execution, so a bundle cannot hold it. The commands
//! are kept, and those of a bundle that logs are replayed onto each pass that executes it. The
//! backend builds the bundle all the same, so that it reports the program's mistakes as usual.

use super::context::DeviceContext;
use super::forward::{debug_as_raw, forward};
use super::pipeline::Pipeline;
use super::recording::{Recording, commands, state_setters};
use crate::compat::{SliceSize, since_31};
use crate::host::{Recorder, handles};
use crate::wgpu::{self, custom::*};
use std::ops::Range;

#[derive(Debug)]
pub(super) enum Command {
    Pipeline(DispatchRenderPipeline),
    BindGroup(u32, Option<DispatchBindGroup>, Box<[u32]>),
    IndexBuffer(DispatchBuffer, wgpu::IndexFormat, u64, Option<SliceSize>),
    VertexBuffer(u32, Option<DispatchBuffer>, u64, Option<SliceSize>),
    Immediates(u32, Box<[u8]>),
    Draw(Draw),
}

#[derive(Debug, Clone)]
pub(super) enum Draw {
    Direct(Range<u32>, Range<u32>),
    Indexed(Range<u32>, i32, Range<u32>),
    Indirect(DispatchBuffer, u64),
    IndexedIndirect(DispatchBuffer, u64),
}

/// Runs a command on a pass or on a bundle's encoder, which share no trait.
macro_rules! run {
    ($command:expr, $target:expr) => {
        match $command {
            Command::Pipeline(pipeline) => $target.set_pipeline(pipeline),
            Command::BindGroup(index, group, offsets) => $target.set_bind_group(*index, group.as_ref(), offsets),
            Command::IndexBuffer(buffer, format, offset, size) => {
                $target.set_index_buffer(buffer, *format, *offset, *size)
            }
            Command::VertexBuffer(slot, buffer, offset, size) => {
                $target.set_vertex_buffer(*slot, buffer.as_ref(), *offset, *size)
            }
            Command::Immediates(offset, data) => $target.set_immediates(*offset, data),
            Command::Draw(draw) => match draw.clone() {
                Draw::Direct(vertices, instances) => $target.draw(vertices, instances),
                Draw::Indexed(indices, base, instances) => $target.draw_indexed(indices, base, instances),
                Draw::Indirect(buffer, offset) => $target.draw_indirect(&buffer, offset),
                Draw::IndexedIndirect(buffer, offset) => $target.draw_indexed_indirect(&buffer, offset),
            },
        }
    };
}
pub(super) use run;

impl Command {
    pub(super) fn known_pipeline(&self) -> Option<&std::sync::Arc<crate::host::Pipeline>> {
        let Self::Pipeline(pipeline) = self else {
            return None;
        };
        Some(&pipeline.as_custom::<Pipeline<DispatchRenderPipeline>>()?.known)
    }
}

#[derive(Debug)]
pub(super) struct Bundle {
    /// The backend's bundle, where it can be executed as it is.
    pub(super) raw: Option<DispatchRenderBundle>,
    pub(super) commands: Vec<Command>,
}

impl RenderBundleInterface for Bundle {}

/// The backend's encoder, which checks the program's commands. Its pipelines get a log that is never read.
struct ValidationEncoder {
    raw: DispatchRenderBundleEncoder,
    recording: Recording,
}

impl ValidationEncoder {
    state_setters!(DispatchRenderPipeline);
    commands! {
        fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>);
        fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>);
        fn draw_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
        fn draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: u64);
    }
    forward! {
        fn set_index_buffer(&mut self, buffer: &DispatchBuffer, format: wgpu::IndexFormat, offset: u64, size: Option<SliceSize>);
        fn set_vertex_buffer(&mut self, slot: u32, buffer: Option<&DispatchBuffer>, offset: u64, size: Option<SliceSize>);
    }
}
debug_as_raw!(ValidationEncoder);

#[derive(Debug)]
pub(super) struct BundleEncoder {
    validation: ValidationEncoder,
    commands: Vec<Command>,
}

impl BundleEncoder {
    pub(super) fn create(
        device: &DeviceContext,
        desc: &wgpu::RenderBundleEncoderDescriptor<'_>,
    ) -> DispatchRenderBundleEncoder {
        let recorder = Recorder::silent(device.driver());
        DispatchRenderBundleEncoder::custom(Self {
            validation: ValidationEncoder {
                raw: device.raw.create_render_bundle_encoder(desc),
                recording: Recording::new(recorder, device.log_groups.start, None),
            },
            commands: Vec::new(),
        })
    }

    fn push(&mut self, command: Command) {
        run!(&command, self.validation);
        self.commands.push(command);
    }
}

impl RenderBundleEncoderInterface for BundleEncoder {
    fn set_pipeline(&mut self, pipeline: &DispatchRenderPipeline) {
        self.push(Command::Pipeline(pipeline.clone()));
    }

    fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        self.push(Command::BindGroup(index, group.cloned(), offsets.into()));
    }

    fn set_index_buffer(
        &mut self,
        buffer: &DispatchBuffer,
        format: wgpu::IndexFormat,
        offset: u64,
        size: Option<SliceSize>,
    ) {
        self.push(Command::IndexBuffer(buffer.clone(), format, offset, size));
    }

    fn set_vertex_buffer(&mut self, slot: u32, buffer: Option<&DispatchBuffer>, offset: u64, size: Option<SliceSize>) {
        self.push(Command::VertexBuffer(slot, buffer.cloned(), offset, size));
    }

    fn set_immediates(&mut self, offset: u32, data: &[u8]) {
        self.push(Command::Immediates(offset, data.into()));
    }

    fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        self.push(Command::Draw(Draw::Direct(vertices, instances)));
    }

    fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        self.push(Command::Draw(Draw::Indexed(indices, base_vertex, instances)));
    }

    fn draw_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
        self.push(Command::Draw(Draw::Indirect(buffer.clone(), offset)));
    }

    fn draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
        self.push(Command::Draw(Draw::IndexedIndirect(buffer.clone(), offset)));
    }

    fn finish(self, desc: &wgpu::RenderBundleDescriptor<'_>) -> DispatchRenderBundle {
        let logs =
            (self.commands.iter().filter_map(Command::known_pipeline)).any(|pipeline| pipeline.group().is_some());
        DispatchRenderBundle::custom(Bundle {
            raw: handles::finish_bundle(self.validation.raw, desc).filter(|_| !logs),
            commands: self.commands,
        })
    }

    fn finish_boxed(self: Box<Self>, desc: &wgpu::RenderBundleDescriptor<'_>) -> DispatchRenderBundle {
        self.finish(desc)
    }

    since_31! {
        fn insert_debug_marker(&mut self, label: &str) {
            self.validation.raw.insert_debug_marker(label);
        }

        fn push_debug_group(&mut self, label: &str) {
            self.validation.raw.push_debug_group(label);
        }

        fn pop_debug_group(&mut self) {
            self.validation.raw.pop_debug_group();
        }
    }
}

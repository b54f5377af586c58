//! The log as bytes, for a host that is not wgpu.

use std::sync::Arc;

use super::buffer::spare_words;
use super::pipeline::needs_shadow;
use crate::instrument::Instrumented;
use crate::options::Options;
use crate::record::decode::{self, Tally};
use crate::record::wire::{self, Header, Layout, StageConfig};
use crate::record::{Log, Pass, PassKind, Pipeline, Shader, Stage, words};

/// One shader's log buffer, for any WebGPU host.
///
/// Make a zeroed storage buffer of [`size`](Self::size) bytes, write [`start`](Self::start) at its
/// start, and bind all of it at [`Instrumented::binding`]. Run one dispatch or draw, read the buffer
/// back, and [`decode`](Self::decode) it.
#[derive(Clone, Debug)]
pub struct RawLog {
    shader: Arc<Shader>,
    layout: Layout,
    start: Vec<u8>,
    kind: PassKind,
}

impl RawLog {
    /// The buffer for one entry point of `shader`, or for a vertex and a fragment one. `stage` is any of theirs.
    pub fn new(shader: &Instrumented, stage: Stage, options: &Options) -> Self {
        let shader = shader.shader().clone();
        let layout = Layout {
            slots: 1,
            slot_stride: wire::LEAST_SLOT_STRIDE,
            sites: shader.sites().len() as u32,
            record_words: options.log_words(),
            spare_words: spare_words(&shader).min(wire::MAX_LOG_BYTES / 4) as u32,
            // With the default `log_size`, the buffer must stay within WebGPU's default limits.
            shadow_words: if needs_shadow(&shader) {
                options.shadow_words().min(options.log_words().max(1 << 18) / 2)
            } else {
                0
            },
        };
        let (kind, stages) = match stage {
            Stage::Compute => (PassKind::Compute, &[Stage::Compute][..]),
            _ => (PassKind::Render, &[Stage::Vertex, Stage::Fragment][..]),
        };
        let level = shader.files().find_map(|file| options.lowest_level(file.name()));
        let stages: Vec<_> = stages.iter().map(|&stage| StageConfig { stage, first_site: 0, level }).collect();
        let start = bytemuck::cast_slice(&layout.slot_words(0, &stages, &options.filter, Default::default())).to_vec();
        Self { shader, layout, start, kind }
    }

    /// The size of the buffer.
    pub fn size(&self) -> u64 {
        self.layout.binding_size()
    }

    /// The bytes that the buffer starts with. They hold the filters.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// The records in the buffer. Bytes that are missing or damaged are reported in [`Log::notes`].
    pub fn decode(&self, buffer: &[u8]) -> Log {
        let part = |bytes: std::ops::Range<u64>| {
            let clip = |offset: u64| offset.min(buffer.len() as u64 & !3) as usize;
            &buffer[clip(bytes.start)..clip(bytes.end)]
        };
        let (layout, mut log) = (self.layout, Log::default());
        if (buffer.len() as u64) < layout.counter_offset(layout.sites) {
            log.note(format!("the log is damaged: it has {} of its {} bytes", buffer.len(), self.size()));
            return log;
        }
        let header: Header = bytemuck::pod_read_unaligned(part(layout.header_offset()..layout.counter_offset(0)));
        let areas =
            layout.unread(&Header::default(), &header).map(|area| (words::joined(&[part(area.bytes)]), area.starts));
        let pipeline = Arc::new(Pipeline { label: None, shaders: [0, 1].map(|_| Some(self.shader.clone())) });
        let (records, kept_words) = decode::records(areas, |slot| (slot == 0).then(|| pipeline.clone()), &mut log);

        let mut tally = Tally::default();
        tally.add(
            &self.shader,
            part(layout.counter_offset(0)..layout.counter_offset(layout.sites)),
            &records,
            0,
            &mut log,
        );
        log.dropped.iter_mut().for_each(|dropped| dropped.enough_bytes = tally.enough_bytes(&header, kept_words));
        let commands = records.into_iter().map(|records| records.command).collect();
        log.passes.push(Pass {
            kind: self.kind,
            instrumented: true,
            pipelines: vec![pipeline],
            commands,
            ..Pass::default()
        });
        log
    }
}

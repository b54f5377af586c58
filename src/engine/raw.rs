//! The log as bytes, for a host that is not wgpu.

use std::sync::Arc;

use crate::record::wire::{self, Header, Layout, Seat};
use crate::record::words::joined;
use crate::record::{Log, Origin, Pass, PassKind, Pipeline, Shader, Sheet, Stage};
use crate::{Instrumented, Options};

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
            slot_stride: wire::SLOT_BYTES as u32,
            sites: shader.sites().len() as u32,
            record_words: options.log_words(),
            spare_words: wire::spare_words(&shader).min(wire::MAX_LOG_BYTES / 4) as u32,
        };
        let (kind, stages) = match stage {
            Stage::Compute => (PassKind::Compute, &[Stage::Compute][..]),
            _ => (PassKind::Render, &[Stage::Vertex, Stage::Fragment][..]),
        };
        let level = options.lowest_level(shader.name());
        let seats: Vec<_> = stages.iter().map(|&stage| Seat { stage, first_site: 0, level }).collect();
        let start = bytemuck::cast_slice(&layout.slot_words(0, &seats, &options.filter)).to_vec();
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
        let words = |bytes: std::ops::Range<u64>| -> Vec<u32> {
            let clip = |offset: u64| offset.min(buffer.len() as u64 & !3) as usize;
            joined(&[&buffer[clip(bytes.start)..clip(bytes.end)]])
        };
        let counters = words(self.layout.header_offset()..self.layout.counter_offset(self.layout.sites));
        let mut log = Log::default();
        match counters.split_first_chunk::<{ wire::HEADER_WORDS }>() {
            Some((header, counters)) if counters.len() == self.shader.sites().len() * wire::WORDS_PER_SITE => {
                let header: Header = bytemuck::cast(*header);
                let pipeline = Arc::new(Pipeline { label: None, shaders: [0, 1].map(|_| Some(self.shader.clone())) });
                let sheet = Sheet {
                    passes: vec![Pass {
                        kind: self.kind,
                        instrumented: true,
                        pipelines: vec![pipeline.clone()],
                        ..Pass::default()
                    }],
                    areas: self
                        .layout
                        .unread(&Header::default(), &header)
                        .map(|unread| (words(unread.bytes), unread.starts)),
                    counters: vec![(&self.shader, counters)],
                    headers: [Header::default(), header],
                    hung_slots: Vec::new(),
                };
                log =
                    sheet.decode(|slot| (slot == 0).then(|| Origin { pass: 0, index: 0, pipeline: pipeline.clone() }));
            }
            _ => log.note(format!("the log is damaged: it has {} of its {} bytes", buffer.len(), self.size())),
        }
        log
    }
}

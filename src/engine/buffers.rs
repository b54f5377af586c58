//! The pool of log buffers: which one a pass writes to, and how large the next one is.

use std::sync::Arc;

use super::buffer::{LogBuffer, MAX_SHADER_SPARE_WORDS, Shortage, SlotRun};
use super::facts::Limits;
use super::ops::{BufferId, Ops};
use super::pass::EncodedPass;
use super::pipeline::PipelineInfo;
use crate::record::shadow;
use crate::record::wire::{self, Layout, StageConfig};

/// Past this many buffers, passes go on writing to one that is being read.
const USUAL_BUFFERS: usize = 3;
/// Past this many, they do so even when it is half full.
const MOST_BUFFERS: usize = 6;

/// The bounds within which the areas beside the records grow. They leave room for the default
/// `log_size` on a device with default limits.
const MAX_SLOT_BYTES: u32 = 16 << 20;
const MAX_COUNTERS: u32 = 1 << 20;
const MAX_SPARE_WORDS: u64 = 2 * MAX_SHADER_SPARE_WORDS;

pub(super) struct LogBuffers {
    limits: Limits,
    /// Passes write to the last.
    buffers: Vec<LogBuffer>,
    /// The layout of the next buffer, but for its records.
    layout: Layout,
}

impl LogBuffers {
    pub fn new(limits: Limits, log_words: u32) -> Self {
        Self { limits, buffers: Vec::new(), layout: first_layout(&limits, log_words) }
    }

    /// A buffer that some pass has a claim on.
    pub fn get(&mut self, id: BufferId) -> &mut LogBuffer {
        self.buffers.iter_mut().rfind(|buffer| buffer.id == id).expect("a buffer stays while it has users")
    }

    pub fn release(&mut self, pass: &EncodedPass) {
        pass.claims.iter().for_each(|claim| self.get(claim.buffer).users -= 1);
    }

    /// The next slots for `pipeline` in `pass`.
    pub fn take(&mut self, ops: &mut Ops, pass: &mut EncodedPass, pipeline: &Arc<PipelineInfo>) -> SlotRun {
        let claim = pass.claims.iter().rposition(|claim| claim.pipeline.id == pipeline.id);
        if let Some(run) = claim.and_then(|claim| self.get(pass.claims[claim].buffer).next_run(ops, pass, claim)) {
            return run;
        }
        let (log_words, version) = (pass.settings.options.log_words(), pass.settings.version);
        if pipeline.has_shadow() {
            self.layout.shadow_words = pass.settings.options.shadow_words();
        }
        let layout = fitted(self.layout, &self.limits, log_words);
        let is_open = self.buffers.last().is_some_and(|last| !last.is_sealed && last.layout == layout);
        if !is_open && !self.reuse(ops, layout, version) && !self.must_share(layout) {
            self.buffers.push(LogBuffer::new(ops, layout));
        }
        // A claim that could not be extended is in a buffer that has no slots, which would otherwise
        // hand out the pipeline's spare lanes one by one.
        let mut is_full = claim.map(|claim| pass.claims[claim].buffer) == self.buffers.last().map(|last| last.id);
        loop {
            let last = self.buffers.last_mut().expect("one was found or made");
            let claimed = if is_full { Err(Shortage::Slots) } else { last.claim(ops, pass, pipeline) };
            let shortage = match claimed {
                Ok(run) => return run,
                Err(shortage) => shortage,
            };
            (last.is_spoilt, is_full) = (true, false);
            if last.is_too_small() {
                self.grow(shortage);
            }
            let layout = fitted(self.layout, &self.limits, log_words);
            if !self.reuse(ops, layout, version) {
                self.buffers.push(LogBuffer::new(ops, layout));
            }
        }
    }

    /// Makes an unused buffer the current one, if there is any, and frees those that are of no more use.
    fn reuse(&mut self, ops: &mut Ops, layout: Layout, options_version: u64) -> bool {
        let mut kept = 0;
        self.buffers.retain(|buffer| {
            if buffer.users == 0 {
                if buffer.layout != layout || buffer.seen.keys > shadow::SPENT_KEYS || kept == MOST_BUFFERS {
                    ops.destroy_buffer(buffer.id);
                    return false;
                }
                kept += 1;
            }
            true
        });
        let Some(unused) = self.buffers.iter().rposition(|buffer| buffer.users == 0) else { return false };
        let mut buffer = self.buffers.remove(unused);
        buffer.reset(ops, options_version);
        self.buffers.push(buffer);
        true
    }

    fn must_share(&self, layout: Layout) -> bool {
        let Some(last) = self.buffers.last().filter(|last| last.layout == layout) else { return false };
        let [records, spare] = last.seen.cursors;
        let half_full =
            records > layout.record_words / 2 || spare > layout.spare_words / 2 || last.seen.keys > shadow::SPENT_KEYS;
        self.buffers.len() >= if half_full { MOST_BUFFERS } else { USUAL_BUFFERS }
    }

    fn grow(&mut self, shortage: Shortage) {
        let layout = &mut self.layout;
        match shortage {
            Shortage::Slots => layout.slots = (4 * layout.slots).min(MAX_SLOT_BYTES / layout.slot_stride),
            Shortage::Counters(lane) => layout.sites = (4 * layout.sites).min(MAX_COUNTERS).max(lane),
            Shortage::SpareWords(needed) => layout.spare_words = (2 * needed).min(MAX_SPARE_WORDS) as u32,
        }
    }
}

fn first_layout(limits: &Limits, log_words: u32) -> Layout {
    // A new buffer costs a whole log, so a large log starts with room to spare.
    let (share, slot_stride) = ((log_words / 16).clamp(1 << 14, 1 << 20), limits.slot_stride());
    Layout {
        slots: 4 * share / slot_stride,
        slot_stride,
        sites: share / 8,
        record_words: 0,
        spare_words: share,
        shadow_words: 0,
    }
}

/// `layout` with as much of `log_words` and of its shadow as the device can bind. The shadow may keep a quarter.
fn fitted(layout: Layout, limits: &Limits, log_words: u32) -> Layout {
    let (wanted_shadow, layout) = (u64::from(layout.shadow_words), Layout { shadow_words: 0, ..layout });
    let room = (limits.storage_binding_size.saturating_sub(layout.binding_size()))
        .min(limits.buffer_size.saturating_sub(layout.buffer_size()));
    let words = room / 16 * 4;
    let records = u64::from(log_words).min(words - wanted_shadow.min(words / 4));
    Layout { record_words: records as u32, shadow_words: wanted_shadow.min(words - records) as u32, ..layout }
}

/// The largest `log_size` that a device with these limits would honour, in whole mebibytes.
pub(super) fn largest_log_bytes(limits: &Limits) -> u64 {
    let words = (wire::MAX_LOG_BYTES / 4) as u32;
    (4 * u64::from(fitted(first_layout(limits, words), limits, words).record_words)) >> 20 << 20
}

/// The size and the first words of a buffer in which `pipeline` prints nothing. It is never read.
pub fn silent_log(pipeline: &PipelineInfo) -> (u64, Vec<u32>) {
    let slot_stride = wire::LEAST_SLOT_STRIDE;
    let layout =
        Layout { slots: 1, slot_stride, sites: pipeline.sites(), record_words: 0, spare_words: 0, shadow_words: 0 };
    let stages = pipeline.shaders.iter().flat_map(|(_, stages)| stages);
    let stages: Vec<_> = stages.map(|&stage| StageConfig { stage, first_site: 0, level: None }).collect();
    (layout.binding_size(), layout.slot_words(0, &stages, &Default::default(), Default::default()).into())
}

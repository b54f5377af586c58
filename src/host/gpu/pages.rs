//! The pool of log buffers: which one a pass writes to, and how large the next one is.

use std::sync::Arc;

use super::Gpu;
use super::page::{Page, Run, Shortage};
use crate::host::pipeline::Pipeline;
use crate::record::wire::{self, Layout};
use crate::{Options, wgpu};

/// Past this many pages, passes go on writing to one that is being read.
const USUAL_PAGES: usize = 3;
/// Past this many, they do so even when it is half full.
const MOST_PAGES: usize = 6;

/// The bounds within which the areas beside the records grow. They leave room for the default
/// `log_size` on a device with default limits.
const MAX_SLOT_BYTES: u32 = 16 << 20;
const MAX_SITES: u32 = 1 << 20;
const MAX_SPARE_WORDS: u32 = 8 << 20;
pub(super) const MAX_SHADER_SPARE_WORDS: u64 = MAX_SPARE_WORDS as u64 / 2;

pub(crate) struct Pages {
    /// Passes write to the last.
    pages: Vec<Arc<Page>>,
    /// The layout of the next page, but for its records.
    layout: Layout,
}

impl Pages {
    pub fn new(limits: &wgpu::Limits, options: &Options) -> Self {
        let slot_stride = slot_stride(limits);
        // A new page costs a whole log, so a large log starts with room to spare.
        let share = (options.log_words() / 16).clamp(1 << 14, 1 << 20);
        let slots = 4 * share / slot_stride;
        Self {
            pages: Vec::new(),
            layout: Layout { slots, slot_stride, sites: 2048, record_words: 0, spare_words: share },
        }
    }

    /// Takes from 1 to `wanted` slots for `pipeline`.
    pub fn take(&mut self, gpu: &Gpu, options: &Arc<Options>, pipeline: &Arc<Pipeline>, wanted: u32) -> Run {
        let layout = self.next_layout(&gpu.limits, options);
        if self.pages.last().is_some_and(|page| page.state.lock().sealed || page.layout != layout)
            && !self.reuse(gpu, options, layout)
            && !self.must_share(layout)
        {
            self.pages.push(Arc::new(Page::new(gpu, layout)));
        }
        loop {
            if let Some(page) = self.pages.last() {
                match page.take(gpu, options, pipeline, wanted) {
                    Ok(run) => return run,
                    Err(shortage) => self.grow(shortage),
                }
            }
            let layout = self.next_layout(&gpu.limits, options);
            if self.reuse(gpu, options, layout) {
                // What it keeps for other pipelines could leave it as short as the last.
                self.pages.last().inspect(|page| page.state.lock().seating = Default::default());
            } else {
                self.pages.push(Arc::new(Page::new(gpu, layout)));
            }
        }
    }

    /// Makes an idle page the current one, if there is any.
    fn reuse(&mut self, gpu: &Gpu, options: &Arc<Options>, layout: Layout) -> bool {
        let mut kept = 0;
        self.pages.retain(|page| {
            let useful = is_idle(page) && page.layout == layout && kept < MOST_PAGES;
            kept += usize::from(useful);
            useful || !is_idle(page)
        });
        let Some(idle) = self.pages.iter().rposition(is_idle) else { return false };
        let page = self.pages.remove(idle);
        page.reset(gpu, options);
        self.pages.push(page);
        true
    }

    fn must_share(&self, layout: Layout) -> bool {
        let Some(page) = self.pages.last().filter(|page| page.layout == layout) else { return false };
        let [records, spare] = page.state.lock().seen.cursors;
        let half_full = records > layout.record_words / 2 || spare > layout.spare_words / 2;
        self.pages.len() >= if half_full { MOST_PAGES } else { USUAL_PAGES }
    }

    fn grow(&mut self, shortage: Shortage) {
        // What fills an idle page is passes that were never submitted, which is no reason to grow.
        if matches!(shortage, Shortage::Slots) && self.pages.last().is_some_and(is_idle) {
            return;
        }
        let layout = &mut self.layout;
        match shortage {
            Shortage::Slots => layout.slots = (4 * layout.slots).min(MAX_SLOT_BYTES / layout.slot_stride),
            Shortage::Sites(needed) => layout.sites = (2 * needed).min(MAX_SITES.max(needed)).max(layout.sites),
            Shortage::SpareWords(needed) => layout.spare_words = (2 * needed).min(MAX_SPARE_WORDS.into()) as u32,
        }
    }

    /// The next page's layout, with as much of `log_size` as the device can bind.
    pub fn next_layout(&self, limits: &wgpu::Limits, options: &Options) -> Layout {
        let room = (limits.max_storage_buffer_binding_size.saturating_sub(self.layout.binding_size()))
            .min(limits.max_buffer_size.saturating_sub(self.layout.buffer_size()));
        Layout { record_words: u64::from(options.log_words()).min(room / 16 * 4) as u32, ..self.layout }
    }
}

pub(in crate::host) fn slot_stride(limits: &wgpu::Limits) -> u32 {
    limits.min_storage_buffer_offset_alignment.max(wire::SLOT_BYTES as u32)
}

/// Passes and snapshots hold their pages, so one that nobody holds has been read to its end.
fn is_idle(page: &Arc<Page>) -> bool {
    Arc::strong_count(page) == 1
}

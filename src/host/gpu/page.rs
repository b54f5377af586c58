//! One log buffer, and who has which of its slots and site counters.
//!
//! A page is only appended to until nobody holds it, so whatever a snapshot found in it is still
//! there for a later copy.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Gpu, OwnBuffer};
use crate::host::pipeline::{Access, Addressing, Pipeline};
use crate::record::Shader;
use crate::record::wire::{self, Header, Layout, Seat};
use crate::{Options, wgpu};

/// The fewest slots worth a write to the queue.
const FIRST_BLOCK: u32 = 4;

pub(crate) struct Page {
    pub buffer: OwnBuffer,
    pub layout: Layout,
    pub state: Mutex<PageState>,
}

#[derive(Default)]
pub(crate) struct PageState {
    /// The header at the last snapshot that has come back.
    pub seen: Header,
    /// Whether a snapshot has been taken, so that later passes belong in another page.
    pub sealed: bool,
    /// Whether a loop has run away, so that some slots are flagged.
    pub hung: bool,
    pub seating: Seating,
}

/// What outlives a reset, so that a steady program writes no slots and makes no bind groups.
#[derive(Default)]
pub(crate) struct Seating {
    pub slots_used: u32,
    /// Each shader, with the counter of its first site.
    pub shaders: Vec<(Arc<Shader>, u32)>,
    spare_promised: u64,
    sites_used: u32,
    lanes: FxHashMap<usize, Lane>,
    /// The settings with which the lanes' slots were written.
    options: Option<Arc<Options>>,
    /// Whether some slots belong to no lane any more.
    has_waste: bool,
}

/// The slots of one pipeline.
struct Lane {
    pipeline: Weak<Pipeline>,
    seats: Vec<Seat>,
    /// The one bind group that serves every slot, unless each has its own.
    shared: Option<wgpu::BindGroup>,
    blocks: Vec<Arc<Block>>,
    /// The first block with free slots, and how many of its slots are taken.
    cursor: (usize, u32),
}

/// Neighbouring slots that were written together.
struct Block {
    slots: Range<u32>,
    /// A bind group for each slot, where the lane has no shared one.
    bind_groups: Box<[OnceLock<wgpu::BindGroup>]>,
}

/// Slots that one pass may use without asking again.
pub(crate) struct Run {
    pub page: Arc<Page>,
    pub slots: Range<u32>,
    shared: Option<wgpu::BindGroup>,
    block: Arc<Block>,
}

/// What a page had too little of.
#[derive(Clone, Copy)]
pub(super) enum Shortage {
    Slots,
    Sites(u32),
    SpareWords(u64),
}

impl Run {
    #[inline]
    pub fn bind_group(&self, gpu: &Gpu, access: &Access, slot: u32) -> &wgpu::BindGroup {
        self.shared.as_ref().unwrap_or_else(|| {
            let cached = &self.block.bind_groups[(slot - self.block.slots.start) as usize];
            cached.get_or_init(|| self.page.bind_group(gpu, access, slot))
        })
    }
}

impl Page {
    pub fn new(gpu: &Gpu, layout: Layout) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.buffer("wgsl-dbg log", layout.buffer_size(), usage);
        // wgpu clears unwritten bytes in the first submission that uses them, and that clear would erase
        // any slot that another thread writes while the submission is being put together.
        gpu.write(&buffer, 0, &vec![0; layout.header_offset() as usize]);
        Self { buffer, layout, state: Mutex::default() }
    }

    /// What a dispatch or draw with this slot binds.
    pub fn window(&self, slot: u32) -> wgpu::BufferBinding<'_> {
        let (offset, size) = (self.layout.slot_offset(slot), NonZeroU64::new(self.layout.binding_size()));
        wgpu::BufferBinding { buffer: &self.buffer, offset, size }
    }

    pub fn bind_group(&self, gpu: &Gpu, access: &Access, slot: u32) -> wgpu::BindGroup {
        let resource = wgpu::BindingResource::Buffer(self.window(slot));
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgsl-dbg log (alone in its group; otherwise use bind_log_with)"),
            layout: &access.layout,
            entries: &[wgpu::BindGroupEntry { binding: access.binding.binding, resource }],
        })
    }

    /// Empties a page that nobody holds, or all but a thousandth of it. Its last snapshot has cleared the site counters.
    pub(super) fn reset(&self, gpu: &Gpu, options: &Arc<Options>) {
        let state = &mut *self.state.lock();
        let PageState { seen, hung, mut seating, .. } = std::mem::take(state);
        // For a few messages, the write would cost as much as the rest of the read.
        let little = seen.cursors[0].min(self.layout.record_words / 1024);
        if seen == (Header { cursors: [little, 0], ..Header::default() }) {
            state.seen = seen;
        } else {
            gpu.write(&self.buffer, self.layout.header_offset(), bytemuck::bytes_of(&Header::default()));
        }
        seating.adopt(options);
        if !hung && !seating.has_waste && seating.lanes.values().all(|lane| lane.pipeline.strong_count() > 0) {
            seating.lanes.values_mut().for_each(|lane| lane.cursor = (0, 0));
            state.seating = seating;
        }
    }

    /// Takes from 1 to `wanted` slots for `pipeline`.
    pub(super) fn take(
        self: &Arc<Self>,
        gpu: &Gpu,
        options: &Arc<Options>,
        pipeline: &Arc<Pipeline>,
        wanted: u32,
    ) -> Result<Run, Shortage> {
        let seating = &mut self.state.lock().seating;
        seating.adopt(options);
        // A lane's `Weak` keeps the address from being used again.
        let key = Arc::as_ptr(pipeline).addr();
        let mut lane = match seating.lanes.remove(&key) {
            Some(lane) => lane,
            None => self.open_lane(seating, options, pipeline)?,
        };
        if lane.cursor.0 == lane.blocks.len() {
            let owned = lane.blocks.iter().map(|block| block.slots.len() as u32).sum();
            let count = wanted.max(owned).max(FIRST_BLOCK).min(self.layout.slots - seating.slots_used);
            if count > 0 {
                let slots = seating.slots_used..seating.slots_used + count;
                seating.slots_used = slots.end;
                lane.shared = lane.shared.take().or_else(|| self.shared_group(gpu, pipeline, slots.start));
                lane.blocks.push(Arc::new(self.write_block(gpu, options, &lane, slots)));
            }
        }
        let run = lane.next_run(self, wanted);
        seating.lanes.insert(key, lane);
        run.ok_or(Shortage::Slots)
    }

    fn shared_group(&self, gpu: &Gpu, pipeline: &Pipeline, first_slot: u32) -> Option<wgpu::BindGroup> {
        let access = pipeline.access.as_ref()?;
        match access.addressing {
            Addressing::Offset => Some(self.bind_group(gpu, access, 0)),
            Addressing::Immediate => Some(self.bind_group(gpu, access, first_slot)),
            Addressing::BindGroup => None,
        }
    }

    fn open_lane(&self, seating: &mut Seating, options: &Options, pipeline: &Arc<Pipeline>) -> Result<Lane, Shortage> {
        let seat = |(stage, shader): &(_, Arc<Shader>)| {
            let first_site = seating.first_site(&self.layout, shader)?;
            Ok(Seat { stage: *stage, first_site, level: options.lowest_level(shader.name()) })
        };
        let seats = pipeline.shaders.iter().map(seat).collect::<Result<_, _>>()?;
        Ok(Lane { pipeline: Arc::downgrade(pipeline), seats, shared: None, blocks: Vec::new(), cursor: (0, 0) })
    }

    fn write_block(&self, gpu: &Gpu, options: &Options, lane: &Lane, slots: Range<u32>) -> Block {
        let stride = self.layout.slot_stride as usize / 4;
        let mut words = vec![0; slots.len() * stride];
        for (slot, words) in slots.clone().zip(words.chunks_exact_mut(stride)) {
            words[..wire::SLOT_WORDS].copy_from_slice(&self.layout.slot_words(slot, &lane.seats, &options.filter));
        }
        gpu.write(&self.buffer, self.layout.slot_offset(slots.start), bytemuck::cast_slice(&words));
        let bind_groups = if lane.shared.is_some() { 0 } else { slots.len() };
        Block { slots, bind_groups: vec![OnceLock::new(); bind_groups].into() }
    }
}

impl Lane {
    fn next_run(&mut self, page: &Arc<Page>, wanted: u32) -> Option<Run> {
        let (index, taken) = self.cursor;
        let block = self.blocks.get(index)?.clone();
        let start = block.slots.start + taken;
        let end = block.slots.end.min(start + wanted);
        self.cursor = if end == block.slots.end { (index + 1, 0) } else { (index, end - block.slots.start) };
        Some(Run { page: page.clone(), slots: start..end, shared: self.shared.clone(), block })
    }
}

impl Seating {
    /// Gives up the slots that were written with other settings.
    fn adopt(&mut self, options: &Arc<Options>) {
        if !self.options.as_ref().is_some_and(|old| Arc::ptr_eq(old, options)) {
            self.options = Some(options.clone());
            self.has_waste = self.slots_used > 0;
            self.lanes.clear();
        }
    }

    fn first_site(&mut self, layout: &Layout, shader: &Arc<Shader>) -> Result<u32, Shortage> {
        if let Some((_, first)) = self.shaders.iter().find(|(seated, _)| Arc::ptr_eq(seated, shader)) {
            return Ok(*first);
        }
        let sites_used = self.sites_used + shader.sites().len() as u32;
        // A shader that wants more than a page can have shares what there is among its sites.
        let spare_promised = self.spare_promised + wire::spare_words(shader).min(super::pages::MAX_SHADER_SPARE_WORDS);
        if sites_used > layout.sites {
            return Err(Shortage::Sites(sites_used));
        }
        if spare_promised > u64::from(layout.spare_words) {
            return Err(Shortage::SpareWords(spare_promised));
        }
        let first = std::mem::replace(&mut self.sites_used, sites_used);
        self.spare_promised = spare_promised;
        self.shaders.push((shader.clone(), first));
        Ok(first)
    }
}

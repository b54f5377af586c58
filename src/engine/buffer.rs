//! One log buffer, and who has which of its slots and site counters.
//!
//! Each pass gets a *lane* for each pipeline that it runs: site counters of its own, so that counts and
//! examples belong to the pass, and *blocks* of slots that point at them. Lanes outlive a reset, so a
//! program that does the same in every frame writes no slots and makes no bind groups.
//!
//! A buffer is only appended to until nobody uses it, so what one fetch found is still there for the next.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ops::{BufferId, BufferUse, Op, Ops};
use super::pass::{Claim, EncodedPass};
use super::pipeline::PipelineInfo;
use crate::record::shadow;
use crate::record::wire::{self, Header, Layout, StageConfig};
use crate::record::{Kind, Pipeline, Shader, Site};

/// A shader that wants more spare words than this shares them among its sites.
pub(super) const MAX_SHADER_SPARE_WORDS: u64 = 4 << 20;
/// The fewest slots worth a write to the queue, once a pass has shown that it needs more than one.
const LEAST_BLOCK: u32 = 8;
/// The most lanes that are made ahead of need, in one write.
const MOST_NEW_LANES: u32 = 256;
/// The resets for which a pipeline's lanes may go unused before they are given up.
const IDLE_RESETS: u64 = 64;

/// Slots for one pipeline in one pass, to be used in order.
pub struct SlotRun {
    /// For [`EncodedPass::add_command`].
    pub claim: usize,
    pub buffer: BufferId,
    pub slots: Range<u32>,
    /// The first slot of the lane. It differs from the others only in its number and its hung flag.
    pub first_of_lane: u32,
    /// A slot is bound at its number times `slot_stride`, with a size of `binding_size`.
    pub slot_stride: u32,
    pub binding_size: u64,
}

/// Neighbouring slots of one lane.
#[derive(Clone)]
pub(super) struct Block {
    pub slots: Range<u32>,
    pub lane: u32,
    /// How many slots the lane has before these.
    pub earlier_slots: u32,
    pub pipeline: Arc<Pipeline>,
}

struct Lane {
    first_counter: u32,
    blocks: Vec<Range<u32>>,
}

/// All that decides what a slot holds, other than its lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LaneKind {
    pipeline: u64,
    options_version: u64,
    prints: bool,
}

#[derive(Default)]
struct LanePool {
    lanes: Vec<u32>,
    /// How many of them passes have claimed since the last reset.
    taken: usize,
    last_used: u64,
}

/// How the slots, counters and spare words are shared out.
#[derive(Default)]
struct Allotment {
    lanes: Vec<Lane>,
    pools: FxHashMap<LaneKind, LanePool>,
    /// In the order of their slots. A decoder holds a copy while more are added.
    blocks: Arc<Vec<Block>>,
    counters_used: u32,
    /// The shaders for whose examples the spare area has room.
    shaders: Vec<Arc<Shader>>,
    spare_promised: u64,
    /// The resets that it has been through.
    age: u64,
}

/// What a buffer had too little of.
#[derive(Clone, Copy)]
pub(super) enum Shortage {
    Slots,
    /// For a lane of so many.
    Counters(u32),
    /// For so many in all.
    SpareWords(u64),
}

pub(super) struct LogBuffer {
    pub id: BufferId,
    pub layout: Layout,
    /// The claims on it, by passes that have yet to be read or discarded.
    pub users: usize,
    /// The furthest that any fetch has found the header.
    pub seen: Header,
    /// Whether a read has looked at it, so that later passes belong in another buffer.
    pub is_sealed: bool,
    /// Whether some site counter is not zero.
    pub has_counts: bool,
    /// Whether the next reset must share the slots out anew: some are flagged as hung, or they ran out.
    pub is_spoilt: bool,
    allotment: Allotment,
}

impl LogBuffer {
    pub fn new(ops: &mut Ops, layout: Layout) -> Self {
        let id = ops.create_buffer(layout.buffer_size(), BufferUse::Log);
        // wgpu clears unwritten bytes in the first submission that uses them, and that clear would erase
        // any slot that another thread writes while the submission is being put together.
        ops.write(id, 0, vec![0; layout.header_offset() as usize / 4]);
        let (seen, allotment) = Default::default();
        Self { id, layout, users: 0, seen, is_sealed: false, has_counts: false, is_spoilt: false, allotment }
    }

    pub fn blocks(&self) -> &Arc<Vec<Block>> {
        &self.allotment.blocks
    }

    pub fn slots_used(&self) -> u32 {
        self.allotment.blocks.last().map_or(0, |block| block.slots.end)
    }

    /// Whether running out of room shows that the program needs more. Otherwise the room went to lanes
    /// of earlier frames, or to passes that were never submitted.
    pub fn is_too_small(&self) -> bool {
        self.slots_used() == 0 || self.allotment.age == 0 && self.users > 0
    }

    /// Makes an unused buffer ready for the passes of `options_version`.
    pub fn reset(&mut self, ops: &mut Ops, options_version: u64) {
        // For a few messages, the write would cost as much as the rest of the read. They stay, as seen.
        let little = self.seen.cursors[0].min(self.layout.record_words / 1024);
        let fresh = Header { keys: self.seen.keys, ..Header::default() };
        if self.has_counts || self.seen != (Header { cursors: [little, 0], ..fresh }) {
            let counters = if self.has_counts { self.allotment.counters_used as usize } else { 0 };
            ops.write(self.id, self.layout.header_offset(), vec![0; offset_of!(Header, keys) / 4]);
            if counters > 0 {
                ops.write(self.id, self.layout.counter_offset(0), vec![0; wire::WORDS_PER_SITE * counters]);
            }
            self.seen = fresh;
        }
        // Each slot's next dispatch must take keys of its own, and a workgroup that was dropped still owns a region.
        if self.layout.shadow_words > shadow::table_words(self.layout.slots) {
            ops.write(self.id, self.layout.shadow_offset(), vec![0; shadow::table_words(self.layout.slots) as usize]);
        }
        let allotment = &mut self.allotment;
        allotment.age += 1;
        let is_stale = |(kind, pool): (&LaneKind, &LanePool)| {
            kind.options_version != options_version || allotment.age - pool.last_used > IDLE_RESETS
        };
        if self.is_spoilt || allotment.pools.iter().any(is_stale) {
            *allotment = Allotment::default();
            ops.queue.push(Op::ForgetSlots { buffer: self.id });
        }
        allotment.pools.values_mut().for_each(|pool| pool.taken = 0);
        (self.is_sealed, self.has_counts, self.is_spoilt) = (false, false, false);
    }

    /// Gives `pass` a lane for `pipeline`, and the lane's first slot.
    pub fn claim(
        &mut self,
        ops: &mut Ops,
        pass: &mut EncodedPass,
        pipeline: &Arc<PipelineInfo>,
    ) -> Result<SlotRun, Shortage> {
        let kind = LaneKind { pipeline: pipeline.id, options_version: pass.settings.version, prints: pass.prints };
        let (made, taken) = self.allotment.pools.get(&kind).map_or((0, 0), |pool| (pool.lanes.len(), pool.taken));
        let wanted = (made as u32).clamp(1, MOST_NEW_LANES);
        let new = if taken == made { self.add_lanes(ops, pass, pipeline, wanted)? } else { 0..0 };

        let pool = self.allotment.pools.entry(kind).or_default();
        pool.lanes.extend(new);
        (pool.taken, pool.last_used) = (taken + 1, self.allotment.age);
        let lane = pool.lanes[taken];
        let first_counter = self.allotment.lanes[lane as usize].first_counter;
        self.users += 1;
        let (buffer, pipeline) = (self.id, pipeline.clone());
        pass.claims.push(Claim { buffer, lane, pipeline, first_counter, blocks: 0, commands: Vec::new() });
        self.next_run(ops, pass, pass.claims.len() - 1).ok_or(Shortage::Slots)
    }

    /// The next block of a lane that `pass` has claimed, unless the buffer is out of slots.
    pub fn next_run(&mut self, ops: &mut Ops, pass: &mut EncodedPass, claim: usize) -> Option<SlotRun> {
        let Claim { lane, blocks: taken, ref pipeline, .. } = pass.claims[claim];
        let blocks = &self.allotment.lanes[lane as usize].blocks;
        if taken == blocks.len() {
            let owned: u32 = blocks.iter().map(|block| block.len() as u32).sum();
            let count = owned.max(LEAST_BLOCK).min(self.layout.slots - self.slots_used());
            if count == 0 {
                return None;
            }
            self.add_blocks(ops, pass, pipeline, lane..lane + 1, count);
        }
        pass.claims[claim].blocks += 1;
        let blocks = &self.allotment.lanes[lane as usize].blocks;
        Some(SlotRun {
            claim,
            buffer: self.id,
            slots: blocks[taken].clone(),
            first_of_lane: blocks[0].start,
            slot_stride: self.layout.slot_stride,
            binding_size: self.layout.binding_size(),
        })
    }

    /// Makes from 1 to `wanted` lanes of one slot each.
    fn add_lanes(
        &mut self,
        ops: &mut Ops,
        pass: &EncodedPass,
        pipeline: &PipelineInfo,
        wanted: u32,
    ) -> Result<Range<u32>, Shortage> {
        let (sites, free_slots) = (pipeline.sites(), self.layout.slots - self.slots_used());
        let allotment = &mut self.allotment;
        let count = wanted.min(free_slots).min((self.layout.sites - allotment.counters_used) / sites.max(1));
        if count == 0 {
            return Err(if free_slots == 0 { Shortage::Slots } else { Shortage::Counters(sites) });
        }
        for (shader, _) in &pipeline.shaders {
            if !allotment.shaders.iter().any(|known| Arc::ptr_eq(known, shader)) {
                let promised = allotment.spare_promised + spare_words(shader).min(MAX_SHADER_SPARE_WORDS);
                if promised > u64::from(self.layout.spare_words) {
                    return Err(Shortage::SpareWords(promised));
                }
                allotment.spare_promised = promised;
                allotment.shaders.push(shader.clone());
            }
        }
        let first = allotment.lanes.len() as u32;
        for _ in 0..count {
            allotment.lanes.push(Lane { first_counter: allotment.counters_used, blocks: Vec::new() });
            allotment.counters_used += sites;
        }
        self.add_blocks(ops, pass, pipeline, first..first + count, 1);
        Ok(first..first + count)
    }

    /// Gives each of the `lanes` a block of `count` slots, and writes them all at once.
    fn add_blocks(
        &mut self,
        ops: &mut Ops,
        pass: &EncodedPass,
        pipeline: &PipelineInfo,
        lanes: Range<u32>,
        count: u32,
    ) {
        let (options, stride) = (&pass.settings.options, self.layout.slot_stride as usize / 4);
        let (offset, mut words) = (self.layout.slot_offset(self.slots_used()), Vec::new());
        for index in lanes {
            let slots = self.slots_used()..self.slots_used() + count;
            let lane = &mut self.allotment.lanes[index as usize];
            let mut stages = Vec::new();
            for (shader, of_shader, first_site) in pipeline.counters(lane.first_counter) {
                let level = shader.files().find_map(|file| options.lowest_level(file.name())).filter(|_| pass.prints);
                stages.extend(of_shader.iter().map(|&stage| StageConfig { stage, first_site, level }));
            }
            for slot in slots.clone() {
                words.extend(self.layout.slot_words(slot, &stages, &options.filter, pipeline.aliases));
                words.resize(words.len().next_multiple_of(stride), 0);
            }
            let earlier_slots = lane.blocks.iter().map(|block| block.len() as u32).sum();
            lane.blocks.push(slots.clone());
            let block = Block { slots, lane: index, earlier_slots, pipeline: pipeline.record.clone() };
            Arc::make_mut(&mut self.allotment.blocks).push(block);
        }
        ops.write(self.id, offset, words);
    }
}

/// The spare words with which every site of `shader` keeps its examples for one pass.
pub(super) fn spare_words(shader: &Shader) -> u64 {
    let words = |(index, site): (usize, &Site)| {
        let examples = match site.kind {
            Kind::Count | Kind::Note | Kind::Step => 0,
            kind if kind.is_failure() => wire::FAILURE_EXAMPLES,
            _ => wire::SPARE_EXAMPLES,
        };
        (examples * shader.fixed_words(index).unwrap_or(usize::MAX).min(wire::SMALL_RECORD_WORDS)) as u64
    };
    shader.sites().iter().enumerate().map(words).sum()
}

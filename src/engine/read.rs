//! One read: the fetches that bring back what some submissions logged, and their timestamps.
//!
//! The first fetch guesses how much there is. A second follows only for what it missed, so that one
//! message costs one round trip, and a large read costs what was logged.

use std::ops::Range;
use std::sync::Arc;

use super::buffer::{Block, LogBuffer};
use super::ops::{BufferId, FetchPlan, Staged};
use super::pass::{Claim, Submission};
use super::queries::QueryRead;
use super::staging::Staging;
use crate::record::Kind;
use crate::record::wire::{self, Header, Layout};

const COUNTER_BYTES: usize = 4 * wire::WORDS_PER_SITE;

/// A number of bytes in each of a buffer's two areas: the records, and the spare records.
pub(super) type AreaBytes = [u64; 2];

/// The least that is copied before the length is known.
const LEAST_GUESS: AreaBytes = [32 << 10, 2 << 10];

pub(super) struct Read {
    pub submissions: Vec<Submission>,
    pub buffers: Vec<BufferRead>,
    pub queries: QueryRead,
    pub first: Staging,
    pub second: SecondFetch,
}

pub(super) enum SecondFetch {
    /// The first has yet to be examined.
    Unknown,
    Needless,
    Planned(FetchPlan),
    Sent(Staging),
}

pub(super) fn claims(submissions: &[Submission]) -> impl Iterator<Item = &Claim> {
    submissions.iter().flat_map(|submission| &submission.passes).flat_map(|pass| &pass.claims)
}

/// The unread part of the records, or of the spare records.
#[derive(Default)]
pub(super) struct AreaRead {
    /// Where in the buffer the first fetch began to copy.
    from: u64,
    pub first: Staged,
    /// What the first fetch missed, in the second.
    pub second: Staged,
    /// See [`wire::Unread::starts`].
    pub starts: usize,
}

/// What one read takes from one log buffer.
pub(super) struct BufferRead {
    pub id: BufferId,
    pub layout: Layout,
    /// The counters of the passes that are being read, and of any between them.
    counters: Range<u32>,
    staged_header: Staged,
    staged_counters: Staged,
    pub areas: [AreaRead; 2],
    /// The rest is known once the first fetch has been examined.
    pub header: Header,
    /// The words of the records that earlier reads took.
    pub earlier_words: u32,
    pub blocks: Arc<Vec<Block>>,
    /// The slots, in the second fetch, if any may be flagged as hung.
    pub staged_slots: Staged,
}

impl BufferRead {
    /// Plans to copy the header, the `counters`, and as many records as there are likely to be.
    pub fn plan(buffer: &mut LogBuffer, counters: Range<u32>, expected: AreaBytes, plan: &mut FetchPlan) -> Self {
        let (id, layout) = (buffer.id, buffer.layout);
        buffer.is_sealed = true;
        let staged_header = plan.copy(id, layout.header_offset()..layout.counter_offset(0));
        let staged_counters = plan.copy(id, layout.counter_offset(counters.start)..layout.counter_offset(counters.end));
        let areas = [0, 1].map(|index| {
            let area = &layout.areas()[index];
            let from = (area.start + 4 * u64::from(buffer.seen.cursors[index])).min(area.end);
            let length = (expected[index] + expected[index] / 16).max(LEAST_GUESS[index]).next_multiple_of(4);
            AreaRead { from, first: plan.copy(id, from..area.end.min(from + length)), ..AreaRead::default() }
        });
        let (header, earlier_words, blocks, staged_slots) = Default::default();
        Self {
            id,
            layout,
            counters,
            staged_header,
            staged_counters,
            areas,
            header,
            earlier_words,
            blocks,
            staged_slots,
        }
    }

    /// The bytes of `count` site counters, in the first fetch.
    pub fn counters<'a>(&self, first_fetch: &'a [u8], first: u32, count: usize) -> &'a [u8] {
        let at = self.staged_counters.start + (first - self.counters.start) as usize * COUNTER_BYTES;
        &first_fetch[at..][..count * COUNTER_BYTES]
    }

    /// Whether a loop ran away in the pass that has this claim.
    pub fn has_hang(&self, first_fetch: &[u8], claim: &Claim) -> bool {
        claim.pipeline.counters(claim.first_counter).any(|(shader, _, first)| {
            let counters = self.counters(first_fetch, first, shader.sites().len()).chunks_exact(COUNTER_BYTES);
            counters.zip(shader.sites()).any(|(count, site)| site.kind == Kind::Hang && count != [0; COUNTER_BYTES])
        })
    }

    /// Looks at the first fetch, and plans to copy what it missed. Gives the bytes that were logged.
    pub fn examine(
        &mut self,
        buffer: &mut LogBuffer,
        submissions: &[Submission],
        first_fetch: &[u8],
        plan: &mut FetchPlan,
    ) -> AreaBytes {
        // Two threads may submit their fetches in the other order, so this header may be the older one.
        self.header = buffer.seen.furthest(bytemuck::pod_read_unaligned(&first_fetch[self.staged_header.clone()]));
        self.earlier_words = buffer.seen.cursors[0].min(self.layout.record_words);
        let unread = self.layout.unread(&std::mem::replace(&mut buffer.seen, self.header), &self.header);
        self.blocks = buffer.blocks().clone();

        if first_fetch[self.staged_counters.clone()].iter().fold(0, |any, byte| any | byte) != 0 {
            buffer.has_counts = true;
            if claims(submissions).any(|claim| claim.buffer == self.id && self.has_hang(first_fetch, claim)) {
                buffer.is_spoilt = true;
                self.staged_slots = plan.copy(self.id, 0..self.layout.slot_offset(buffer.slots_used()));
            }
        }
        [0, 1].map(|index| {
            let (area, Range { start, end }) = (&mut self.areas[index], unread[index].bytes.clone());
            let copied_to = area.from + area.first.len() as u64;
            let staged = |offset: u64| area.first.start + (offset.clamp(area.from, copied_to) - area.from) as usize;
            area.first = staged(start)..staged(end);
            area.second = plan.copy(self.id, start.max(copied_to)..end);
            area.starts = unread[index].starts;
            end - start
        })
    }
}

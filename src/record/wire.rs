//! The layout of the log buffer. `instrument/support/log.wgsl` is its other half.
//!
//! ```text
//! | slots | header | site counters | records | slack | spare records | slack | shadow | padding |
//! ```
//!
//! A dispatch or draw binds a window that starts at its own *slot*, which says who it is, who prints,
//! and how far away the shared areas are. A buffer is ready for use when its slots are written and
//! its header and site counters are zero.
//!
//! A record is `[site, stage and flags] [slot] [x] [y] [z] [unit]? [mark]? [values…]`, reserved by one
//! `atomicAdd`. It is kept if it *starts* inside its area, which is what the slack is for. A site
//! that finds the records full counts the call, and puts its first few in the spare area.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::shadow::{self, Aliases};
use super::{Filter, Level, Region, Stage};

pub const SLOT_WORDS: usize = size_of::<Slot>() / 4;
const SLOT_BYTES: u64 = SLOT_WORDS as u64 * 4;
/// A slot, and the [`shadow::Map`] that follows it.
pub const LEAST_SLOT_STRIDE: u32 = (size_of::<Slot>() + size_of::<shadow::Map>()) as u32;
/// The word of a slot that a shader sets when a loop runs away. The host clears it before reuse.
pub const SLOT_HUNG_WORD: usize = std::mem::offset_of!(Slot, hung) / 4;
/// A site's counter is 64 bits, low word first.
pub const WORDS_PER_SITE: usize = 2;

pub const RECORD_HEAD_WORDS: usize = 5;
pub const STAGE_SHIFT: u32 = 24;
pub const HAS_UNIT: u32 = 1 << 26;
pub const SIGNED_UNIT: u32 = 1 << 27;
/// The record is from an invocation that a filter chose. [`Slot::chosen`] holds this flag while any filter is set.
pub const CHOSEN: u32 = 1 << 28;
/// The record is from an invocation whose steps are recorded. `steps.rs` says what its other words then mean.
pub const STEPPED: u32 = 1 << 29;

/// Steps are written in chunks of this size, each of which fits in the slack.
pub const CHUNK_WORDS: usize = 1024;
pub const CHUNK_HEAD_WORDS: usize = 4;
/// The most words that a shader writes before it asks again whether its chunk has room.
pub const CHUNK_MARGIN: usize = 384;
/// Beside a chunk's length: its invocation has ended.
pub const LAST_CHUNK: u32 = 1 << 31;
/// Beside a chunk's length: its invocation asked for another.
pub const FULL_CHUNK: u32 = 1 << 30;
/// The bit, beside a step's site, for the condition in which its stretch of code ends.
pub const OUTCOME_SHIFT: u32 = 31;

/// The longest record that fits in the slack, and that the spare area takes.
pub const SMALL_RECORD_WORDS: usize = 2048;
pub const MAX_RECORD_WORDS: usize = 1 << 24;
/// With these limits a cursor cannot wrap, even with a million invocations adding to it at once.
pub const MAX_LOG_BYTES: u64 = 1 << 30;

/// The records that a failing site keeps in a read.
pub const FAILURE_EXAMPLES: usize = 16;
/// The records that a print keeps after the log has filled.
pub const SPARE_EXAMPLES: usize = 4;
/// The level of a stage that prints nothing.
pub const SILENT: u32 = Level::ALL.len() as u32;

/// The site and the stage in a record's first word.
#[inline]
pub fn split_head(head: u32) -> Option<(usize, Stage)> {
    let stage = Stage::ALL.get((head >> STAGE_SHIFT & 3) as usize)?;
    Some(((head & ((1 << STAGE_SHIFT) - 1)) as usize, *stage))
}

/// Who prints, in one stage; or which workgroups do.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Who {
    pub first: [u32; 3],
    pub level: u32,
    pub last: [u32; 3],
    pub counters: u32,
}

/// What a dispatch or draw is told. Each place is a number of words from the end of the slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// The pipeline's two shaders, and then the workgroups.
    pub who: [Who; 3],
    /// Where the records and the spare records start, and the words that each has room for.
    pub start: [u32; 2],
    pub room: [u32; 2],
    pub id: u32,
    pub header: u32,
    pub chosen: u32,
    pub hung: u32,
}

/// The counters that all sites share. They only grow until the buffer is reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// The words reserved among the records, and among the spare records.
    pub cursors: [u32; 2],
    /// The size of the large records that were let in, in units of a small one.
    pub bulk: u32,
    /// The words at the end of the records that a large record reserved but could not use.
    pub cut: u32,
    /// The words of the records of no fixed length that found the log full, low word first.
    pub lost: [u32; 2],
    /// The same, for the records that no log could hold: not zero if there was one.
    pub oversized: u32,
    /// The highest key that `check=races` has spent. It outlasts a reset, as the shadow does.
    pub keys: u32,
}

impl Header {
    pub fn lost_words(&self) -> u64 {
        u64::from(self.lost[0]) | u64::from(self.lost[1]) << 32
    }

    /// The later of two headers of one buffer.
    pub fn furthest(self, other: Self) -> Self {
        Self {
            cursors: [0, 1].map(|area| self.cursors[area].max(other.cursors[area])),
            bulk: self.bulk.max(other.bulk),
            cut: self.cut.max(other.cut),
            lost: if self.lost_words() > other.lost_words() { self.lost } else { other.lost },
            oversized: self.oversized.max(other.oversized),
            keys: self.keys.max(other.keys),
        }
    }
}

pub const HEADER_WORDS: usize = size_of::<Header>() / 4;

/// The sizes of one log buffer's areas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub slots: u32,
    /// Bytes: at least [`LEAST_SLOT_STRIDE`], and a multiple of the device's storage offset alignment.
    pub slot_stride: u32,
    /// The site counters. Each pass has its own for each shader that it runs.
    pub sites: u32,
    /// `log_size`, in words.
    pub record_words: u32,
    /// At least the sum of what `spare_words` gives over the shaders that use the buffer.
    pub spare_words: u32,
    /// `shadow_size`, in words, once a shader checks for races.
    pub shadow_words: u32,
}

/// What a slot says about one stage of its pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StageConfig {
    pub stage: Stage,
    /// The counter of the shader's site 0.
    pub first_site: u32,
    /// The lowest level that prints, if any does.
    pub level: Option<Level>,
}

/// The part of an area that was written between two headers.
#[derive(Clone, Debug, PartialEq)]
pub struct Unread {
    /// Where it is in the buffer.
    pub bytes: Range<u64>,
    /// Its records start before this word of it.
    pub starts: usize,
}

impl Layout {
    /// Where the header is. The site counters follow it.
    pub fn header_offset(&self) -> u64 {
        u64::from(self.slots) * u64::from(self.slot_stride)
    }

    /// Where a site's counter is.
    pub fn counter_offset(&self, site: u32) -> u64 {
        self.header_offset() + 4 * (HEADER_WORDS as u64 + WORDS_PER_SITE as u64 * u64::from(site))
    }

    /// The records and the spare records, each with its slack.
    pub fn areas(&self) -> [Range<u64>; 2] {
        let mut at = self.counter_offset(self.sites);
        [self.record_words, self.spare_words].map(|words| {
            let start = at;
            at += 4 * (u64::from(words) + SMALL_RECORD_WORDS as u64);
            start..at
        })
    }

    pub fn shadow_offset(&self) -> u64 {
        self.areas()[1].end
    }

    /// The size of the window that is bound at a slot.
    pub fn binding_size(&self) -> u64 {
        (self.shadow_offset() + 4 * u64::from(self.shadow_words)).next_multiple_of(16)
    }

    /// The size of the buffer, with room for the window of the last slot.
    pub fn buffer_size(&self) -> u64 {
        self.binding_size() + self.slot_offset(self.slots.saturating_sub(1))
    }

    pub fn slot_offset(&self, slot: u32) -> u64 {
        u64::from(slot) * u64::from(self.slot_stride)
    }

    /// The contents of a slot.
    pub fn slot_words(
        &self,
        slot: u32,
        stages: &[StageConfig],
        filter: &Filter,
        aliases: Aliases,
    ) -> [u32; 2 * SLOT_WORDS] {
        let mut who = [Who::default(); 3];
        let mut put = |index: usize, region: Region, level: u32, counters: u32| {
            // The GPU gets the last coordinate, so that a range to the very end leaves nobody out.
            let [x, y, z] = region.0.map(|range| match range.end {
                0 => (1, 0),
                u32::MAX => (range.start, u32::MAX),
                end => (range.start, end - 1),
            });
            who[index] = Who { first: [x.0, y.0, z.0], level, last: [x.1, y.1, z.1], counters };
        };
        let from_slot = |offset: u64| ((offset - self.slot_offset(slot) - SLOT_BYTES) / 4) as u32;
        for config in stages {
            let level = config.level.map_or(SILENT, |level| level as u32);
            let counters = from_slot(self.counter_offset(config.first_site));
            put(config.stage.seat(), filter.region(config.stage), level, counters);
        }
        // Shaders count on this entry's level being a zero that no compiler can see through.
        put(2, filter.workgroup.clone().unwrap_or(Region::ALL), 0, 0);
        let shadow = shadow::Map::new(from_slot(self.shadow_offset()), self.shadow_words, self.slots, aliases);
        let own: [u32; SLOT_WORDS] = bytemuck::cast(Slot {
            who,
            start: self.areas().map(|area| from_slot(area.start)),
            room: [self.record_words, self.spare_words],
            id: slot,
            header: from_slot(self.header_offset()),
            chosen: if *filter == Filter::default() { 0 } else { CHOSEN },
            hung: 0,
        });
        bytemuck::cast([own, bytemuck::cast(shadow)])
    }

    /// The records, and the spare records, written after `before` and up to `now`.
    pub fn unread(&self, before: &Header, now: &Header) -> [Unread; 2] {
        let ends = [self.record_words.saturating_sub(now.cut), self.spare_words];
        let areas = self.areas();
        [0, 1].map(|index| {
            let (from, to, area) = (before.cursors[index], now.cursors[index], &areas[index]);
            let starts = to.min(ends[index]).saturating_sub(from) as usize;
            let offset = |words: u32| (area.start + 4 * u64::from(words)).min(area.end);
            Unread { bytes: offset(from)..offset(if starts == 0 { from } else { to }), starts }
        })
    }
}

//! The list of live buffers and textures.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::leaks::Leaks;
use crate::profile::{Allocation, AllocatorReport, Category, Memory, MemoryTotals, TextureLayout};

/// Names one buffer or texture, and no other ever. It sorts the largest first, and then by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AllocationId(Reverse<u64>, u64);

/// What the program has allocated, with the totals and the search for leaks.
#[derive(Default)]
pub struct Inventory {
    /// The two figures that only a driver knows.
    pub debugger_bytes: u64,
    pub allocator: Option<AllocatorReport>,
    live: BTreeMap<AllocationId, Arc<Allocation>>,
    made: u64,
    frame: u64,
    totals: MemoryTotals,
    leaks: Leaks,
    /// The last listing, for as long as `live` and the leaks are unchanged.
    listing: Option<Arc<Memory>>,
    /// Whether to keep a listing before anything more is freed.
    must_keep: bool,
    /// The listing from before the first free that followed the last submission.
    kept: Option<Arc<Memory>>,
}

impl Inventory {
    pub fn add(
        &mut self,
        label: &str,
        category: Category,
        bytes: u64,
        usage: Arc<str>,
        texture: Option<TextureLayout>,
    ) -> AllocationId {
        let (count, total) = self.sums(category);
        (*count, *total) = (*count + 1, total.wrapping_add(bytes));
        self.totals.peak_bytes = self.totals.peak_bytes.max(self.totals.bytes());
        self.leaks.add(label, bytes);
        self.listing = None;
        self.made += 1;
        let id = AllocationId(Reverse(bytes), self.made);
        let allocation = Allocation { label: label.into(), category, bytes, usage, frame: self.frame, texture };
        self.live.insert(id, Arc::new(allocation));
        id
    }

    /// Takes an allocation off the list, if it is still there.
    pub fn remove(&mut self, id: AllocationId) {
        if self.must_keep && self.live.contains_key(&id) {
            (self.kept, self.must_keep) = (Some(self.listing()), false);
        }
        let Some(allocation) = self.live.remove(&id) else { return };
        let (count, total) = self.sums(allocation.category);
        (*count, *total) = (*count - 1, total.wrapping_sub(allocation.bytes));
        self.leaks.remove(&allocation.label, allocation.bytes);
        self.listing = None;
    }

    pub fn totals(&self) -> MemoryTotals {
        MemoryTotals { debugger_bytes: self.debugger_bytes, ..self.totals }
    }

    /// All that is alive now.
    pub fn listing(&mut self) -> Arc<Memory> {
        let (totals, allocator) = (self.totals(), self.allocator);
        self.listing.take_if(|old| (old.totals, old.allocator) != (totals, allocator));
        let list = || Memory {
            totals,
            allocations: self.live.values().cloned().collect(),
            leaks: self.leaks.suspects(self.frame),
            allocator,
        };
        self.listing.get_or_insert_with(|| list().into()).clone()
    }

    /// Passes are being submitted.
    pub(crate) fn mark_work(&mut self, is_report_wanted: bool) {
        (self.kept, self.must_keep) = (None, is_report_wanted);
    }

    /// What was alive when the last passes were submitted. By the time that a report is written, a
    /// program that ends cleanly has freed it all.
    pub(crate) fn listing_at_last_work(&mut self) -> Arc<Memory> {
        self.kept.clone().unwrap_or_else(|| self.listing())
    }

    pub(crate) fn end_frame(&mut self, frame: u64) {
        let changed = self.leaks.end_frame(frame);
        self.frame = frame + 1;
        // A steady program that reads in every frame then lists its allocations only once.
        self.listing.take_if(|old| changed || !old.leaks.is_empty());
    }

    /// The count and the bytes to which a category adds.
    fn sums(&mut self, category: Category) -> (&mut u64, &mut u64) {
        let totals = &mut self.totals;
        match category {
            Category::Buffer => (&mut totals.buffers, &mut totals.buffer_bytes),
            _ => (&mut totals.textures, &mut totals.texture_bytes),
        }
    }
}

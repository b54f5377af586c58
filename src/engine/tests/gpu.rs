//! A GPU in memory, which runs the engine's operations and writes the log as a shader would.

use std::collections::HashMap;

use crate::engine::{BufferId, Fetch, Op, QuerySetId};
use crate::record::wire;

#[derive(Default)]
pub struct Gpu {
    buffers: HashMap<BufferId, Vec<u32>>,
    pub query_sets: HashMap<QuerySetId, Vec<u64>>,
    pub mapped: HashMap<BufferId, Vec<u8>>,
    ticks: u64,
}

impl Gpu {
    pub fn run(&mut self, ops: Vec<Op>) {
        for op in ops {
            match op {
                Op::CreateBuffer { buffer, size, .. } => _ = self.buffers.insert(buffer, vec![0; size as usize / 4]),
                Op::DestroyBuffer { buffer } => _ = self.buffers.remove(&buffer).unwrap(),
                Op::CreateQuerySet { set, count } => _ = self.query_sets.insert(set, vec![0; count as usize]),
                Op::DestroyQuerySet { set } => _ = self.query_sets.remove(&set).unwrap(),
                Op::Write { buffer, offset, words } => self.write(buffer, offset, &words),
                Op::ForgetSlots { .. } => {}
                Op::Unmap { buffer } => _ = self.mapped.remove(&buffer).unwrap(),
            }
        }
    }

    fn write(&mut self, buffer: BufferId, offset: u64, words: &[u32]) {
        self.buffers.get_mut(&buffer).unwrap()[offset as usize / 4..][..words.len()].copy_from_slice(words);
    }

    pub fn copy(&mut self, fetch: &Fetch) {
        assert!(!self.mapped.contains_key(&fetch.staging), "a mapped buffer cannot be submitted");
        for resolve in &fetch.resolves {
            let ticks =
                self.query_sets[&resolve.set][resolve.queries.start as usize..resolve.queries.end as usize].to_vec();
            self.write(resolve.to, 0, bytemuck::cast_slice(&ticks));
        }
        for copy in &fetch.copies {
            let words = self.buffers[&copy.from][copy.bytes.start as usize / 4..copy.bytes.end as usize / 4].to_vec();
            self.write(fetch.staging, copy.to, &words);
        }
    }

    pub fn map(&mut self, fetch: &Fetch) {
        let words = &self.buffers[&fetch.staging][..fetch.size as usize / 4];
        self.mapped.insert(fetch.staging, bytemuck::cast_slice(words).to_vec());
    }

    pub fn time(&mut self, set: QuerySetId, first: u32, duration: u64) {
        self.query_sets.get_mut(&set).unwrap()[first as usize..][..2]
            .copy_from_slice(&[self.ticks + 1, self.ticks + 1 + duration]);
        self.ticks += 1 + duration;
    }

    /// What a dispatch sees that has the slot at `offset` bound.
    pub fn bind(&mut self, buffer: BufferId, offset: u64) -> Window<'_> {
        let (slot, words) =
            self.buffers.get_mut(&buffer).unwrap()[offset as usize / 4..].split_at_mut(wire::SLOT_WORDS);
        Window { slot, words }
    }
}

pub struct Window<'a> {
    slot: &'a mut [u32],
    words: &'a mut [u32],
}

impl Window<'_> {
    /// `len` is the words in a record of the site, whose last is `value`.
    pub fn print(&mut self, site: usize, len: usize, value: u32) {
        let is_silent = self.slot[3] == wire::SILENT;
        if !is_silent && !self.append(0, site, len, value) && self.count(site) < wire::SPARE_EXAMPLES {
            self.append(1, site, len, value);
        }
    }

    pub fn fail(&mut self, site: usize, len: usize, value: u32) {
        if self.count(site) < wire::FAILURE_EXAMPLES && !self.append(0, site, len, value) {
            self.append(1, site, len, value);
        }
    }

    pub fn flag_as_hung(&mut self) {
        self.slot[wire::SLOT_HUNG_WORD] = 1;
    }

    pub fn is_hung(&self) -> bool {
        self.slot[wire::SLOT_HUNG_WORD] != 0
    }

    fn count(&mut self, site: usize) -> usize {
        let counter = &mut self.words[self.slot[7] as usize + wire::WORDS_PER_SITE * site];
        *counter += 1;
        *counter as usize - 1
    }

    fn append(&mut self, area: usize, site: usize, len: usize, value: u32) -> bool {
        let (start, room, id, header) = (self.slot[24 + area], self.slot[26 + area], self.slot[28], self.slot[29]);
        let cursor = &mut self.words[header as usize + area];
        let at = std::mem::replace(cursor, *cursor + len as u32);
        if at < room {
            let record = &mut self.words[(start + at) as usize..][..len];
            record.fill(0);
            (record[0], record[1], record[len - 1]) = (site as u32, id, value);
        }
        at < room
    }
}

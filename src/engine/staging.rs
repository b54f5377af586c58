//! The pool of staging buffers, through which everything comes back from the GPU.

use super::ops::{BufferId, BufferUse, Fetch, FetchPlan, Op, Ops};

/// Staging buffers up to this size are always worth keeping.
const SMALL: u64 = 1 << 20;
/// How many fetches a large staging buffer may go unneeded before it is freed.
const IDLE_FETCHES: u64 = 64;
/// A mapped range is a multiple of this.
const MAP_ALIGNMENT: u64 = 8;

pub(super) struct Staging {
    pub id: BufferId,
    size: u64,
    /// The last fetch that needed a good part of it.
    needed_at: u64,
}

#[derive(Default)]
pub(super) struct StagingPool {
    idle: Vec<Staging>,
    fetches: u64,
}

impl StagingPool {
    /// Finds `plan` a staging buffer.
    pub fn stage(&mut self, ops: &mut Ops, plan: FetchPlan, largest_buffer: u64) -> (Fetch, Staging) {
        self.fetches += 1;
        let (now, size) = (self.fetches, plan.size.max(1).next_multiple_of(MAP_ALIGNMENT));
        let fitting = self.idle.iter().enumerate().filter(|(_, idle)| idle.size >= size);
        let best = fitting.min_by_key(|(_, idle)| idle.size).map(|(index, _)| index);
        let is_kept = |idle: &Staging| idle.size <= SMALL || now - idle.needed_at < IDLE_FETCHES;

        let reused = best.filter(|&index| is_kept(&self.idle[index])).map(|index| self.idle.swap_remove(index));
        // If none is large enough, they would only pile up.
        for freed in self.idle.extract_if(.., |idle| best.is_none() || !is_kept(idle)) {
            ops.destroy_buffer(freed.id);
        }
        let mut staging = reused.unwrap_or_else(|| {
            let size = (size + size / 8).next_multiple_of(1 << 16).min(largest_buffer).max(size);
            Staging { id: ops.create_buffer(size, BufferUse::Staging), size, needed_at: now }
        });
        if size >= staging.size / 4 {
            staging.needed_at = now;
        }
        (Fetch { staging: staging.id, size, resolves: plan.resolves, copies: plan.copies }, staging)
    }

    /// Takes back a buffer whose bytes have been read.
    pub fn recycle(&mut self, ops: &mut Ops, staging: Staging) {
        ops.queue.push(Op::Unmap { buffer: staging.id });
        self.idle.push(staging);
    }
}

//! The pool of timestamp queries.

use std::ops::Range;

use super::ops::{BufferId, BufferUse, FetchPlan, Op, Ops, QuerySetId, Resolve, Staged};
use super::pass::QueryPair;
use crate::record::PassKind;

const FIRST_SET: u32 = 64;
/// WebGPU's largest set.
const LARGEST_SET: u32 = 4096;
const TICK_BYTES: usize = size_of::<u64>();

/// How the sets for one kind of pass grow.
#[derive(Clone, Copy)]
struct Sizing {
    /// Sets double up to this size.
    usual_queries: u32,
    /// Past this many sets of one size, they grow further.
    sets_of_a_size: usize,
    /// With this many in use, further passes get no queries.
    most_sets: usize,
}

/// Each set costs a resolve. But wgpu goes over the whole set for each render pass, so those have small ones.
const COMPUTE: Sizing = Sizing { usual_queries: 1024, sets_of_a_size: 4, most_sets: 128 };
const RENDER: Sizing = Sizing { usual_queries: 128, sets_of_a_size: 8, most_sets: 128 };
/// Metal has 32 sets for the whole process, and wgpu loses the device past that. Two pools leave it 20.
const SCARCE: Sizing = Sizing { usual_queries: 0, sets_of_a_size: 1, most_sets: 6 };

struct QuerySet {
    id: QuerySetId,
    count: u32,
    resolved: BufferId,
    /// The passes that have a pair of it, and have yet to be read or discarded.
    users: usize,
    /// The last beginning that was read from each pair.
    last_begins: Vec<u64>,
}

struct Pool {
    sizing: Sizing,
    /// Pairs are taken from the last.
    sets: Vec<QuerySet>,
    next: u32,
}

impl Pool {
    fn take(&mut self, ops: &mut Ops) -> Option<QueryPair> {
        if self.sets.last().is_some_and(|set| set.users == 0) {
            self.next = 0;
        }
        if self.sets.last().is_none_or(|set| self.next == set.count) {
            let set = self.next_set(ops)?;
            self.sets.push(set);
            self.next = 0;
        }
        let set = self.sets.last_mut()?;
        set.users += 1;
        self.next += 2;
        Some(QueryPair { set: set.id, first: self.next - 2 })
    }

    fn next_set(&mut self, ops: &mut Ops) -> Option<QuerySet> {
        let largest = self.sets.iter().map(|set| set.count).max().unwrap_or(0);
        for outgrown in self.sets.extract_if(.., |set| set.users == 0 && set.count < largest / 2) {
            ops.queue.push(Op::DestroyQuerySet { set: outgrown.id });
            ops.destroy_buffer(outgrown.resolved);
        }
        if let Some(unused) = self.sets.iter().position(|set| set.users == 0) {
            return Some(self.sets.remove(unused));
        }
        let count = match self.sets.iter().filter(|set| set.count == largest).count() {
            _ if largest < self.sizing.usual_queries => 2 * largest,
            sets if sets < self.sizing.sets_of_a_size => largest,
            _ => 4 * largest,
        };
        let count = count.clamp(FIRST_SET, LARGEST_SET);
        (self.sets.len() < self.sizing.most_sets).then(|| QuerySet {
            id: ops.create_query_set(count),
            count,
            resolved: ops.create_buffer(u64::from(count) * TICK_BYTES as u64, BufferUse::Timestamps),
            users: 0,
            last_begins: vec![0; count as usize / 2],
        })
    }
}

pub(super) struct Queries {
    compute: Pool,
    render: Pool,
}

impl Queries {
    pub fn new(sets_are_scarce: bool) -> Self {
        let pool = |usual| Pool { sizing: if sets_are_scarce { SCARCE } else { usual }, sets: Vec::new(), next: 0 };
        Self { compute: pool(COMPUTE), render: pool(RENDER) }
    }

    pub fn take(&mut self, ops: &mut Ops, kind: PassKind) -> Option<QueryPair> {
        match kind {
            PassKind::Compute => self.compute.take(ops),
            PassKind::Render => self.render.take(ops),
        }
    }

    pub fn release(&mut self, pair: QueryPair) {
        self.get(pair.set).users -= 1;
    }

    fn get(&mut self, id: QuerySetId) -> &mut QuerySet {
        let mut sets = self.compute.sets.iter_mut().chain(&mut self.render.sets);
        sets.find(|set| set.id == id).expect("a set stays while it has users")
    }
}

/// The timestamps that one read fetches, as one range of each set.
#[derive(Default)]
pub(super) struct QueryRead(Vec<(QuerySetId, Range<u32>, Staged)>);

impl QueryRead {
    pub fn include(&mut self, pair: QueryPair) {
        let (first, end) = (pair.first, pair.first + 2);
        match self.0.iter_mut().rfind(|(set, ..)| *set == pair.set) {
            Some((_, queries, _)) => *queries = queries.start.min(first)..queries.end.max(end),
            None => self.0.push((pair.set, first..end, 0..0)),
        }
    }

    pub fn plan(&mut self, pool: &mut Queries, plan: &mut FetchPlan) {
        for (set, queries, staged) in &mut self.0 {
            let to = pool.get(*set).resolved;
            plan.resolves.push(Resolve { set: *set, queries: queries.clone(), to });
            *staged = plan.copy(to, 0..(queries.len() * TICK_BYTES) as u64);
        }
    }

    /// The two timestamps of `pair` among the fetched bytes, or zeros if they were never written.
    pub fn ticks(&self, pool: &mut Queries, pair: QueryPair, fetched: &[u8]) -> [u64; 2] {
        let Some((_, queries, staged)) = self.0.iter().find(|(set, ..)| *set == pair.set) else { return [0; 2] };
        let at = staged.start + (pair.first - queries.start) as usize * TICK_BYTES;
        let ticks: [u64; 2] = bytemuck::pod_read_unaligned(&fetched[at..][..2 * TICK_BYTES]);
        // A submission that the device refused leaves the values of the pair's last use.
        let last_begin = std::mem::replace(&mut pool.get(pair.set).last_begins[pair.first as usize / 2], ticks[0]);
        if last_begin == ticks[0] { [0; 2] } else { ticks }
    }
}

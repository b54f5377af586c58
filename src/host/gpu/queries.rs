//! The pool of timestamp queries.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::readback::{Place, Plan};
use super::{Gpu, OwnBuffer};
use crate::record::PassKind;
use crate::wgpu;

const FIRST_SET: u32 = 64;
/// Each set costs a resolve. But wgpu goes over the whole set for each render pass, so those have small ones.
const COMPUTE_SETS: Sizing = Sizing { usual_queries: 1024, many_sets: 4 };
const RENDER_SETS: Sizing = Sizing { usual_queries: 128, many_sets: 8 };

struct Sizing {
    usual_queries: u32,
    /// Past this many sets of one size, they grow further: Metal allows only a few dozen.
    many_sets: usize,
}

struct QuerySet {
    set: wgpu::QuerySet,
    count: u32,
    resolved: OwnBuffer,
    /// The last beginning read from each pair.
    last_begins: Box<[AtomicU64]>,
}

/// Two neighbouring queries. Their set is used again when all of its pairs have been dropped.
#[derive(Clone)]
pub(crate) struct QueryPair {
    set: Arc<QuerySet>,
    first: u32,
}

impl QueryPair {
    pub fn writes(&self) -> (&wgpu::QuerySet, u32) {
        (&self.set.set, self.first)
    }
}

#[derive(Default)]
pub(crate) struct Queries {
    compute: Pool,
    render: Pool,
}

impl Queries {
    pub fn take(&mut self, gpu: &Gpu, kind: PassKind) -> QueryPair {
        match kind {
            PassKind::Compute => self.compute.take(gpu, COMPUTE_SETS),
            PassKind::Render => self.render.take(gpu, RENDER_SETS),
        }
    }
}

#[derive(Default)]
struct Pool {
    /// Pairs are taken from the last.
    sets: Vec<Arc<QuerySet>>,
    next: u32,
}

impl Pool {
    fn take(&mut self, gpu: &Gpu, sizing: Sizing) -> QueryPair {
        if self.sets.last().is_some_and(is_idle) {
            self.next = 0;
        }
        if self.sets.last().is_none_or(|set| self.next == set.count) {
            self.turn_over(gpu, sizing);
        }
        self.next += 2;
        QueryPair { set: self.sets[self.sets.len() - 1].clone(), first: self.next - 2 }
    }

    fn turn_over(&mut self, gpu: &Gpu, sizing: Sizing) {
        let largest = self.sets.iter().map(|set| set.count).max().unwrap_or(0);
        self.sets.retain(|set| set.count >= largest / 2 || !is_idle(set));
        let count = match self.sets.iter().filter(|set| set.count == largest).count() {
            _ if largest < sizing.usual_queries => 2 * largest,
            sets if sets < sizing.many_sets => largest,
            _ => 4 * largest,
        };
        let set = match self.sets.iter().position(is_idle) {
            Some(idle) => self.sets.remove(idle),
            None => Arc::new(QuerySet::new(gpu, count.clamp(FIRST_SET, wgpu::QUERY_SET_MAX_QUERIES))),
        };
        self.sets.push(set);
        self.next = 0;
    }
}

fn is_idle(set: &Arc<QuerySet>) -> bool {
    Arc::strong_count(set) == 1
}

impl QuerySet {
    fn new(gpu: &Gpu, count: u32) -> Self {
        let (label, ty) = ("wgsl-dbg timestamps", wgpu::QueryType::Timestamp);
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Self {
            set: gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: Some(label), ty, count }),
            count,
            resolved: gpu.buffer(label, (count * wgpu::QUERY_SIZE).into(), usage),
            last_begins: (0..count / 2).map(|_| AtomicU64::new(0)).collect(),
        }
    }
}

/// The timestamps of some passes, as one range of each set.
#[derive(Default)]
pub(crate) struct Timestamps(Vec<(Arc<QuerySet>, Range<u32>, Place)>);

impl Timestamps {
    pub fn include(&mut self, pair: &QueryPair) {
        let (first, end) = (pair.first, pair.first + 2);
        match self.0.iter_mut().rfind(|(set, ..)| Arc::ptr_eq(set, &pair.set)) {
            Some((_, queries, _)) => *queries = queries.start.min(first)..queries.end.max(end),
            None => self.0.push((pair.set.clone(), first..end, 0..0)),
        }
    }

    pub fn plan(&mut self, plan: &mut Plan) {
        for (set, queries, place) in &mut self.0 {
            *place = plan.resolve(&set.set, queries.clone(), &set.resolved);
        }
    }

    /// The two timestamps of `pair` among the fetched bytes, or zeros if they were never written.
    pub fn ticks(&self, pair: &QueryPair, fetched: &[u8]) -> [u64; 2] {
        let Some((set, queries, place)) = self.0.iter().find(|(set, ..)| Arc::ptr_eq(set, &pair.set)) else {
            return [0; 2];
        };
        let at = place.start + (pair.first - queries.start) as usize * size_of::<u64>();
        let ticks: [u64; 2] = bytemuck::pod_read_unaligned(&fetched[at..][..size_of::<[u64; 2]>()]);
        // A submission that wgpu refused leaves the values of the pair's last use.
        let stale = set.last_begins[pair.first as usize / 2].swap(ticks[0], Relaxed) == ticks[0];
        if stale { [0; 2] } else { ticks }
    }
}

//! Keeps the list of live buffers and textures.

mod leaks;
mod texture;

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::{
    profile::{Allocation, AllocatorReport, Category, Memory, MemoryTotals},
    wgpu,
};
use leaks::Leaks;
pub(crate) use texture::TextureShape;

/// Sorts the largest first, then by age.
type Key = (Reverse<u64>, u64);

#[derive(Clone, Default)]
pub(crate) struct Inventory {
    state: Arc<Mutex<State>>,
    debugger_bytes: Arc<AtomicU64>,
}

#[derive(Default)]
struct State {
    live: BTreeMap<Key, Arc<Allocation>>,
    next_id: u64,
    frame: u64,
    totals: MemoryTotals,
    leaks: Leaks,
    usage_names: FxHashMap<Usage, Arc<str>>,
    /// The last snapshot, for as long as `live` and the leaks are unchanged.
    snapshot: Option<Arc<Memory>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Usage {
    Buffer(wgpu::BufferUsages),
    Texture(wgpu::TextureUsages),
}

impl Usage {
    fn name(self) -> Arc<str> {
        let names: Vec<_> = match self {
            Self::Buffer(usage) => usage.iter_names().map(|(name, _)| name).collect(),
            Self::Texture(usage) => usage.iter_names().map(|(name, _)| name).collect(),
        };
        names.join(" | ").into()
    }

    fn category(self) -> Category {
        match self {
            Self::Buffer(_) => Category::Buffer,
            Self::Texture(usage) if usage.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) => Category::RenderTarget,
            Self::Texture(_) => Category::SampledTexture,
        }
    }
}

impl Inventory {
    pub fn add_buffer(&self, label: &str, bytes: u64, usage: wgpu::BufferUsages) -> Registration {
        self.add(label, bytes, Usage::Buffer(usage), None)
    }

    pub fn add_texture(&self, label: &str, shape: TextureShape, usage: wgpu::TextureUsages) -> Registration {
        self.add(label, shape.bytes(), Usage::Texture(usage), Some(shape))
    }

    fn add(&self, label: &str, bytes: u64, usage: Usage, shape: Option<TextureShape>) -> Registration {
        let texture = shape.map(|shape| shape.layout());
        let state = &mut *self.state.lock();
        let allocation = Allocation {
            label: label.into(),
            category: usage.category(),
            bytes,
            usage: (state.usage_names.entry(usage)).or_insert_with(|| usage.name()).clone(),
            frame: state.frame,
            texture,
        };
        let (count, total) = state.sums(allocation.category);
        (*count, *total) = (*count + 1, total.wrapping_add(bytes));
        state.totals.peak_bytes = state.totals.peak_bytes.max(state.totals.bytes());
        state.leaks.add(label, bytes);
        state.snapshot = None;

        state.next_id += 1;
        let key = (Reverse(bytes), state.next_id);
        state.live.insert(key, Arc::new(allocation));
        Registration(Some((self.state.clone(), key)))
    }

    /// Counts one of the debugger's own buffers until the result is dropped.
    pub fn add_own(&self, bytes: u64) -> OwnBytes {
        self.debugger_bytes.fetch_add(bytes, Relaxed);
        OwnBytes { total: self.debugger_bytes.clone(), bytes }
    }

    pub fn end_frame(&self, frame: u64) {
        let state = &mut *self.state.lock();
        let changed = state.leaks.end_frame(frame);
        state.frame = frame + 1;
        // A steady program that reads in every frame then lists its allocations only once.
        state.snapshot.take_if(|old| changed || !old.leaks.is_empty());
    }

    pub fn totals(&self) -> MemoryTotals {
        MemoryTotals { debugger_bytes: self.debugger_bytes.load(Relaxed), ..self.state.lock().totals }
    }

    pub fn snapshot(&self, allocator: Option<AllocatorReport>) -> Arc<Memory> {
        let state = &mut *self.state.lock();
        let totals = MemoryTotals { debugger_bytes: self.debugger_bytes.load(Relaxed), ..state.totals };
        (state.snapshot).take_if(|old| (old.totals, old.allocator) != (totals, allocator));
        let take = || Memory {
            totals,
            allocations: state.live.values().cloned().collect(),
            leaks: state.leaks.suspects(state.frame),
            allocator,
        };
        (state.snapshot.get_or_insert_with(|| take().into())).clone()
    }
}

impl State {
    /// The count and the bytes to which a category adds.
    fn sums(&mut self, category: Category) -> (&mut u64, &mut u64) {
        let totals = &mut self.totals;
        match category {
            Category::Buffer => (&mut totals.buffers, &mut totals.buffer_bytes),
            _ => (&mut totals.textures, &mut totals.texture_bytes),
        }
    }
}

/// Keeps an allocation listed until it is released or dropped.
#[derive(Default)]
pub(crate) struct Registration(Option<(Arc<Mutex<State>>, Key)>);

impl Registration {
    pub fn release(&self) {
        let Some((state, key)) = &self.0 else { return };
        let state = &mut *state.lock();
        if let Some(allocation) = state.live.remove(key) {
            let (count, total) = state.sums(allocation.category);
            (*count, *total) = (*count - 1, total.wrapping_sub(allocation.bytes));
            state.leaks.remove(&allocation.label, allocation.bytes);
            state.snapshot = None;
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.release();
    }
}

impl std::fmt::Debug for Registration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registration").finish_non_exhaustive()
    }
}

pub(crate) struct OwnBytes {
    total: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for OwnBytes {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}

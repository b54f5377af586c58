//! What the engine asks a driver to do on the GPU.

use std::ops::Range;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct QuerySetId(pub u32);

/// What a buffer is for, which decides its usage flags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BufferUse {
    /// Storage, copy source and copy destination.
    Log,
    /// Query resolve and copy source.
    Timestamps,
    /// Map read and copy destination.
    Staging,
}

/// One step for a driver. It must run the steps in order, and before it next calls the engine.
#[derive(Debug)]
pub enum Op {
    /// Makes a buffer of zeros.
    CreateBuffer {
        buffer: BufferId,
        size: u64,
        usage: BufferUse,
    },
    DestroyBuffer {
        buffer: BufferId,
    },
    /// Makes a set of timestamp queries.
    CreateQuerySet {
        set: QuerySetId,
        count: u32,
    },
    DestroyQuerySet {
        set: QuerySetId,
    },
    /// Writes through the queue.
    Write {
        buffer: BufferId,
        offset: u64,
        words: Vec<u32>,
    },
    /// The slots of this log buffer are to be shared out anew, so its cached bind groups can go.
    ForgetSlots {
        buffer: BufferId,
    },
    Unmap {
        buffer: BufferId,
    },
}

/// One small submission that brings bytes back: resolve, copy to `staging`, and map its first `size` bytes.
#[derive(Debug)]
pub struct Fetch {
    pub staging: BufferId,
    pub size: u64,
    pub resolves: Vec<Resolve>,
    pub copies: Vec<Copy>,
}

/// Resolves some queries to the start of a buffer.
#[derive(Debug)]
pub struct Resolve {
    pub set: QuerySetId,
    pub queries: Range<u32>,
    pub to: BufferId,
}

/// Copies bytes to an offset in the staging buffer.
#[derive(Debug)]
pub struct Copy {
    pub from: BufferId,
    pub bytes: Range<u64>,
    pub to: u64,
}

/// Where a copy lands in the staging buffer.
pub(super) type Staged = Range<usize>;

/// A [`Fetch`] that is being put together, and has no staging buffer yet.
#[derive(Default)]
pub(super) struct FetchPlan {
    pub size: u64,
    pub resolves: Vec<Resolve>,
    pub copies: Vec<Copy>,
}

impl FetchPlan {
    pub fn copy(&mut self, from: BufferId, bytes: Range<u64>) -> Staged {
        let to = self.size;
        if !bytes.is_empty() {
            self.size += bytes.end - bytes.start;
            self.copies.push(Copy { from, bytes, to });
        }
        to as usize..self.size as usize
    }
}

/// The steps that the driver has yet to take, and the names and sizes of what they have made.
#[derive(Default)]
pub(super) struct Ops {
    pub queue: Vec<Op>,
    last_id: u32,
    sizes: FxHashMap<BufferId, u64>,
}

impl Ops {
    pub fn create_buffer(&mut self, size: u64, usage: BufferUse) -> BufferId {
        let buffer = BufferId(self.next_id());
        self.sizes.insert(buffer, size);
        self.queue.push(Op::CreateBuffer { buffer, size, usage });
        buffer
    }

    pub fn destroy_buffer(&mut self, buffer: BufferId) {
        self.sizes.remove(&buffer);
        self.queue.push(Op::DestroyBuffer { buffer });
    }

    pub fn create_query_set(&mut self, count: u32) -> QuerySetId {
        let set = QuerySetId(self.next_id());
        self.queue.push(Op::CreateQuerySet { set, count });
        set
    }

    pub fn write(&mut self, buffer: BufferId, offset: u64, words: Vec<u32>) {
        self.queue.push(Op::Write { buffer, offset, words });
    }

    pub fn buffer_bytes(&self) -> u64 {
        self.sizes.values().sum()
    }

    fn next_id(&mut self) -> u32 {
        self.last_id = self.last_id.wrapping_add(1);
        self.last_id
    }
}

//! Carries out the engine's operations on a wgpu device.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::compat::{self, wgpu};
use crate::engine::{Addressing, BufferId, BufferUse, Fetch, Op, QuerySetId, SlotRun};

/// A device and its queue, as wgpu made them.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Swallows this thread's validation errors until it is dropped.
    ///
    /// A lost device makes invalid objects without a word. Some uses of one then raise a validation
    /// error, which by default is a panic.
    pub fn quiet(&self) -> wgpu::ErrorScopeGuard {
        self.device.push_error_scope(wgpu::ErrorFilter::Validation)
    }

    /// Creates something that the program did not ask for, keeping any error from the program.
    ///
    /// A browser reports errors too late for a second try, so there they are left to surface.
    pub fn attempt<T>(&self, create: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        if cfg!(target_family = "wasm") {
            return Ok(create());
        }
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = self.quiet();
        let created = create();
        let errors = [validation.pop(), internal.pop()];
        errors.into_iter().find_map(|error| ready_now(error)?).map_or(Ok(created), Err)
    }

    pub fn create_buffer(&self, size: u64, usage: BufferUse) -> wgpu::Buffer {
        use wgpu::BufferUsages as Use;
        let (label, usage) = match usage {
            BufferUse::Log => ("wgsl-dbg log", Use::STORAGE | Use::COPY_SRC | Use::COPY_DST),
            BufferUse::Timestamps => ("wgsl-dbg timestamps", Use::QUERY_RESOLVE | Use::COPY_SRC),
            BufferUse::Staging => ("wgsl-dbg staging", Use::MAP_READ | Use::COPY_DST),
        };
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}

/// The result of a future that needs no waiting, as wgpu's are everywhere but in a browser.
pub(crate) fn ready_now<T>(future: impl Future<Output = T>) -> Option<T> {
    use std::task::{Context, Poll, Waker};
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

/// Bind groups for some slots, each made when it is first needed.
type BindGroups = Arc<[OnceLock<wgpu::BindGroup>]>;

struct Buffer {
    raw: wgpu::Buffer,
    /// A log buffer's, by pipeline and first slot.
    bind_groups: FxHashMap<(u64, u32), BindGroups>,
    /// A staging buffer's, while a fetch has it.
    mapping: Option<Arc<Mapping>>,
}

/// How far a fetch has come.
pub(super) struct Mapping {
    size: u64,
    submission: OnceLock<wgpu::SubmissionIndex>,
    is_mapped: AtomicBool,
    has_failed: AtomicBool,
}

/// A fetch that is ready for the queue.
pub(super) struct EncodedFetch {
    commands: wgpu::CommandBuffer,
    staging: wgpu::Buffer,
    mapping: Arc<Mapping>,
}

impl EncodedFetch {
    /// The program's callbacks may run inside.
    pub fn submit(self, gpu: &Gpu, on_arrival: impl FnOnce() + wgpu::WasmNotSend + 'static) {
        let submission = compat::submission_index(gpu.queue.submit([self.commands]));
        let mapping = self.mapping.clone();
        let _quiet = gpu.quiet();
        self.staging.map_async(wgpu::MapMode::Read, ..mapping.size, move |result| {
            (if result.is_ok() { &mapping.is_mapped } else { &mapping.has_failed }).store(true, SeqCst);
            on_arrival();
        });
        // Only now will a wait for the submission run the callback.
        if let Some(submission) = submission {
            _ = self.mapping.submission.set(submission);
        }
    }
}

/// A [`SlotRun`], with the objects that bind it.
pub(super) struct BoundRun {
    pub run: SlotRun,
    buffer: wgpu::Buffer,
    bind_groups: BindGroups,
    /// The slot that the first bind group starts at.
    base: u32,
}

impl BoundRun {
    /// The part of the buffer that a dispatch or draw with this slot binds.
    pub fn window(&self, slot: u32) -> wgpu::BufferBinding<'_> {
        let offset = u64::from(slot) * u64::from(self.run.slot_stride);
        wgpu::BufferBinding { buffer: &self.buffer, offset, size: NonZeroU64::new(self.run.binding_size) }
    }

    #[inline]
    pub fn bind_group(&self, slot: u32, make: impl FnOnce(wgpu::BufferBinding) -> wgpu::BindGroup) -> &wgpu::BindGroup {
        let index = if self.bind_groups.len() == 1 { 0 } else { slot - self.base };
        self.bind_groups[index as usize].get_or_init(|| make(self.window(self.base + index)))
    }
}

/// wgpu's objects, by the engine's names for them.
#[derive(Default)]
pub(super) struct Objects {
    buffers: FxHashMap<BufferId, Buffer>,
    pub query_sets: FxHashMap<QuerySetId, wgpu::QuerySet>,
}

impl Objects {
    pub fn run(&mut self, gpu: &Gpu, op: Op) {
        match op {
            Op::CreateBuffer { buffer, size, usage } => {
                let raw = gpu.create_buffer(size, usage);
                self.buffers.insert(buffer, Buffer { raw, bind_groups: FxHashMap::default(), mapping: None });
            }
            Op::DestroyBuffer { buffer } => _ = self.buffers.remove(&buffer),
            Op::CreateQuerySet { set, count } => {
                let (label, ty) = (Some("wgsl-dbg timestamps"), wgpu::QueryType::Timestamp);
                self.query_sets
                    .insert(set, gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count }));
            }
            Op::DestroyQuerySet { set } => _ = self.query_sets.remove(&set),
            Op::Write { buffer, offset, words } => {
                gpu.queue.write_buffer(&self.buffer(buffer).raw, offset, bytemuck::cast_slice(&words));
            }
            Op::ForgetSlots { buffer } => self.buffer(buffer).bind_groups.clear(),
            Op::Unmap { buffer } => {
                let buffer = self.buffer(buffer);
                buffer.mapping = None;
                buffer.raw.unmap();
            }
        }
    }

    fn buffer(&mut self, id: BufferId) -> &mut Buffer {
        self.buffers.get_mut(&id).expect("the engine names only buffers that it has made")
    }

    pub fn bind(&mut self, run: SlotRun, pipeline: u64, addressing: Addressing) -> BoundRun {
        let (base, count) = match addressing {
            Addressing::Offset => (0, 1),
            Addressing::Immediate => (run.first_of_lane, 1),
            Addressing::BindGroup => (run.slots.start, run.slots.len()),
        };
        let buffer = self.buffer(run.buffer);
        let bind_groups =
            buffer.bind_groups.entry((pipeline, base)).or_insert_with(|| vec![OnceLock::new(); count].into());
        BoundRun { bind_groups: bind_groups.clone(), buffer: buffer.raw.clone(), run, base }
    }

    pub fn encode(&mut self, gpu: &Gpu, fetch: Fetch) -> EncodedFetch {
        let label = Some("wgsl-dbg readback");
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let staging = self.buffer(fetch.staging).raw.clone();
        for resolve in fetch.resolves {
            encoder.resolve_query_set(
                &self.query_sets[&resolve.set],
                resolve.queries,
                &self.buffers[&resolve.to].raw,
                0,
            );
        }
        for copy in fetch.copies {
            let (from, bytes) = (&self.buffers[&copy.from].raw, copy.bytes);
            encoder.copy_buffer_to_buffer(from, bytes.start, &staging, copy.to, bytes.end - bytes.start);
        }
        let (submission, is_mapped, has_failed) = Default::default();
        let mapping = Arc::new(Mapping { size: fetch.size, submission, is_mapped, has_failed });
        self.buffer(fetch.staging).mapping = Some(mapping.clone());
        EncodedFetch { commands: encoder.finish(), staging, mapping }
    }

    /// The bytes of a fetch if they have arrived, or an error if they never will.
    pub fn mapped(&self, staging: BufferId) -> Result<Option<wgpu::BufferView>, Lost> {
        let buffer = &self.buffers[&staging];
        match &buffer.mapping {
            Some(mapping) if mapping.has_failed.load(SeqCst) => Err(Lost),
            Some(mapping) if mapping.is_mapped.load(SeqCst) => {
                buffer.raw.get_mapped_range(..mapping.size).map(Some).map_err(|_| Lost)
            }
            _ => Ok(None),
        }
    }

    /// The submission of a fetch, once the queue has it and until its bytes have arrived.
    #[cfg(not(target_family = "wasm"))]
    pub fn submission(&self, staging: BufferId) -> Option<wgpu::SubmissionIndex> {
        let mapping = self.buffers[&staging].mapping.as_ref().filter(|mapping| !mapping.is_mapped.load(SeqCst))?;
        mapping.submission.get().cloned()
    }
}

/// The device failed before its data could be mapped.
pub(super) struct Lost;

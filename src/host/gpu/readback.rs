//! The one way in which anything comes back from the GPU: copy to a staging buffer, and map it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Gpu, OwnBuffer};
use crate::wgpu;

/// Staging buffers up to this size are always worth keeping.
const SMALL: u64 = 1 << 20;
/// How many fetches a large staging buffer may go unneeded before it is freed.
const PATIENCE: u64 = 64;

/// The device failed before its data could be mapped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lost;

/// Where a copy lands in the staging buffer.
pub(crate) type Place = Range<usize>;

enum Step {
    Copy { source: wgpu::Buffer, bytes: Range<u64>, to: u64 },
    Clear { buffer: wgpu::Buffer, bytes: Range<u64> },
    Resolve { set: wgpu::QuerySet, queries: Range<u32>, to: wgpu::Buffer },
}

/// What one fetch is to do: resolves, then copies, then clears, which takes the fewest barriers.
#[derive(Default)]
pub(crate) struct Plan {
    steps: Vec<Step>,
    size: u64,
}

impl Plan {
    pub fn copy(&mut self, source: &wgpu::Buffer, bytes: Range<u64>) -> Place {
        let to = self.size;
        if !bytes.is_empty() {
            self.size += bytes.end - bytes.start;
            self.steps.push(Step::Copy { source: source.clone(), bytes, to });
        }
        to as usize..self.size as usize
    }

    pub fn clear(&mut self, buffer: &wgpu::Buffer, bytes: Range<u64>) {
        self.steps.push(Step::Clear { buffer: buffer.clone(), bytes });
    }

    /// Fetches timestamps, by way of a buffer that they can be resolved to.
    pub fn resolve(&mut self, set: &wgpu::QuerySet, queries: Range<u32>, through: &wgpu::Buffer) -> Place {
        let bytes = queries.len() as u64 * u64::from(wgpu::QUERY_SIZE);
        self.steps.push(Step::Resolve { set: set.clone(), queries, to: through.clone() });
        self.copy(through, 0..bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    fn encode(mut self, gpu: &Gpu, staging: &wgpu::Buffer) -> wgpu::CommandBuffer {
        let label = Some("wgsl-dbg readback");
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        self.steps.sort_by_key(|step| match step {
            Step::Resolve { .. } => 0,
            Step::Copy { .. } => 1,
            Step::Clear { .. } => 2,
        });
        for step in self.steps {
            match step {
                Step::Copy { source, bytes, to } => {
                    encoder.copy_buffer_to_buffer(&source, bytes.start, staging, to, bytes.end - bytes.start);
                }
                Step::Clear { buffer, bytes } => {
                    encoder.clear_buffer(&buffer, bytes.start, Some(bytes.end - bytes.start));
                }
                Step::Resolve { set, queries, to } => encoder.resolve_query_set(&set, queries, &to, 0),
            }
        }
        encoder.finish()
    }
}

struct Staging {
    buffer: OwnBuffer,
    /// The last fetch that needed a good part of it.
    needed_at: u64,
}

/// A plan that has been submitted.
pub(crate) struct Fetch {
    staging: Staging,
    size: u64,
    mapped: Arc<OnceLock<bool>>,
    /// What to wait for. The web has nothing.
    pub submission: Option<wgpu::SubmissionIndex>,
}

impl Fetch {
    pub fn has_arrived(&self) -> bool {
        self.mapped.get().is_some()
    }

    pub fn bytes(&self) -> Result<wgpu::BufferView, Lost> {
        match self.mapped.get() {
            Some(true) => self.staging.buffer.get_mapped_range(..self.size).map_err(|_| Lost),
            _ => Err(Lost),
        }
    }
}

/// The pool of staging buffers.
#[derive(Default)]
pub(crate) struct Readback {
    idle: Vec<Staging>,
    fetches: u64,
}

impl Readback {
    /// Submits `plan`. The program's callbacks may run inside.
    pub fn fetch(&mut self, gpu: &Gpu, plan: Plan, on_arrival: impl FnOnce() + wgpu::WasmNotSend + 'static) -> Fetch {
        let size = plan.size.max(1).next_multiple_of(wgpu::MAP_ALIGNMENT);
        let staging = self.staging(gpu, size);
        let submission = gpu.queue.submit([plan.encode(gpu, &staging.buffer)]);
        let mapped = Arc::new(OnceLock::new());
        let outcome = mapped.clone();
        let _quiet = gpu.quiet();
        staging.buffer.map_async(wgpu::MapMode::Read, ..size, move |result| {
            _ = outcome.set(result.is_ok());
            on_arrival();
        });
        Fetch { staging, size, mapped, submission: optional(submission) }
    }

    /// Takes back the buffer of a fetch that has been read.
    pub fn recycle(&mut self, fetch: Fetch) {
        fetch.staging.buffer.unmap();
        self.idle.push(fetch.staging);
    }

    fn staging(&mut self, gpu: &Gpu, size: u64) -> Staging {
        self.fetches += 1;
        let now = self.fetches;
        self.idle.retain(|idle| idle.buffer.size() <= SMALL || now - idle.needed_at < PATIENCE);

        let sizes = self.idle.iter().map(|idle| idle.buffer.size()).enumerate();
        let mut staging = match sizes.filter(|&(_, held)| held >= size).min_by_key(|&(_, held)| held) {
            Some((index, _)) => self.idle.swap_remove(index),
            None => {
                // None of them is large enough, so they would only pile up.
                self.idle.clear();
                let roomy = (size + size / 8).next_multiple_of(1 << 16).min(gpu.limits.max_buffer_size);
                let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
                Staging { buffer: gpu.buffer("wgsl-dbg staging", roomy.max(size), usage), needed_at: now }
            }
        };
        if size >= staging.buffer.size() / 4 {
            staging.needed_at = now;
        }
        staging
    }
}

/// Only wgpu 31's `submit` gives an `Option`.
pub(crate) fn optional(index: impl Into<Option<wgpu::SubmissionIndex>>) -> Option<wgpu::SubmissionIndex> {
    index.into()
}

//! The runtime's GPU objects, and their pools.

pub(super) mod page;
pub(super) mod pages;
pub(super) mod queries;
pub(super) mod readback;

use std::ops::Deref;

use super::memory::{Inventory, OwnBytes};
use crate::wgpu;

/// A device, its queue, and where to count what is allocated on it.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub inventory: Inventory,
}

impl Gpu {
    /// Swallows this thread's validation errors until it is dropped.
    ///
    /// A lost device makes invalid objects without a word. Some uses of one then raise a validation
    /// error, which by default is a panic.
    pub fn quiet(&self) -> wgpu::ErrorScopeGuard {
        self.device.push_error_scope(wgpu::ErrorFilter::Validation)
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        let _quiet = self.quiet();
        self.queue.write_buffer(buffer, offset, bytes);
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> OwnBuffer {
        OwnBuffer {
            buffer: self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size,
                usage,
                mapped_at_creation: false,
            }),
            _counted: self.inventory.add_own(size),
        }
    }
}

/// A buffer that counts as the debugger's, not the program's.
pub(crate) struct OwnBuffer {
    buffer: wgpu::Buffer,
    _counted: OwnBytes,
}

impl Deref for OwnBuffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

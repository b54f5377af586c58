//! The differences between wgpu 30 and wgpu 31.

#[cfg(feature = "wgpu-30")]
pub use ::wgpu30 as wgpu;

#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub use ::wgpu;

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("the runtime needs a wgpu version: enable the feature `wgpu-31` or `wgpu-30`");

pub(crate) use version::*;

/// Whether a pass keeps its immediates when a pipeline of another layout is set.
pub(crate) const IMMEDIATES_OUTLIVE_LAYOUT: bool = !cfg!(feature = "wgpu-30");

/// What a backend's surface gives for its next texture.
pub(crate) type Acquired =
    (Option<wgpu::custom::DispatchTexture>, wgpu::SurfaceStatus, wgpu::custom::DispatchSurfaceOutputDetail);

/// Only wgpu 31's `submit` gives an `Option`.
pub(crate) fn submission_index(index: impl Into<Option<wgpu::SubmissionIndex>>) -> Option<wgpu::SubmissionIndex> {
    index.into()
}

#[cfg(not(feature = "wgpu-30"))]
mod version {
    use super::wgpu::{self, custom};

    /// Keeps items that only wgpu 31 has.
    macro_rules! since_31 {
        ($($item:tt)*) => { $($item)* };
    }
    /// Keeps items that only wgpu 30 has.
    macro_rules! before_31 {
        ($($item:tt)*) => {};
    }
    pub(crate) use {before_31, since_31};

    /// What a backend's `submit` returns.
    pub(crate) type RawSubmission = Option<u64>;
    /// The length of a vertex or index buffer's slice.
    pub(crate) type SliceSize = wgpu::BufferAddress;

    /// The backend's object behind a queue.
    pub(crate) fn raw_queue(device: &custom::DispatchDevice, _: &wgpu::Queue) -> custom::DispatchQueue {
        device.queue()
    }

    /// The limits on the storage buffers of the vertex and the fragment stage, where they have their own.
    pub(crate) fn stage_storage_limits(limits: &mut wgpu::Limits) -> Vec<&mut u32> {
        vec![&mut limits.max_storage_buffers_in_vertex_stage, &mut limits.max_storage_buffers_in_fragment_stage]
    }
}

#[cfg(feature = "wgpu-30")]
mod version {
    use super::wgpu::{self, custom};

    macro_rules! since_31 {
        ($($item:tt)*) => {};
    }
    macro_rules! before_31 {
        ($($item:tt)*) => { $($item)* };
    }
    pub(crate) use {before_31, since_31};

    pub(crate) type RawSubmission = u64;
    pub(crate) type SliceSize = wgpu::BufferSize;

    pub(crate) fn raw_queue(_: &custom::DispatchDevice, queue: &wgpu::Queue) -> custom::DispatchQueue {
        const { assert!(size_of::<wgpu::Queue>() == size_of::<custom::DispatchQueue>()) };
        // SAFETY: wgpu 30 hands this object to no interface, but its `Queue` is a struct whose one
        // field is a `DispatchQueue`. Their sizes are equal, so the field is at offset 0.
        unsafe { &*std::ptr::from_ref(queue).cast::<custom::DispatchQueue>() }.clone()
    }

    pub(crate) fn stage_storage_limits(_: &mut wgpu::Limits) -> Vec<&mut u32> {
        Vec::new()
    }
}

//! What the engine needs to know of a device.

use crate::options::Options;
use crate::record::wire;

/// The most that a log buffer needs beside its records, as a rule: slots, counters and spare records.
const LOG_OVERHEAD: u64 = 32 << 20;

/// The limits that bear on the log.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bind_groups: u32,
    pub bind_groups_plus_vertex_buffers: u32,
    /// The storage buffers that each stage may see, in the order of [`Stage`](crate::Stage).
    pub storage_buffers: [u32; 3],
    pub dynamic_storage_buffers: u32,
    pub storage_binding_size: u64,
    pub storage_offset_alignment: u32,
    pub buffer_size: u64,
}

impl Limits {
    /// The bytes from one slot to the next.
    pub fn slot_stride(&self) -> u32 {
        self.storage_offset_alignment.max(wire::LEAST_SLOT_STRIDE)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DeviceFacts {
    pub limits: Limits,
    /// The limits that a run with a larger `log_size` would get, so that advice to raise it holds.
    pub best_limits: Limits,
    /// `None` if the device has no timestamps.
    pub ns_per_tick: Option<f32>,
    /// Metal gives stale timestamps until a pass has completed, so they wait for a second fetch.
    pub resolves_late: bool,
    /// Metal has 32 query sets for the whole process, and any browser may be on Metal.
    pub has_few_query_sets: bool,
}

/// The storage binding size and the buffer size to ask an adapter for.
pub fn wanted_sizes(options: &Options) -> (u64, u64) {
    let shadow_words = if options.check.races { options.shadow_words() } else { 0 };
    let binding = u64::from(options.log_words() + shadow_words) * 4 + LOG_OVERHEAD;
    (binding, binding + LOG_OVERHEAD)
}

//! The runtime's logic, with no wgpu.

mod raw;

pub use raw::RawLog;

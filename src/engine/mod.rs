//! The runtime's logic, as state machines that do no I/O.
//!
//! Nothing here knows wgpu, starts a thread, takes a lock or reads a clock. A *driver* tells the
//! engine what the program did and what time it is, and carries out the [`Op`]s and [`Fetch`]es that
//! it gets back. There are two drivers: `host`, on wgpu, and the npm package's, on WebGPU.
//!
//! [`DeviceState`] follows one device's passes from encoding to a decoded [`Batch`].
//! [`SessionState`] takes the batches of all devices, and has the settings, statistics and memory.
//! `docs/architecture.md` has the life of a read.
//!
//! This module is public only for the npm package's crate. It may change in any release.
#![allow(missing_docs, reason = "it is no part of the documented interface")]

mod bindings;
mod buffer;
mod buffers;
mod decode;
mod delivery;
mod device;
mod facts;
mod memory;
mod ops;
mod pace;
mod pass;
mod pipeline;
mod placement;
mod queries;
mod raw;
mod read;
mod session;
pub mod shader;
mod staging;
mod stats;
#[cfg(test)]
mod tests;
mod watches;

pub use bindings::BindingCheck;
pub use buffer::SlotRun;
pub use buffers::silent_log;
pub use decode::{Arrival, Receipt};
pub use delivery::{Batch, Echo, EchoLimit, Line, Listing, for_each_line};
pub use device::{DeviceState, Ticket};
pub use facts::{DeviceFacts, Limits, wanted_sizes};
pub use memory::{AllocationId, Inventory, TexelBlock, texture_bytes};
pub use ops::{BufferId, BufferUse, Copy, Fetch, Op, QuerySetId, Resolve};
pub use pass::{EncodedPass, PassSettings, SubmissionId, Timestamps};
pub use pipeline::PipelineInfo;
pub use placement::{Addressing, NoRoom, Placement, Policy, Preference, Usage, place};
pub use raw::RawLog;
pub use session::{SessionState, Summary};

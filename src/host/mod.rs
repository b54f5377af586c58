//! The runtime: it binds the log, reads it back, and times passes.
//!
//! ```text
//! Debugger, attach ─▶ Runtime (one a device) ─▶ PassRecorder ─▶ gpu: pages, queries
//!                        │ collect: ledger, snapshots ◀─ gpu: readback
//!                        ▼
//!        Session ◀─ Hub (one a debugger): settings, frames, memory, outbox
//! ```

mod adapter;
mod collect;
mod error;
mod explicit;
mod gpu;
mod groups;
mod hub;
mod layout;
mod memory;
mod outbox;
mod pipeline;
mod recorder;
mod runtime;
mod session;
mod timing;
mod wait;

pub(crate) use adapter::wanted_features;
pub use error::ReadError;
pub use explicit::{
    ComputePass, ComputePipeline, Debugger, PipelineError, PipelineLayout, RenderPass, RenderPipeline, ShaderModule,
    Tracked,
};
pub(crate) use groups::Groups;
pub(crate) use hub::Hub;
pub use hub::Summary;
pub(crate) use layout::Layout;
pub(crate) use memory::Registration;
pub(crate) use pipeline::{Access, Addressing, Pipeline, visibility};
pub(crate) use recorder::{EncodedPass, PassRecorder};
pub(crate) use runtime::Runtime;
pub use session::Session;

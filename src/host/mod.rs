//! The engine's driver on wgpu, and the explicit runtime.
//!
//! ```text
//! Session ─▶ Context ─▶ Driver (one for each device) ─▶ engine::DeviceState, and wgpu's objects
//!               └─────────┴─▶ Shared (one for each debugger) ─▶ engine::SessionState, and the callbacks
//! ```
//!
//! Both front ends, [`Debugger`] and `attach`, make pipelines through [`link`] and passes through [`Binder`].
//!
//! # The lock rule
//!
//! **No lock is held across a submit, a poll, decoding or a user's callback**, since wgpu runs the
//! program's callbacks inside the first two, and any callback may call us. Work is taken out under a
//! lock, done, and handed back. "Somebody is doing it" is a field, never a held mutex.
//!
//! There are two locks of note, one in [`Driver`] and one in `Shared`, and neither is taken while
//! the other is held. Every other mutex guards one list for a few lines, and nothing is locked inside it.

mod adapter;
#[cfg(not(target_family = "wasm"))]
mod background;
mod binder;
mod bound;
mod console;
mod context;
mod driver;
mod error;
#[cfg(not(target_family = "wasm"))]
mod exit;
mod explicit;
mod gpu;
pub(crate) mod handles;
mod immediates;
mod layout;
pub(crate) mod link;
mod memory;
mod module;
mod pipeline;
mod recorder;
mod runtime;
mod session;
mod shared;
mod texture;
mod wait;

pub(crate) use adapter::wanted_features;
pub(crate) use binder::{Binder, Change};
pub(crate) use bound::GroupBuffers;
pub(crate) use driver::{Driver, PendingPass};
pub use error::{PipelineError, ReadError};
pub use explicit::{
    BindGroup, ComputePass, ComputePipeline, Debugger, PipelineLayout, RenderPass, RenderPipeline, ShaderModule,
    Tracked,
};
pub(crate) use gpu::ready_now;
pub(crate) use layout::Layout;
pub(crate) use memory::Registration;
pub(crate) use module::{Module, compile};
pub(crate) use pipeline::Pipeline;
pub(crate) use recorder::Recorder;
pub(crate) use runtime::{ContextGuard, Runtime};
pub use session::Session;
pub(crate) use shared::Manner;
pub(crate) use texture::Shape as TextureShape;

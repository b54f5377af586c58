//! `attach`: a wgpu backend that passes every call on to the real one, and tells the runtime.
//!
//! ```text
//! program ─▶ wgpu handle ─▶ our wrapper ─▶ the real backend
//!                               └─▶ host::Driver
//! ```
//!
//! A wrapper holds the real backend's object as `raw`, and wgpu's handle to it as `native` where a
//! descriptor needs one. Types about which we have nothing to know are not wrapped.

mod attached;
mod bundle;
mod context;
mod device;
mod encoder;
mod forward;
mod gpu;
mod instance;
mod layout;
mod limits;
mod module;
mod native;
mod pass;
mod pipeline;
mod queue;
#[cfg(not(feature = "wgpu-30"))]
mod ray_tracing;
mod recording;
mod resource;
mod split;
mod surface;

pub use attached::{Attached, attach, attach_device, attach_device_exact, attach_device_with, attach_with};
pub use encoder::NativeEncoder;
pub use gpu::{AttachedGpu, OpenError};
pub use native::Native;

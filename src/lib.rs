//! Debugging for WGSL shaders.

#[cfg(all(feature = "host", not(target_family = "wasm")))]
pub mod characterise;
#[cfg(feature = "host")]
mod compat;

/// The version of wgpu that this build works with, chosen by the feature `wgpu-31` or `wgpu-30`.
#[cfg(feature = "host")]
pub use compat::wgpu;

#[cfg(feature = "host")]
mod attach;
#[cfg(feature = "host")]
mod host;
mod instrument;
mod options;
pub mod profile;
pub mod record;
pub mod report;

#[cfg(feature = "host")]
pub use attach::{Attached, Native, attach, attach_device, attach_device_with, attach_with};
#[cfg(feature = "host")]
pub use host::{
    ComputePass, ComputePipeline, Debugger, PipelineError, PipelineLayout, ReadError, RenderPass, RenderPipeline,
    Session, ShaderModule, Summary, Tracked,
};
pub use instrument::{
    EntryPoint, Instrumented, RawLog, ShaderError, ShaderErrorKind, instrument_wgsl, instrument_wgsl_with,
};
/// The version of naga that the rewriter uses, whichever wgpu is chosen.
pub use naga;
pub use options::{Binding, Checks, LoopBudget, OptionError, Options};
pub use record::{Filter, Kind, Level, Log, Record, Stage, Value};

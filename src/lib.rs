//! Debugging for WGSL shaders.

#[cfg(feature = "host")]
mod compat;

/// The version of wgpu that this build works with, chosen by the feature `wgpu-31` or `wgpu-30`.
#[cfg(feature = "host")]
pub use compat::wgpu;

mod options;
pub mod profile;
pub mod record;
pub mod report;

pub use options::{Binding, Checks, LoopBudget, OptionError, Options};
pub use record::{Filter, Kind, Level, Log, Record, Stage, Value};

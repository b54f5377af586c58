//! Debugging for WGSL shaders.

#[cfg(feature = "host")]
mod compat;

/// The version of wgpu that this build works with, chosen by the feature `wgpu-31` or `wgpu-30`.
#[cfg(feature = "host")]
pub use compat::wgpu;

pub mod profile;

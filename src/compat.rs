//! The differences between wgpu 30 and wgpu 31.

#[cfg(feature = "wgpu-30")]
pub use ::wgpu30 as wgpu;

#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub use ::wgpu;

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("the runtime needs a wgpu version: enable the feature `wgpu-31` or `wgpu-30`");

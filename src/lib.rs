//! Debugging for WGSL shaders.

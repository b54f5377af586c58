//! `wgsl-dbg dap`: the Debug Adapter Protocol, over steps that the GPU has already taken.

mod breakpoints;
mod client;
mod debuggee;
mod launch;
mod session;
mod sources;
mod variables;

pub use session::serve;

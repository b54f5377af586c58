//! The `wgsl-dbg` program, run as a user runs it.

mod bench;
mod buffers;
mod commands;
mod draw;
mod failures;
mod hunts;
mod layout;
mod outputs;
mod pipelines;
mod steps;
mod support;
mod textures;
mod watch;

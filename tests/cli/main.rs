//! The `wgsl-dbg` program, run as a user runs it.

mod bench;
mod buffers;
mod commands;
mod draw;
mod failures;
mod hunts;
mod support;
mod textures;
mod watch;

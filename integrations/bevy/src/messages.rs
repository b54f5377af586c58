//! Reads the debugger in every frame, for systems and for Bevy's log.

use bevy::prelude::*;
use wgsl_dbg::engine::{EchoLimit, for_each_line};
use wgsl_dbg::{Attached, Level, Log, ReadError};

/// The debugger, in the main world and in the render world. It changes settings and gives times and memory.
///
/// The plugin does the reading, so call neither `poll` nor `on_log`: take messages from [`ShaderLog`].
/// In an app with no renderer there is none.
#[derive(Resource, Clone, Deref)]
pub struct WgslDbg(pub(crate) Attached);

/// What the shaders have said since the one before. It comes a frame or two after they ran.
#[derive(Message, Clone, Deref)]
pub struct ShaderLog(pub Log);

/// What Bevy's log has been told so far.
#[derive(Resource, Default)]
pub struct Echo(EchoLimit);

pub fn poll(dbg: Res<WgslDbg>, mut echo: ResMut<Echo>, logs: MessageWriter<ShaderLog>) {
    send(dbg.poll(), &mut echo, logs);
}

/// Waits for the last frames while Bevy's log is still there. The reports are written when the app is dropped.
pub fn finish(dbg: Res<WgslDbg>, mut echo: ResMut<Echo>, logs: MessageWriter<ShaderLog>) {
    send(dbg.read(), &mut echo, logs);
    write_to_log(&echo.0.finish());
}

fn send(read: Result<Log, ReadError>, echo: &mut Echo, mut logs: MessageWriter<ShaderLog>) {
    let log = read.unwrap_or_else(|error| {
        error!(target: "wgsl_dbg", "{error}");
        error.into_log()
    });
    if !log.is_empty() {
        write_to_log(&echo.0.abridge(&log));
        logs.write(ShaderLog(log));
    }
}

fn write_to_log(log: &Log) {
    for_each_line(log, usize::MAX, |level, line| match level {
        Level::Debug => debug!(target: "wgsl_dbg", "{line}"),
        Level::Info => info!(target: "wgsl_dbg", "{line}"),
        Level::Warn => warn!(target: "wgsl_dbg", "{line}"),
        Level::Error => error!(target: "wgsl_dbg", "{line}"),
    });
}

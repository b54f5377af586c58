//! `console.log`, asserts, hang detection and checks in Bevy's shaders, with the `.wesl` file and line.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_wgsl_dbg::WgslDbgPlugin;
//!
//! App::new().add_plugins((DefaultPlugins, WgslDbgPlugin::default())).run();
//! ```
//!
//! Messages go to Bevy's log, and to any system that reads [`ShaderLog`]. [`WgslDbg`] steers the debugger.

#![warn(missing_docs)]

mod device;
mod messages;
mod relink;
mod shaders;
mod tags;
#[cfg(test)]
mod tests;

use bevy::prelude::*;
use bevy::render::{Render, RenderApp, RenderSystems};
pub use wgsl_dbg;
use wgsl_dbg::Options;

pub use messages::{ShaderLog, WgslDbg};

/// Attaches the debugger to the device that Bevy has made. Add it after `DefaultPlugins`.
#[derive(Default)]
pub struct WgslDbgPlugin {
    /// The settings, on top of which the variable `WGSL_DBG` applies.
    pub options: Options,
}

impl Plugin for WgslDbgPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<ShaderLog>();
        let Some(dbg) = device::attach(app, self.options.clone()) else { return };
        app.insert_resource(WgslDbg(dbg.clone()));
        app.sub_app_mut(RenderApp).insert_resource(WgslDbg(dbg.clone()));
        // Under `WGSL_DBG=off` Bevy keeps its own device, which could not take the tags out again.
        if Options::default().with_env().is_ok_and(|options| options.off) {
            return;
        }

        let sources = shaders::Sources::default();
        app.insert_resource(sources.clone());
        dbg.on_shader(move |text| sources.restore(text));
        app.init_resource::<messages::Echo>().add_systems(First, messages::poll);
        app.add_systems(Last, (shaders::prepare, messages::finish.run_if(on_message::<AppExit>)));
        app.sub_app_mut(RenderApp).add_systems(Render, end_frame.in_set(RenderSystems::Cleanup));
    }
}

/// Presenting a window ends a frame. This ends those in which none was presented.
fn end_frame(dbg: Res<WgslDbg>, mut ended: Local<u64>) {
    if dbg.summary().frame == *ended {
        dbg.end_frame();
    }
    *ended = dbg.summary().frame;
}

//! Puts the debugger between Bevy and the device that it has made.

use bevy::prelude::*;
use bevy::render::render_resource::PipelineCache;
use bevy::render::renderer::{RenderAdapter, RenderDevice, RenderInstance, RenderQueue};
use bevy::render::{RenderApp, RenderPlugin};
use wgsl_dbg::{Attached, AttachedGpu, Options};

/// Replaces Bevy's four handles with attached ones. Gives `None` if the app has no renderer.
pub fn attach(app: &mut App, options: Options) -> Option<Attached> {
    let synchronous_pipeline_compilation = app
        .get_added_plugins::<RenderPlugin>()
        .first()
        .expect("WgslDbgPlugin must be added after DefaultPlugins, or after RenderPlugin")
        .synchronous_pipeline_compilation;
    app.get_sub_app(RenderApp)?;

    // Bevy made its device when its plugin was built, and hands it out in `finish`, to be used at once by the plugins
    // that follow. Doing that step now leaves room to swap it first, and Bevy's own call then finds nothing to do.
    RenderPlugin { synchronous_pipeline_compilation, ..default() }.finish(app);

    let render = app.sub_app_mut(RenderApp).world_mut();
    let gpu = AttachedGpu::adopt(
        render.resource::<RenderInstance>().clone().into_inner(),
        render.resource::<RenderAdapter>().clone().into_inner(),
        render.resource::<RenderDevice>().wgpu_device().clone(),
        render.resource::<RenderQueue>().clone().into_inner(),
        options,
    );
    let device = RenderDevice::from(gpu.device);
    render.insert_resource(RenderInstance::new(gpu.instance));
    render.insert_resource(PipelineCache::new(device.clone(), synchronous_pipeline_compilation));
    let replace = |world: &mut World| {
        world.insert_resource(RenderAdapter::new(gpu.adapter.clone()));
        world.insert_resource(device.clone());
        world.insert_resource(RenderQueue::new(gpu.queue.clone()));
    };
    replace(render);
    replace(app.world_mut());
    Some(gpu.dbg)
}

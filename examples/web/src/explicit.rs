//! With the explicit runtime, modules, pipelines and passes come from the `Debugger`.

use wasm_bindgen::JsError;
use wgsl_dbg::{Debugger, wgpu};

use crate::scene::{self, Scene};

pub fn dispatch(dbg: &Debugger, scene: &Scene, name: &str, source: &str, [x, y]: [u32; 2]) -> Result<(), JsError> {
    let module = dbg.create_shader_module(name, source)?;
    let layout = dbg.create_pipeline_layout(&scene::pipeline_layout(&[Some(&scene.layout)]));
    let pipeline = dbg.create_compute_pipeline(&scene::compute_pipeline(&module, &layout))?;
    let mut encoder = scene.device.create_command_encoder(&Default::default());
    let mut pass = dbg.compute_pass(&mut encoder, &Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &scene.group, &[]);
    pass.dispatch_workgroups(x, y, 1);
    drop(pass);
    dbg.submit([encoder.finish()]);
    Ok(())
}

pub fn draw(dbg: &Debugger, scene: &Scene, name: &str, source: &str, size: [u32; 2]) -> Result<(), JsError> {
    let module = dbg.create_shader_module(name, source)?;
    let layout = dbg.create_pipeline_layout(&scene::pipeline_layout(&[Some(&scene.layout)]));
    let pipeline = dbg.create_render_pipeline(&scene::render_pipeline(&module, &layout))?;
    let target = scene.target(size);
    let color_attachments = &scene::attachment(&target);
    let mut encoder = scene.device.create_command_encoder(&Default::default());
    let mut pass =
        dbg.render_pass(&mut encoder, &wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &scene.group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    scene.queue.submit([encoder.finish()]);
    Ok(())
}

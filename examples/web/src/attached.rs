//! Under `attach` this is plain wgpu.

use wgsl_dbg::wgpu;

use crate::scene::{self, Scene};

fn compile(scene: &Scene, name: &str, source: &str) -> (wgpu::ShaderModule, wgpu::PipelineLayout) {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = scene.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(name), source });
    (module, scene.device.create_pipeline_layout(&scene::pipeline_layout(&[Some(&scene.layout)])))
}

pub fn dispatch(scene: &Scene, name: &str, source: &str, [x, y]: [u32; 2]) {
    let (module, layout) = compile(scene, name, source);
    let pipeline = scene.device.create_compute_pipeline(&scene::compute_pipeline(&module, &layout));
    let mut encoder = scene.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &scene.group, &[]);
    pass.dispatch_workgroups(x, y, 1);
    drop(pass);
    scene.queue.submit([encoder.finish()]);
}

pub fn draw(scene: &Scene, name: &str, source: &str, size: [u32; 2]) {
    let (module, layout) = compile(scene, name, source);
    let pipeline = scene.device.create_render_pipeline(&scene::render_pipeline(&module, &layout));
    let target = scene.target(size);
    let color_attachments = &scene::attachment(&target);
    let mut encoder = scene.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &scene.group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    scene.queue.submit([encoder.finish()]);
}

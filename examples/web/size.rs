//! The least program that runs a shader. Built with and without `attach`, it shows the size that adds.

use wasm_bindgen::prelude::*;
use wgsl_dbg::wgpu;

#[wasm_bindgen]
pub async fn dispatch(source: String) -> Result<(), JsError> {
    let instance = wgpu::Instance::default();
    #[cfg(feature = "attach")]
    let (instance, _dbg) = wgsl_dbg::attach(instance);
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    Ok(())
}

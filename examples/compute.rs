//! Prints from a compute shader with the explicit runtime, and takes a value back as a Rust type.

use wgpu::util::DeviceExt;
use wgsl_dbg::{Debugger, wgpu};

const SHADER: &str = r#"
@group(0) @binding(0) var<storage> numbers: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var n = numbers[id.x];
    console.assert(n > 0u, "Collatz needs a positive number");
    var steps = 0u;
    while n > 1u {
        n = select(3u * n + 1u, n / 2u, n % 2u == 0u);
        steps++;
    }
    console.log("%u reaches 1 in %u steps", numbers[id.x], steps);
}
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let descriptor = wgpu::DeviceDescriptor { required_features: Debugger::features(&adapter), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    let dbg = Debugger::new(&device, &queue)?;
    let module = dbg.create_shader_module("collatz.wgsl", SHADER)?;
    let pipeline = dbg.create_compute_pipeline(&module.compute_descriptor(None))?;

    let numbers = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("numbers"),
        contents: bytemuck::cast_slice(&[6u32, 7, 27, 97]),
        usage: wgpu::BufferUsages::STORAGE,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: numbers.as_entire_binding() }],
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass =
        dbg.compute_pass(&mut encoder, &wgpu::ComputePassDescriptor { label: Some("collatz"), timestamp_writes: None });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);

    let log = dbg.read()?;
    print!("{log}");
    log.ensure_ok()?;
    if let Some(longest) = log.records().filter_map(|record| record.get::<u32>(1)).max() {
        println!("the longest took {longest} steps");
    }
    if let Some(time) = log.passes()[0].timing.gpu() {
        println!("the pass took {time:.1?} on the GPU");
    }
    Ok(())
}

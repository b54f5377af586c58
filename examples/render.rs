//! Draws a few frames with the explicit runtime, and follows one pixel without stalling the loop.

use wgsl_dbg::record::Region;
use wgsl_dbg::report::{self, Format};
use wgsl_dbg::{Debugger, Filter, wgpu};

const SHADER: &str = r#"
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = array(vec2f(0.0, 1.0), vec2f(-1.0, -1.0), vec2f(1.0, -1.0))[index];
    console.log("corner", corner);
    return Varyings(vec4f(corner, 0.0, 1.0), vec3f(vec3u(index) == vec3u(0, 1, 2)));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    console.log("colour %.2f", in.colour);
    return vec4f(in.colour, 1.0);
}
"#;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let descriptor = wgpu::DeviceDescriptor { required_features: Debugger::features(&adapter), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    let dbg = Debugger::new(&device, &queue)?;
    let module = &dbg.create_shader_module("triangle.wgsl", SHADER)?;
    let layout = dbg.create_pipeline_layout(&Default::default());
    let pipeline = dbg.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("triangle"),
        layout: Some(&layout),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })?;
    let target = dbg.create_texture(&wgpu::TextureDescriptor {
        label: Some("target"),
        size: wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    });
    let view = &target.create_view(&Default::default());
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let main_pass = wgpu::RenderPassDescriptor {
        label: Some("main"),
        color_attachments: &[Some(attachment)],
        ..Default::default()
    };

    for frame in 0..4 {
        // The first frame shows the vertices, and the others a pixel that moves down.
        dbg.set_filter(match frame {
            0 => Filter { vertex: Some(0..3), ..Filter::default() },
            _ => Filter { pixel: Some(Region::at([128, 64 * frame])), ..Filter::default() },
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = dbg.render_pass(&mut encoder, &main_pass);
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
        drop(pass);
        queue.submit([encoder.finish()]);

        dbg.end_frame();
        print!("{}", dbg.poll()?);
    }

    let log = dbg.read()?;
    println!("{log}");
    report::write(&log, Format::Report, std::io::stdout())?;
    Ok(())
}

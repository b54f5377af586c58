//! A window whose fragment shader prints the pixel under the cursor.
//!
//! Three places know of the debugger: `attach`, `on_log`, and the filter that follows the cursor.

use std::error::Error;
use std::sync::Arc;

use wgsl_dbg::wgpu;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const SHADER: &str = "
@vertex fn cover(@builtin(vertex_index) v: u32) -> @builtin(position) vec4f {
    return vec4f(f32(v & 1u) * 4.0 - 1.0, f32(v >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let uv = floor(at.xy) / 256.0;
    let colour = vec4f(fract(uv), 0.5 + 0.5 * sin(40.0 * length(uv - 0.5)), 1.0);
    console.log('uv', uv, 'colour', colour);
    return colour;
}";

struct Painter {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
}

impl Painter {
    async fn new(instance: &wgpu::Instance, window: Arc<Window>) -> Result<Self, Box<dyn Error>> {
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let PhysicalSize { width, height } = window.inner_size();
        let config = surface.get_default_config(&adapter, width, height).ok_or("the adapter cannot present")?;
        surface.configure(&device, &config);

        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("rings.wgsl"), source });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("rings"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(config.format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Ok(Self { window, surface, config, device, queue, pipeline })
    }

    fn paint(&mut self) {
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return self.resize(self.window.inner_size());
        };
        let view = &frame.texture.create_view(&Default::default());
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let desc = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&desc);
        pass.set_pipeline(&self.pipeline);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
    }

    fn resize(&mut self, size: PhysicalSize<u32>) {
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
        self.window.request_redraw();
    }
}

struct App {
    instance: wgpu::Instance,
    dbg: wgsl_dbg::Attached,
    painter: Option<Painter>,
    painted: bool,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let attributes = Window::default_attributes().with_title("cursor").with_inner_size(PhysicalSize::new(256, 256));
        let window = Arc::new(events.create_window(attributes).expect("no window"));
        self.painter = Some(pollster::block_on(Painter::new(&self.instance, window)).expect("no GPU for this window"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(painter) = &mut self.painter else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(size) => painter.resize(size),
            WindowEvent::CursorMoved { position, .. } => {
                let pixel = format!("{},{}", position.x as u32, position.y as u32);
                self.dbg.set("pixel", &pixel).expect("two numbers are a pixel");
                painter.window.request_redraw();
            }
            WindowEvent::RedrawRequested => {
                painter.paint();
                if !std::mem::replace(&mut self.painted, true) {
                    println!("Move the cursor over the window.");
                }
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (instance, dbg) = wgsl_dbg::attach_with(wgpu::Instance::default(), "pixel=0,0".parse()?);
    dbg.on_log(|log| {
        for record in log.records() {
            println!("frame {} {} {}", record.pass().frame, record.invocation(), record.message());
        }
    });
    Ok(EventLoop::new()?.run_app(&mut App { instance, dbg, painter: None, painted: false })?)
}

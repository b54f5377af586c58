//! The CPU time of encoding and submitting under `attach`, beside plain wgpu.
//!
//! Each command sets its own bind group, as a renderer does for each object, and each dispatch
//! writes a result. The clock stops when `submit` returns; waiting for the GPU and reading the log come after it.

#[path = "support/gpu.rs"]
mod gpu;
mod support;

use std::time::Duration;

use support::{Group, size, time};
use wgsl_dbg::{Attached, wgpu};

const SHADER: &str = "
@group(0) @binding(0) var<uniform> object: vec4u;
@group(0) @binding(1) var<storage, read_write> result: u32;
@compute @workgroup_size(1) fn compute() { let value = object.x; PRINT result = value; }
@vertex fn vertex(@builtin(vertex_index) v: u32) -> @builtin(position) vec4f {
    return vec4f(f32(v & 1u) * 4.0 - 1.0, f32(v >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
@fragment fn fragment() -> @location(0) vec4f { let value = object.x; PRINT return vec4f(f32(value)); }";

/// How many of its bindings the compute and the render pipeline use.
const BINDINGS: [usize; 2] = [2, 1];

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    NothingInstrumented,
    EverythingPrints,
}

struct Program {
    device: wgpu::Device,
    queue: wgpu::Queue,
    dbg: Option<Attached>,
    prints: bool,
    compute: wgpu::ComputePipeline,
    render: wgpu::RenderPipeline,
    /// For the two pipelines: two objects' bind groups, which the commands take in turn.
    groups: [[wgpu::BindGroup; 2]; 2],
    target: wgpu::TextureView,
}

impl Program {
    fn new(mode: Mode, explicit_layout: bool) -> Self {
        let (instance, dbg) = match mode {
            Mode::Plain => (gpu::instance(), None),
            _ => {
                let (instance, dbg) = wgsl_dbg::attach(gpu::instance());
                (instance, Some(dbg))
            }
        };
        let (device, queue) = gpu::device(&instance, wgpu::Features::empty());
        let prints = mode == Mode::EverythingPrints;
        let source = SHADER.replace("PRINT", if prints { "console.log(value);" } else { "" });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("bench"), source });
        let [for_compute, for_render] = BINDINGS.map(|bindings| explicit_layout.then(|| layout(&device, bindings)));
        let compute = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: for_compute.as_ref(),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let render = render_pipeline(&device, &module, for_render.as_ref());
        let layouts = [compute.get_bind_group_layout(0), render.get_bind_group_layout(0)];
        let groups = [0, 1].map(|kind| [(); 2].map(|()| object(&device, &layouts[kind], BINDINGS[kind])));
        Self { target: target(&device), device, queue, dbg, prints, compute, render, groups }
    }

    fn dispatches(&self, encoder: &mut wgpu::CommandEncoder, count: usize) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.compute);
        for group in self.groups[0].iter().cycle().take(count) {
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        }
    }

    fn draws(&self, encoder: &mut wgpu::CommandEncoder, count: usize) {
        let target = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let desc = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&desc);
        pass.set_pipeline(&self.render);
        for group in self.groups[1].iter().cycle().take(count) {
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    fn frame(&self, encode: Encode, count: usize) -> Duration {
        let elapsed = time(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encode(self, &mut encoder, count);
            self.queue.submit([encoder.finish()])
        });
        gpu::wait(&self.device);
        if let Some(dbg) = &self.dbg {
            assert_eq!(dbg.read().unwrap().record_count(), if self.prints { count } else { 0 });
        }
        elapsed
    }
}

type Encode = fn(&Program, &mut wgpu::CommandEncoder, usize);

fn layout(device: &wgpu::Device, bindings: usize) -> wgpu::PipelineLayout {
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::FRAGMENT,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let output = wgpu::BufferBindingType::Storage { read_only: false };
    let entries = &[entry(0, wgpu::BufferBindingType::Uniform), entry(1, output)][..bindings];
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    })
}

fn render_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: Option<&wgpu::PipelineLayout>,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout,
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
    })
}

fn object(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, bindings: usize) -> wgpu::BindGroup {
    let buffers = [wgpu::BufferUsages::UNIFORM, wgpu::BufferUsages::STORAGE].map(|usage| {
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false })
    });
    let entries = &[0, 1]
        .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() })
        [..bindings];
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn target(device: &wgpu::Device) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: Default::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn main() {
    let count = size(10_000, 200);
    for (explicit, layouts) in [(true, "explicit"), (false, "automatic")] {
        let [plain, nothing, everything] =
            [Mode::Plain, Mode::NothingInstrumented, Mode::EverythingPrints].map(|mode| Program::new(mode, explicit));
        gpu::announce(&plain.device);
        for (commands, encode) in [("dispatches", Program::dispatches as Encode), ("draws", Program::draws)] {
            Group::new(format!("{count} {commands}, {layouts} layout"))
                .case("plain wgpu", || plain.frame(encode, count))
                .case("attached, nothing instrumented", || nothing.frame(encode, count))
                .case("attached, every command prints", || everything.frame(encode, count))
                .run(101);
        }
    }
}

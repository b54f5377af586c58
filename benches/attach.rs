//! The CPU time of encoding and submitting under `attach`, beside plain wgpu.
//!
//! Each command sets a bind group, as a renderer does for each object, and each dispatch writes a
//! result. The clock stops when `submit` returns; waiting for the GPU and reading the log come after it.

#[path = "support/gpu.rs"]
mod gpu;
mod support;

use std::time::Duration;

use support::{Group, size, time};
use wgpu::util::DeviceExt;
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

/// What any log needs: one more buffer, bound at another offset for each command.
const BY_HAND: &str = "@group(1) @binding(0) var<storage, read_write> log: atomic<u32>;";
const SLOT_BYTES: usize = 256;

const MESHES: usize = 1000;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    NothingInstrumented,
    EverythingPrints,
    /// Plain wgpu with [`BY_HAND`], which is the floor.
    ByHand,
}

struct Program {
    device: wgpu::Device,
    queue: wgpu::Queue,
    dbg: Option<Attached>,
    prints: bool,
    compute: wgpu::ComputePipeline,
    render: wgpu::RenderPipeline,
    /// Two bind groups, which the dispatches take in turn.
    jobs: [wgpu::BindGroup; 2],
    /// Each has a bind group, a vertex buffer and an index buffer. Bare draws take the first two's groups in turn.
    meshes: Vec<(wgpu::BindGroup, [wgpu::Buffer; 2])>,
    by_hand: Option<wgpu::BindGroup>,
    target: wgpu::TextureView,
}

impl Program {
    fn new(mode: Mode, explicit_layout: bool, count: usize) -> Self {
        let (instance, dbg) = match mode {
            Mode::Plain | Mode::ByHand => (gpu::instance(), None),
            _ => {
                let (instance, dbg) = wgsl_dbg::attach(gpu::instance());
                (instance, Some(dbg))
            }
        };
        let (device, queue) = gpu::device(&instance, wgpu::Features::empty());
        let prints = mode == Mode::EverythingPrints;
        let source = match mode {
            Mode::EverythingPrints => SHADER.replace("PRINT", "console.log(value);"),
            Mode::ByHand => SHADER.replace("PRINT", "atomicAdd(&log, value);") + BY_HAND,
            _ => SHADER.replace("PRINT", ""),
        };
        let log_layout = (mode == Mode::ByHand).then(|| group_layout(&device, &[entry(0, STORAGE, true)]));
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("bench"), source });
        let [for_compute, for_render] =
            BINDINGS.map(|bindings| explicit_layout.then(|| layout(&device, bindings, log_layout.as_ref())));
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
        let object = |kind: usize| object(&device, &layouts[kind], BINDINGS[kind]);
        let geometry =
            || [wgpu::BufferUsages::VERTEX, wgpu::BufferUsages::INDEX].map(|usage| buffer(&device, 16, usage));
        let meshes = (0..MESHES).map(|_| (object(1), geometry())).collect();
        let by_hand = log_layout.map(|layout| {
            let buffer = &buffer(&device, count * SLOT_BYTES, wgpu::BufferUsages::STORAGE);
            let window = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(16) };
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(window) }];
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries })
        });
        let jobs = [object(0), object(0)];
        Self { target: target(&device), device, queue, dbg, prints, compute, render, jobs, meshes, by_hand }
    }

    fn dispatches(&self, encoder: &mut wgpu::CommandEncoder, count: usize) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.compute);
        for (slot, group) in (0..count).zip(self.jobs.iter().cycle()) {
            pass.set_bind_group(0, group, &[]);
            if let Some(log) = &self.by_hand {
                pass.set_bind_group(1, log, &[(slot * SLOT_BYTES) as u32]);
            }
            pass.dispatch_workgroups(1, 1, 1);
        }
    }

    fn draws<const BARE: bool>(&self, encoder: &mut wgpu::CommandEncoder, count: usize) {
        let target = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let desc = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&desc);
        pass.set_pipeline(&self.render);
        let meshes = &self.meshes[..if BARE { 2 } else { MESHES }];
        for (slot, (group, [vertices, indices])) in (0..count).zip(meshes.iter().cycle()) {
            pass.set_bind_group(0, group, &[]);
            if let Some(log) = &self.by_hand {
                pass.set_bind_group(1, log, &[(slot * SLOT_BYTES) as u32]);
            }
            if BARE {
                pass.draw(0..3, 0..1);
            } else {
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed(0..3, 0, 0..1);
            }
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

const STORAGE: wgpu::BufferBindingType = wgpu::BufferBindingType::Storage { read_only: false };

fn entry(binding: u32, ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::FRAGMENT,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
        count: None,
    }
}

fn group_layout(device: &wgpu::Device, entries: &[wgpu::BindGroupLayoutEntry]) -> wgpu::BindGroupLayout {
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn layout(device: &wgpu::Device, bindings: usize, log: Option<&wgpu::BindGroupLayout>) -> wgpu::PipelineLayout {
    let group = group_layout(
        device,
        &[entry(0, wgpu::BufferBindingType::Uniform, false), entry(1, STORAGE, false)][..bindings],
    );
    let bind_group_layouts = &[Some(&group), log][..1 + usize::from(log.is_some())];
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() })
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

/// Its 16-bit words count 0, 1, 2 and so on, which makes a triangle of indices.
fn buffer(device: &wgpu::Device, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let words: Vec<_> = (0..bytes / 2).map(|word| word as u16).collect();
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&words),
        usage,
    })
}

fn object(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, bindings: usize) -> wgpu::BindGroup {
    let buffers = [wgpu::BufferUsages::UNIFORM, wgpu::BufferUsages::STORAGE].map(|usage| buffer(device, 16, usage));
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
    let kinds: [(_, Encode); 3] = [
        ("dispatches", Program::dispatches),
        ("draws of meshes", Program::draws::<false>),
        ("bare draws", Program::draws::<true>),
    ];
    for (explicit, layouts) in [(true, "explicit"), (false, "automatic")] {
        let [plain, nothing, everything] = [Mode::Plain, Mode::NothingInstrumented, Mode::EverythingPrints]
            .map(|mode| Program::new(mode, explicit, count));
        let by_hand = explicit.then(|| Program::new(Mode::ByHand, explicit, count));
        gpu::announce(&plain.device);
        for (commands, encode) in kinds {
            let mut group = Group::new(format!("{count} {commands}, {layouts} layout"))
                .case("plain wgpu", || plain.frame(encode, count))
                .case("attached, nothing instrumented", || nothing.frame(encode, count))
                .case("attached, every command prints", || everything.frame(encode, count));
            if let Some(by_hand) = &by_hand {
                group = group.case("plain wgpu, a log bound by hand", || by_hand.frame(encode, count));
            }
            group.run(41);
        }
    }
}

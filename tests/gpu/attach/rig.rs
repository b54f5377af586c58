//! An ordinary wgpu program's helpers. Nothing here binds a log.

use wgpu::util::DeviceExt;
use wgsl_dbg::{Attached, Log, Native, wgpu};

pub use crate::support::{Gpu, in_child, messages};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A vertex shader whose three vertices cover the target, at depth `instance / 4`.
pub const COVER: &str = "
@vertex fn cover(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(v & 1u) * 4.0 - 1.0, f32(v >> 1u) * 4.0 - 1.0, f32(i) / 4.0, 1.0);
}";

/// Prints the first word of its one buffer, and adds one to it.
pub const COUNTER: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() {
    console.log(data[0]);
    data[0] += 1u;
}";

/// A render target of one row.
pub struct Target {
    pub width: u32,
    pub depth: bool,
    pub samples: u32,
}

pub const PIXEL: Target = Target { width: 1, depth: false, samples: 1 };

pub struct Rig {
    pub gpu: Gpu,
    pub dbg: Attached,
}

impl std::ops::Deref for Rig {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        &self.gpu
    }
}

pub fn plain_instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

pub fn attached_from_env() -> Rig {
    let (instance, dbg) = wgsl_dbg::attach(plain_instance());
    Rig::on(&instance, dbg, |_, _| {})
}

pub fn adapter(instance: &wgpu::Instance) -> wgpu::Adapter {
    pollster::block_on(instance.request_adapter(&Default::default())).expect("no GPU adapter")
}

/// Each record as `pass label/command index/message`.
pub fn placed(log: &Log) -> Vec<String> {
    let place = |record: wgsl_dbg::Record<'_>| {
        let pass = record.pass().label.as_deref().unwrap_or_default();
        format!("{pass}/{}/{}", record.command().index, record.message())
    };
    log.records().map(place).collect()
}

impl Rig {
    pub fn new() -> Self {
        Self::with("", |_, _| {})
    }

    /// With these settings, on a device whose request `ask` may change.
    pub fn with(settings: &str, ask: impl FnOnce(&wgpu::Adapter, &mut wgpu::DeviceDescriptor<'_>)) -> Self {
        let (instance, dbg) = wgsl_dbg::attach_with(plain_instance(), settings.parse().unwrap());
        Self::on(&instance, dbg, ask)
    }

    pub fn on(
        instance: &wgpu::Instance,
        dbg: Attached,
        ask: impl FnOnce(&wgpu::Adapter, &mut wgpu::DeviceDescriptor<'_>),
    ) -> Self {
        let adapter = adapter(instance);
        let mut desc = wgpu::DeviceDescriptor::default();
        ask(&adapter, &mut desc);
        let (device, queue) = pollster::block_on(adapter.request_device(&desc)).unwrap();
        Self { gpu: Gpu { device, queue }, dbg }
    }

    /// The same rig, on wgpu's own device and queue.
    pub fn unattached(&self) -> Self {
        Self {
            gpu: Gpu { device: self.device.native().clone(), queue: self.queue.native().clone() },
            dbg: self.dbg.clone(),
        }
    }

    pub fn read(&self) -> Log {
        self.dbg.read().unwrap()
    }

    pub fn module(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label).filter(|label| !label.is_empty()),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    /// A layout with so many compute storage buffers in each group. Zero leaves a gap.
    pub fn layout(&self, buffers: &[u32]) -> wgpu::PipelineLayout {
        let groups: Vec<_> =
            buffers.iter().map(|&count| (count > 0).then(|| self.group_layout(count, false))).collect();
        self.layout_of(&groups.iter().map(Option::as_ref).collect::<Vec<_>>())
    }

    pub fn layout_of(&self, groups: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
        let desc = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        self.device.create_pipeline_layout(&desc)
    }

    pub fn group_layout(&self, buffers: u32, has_dynamic_offset: bool) -> wgpu::BindGroupLayout {
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let entry = |binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = (0..buffers).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn compute(&self, label: &str, source: &str, layout: Option<&wgpu::PipelineLayout>) -> wgpu::ComputePipeline {
        let module = self.module(label, source);
        self.device.create_compute_pipeline(&compute_desc(&module, layout))
    }

    pub fn render(&self, vertex: &wgpu::ShaderModule, fragment: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&render_desc(vertex, fragment))
    }

    pub fn buffer(&self, words: &[u32]) -> wgpu::Buffer {
        use wgpu::BufferUsages as Use;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("words"),
            contents: bytemuck::cast_slice(words),
            usage: Use::STORAGE | Use::COPY_SRC | Use::COPY_DST | Use::INDIRECT | Use::INDEX | Use::VERTEX,
        })
    }

    /// A [`COUNTER`] that starts at `first`.
    pub fn counter(&self, first: u32, layout: Option<&wgpu::PipelineLayout>) -> Counter {
        let pipeline = self.compute("counter.wgsl", COUNTER, layout);
        let data = self.buffer(&[first]);
        let group = self.bind(&pipeline.get_bind_group_layout(0), &[&data]);
        Counter { pipeline, group, data }
    }

    pub fn encode(&self, label: &str, commands: impl FnOnce(&mut wgpu::ComputePass<'_>)) -> wgpu::CommandBuffer {
        let mut encoder = self.encoder();
        commands(
            &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), ..Default::default() }),
        );
        encoder.finish()
    }

    pub fn run(&self, label: &str, commands: impl FnOnce(&mut wgpu::ComputePass<'_>)) {
        self.queue.submit([self.encode(label, commands)]);
    }

    /// Runs one workgroup of a shader that has no resources.
    pub fn run_shader(&self, label: &str, source: &str) {
        let pipeline = self.compute(label, source, None);
        self.run("", |pass| dispatch(pass, &pipeline));
    }

    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        samples: u32,
    ) -> wgpu::Texture {
        use wgpu::TextureUsages as Use;
        let copied = if samples == 1 { Use::TEXTURE_BINDING | Use::COPY_SRC | Use::COPY_DST } else { Use::empty() };
        self.device.create_texture(&wgpu::TextureDescriptor {
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            sample_count: samples,
            format,
            ..crate::support::texture(label, Use::RENDER_ATTACHMENT | copied)
        })
    }

    /// Runs a render pass, and returns the target's pixels.
    pub fn draw(&self, label: &str, target: Target, draws: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Vec<u32> {
        let Target { width, depth, samples } = target;
        let attachment =
            |format, samples| self.texture("target", [width, 1], format, samples).create_view(&Default::default());
        let resolved = attachment(FORMAT, 1);
        let multisampled = (samples > 1).then(|| attachment(FORMAT, samples));
        let depth = depth.then(|| attachment(wgpu::TextureFormat::Depth32Float, samples));
        let mut encoder = self.encoder();
        draws(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(&resolved),
                depth_slice: None,
                resolve_target: multisampled.as_ref().map(|_| &resolved),
                ops: Default::default(),
            })],
            depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        let (target, pixels) = (resolved.texture(), self.buffer(&vec![0; width as usize]));
        let to = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout: Default::default() };
        encoder.copy_texture_to_buffer(target.as_image_copy(), to, target.size());
        self.queue.submit([encoder.finish()]);
        self.download(&pixels)
    }

    /// The validation error that `calls` raise, as text.
    pub fn error_of(&self, calls: impl FnOnce()) -> Option<String> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        calls();
        pollster::block_on(scope.pop()).map(|error| error.to_string())
    }
}

pub struct Counter {
    pub pipeline: wgpu::ComputePipeline,
    pub group: wgpu::BindGroup,
    pub data: wgpu::Buffer,
}

impl Counter {
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_bind_group(0, &self.group, &[]);
        dispatch(pass, &self.pipeline);
    }
}

pub fn dispatch(pass: &mut wgpu::ComputePass<'_>, pipeline: &wgpu::ComputePipeline) {
    pass.set_pipeline(pipeline);
    pass.dispatch_workgroups(1, 1, 1);
}

pub fn compute_desc<'a>(
    module: &'a wgpu::ShaderModule,
    layout: Option<&'a wgpu::PipelineLayout>,
) -> wgpu::ComputePipelineDescriptor<'a> {
    wgpu::ComputePipelineDescriptor {
        label: Some("compute pipeline"),
        layout,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    }
}

pub fn render_desc<'a>(
    vertex: &'a wgpu::ShaderModule,
    fragment: &'a wgpu::ShaderModule,
) -> wgpu::RenderPipelineDescriptor<'a> {
    const TARGETS: &[Option<wgpu::ColorTargetState>] =
        &[Some(wgpu::ColorTargetState { format: FORMAT, blend: None, write_mask: wgpu::ColorWrites::ALL })];
    wgpu::RenderPipelineDescriptor {
        label: Some("render pipeline"),
        layout: None,
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment,
            entry_point: None,
            compilation_options: Default::default(),
            targets: TARGETS,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }
}

/// The stderr of `program`, run alone with `WGSL_DBG` set. It is `None` in the process that runs it.
pub fn stderr_of(settings: &str, program: impl FnOnce()) -> Option<String> {
    in_child(settings, program).map(|output| String::from_utf8_lossy(&output.stderr).into_owned())
}

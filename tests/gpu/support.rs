//! A device, and short ways to run a shader on it.

use std::process::{Command, Output};

use wgpu::util::DeviceExt;
use wgsl_dbg::{ComputePipeline, Debugger, Log, wgpu};

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// The adapter that `WGPU_BACKEND` and the like choose.
pub fn adapter() -> wgpu::Adapter {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    pollster::block_on(instance.request_adapter(&Default::default()))
        .expect("these tests need a GPU or a software driver, which scripts/test installs")
}

impl Gpu {
    /// A device with default limits, and the features that a debugger can use.
    pub fn new() -> Self {
        Self::with(|adapter, descriptor| descriptor.required_features = Debugger::features(adapter))
    }

    /// A device with default limits and no features, but for what `ask` changes.
    pub fn with(ask: impl FnOnce(&wgpu::Adapter, &mut wgpu::DeviceDescriptor)) -> Self {
        let (adapter, mut descriptor) = (adapter(), wgpu::DeviceDescriptor::default());
        ask(&adapter, &mut descriptor);
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    /// A debugger with these settings, and a log of 1 MiB unless they say otherwise.
    pub fn debugger(&self, settings: &str) -> Debugger {
        let options = format!("log_size=1MiB {settings}").parse().unwrap();
        Debugger::with_exact_options(&self.device, &self.queue, options)
    }

    /// Dispatches a shader that has no resources, and reads its log.
    pub fn run(&self, settings: &str, source: &str, workgroups: u32) -> Log {
        let dbg = self.debugger(settings);
        self.queue.submit([self.dispatch(&dbg, "test", &pipeline(&dbg, source), workgroups)]);
        dbg.read().unwrap()
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// One pass with one dispatch, of a pipeline that has no resources.
    pub fn dispatch(&self, dbg: &Debugger, label: &str, pipeline: &ComputePipeline, x: u32) -> wgpu::CommandBuffer {
        self.compute(dbg, label, |pass| {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(x, 1, 1);
        })
    }

    /// One compute pass.
    pub fn compute(
        &self,
        dbg: &Debugger,
        label: &str,
        encode: impl FnOnce(&mut wgsl_dbg::ComputePass),
    ) -> wgpu::CommandBuffer {
        let mut encoder = self.encoder();
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
        encode(&mut dbg.compute_pass(&mut encoder, &descriptor));
        encoder.finish()
    }

    /// One render pass to a new `Rgba8Unorm` target.
    pub fn render(
        &self,
        dbg: &Debugger,
        [width, height]: [u32; 2],
        encode: impl FnOnce(&mut wgsl_dbg::RenderPass),
    ) -> wgpu::CommandBuffer {
        let target = self.device.create_texture(&wgpu::TextureDescriptor {
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            ..texture("target", wgpu::TextureUsages::RENDER_ATTACHMENT)
        });
        let view = &target.create_view(&Default::default());
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut encoder = self.encoder();
        encode(&mut dbg.render_pass(&mut encoder, &descriptor));
        encoder.finish()
    }

    /// A buffer that can be bound as storage, and downloaded.
    pub fn storage(&self, words: &[u32]) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::INDIRECT;
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// A group with these buffers at bindings 0, 1 and so on.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let entry =
            |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
        let entries: Vec<_> = (0..).zip(buffers.iter().copied()).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn download(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &buffer.slice(..), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
        });
        self.wait();
        receiver.recv().unwrap()
    }

    pub fn wait(&self) {
        self.wait_for(None);
    }

    pub fn wait_for(&self, submission: impl Into<Option<wgpu::SubmissionIndex>>) {
        self.device.poll(wgpu::PollType::Wait { submission_index: submission.into(), timeout: None }).unwrap();
    }
}

/// The only entry point of `source`, named `test.wgsl`, with an automatic layout.
pub fn pipeline(dbg: &Debugger, source: &str) -> ComputePipeline {
    let module = dbg.create_shader_module("test.wgsl", source).unwrap_or_else(|error| panic!("{error}"));
    dbg.create_compute_pipeline(&module.compute_descriptor(None)).unwrap()
}

/// A shader whose one invocation a workgroup runs `body`, with its global id as `id`.
pub fn kernel(body: &str) -> String {
    format!("@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{ {body} }}")
}

/// A pipeline that draws triangles to one `Rgba8Unorm` target.
pub fn render_pipeline(
    dbg: &Debugger,
    modules: [&wgpu::ShaderModule; 2],
    layout: Option<&wgpu::PipelineLayout>,
) -> wgsl_dbg::RenderPipeline {
    dbg.create_render_pipeline(&render_descriptor(modules, layout)).unwrap()
}

pub fn render_descriptor<'a>(
    [vertex, fragment]: [&'a wgpu::ShaderModule; 2],
    layout: Option<&'a wgpu::PipelineLayout>,
) -> wgpu::RenderPipelineDescriptor<'a> {
    let targets = &const {
        [Some(wgpu::ColorTargetState {
            format: wgpu::TextureFormat::Rgba8Unorm,
            blend: None,
            write_mask: wgpu::ColorWrites::ALL,
        })]
    };
    wgpu::RenderPipelineDescriptor {
        label: None,
        layout,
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
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }
}

/// A texture of one `Rgba8Unorm` texel.
pub fn texture(label: &str, usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: Default::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    }
}

pub fn messages(log: &Log) -> Vec<String> {
    log.records().map(|record| record.message()).collect()
}

/// Runs `body` in a process of its own with `WGSL_DBG` set, for a test of what reaches stderr.
///
/// The test gets the output. In the child, which runs the same test, the result is `None`.
pub fn in_child(settings: &str, body: impl FnOnce()) -> Option<Output> {
    let output = run_child(settings, body)?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "the child did not run its test");
    Some(output)
}

/// [`in_child`] for a child that may end in any way.
pub fn run_child(settings: &str, body: impl FnOnce()) -> Option<Output> {
    const CHILD: &str = "WGSL_DBG_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        body();
        return None;
    }
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    Some(command.args(["--exact", &test, "--nocapture"]).env(CHILD, "1").env("WGSL_DBG", settings).output().unwrap())
}

//! Runs a fixture. Group 0 has a buffer, a texture, a sampler and a storage texture, for it to use or not.

use wgpu::TextureUsages as Usage;
use wgpu::util::DeviceExt;
use wgsl_dbg::{Binding, Log, RawLog, Stage, wgpu};

use super::fixture::Fixture;
use crate::support::{self, Gpu};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: 1 };

pub struct Rig(pub Gpu);

pub struct Run {
    pub log: Log,
    /// The buffer, then the pixels.
    pub results: Vec<u32>,
}

impl Rig {
    pub fn new() -> Self {
        use wgpu::Features as F;
        let wanted = F::SHADER_F16 | F::SHADER_F64 | F::SHADER_INT64 | F::SUBGROUP | F::VERTEX_WRITABLE_STORAGE;
        Self(Gpu::with(|adapter, descriptor| descriptor.required_features = adapter.features() & wanted))
    }

    /// Vulkan must run every fixture. Other backends leave out those that need what they lack, and say so.
    pub fn can_run(&self, fixture: &Fixture) -> bool {
        use wgpu::Features as F;
        let needs = match fixture.stem() {
            "wide" => F::SHADER_F16 | F::SHADER_F64 | F::SHADER_INT64,
            "narrowed" => F::SHADER_F16,
            "halves" => F::SHADER_F16 | F::SUBGROUP,
            "subgroups" => F::SUBGROUP,
            _ if fixture.options.vertex_writes => F::VERTEX_WRITABLE_STORAGE,
            _ => F::empty(),
        };
        let (missing, backend) = (needs - self.0.device.features(), self.0.device.adapter_info().backend);
        let can_run = missing.is_empty() || backend == wgpu::Backend::Vulkan;
        if !can_run {
            use std::io::Write;
            // Not `eprintln!`, which the test harness would swallow.
            _ = writeln!(std::io::stderr(), "NOT RUN on {backend}: {} needs {missing}", fixture.name);
        }
        can_run
    }

    /// The log of a shader with its settings in a first line, as a fixture has them.
    pub fn log(&self, source: &str) -> Log {
        self.run(&Fixture::new("test.wgsl", source)).log
    }

    /// Runs it on a buffer of the numbers from 0 to 63.
    pub fn run(&self, fixture: &Fixture) -> Run {
        self.run_on(fixture, &(0..64).collect::<Vec<_>>())
    }

    pub fn run_on(&self, fixture: &Fixture, data: &[u32]) -> Run {
        self.run_edited(fixture, data, str::to_owned)
    }

    /// `edit` changes the rewritten text.
    pub fn run_edited(&self, fixture: &Fixture, data: &[u32], edit: impl Fn(&str) -> String) -> Run {
        let Gpu { device, queue } = &self.0;
        let mut options = fixture.options.clone();
        options.log_size = options.log_size.min(1 << 20);
        let shader = fixture.rewrite().with_binding(Binding { group: 1, binding: 0 });
        let raw =
            RawLog::new(&shader, if fixture.vertices.is_some() { Stage::Vertex } else { Stage::Compute }, &options);
        let log = self.0.storage(&{
            let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(raw.start());
            words.resize(raw.size() as usize / 4, 0);
            words
        });
        let (data, pixels) = (self.0.storage(data), self.pixels());
        let (layouts, groups) = self.groups(&data, &log, options.vertex_writes);
        let bind_group_layouts = &layouts.each_ref().map(Some);
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        // Browsers need this directive, and wgpu rejects it.
        let source = wgpu::ShaderSource::Wgsl(edit(shader.wgsl()).replace("enable subgroups;", "").into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&fixture.name), source });

        let mut encoder = self.0.encoder();
        if let Some(vertices) = fixture.vertices {
            let target = self.texture(Usage::RENDER_ATTACHMENT | Usage::COPY_SRC);
            let view = &target.create_view(&Default::default());
            let attachment = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            pass.set_pipeline(&device.create_render_pipeline(&support::render_descriptor([module; 2], Some(&layout))));
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.draw(0..vertices, 0..1);
            drop(pass);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
            encoder.copy_texture_to_buffer(
                target.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
                SIZE,
            );
        } else {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            }));
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(fixture.workgroups, 1, 1);
        }
        queue.submit([encoder.finish()]);
        let log = raw.decode(bytemuck::cast_slice(&self.0.download(&log)));
        Run { log, results: [data, pixels].iter().flat_map(|buffer| self.0.download(buffer)).collect() }
    }

    fn pixels(&self) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        self.0.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 1024,
            usage,
            mapped_at_creation: false,
        })
    }

    fn texture(&self, usage: Usage) -> wgpu::Texture {
        self.0.device.create_texture(&wgpu::TextureDescriptor { size: SIZE, ..support::texture("fixture", usage) })
    }

    fn groups(
        &self,
        data: &wgpu::Buffer,
        log: &wgpu::Buffer,
        vertex_writes: bool,
    ) -> ([wgpu::BindGroupLayout; 2], [wgpu::BindGroup; 2]) {
        use wgpu::{BindingResource as Resource, BindingType as Type, ShaderStages, TextureViewDimension::D2};
        let Gpu { device, queue } = &self.0;
        let image = wgpu::TextureDescriptor {
            size: SIZE,
            mip_level_count: 2,
            ..support::texture("image", Usage::TEXTURE_BINDING)
        };
        let texels: Vec<u8> = (0..80).map(|byte| byte * 3).collect();
        let image = device
            .create_texture_with_data(queue, &image, Default::default(), &texels)
            .create_view(&Default::default());
        let canvas = self.texture(Usage::STORAGE_BINDING).create_view(&Default::default());
        let sampler = device.create_sampler(&Default::default());

        let storage = Type::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: false },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let own = [
            (storage, data.as_entire_binding()),
            (
                Type::Texture { sample_type: Default::default(), view_dimension: D2, multisampled: false },
                Resource::TextureView(&image),
            ),
            (Type::Sampler(wgpu::SamplerBindingType::Filtering), Resource::Sampler(&sampler)),
            (
                Type::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format: FORMAT,
                    view_dimension: D2,
                },
                Resource::TextureView(&canvas),
            ),
        ];
        let mut visibility = ShaderStages::COMPUTE | ShaderStages::FRAGMENT;
        visibility.set(ShaderStages::VERTEX, vertex_writes);
        let [own, log] = [&own[..], &[(storage, log.as_entire_binding())]].map(|resources| {
            let (types, entries): (Vec<_>, Vec<_>) = (0..)
                .zip(resources.iter().cloned())
                .map(|(binding, (ty, resource))| {
                    (
                        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                        wgpu::BindGroupEntry { binding, resource },
                    )
                })
                .unzip();
            let layout =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &types });
            (
                device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &layout,
                    entries: &entries,
                }),
                layout,
            )
        });
        ([own.1, log.1], [own.0, log.0])
    }
}

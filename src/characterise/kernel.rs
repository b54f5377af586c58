//! A workload on a device: fitted, timed and checked.

use super::{
    Error, Figure, Spread,
    timer::{RUN, Runs, Timer},
    workload::{Input, TEXTURE_SIDE, WORKGROUP, Workload},
};
use crate::wgpu::{self, BindingResource, BufferUsages, util::DeviceExt};

/// Well past the largest caches, and still a small part of any GPU's memory.
const MAX_BUFFER_BYTES: u64 = 256 << 20;

pub(super) struct Kernel<'a> {
    timer: &'a Timer,
    workload: Workload,
    pipeline: wgpu::ComputePipeline,
    size: u32,
    input: Option<wgpu::Buffer>,
    output: wgpu::Buffer,
    group: wgpu::BindGroup,
    dispatches: u32,
}

impl<'a> Kernel<'a> {
    /// Grows the workload until a dispatch lasts about as long as a run, or fills the largest buffer.
    pub fn fitted(timer: &'a Timer, workload: Workload) -> Result<Self, Error> {
        let device = &timer.device;
        let label = Some(workload.description());
        let source = wgpu::ShaderSource::Wgsl(workload.source().into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let limits = device.limits();
        let (mut size, greatest) =
            workload.sizes(MAX_BUFFER_BYTES.min(limits.max_buffer_size).min(limits.max_storage_buffer_binding_size));
        loop {
            let mut kernel = Self::new(timer, workload, pipeline.clone(), size);
            // The first dispatch also pays for compiling and for clearing the buffers.
            timer.once(|encoder| kernel.encode(encoder, 1))?;
            let (wall, gpu) = timer.once(|encoder| kernel.encode(encoder, 1))?;
            let growth = (RUN.div_duration_f64(gpu.unwrap_or(wall)) as u32).clamp(1, 64);
            let next = (size << growth.ilog2()).min(greatest);
            if next == size {
                return Ok(kernel);
            }
            size = next;
        }
    }

    fn new(timer: &'a Timer, workload: Workload, pipeline: wgpu::ComputePipeline, size: u32) -> Self {
        let Timer { device, queue, .. } = timer;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let output = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("output"),
            size: u64::from(workload.output_words(size)) * 4,
            usage,
            mapped_at_creation: false,
        });
        let (mut input, mut sampled) = (None, None);
        match workload.input(size) {
            Input::Nothing => {}
            Input::Words(words) => {
                let contents = bytemuck::cast_slice(&words);
                input = Some(device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: Some("input"),
                    contents,
                    usage,
                }));
            }
            Input::Texels(texels) => sampled = Some(sampled_texture(device, queue, texels.as_flattened())),
        }
        let mut resources = vec![output.as_entire_binding()];
        resources.extend(input.iter().map(wgpu::Buffer::as_entire_binding));
        if let Some((view, sampler)) = &sampled {
            resources.extend([BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        }
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { timer, workload, pipeline, size, input, output, group, dispatches: 0 }
    }

    fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, repeats: u32) {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some(self.workload.description()), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        let workgroups = self.size / WORKGROUP;
        let row = workgroups.min(1024);
        for _ in 0..repeats {
            pass.dispatch_workgroups(row, workgroups / row, 1);
        }
        self.dispatches += repeats;
    }

    pub fn measure(&mut self) -> Result<Figure, Error> {
        let runs = self.timer.runs(|encoder, repeats| self.encode(encoder, repeats))?;
        self.figure(self.workload.description(), self.size, runs)
    }

    /// The bandwidth kernel's work, done by the device's own copy command.
    pub fn measure_plain_copy(&self) -> Result<Figure, Error> {
        let input = self.input.as_ref().ok_or(Error::Unreadable)?;
        self.timer.once(|encoder| encoder.clear_buffer(&self.output, 0, None))?;
        let runs = self.timer.runs(|encoder, repeats| {
            (0..repeats).for_each(|_| encoder.copy_buffer_to_buffer(input, 0, &self.output, 0, input.size()));
        })?;
        self.figure("a plain buffer copy of the same bytes", 0, runs)
    }

    /// Checks the output, since a time for a wrong result is worth nothing.
    fn figure(&self, work: &'static str, invocations: u32, runs: Runs) -> Result<Figure, Error> {
        let bytes = self.timer.download(&self.output)?;
        let words = bytemuck::try_cast_slice(&bytes).map_err(|_| Error::Unreadable)?;
        if let Some(word) = self.workload.first_wrong(words, self.size, self.dispatches) {
            return Err(Error::WrongOutput { work, word });
        }
        let values: Vec<_> = runs.seconds.iter().map(|&seconds| self.workload.in_units(self.size, seconds)).collect();
        let spread = Spread::of(&values).ok_or(Error::Unreadable)?;
        Ok(Figure { work, spread, clock: runs.clock, invocations, output_bytes: self.output.size() })
    }
}

fn sampled_texture(device: &wgpu::Device, queue: &wgpu::Queue, texels: &[u8]) -> (wgpu::TextureView, wgpu::Sampler) {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("input"),
        size: wgpu::Extent3d { width: TEXTURE_SIDE, height: TEXTURE_SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    };
    let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), texels);
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    (texture.create_view(&Default::default()), sampler)
}

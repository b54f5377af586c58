//! The layout and bind groups of one pipeline.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use naga::ShaderStage;
use wgsl_dbg::wgpu::{self, BindingResource, ShaderStages};

use super::{
    resources::{Objects, Resource, Resources},
    setup::Setup,
};

pub struct Bindings {
    pub layout: wgpu::PipelineLayout,
    pub groups: Vec<(u32, wgpu::BindGroup)>,
    pub immediates: Vec<u8>,
}

/// One binding of a group. wgpu takes a binding array as a slice, which needs an owner.
struct Slot<'a> {
    layout: wgpu::BindGroupLayoutEntry,
    references: References<'a>,
}

enum References<'a> {
    Buffers(Vec<wgpu::BufferBinding<'a>>),
    Views(Vec<&'a wgpu::TextureView>),
    Samplers(Vec<&'a wgpu::Sampler>),
    Scenes(Vec<&'a wgpu::Tlas>),
}

impl Bindings {
    /// Binds only what these entry points use, since other variables may share their numbers.
    pub fn new(setup: &Setup, resources: &Resources, entries: &[usize]) -> Result<Self> {
        let device = &setup.gpu.device;
        let visibility = |global| -> ShaderStages {
            let users = entries.iter().filter(|&&entry| setup.uses(entry, global));
            users.fold(ShaderStages::NONE, |all, &entry| all | stage(setup.module.entry_points[entry].stage))
        };
        let mut slots = BTreeMap::<u32, Vec<Slot>>::new();
        for (&global, resource) in resources.bound.iter().filter(|&(&global, _)| !visibility(global).is_empty()) {
            let Some(place) = setup.module.global_variables[global].binding else { continue };
            slots.entry(place.group).or_default().push(Slot::new(resource, place.binding, visibility(global)));
        }

        let mut layouts = vec![None; slots.keys().last().map_or(0, |&last| last as usize + 1)];
        let mut groups = Vec::new();
        for (&index, slots) in &slots {
            let label = format!("group {index}");
            let label = Some(label.as_str());
            let entries = &slots.iter().map(|slot| slot.layout).collect::<Vec<_>>();
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
            let entries = &slots.iter().map(Slot::entry).collect::<Vec<_>>();
            groups.push((
                index,
                device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &layout, entries }),
            ));
            layouts[index as usize] = Some(layout);
        }

        let mut used = resources.immediates.iter().filter(|&(&global, _)| !visibility(global).is_empty());
        let immediates = used.next().map(|(_, bytes)| bytes.clone()).unwrap_or_default();
        ensure!(used.next().is_none(), "the vertex and fragment entry points must share one var<immediate>");
        let layout = setup.gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts.iter().map(Option::as_ref).collect::<Vec<_>>(),
            immediate_size: immediates.len() as u32,
        });
        setup.gpu.check()?;
        Ok(Self { layout, groups, immediates })
    }
}

impl<'a> Slot<'a> {
    fn new(resource: &'a Resource, binding: u32, visibility: ShaderStages) -> Self {
        let references = match &resource.objects {
            Objects::Buffers(all) => {
                References::Buffers(all.iter().map(|one| one.gpu.as_entire_buffer_binding()).collect())
            }
            Objects::Textures(all) => References::Views(all.iter().map(|one| &one.view).collect()),
            Objects::Samplers(all) => References::Samplers(all.iter().collect()),
            Objects::Scenes(all) => References::Scenes(all.iter().collect()),
        };
        let layout = wgpu::BindGroupLayoutEntry { binding, visibility, ty: resource.ty, count: resource.count };
        Self { layout, references }
    }

    fn entry(&self) -> wgpu::BindGroupEntry<'_> {
        let resource = match (&self.references, self.layout.count) {
            (References::Buffers(all), None) => BindingResource::Buffer(all[0].clone()),
            (References::Buffers(all), Some(_)) => BindingResource::BufferArray(all),
            (References::Views(all), None) => BindingResource::TextureView(all[0]),
            (References::Views(all), Some(_)) => BindingResource::TextureViewArray(all),
            (References::Samplers(all), None) => BindingResource::Sampler(all[0]),
            (References::Samplers(all), Some(_)) => BindingResource::SamplerArray(all),
            (References::Scenes(all), None) => BindingResource::AccelerationStructure(all[0]),
            (References::Scenes(all), Some(_)) => BindingResource::AccelerationStructureArray(all),
        };
        wgpu::BindGroupEntry { binding: self.layout.binding, resource }
    }
}

fn stage(stage: ShaderStage) -> ShaderStages {
    match stage {
        ShaderStage::Vertex => ShaderStages::VERTEX,
        ShaderStage::Fragment => ShaderStages::FRAGMENT,
        _ => ShaderStages::COMPUTE,
    }
}

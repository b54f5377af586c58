//! Explicit layouts, which remember their entries so that a pipeline can have the log added.

use std::sync::Arc;

use super::Native;
use super::device::Device;
use super::headroom::{NoRoom, Usage};
use crate::host;
use crate::wgpu::{self, BindGroupLayoutEntry, BindingType, BufferBindingType, custom::*};

#[derive(Clone, Debug)]
pub(super) struct BindGroupLayout {
    pub(super) native: wgpu::BindGroupLayout,
    entries: Arc<[BindGroupLayoutEntry]>,
}

impl BindGroupLayoutInterface for BindGroupLayout {}

impl BindGroupLayout {
    pub(super) fn create(device: &Device, desc: &wgpu::BindGroupLayoutDescriptor<'_>) -> DispatchBindGroupLayout {
        let native = device.native.create_bind_group_layout(desc);
        DispatchBindGroupLayout::custom(Self { native, entries: desc.entries.into() })
    }

    /// The groups of an explicit layout, by index, still with their entries.
    pub(super) fn of_layout(layout: Option<&wgpu::PipelineLayout>) -> Vec<(u32, DispatchBindGroupLayout)> {
        let groups = layout.and_then(|layout| layout.as_custom::<PipelineLayout>()).map(|layout| &layout.groups);
        let ours = |(index, group): (u32, &Option<wgpu::BindGroupLayout>)| {
            Some((index, DispatchBindGroupLayout::custom(group.as_ref()?.as_custom::<Self>()?.clone())))
        };
        (0..).zip(groups.into_iter().flatten()).filter_map(ours).collect()
    }
}

#[derive(Debug)]
pub(super) struct PipelineLayout {
    pub(super) native: wgpu::PipelineLayout,
    pub(super) extensible: host::Layout,
    /// As the program gave them.
    groups: Vec<Option<wgpu::BindGroupLayout>>,
}

impl PipelineLayoutInterface for PipelineLayout {}

impl PipelineLayout {
    pub(super) fn create(device: &Device, desc: &wgpu::PipelineLayoutDescriptor<'_>) -> DispatchPipelineLayout {
        let groups: Vec<_> = desc.bind_group_layouts.iter().map(|group| group.map(Native::native)).collect();
        let native_desc = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..*desc };
        DispatchPipelineLayout::custom(Self {
            native: device.native.create_pipeline_layout(&native_desc),
            extensible: host::Layout::new(&native_desc),
            groups: desc.bind_group_layouts.iter().map(|group| group.cloned()).collect(),
        })
    }

    pub(super) fn usage(&self) -> Result<Usage, NoRoom> {
        let mut usage = Usage::default();
        for (index, group) in (0..).zip(&self.groups) {
            let Some(group) = group else { continue };
            let group = group.as_custom::<BindGroupLayout>().ok_or(NoRoom::ForeignLayout)?;
            usage.groups.extend((!group.entries.is_empty()).then_some(index));
            // Binding arrays have limits of their own.
            for entry in group.entries.iter().filter(|entry| entry.count.is_none()) {
                if let BindingType::Buffer { ty: BufferBindingType::Storage { .. }, has_dynamic_offset, .. } = entry.ty
                {
                    usage.storage_buffers.push(entry.visibility);
                    usage.dynamic_storage_buffers += u32::from(has_dynamic_offset);
                }
            }
        }
        Ok(usage)
    }
}

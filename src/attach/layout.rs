//! Explicit layouts, which remember their entries so that a pipeline can have the log added.

use std::sync::Arc;

use super::context::DeviceContext;
use super::native::{Native, native};
use crate::compat::wgpu::{self, BindGroupLayoutEntry, custom::*};
use crate::host::{self, link::LayoutRequest};

native!(wgpu::BindGroupLayout => BindGroupLayout, wgpu::PipelineLayout => PipelineLayout);

#[derive(Clone, Debug)]
pub(super) struct BindGroupLayout {
    pub(super) native: wgpu::BindGroupLayout,
    pub(super) entries: Arc<[BindGroupLayoutEntry]>,
}

impl BindGroupLayoutInterface for BindGroupLayout {}

impl BindGroupLayout {
    pub(super) fn create(
        device: &DeviceContext,
        desc: &wgpu::BindGroupLayoutDescriptor<'_>,
    ) -> DispatchBindGroupLayout {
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
    /// `None` if one of its groups was made without us, so that its entries are not known.
    extensible: Option<host::Layout>,
    /// As the program gave them.
    groups: Vec<Option<wgpu::BindGroupLayout>>,
}

impl PipelineLayoutInterface for PipelineLayout {}

impl PipelineLayout {
    pub(super) fn create(device: &DeviceContext, desc: &wgpu::PipelineLayoutDescriptor<'_>) -> DispatchPipelineLayout {
        let groups: Vec<_> = desc.bind_group_layouts.iter().map(|group| group.map(Native::native)).collect();
        let native_desc = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..*desc };
        let entries = |index: usize| Some(&*desc.bind_group_layouts[index]?.as_custom::<BindGroupLayout>()?.entries);
        let is_ours = (0..groups.len()).all(|index| groups[index].is_none() || entries(index).is_some());
        DispatchPipelineLayout::custom(Self {
            native: device.native.create_pipeline_layout(&native_desc),
            extensible: is_ours.then(|| host::Layout::new(&native_desc, entries)),
            groups: desc.bind_group_layouts.iter().map(|group| group.cloned()).collect(),
        })
    }

    pub(super) fn request(layout: Option<&wgpu::PipelineLayout>) -> LayoutRequest<'_> {
        let Some(layout) = layout else { return LayoutRequest::Automatic };
        let extensible = layout.as_custom::<Self>().and_then(|layout| layout.extensible.as_ref());
        extensible.map_or(LayoutRequest::Foreign, LayoutRequest::Ours)
    }
}

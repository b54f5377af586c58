//! A copy of a pipeline layout's descriptor, from which one with the log's group can be made.

use crate::wgpu;

#[derive(Debug)]
pub(crate) struct Layout {
    label: Option<String>,
    groups: Vec<Option<wgpu::BindGroupLayout>>,
    immediate_size: u32,
}

impl Layout {
    pub fn new(descriptor: &wgpu::PipelineLayoutDescriptor) -> Self {
        Self {
            label: descriptor.label.map(String::from),
            groups: descriptor.bind_group_layouts.iter().map(|group| group.cloned()).collect(),
            immediate_size: descriptor.immediate_size,
        }
    }

    /// The groups that it has.
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.groups).filter_map(|(index, group)| group.as_ref().map(|_| index))
    }

    /// The layout with `log` as its group `group`.
    pub fn with(&self, device: &wgpu::Device, group: u32, log: &wgpu::BindGroupLayout) -> wgpu::PipelineLayout {
        let mut groups: Vec<_> = self.groups.iter().map(Option::as_ref).collect();
        groups.resize(groups.len().max(group as usize + 1), None);
        groups[group as usize] = Some(log);
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: self.label.as_deref(),
            bind_group_layouts: &groups,
            immediate_size: self.immediate_size,
        })
    }
}

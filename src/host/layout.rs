//! A copy of a pipeline layout's descriptor, from which one with the log's group can be made.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::pipeline::visibility;
use crate::compat::wgpu;
use crate::engine::Usage;
use crate::options::Binding;

#[derive(Debug)]
pub(crate) struct Layout {
    /// No other layout has had it.
    pub(super) id: u64,
    label: Option<String>,
    groups: Vec<Option<wgpu::BindGroupLayout>>,
    immediate_size: u32,
    pub(super) usage: Usage,
}

impl Layout {
    /// `entries` gives those of the group at an index, if they are known. wgpu does not tell.
    pub fn new<'a>(
        descriptor: &wgpu::PipelineLayoutDescriptor,
        entries: impl Fn(usize) -> Option<&'a [wgpu::BindGroupLayoutEntry]>,
    ) -> Self {
        let mut usage = Usage::default();
        for (index, _) in descriptor.bind_group_layouts.iter().enumerate().filter(|(_, group)| group.is_some()) {
            let group = index as u32;
            match entries(index) {
                Some(entries) => entries.iter().for_each(|entry| add_entry(&mut usage, group, entry)),
                None => usage.bindings.push(Binding { group, binding: 0 }),
            }
        }
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            id: MADE.fetch_add(1, Relaxed),
            label: descriptor.label.map(String::from),
            groups: descriptor.bind_group_layouts.iter().map(|group| group.cloned()).collect(),
            immediate_size: descriptor.immediate_size,
            usage,
        }
    }

    /// The layout with `log` as its group `group`.
    pub(super) fn with(&self, device: &wgpu::Device, group: u32, log: &wgpu::BindGroupLayout) -> wgpu::PipelineLayout {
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

fn add_entry(usage: &mut Usage, group: u32, entry: &wgpu::BindGroupLayoutEntry) {
    use wgpu::{BindingType, BufferBindingType};
    usage.bindings.push(Binding { group, binding: entry.binding });
    // Binding arrays have limits of their own.
    if let BindingType::Buffer { ty: BufferBindingType::Storage { .. }, has_dynamic_offset, .. } = entry.ty
        && entry.count.is_none()
    {
        usage.add_storage_buffer(|stage| entry.visibility.contains(visibility(stage)), has_dynamic_offset);
    }
}

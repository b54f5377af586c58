//! Follows which buffers a pass has bound. `check=input` needs their sizes, and `check=races` must take one buffer
//! bound twice for one: browsers refuse writable bindings that overlap, and wgpu does not.

use std::ops::Range;
use std::sync::Arc;

use crate::compat::wgpu;
use crate::options::Binding;
use crate::record::shadow::Aliases;

/// The buffers of one bind group, in the order of their bindings. wgpu does not tell afterwards.
#[derive(Clone, Debug)]
pub(crate) struct GroupBuffers(Arc<[BoundBuffer]>);

#[derive(Debug)]
struct BoundBuffer {
    binding: u32,
    buffer: wgpu::Buffer,
    bytes: Range<u64>,
    /// `None` if the group's layout is not known.
    has_dynamic_offset: Option<bool>,
}

impl GroupBuffers {
    pub fn new(entries: &[wgpu::BindGroupEntry], layout: Option<&[wgpu::BindGroupLayoutEntry]>) -> Self {
        let bound = |&wgpu::BindGroupEntry { binding, ref resource }| {
            let &wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }) = resource else {
                return None;
            };
            let is_dynamic =
                |entry: &wgpu::BindGroupLayoutEntry| entry.binding == binding && entry.ty.has_dynamic_offset();
            let end = size.map_or(buffer.size(), |size| offset.saturating_add(size.get()));
            let has_dynamic_offset = layout.map(|layout| layout.iter().any(is_dynamic));
            Some(BoundBuffer { binding, buffer: buffer.clone(), bytes: offset..end, has_dynamic_offset })
        };
        let mut buffers: Vec<_> = entries.iter().filter_map(bound).collect();
        buffers.sort_by_key(|bound| bound.binding);
        Self(buffers.into())
    }

    /// What a binding has with these dynamic offsets. With no layout, only none or all of them can be placed.
    fn find(&self, binding: u32, offsets: &[u32]) -> Option<(&wgpu::Buffer, Range<u64>)> {
        let is_dynamic = |bound: &&BoundBuffer| bound.has_dynamic_offset.unwrap_or(!offsets.is_empty());
        let dynamic: Vec<_> = self.0.iter().filter(is_dynamic).map(|bound| bound.binding).collect();
        let bound = self.0.iter().find(|bound| bound.binding == binding && dynamic.len() == offsets.len())?;
        let offset = dynamic.iter().position(|&other| other == binding).map_or(0, |at| u64::from(offsets[at]));
        Some((&bound.buffer, bound.bytes.start.saturating_add(offset)..bound.bytes.end.saturating_add(offset)))
    }
}

/// The groups that a pass has set and whose buffers are known, each with its index and dynamic offsets.
#[derive(Default)]
pub(super) struct BoundGroups(Vec<(u32, GroupBuffers, Vec<u32>)>);

impl BoundGroups {
    pub fn set(&mut self, index: u32, buffers: Option<GroupBuffers>, offsets: &[u32]) {
        self.0.retain(|(group, ..)| *group != index);
        self.0.extend(buffers.map(|buffers| (index, buffers, offsets.to_vec())));
    }

    pub fn bytes(&self, Binding { group, binding }: Binding) -> Option<u64> {
        let (_, buffers, _) = self.0.iter().find(|(index, ..)| *index == group)?;
        let bytes = &buffers.0.iter().find(|bound| bound.binding == binding)?.bytes;
        bytes.end.checked_sub(bytes.start)
    }

    /// The overlaps among these bindings, if all of them are known and a slot has room for the answer.
    pub fn aliases(&self, bindings: &[Binding]) -> Option<Aliases> {
        let bound = |&Binding { group, binding }| {
            let (_, buffers, offsets) = self.0.iter().find(|(index, ..)| *index == group)?;
            buffers.find(binding, offsets)
        };
        Aliases::among(&bindings.iter().map(bound).collect::<Option<Vec<_>>>()?)
    }
}

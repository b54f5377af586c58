//! Buffers and textures, which count as live for as long as the program or a bind group holds them.

use super::context::DeviceContext;
use super::forward::{Unwrap, debug_as_raw, forward, wrapped};
use super::layout::BindGroupLayout;
use super::native::{Native, native};
use crate::compat::since_31;
use crate::compat::wgpu::{self, BindingResource, custom::*};
use crate::host::{GroupBuffers, Registration, TextureShape, handles};
use std::ops::Range;
use std::sync::Arc;

pub(super) struct Buffer {
    pub(super) native: wgpu::Buffer,
    pub(super) raw: DispatchBuffer,
    memory: Arc<Registration>,
}

pub(super) struct Texture {
    pub(super) native: wgpu::Texture,
    pub(super) raw: DispatchTexture,
    memory: Arc<Registration>,
}

pub(super) struct BindGroup {
    pub(super) raw: DispatchBindGroup,
    _memory: Vec<Arc<Registration>>,
    /// Under `check=races` and `check=input`.
    pub(super) buffers: Option<GroupBuffers>,
}
debug_as_raw!(Buffer, Texture, BindGroup);
wrapped!(DispatchBuffer => Buffer, DispatchTexture => Texture, DispatchBindGroup => BindGroup);
native!(wgpu::Buffer => Buffer, wgpu::Texture => Texture);

impl Buffer {
    pub(super) fn create(device: &DeviceContext, desc: &wgpu::BufferDescriptor<'_>) -> DispatchBuffer {
        let raw = device.raw.create_buffer(desc);
        DispatchBuffer::custom(Self {
            native: handles::lift_buffer(raw.clone(), desc),
            raw,
            memory: Registration::buffer(&device.driver().shared, desc.label, desc.size, desc.usage),
        })
    }
}

impl BufferInterface for Buffer {
    fn destroy(&self) {
        self.memory.release();
        self.raw.destroy();
    }

    forward! {
        fn map_async(&self, mode: wgpu::MapMode, range: Range<u64>, callback: BufferMapCallback);
        fn get_mapped_range(&self, range: Range<u64>) -> Result<DispatchBufferMappedRange, wgpu::MapRangeError>;
        fn unmap(&self);
    }
    since_31! { forward! {
        fn size(&self) -> u64;
        fn usage(&self) -> wgpu::BufferUsages;
    } }
}

impl Texture {
    pub(super) fn create(device: &DeviceContext, desc: &wgpu::TextureDescriptor<'_>) -> DispatchTexture {
        let raw = device.raw.create_texture(desc);
        let &wgpu::TextureDescriptor { size, dimension, format, mip_level_count: mips, sample_count: samples, .. } =
            desc;
        let shape = TextureShape { size, dimension, format, mips, samples };
        DispatchTexture::custom(Self {
            native: handles::lift_texture(raw.clone(), desc),
            raw,
            memory: Registration::texture(&device.driver().shared, desc.label, shape, desc.usage),
        })
    }
}

impl TextureInterface for Texture {
    fn destroy(&self) {
        self.memory.release();
        self.raw.destroy();
    }

    // A view needs no wrapper: its handle holds the handle of this texture.
    forward! {
        fn create_view(&self, desc: &wgpu::TextureViewDescriptor<'_>) -> DispatchTextureView;
    }
    since_31! {
        forward! {
            fn size(&self) -> wgpu::Extent3d;
            fn mip_level_count(&self) -> u32;
            fn sample_count(&self) -> u32;
            fn dimension(&self) -> wgpu::TextureDimension;
            fn format(&self) -> wgpu::TextureFormat;
            fn usage(&self) -> wgpu::TextureUsages;
            fn texture_binding_view_dimension(&self) -> Option<wgpu::TextureViewDimension>;
        }
        forward! {
            unsafe fn mark_externally_initialized(&self);
        }
    }
}

impl BindGroup {
    pub(super) fn create(device: &DeviceContext, desc: &wgpu::BindGroupDescriptor<'_>) -> DispatchBindGroup {
        let arrays: Vec<Vec<_>> = (desc.entries.iter())
            .filter_map(|entry| match entry.resource {
                BindingResource::BufferArray(array) => Some(array),
                _ => None,
            })
            .map(|array| array.iter().cloned().map(Unwrap::unwrapped).collect())
            .collect();
        let mut arrays = arrays.iter();
        let mut entries = desc.entries.to_vec();
        for entry in &mut entries {
            match &mut entry.resource {
                BindingResource::Buffer(binding) => binding.buffer = binding.buffer.native(),
                BindingResource::BufferArray(array) => *array = arrays.next().map_or(array, |a| a),
                _ => {}
            }
        }
        let raw = device.raw.create_bind_group(&wgpu::BindGroupDescriptor {
            label: desc.label,
            layout: desc.layout.native(),
            entries: &entries,
        });
        let layout = desc.layout.as_custom::<BindGroupLayout>().map(|layout| &*layout.entries);
        let check = device.driver().shared.options().check;
        let buffers = (check.races || check.input).then(|| GroupBuffers::new(&entries, layout));
        DispatchBindGroup::custom(Self { raw, _memory: held_memory(desc.entries), buffers })
    }
}

impl BindGroupInterface for BindGroup {}

fn held_memory(entries: &[wgpu::BindGroupEntry<'_>]) -> Vec<Arc<Registration>> {
    let of_buffer = |binding: &wgpu::BufferBinding<'_>| Some(binding.buffer.as_custom::<Buffer>()?.memory.clone());
    let of_view = |view: &&wgpu::TextureView| Some(view.texture().as_custom::<Texture>()?.memory.clone());
    let mut held = Vec::with_capacity(entries.len());
    for entry in entries {
        match &entry.resource {
            BindingResource::Buffer(binding) => held.extend(of_buffer(binding)),
            BindingResource::BufferArray(array) => held.extend(array.iter().filter_map(of_buffer)),
            BindingResource::TextureView(view) => held.extend(of_view(view)),
            BindingResource::TextureViewArray(views) => {
                held.extend(views.iter().filter_map(of_view));
            }
            _ => {}
        }
    }
    held
}

impl Unwrap for wgpu::TexelCopyBufferInfo<'_> {
    fn unwrapped(mut self) -> Self {
        self.buffer = self.buffer.native();
        self
    }
}

impl Unwrap for wgpu::TexelCopyTextureInfo<'_> {
    fn unwrapped(mut self) -> Self {
        self.texture = self.texture.native();
        self
    }
}

impl Unwrap for wgpu::BufferBinding<'_> {
    fn unwrapped(mut self) -> Self {
        self.buffer = self.buffer.native();
        self
    }
}

impl Unwrap for wgpu::BufferTransition<&DispatchBuffer> {
    fn unwrapped(mut self) -> Self {
        self.buffer = self.buffer.unwrapped();
        self
    }
}

impl Unwrap for wgpu::TextureTransition<&DispatchTexture> {
    fn unwrapped(mut self) -> Self {
        self.texture = self.texture.unwrapped();
        self
    }
}

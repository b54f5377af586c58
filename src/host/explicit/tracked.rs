//! Buffers and textures that count in the memory figures.

use std::ops::Deref;
use std::sync::Arc;

use super::debugger::Debugger;
use crate::compat::wgpu;
use crate::host::memory::Registration;
use crate::host::texture;

/// A buffer or texture that is listed until it is destroyed, or its last clone is dropped.
///
/// It derefs to wgpu's.
#[derive(Clone, Debug)]
pub struct Tracked<T> {
    resource: T,
    registration: Arc<Registration>,
}

impl Debugger {
    /// Makes a buffer, and tracks it.
    pub fn create_buffer(&self, descriptor: &wgpu::BufferDescriptor) -> Tracked<wgpu::Buffer> {
        self.track_buffer(descriptor.label.unwrap_or_default(), self.device().create_buffer(descriptor))
    }

    /// Makes a texture, and tracks it.
    pub fn create_texture(&self, descriptor: &wgpu::TextureDescriptor) -> Tracked<wgpu::Texture> {
        self.track_texture(descriptor.label.unwrap_or_default(), self.device().create_texture(descriptor))
    }

    /// Tracks a buffer that was made elsewhere, for instance by `create_buffer_init`.
    pub fn track_buffer(&self, label: &str, buffer: wgpu::Buffer) -> Tracked<wgpu::Buffer> {
        let registration = Registration::buffer(&self.driver().shared, Some(label), buffer.size(), buffer.usage());
        Tracked { resource: buffer, registration }
    }

    /// Tracks a texture that was made elsewhere.
    pub fn track_texture(&self, label: &str, texture: wgpu::Texture) -> Tracked<wgpu::Texture> {
        let shape = texture::Shape {
            size: texture.size(),
            dimension: texture.dimension(),
            format: texture.format(),
            mips: texture.mip_level_count(),
            samples: texture.sample_count(),
        };
        let registration = Registration::texture(&self.driver().shared, Some(label), shape, texture.usage());
        Tracked { resource: texture, registration }
    }
}

impl Tracked<wgpu::Buffer> {
    /// Destroys the buffer, and takes it off the list.
    pub fn destroy(&self) {
        self.resource.destroy();
        self.registration.release();
    }
}

impl Tracked<wgpu::Texture> {
    /// Destroys the texture, and takes it off the list.
    pub fn destroy(&self) {
        self.resource.destroy();
        self.registration.release();
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

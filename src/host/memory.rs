//! Lists wgpu's buffers and textures in the engine's inventory.

use std::sync::Arc;

use super::shared::Shared;
use super::texture;
use crate::compat::wgpu;
use crate::engine::{AllocationId, texture_bytes};
use crate::profile::{Category, TextureLayout};

/// Keeps an allocation listed until it is released or dropped.
pub(crate) struct Registration(Option<(Arc<Shared>, AllocationId)>);

impl Registration {
    pub fn buffer(shared: &Arc<Shared>, label: Option<&str>, bytes: u64, usage: wgpu::BufferUsages) -> Arc<Self> {
        Self::new(shared, label, Category::Buffer, bytes, usage.iter_names().map(|(name, _)| name), None)
    }

    pub fn texture(
        shared: &Arc<Shared>,
        label: Option<&str>,
        shape: texture::Shape,
        usage: wgpu::TextureUsages,
    ) -> Arc<Self> {
        let is_target = usage.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
        let category = if is_target { Category::RenderTarget } else { Category::SampledTexture };
        let layout = shape.layout();
        let bytes = texture_bytes(&layout, &shape.planes());
        Self::new(shared, label, category, bytes, usage.iter_names().map(|(name, _)| name), Some(layout))
    }

    fn new(
        shared: &Arc<Shared>,
        label: Option<&str>,
        category: Category,
        bytes: u64,
        usage: impl Iterator<Item = &'static str>,
        texture: Option<TextureLayout>,
    ) -> Arc<Self> {
        let usage = usage.collect::<Vec<_>>().join(" | ").into();
        let engine = &mut shared.lock().engine;
        let id = (!engine.is_detached())
            .then(|| engine.memory.add(label.unwrap_or_default(), category, bytes, usage, texture));
        Arc::new(Self(id.map(|id| (shared.clone(), id))))
    }

    pub fn release(&self) {
        if let Some((shared, id)) = &self.0 {
            shared.lock().engine.memory.remove(*id);
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.release();
    }
}

impl std::fmt::Debug for Registration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registration").finish_non_exhaustive()
    }
}

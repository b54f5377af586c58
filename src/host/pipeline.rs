//! A pipeline as the driver knows it: its shaders, and how it reaches the log.

use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::gpu::Gpu;
use crate::compat::wgpu;
use crate::engine::{BindingCheck, BufferUse, PipelineInfo, Placement, silent_log};
use crate::options::Binding;
use crate::record::Stage;
use crate::record::shadow::Aliases;

/// Less than any window and more than any shader needs. Stating it spares wgpu a check at each draw.
const MIN_BINDING_SIZE: Option<NonZeroU64> = NonZeroU64::new(4096);

/// Where a pipeline takes the log.
#[derive(Clone, Debug)]
pub(super) struct Access {
    pub placement: Placement,
    /// The layout of that group.
    pub layout: wgpu::BindGroupLayout,
}

impl Access {
    pub fn bind_group(&self, gpu: &Gpu, window: wgpu::BufferBinding) -> wgpu::BindGroup {
        let (binding, resource) = (self.placement.binding.binding, wgpu::BindingResource::Buffer(window));
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgsl-dbg log (alone in its group; otherwise use bind_log_with)"),
            layout: &self.layout,
            entries: &[wgpu::BindGroupEntry { binding, resource }],
        })
    }
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(super) info: Arc<PipelineInfo>,
    /// The `id` of the layout that the program gave it.
    pub(super) layout: Option<u64>,
    /// `None` when no stage reaches the log.
    pub(super) access: Option<Access>,
    /// What it binds in a pass that is never read: a buffer, and the bind group for it.
    silent_log: OnceLock<wgpu::Buffer>,
    pub(super) silent_group: OnceLock<wgpu::BindGroup>,
    /// The bindings that it can write to, if it checks for races.
    pub(super) writable: Vec<Binding>,
    pub(super) binding_check: Option<Arc<BindingCheck>>,
    /// Itself, for each way in which those have overlapped. Their slots differ.
    aliased: Mutex<FxHashMap<Aliases, Arc<Self>>>,
}

impl Pipeline {
    pub(super) fn new(
        info: Arc<PipelineInfo>,
        layout: Option<u64>,
        access: Option<Access>,
        writable: Vec<Binding>,
        binding_check: Option<Arc<BindingCheck>>,
    ) -> Arc<Self> {
        let (silent_log, silent_group, aliased) = Default::default();
        Arc::new(Self { info, layout, access, silent_log, silent_group, writable, binding_check, aliased })
    }

    pub(super) fn with_aliases(self: &Arc<Self>, aliases: Aliases, new_id: impl FnOnce() -> u64) -> Arc<Self> {
        if aliases.bytes == 0 {
            return self.clone();
        }
        let make =
            || Self::new(self.info.with_aliases(new_id(), aliases), self.layout, self.access.clone(), Vec::new(), None);
        self.aliased.lock().entry(aliases).or_insert_with(make).clone()
    }

    /// The group that the log takes.
    pub fn group(&self) -> Option<u32> {
        self.access.as_ref().map(|access| access.placement.binding.group)
    }

    /// A log in which it prints nothing.
    pub(super) fn silent_window(&self, gpu: &Gpu) -> wgpu::BufferBinding<'_> {
        let make = || {
            let (size, words) = silent_log(&self.info);
            let buffer = gpu.create_buffer(size, BufferUse::Log);
            let _quiet = gpu.quiet();
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&words));
            buffer
        };
        self.silent_log.get_or_init(make).as_entire_buffer_binding()
    }
}

pub(super) fn layout_entry(binding: u32, visibility: wgpu::ShaderStages, dynamic: bool) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: dynamic,
        min_binding_size: MIN_BINDING_SIZE,
    };
    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

pub(super) fn visibility(stage: Stage) -> wgpu::ShaderStages {
    match stage {
        Stage::Compute => wgpu::ShaderStages::COMPUTE,
        Stage::Vertex => wgpu::ShaderStages::VERTEX,
        Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
    }
}

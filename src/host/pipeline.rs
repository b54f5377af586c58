//! A pipeline as the runtime knows it: its shaders, and how it reaches the log.

use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};

use crate::record::{self, Shader, Stage};
use crate::{Binding, wgpu};

/// Less than any window and more than any shader needs. Stating it spares wgpu a check at each draw.
const MIN_BINDING_SIZE: Option<NonZeroU64> = NonZeroU64::new(4096);

/// Where a pipeline takes the log.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub binding: Binding,
    /// The layout of that group.
    pub layout: wgpu::BindGroupLayout,
    pub addressing: Addressing,
}

/// How a dispatch or draw is told its slot, from the cheapest way to the dearest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Addressing {
    /// By a dynamic offset, which an automatic layout cannot have.
    Offset,
    Immediate,
    /// By a bind group for each slot.
    BindGroup,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(super) record: Arc<record::Pipeline>,
    pub(super) shaders: Vec<(Stage, Arc<Shader>)>,
    pub(super) access: Option<Access>,
    /// What it binds once the debugger is detached.
    pub(super) muted: OnceLock<Option<wgpu::BindGroup>>,
}

impl Pipeline {
    /// `access` is `None` when no stage reaches the log.
    pub fn new(label: Option<&str>, shaders: Vec<(Stage, Arc<Shader>)>, access: Option<Access>) -> Arc<Self> {
        let mut record = record::Pipeline { label: label.map(Arc::from), ..Default::default() };
        for (stage, shader) in &shaders {
            record.shaders[stage.seat()] = Some(shader.clone());
        }
        Arc::new(Self { record: Arc::new(record), shaders, access, muted: OnceLock::new() })
    }

    /// The group that the log takes.
    pub fn group(&self) -> Option<u32> {
        self.access.as_ref().map(|access| access.binding.group)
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

pub(crate) fn visibility(stage: Stage) -> wgpu::ShaderStages {
    match stage {
        Stage::Compute => wgpu::ShaderStages::COMPUTE,
        Stage::Vertex => wgpu::ShaderStages::VERTEX,
        Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
    }
}

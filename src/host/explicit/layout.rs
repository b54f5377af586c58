//! Explicit pipeline layouts.

use std::ops::Deref;
use std::sync::Arc;

use super::debugger::Debugger;
use super::registry::Entry;
use crate::compat::wgpu;
use crate::host::layout::Layout;
use crate::host::pipeline::layout_entry;

/// A pipeline layout to which the debugger can add the log's group. It derefs to wgpu's.
///
/// Keep this value, and not only a clone of wgpu's layout, until its pipelines have been made.
#[derive(Clone, Debug)]
pub struct PipelineLayout(Arc<Entry<wgpu::PipelineLayout, Layout>>);

impl Debugger {
    /// Makes a layout of the program's own groups. A pipeline that logs gets one more group after them.
    pub fn create_pipeline_layout(&self, descriptor: &wgpu::PipelineLayoutDescriptor) -> PipelineLayout {
        let layout = Layout::new(descriptor, |_| None);
        PipelineLayout(self.layouts.insert(self.device().create_pipeline_layout(descriptor), layout))
    }

    /// The log's entry in a bind group layout of the program's own.
    ///
    /// It is for pipelines with no group to spare. Put the log there with the `binding` setting, and
    /// bind it with [`ComputePass::bind_log_with`](super::ComputePass::bind_log_with).
    pub fn layout_entry(binding: u32, visibility: wgpu::ShaderStages) -> wgpu::BindGroupLayoutEntry {
        layout_entry(binding, visibility, false)
    }
}

impl Deref for PipelineLayout {
    type Target = wgpu::PipelineLayout;

    fn deref(&self) -> &wgpu::PipelineLayout {
        &self.0.key
    }
}

//! Pipelines, and the choice of a place for the log in each.

use std::ops::Deref;
use std::sync::Arc;

use super::debugger::Debugger;
use crate::compat::wgpu;
use crate::engine::{NoRoom, Policy, Preference};
use crate::host::error::PipelineError;
use crate::host::link::{Changes, Failure, LayoutRequest, Request, StageRequest};
use crate::host::pipeline::Pipeline;
use crate::record::Stage;

/// A compute pipeline for [`ComputePass::set_pipeline`](super::ComputePass::set_pipeline). It derefs to wgpu's.
#[derive(Clone, Debug)]
pub struct ComputePipeline {
    raw: wgpu::ComputePipeline,
    pub(super) known: Arc<Pipeline>,
}

/// A render pipeline for [`RenderPass::set_pipeline`](super::RenderPass::set_pipeline). It derefs to wgpu's.
#[derive(Clone, Debug)]
pub struct RenderPipeline {
    raw: wgpu::RenderPipeline,
    pub(super) known: Arc<Pipeline>,
}

/// One stage of a descriptor.
type Programmable<'a> = (Stage, &'a wgpu::ShaderModule, Option<&'a str>);

impl Debugger {
    /// Makes a compute pipeline. The layout is automatic, or from [`Debugger::create_pipeline_layout`].
    pub fn create_compute_pipeline(
        &self,
        descriptor: &wgpu::ComputePipelineDescriptor,
    ) -> Result<ComputePipeline, PipelineError> {
        let create = |changes: Option<&Changes>| {
            let mut changed = descriptor.clone();
            if let Some(changes) = changes {
                changes.apply_to_compute(&mut changed);
            }
            self.device().create_compute_pipeline(&changed)
        };
        let stages = [(Stage::Compute, descriptor.module, descriptor.entry_point)];
        let request = Request::bare(descriptor.label);
        let (raw, known) =
            self.link(request, descriptor.layout, &stages, create, |raw, group| raw.get_bind_group_layout(group))?;
        Ok(ComputePipeline { raw, known })
    }

    /// Makes a render pipeline, likewise. Its stages may be in different modules, plain ones included.
    pub fn create_render_pipeline(
        &self,
        descriptor: &wgpu::RenderPipelineDescriptor,
    ) -> Result<RenderPipeline, PipelineError> {
        let create = |changes: Option<&Changes>| {
            let mut changed = descriptor.clone();
            if let Some(changes) = changes {
                changes.apply_to_render(&mut changed);
            }
            self.device().create_render_pipeline(&changed)
        };
        let mut stages = vec![(Stage::Vertex, descriptor.vertex.module, descriptor.vertex.entry_point)];
        stages.extend(descriptor.fragment.as_ref().map(|state| (Stage::Fragment, state.module, state.entry_point)));
        let request = Request::bare_render(descriptor);
        let (raw, known) =
            self.link(request, descriptor.layout, &stages, create, |raw, group| raw.get_bind_group_layout(group))?;
        Ok(RenderPipeline { raw, known })
    }

    fn link<Raw>(
        &self,
        request: Request,
        layout: Option<&wgpu::PipelineLayout>,
        stages: &[Programmable],
        create: impl FnOnce(Option<&Changes>) -> Raw,
        group_layout: impl FnOnce(&Raw, u32) -> wgpu::BindGroupLayout,
    ) -> Result<(Raw, Arc<Pipeline>), PipelineError> {
        let modules: Vec<_> = stages.iter().map(|(_, module, _)| self.modules.get(module)).collect();
        let stages = stages.iter().zip(&modules).map(|(&(stage, _, entry_point), module)| StageRequest {
            stage: Some(stage),
            module: module.as_ref().map(|module| &***module),
            entry_point,
        });
        let ours = layout.map(|layout| self.layouts.get(layout));
        let layout = match &ours {
            None => LayoutRequest::Automatic,
            Some(Some(layout)) => LayoutRequest::Ours(layout),
            Some(None) => LayoutRequest::Foreign,
        };
        let request = Request { layout, stages: stages.collect(), ..request };

        let (limit, binding) = (self.driver().limits.bind_groups, self.driver().shared.options().binding);
        let preference = binding.map_or(Preference::AfterLast, Preference::Exactly);
        let policy = Policy { groups: 0..limit, preference, may_share: false, may_use_immediates: false };
        let changes = request.changes(self.driver(), policy).map_err(|failure| {
            let shader = request.logging_shaders().next().unwrap_or_default().to_owned();
            match failure {
                Failure::NoRoom(NoRoom::Groups) => {
                    PipelineError::NoFreeGroup { shader, group: binding.map_or(limit, |at| at.group), limit }
                }
                Failure::NoRoom(NoRoom::ForeignLayout) => PipelineError::ForeignLayout { shader },
                other => PipelineError::Uninstrumented { shader, cause: other.to_string() },
            }
        })?;
        let raw = create(changes.as_ref());
        let known = request.into_pipeline(self.driver(), changes, |group| group_layout(&raw, group));
        Ok((raw, known))
    }
}

impl Deref for ComputePipeline {
    type Target = wgpu::ComputePipeline;

    fn deref(&self) -> &wgpu::ComputePipeline {
        &self.raw
    }
}

impl Deref for RenderPipeline {
    type Target = wgpu::RenderPipeline;

    fn deref(&self) -> &wgpu::RenderPipeline {
        &self.raw
    }
}

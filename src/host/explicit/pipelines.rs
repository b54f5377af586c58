//! Pipelines, and the choice of a place for the log in each.

use std::ops::Deref;
use std::sync::Arc;

use super::Debugger;
use super::module::Module;
use crate::host::{Access, Addressing, Pipeline, visibility};
use crate::record::{Shader, printable};
use crate::{Binding, Stage, wgpu};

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

/// A pipeline that has no place for the log.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// The program uses every bind group that the device has.
    #[error(
        "`{}` needs bind group {group} for its log, but the device has {limit} groups: raise max_bind_groups, \
         or put the log in a group of yours with the `binding` setting",
        printable(shader)
    )]
    NoFreeGroup {
        /// The shader's name.
        shader: String,
        /// The group that the log would take.
        group: u32,
        /// The device's `max_bind_groups`.
        limit: u32,
    },
    /// wgpu does not tell what is in a layout, so the debugger can add only to those that it made.
    #[error(
        "`{}` needs a group for its log in the pipeline layout: make the layout with \
         Debugger::create_pipeline_layout, and keep the result until the pipeline is made",
        printable(shader)
    )]
    ForeignLayout {
        /// The shader's name.
        shader: String,
    },
    /// Anything else that keeps the log out of a pipeline.
    #[error("{} runs without prints, guards or checks: {cause}", printable(shader))]
    Uninstrumented {
        /// The shader's name.
        shader: String,
        /// Why.
        cause: String,
    },
}

/// The same as `Display`, since that is what `unwrap` and a `?` in `main` show.
impl std::fmt::Debug for PipelineError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Nothing is known of a module that is not ours, so it is left all of WebGPU's groups but one.
const PLAIN_MODULE_GROUPS: u32 = 3;

/// One stage of a descriptor.
type Programmable<'a> = (Stage, &'a wgpu::ShaderModule, Option<&'a str>);

/// What to change in a descriptor.
#[derive(Default)]
struct Plan {
    shaders: Vec<(Stage, Arc<Shader>)>,
    binding: Option<Binding>,
    /// The modules to use in place of the descriptor's, by seat.
    modules: [Option<wgpu::ShaderModule>; 2],
    /// The layout to use in place of the descriptor's, and the log's group in it.
    layouts: Option<(wgpu::PipelineLayout, wgpu::BindGroupLayout)>,
}

impl Debugger {
    /// Makes a compute pipeline. The layout is automatic, or from [`Debugger::create_pipeline_layout`].
    pub fn create_compute_pipeline(
        &self,
        descriptor: &wgpu::ComputePipelineDescriptor,
    ) -> Result<ComputePipeline, PipelineError> {
        let plan = self.plan(descriptor.layout, &[(Stage::Compute, descriptor.module, descriptor.entry_point)])?;
        let raw = self.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            layout: plan.layout().or(descriptor.layout),
            module: plan.module(Stage::Compute).unwrap_or(descriptor.module),
            ..descriptor.clone()
        });
        let _quiet = self.runtime.gpu.quiet();
        let known = plan.into_pipeline(descriptor.label, |group| raw.get_bind_group_layout(group));
        Ok(ComputePipeline { raw, known })
    }

    /// Makes a render pipeline, likewise. Its stages may be in different modules, plain ones included.
    pub fn create_render_pipeline(
        &self,
        descriptor: &wgpu::RenderPipelineDescriptor,
    ) -> Result<RenderPipeline, PipelineError> {
        let mut stages = vec![(Stage::Vertex, descriptor.vertex.module, descriptor.vertex.entry_point)];
        stages.extend(descriptor.fragment.as_ref().map(|state| (Stage::Fragment, state.module, state.entry_point)));
        let plan = self.plan(descriptor.layout, &stages)?;

        let mut changed = descriptor.clone();
        changed.layout = plan.layout().or(descriptor.layout);
        changed.vertex.module = plan.module(Stage::Vertex).unwrap_or(descriptor.vertex.module);
        if let Some(fragment) = &mut changed.fragment {
            fragment.module = plan.module(Stage::Fragment).unwrap_or(fragment.module);
        }
        let raw = self.device().create_render_pipeline(&changed);
        let _quiet = self.runtime.gpu.quiet();
        let known = plan.into_pipeline(descriptor.label, |group| raw.get_bind_group_layout(group));
        Ok(RenderPipeline { raw, known })
    }

    fn plan(&self, layout: Option<&wgpu::PipelineLayout>, stages: &[Programmable]) -> Result<Plan, PipelineError> {
        let ours: Vec<_> = stages
            .iter()
            .filter_map(|&(stage, module, entry)| Some((stage, self.modules.get(module)?, entry)))
            .collect();
        let shaders = ours.iter().map(|(stage, module, _)| (*stage, module.instrumented.shader().clone())).collect();
        let mut plan = Plan { shaders, ..Plan::default() };
        let logging: Vec<_> = ours.iter().filter(|(stage, module, entry)| logs(module, *stage, *entry)).collect();
        let Some((_, first, _)) = logging.first() else { return Ok(plan) };
        let shader = first.instrumented.shader().name().to_owned();

        let extensible = layout.and_then(|layout| self.layouts.get(layout));
        let limit = self.runtime.gpu.limits.max_bind_groups;
        let free = |taken: Vec<u32>| Binding { group: free_group(&taken, limit), binding: 0 };
        let binding = match (first.instrumented.binding().filter(|_| first.pinned), &extensible) {
            (Some(pinned), _) => pinned,
            (None, Some(layout)) => free(layout.groups().collect()),
            (None, None) if layout.is_some() => return Err(PipelineError::ForeignLayout { shader }),
            (None, None) => {
                let unknown = 0..if ours.len() < stages.len() { PLAIN_MODULE_GROUPS } else { 0 };
                free(ours.iter().flat_map(|(_, module, _)| own_groups(module)).chain(unknown).collect())
            }
        };
        if binding.group >= limit {
            return Err(PipelineError::NoFreeGroup { shader, group: binding.group, limit });
        }

        plan.binding = Some(binding);
        for (stage, module, _) in &logging {
            plan.modules[stage.seat()] = module.moved_to(self.device(), binding);
        }
        plan.layouts = extensible.filter(|layout| layout.groups().all(|group| group != binding.group)).map(|layout| {
            let visibility = logging.iter().fold(wgpu::ShaderStages::NONE, |all, (stage, ..)| all | visibility(*stage));
            let log = self.runtime.log_layout(binding.binding, visibility, true);
            (layout.with(self.device(), binding.group, &log), log)
        });
        Ok(plan)
    }
}

/// Whether the entry point that wgpu will choose reaches the log.
fn logs(module: &Module, stage: Stage, name: Option<&str>) -> bool {
    let mut entry_points = module.instrumented.entry_points().iter();
    entry_points.any(|entry| entry.stage == Some(stage) && name.is_none_or(|name| name == entry.name) && entry.logs)
}

/// The groups that a module declares for itself.
fn own_groups(module: &Module) -> impl Iterator<Item = u32> {
    let (naga, _) = module.instrumented.module();
    let bindings = naga.global_variables.iter().filter_map(|(_, global)| global.binding);
    let bindings = bindings.map(|at| Binding { group: at.group, binding: at.binding });
    bindings.filter(|&at| Some(at) != module.instrumented.binding()).map(|at| at.group)
}

/// The group after the last that is taken; or a gap before it, if the device has no such group.
fn free_group(taken: &[u32], limit: u32) -> u32 {
    let after_last = taken.iter().max().map_or(0, |last| last.saturating_add(1));
    (after_last..limit).chain(0..limit).find(|group| !taken.contains(group)).unwrap_or(after_last)
}

impl Plan {
    fn layout(&self) -> Option<&wgpu::PipelineLayout> {
        self.layouts.as_ref().map(|(layout, _)| layout)
    }

    fn module(&self, stage: Stage) -> Option<&wgpu::ShaderModule> {
        self.modules[stage.seat()].as_ref()
    }

    fn into_pipeline(
        self,
        label: Option<&str>,
        group_layout: impl FnOnce(u32) -> wgpu::BindGroupLayout,
    ) -> Arc<Pipeline> {
        let access = self.binding.map(|binding| match self.layouts {
            Some((_, layout)) => Access { binding, layout, addressing: Addressing::Offset },
            None => Access { binding, layout: group_layout(binding.group), addressing: Addressing::BindGroup },
        });
        Pipeline::new(label, self.shaders, access)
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

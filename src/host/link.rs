//! Puts the log into a pipeline, for both front ends.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use web_time::Instant;

use super::console;
use super::driver::Driver;
use super::layout::Layout;
use super::module::Module;
use super::pipeline::{Access, Pipeline, layout_entry, visibility};
use crate::compat::wgpu;
use crate::engine::shader::{Entry, slow_pipeline};
use crate::engine::{Addressing, BindingCheck, NoRoom, PipelineInfo, Placement, Policy, Preference, Usage, place};
use crate::options::Binding;
use crate::record::{Kind, Stage};

/// The groups that a module which we cannot read is taken to use: all of WebGPU's but one.
const UNKNOWN_MODULE_GROUPS: u32 = 3;

/// What matters to us in a pipeline's descriptor.
pub(crate) struct Request<'a> {
    pub label: Option<&'a str>,
    pub layout: LayoutRequest<'a>,
    pub stages: Vec<StageRequest<'a>>,
    pub vertex_buffers: u32,
    pub alpha_to_coverage: bool,
    pub began: Instant,
}

#[derive(Clone, Copy)]
pub(crate) enum LayoutRequest<'a> {
    Automatic,
    Ours(&'a Layout),
    /// wgpu does not tell what is in a layout, so nothing can be added to one that was made without us.
    Foreign,
}

pub(crate) struct StageRequest<'a> {
    /// `None` for the task and mesh stages, which never log.
    pub stage: Option<Stage>,
    /// `None` for a module that we have not rewritten.
    pub module: Option<&'a Module>,
    pub entry_point: Option<&'a str>,
}

/// What to change in the descriptor, for a pipeline that logs.
pub(crate) struct Changes {
    placement: Placement,
    modules: Vec<(Stage, wgpu::ShaderModule)>,
    /// The layout to use in place of the descriptor's, and the log's group in it.
    layouts: Option<(wgpu::PipelineLayout, wgpu::BindGroupLayout)>,
    /// Whether it checks races or barriers, whose own workgroup memory must start as zeros.
    checks_races: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
    #[error("the device refused it with them: {}", .0.to_string().split_whitespace().collect::<Vec<_>>().join(" "))]
    Refused(#[from] wgpu::Error),
}

impl Changes {
    pub fn apply_to_compute<'a>(&'a self, descriptor: &mut wgpu::ComputePipelineDescriptor<'a>) {
        self.apply(&mut descriptor.layout, [(Stage::Compute, &mut descriptor.module)]);
        descriptor.compilation_options.zero_initialize_workgroup_memory |= self.checks_races;
    }

    pub fn apply_to_render<'a>(&'a self, descriptor: &mut wgpu::RenderPipelineDescriptor<'a>) {
        let fragment = descriptor.fragment.as_mut().map(|fragment| (Stage::Fragment, &mut fragment.module));
        self.apply(
            &mut descriptor.layout,
            [(Stage::Vertex, &mut descriptor.vertex.module)].into_iter().chain(fragment),
        );
    }

    /// Changes the fields of a descriptor.
    pub fn apply<'a: 'b, 'b>(
        &'a self,
        layout: &mut Option<&'a wgpu::PipelineLayout>,
        modules: impl IntoIterator<Item = (Stage, &'b mut &'a wgpu::ShaderModule)>,
    ) {
        if let Some((extended, _)) = &self.layouts {
            *layout = Some(extended);
        }
        for (stage, module) in modules {
            if let Some((_, variant)) = self.modules.iter().find(|(of, _)| *of == stage) {
                *module = variant;
            }
        }
    }
}

impl<'a> Request<'a> {
    /// A request whose layout and stages the front end has yet to fill in.
    pub fn bare(label: Option<&'a str>) -> Self {
        Self {
            label,
            layout: LayoutRequest::Automatic,
            stages: Vec::new(),
            vertex_buffers: 0,
            alpha_to_coverage: false,
            began: Instant::now(),
        }
    }

    pub fn bare_render(descriptor: &wgpu::RenderPipelineDescriptor<'a>) -> Self {
        Self {
            vertex_buffers: descriptor.vertex.buffers.len() as u32,
            alpha_to_coverage: descriptor.multisample.alpha_to_coverage_enabled,
            ..Self::bare(descriptor.label)
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&'a Module, Entry<'a>)> {
        self.stages.iter().filter_map(|&StageRequest { stage, module, entry_point }| {
            Some((module?, Entry::find(module?.for_pipeline(self.alpha_to_coverage)?, stage, entry_point)?))
        })
    }

    /// The names of the shaders that reach the log.
    pub fn logging_shaders(&self) -> impl Iterator<Item = &'a str> {
        let logging = self.entries().filter(|(_, entry)| entry.logging_stage().is_some());
        logging.map(|(_, entry)| entry.instrumented.shader().name())
    }

    /// Whether an automatic layout may hold resources that we cannot see.
    pub fn has_unknown_usage(&self) -> bool {
        matches!(self.layout, LayoutRequest::Automatic) && self.entries().count() < self.stages.len()
    }

    /// Places the log, and compiles the modules for that place. It gives `None` if no stage logs.
    pub fn changes(&self, driver: &Driver, mut policy: Policy) -> Result<Option<Changes>, Failure> {
        let logging: Vec<_> =
            self.entries().filter_map(|(module, entry)| Some((entry.logging_stage()?, module, entry))).collect();
        let stages: Vec<_> = logging.iter().map(|&(stage, ..)| stage).collect();
        if stages.is_empty() {
            return Ok(None);
        }
        policy.may_use_immediates &= !logging.iter().any(|(.., entry)| entry.names_immediate());
        let mut placement = place(&self.usage(&policy)?, &stages, &driver.limits, &policy)?;
        let extended = match self.layout {
            LayoutRequest::Ours(layout) if !placement.is_shared => Some(layout),
            _ => None,
        };
        // The program's own layouts have the log's entry without a dynamic offset.
        if extended.is_none() && placement.addressing == Addressing::Offset {
            placement.addressing = Addressing::BindGroup;
        }

        let compile = |&(stage, module, entry): &(_, &Module, Entry)| {
            Ok((stage, module.variant(driver, entry.instrumented, placement)?))
        };
        let modules = logging.iter().map(compile).collect::<Result<_, Failure>>()?;
        let extend = |layout: &Layout| {
            let (Binding { group, binding }, device) = (placement.binding, &driver.gpu.device);
            let seen_by = stages.iter().fold(wgpu::ShaderStages::NONE, |all, &stage| all | visibility(stage));
            let entries = &[layout_entry(binding, seen_by, placement.addressing == Addressing::Offset)];
            let log = device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("wgsl-dbg log"), entries });
            (layout.with(device, group, &log), log)
        };
        let layouts = extended.map(|layout| driver.gpu.attempt(|| extend(layout))).transpose()?;
        let mut sites = logging.iter().flat_map(|(.., entry)| entry.instrumented.shader().sites());
        let checks_races = sites.any(|site| matches!(site.kind, Kind::Race | Kind::Barrier));
        Ok(Some(Changes { placement, modules, layouts, checks_races }))
    }

    fn usage(&self, policy: &Policy) -> Result<Usage, NoRoom> {
        let mut usage = Usage { automatic: matches!(self.layout, LayoutRequest::Automatic), ..Usage::default() };
        self.entries().for_each(|(_, entry)| entry.add_usage(&mut usage));
        match self.layout {
            LayoutRequest::Automatic if self.has_unknown_usage() => {
                usage.bindings.extend((0..UNKNOWN_MODULE_GROUPS).map(|group| Binding { group, binding: 0 }));
            }
            LayoutRequest::Automatic => {}
            LayoutRequest::Ours(layout) => {
                // A layout whose entries are not known has at least the buffers that its shaders use.
                let storage_buffers =
                    std::array::from_fn(|at| usage.storage_buffers[at].max(layout.usage.storage_buffers[at]));
                usage = Usage { storage_buffers, ..layout.usage.clone() };
            }
            LayoutRequest::Foreign if matches!(policy.preference, Preference::Exactly(_)) => {}
            LayoutRequest::Foreign => return Err(NoRoom::ForeignLayout),
        }
        Ok(Usage { vertex_buffers: self.vertex_buffers, ..usage })
    }

    /// What to know of the pipeline that was made with these changes. `group_layout` asks it for a group's.
    pub fn into_pipeline(
        self,
        driver: &Driver,
        changes: Option<Changes>,
        group_layout: impl FnOnce(u32) -> wgpu::BindGroupLayout,
    ) -> Arc<Pipeline> {
        // It is no note, since a log that depended on the clock would spoil the program's snapshots.
        if let Some(shader) = self.logging_shaders().last().filter(|_| changes.is_some())
            && let Some(complaint) = slow_pipeline(self.label, shader, self.began.elapsed())
        {
            console::complain(complaint);
        }
        let access = changes.map(|Changes { placement, layouts, .. }| {
            let _quiet = driver.gpu.quiet();
            Access { placement, layout: layouts.map_or_else(|| group_layout(placement.binding.group), |(_, log)| log) }
        });
        let shaders = self.entries().filter_map(|(_, entry)| Some((entry.stage?, entry.instrumented.shader().clone())));
        let id = driver.pipelines.fetch_add(1, Relaxed);
        #[cfg(not(target_family = "wasm"))]
        if (id + 1).is_power_of_two() {
            super::exit::renew_handler();
        }
        let info = PipelineInfo::new(id, self.label, shaders);
        let checked = self.entries().filter(|(_, entry)| info.has_shadow() && entry.stage == Some(Stage::Compute));
        let writable = checked.flat_map(|(_, entry)| entry.writable_bindings()).collect();
        let binding_check = BindingCheck::new(&info, self.entries().map(|(_, entry)| entry));
        let layout = if let LayoutRequest::Ours(layout) = self.layout { Some(layout.id) } else { None };
        Pipeline::new(info, layout, access, writable, binding_check)
    }
}

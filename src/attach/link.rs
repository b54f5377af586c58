//! Decides where a pipeline takes the log, and creates it with the log or, failing that, without.

use std::sync::Arc;

use super::device::Device;
use super::headroom::{NoRoom, Usage};
use super::layout::PipelineLayout;
use super::module::{self, Rewritten};
use super::{Native, probe};
use crate::host::{self, Access, Addressing};
use crate::wgpu::{self, ShaderStages, custom::DispatchBindGroupLayout};
use crate::{Binding, Instrumented, Stage};

/// What matters to us in a pipeline's descriptor.
pub(super) struct Request<'a> {
    pub(super) label: Option<&'a str>,
    pub(super) layout: Option<&'a wgpu::PipelineLayout>,
    pub(super) stages: Vec<StageRequest<'a>>,
    pub(super) vertex_buffers: u32,
    pub(super) alpha_to_coverage: bool,
}

pub(super) struct StageRequest<'a> {
    /// `None` for the task and mesh stages, which never log.
    stage: Option<Stage>,
    module: &'a wgpu::ShaderModule,
    entry_point: Option<&'a str>,
}

/// The backend's pipeline, and what the runtime knows of it.
pub(super) struct Linked<Raw> {
    pub(super) raw: Raw,
    pub(super) known: Arc<host::Pipeline>,
}

/// The instrumented modules that stand in for the program's.
#[derive(Default)]
pub(super) struct Modules(Vec<(Stage, wgpu::ShaderModule)>);

impl Modules {
    pub(super) fn of<'a>(&'a self, stage: Stage, given: &'a wgpu::ShaderModule) -> &'a wgpu::ShaderModule {
        self.0.iter().find(|(of, _)| *of == stage).map_or(given.native(), |(_, module)| module)
    }
}

/// A stage whose entry point has been found in a module that we rewrote.
struct Entry<'a> {
    stage: Option<Stage>,
    module: &'a Rewritten,
    instrumented: &'a Instrumented,
    index: usize,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
    #[error("the device refused it with them: {}", .0.to_string().split_whitespace().collect::<Vec<_>>().join(" "))]
    Refused(#[from] wgpu::Error),
}

impl<'a> StageRequest<'a> {
    pub(super) fn new(stage: Option<Stage>, module: &'a wgpu::ShaderModule, entry_point: Option<&'a str>) -> Self {
        Self { stage, module, entry_point }
    }

    /// Where the choice is ambiguous, wgpu refuses the pipeline whichever is taken here.
    fn entry(&self, early_depth: bool) -> Option<Entry<'a>> {
        let module = Rewritten::of(self.module)?;
        let instrumented = module.instrumented(early_depth)?;
        let index = (instrumented.entry_points().iter())
            .position(|entry| entry.stage == self.stage && self.entry_point.is_none_or(|name| name == entry.name))?;
        Some(Entry { stage: self.stage, module, instrumented, index })
    }
}

impl Entry<'_> {
    fn logs(&self) -> bool {
        self.instrumented.entry_points()[self.index].logs
    }

    /// Whether its text has the word, which may then stand for something else than the address space.
    fn names_immediate(&self) -> bool {
        let mut words = self.instrumented.shader().source().split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| word == "immediate")
    }

    fn visibility(&self) -> ShaderStages {
        self.stage.map_or(ShaderStages::NONE, host::visibility)
    }

    /// Adds what an automatic layout would hold for this entry point, the log aside.
    fn add_usage(&self, usage: &mut Usage) {
        let (module, info) = self.instrumented.module();
        let uses = info.get_entry_point(self.index);
        for (handle, global) in module.global_variables.iter() {
            let Some(naga::ResourceBinding { group, binding }) = global.binding else { continue };
            if !uses[handle].is_empty() && self.instrumented.binding() != Some(Binding { group, binding }) {
                usage.groups.push(group);
                let is_storage = matches!(global.space, naga::AddressSpace::Storage { .. });
                usage.storage_buffers.extend(is_storage.then(|| self.visibility()));
            }
        }
    }
}

impl Request<'_> {
    /// `create` makes the backend's pipeline from a layout and modules; `group_layout` queries it.
    pub(super) fn link<Raw>(
        &self,
        device: &Device,
        create: impl Fn(Option<&wgpu::PipelineLayout>, &Modules) -> Raw,
        group_layout: impl Fn(&Raw, u32) -> DispatchBindGroupLayout,
    ) -> Linked<Raw> {
        let entries: Vec<_> = self.stages.iter().filter_map(|stage| stage.entry(!self.alpha_to_coverage)).collect();
        let plain = || create(self.layout.map(Native::native), &Modules::default());
        let (raw, access) = if device.hub.is_detached() || !entries.iter().any(Entry::logs) {
            (plain(), None)
        } else {
            match self.with_log(device, &entries, &create, group_layout) {
                Ok((raw, access)) => (raw, Some(access)),
                Err(failure) => (without_log(device, &entries, &failure, plain), None),
            }
        };
        let shaders = entries.iter().filter_map(|entry| Some((entry.stage?, entry.instrumented.shader().clone())));
        Linked { raw, known: host::Pipeline::new(self.label, shaders.collect(), access) }
    }

    fn with_log<Raw>(
        &self,
        device: &Device,
        entries: &[Entry<'_>],
        create: impl Fn(Option<&wgpu::PipelineLayout>, &Modules) -> Raw,
        group_layout: impl Fn(&Raw, u32) -> DispatchBindGroupLayout,
    ) -> Result<(Raw, Access), Failure> {
        let explicit = self.layout.map(|layout| layout.as_custom::<PipelineLayout>().ok_or(NoRoom::ForeignLayout));
        let explicit = explicit.transpose()?;
        let mut usage = explicit.map_or_else(|| self.automatic_usage(device, entries), PipelineLayout::usage)?;
        usage.vertex_buffers = self.vertex_buffers;

        let logging = || entries.iter().filter(|entry| entry.logs());
        let visibility = logging().fold(ShaderStages::NONE, |all, entry| all | entry.visibility());
        let limits = device.native.limits();
        let binding = Binding { group: usage.place(visibility, device.log_groups.clone(), &limits)?, binding: 0 };
        let has_spare_offset = usage.dynamic_storage_buffers < limits.max_dynamic_storage_buffers_per_pipeline_layout;
        let addressing = match explicit {
            Some(_) if has_spare_offset => Addressing::Offset,
            None if device.has_spare_immediates() && !logging().any(Entry::names_immediate) => Addressing::Immediate,
            _ => Addressing::BindGroup,
        };
        let mut modules = Modules::default();
        for entry in logging() {
            let module = entry.module.compile(device, entry.instrumented, binding, addressing)?;
            modules.0.extend(entry.stage.map(|stage| (stage, module)));
        }

        Ok(device.attempt(|| match explicit {
            Some(explicit) => {
                let layout = device.runtime.log_layout(binding.binding, visibility, has_spare_offset);
                let extended = explicit.extensible.with(&device.native, binding.group, &layout);
                (create(Some(&extended), &modules), Access { binding, layout, addressing })
            }
            None => {
                let raw = create(None, &modules);
                let layout = probe::lift_bind_group_layout(group_layout(&raw, binding.group));
                (raw, Access { binding, layout, addressing })
            }
        })?)
    }

    fn automatic_usage(&self, device: &Device, entries: &[Entry<'_>]) -> Result<Usage, NoRoom> {
        if entries.len() < self.stages.len() && device.log_groups.start == 0 {
            return Err(NoRoom::UnknownStage);
        }
        let mut usage = Usage::default();
        entries.iter().for_each(|entry| entry.add_usage(&mut usage));
        Ok(usage)
    }
}

/// Warns only if the pipeline is valid. If it is not, the program gets wgpu's error, and that alone.
fn without_log<Raw>(device: &Device, entries: &[Entry<'_>], failure: &Failure, plain: impl Fn() -> Raw) -> Raw {
    let Ok(raw) = device.attempt(&plain) else { return plain() };
    for entry in entries.iter().filter(|entry| entry.logs()) {
        module::warn(device, entry.instrumented.shader().name(), failure);
    }
    raw
}

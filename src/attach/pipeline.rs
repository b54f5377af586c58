//! Pipelines: each gets the log where one of its stages needs it and there is room.

use std::sync::Arc;

use super::context::DeviceContext;
use super::layout::{BindGroupLayout, PipelineLayout};
use super::module::ShaderModule;
use super::native::Native;
use crate::compat::since_31;
use crate::compat::wgpu::{self, custom::*};
use crate::engine::NoRoom;
use crate::host::link::{Changes, Failure, Request, StageRequest};
use crate::host::{self, handles};
use crate::record::Stage;

/// `Raw` is the backend's compute or render pipeline.
#[derive(Debug)]
pub(super) struct Pipeline<Raw> {
    pub(super) raw: Raw,
    pub(super) known: Arc<host::Pipeline>,
    /// Its label, or else the name of its first shader.
    pub(super) name: Option<String>,
    /// The layout that the program gave, if it gave one.
    pub(super) layout: Option<wgpu::PipelineLayout>,
    /// The groups whose layouts the backend would show differently from what the program gave.
    shown_groups: Vec<(u32, DispatchBindGroupLayout)>,
}

impl<Raw> Pipeline<Raw> {
    /// Makes a pipeline with the log or, failing that, without. `create` makes the backend's, and
    /// `group_layout` asks it for the layout of a group.
    fn link(
        device: &DeviceContext,
        request: Request,
        layout: Option<&wgpu::PipelineLayout>,
        create: impl Fn(Option<&Changes>) -> Raw,
        group_layout: impl FnOnce(&Raw, u32) -> DispatchBindGroupLayout,
    ) -> Self {
        let (driver, request) = (device.driver(), Request { layout: PipelineLayout::request(layout), ..request });
        let shader = request.stages.first().and_then(|stage| stage.module).map(|it| it.instrumented.shader().name());
        let name = request.label.filter(|label| !label.is_empty()).or(shader).map(str::to_owned);
        let with_log = || -> Result<_, Failure> {
            if driver.shared.lock().engine.is_detached() || request.logging_shaders().next().is_none() {
                return Ok(None);
            }
            if request.has_unknown_usage() && device.log_groups.start == 0 {
                return Err(NoRoom::UnknownStage.into());
            }
            let Some(changes) = request.changes(driver, device.policy())? else { return Ok(None) };
            Ok(Some((driver.gpu.attempt(|| create(Some(&changes)))?, Some(changes))))
        };
        let (raw, changes) = match with_log() {
            Ok(made) => made.unwrap_or_else(|| (create(None), None)),
            // If the pipeline is invalid even so, the program gets wgpu's error, and that alone.
            Err(failure) => match driver.gpu.attempt(|| create(None)) {
                Ok(raw) => {
                    request.logging_shaders().for_each(|name| driver.shared.note_uninstrumented(name, &failure));
                    (raw, None)
                }
                Err(_) => (create(None), None),
            },
        };
        let known =
            request.into_pipeline(driver, changes, |group| handles::lift_bind_group_layout(group_layout(&raw, group)));

        let mut shown_groups = BindGroupLayout::of_layout(layout);
        // To the program, the log's group is empty.
        let empty = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] };
        shown_groups.extend(known.group().map(|group| (group, BindGroupLayout::create(device, &empty))));
        Self { raw, known, name, layout: layout.cloned(), shown_groups }
    }

    fn shown_group(&self, index: u32) -> Option<DispatchBindGroupLayout> {
        self.shown_groups.iter().find(|(group, _)| *group == index).map(|(_, layout)| layout.clone())
    }
}

impl ComputePipelineInterface for Pipeline<DispatchComputePipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        self.shown_group(index).unwrap_or_else(|| self.raw.get_bind_group_layout(index))
    }

    since_31! { super::forward::forward! {
        fn get_subgroup_size(&self) -> Option<u32>;
    } }
}

impl RenderPipelineInterface for Pipeline<DispatchRenderPipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        self.shown_group(index).unwrap_or_else(|| self.raw.get_bind_group_layout(index))
    }
}

pub(super) fn compute(device: &DeviceContext, desc: &wgpu::ComputePipelineDescriptor<'_>) -> DispatchComputePipeline {
    let create = |changes: Option<&Changes>| {
        let (layout, module) = (desc.layout.map(Native::native), desc.module.native());
        let mut desc = wgpu::ComputePipelineDescriptor { layout, module, ..desc.clone() };
        if let Some(changes) = changes {
            changes.apply_to_compute(&mut desc);
        }
        device.raw.create_compute_pipeline(&desc)
    };
    let request = Request {
        stages: vec![stage(Some(Stage::Compute), desc.module, desc.entry_point)],
        ..Request::bare(desc.label)
    };
    DispatchComputePipeline::custom(Pipeline::link(device, request, desc.layout, create, |raw, group| {
        raw.get_bind_group_layout(group)
    }))
}

pub(super) fn render(device: &DeviceContext, desc: &wgpu::RenderPipelineDescriptor<'_>) -> DispatchRenderPipeline {
    let create = |changes: Option<&Changes>| {
        let (layout, fragment) = (desc.layout.map(Native::native), desc.fragment.as_ref().map(native_fragment));
        let mut desc = wgpu::RenderPipelineDescriptor { layout, fragment, ..desc.clone() };
        desc.vertex.module = desc.vertex.module.native();
        if let Some(changes) = changes {
            changes.apply_to_render(&mut desc);
        }
        device.raw.create_render_pipeline(&desc)
    };
    let vertex = stage(Some(Stage::Vertex), desc.vertex.module, desc.vertex.entry_point);
    let stages = [vertex].into_iter().chain(desc.fragment.as_ref().map(fragment)).collect();
    link_render(device, Request { stages, ..Request::bare_render(desc) }, desc.layout, create)
}

pub(super) fn mesh(device: &DeviceContext, desc: &wgpu::MeshPipelineDescriptor<'_>) -> DispatchRenderPipeline {
    let create = |changes: Option<&Changes>| {
        let (layout, fragment) = (desc.layout.map(Native::native), desc.fragment.as_ref().map(native_fragment));
        let mut desc = wgpu::MeshPipelineDescriptor { layout, fragment, ..desc.clone() };
        desc.mesh.module = desc.mesh.module.native();
        if let Some(task) = &mut desc.task {
            task.module = task.module.native();
        }
        if let Some(changes) = changes {
            changes.apply(&mut desc.layout, desc.fragment.as_mut().map(|state| (Stage::Fragment, &mut state.module)));
        }
        device.raw.create_mesh_pipeline(&desc)
    };
    let task = desc.task.as_ref().map(|task| stage(None, task.module, task.entry_point));
    let mesh = stage(None, desc.mesh.module, desc.mesh.entry_point);
    let stages = task.into_iter().chain([mesh]).chain(desc.fragment.as_ref().map(fragment)).collect();
    let alpha_to_coverage = desc.multisample.alpha_to_coverage_enabled;
    link_render(device, Request { stages, alpha_to_coverage, ..Request::bare(desc.label) }, desc.layout, create)
}

fn link_render(
    device: &DeviceContext,
    request: Request,
    layout: Option<&wgpu::PipelineLayout>,
    create: impl Fn(Option<&Changes>) -> DispatchRenderPipeline,
) -> DispatchRenderPipeline {
    DispatchRenderPipeline::custom(Pipeline::link(device, request, layout, create, |raw, group| {
        raw.get_bind_group_layout(group)
    }))
}

fn stage<'a>(stage: Option<Stage>, module: &'a wgpu::ShaderModule, entry_point: Option<&'a str>) -> StageRequest<'a> {
    StageRequest { stage, module: ShaderModule::rewritten(module), entry_point }
}

fn fragment<'a>(state: &wgpu::FragmentState<'a>) -> StageRequest<'a> {
    stage(Some(Stage::Fragment), state.module, state.entry_point)
}

fn native_fragment<'a>(state: &wgpu::FragmentState<'a>) -> wgpu::FragmentState<'a> {
    wgpu::FragmentState { module: state.module.native(), ..state.clone() }
}

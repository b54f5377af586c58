//! Pipelines: each gets the log where one of its stages needs it and there is room.

use std::sync::Arc;

use super::Native;
use super::device::Device;
use super::layout::BindGroupLayout;
use super::link::{Linked, Request, StageRequest};
use crate::compat::since_31;
use crate::wgpu::{self, custom::*};
use crate::{Stage, host};

/// `Raw` is the backend's compute or render pipeline.
#[derive(Debug)]
pub(super) struct Pipeline<Raw> {
    pub(super) raw: Raw,
    pub(super) known: Arc<host::Pipeline>,
    /// The groups whose layouts the backend would show differently from what the program gave.
    shown_groups: Vec<(u32, DispatchBindGroupLayout)>,
}

impl<Raw> Pipeline<Raw> {
    fn new(device: &Device, layout: Option<&wgpu::PipelineLayout>, Linked { raw, known }: Linked<Raw>) -> Self {
        let mut shown_groups = BindGroupLayout::of_layout(layout);
        // To the program, the log's group is empty.
        let empty = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] };
        shown_groups.extend(known.group().map(|group| (group, BindGroupLayout::create(device, &empty))));
        Self { raw, known, shown_groups }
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

pub(super) fn compute(device: &Device, desc: &wgpu::ComputePipelineDescriptor<'_>) -> DispatchComputePipeline {
    let request = Request {
        label: desc.label,
        layout: desc.layout,
        stages: vec![StageRequest::new(Some(Stage::Compute), desc.module, desc.entry_point)],
        vertex_buffers: 0,
        alpha_to_coverage: false,
    };
    let linked = request.link(
        device,
        |layout, modules| {
            let module = modules.of(Stage::Compute, desc.module);
            device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor { layout, module, ..desc.clone() })
        },
        |raw, group| raw.get_bind_group_layout(group),
    );
    DispatchComputePipeline::custom(Pipeline::new(device, desc.layout, linked))
}

pub(super) fn render(device: &Device, desc: &wgpu::RenderPipelineDescriptor<'_>) -> DispatchRenderPipeline {
    let vertex = StageRequest::new(Some(Stage::Vertex), desc.vertex.module, desc.vertex.entry_point);
    let request = Request {
        label: desc.label,
        layout: desc.layout,
        stages: [vertex].into_iter().chain(desc.fragment.as_ref().map(fragment)).collect(),
        vertex_buffers: desc.vertex.buffers.len() as u32,
        alpha_to_coverage: desc.multisample.alpha_to_coverage_enabled,
    };
    let linked = request.link(
        device,
        |layout, modules| {
            let mut desc = wgpu::RenderPipelineDescriptor { layout, ..desc.clone() };
            desc.vertex.module = modules.of(Stage::Vertex, desc.vertex.module);
            if let Some(fragment) = &mut desc.fragment {
                fragment.module = modules.of(Stage::Fragment, fragment.module);
            }
            device.raw.create_render_pipeline(&desc)
        },
        |raw, group| raw.get_bind_group_layout(group),
    );
    DispatchRenderPipeline::custom(Pipeline::new(device, desc.layout, linked))
}

pub(super) fn mesh(device: &Device, desc: &wgpu::MeshPipelineDescriptor<'_>) -> DispatchRenderPipeline {
    let task = desc.task.as_ref().map(|task| StageRequest::new(None, task.module, task.entry_point));
    let mesh = StageRequest::new(None, desc.mesh.module, desc.mesh.entry_point);
    let request = Request {
        label: desc.label,
        layout: desc.layout,
        stages: task.into_iter().chain([mesh]).chain(desc.fragment.as_ref().map(fragment)).collect(),
        vertex_buffers: 0,
        alpha_to_coverage: desc.multisample.alpha_to_coverage_enabled,
    };
    let linked = request.link(
        device,
        |layout, modules| {
            let mut desc = wgpu::MeshPipelineDescriptor { layout, ..desc.clone() };
            desc.mesh.module = desc.mesh.module.native();
            if let Some(task) = &mut desc.task {
                task.module = task.module.native();
            }
            if let Some(fragment) = &mut desc.fragment {
                fragment.module = modules.of(Stage::Fragment, fragment.module);
            }
            device.raw.create_mesh_pipeline(&desc)
        },
        |raw, group| raw.get_bind_group_layout(group),
    );
    DispatchRenderPipeline::custom(Pipeline::new(device, desc.layout, linked))
}

fn fragment<'a>(state: &wgpu::FragmentState<'a>) -> StageRequest<'a> {
    StageRequest::new(Some(Stage::Fragment), state.module, state.entry_point)
}

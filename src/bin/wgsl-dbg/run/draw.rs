//! The draw: its pipeline and its targets.

use std::fmt::Write as _;

use anyhow::{Result, bail};
use naga::{Binding, BuiltIn, Interpolation, Sampling, ScalarKind, common::wgsl::TypeContext};
use wgsl_dbg::wgpu::{self, TextureFormat};

use super::{
    bindings::Bindings,
    interface::{self, Varying},
    plan::Plan,
    resources::Resources,
    setup::Setup,
    textures::Texture,
    vertices::{self, Stream},
};
use crate::{args::Save, output};

pub struct Draw {
    name: String,
    pipeline: wgpu::RenderPipeline,
    bindings: Bindings,
    streams: Vec<Stream>,
    counts: [u32; 2],
    /// By location.
    targets: Vec<Option<Texture>>,
    depth: Option<Texture>,
}

impl Draw {
    pub fn new(setup: &Setup, resources: &Resources, plan: &Plan) -> Result<Self> {
        let name_of = |entry: usize| setup.module.entry_points[entry].name.as_str();
        let (streams, counts) = vertices::streams(setup, &interface::inputs(setup.module, plan.vertex))?;
        if counts[0] % 3 != 0 {
            output::note(format_args!("{} vertices are no whole triangles, and a driver may skip the last", counts[0]));
        }
        let bindings = Bindings::new(setup, resources, &plan.drawn().collect::<Vec<_>>())?;
        let outputs = interface::outputs(setup.module, plan.fragment);
        let targets = targets(setup, &outputs)?;
        // A pass needs at least one attachment.
        let needs_depth =
            targets.is_empty() || outputs.iter().any(|out| *out.binding == Binding::BuiltIn(BuiltIn::FragDepth));
        let depth =
            needs_depth.then(|| Texture::target(setup, "depth".into(), TextureFormat::Depth32Float)).transpose()?;

        let stand_in = plan.vertex.is_none().then(|| covering_triangle(setup, plan.fragment)).transpose()?;
        let formats: Vec<_> = targets.iter().map(|target| Some(target.as_ref()?.format().into())).collect();
        let pipeline = setup.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&bindings.layout),
            vertex: wgpu::VertexState {
                module: stand_in.as_ref().unwrap_or(setup.shader),
                entry_point: plan.vertex.map(name_of),
                compilation_options: plan.vertex.map(|_| setup.compilation_options()).unwrap_or_default(),
                buffers: &streams.iter().map(|stream| Some(stream.layout())).collect::<Vec<_>>(),
            },
            fragment: plan.fragment.map(|entry| wgpu::FragmentState {
                module: setup.shader,
                entry_point: Some(name_of(entry)),
                compilation_options: setup.compilation_options(),
                targets: &formats,
            }),
            primitive: Default::default(),
            depth_stencil: depth.as_ref().map(|depth| wgpu::DepthStencilState {
                format: depth.format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        setup.check_pipeline()?;
        let name = plan.drawn().map(name_of).collect::<Vec<_>>().join(" + ");
        Ok(Self { name, pipeline, bindings, streams, counts, targets, depth })
    }

    /// The colour targets, named by their locations, and then `depth`.
    pub fn targets(&self) -> impl Iterator<Item = &Texture> {
        self.targets.iter().flatten().chain(&self.depth)
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let attachment = |view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let colours: Vec<_> = self.targets.iter().map(|target| Some(attachment(&target.as_ref()?.view))).collect();
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(&self.name),
            color_attachments: &colours,
            depth_stencil_attachment: self.depth.as_ref().map(|depth| wgpu::RenderPassDepthStencilAttachment {
                view: &depth.view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        for (index, group) in &self.bindings.groups {
            pass.set_bind_group(*index, group, &[]);
        }
        for (slot, stream) in (0..).zip(&self.streams) {
            pass.set_vertex_buffer(slot, stream.buffer.slice(..));
        }
        if !self.bindings.immediates.is_empty() {
            pass.set_immediates(0, &self.bindings.immediates);
        }
        pass.draw(0..self.counts[0], 0..self.counts[1]);
    }
}

fn targets(setup: &Setup, outputs: &[Varying]) -> Result<Vec<Option<Texture>>> {
    use TextureFormat::*;
    let most = setup.gpu.device.limits().max_color_attachments;
    let first = outputs.iter().filter_map(Varying::location).min();
    let mut targets = Vec::new();
    for output in outputs {
        let Binding::Location { location, blend_src: None | Some(0), .. } = *output.binding else { continue };
        if location >= most {
            bail!("the shader writes @location({location}), and this device has {most} colour targets");
        }
        let names_it =
            |save: &Save| save.name.as_ref().map_or(first == Some(location), |name| *name == location.to_string());
        let is_saved = setup.args.save.iter().any(|save| save.is_image() && names_it(save));
        // A target may not have more channels than its output.
        let by_components = match output.scalar.kind {
            ScalarKind::Uint => [R32Uint, Rg32Uint, Rg32Uint, Rgba32Uint],
            ScalarKind::Sint => [R32Sint, Rg32Sint, Rg32Sint, Rgba32Sint],
            // An 8-bit target would clamp its values before they could be counted.
            _ if is_saved => [R32Float, Rg32Float, Rg32Float, Rgba32Float],
            _ => [R8Unorm, Rg8Unorm, Rg8Unorm, Rgba8Unorm],
        };
        if output.components == 3 && is_saved {
            output::note(format_args!("no target has three channels, so @location({location}) loses its third"));
        }
        targets.resize_with(targets.len().max(location as usize + 1), || None);
        let format = by_components[output.components as usize - 1];
        targets[location as usize] = Some(Texture::target(setup, location.to_string(), format)?);
    }
    Ok(targets)
}

/// A vertex shader for a module that has none. It covers the target, and feeds the fragment shader's
/// inputs: those of type `vec2f` run from (0, 0) at the top left to (1, 1), and the others are zero.
fn covering_triangle(setup: &Setup, fragment: Option<usize>) -> Result<wgpu::ShaderModule> {
    let inputs = interface::inputs(setup.module, fragment);
    let mut source = String::new();
    if inputs.iter().any(|input| input.scalar == naga::Scalar::F16) {
        source += "enable f16;\n";
    }
    let (mut members, mut assignments) = (String::new(), String::new());
    for input in &inputs {
        let Binding::Location { location, interpolation, sampling, .. } = *input.binding else { continue };
        let interpolation = match interpolation {
            Some(Interpolation::Flat) => "flat",
            Some(Interpolation::Linear) => "linear",
            _ => "perspective",
        };
        let sampling = sampling.map_or(String::new(), |sampling: Sampling| format!(", {sampling:?}").to_lowercase());
        let ty = setup.module.to_ctx().type_to_string(input.ty);
        _ = writeln!(members, "@location({location}) @interpolate({interpolation}{sampling}) at{location}: {ty},");
        if input.scalar == naga::Scalar::F32 && input.components == 2 {
            _ = writeln!(assignments, "out.at{location} = uv;");
        }
    }
    if !inputs.is_empty() {
        output::note("the shader has no vertex entry point, so vec2f inputs run from 0 to 1 and the others are zero");
    }
    _ = write!(
        source,
        "struct Out {{ @builtin(position) position: vec4f, {members} }}
        @vertex fn cover(@builtin(vertex_index) index: u32) -> Out {{
            let uv = vec2f(f32(index >> 1u), f32(index & 1u)) * 2.0;
            var out: Out;
            out.position = vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
            {assignments}
            return out;
        }}"
    );
    // It is not the user's, so it gets no checks and no counts.
    let plain = wgsl_dbg::instrument_wgsl_with("covering triangle", &source, &"off".parse()?)?;
    Ok(setup.dbg.create_instrumented_module(&setup.gpu.device, plain))
}

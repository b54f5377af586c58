//! naga's HLSL, with the options that wgpu's Direct3D 12 back end gives it.

use naga::back::hlsl::{BindTarget, OffsetsBindTarget, Options, PipelineOptions, ShaderModel, Writer};
use naga::back::pipeline_constants::process_overrides;
use naga::valid::ModuleInfo;
use naga::{Module, ResourceBinding, ShaderStage};
use wgsl_dbg::Binding;

use crate::wine::{Compiler, Hlsl};

/// A register space that no bind group has.
const ROOT_CONSTANTS: u8 = 100;

/// Translates one entry point. `log` is where our buffer is bound, if anywhere.
/// `checked` stands for wgpu's `ShaderRuntimeChecks`.
pub fn translate(
    (module, info): &(Module, ModuleInfo),
    (stage, name): (ShaderStage, &str),
    log: Option<Binding>,
    compiler: Compiler,
    checked: bool,
) -> Result<Hlsl, String> {
    let options = Options { force_loop_bounding: checked, restrict_indexing: checked, ..options(log, compiler) };
    // An override with no default needs some value.
    let required = module.overrides.iter().map(|(_, constant)| constant).filter(|constant| constant.init.is_none());
    let constants = required.filter_map(|constant| constant.id.map(|id| id.to_string()).or(constant.name.clone()));
    let constants = constants.map(|key| (key, 1.0)).collect();
    let (module, info) = process_overrides(module, info, Some((stage, name)), &constants).map_err(refusal)?;

    let pipeline = PipelineOptions { entry_point: Some((stage, name.to_owned())), multisampled: false };
    let mut text = String::new();
    let mut written = Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).map_err(refusal)?;
    let entry_point = written.entry_point_names.remove(0).map_err(refusal)?;
    let profile = format!("{}_{}", naga::back::hlsl::shader_stage_to_hlsl_str(stage), options.shader_model.to_str());
    Ok(Hlsl { text, entry_point, profile })
}

fn refusal(error: impl std::fmt::Display) -> String {
    format!("error in naga: {error}")
}

/// The defaults already zero workgroup memory, as wgpu does.
fn options(log: Option<Binding>, compiler: Compiler) -> Options {
    let root_constants = |register| Some(BindTarget { space: ROOT_CONSTANTS, register, ..Default::default() });
    let mut options = Options {
        shader_model: match compiler {
            Compiler::Fxc => ShaderModel::V5_1,
            Compiler::Dxc => ShaderModel::V6_6,
        },
        special_constants_binding: root_constants(0),
        immediates_target: root_constants(1),
        ..Options::default()
    };
    // The runtime binds the log with a dynamic offset, which naga adds to every address.
    if let Some(Binding { group, binding }) = log {
        let target = BindTarget {
            space: group as u8,
            register: binding,
            dynamic_storage_buffer_offsets_index: Some(0),
            ..Default::default()
        };
        options.binding_map.insert(ResourceBinding { group, binding }, target);
        let offsets = OffsetsBindTarget { space: ROOT_CONSTANTS, register: 2, size: 1 };
        options.dynamic_storage_buffer_offsets_targets.insert(group, offsets);
    }
    options
}

//! A rewritten shader as plain data, for a page that only wants to look at it.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::shader::{self, Abilities, Entry};
use wgsl_dbg::{Instrumented, naga};

use crate::log::json;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    wgsl: &'a str,
    binding: Option<Binding>,
    entry_points: Vec<EntryPoint<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Binding {
    group: u32,
    binding: u32,
}

#[derive(Serialize)]
struct EntryPoint<'a> {
    name: &'a str,
    stage: &'a str,
    logs: bool,
    resources: Vec<Resource<'a>>,
}

#[derive(Serialize)]
struct Resource<'a> {
    name: Option<&'a str>,
    group: u32,
    binding: u32,
    kind: &'a str,
    size: u32,
    stride: u32,
}

/// JSON: `Instrumented`.
#[wasm_bindgen]
pub fn instrument(name: &str, source: &str, settings: &str) -> Result<String, JsError> {
    let shader = shader::rewrite(name, source, &settings.parse()?, Abilities::default())?;
    let entry_points = shader.entry_points().iter().filter_map(|entry| {
        let resources = resources(&shader, Entry::find(&shader, entry.stage, Some(&entry.name))?);
        Some(EntryPoint { name: &entry.name, stage: entry.stage?.name(), logs: entry.logs, resources })
    });
    let binding = shader.binding().map(|at| Binding { group: at.group, binding: at.binding });
    Ok(json(&Output {
        wgsl: shader.wgsl(),
        binding,
        entry_points: entry_points.collect(),
        warnings: shader.warnings(),
    }))
}

fn resources<'a>(shader: &'a Instrumented, entry: Entry<'a>) -> Vec<Resource<'a>> {
    let (module, _) = shader.module();
    let describe = |(at, global): (wgsl_dbg::Binding, &'a naga::GlobalVariable)| {
        let kind = match global.space {
            naga::AddressSpace::Uniform => "uniform",
            naga::AddressSpace::Storage { .. } => "storage",
            _ => "other",
        };
        let ty = &module.types[global.ty].inner;
        let last = match ty {
            naga::TypeInner::Struct { members, .. } => members.last().map_or(ty, |last| &module.types[last.ty].inner),
            _ => ty,
        };
        let stride = match *last {
            naga::TypeInner::Array { size: naga::ArraySize::Dynamic, stride, .. } => stride,
            _ => 0,
        };
        let (name, size) = (shader.user_name(global), ty.try_size(module.to_ctx()).unwrap_or(0));
        Resource { name, group: at.group, binding: at.binding, kind, size, stride }
    };
    entry.resources().map(describe).collect()
}

//! `--override`, checked against the declarations. wgpu would round a bad value without a word.

use anyhow::{Context, Result, bail};
use naga::{ScalarKind, back::pipeline_constants::PipelineConstantError};

use crate::args::{Named, given};

/// The pipeline constants, by the keys that wgpu knows them by.
pub fn constants(module: &naga::Module, named: &[Named<String>]) -> Result<Vec<(String, f64)>> {
    let mut constants = Vec::new();
    for (_, declared) in module.overrides.iter() {
        let Some(name) = &declared.name else { continue };
        let key = key(declared);
        if let Some(text) = given(named, name).or_else(|| given(named, &key)) {
            let kind = module.types[declared.ty].inner.scalar_kind();
            constants.push((key, value(kind, text).with_context(|| format!("--override {name}={text}"))?));
        }
    }
    Ok(constants)
}

/// The names, and the ids, that `--override` takes.
pub fn names(module: &naga::Module) -> Vec<String> {
    let declared = module.overrides.iter().map(|(_, declared)| declared);
    declared.flat_map(|declared| [declared.name.clone(), declared.id.map(|id| id.to_string())]).flatten().collect()
}

/// Says which override an entry point lacks, or what is wrong with the values.
pub fn check(
    (module, info): (&naga::Module, &naga::valid::ModuleInfo),
    entry: &naga::EntryPoint,
    constants: &[(String, f64)],
) -> Result<()> {
    if module.overrides.is_empty() {
        return Ok(());
    }
    let constants = constants.iter().cloned().collect();
    match naga::back::pipeline_constants::process_overrides(module, info, Some((entry.stage, &entry.name)), &constants)
    {
        Ok(_) => Ok(()),
        Err(PipelineConstantError::MissingValue(missing)) => {
            let declared = module.overrides.iter().find(|(_, declared)| key(declared) == missing);
            let name = declared.and_then(|(_, declared)| declared.name.as_ref()).unwrap_or(&missing);
            bail!("the override `{name}` has no default; give it a value with --override {name}=VALUE")
        }
        Err(error) => Err(error).with_context(|| format!("`{}` cannot take these overrides", entry.name)),
    }
}

fn key(declared: &naga::Override) -> String {
    declared.id.map(|id| id.to_string()).or_else(|| declared.name.clone()).unwrap_or_default()
}

fn value(kind: Option<ScalarKind>, text: &str) -> Result<f64> {
    match kind {
        Some(ScalarKind::Bool) => match text {
            "true" | "1" => Ok(1.0),
            "false" | "0" => Ok(0.0),
            _ => bail!("expected true or false"),
        },
        Some(ScalarKind::Sint) => text.parse::<i32>().map(f64::from).ok().context("expected an i32"),
        Some(ScalarKind::Uint) => text.parse::<u32>().map(f64::from).ok().context("expected a u32"),
        _ => text.parse::<f64>().ok().filter(|value| value.is_finite()).context("expected a finite number"),
    }
}

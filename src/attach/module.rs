//! Shader modules.
//!
//! A module is rewritten when it is created, but the log's group is known only with a pipeline. So
//! the backend first gets the text with our calls as no-ops, which gives the program its errors and
//! serves wherever the log is not bound. The instrumented forms are compiled on demand.

use std::fmt::Display;
use std::hash::BuildHasher;
use std::pin::Pin;
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::device::Device;
use super::probe;
use crate::host::Addressing;
use crate::wgpu::{self, custom::*};
use crate::{Binding, Instrumented, Options, ShaderError};

#[derive(Debug)]
pub(super) struct ShaderModule {
    pub(super) native: wgpu::ShaderModule,
    pub(super) rewritten: Option<Rewritten>,
    /// What the rewriter found wrong, where the backend could not have.
    mistake: Option<wgpu::CompilationMessage>,
}

pub(super) struct Rewritten {
    label: Option<String>,
    checks: wgpu::ShaderRuntimeChecks,
    options: Options,
    usual: Instrumented,
    /// For pipelines with alpha to coverage, whose results an early depth test would change.
    late_depth: OnceLock<Option<Instrumented>>,
    compiled: Mutex<Vec<(Form, wgpu::ShaderModule)>>,
}

/// What sets the instrumented forms of one module apart.
#[derive(PartialEq)]
struct Form {
    group: u32,
    usual_depth: bool,
    immediate: bool,
}

impl ShaderModule {
    pub(super) fn create(
        device: &Device,
        desc: wgpu::ShaderModuleDescriptor<'_>,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        let wgpu::ShaderSource::Wgsl(source) = &desc.source else {
            warn_not_wgsl(device, desc.label);
            return device.raw.create_shader_module(desc, checks);
        };
        let name = name(desc.label, source);
        let mut options = device.runtime.options();
        options.off |= device.hub.is_detached();
        options.early_depth = device.native.features().contains(wgpu::Features::SHADER_EARLY_DEPTH_TEST);
        options.binding = None;

        let module = match rewrite(device, &name, source, &options) {
            Ok((usual, plain)) => {
                let native = compile(device, desc.label, plain.as_ref().map_or(source, |plain| plain.wgsl()), checks);
                let rewritten = (!has_errors(&native)).then(|| Rewritten {
                    label: desc.label.map(str::to_owned),
                    checks,
                    options,
                    usual,
                    late_depth: OnceLock::new(),
                    compiled: Mutex::default(),
                });
                Self { native, rewritten, mistake: None }
            }
            Err(error) if error.needs_rewriting() => {
                Self { native: raise(device, &error), rewritten: None, mistake: Some(message(source, &error)) }
            }
            // The backend's compiler has the last word on plain WGSL, and may know more of it.
            Err(error) => {
                let native = compile(device, desc.label, source, checks);
                if !has_errors(&native) && !options.off {
                    warn(device, &name, format_args!("line {}: {}", error.line(), error.message()));
                }
                Self { native, rewritten: None, mistake: None }
            }
        };
        DispatchShaderModule::custom(module)
    }
}

impl ShaderModuleInterface for ShaderModule {
    fn get_compilation_info(&self) -> Pin<Box<dyn ShaderCompilationInfoFuture>> {
        match self.mistake.clone() {
            Some(mistake) => Box::pin(std::future::ready(wgpu::CompilationInfo { messages: vec![mistake] })),
            None => Box::pin(self.native.get_compilation_info()),
        }
    }
}

impl Rewritten {
    pub(super) fn of(module: &wgpu::ShaderModule) -> Option<&Self> {
        module.as_custom::<ShaderModule>()?.rewritten.as_ref()
    }

    pub(super) fn instrumented(&self, early_depth: bool) -> Option<&Instrumented> {
        if early_depth || !self.options.early_depth {
            return Some(&self.usual);
        }
        let rewrite = || {
            let options = Options { early_depth: false, ..self.options.clone() };
            let shader = self.usual.shader();
            crate::instrument_wgsl_with(shader.name(), shader.source(), &options).ok()
        };
        self.late_depth.get_or_init(rewrite).as_ref()
    }

    /// The backend's module for `instrumented(early_depth)`, with the log at `binding`.
    pub(super) fn compile(
        &self,
        device: &Device,
        instrumented: &Instrumented,
        binding: Binding,
        addressing: Addressing,
    ) -> Result<wgpu::ShaderModule, wgpu::Error> {
        let usual_depth = std::ptr::eq(instrumented, &self.usual);
        let key = Form { group: binding.group, usual_depth, immediate: addressing == Addressing::Immediate };
        if let Some((_, module)) = self.compiled.lock().iter().find(|(have, _)| *have == key) {
            return Ok(module.clone());
        }
        let moved = instrumented.clone().with_binding(binding);
        let changed = key.immediate.then(|| moved.wgsl_with_slot_in_immediate(device.runtime.slot_stride()));
        let source = changed.as_deref().unwrap_or(moved.wgsl());
        let module = device.attempt(|| compile(device, self.label.as_deref(), source, self.checks))?;
        self.compiled.lock().push((key, module.clone()));
        Ok(module)
    }
}

impl std::fmt::Debug for Rewritten {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Rewritten").field(&self.usual.shader().name()).finish()
    }
}

/// The instrumented shader and, if the text holds calls of ours, the same with those as no-ops.
fn rewrite(
    device: &Device,
    name: &str,
    source: &str,
    options: &Options,
) -> Result<(Instrumented, Option<Instrumented>), ShaderError> {
    let usual = device.runtime.instrument(name, source, options)?;
    let off = Options { off: true, ..options.clone() };
    let plain = usual.needs_rewriting().then(|| crate::instrument_wgsl_with(name, source, &off)).transpose()?;
    Ok((usual, plain))
}

/// Says, once, that a shader runs as it would without us.
pub(super) fn warn(device: &Device, name: &str, cause: impl Display) {
    let error = crate::PipelineError::Uninstrumented { shader: name.into(), cause: cause.to_string() };
    device.hub.note(error.to_string());
    _ = device.hub.uninstrumented.set(error);
}

pub(super) fn warn_not_wgsl(device: &Device, label: Option<&str>) {
    warn(device, label.unwrap_or("an unlabelled shader"), "it was not given as WGSL");
}

/// The label, or else what looks like the first entry point and a hash that is the same at every run.
fn name(label: Option<&str>, source: &str) -> String {
    label.filter(|label| !label.is_empty()).map(str::to_owned).unwrap_or_else(|| {
        let words = source.split(|c: char| !c.is_alphanumeric() && !"_@".contains(c)).filter(|word| !word.is_empty());
        let from_stage = words.skip_while(|word| !["@compute", "@vertex", "@fragment"].contains(word));
        let entry_point = from_stage.skip_while(|&word| word != "fn").nth(1);
        let hash = rustc_hash::FxBuildHasher.hash_one(source);
        format!("{}-{:06x}", entry_point.unwrap_or("shader"), hash & 0xff_ffff)
    })
}

fn compile(
    device: &Device,
    label: Option<&str>,
    source: &str,
    checks: wgpu::ShaderRuntimeChecks,
) -> wgpu::ShaderModule {
    let desc = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
    // SAFETY: the program chose these checks for its code, and the code that we add stays in bounds and ends.
    unsafe { device.native.create_shader_module_trusted(desc, checks) }
}

/// A browser answers too late, so there every module passes for valid.
fn has_errors(module: &wgpu::ShaderModule) -> bool {
    let info = probe::ready_now(module.get_compilation_info());
    info.is_some_and(|info| info.messages.iter().any(|m| m.message_type == wgpu::CompilationMessageType::Error))
}

/// An invalid module, whose creation brings `error` to the program's error scope or handler.
///
/// wgpu has no call that raises an error, but it quotes the label of a module that fails.
fn raise(device: &Device, error: &ShaderError) -> wgpu::ShaderModule {
    let source = "const_assert false; // wgsl-dbg refused this shader: the cause is in its label";
    compile(device, Some(&format!("\n{error}\n")), source, wgpu::ShaderRuntimeChecks::checked())
}

fn message(source: &str, error: &ShaderError) -> wgpu::CompilationMessage {
    let mark = source.len() - source.strip_prefix('\u{feff}').unwrap_or(source).len();
    let (start, length) = (source.floor_char_boundary(mark + error.span().start), error.span().len());
    let line_start = source[..start].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
    wgpu::CompilationMessage {
        message: error.message().to_owned(),
        message_type: wgpu::CompilationMessageType::Error,
        location: Some(wgpu::SourceLocation {
            line_number: error.line(),
            line_position: (start - line_start + 1) as u32,
            offset: start as u32,
            length: length as u32,
        }),
    }
}

//! Shader modules.
//!
//! The backend first gets the text with our calls as no-ops. That gives the program its errors, and
//! serves wherever the log is not bound.

use std::pin::Pin;

use super::context::DeviceContext;
use super::native::native;
use crate::compat::wgpu::{self, custom::*};
use crate::engine::shader::{self, Abilities, Fallback};
use crate::host::{Module, compile, ready_now};
use crate::instrument::{Instrumented, ShaderError};
use crate::options::Options;
use crate::record::printable;

#[derive(Debug)]
pub(super) struct ShaderModule {
    native: wgpu::ShaderModule,
    rewritten: Option<Module>,
    /// What the rewriter found wrong, where the backend could not have.
    mistake: Option<wgpu::CompilationMessage>,
}
native!(wgpu::ShaderModule => ShaderModule);

impl ShaderModule {
    pub(super) fn create(
        device: &DeviceContext,
        desc: wgpu::ShaderModuleDescriptor<'_>,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        let wgpu::ShaderSource::Wgsl(source) = &desc.source else {
            warn_not_wgsl(device, desc.label);
            return device.raw.create_shader_module(desc, checks);
        };
        let hook = device.driver().shared.lock().on_shader.clone();
        let replaced = hook.and_then(|hook| hook(source));
        let (label, source) = match &replaced {
            Some((label, text)) => (desc.label.filter(|own| !own.is_empty()).or(Some(label)), text.as_str()),
            None => (desc.label, &**source),
        };
        let (driver, name) = (device.driver(), shader::name(label, source));
        let options = Options { binding: None, ..driver.shared.lock().engine.shader_options() };
        let is_off = options.off;
        let module = match Module::rewrite(driver, &name, source, options, driver.abilities) {
            Ok(module) => {
                let native = match module.instrumented.needs_rewriting() {
                    true => compile_silenced(&device.native, &module.instrumented, driver.abilities, label, checks),
                    false => compile(&device.native, label, source, checks),
                };
                Self::of(native, module.described_as(label, checks))
            }
            Err(error) => match shader::fallback(source, &error) {
                // Natively the compiler is naga too, and our account of the mistake is the better one.
                Fallback::Run(text) if text.is_none() || cfg!(target_family = "wasm") => {
                    let create = || compile(&device.native, label, text.as_deref().unwrap_or(source), checks);
                    // The compiler's own error would give a line of a preprocessor's output.
                    let is_moved = error.place() != format!("{}:{}", printable(&name), error.line());
                    let native = match is_moved {
                        true => driver.gpu.attempt(create).unwrap_or_else(|_| raise(&device.native, &error)),
                        false => create(),
                    };
                    if !has_errors(&native) && !is_off {
                        let place = if is_moved { error.place().to_owned() } else { format!("line {}", error.line()) };
                        driver.shared.note_uninstrumented(&name, format_args!("{place}: {}", error.message()));
                    }
                    Self { native, rewritten: None, mistake: None }
                }
                _ => Self {
                    native: raise(&device.native, &error),
                    rewritten: None,
                    mistake: Some(message(source, &error)),
                },
            },
        };
        DispatchShaderModule::custom(module)
    }

    /// Takes a shader that the program has rewritten itself.
    pub(super) fn adopt(device: &DeviceContext, shader: Instrumented) -> DispatchShaderModule {
        let (driver, label) = (device.driver(), Some(shader.shader().name()));
        let native = compile_silenced(&device.native, &shader, driver.abilities, label, Default::default());
        DispatchShaderModule::custom(Self::of(native, Module::adopt(driver, shader)))
    }

    fn of(native: wgpu::ShaderModule, module: Module) -> Self {
        Self { rewritten: (!has_errors(&native)).then_some(module), native, mistake: None }
    }

    pub(super) fn rewritten(module: &wgpu::ShaderModule) -> Option<&Module> {
        module.as_custom::<Self>()?.rewritten.as_ref()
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

/// Compiles a shader with our calls as no-ops.
pub(super) fn compile_silenced(
    device: &wgpu::Device,
    shader: &Instrumented,
    abilities: Abilities,
    label: Option<&str>,
    checks: wgpu::ShaderRuntimeChecks,
) -> wgpu::ShaderModule {
    match shader::silenced(shader, abilities) {
        Ok(silenced) => {
            compile(device, label, silenced.as_ref().map_or(shader.shader().source(), Instrumented::wgsl), checks)
        }
        Err(error) => raise(device, &error),
    }
}

pub(super) fn warn_not_wgsl(device: &DeviceContext, label: Option<&str>) {
    device.driver().shared.note_uninstrumented(label.unwrap_or("an unlabelled shader"), "it was not given as WGSL");
}

/// A browser answers too late, so there every module passes for valid.
fn has_errors(module: &wgpu::ShaderModule) -> bool {
    let info = ready_now(module.get_compilation_info());
    info.is_some_and(|info| info.messages.iter().any(|m| m.message_type == wgpu::CompilationMessageType::Error))
}

/// An invalid module, whose creation brings `error` to the program's error scope or handler. wgpu
/// quotes the label of a module that fails, so that holds the whole of it.
fn raise(device: &wgpu::Device, error: &ShaderError) -> wgpu::ShaderModule {
    compile(device, Some(&format!("\n{error}\n")), &shader::refusal(error), wgpu::ShaderRuntimeChecks::checked())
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

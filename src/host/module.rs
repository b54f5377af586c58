//! A rewritten shader, and the variants of it that pipelines have needed.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::driver::Driver;
use crate::compat::wgpu;
use crate::engine::shader::{self, Abilities};
use crate::engine::{Addressing, Placement};
use crate::instrument::{Instrumented, ShaderError};
use crate::options::{Binding, Options};

/// A shader is rewritten when its module is made, but the log's place is known only with a pipeline. So
/// it is compiled on demand, once for each place.
pub(crate) struct Module {
    pub instrumented: Instrumented,
    label: Option<String>,
    checks: wgpu::ShaderRuntimeChecks,
    /// How to rewrite it again without an early depth test, if it may have one.
    options: Option<(Options, Abilities)>,
    /// For pipelines with alpha to coverage, whose results an early depth test would change.
    late_depth: OnceLock<Option<Instrumented>>,
    compiled: Mutex<Vec<(Variant, wgpu::ShaderModule)>>,
}

/// What sets the compiled forms of one module apart.
#[derive(PartialEq)]
struct Variant {
    binding: Option<Binding>,
    late_depth: bool,
    immediate: bool,
}

impl Module {
    /// Rewrites a shader for a device, and notes the warnings.
    pub fn rewrite(
        driver: &Driver,
        name: &str,
        source: &str,
        options: Options,
        abilities: Abilities,
    ) -> Result<Self, ShaderError> {
        let instrumented = shader::rewrite(name, source, &options, abilities)?;
        driver.shared.lock().engine.add_shader(&instrumented, &options, driver.shared.now_ns());
        Ok(Self { options: abilities.early_depth.then_some((options, abilities)), ..Self::new(instrumented) })
    }

    /// Takes a shader that the program has rewritten itself, and notes the warnings.
    pub fn adopt(driver: &Driver, instrumented: Instrumented) -> Self {
        instrumented.warnings().into_iter().for_each(|warning| driver.shared.note(warning));
        Self::new(instrumented)
    }

    fn new(instrumented: Instrumented) -> Self {
        let (label, checks) = (Some(instrumented.shader().name().to_owned()), wgpu::ShaderRuntimeChecks::checked());
        Self { instrumented, label, checks, options: None, late_depth: OnceLock::new(), compiled: Mutex::default() }
    }

    /// Has its variants compiled as the program asked for its own text to be.
    pub fn described_as(self, label: Option<&str>, checks: wgpu::ShaderRuntimeChecks) -> Self {
        // A guard that cuts a loop short can leave an index that the program's promise never covered.
        let checks = wgpu::ShaderRuntimeChecks { bounds_checks: true, ..checks };
        Self { label: label.map(str::to_owned), checks, ..self }
    }

    /// Compiles it with the log where the rewriter put it. Any error is the program's to see.
    pub(super) fn compile_as_is(&self, driver: &Driver) -> wgpu::ShaderModule {
        let module = compile(&driver.gpu.device, self.label.as_deref(), self.instrumented.wgsl(), self.checks);
        let variant = Variant { binding: self.instrumented.binding(), late_depth: false, immediate: false };
        self.compiled.lock().push((variant, module.clone()));
        module
    }

    pub(super) fn for_pipeline(&self, alpha_to_coverage: bool) -> Option<&Instrumented> {
        let Some((options, abilities)) = self.options.as_ref().filter(|_| alpha_to_coverage) else {
            return Some(&self.instrumented);
        };
        let (text, abilities) = (self.instrumented.shader(), Abilities { early_depth: false, ..*abilities });
        self.late_depth.get_or_init(|| shader::rewrite(text.name(), text.source(), options, abilities).ok()).as_ref()
    }

    /// The device's module for a result of [`for_pipeline`](Self::for_pipeline), with the log at `placement`.
    pub(super) fn variant(
        &self,
        driver: &Driver,
        instrumented: &Instrumented,
        placement: Placement,
    ) -> Result<wgpu::ShaderModule, wgpu::Error> {
        let variant = Variant {
            binding: Some(placement.binding),
            late_depth: !std::ptr::eq(instrumented, &self.instrumented),
            immediate: placement.addressing == Addressing::Immediate,
        };
        if let Some((_, module)) = self.compiled.lock().iter().find(|(have, _)| *have == variant) {
            return Ok(module.clone());
        }
        let moved = instrumented.clone().with_binding(placement.binding);
        let changed = variant.immediate.then(|| moved.wgsl_with_slot_in_immediate(driver.limits.slot_stride()));
        let source = changed.as_deref().unwrap_or(moved.wgsl());
        let module = driver.gpu.attempt(|| compile(&driver.gpu.device, self.label.as_deref(), source, self.checks))?;
        self.compiled.lock().push((variant, module.clone()));
        Ok(module)
    }
}

pub(crate) fn compile(
    device: &wgpu::Device,
    label: Option<&str>,
    source: &str,
    checks: wgpu::ShaderRuntimeChecks,
) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
    // SAFETY: the program chose these checks for its code, and the code that we add stays in bounds and ends.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Module").field(&self.instrumented.shader().name()).finish()
    }
}

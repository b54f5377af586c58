//! Shader modules.

use std::ops::Deref;
use std::sync::Arc;

use super::debugger::Debugger;
use super::registry::Entry;
use crate::compat::wgpu;
use crate::engine::shader::Abilities;
use crate::host::module::Module;
use crate::instrument::{Instrumented, ShaderError};

/// An instrumented shader module. It derefs to wgpu's, for use in a pipeline descriptor.
///
/// Keep this value, and not only a clone of wgpu's module, until its pipelines have been made.
#[derive(Clone, Debug)]
pub struct ShaderModule(Arc<Entry<wgpu::ShaderModule, Module>>);

impl Debugger {
    /// Instruments WGSL and compiles it. `name` is what records and errors call it.
    pub fn create_shader_module(&self, name: &str, source: &str) -> Result<ShaderModule, ShaderError> {
        // The program made the device itself, and chooses an early depth test in the same way.
        let options = self.options();
        let abilities = Abilities { early_depth: options.early_depth, ..self.driver().abilities };
        Ok(self.compile(Module::rewrite(self.driver(), name, source, options, abilities)?))
    }

    /// Compiles the result of [`instrument_wgsl`](crate::instrument_wgsl), as it is.
    ///
    /// The options that add code are those that it was rewritten with. The filters are the debugger's.
    pub fn create_instrumented_module(&self, shader: Instrumented) -> ShaderModule {
        self.compile(Module::adopt(self.driver(), shader))
    }

    fn compile(&self, module: Module) -> ShaderModule {
        ShaderModule(self.modules.insert(module.compile_as_is(self.driver()), module))
    }
}

impl ShaderModule {
    /// The rewritten text, its sites and its entry points.
    pub fn instrumented(&self) -> &Instrumented {
        &self.0.instrumented
    }

    /// The descriptor of a compute pipeline with an automatic layout. `None` is the only entry point.
    pub fn compute_descriptor<'a>(&'a self, entry_point: Option<&'a str>) -> wgpu::ComputePipelineDescriptor<'a> {
        wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: self,
            entry_point,
            compilation_options: Default::default(),
            cache: None,
        }
    }
}

impl Deref for ShaderModule {
    type Target = wgpu::ShaderModule;

    fn deref(&self) -> &wgpu::ShaderModule {
        &self.0.key
    }
}

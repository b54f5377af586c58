//! Shader modules.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Debugger;
use super::registry::Entry;
use crate::{Binding, Instrumented, ShaderError, wgpu};

/// An instrumented shader module. It derefs to wgpu's, for use in a pipeline descriptor.
///
/// Keep this value, and not only a clone of wgpu's module, until its pipelines have been made.
#[derive(Clone, Debug)]
pub struct ShaderModule(Arc<Entry<wgpu::ShaderModule, Module>>);

pub(super) struct Module {
    pub instrumented: Instrumented,
    /// Whether the `binding` setting placed the log, so that it stays where it is.
    pub pinned: bool,
    /// The same shader with the log elsewhere, for pipelines that use its first choice.
    moved: Mutex<FxHashMap<Binding, wgpu::ShaderModule>>,
}

impl Debugger {
    /// Instruments WGSL and compiles it. `name` is what records and errors call it.
    pub fn create_shader_module(&self, name: &str, source: &str) -> Result<ShaderModule, ShaderError> {
        let options = self.runtime.options();
        let instrumented = self.runtime.instrument(name, source, &options)?;
        let raw = compile(self.device(), &instrumented);
        let module = Module { instrumented, pinned: options.binding.is_some(), moved: Mutex::default() };
        Ok(ShaderModule(self.modules.insert(raw, module)))
    }
}

fn compile(device: &wgpu::Device, instrumented: &Instrumented) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(instrumented.shader().name()),
        source: wgpu::ShaderSource::Wgsl(instrumented.wgsl().into()),
    })
}

impl Module {
    /// The module with its log at `binding`, unless that is where it is.
    pub fn moved_to(&self, device: &wgpu::Device, binding: Binding) -> Option<wgpu::ShaderModule> {
        self.instrumented.binding().filter(|&own| own != binding)?;
        let compile = || compile(device, &self.instrumented.clone().with_binding(binding));
        Some(self.moved.lock().entry(binding).or_insert_with(compile).clone())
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

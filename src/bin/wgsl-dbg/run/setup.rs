//! The shader, device and arguments of a run.

use anyhow::Result;
use naga::{GlobalVariable, Handle};
use wgsl_dbg::{Attached, Instrumented, Options, wgpu};

use crate::{args::RunArgs, gpu::Gpu};

/// What every part of a run needs.
pub struct Setup<'a> {
    pub args: &'a RunArgs,
    pub options: &'a Options,
    pub gpu: &'a Gpu,
    pub dbg: &'a Attached,
    pub instrumented: &'a Instrumented,
    pub shader: &'a wgpu::ShaderModule,
    pub module: &'a naga::Module,
    pub info: &'a naga::valid::ModuleInfo,
    pub constants: &'a [(&'a str, f64)],
}

impl Setup<'_> {
    /// The user's variables.
    pub fn globals(&self) -> impl Iterator<Item = (Handle<GlobalVariable>, &str, &GlobalVariable)> {
        let named = |(handle, global)| Some((handle, self.instrumented.user_name(global)?, global));
        self.module.global_variables.iter().filter_map(named)
    }

    pub fn uses(&self, entry: usize, global: Handle<GlobalVariable>) -> bool {
        !self.info.get_entry_point(entry)[global].is_empty()
    }

    /// Fails if the last pipeline could not be made, or could be made only without the log.
    pub fn check_pipeline(&self) -> Result<()> {
        self.gpu.check()?;
        Ok(self.dbg.ensure_instrumented()?)
    }

    pub fn compilation_options(&self) -> wgpu::PipelineCompilationOptions<'_> {
        wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() }
    }
}

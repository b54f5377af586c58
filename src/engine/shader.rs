//! The runtimes' side of the rewriter. Every runtime calls it through [`rewrite`].

use std::hash::BuildHasher;
use std::time::Duration;

use super::placement::Usage;
pub use crate::instrument::blank_calls;
use crate::instrument::{Instrumented, OpenArray, ShaderError, ShaderErrorKind, instrument_wgsl_with};
use crate::options::{Binding, Options, Target};
use crate::record::{Stage, printable};

const SLOW_PIPELINE: Duration = Duration::from_secs(3);

/// What a device lets a shader do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub vertex_writes: bool,
    pub early_depth: bool,
    /// Whether its driver runs on the CPU.
    pub software: bool,
    /// Its limit on workgroup memory. Without it, that of every WebGPU device is assumed.
    pub workgroup_bytes: Option<u32>,
}

/// Rewrites a shader for a device.
pub fn rewrite(name: &str, source: &str, options: &Options, device: Abilities) -> Result<Instrumented, ShaderError> {
    let Abilities { vertex_writes, early_depth, software, workgroup_bytes } = device;
    let target = Target { software, workgroup_bytes };
    instrument_wgsl_with(name, source, &Options { vertex_writes, early_depth, target, ..options.clone() })
}

/// The same shader with its debug calls as no-ops, for pipelines that do not get the log. It is `None`
/// where the user's own text serves.
pub fn silenced(shader: &Instrumented, device: Abilities) -> Result<Option<Instrumented>, ShaderError> {
    let (off, text) = (Options { off: true, ..Options::default() }, shader.shader());
    shader.needs_rewriting().then(|| rewrite(text.name(), text.source(), &off, device)).transpose()
}

/// The label, or else what looks like an entry point and a hash of the text.
///
/// Neither depends on the order of the declarations, which some preprocessors change from run to run.
pub fn name(label: Option<&str>, source: &str) -> String {
    label.filter(|label| !label.is_empty()).map(str::to_owned).unwrap_or_else(|| {
        let is_in_word = |c: char| c.is_alphanumeric() || "_@".contains(c);
        let mut words = source.split(|c| !is_in_word(c)).filter(|word| !word.is_empty());
        let entry_points = std::iter::from_fn(|| {
            words.find(|word| ["@compute", "@vertex", "@fragment"].contains(word))?;
            words.find(|&word| word == "fn").and_then(|_| words.next())
        });
        let mut lines: Vec<_> = source.lines().collect();
        lines.sort_unstable();
        let hash = rustc_hash::FxBuildHasher.hash_one(lines);
        format!("{}-{:06x}", entry_points.min().unwrap_or("shader"), hash & 0xff_ffff)
    })
}

/// What becomes of a shader that we could not rewrite, where the device's compiler is not naga.
pub enum Fallback {
    /// The mistake is in a debug call, which only we can judge. See [`refusal`].
    Refuse,
    /// The compiler may know more WGSL than we do, and has the last word. It gets this text, or else the user's own.
    Run(Option<String>),
}

pub fn fallback(source: &str, error: &ShaderError) -> Fallback {
    if !error.needs_rewriting() {
        return Fallback::Run(None);
    }
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let blanked = blank_calls(source);
    let at = source[..source.floor_char_boundary(error.span().start)].encode_utf16().count();
    let is_in_call = source.encode_utf16().nth(at) != blanked.encode_utf16().nth(at);
    if is_in_call || error.kind() == ShaderErrorKind::Call { Fallback::Refuse } else { Fallback::Run(Some(blanked)) }
}

/// Says that a shader runs as it would without us.
pub fn uninstrumented(name: &str, cause: &str) -> String {
    format!("{} runs without prints, guards or checks: {cause}", printable(name))
}

/// WGSL that every compiler refuses at the line of `error`, and whose line says why.
///
/// Neither wgpu nor WebGPU has a call that raises an error, so this is how ours reaches an error scope.
pub fn refusal(error: &ShaderError) -> String {
    let lines = "\n".repeat(error.line().saturating_sub(1) as usize);
    format!("{lines}alias wgsl_dbg = found_a_mistake_on_this_line; // {}", error.message())
}

/// What to say at once of an instrumented pipeline that took this long to make, if that is long.
pub fn slow_pipeline(label: Option<&str>, shader: &str, took: Duration) -> Option<String> {
    let label = label.filter(|label| !label.is_empty()).map(|label| format!(" {label:?}")).unwrap_or_default();
    (took > SLOW_PIPELINE).then(|| {
        format!(
            "{}: the driver took {} s to compile the pipeline{label} with the debugger's code in it; \
             narrow that with shader=, with fewer kinds in check=, or with `// dbg: allow(...)`",
            printable(shader),
            took.as_secs()
        )
    })
}

/// The entry point that one stage of a pipeline runs.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// `None` for the task and mesh stages, which never log.
    pub stage: Option<Stage>,
    pub instrumented: &'a Instrumented,
    index: usize,
}

impl<'a> Entry<'a> {
    /// Where the choice is ambiguous, the device refuses the pipeline whichever is taken here.
    pub fn find(instrumented: &'a Instrumented, stage: Option<Stage>, name: Option<&str>) -> Option<Self> {
        let mut entry_points = instrumented.entry_points().iter();
        let index =
            entry_points.position(|entry| entry.stage == stage && name.is_none_or(|name| name == entry.name))?;
        Some(Self { stage, instrumented, index })
    }

    /// Its stage, if it reaches the log.
    pub fn logging_stage(&self) -> Option<Stage> {
        self.stage.filter(|_| self.instrumented.entry_points()[self.index].logs)
    }

    /// Whether its text has the word `immediate`, which may then not stand for the address space.
    pub fn names_immediate(&self) -> bool {
        let mut words = self.instrumented.shader().source().split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| word == "immediate")
    }

    /// The storage bindings that it uses and may write to, in order.
    pub fn writable_bindings(&self) -> Vec<Binding> {
        let is_writable = |space| matches!(space, naga::AddressSpace::Storage { access } if access.contains(naga::StorageAccess::STORE));
        let writable = self.resources().filter(|(_, global)| is_writable(global.space));
        let mut bindings: Vec<_> = writable.map(|(binding, _)| binding).collect();
        bindings.sort_by_key(|place| (place.group, place.binding));
        bindings
    }

    /// The arrays that it uses whose bindings `check=input` judges.
    pub(super) fn open_arrays(&self) -> impl Iterator<Item = (Binding, OpenArray)> {
        let ((module, info), index) = (self.instrumented.module(), self.index);
        let used = move |array: &&OpenArray| !info.get_entry_point(index)[array.variable].is_empty();
        self.instrumented.open_arrays.iter().filter(used).filter_map(|&array| {
            let naga::ResourceBinding { group, binding } = module.global_variables[array.variable].binding?;
            Some((Binding { group, binding }, array))
        })
    }

    /// The user's resources that it uses.
    pub fn resources(&self) -> impl Iterator<Item = (Binding, &'a naga::GlobalVariable)> {
        let (module, info) = self.instrumented.module();
        let (uses, log) = (info.get_entry_point(self.index), self.instrumented.binding());
        module.global_variables.iter().filter_map(move |(handle, global)| {
            let naga::ResourceBinding { group, binding } = global.binding?;
            let binding = Binding { group, binding };
            (!uses[handle].is_empty() && log != Some(binding)).then_some((binding, global))
        })
    }

    /// Adds what an automatic layout would hold for it, the log aside.
    pub fn add_usage(&self, usage: &mut Usage) {
        for (binding, global) in self.resources() {
            usage.bindings.push(binding);
            if let (naga::AddressSpace::Storage { .. }, Some(stage)) = (global.space, self.stage) {
                usage.storage_buffers[stage as usize] += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slow_pipeline_is_named() {
        assert_eq!(slow_pipeline(Some("opaque"), "pbr.wgsl", Duration::from_secs(2)), None);
        let said = slow_pipeline(Some("opaque"), "pbr.wgsl", Duration::from_millis(12_400)).unwrap();
        assert!(said.starts_with("pbr.wgsl: the driver took 12 s to compile the pipeline \"opaque\" with"), "{said}");
    }
}

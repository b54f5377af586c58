//! A rewritten shader.

use std::sync::Arc;

use naga::valid::ModuleInfo;

use super::plan::checks::elements::OpenArray;
use super::support::appendix::{Appendix, Linkage};
use crate::options::Binding;
use crate::record::{Shader, Stage};

/// Plain WGSL that logs, and the table that decodes its log.
#[derive(Clone, Debug)]
pub struct Instrumented {
    pub(super) wgsl: String,
    /// The user's text with our edits. The appendix follows it, in a form that depends on the linkage.
    pub(super) body: Arc<str>,
    pub(super) appendix: Arc<Appendix>,
    pub(super) linkage: Option<Linkage>,
    pub(super) shader: Arc<Shader>,
    pub(super) entry_points: Vec<EntryPoint>,
    pub(crate) open_arrays: Vec<OpenArray>,
    pub(crate) warnings: Vec<String>,
    pub(crate) unmatched_watches: Vec<(String, Vec<String>)>,
    pub(super) has_calls: bool,
    pub(super) module: Arc<(naga::Module, ModuleInfo)>,
}

/// An entry point of a rewritten shader.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name.
    pub name: String,
    /// Its stage, unless that is a mesh or ray tracing stage.
    pub stage: Option<Stage>,
    /// Whether it uses the log, which must then be bound.
    pub logs: bool,
    /// Whether it is a fragment shader that logs, and that [`Options::early_depth`](crate::Options) applies to.
    pub early_depth_safe: bool,
}

impl Instrumented {
    /// The text to give to a WGSL compiler. The user's lines keep their numbers.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// Where the log must be bound, unless the shader has nothing to log.
    pub fn binding(&self) -> Option<Binding> {
        self.linkage.map(|linkage| linkage.binding)
    }

    /// The same shader with its log at another binding, which must be free.
    #[must_use]
    pub fn with_binding(mut self, binding: Binding) -> Self {
        self.linkage = self.linkage.map(|linkage| Linkage { binding, ..linkage });
        self.wgsl = self.render(self.linkage);
        self
    }

    /// The text for a host that gives each command's slot as an immediate.
    #[cfg(feature = "host")]
    pub(crate) fn wgsl_with_slot_in_immediate(&self, stride: u32) -> String {
        let slot = super::support::appendix::SlotSource::Immediate { stride };
        self.render(self.linkage.map(|linkage| Linkage { slot, ..linkage }))
    }

    fn render(&self, linkage: Option<Linkage>) -> String {
        [&self.body, &*self.appendix.text(linkage)].concat()
    }

    /// The user's text and its sites.
    pub fn shader(&self) -> &Arc<Shader> {
        &self.shader
    }

    /// The entry points, in the order of [`naga::Module::entry_points`].
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.entry_points
    }

    /// What the user should know, such as prints, guards and checks that are muted, and watches that match nothing.
    pub fn warnings(&self) -> Vec<String> {
        let unmatched = self.unmatched_watches.iter().map(|(watch, near)| unmatched_watch(watch, near));
        self.warnings.iter().cloned().chain(unmatched).collect()
    }

    /// The user's declarations and entry points, as naga validated them. It has none of ours.
    pub fn module(&self) -> (&naga::Module, &ModuleInfo) {
        (&self.module.0, &self.module.1)
    }

    /// What the user's text calls a global of [`module`](Self::module).
    pub fn user_name<'a>(&self, global: &'a naga::GlobalVariable) -> Option<&'a str> {
        global.name.as_deref()
    }

    /// Whether the user's text holds calls of ours, so that it does not compile without us.
    pub fn needs_rewriting(&self) -> bool {
        self.has_calls
    }
}

/// The warning for a watch that matches nothing.
pub(crate) fn unmatched_watch(watch: &str, near: &[String]) -> String {
    let advice = if near.is_empty() { String::new() } else { format!("; did you mean {}?", near.join(", ")) };
    format!("watch={} matches no parameter, `let` or `var`{advice}", crate::record::printable(watch))
}

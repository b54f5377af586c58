//! A pipeline, as far as the engine knows it.

use std::sync::Arc;

use crate::record::shadow::Aliases;
use crate::record::{Kind, Pipeline, Shader, Stage};

/// A pipeline's label and WGSL shaders. Its driver keeps the GPU's objects.
#[derive(Debug)]
pub struct PipelineInfo {
    /// The driver's number for it, which no other pipeline of the device has had.
    pub id: u64,
    pub(super) record: Arc<Pipeline>,
    /// Each shader once, with the stages that run it.
    pub(super) shaders: Vec<(Arc<Shader>, Vec<Stage>)>,
    pub(super) aliases: Aliases,
    has_shadow: bool,
}

/// Whether a shader checks for races. Each entry point that does can note that it had no room.
pub(super) fn needs_shadow(shader: &Shader) -> bool {
    shader.sites().iter().any(|site| site.kind == Kind::Note)
}

impl PipelineInfo {
    pub fn new(id: u64, label: Option<&str>, stages: impl IntoIterator<Item = (Stage, Arc<Shader>)>) -> Arc<Self> {
        let mut record = Pipeline { label: label.map(Arc::from), ..Pipeline::default() };
        let mut shaders: Vec<(Arc<Shader>, Vec<Stage>)> = Vec::new();
        for (stage, shader) in stages {
            record.shaders[stage.seat()] = Some(shader.clone());
            match shaders.iter_mut().find(|(known, _)| Arc::ptr_eq(known, &shader)) {
                Some((_, stages)) => stages.push(stage),
                None => shaders.push((shader, vec![stage])),
            }
        }
        let has_shadow = record.shaders[0].as_deref().is_some_and(needs_shadow);
        Arc::new(Self { id, record: Arc::new(record), shaders, aliases: Aliases::default(), has_shadow })
    }

    /// The same pipeline under another `id`, for dispatches whose bindings overlap so.
    #[cfg(feature = "host")]
    pub(crate) fn with_aliases(&self, id: u64, aliases: Aliases) -> Arc<Self> {
        Arc::new(Self { id, record: self.record.clone(), shaders: self.shaders.clone(), aliases, ..*self })
    }

    pub(crate) fn has_shadow(&self) -> bool {
        self.has_shadow
    }

    /// The name of its first shader.
    #[cfg(feature = "host")]
    pub(crate) fn shader_name(&self) -> &str {
        self.shaders.first().map_or("", |(shader, _)| shader.name())
    }

    /// The site counters that one pass needs for it.
    pub(super) fn sites(&self) -> u32 {
        self.shaders.iter().map(|(shader, _)| shader.sites().len() as u32).sum()
    }

    /// Each shader with its stages, and the counter of its first site if the pipeline's start at `first`.
    pub(super) fn counters(&self, first: u32) -> impl Iterator<Item = (&Arc<Shader>, &[Stage], u32)> {
        self.shaders.iter().scan(first, |next, (shader, stages)| {
            let first = *next;
            *next += shader.sites().len() as u32;
            Some((shader, &stages[..], first))
        })
    }
}

//! Where records come from: passes, and their dispatches and draws.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Shader, Stage, wire};
use crate::profile::Timing;

/// Whether a pass dispatches or draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PassKind {
    /// A compute pass.
    #[default]
    Compute,
    /// A render pass.
    Render,
}

impl PassKind {
    /// `dispatch` or `draw`.
    pub fn command_name(self) -> &'static str {
        match self {
            Self::Compute => "dispatch",
            Self::Render => "draw",
        }
    }
}

/// A pipeline, as far as the log knows it.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// The pipeline's label.
    pub label: Option<Arc<str>>,
    /// The compute or vertex shader, then the fragment shader.
    pub(crate) shaders: [Option<Arc<Shader>>; 2],
}

impl Pipeline {
    /// Its WGSL shaders.
    pub fn shaders(&self) -> impl Iterator<Item = &Arc<Shader>> {
        self.shaders.iter().flatten()
    }

    pub(crate) fn shader(&self, stage: Stage) -> Option<&Arc<Shader>> {
        self.shaders[stage.seat()].as_ref()
    }
}

/// A compute or render pass that ran.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pass {
    /// Its place among all the passes that ran on the device, from 0.
    pub number: u64,
    /// The pass's label.
    pub label: Option<Arc<str>>,
    /// Whether it dispatches or draws.
    pub kind: PassKind,
    /// The submission that it was in, where that is known.
    pub submission: Option<u64>,
    /// The frame that it was in.
    pub frame: u64,
    /// How long it took.
    pub timing: Timing,
    /// Whether it ran a shader with our code in it, which takes time too.
    pub instrumented: bool,
    /// The pipelines that it used.
    pub pipelines: Vec<Arc<Pipeline>>,
    /// Its dispatches or draws that logged or hung, in order.
    pub commands: Vec<Command>,
}

impl Pass {
    /// The number of its records.
    pub fn record_count(&self) -> usize {
        self.commands.iter().map(Command::record_count).sum()
    }
}

/// A dispatch or a draw.
#[derive(Clone)]
#[non_exhaustive]
pub struct Command {
    /// Its place in its pass, from 0.
    pub index: u32,
    /// The pipeline that it ran.
    pub pipeline: Arc<Pipeline>,
    /// Whether a loop ran away in it and was cut short, so that its results are not to be trusted.
    pub hung: bool,
    pub(super) words: Arc<Vec<u32>>,
    /// Where its records start in `words`, in order. The decoder has checked each one.
    pub(super) offsets: Vec<u32>,
}

impl Command {
    /// The number of its records.
    pub fn record_count(&self) -> usize {
        self.offsets.len()
    }

    /// The range of records of each stage that has any. A command with none has one empty range.
    pub(super) fn stages(&self) -> impl Iterator<Item = (Option<Stage>, Range<usize>)> {
        let stage = |at: &u32| Some(wire::split_head(self.words[*at as usize])?.1);
        let first = self.offsets.first().and_then(stage);
        let (split, end) = (self.offsets.partition_point(|at| stage(at) == first), self.offsets.len());
        [(first, 0..split)].into_iter().chain(self.offsets.get(split).map(|at| (stage(at), split..end)))
    }

    /// Brings some records into the cache. Done in one go, the waits for memory overlap.
    pub(super) fn prefetch(&self, range: Range<usize>) {
        std::hint::black_box(self.offsets[range].iter().fold(0, |any, &at| any | self.words[at as usize]));
    }
}

impl std::fmt::Debug for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Command")
            .field("index", &self.index)
            .field("pipeline", &self.pipeline.label)
            .field("hung", &self.hung)
            .field("records", &self.record_count())
            .finish()
    }
}

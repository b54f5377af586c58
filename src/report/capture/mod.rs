//! The saved form of a log: one JSON object a line, each with a `kind`. `docs/reports.md` describes it.
//!
//! A line refers only to lines before it, so both directions stream.

mod read;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use read::{LoadError, load};
pub(super) use write::write;

use crate::profile::{Profile, Timing};
use crate::record::PassKind;

const FORMAT: &str = "wgsl-dbg capture";
/// Raised when an older reader would misread the file. Every earlier version stays readable.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct HeaderLine {
    format: String,
    version: u64,
    #[serde(default)]
    writer: String,
}

#[derive(Serialize, Deserialize)]
struct PipelineLine {
    label: Option<Arc<str>>,
    /// The compute or vertex shader, then the fragment shader.
    shaders: [Option<usize>; 2],
}

#[derive(Serialize, Deserialize)]
struct PassLine {
    number: u64,
    label: Option<Arc<str>>,
    #[serde(rename = "type")]
    kind: PassKind,
    submission: Option<u64>,
    frame: u64,
    timing: Timing,
    instrumented: bool,
    pipelines: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct CommandLine {
    index: u32,
    pipeline: usize,
    hung: bool,
}

/// A number of runs or of dropped records, and whose they are.
#[derive(Serialize, Deserialize)]
struct CountLine {
    shader_index: usize,
    site: usize,
    count: u64,
}

#[derive(Serialize, Deserialize)]
struct NoteLine {
    message: String,
}

#[derive(Serialize, Deserialize)]
struct ProfileLine {
    profile: Profile,
    /// `profile.frames.fps`, whose last bit a JSON parser may round.
    fps_bits: Option<u64>,
}

/// Without this line, a file cut at the end of a line would pass for a shorter log.
#[derive(Serialize, Deserialize)]
struct EndLine {
    /// The lines before it.
    lines: u64,
}

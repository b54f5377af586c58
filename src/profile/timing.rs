//! How long passes and frames took.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

/// The time of one pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Timing {
    /// How long it took, and how that is known.
    pub elapsed: Elapsed,
    /// When the CPU began to encode it.
    pub encoded_ns: u64,
}

impl Timing {
    /// The pass's time on the GPU, if timestamps measured it.
    pub fn gpu(&self) -> Option<Duration> {
        self.gpu_ns().map(Duration::from_nanos)
    }

    /// [`Timing::gpu`] in nanoseconds.
    pub fn gpu_ns(&self) -> Option<u64> {
        match self.elapsed {
            Elapsed::Gpu(span) => Some(span.duration_ns),
            _ => None,
        }
    }
}

/// What is known of the time that a pass took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Elapsed {
    /// Timestamps around the pass measured its duration. Its start on the CPU's clock is an
    /// estimate, since wgpu does not relate the two clocks.
    Gpu(Span),
    /// Wall time from the submission until the host saw it finish. It covers every pass of that
    /// submission and any wait before it, so it is an upper bound.
    SubmissionWall(Span),
    /// The driver gave a zero or reversed pair of timestamps.
    Invalid,
    /// The pass has timestamp writes of its own, and keeps them.
    OwnTimestamps,
    /// It is a multiview pass, whose timestamps would take one query for each view.
    Multiview,
    /// Nothing measured it.
    #[default]
    Unavailable,
}

/// A stretch of time on the CPU's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// When it began.
    pub start_ns: u64,
    /// How long it lasted.
    pub duration_ns: u64,
}

/// A summary of durations. Count, minimum, mean and maximum cover all of them; percentiles cover
/// the latest [`Stats::WINDOW`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// How many there were.
    pub count: u64,
    /// The shortest.
    pub min_ns: u64,
    /// Their mean.
    pub mean_ns: u64,
    /// The longest.
    pub max_ns: u64,
    /// The median.
    pub p50_ns: u64,
    /// The 95th percentile, by nearest rank.
    pub p95_ns: u64,
    /// The 99th percentile, by nearest rank.
    pub p99_ns: u64,
}

impl Stats {
    /// How many of the latest durations the percentiles cover.
    pub const WINDOW: usize = 1024;
}

/// Frame times on the CPU, from the end of one frame to the end of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    /// The time of the latest frame.
    pub last_ns: u64,
    /// Frames a second, over the latest second of frames.
    pub fps: f64,
    /// All frame times.
    pub time: Stats,
}

/// GPU times of the passes that share a label. Only valid timestamps count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassStats {
    /// The label; empty for passes that have none.
    pub label: Arc<str>,
    /// Whether any of them ran an instrumented shader.
    pub instrumented: bool,
    /// Their times.
    pub gpu: Stats,
}

//! GPU timing, frame statistics and memory, as plain data.
//!
//! Times are nanoseconds. A point in time counts from the moment the debugger was made, on the
//! CPU's monotonic clock. Every figure is measured unless its documentation says otherwise, and
//! one that is unavailable is `None`, never zero.

mod memory;
mod timing;

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

pub use memory::{
    Allocation, AllocatorReport, Category, LabelChange, LabelTotal, Leak, Memory, MemoryTotals, TextureLayout,
};
pub use timing::{Elapsed, Frames, PassStats, Span, Stats, Timing};

/// The device's state when a log was read. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The device that ran the work.
    pub adapter: Option<Arc<Adapter>>,
    /// Frame times, once two frames have ended.
    pub frames: Option<Frames>,
    /// Times by pass label since the debugger was made, in order of first use.
    pub passes: Arc<Vec<PassStats>>,
    /// What is allocated.
    pub memory: Arc<Memory>,
    /// Memory over time: a sample for each frame that ended since the last read, and one for this
    /// read. Past [`Profile::MAX_SAMPLES`], every other sample is left out.
    pub timeline: Arc<Vec<Sample>>,
}

impl Profile {
    /// The most samples that a timeline holds.
    pub const MAX_SAMPLES: usize = 4096;

    /// Takes the state of a later read, and joins the two timelines.
    pub fn append(&mut self, later: Profile) {
        // Only a read that looked at the device names an adapter.
        if later.adapter.is_none() && self.adapter.is_some() {
            return;
        }
        let mut timeline = std::mem::take(&mut self.timeline);
        for &sample in later.timeline.iter() {
            sample.push_onto(Arc::make_mut(&mut timeline));
        }
        *self = Profile { timeline, ..later };
    }
}

/// Memory in use at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    /// When it was taken.
    pub at_ns: u64,
    /// The frame it was taken in, counted from 0.
    pub frame: u64,
    /// How long that frame took, where the sample marks its end.
    pub frame_ns: Option<u64>,
    /// Bytes in the program's buffers.
    pub buffer_bytes: u64,
    /// Estimated bytes in the program's textures.
    pub texture_bytes: u64,
}

impl Sample {
    /// Appends to a timeline, thinning it evenly in time when it is full.
    pub(crate) fn push_onto(self, timeline: &mut Vec<Sample>) {
        if timeline.len() >= Profile::MAX_SAMPLES {
            let first = timeline[0].at_ns;
            let step = self.at_ns.saturating_sub(first) / (Profile::MAX_SAMPLES as u64 / 2) + 1;
            timeline.dedup_by(|later, kept| later.at_ns.saturating_sub(kept.at_ns) < step);
            timeline.truncate(Profile::MAX_SAMPLES - 1);
        }
        timeline.push(self);
    }
}

/// An adapter, with the features and limits of the device made from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adapter {
    /// For instance `NVIDIA H100`.
    pub name: String,
    /// For instance `vulkan`.
    pub backend: String,
    /// For instance `DiscreteGpu`.
    pub device_type: String,
    /// The driver's name and version.
    pub driver: String,
    /// The features enabled on the device, by wgpu's names.
    pub features: Vec<String>,
    /// The device's limits, by wgpu's names.
    pub limits: BTreeMap<String, u64>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_timeline_stays_bounded_and_even() {
        let mut timeline = Vec::new();
        for at_ns in 0..1_000_000 {
            let sample = Sample { at_ns, ..Sample::default() };
            sample.push_onto(&mut timeline);
        }
        assert!(timeline.len() <= Profile::MAX_SAMPLES);
        assert_eq!(timeline[0].at_ns, 0);
        assert_eq!(timeline.last().unwrap().at_ns, 999_999);
        let widest = timeline.windows(2).map(|w| w[1].at_ns - w[0].at_ns).max();
        assert!(widest < Some(2_000), "{widest:?}");
    }
}

//! The whole run, kept for a report.

use super::bounded::{Batch, BoundedLogs};
use crate::profile::Sample;
use crate::record::Log;

/// The latest batches, and before them the first that had failures, cut down to a few examples for each pass.
pub(crate) struct ReportHistory {
    latest: BoundedLogs,
    failures: BoundedLogs,
    timeline: Vec<Sample>,
    /// Whether it has changed since its contents were last taken.
    pub is_stale: bool,
}

impl Default for ReportHistory {
    fn default() -> Self {
        let (latest, failures, timeline) = Default::default();
        Self { latest, failures, timeline, is_stale: true }
    }
}

impl ReportHistory {
    pub fn push(&mut self, batch: Batch, budget: u64) {
        self.is_stale = true;
        self.latest.push(batch);
        while let Some(old) = self.latest.pop_oldest_if(|_, bytes| bytes > budget) {
            if old.failures > 0 && self.failures.bytes < budget / 2 {
                let (examples, prints) = old.examples_only();
                self.failures.push(examples);
                self.failures.records_left_out += prints;
            } else {
                self.latest.leave_out(old);
            }
        }
    }

    pub fn sample(&mut self, sample: Sample) {
        self.is_stale = true;
        sample.push_onto(&mut self.timeline);
    }

    /// The log, and memory over time.
    pub fn contents(&mut self) -> (Log, Vec<Sample>) {
        self.is_stale = false;
        let mut log = Log::default();
        for part in [&self.failures, &self.latest] {
            part.clone().append_to(&mut log, "were left out of this report, to bound the debugger's memory");
        }
        (log, self.timeline.clone())
    }
}

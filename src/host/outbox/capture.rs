//! The whole run, kept for `report=FILE`.

use super::backlog::{Backlog, Batch};
use crate::profile::Sample;
#[cfg(not(target_family = "wasm"))]
use crate::record::Log;

/// The latest batches, and before them the first that had failures.
#[derive(Default)]
pub(crate) struct Capture {
    latest: Backlog,
    failures: Backlog,
    timeline: Vec<Sample>,
    saved: bool,
}

impl Capture {
    pub fn push(&mut self, batch: Batch, budget: u64) {
        self.saved = false;
        self.latest.push(batch);
        while let Some(old) = self.latest.pop_oldest_if(|_, bytes| bytes > budget) {
            if old.failed && self.failures.bytes < budget / 2 {
                self.failures.push(old);
            } else {
                self.latest.leave_out(old);
            }
        }
    }

    pub fn sample(&mut self, sample: Sample) {
        self.saved = false;
        sample.push_onto(&mut self.timeline);
    }
}

#[cfg(not(target_family = "wasm"))]
impl Capture {
    pub fn is_saved(&self) -> bool {
        self.saved
    }

    /// What to save: the log, and memory over time.
    pub fn contents(&mut self) -> (Log, Vec<Sample>) {
        self.saved = true;
        let join = |part: &Backlog| part.clone().join("were left out of this report, to bound the debugger's memory");
        let mut log = join(&self.failures);
        log.append(join(&self.latest));
        (log, self.timeline.clone())
    }
}

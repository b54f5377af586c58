//! Frames, pass statistics and memory, over all of a hub's devices.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Hub;
use crate::host::timing::{FrameTimer, PassTimes};
use crate::profile::{Adapter, AllocatorReport, Frames, Memory, MemoryTotals, PassStats, Profile, Sample};
use crate::record::Pass;

/// The allocator lists every allocation for its report, which is too slow for every frame.
const ALLOCATOR_REPORT_NS: u64 = 250_000_000;

/// The figures for an overlay. It is cheap enough to take in every frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many frames have ended.
    pub frame: u64,
    /// Frame times, once two frames have ended.
    pub frames: Option<Frames>,
    /// GPU times by pass label. They are fetched every 16 frames, or after a quarter of a second.
    pub passes: Arc<Vec<PassStats>>,
    /// How much is allocated.
    pub memory: MemoryTotals,
}

/// How old the allocator's report may be.
#[derive(Clone, Copy)]
pub(crate) enum Freshness {
    Recent,
    /// Recent, and with nothing allocated or freed since, as far as we know.
    Unchanged,
    Now,
}

/// The allocator's last report.
#[derive(Clone, Copy)]
struct Asked {
    at_ns: u64,
    totals: MemoryTotals,
    report: Option<AllocatorReport>,
}

type Subscriber = Arc<dyn Fn(&Summary) + Send + Sync>;

#[derive(Default)]
pub(super) struct Profiler {
    /// That of the newest device.
    pub adapter: Option<Arc<Adapter>>,
    frames: FrameTimer,
    passes: PassTimes,
    /// The samples since the last read.
    timeline: Vec<Sample>,
    allocator: Option<Asked>,
    subscriber: Option<Subscriber>,
}

impl Hub {
    /// Ends a frame, and fetches what its passes logged.
    pub fn end_frame(&self) {
        if self.is_detached() {
            return;
        }
        let subscriber = {
            let profiler = &mut *self.profiler.lock();
            let sample = self.sample();
            let sample = Sample { frame_ns: profiler.frames.end(sample.at_ns), ..sample };
            sample.push_onto(&mut profiler.timeline);
            self.capture_sample(sample);
            self.inventory.end_frame(self.frame.fetch_add(1, Relaxed));
            profiler.subscriber.clone()
        };
        for core in self.devices() {
            core.collector.nudge_at_pace(&core);
            core.pump();
        }
        if let Some(subscriber) = subscriber {
            subscriber(&self.summary());
        }
    }

    pub(in crate::host) fn subscribe(&self, subscriber: Subscriber) {
        let _replaced = self.profiler.lock().subscriber.replace(subscriber);
    }

    pub(in crate::host) fn summary(&self) -> Summary {
        let profiler = &mut *self.profiler.lock();
        let (frames, passes) = (profiler.frames.frames(), profiler.passes.stats());
        Summary { frame: self.frame(), frames, passes, memory: self.inventory.totals() }
    }

    pub(super) fn sample(&self) -> Sample {
        let MemoryTotals { buffer_bytes, texture_bytes, .. } = self.inventory.totals();
        Sample { at_ns: self.clock.now_ns(), frame: self.frame(), frame_ns: None, buffer_bytes, texture_bytes }
    }

    pub(super) fn count_passes(&self, passes: &[Pass]) {
        let times = &mut self.profiler.lock().passes;
        for pass in passes {
            if let Some(gpu_ns) = pass.timing.gpu_ns() {
                times.push(pass.label.as_deref().unwrap_or_default(), pass.instrumented, gpu_ns);
            }
        }
    }

    pub(in crate::host) fn memory(&self, freshness: Freshness) -> Arc<Memory> {
        let (now_ns, totals) = (self.clock.now_ns(), self.inventory.totals());
        let last = self.profiler.lock().allocator.filter(|last| {
            let recent = now_ns.saturating_sub(last.at_ns) < ALLOCATOR_REPORT_NS;
            match freshness {
                Freshness::Recent => recent,
                Freshness::Unchanged => recent && last.totals == totals,
                Freshness::Now => false,
            }
        });
        let asked = last.unwrap_or_else(|| Asked { at_ns: now_ns, totals, report: self.allocator_report() });
        self.profiler.lock().allocator = Some(asked);
        self.inventory.snapshot(asked.report)
    }

    /// The sum over the devices, if each has a report.
    fn allocator_report(&self) -> Option<AllocatorReport> {
        let devices = Some(self.devices()).filter(|devices| !devices.is_empty())?;
        devices.iter().try_fold(AllocatorReport::default(), |sum, core| {
            let report = core.gpu.device.generate_allocator_report()?;
            Some(AllocatorReport {
                allocations: sum.allocations + report.allocations.len() as u64,
                allocated_bytes: sum.allocated_bytes + report.total_allocated_bytes,
                reserved_bytes: sum.reserved_bytes + report.total_reserved_bytes,
            })
        })
    }

    /// The samples since the last call, and one for now.
    pub(super) fn take_timeline(&self) -> Vec<Sample> {
        let mut timeline = std::mem::take(&mut self.profiler.lock().timeline);
        self.sample().push_onto(&mut timeline);
        timeline
    }

    pub(super) fn profile(&self, timeline: Vec<Sample>, freshness: Freshness) -> Profile {
        let Summary { frames, passes, .. } = self.summary();
        let adapter = self.profiler.lock().adapter.clone();
        Profile { adapter, frames, passes, memory: self.memory(freshness), timeline: timeline.into() }
    }
}

//! One small submission that fetches what passes have logged, and their timestamps.
//!
//! The first fetch guesses how much there is. A second follows only for what it missed, so that
//! one message costs one round trip and a read costs what was logged.

use std::sync::Arc;

use super::events::{Event, Stamp};
use super::ledger::{Candidate, Entry, Ledger};
use super::look::{Guess, Look};
use crate::host::gpu::queries::Timestamps;
use crate::host::gpu::readback::{Fetch, Lost, Plan, Readback};
use crate::host::outbox::Batch;
use crate::host::recorder::Timer;
use crate::host::runtime::Core;
use crate::host::timing::GpuClock;
use crate::profile::{Elapsed, Span, Timing};
use crate::record::{Log, Pass};
use crate::wgpu;

pub(super) struct Snapshot {
    id: u64,
    /// The latest request for a read that this snapshot answers.
    pub ticket: u64,
    candidates: Vec<Candidate>,
    marker: Option<Stamp>,
    looks: Vec<Look>,
    timestamps: Timestamps,
    first: Fetch,
    second: Second,
}

enum Second {
    /// The first fetch has yet to be examined.
    Unknown,
    Needless,
    Planned(Plan),
    Submitted(Fetch),
}

impl Snapshot {
    pub fn issue(core: &Arc<Core>, readback: &mut Readback, id: u64, guess: Guess) -> Self {
        let (mut pages, mut timestamps) = (Vec::new(), Timestamps::default());
        let candidates = core.ledger.lock().claim(|pass| {
            for page in &pass.pages {
                if !pages.iter().any(|known| Arc::ptr_eq(known, page)) {
                    pages.push(page.clone());
                }
            }
            if let Timer::Queries(pair) = &pass.timer {
                timestamps.include(pair);
            }
        });
        let mut plan = Plan::default();
        let guess = guess.map(|bytes| bytes / pages.len().max(1) as u64);
        let looks = pages.into_iter().map(|page| Look::plan(page, guess, &mut plan)).collect();
        if !core.resolves_late {
            timestamps.plan(&mut plan);
        }
        if candidates.iter().any(|candidate| candidate.is_in_doubt()) {
            core.gpu.queue.on_submitted_work_done(core.events.report(Event::Marker(id)));
        }
        let first = readback.fetch(&core.gpu, plan, core.on_arrival());
        Self { id, ticket: 0, candidates, marker: None, looks, timestamps, first, second: Second::Unknown }
    }

    /// The submission that it waits for.
    pub fn submission(&self) -> Option<wgpu::SubmissionIndex> {
        match &self.second {
            Second::Submitted(second) => second.submission.clone(),
            _ => self.first.submission.clone(),
        }
    }

    /// Whether its passes have finished, and only its second fetch has not.
    #[cfg(not(target_family = "wasm"))]
    pub fn is_half_way(&self) -> bool {
        matches!(self.second, Second::Planned(_) | Second::Submitted(_))
    }

    /// Looks at the first fetch once it is there, and plans the second. Says whether it was there.
    pub fn examine(&mut self, core: &Core, guess: &mut Guess) -> Result<bool, Lost> {
        let arrived = self.first.has_arrived();
        if arrived && matches!(self.second, Second::Unknown) {
            let (bytes, mut plan) = (self.first.bytes()?, Plan::default());
            let logged = self.looks.iter_mut().map(|look| look.examine(&bytes, &mut plan));
            *guess = logged.reduce(|sum, more| [sum[0] + more[0], sum[1] + more[1]]).unwrap_or(*guess);
            if core.resolves_late {
                self.timestamps.plan(&mut plan);
            }
            self.second = if plan.is_empty() { Second::Needless } else { Second::Planned(plan) };
        }
        Ok(arrived)
    }

    pub fn follow_up(&mut self, core: &Arc<Core>, readback: &mut Readback, may_submit: impl FnOnce() -> bool) {
        if let Second::Planned(plan) = &mut self.second
            && may_submit()
        {
            self.second = Second::Submitted(readback.fetch(&core.gpu, std::mem::take(plan), core.on_arrival()));
        }
    }

    pub fn is_complete(&mut self, ledger: &mut Ledger) -> bool {
        self.marker = self.marker.or_else(|| ledger.take_marker(self.id));
        let fetched = match &self.second {
            Second::Unknown | Second::Planned(_) => false,
            Second::Needless => true,
            Second::Submitted(second) => second.has_arrived(),
        };
        fetched && (self.marker.is_some() || !self.candidates.iter().any(|candidate| candidate.is_in_doubt()))
    }

    pub fn decode(mut self, core: &Core, readback: &mut Readback, clock: &mut GpuClock) -> Result<Batch, Lost> {
        let second = match std::mem::replace(&mut self.second, Second::Needless) {
            Second::Submitted(second) => Some(second),
            _ => None,
        };
        let bytes = (self.first.bytes()?, second.as_ref().map(Fetch::bytes).transpose()?);
        let batch = self.assemble(core, [&bytes.0, bytes.1.as_deref().unwrap_or_default()], clock);
        drop(bytes);
        second.into_iter().chain([self.first]).for_each(|fetch| readback.recycle(fetch));
        Ok(batch)
    }

    fn assemble(&self, core: &Core, fetched: [&[u8]; 2], clock: &mut GpuClock) -> Batch {
        let covered = |ledger: &Ledger, also: fn(&Entry) -> bool| -> Vec<_> {
            let is_covered = |candidate: &&Candidate| {
                let entry = ledger.entries.get(candidate.id);
                entry.is_some_and(|entry| candidate.is_covered(entry, self.marker) || also(entry))
            };
            self.candidates.iter().filter(is_covered).map(|candidate| candidate.id).collect()
        };
        let mut log = Log::default();
        if !self.looks.is_empty() {
            let known = covered(&core.ledger.lock(), |_| false);
            self.looks.iter().for_each(|look| log.append(look.decode(fetched, &core.ledger, &known)));
        }

        // A pass that has records here ran before the snapshot, whatever its callback says.
        let mut ledger = core.ledger.lock();
        let ids = covered(&ledger, |entry| !entry.commands.is_empty());
        let now_ns = core.hub.clock.now_ns();
        let timestamps = fetched[usize::from(core.resolves_late)];
        let measure = |entry: &Entry| {
            let until_ns = entry.done.map_or(now_ns, |done| done.at_ns);
            let wall = Span { start_ns: entry.from_ns, duration_ns: until_ns.saturating_sub(entry.from_ns) };
            let Timer::Queries(pair) = &entry.pass.timer else { return (wall, [0; 2]) };
            let ticks = self.timestamps.ticks(pair, timestamps);
            clock.observe(ticks, wall);
            (wall, ticks)
        };
        // All are observed before any is placed, so that they keep their distances.
        let measured: Vec<_> = ids.iter().filter_map(|&id| ledger.entries.get(id)).map(measure).collect();
        log.passes.reserve_exact(ids.len());
        for ((number, entry), (wall, ticks)) in ids.into_iter().filter_map(|id| ledger.settle(id)).zip(measured) {
            let elapsed = match entry.pass.timer {
                Timer::Queries(_) => clock.elapsed(ticks),
                Timer::Own => Elapsed::OwnTimestamps,
                Timer::Wall => Elapsed::SubmissionWall(wall),
            };
            log.passes.push(into_pass(entry, number, elapsed));
        }
        drop(ledger);
        log.normalise(0);
        Batch::new(log, self.looks.iter().any(Look::has_failures), self.looks.iter().map(Look::logged_bytes).sum())
    }
}

fn into_pass(Entry { pass, submission, commands, .. }: Entry, number: u64, elapsed: Elapsed) -> Pass {
    Pass {
        number,
        instrumented: pass.logs(),
        label: pass.label,
        kind: pass.kind,
        submission,
        frame: pass.frame,
        timing: Timing { elapsed, encoded_ns: pass.encoded_ns },
        pipelines: pass.pipelines,
        commands,
    }
}

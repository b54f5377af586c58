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
    examined: bool,
    second: Option<Fetch>,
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
        Self { id, ticket: 0, candidates, marker: None, looks, timestamps, first, examined: false, second: None }
    }

    /// The submission that it waits for.
    pub fn submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.second.as_ref().unwrap_or(&self.first).submission.clone()
    }

    /// Looks at the first fetch once it is there, and starts the second. Says whether it was there.
    pub fn examine(&mut self, core: &Arc<Core>, readback: &mut Readback, guess: &mut Guess) -> Result<bool, Lost> {
        if self.examined || !self.first.has_arrived() {
            return Ok(self.examined);
        }
        let mut plan = Plan::default();
        let bytes = self.first.bytes()?;
        let logged = self.looks.iter_mut().map(|look| look.examine(&bytes, &mut plan));
        *guess = logged.reduce(|sum, more| [sum[0] + more[0], sum[1] + more[1]]).unwrap_or(*guess);
        // The program's callbacks run in the next submit, and may destroy the device.
        drop(bytes);
        if core.resolves_late {
            self.timestamps.plan(&mut plan);
        }
        self.second = (!plan.is_empty()).then(|| readback.fetch(&core.gpu, plan, core.on_arrival()));
        self.examined = true;
        Ok(true)
    }

    pub fn is_complete(&mut self, ledger: &mut Ledger) -> bool {
        self.marker = self.marker.or_else(|| ledger.take_marker(self.id));
        self.examined
            && self.second.as_ref().is_none_or(Fetch::has_arrived)
            && (self.marker.is_some() || !self.candidates.iter().any(|candidate| candidate.is_in_doubt()))
    }

    pub fn decode(self, core: &Core, readback: &mut Readback, clock: &mut GpuClock) -> Result<Batch, Lost> {
        let first = self.first.bytes()?;
        let second = self.second.as_ref().map(Fetch::bytes).transpose()?;
        let batch = self.assemble(core, [&first, second.as_deref().unwrap_or_default()], clock);
        drop((first, second));
        [Some(self.first), self.second].into_iter().flatten().for_each(|fetch| readback.recycle(fetch));
        Ok(batch)
    }

    fn assemble(&self, core: &Core, fetched: [&[u8]; 2], clock: &mut GpuClock) -> Batch {
        let covered = |ledger: &Ledger, also: fn(&Entry) -> bool| -> Vec<_> {
            let is_covered = |candidate: &&Candidate| {
                let entry = ledger.entries.get(&candidate.id);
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
        let settled: Vec<_> = ids.into_iter().filter_map(|id| ledger.settle(id)).collect();
        drop(ledger);

        let now_ns = core.hub.clock.now_ns();
        let timestamps = fetched[usize::from(core.resolves_late)];
        let measure = |(_, entry): &(u64, Entry)| {
            let until_ns = entry.done.map_or(now_ns, |done| done.at_ns);
            let wall = Span { start_ns: entry.from_ns, duration_ns: until_ns.saturating_sub(entry.from_ns) };
            let Timer::Queries(pair) = &entry.pass.timer else { return (wall, [0; 2]) };
            let ticks = self.timestamps.ticks(pair, timestamps);
            clock.observe(ticks, wall);
            (wall, ticks)
        };
        // All are observed before any is placed, so that they keep their distances.
        let measured: Vec<_> = settled.iter().map(measure).collect();
        log.passes = (settled.into_iter().zip(measured))
            .map(|((number, entry), (wall, ticks))| {
                let elapsed = match entry.pass.timer {
                    Timer::Queries(_) => clock.elapsed(ticks),
                    Timer::Own => Elapsed::OwnTimestamps,
                    Timer::Wall => Elapsed::SubmissionWall(wall),
                };
                into_pass(entry, number, elapsed)
            })
            .collect();
        log.normalise(0);
        Batch::new(log, self.looks.iter().any(Look::has_failures), self.looks.iter().map(Look::logged_bytes).sum())
    }
}

fn into_pass(Entry { pass, submission, commands, .. }: Entry, number: u64, elapsed: Elapsed) -> Pass {
    let instrumented = !pass.stretches.is_empty();
    Pass {
        number,
        label: pass.label,
        kind: pass.kind,
        submission,
        frame: pass.frame,
        timing: Timing { elapsed, encoded_ns: pass.encoded_ns, instrumented },
        instrumented,
        pipelines: pass.pipelines,
        commands,
    }
}

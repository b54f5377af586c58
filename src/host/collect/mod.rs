//! Brings logs and timestamps back from the GPU, without ever waiting.

mod events;
mod ledger;
mod look;
mod pace;
mod snapshot;
mod table;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use parking_lot::Mutex;

use super::gpu::readback::{Lost, Readback};
use super::runtime::Core;
use super::timing::GpuClock;
use super::wait;
use crate::wgpu;
pub(super) use events::{Event, Events};
use ledger::Gain;
pub(super) use ledger::Ledger;
use pace::Pace;
use snapshot::Snapshot;

/// With this many snapshots on their way, the next waits and covers more.
const MOST_IN_FLIGHT: usize = 32;

/// Whether our submissions may wait for the work ahead of them.
///
/// On lavapipe `submit` blocks, with no timeout, until the submission before it has finished.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    /// Where `submit` blocks, fetch only when the queue is idle.
    None,
    /// The program is about to submit, and so would wait as long itself.
    Ample,
}

/// Takes snapshots, and decodes them in order.
///
/// One thread at a time does the work and none waits for its turn, since the program's callbacks
/// run inside our submissions and may come back here.
pub(super) struct Collector {
    work: Mutex<Work>,
    /// Whether there may be work that the thread at it has not seen.
    again: AtomicBool,
    /// Whether to take a snapshot when it is worth one.
    nudged: AtomicBool,
    pace: Mutex<Pace>,
    requested: AtomicU64,
    served: AtomicU64,
    lost: AtomicBool,
    /// Whether a fetch is waiting for the queue to be idle.
    deferred: AtomicBool,
    /// The submission that the oldest snapshot waits for.
    awaited: Mutex<Option<wgpu::SubmissionIndex>>,
}

struct Work {
    in_flight: VecDeque<Snapshot>,
    issued: u64,
    /// The latest request that the snapshots so far will answer.
    granted: u64,
    readback: Readback,
    guess: look::Guess,
    clock: GpuClock,
}

impl Collector {
    pub fn new(queue: &wgpu::Queue) -> Self {
        let work = Work {
            in_flight: VecDeque::new(),
            issued: 0,
            granted: 0,
            readback: Readback::default(),
            guess: [0; 2],
            clock: GpuClock::new(queue.get_timestamp_period()),
        };
        Self {
            work: Mutex::new(work),
            again: false.into(),
            nudged: false.into(),
            pace: Mutex::default(),
            requested: 0.into(),
            served: 0.into(),
            lost: false.into(),
            deferred: false.into(),
            awaited: Mutex::new(None),
        }
    }

    /// Asks for a snapshot of whatever is new.
    pub fn nudge(&self) {
        self.nudged.store(true, SeqCst);
    }

    /// Asks for one if a pass may have logged.
    pub fn nudge_for_logs(&self, core: &Core) {
        let ledger = &mut *core.ledger.lock();
        ledger.catch_up(&core.events);
        if ledger.has_fresh_logs() {
            self.nudge();
        }
    }

    /// The same in a frame loop, and now and then for timestamps alone.
    pub fn nudge_at_pace(&self, core: &Core) {
        self.nudge_for_logs(core);
        let (pace, frame, now_ns) = (&mut *self.pace.lock(), core.hub.frame(), core.hub.clock.now_ns());
        if pace.take_turn(frame, now_ns) {
            self.nudge();
        }
    }

    pub fn nudge_for_poll(&self, core: &Core) {
        let is_urgent = self.pace.lock().poll_is_urgent(core.hub.frame());
        if is_urgent { self.nudge() } else { self.nudge_at_pace(core) }
    }

    /// Asks for all that has been submitted. The result is a ticket for [`Collector::has_served`].
    pub fn request(&self) -> u64 {
        self.requested.fetch_add(1, SeqCst) + 1
    }

    pub fn has_served(&self, ticket: u64) -> bool {
        self.served.load(SeqCst) >= ticket
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(SeqCst)
    }

    pub fn lose(&self) {
        self.lost.store(true, SeqCst);
    }

    /// Whether a snapshot is wanted, or on its way.
    pub fn has_work(&self) -> bool {
        self.nudged.load(SeqCst) || self.is_deferred() || self.awaited.lock().is_some()
    }

    pub fn is_deferred(&self) -> bool {
        self.deferred.load(SeqCst)
    }

    /// What must finish before there is more to do, if anything must: a submission, or all of them.
    #[cfg(not(target_family = "wasm"))]
    pub fn awaited(&self) -> Option<Option<wgpu::SubmissionIndex>> {
        if self.is_deferred() { Some(None) } else { self.awaited.lock().clone().map(Some) }
    }

    /// Whether the log of finished work is waiting for a copy that is behind unfinished work.
    #[cfg(not(target_family = "wasm"))]
    pub fn is_held_up(&self) -> bool {
        self.work.try_lock().is_some_and(|work| work.in_flight.front().is_some_and(Snapshot::is_half_way))
    }

    /// Does all that can be done now, or leaves it to the thread that is at it and gives `false`.
    pub fn pump(&self, core: &Arc<Core>, patience: Patience) -> bool {
        self.again.store(true, SeqCst);
        while self.again.load(SeqCst) {
            let Some(mut work) = self.work.try_lock() else { return false };
            self.again.store(false, SeqCst);
            let mut deferred = false;
            let mut may_submit = || {
                deferred = deferred || core.submit_blocks && patience == Patience::None && wait::is_busy(core);
                !deferred
            };
            if self.is_lost() || self.collect(&mut work, core, &mut may_submit).is_err() {
                self.lose();
                work.in_flight.clear();
                let ledger = &mut *core.ledger.lock();
                ledger.catch_up(&core.events);
                ledger.entries = Default::default();
            } else {
                self.issue(&mut work, core, may_submit);
            }
            self.deferred.store(deferred, SeqCst);
            *self.awaited.lock() = work.in_flight.front().and_then(Snapshot::submission);
        }
        true
    }

    fn collect(&self, work: &mut Work, core: &Arc<Core>, mut may_submit: impl FnMut() -> bool) -> Result<(), Lost> {
        for snapshot in &mut work.in_flight {
            if !snapshot.examine(core, &mut work.guess)? {
                break;
            }
            snapshot.follow_up(core, &mut work.readback, &mut may_submit);
        }
        core.ledger.lock().catch_up(&core.events);
        while let Some(snapshot) = work.in_flight.pop_front_if(|snapshot| snapshot.is_complete(&mut core.ledger.lock()))
        {
            let ticket = snapshot.ticket;
            core.hub.receive(snapshot.decode(core, &mut work.readback, &mut work.clock)?);
            self.served.fetch_max(ticket, SeqCst);
        }
        Ok(())
    }

    fn issue(&self, work: &mut Work, core: &Arc<Core>, mut may_submit: impl FnMut() -> bool) {
        let ticket = self.requested.load(SeqCst);
        let requested = ticket > work.granted;
        if work.in_flight.len() >= MOST_IN_FLIGHT || !(self.nudged.swap(false, SeqCst) || requested) {
            return;
        }
        let gain = core.ledger.lock().gain();
        match gain {
            Gain::Nothing => {}
            Gain::Doubtful if !requested => return,
            // The snapshots on their way will most likely cover these.
            Gain::Doubtful if !work.in_flight.is_empty() => return,
            Gain::Likely if !work.in_flight.is_empty() => return self.nudge(),
            _ if !may_submit() => return self.nudge(),
            _ => {
                // Passes that the look at the queue found done need no marker.
                core.ledger.lock().catch_up(&core.events);
                work.issued += 1;
                work.in_flight.push_back(Snapshot::issue(core, &mut work.readback, work.issued, work.guess));
                // Its callbacks may have run already, and on a lost device nothing else will follow.
                self.again.store(true, SeqCst);
            }
        }
        work.granted = ticket;
        match work.in_flight.back_mut() {
            Some(last) => last.ticket = ticket,
            None => _ = self.served.fetch_max(ticket, SeqCst),
        }
    }
}

//! Natively, callbacks run only when somebody polls the device.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, ReentrantMutex};

use super::Request;
use crate::host::ReadError;
use crate::host::runtime::Core;
use crate::host::timing::Clock;
use crate::wgpu;

/// A program that has not touched its device for this long is taken to be waiting for events.
const IDLE_NS: u64 = 100_000_000;

/// Time enough to fetch the log of a GPU that has recovered since a read gave up on it.
const LAST_LOOK: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct State {
    last_active_ns: AtomicU64,
    program_polls: AtomicUsize,
    /// Held while the device is polled in the background.
    background: ReentrantMutex<()>,
    /// Whether the last wait ended at the deadline.
    stalled: AtomicBool,
    /// Whether a drop has already waited in vain.
    abandoned: AtomicBool,
}

impl State {
    pub fn touch(&self, clock: Clock) {
        self.last_active_ns.store(clock.now_ns(), SeqCst);
    }

    /// A program may count on its callbacks having run when its `poll` returns, so they must not be
    /// running in the background just then.
    pub fn as_program(&self) -> Polling<'_> {
        self.program_polls.fetch_add(1, SeqCst);
        drop(self.background.lock());
        Polling(self)
    }
}

/// Keeps the background thread from polling.
pub(crate) struct Polling<'a>(&'a State);

impl Drop for Polling<'_> {
    fn drop(&mut self) {
        self.0.program_polls.fetch_sub(1, SeqCst);
    }
}

/// Collects the snapshots of a program that has stopped polling, as one does between window events.
pub(crate) fn collect_if_idle(core: &Arc<Core>) {
    let state = &core.waiting;
    let idle = core.hub.clock.now_ns().saturating_sub(state.last_active_ns.load(SeqCst)) > IDLE_NS;
    if idle && core.collector.awaited().is_some() {
        let _alone = state.background.lock();
        if state.program_polls.load(SeqCst) == 0 {
            poll_device(core, wgpu::PollType::Poll);
            core.pump();
        }
    }
}

/// Runs the callbacks that are due, and says whether any submission is unfinished.
pub(crate) fn is_busy(core: &Core) -> bool {
    let _polling = core.waiting.as_program();
    poll_device(core, wgpu::PollType::Poll).is_some_and(|status| !status.is_queue_empty())
}

/// Gives `None` at a timeout, and for a lost device.
fn poll_device(core: &Core, poll_type: wgpu::PollType) -> Option<wgpu::PollStatus> {
    if core.collector.is_lost() {
        return None;
    }
    // wgpu panics when it meets a lost device here. Any other panic is from the program's callbacks.
    catch_unwind(AssertUnwindSafe(|| core.gpu.device.poll(poll_type).ok())).unwrap_or_else(|panic| {
        match panic.downcast_ref::<String>() {
            Some(message) if message.contains("Error in Device::poll") => core.collector.lose(),
            _ => resume_unwind(panic),
        }
        None
    })
}

/// Waits until every request has been served, and gives the first failure.
pub(in crate::host) fn block_until_served(requests: &[Request], deadline: Duration) -> Result<(), ReadError> {
    let start = Instant::now();
    let outcomes: Vec<_> = requests.iter().map(|request| request.block(start, deadline)).collect();
    outcomes.into_iter().collect()
}

impl Request {
    fn block(&self, start: Instant, deadline: Duration) -> Result<(), ReadError> {
        let core = &self.core;
        let mut last_chance = false;
        loop {
            if let Some(outcome) = self.outcome() {
                core.waiting.stalled.store(false, SeqCst);
                return outcome;
            }
            if last_chance {
                core.waiting.stalled.store(true, SeqCst);
                if core.collector.is_held_up() {
                    core.hub
                        .note("some finished work's log is missing here: its copy waits behind the unfinished work");
                }
                let (submission, passes) = core.ledger.lock().unfinished();
                return Err(ReadError::Deadline { deadline, submission, passes, log: Box::default() });
            }
            // The time may have gone on decoding, or on another device, so look once more.
            let timeout = deadline.saturating_sub(start.elapsed());
            last_chance = timeout.is_zero();
            if let Some(submission_index) = core.collector.awaited() {
                let wait = wgpu::PollType::Wait { submission_index, timeout: Some(timeout) };
                let _polling = core.waiting.as_program();
                poll_device(core, wait);
            }
            if !core.pump() {
                // Another thread is collecting.
                std::thread::sleep(Duration::from_micros(50));
            }
        }
    }
}

/// The same as [`block_until_served`], on a thread of its own, so that it suits any executor.
pub(in crate::host) async fn until_served(requests: Vec<Request>, deadline: Duration) -> Result<(), ReadError> {
    type Outcome = std::thread::Result<Result<(), ReadError>>;
    let shared = Arc::new(Mutex::new((None::<Outcome>, None::<Waker>)));
    let for_thread = shared.clone();
    std::thread::spawn(move || {
        let outcome = catch_unwind(AssertUnwindSafe(move || block_until_served(&requests, deadline)));
        let waker = std::mem::replace(&mut *for_thread.lock(), (Some(outcome), None)).1;
        waker.into_iter().for_each(Waker::wake);
    });
    let finished = std::future::poll_fn(|context| {
        let (outcome, waker) = &mut *shared.lock();
        *waker = Some(context.waker().clone());
        outcome.take().map_or(Poll::Pending, Poll::Ready)
    });
    finished.await.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Collects what is left, for a debugger that is being dropped.
pub(crate) fn drain(core: &Arc<Core>) {
    // A failure that a read has reported is hardly waited for, and not told again.
    let stalled = core.waiting.stalled.load(SeqCst);
    let known = stalled || core.collector.is_lost();
    let deadline = match (stalled, core.waiting.abandoned.load(SeqCst)) {
        (false, _) => core.hub.options().deadline,
        (true, false) => LAST_LOOK,
        (true, true) => Duration::ZERO,
    };
    let Err(error) = block_until_served(&[Request::new(core.clone())], deadline) else { return };
    if matches!(error, ReadError::Deadline { .. }) && !core.waiting.abandoned.swap(true, SeqCst) {
        // The last handle to a queue waits for it, with no timeout, when it is dropped.
        std::mem::forget(core.gpu.queue.clone());
    }
    if !known {
        core.hub.note(error.to_string());
    }
}

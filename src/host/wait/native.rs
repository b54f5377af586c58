//! Natively, callbacks run only when somebody polls the device.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::request::Request;
use crate::compat::wgpu;
use crate::host::driver::{Driver, Submit};
use crate::host::error::ReadError;

/// A program that has not touched its device for this long is taken to be waiting for events.
const IDLE_NS: u64 = 100_000_000;

/// Time enough to fetch the log of a GPU that has recovered since a read gave up on it.
const LAST_WAIT: Duration = Duration::from_millis(250);

/// How long to leave a read to the thread that is sending or decoding it, before looking again.
const OTHER_THREAD: Duration = Duration::from_millis(2);

/// Collects for a program that has stopped polling, as one does between window events.
pub(crate) fn collect_if_idle(driver: &Driver) {
    /// Ends the poll, even if one of the program's callbacks panics.
    struct Background<'a>(&'a Driver);
    impl Drop for Background<'_> {
        fn drop(&mut self) {
            self.0.lock().polling.background = None;
            self.0.progress.notify_all();
        }
    }

    let mut state = driver.lock();
    let is_idle = driver.shared.now_ns().saturating_sub(state.polling.last_active_ns) > IDLE_NS;
    if is_idle && state.polling.foreground == 0 && (state.engine.wants_fetch() || state.engine.awaited().is_some()) {
        state.polling.background = Some(std::thread::current().id());
        drop(state);
        let _background = Background(driver);
        driver.poll(wgpu::PollType::Poll);
        driver.collect(Submit::WhenIdle);
    }
}

/// Waits until every request has been served, and gives the first failure.
pub(crate) fn block_until_served(requests: &[Request], deadline: Duration) -> Result<(), ReadError> {
    let start = Instant::now();
    let outcomes: Vec<_> = requests.iter().map(|request| block(request, start, deadline)).collect();
    outcomes.into_iter().collect()
}

fn block(request: &Request, start: Instant, deadline: Duration) -> Result<(), ReadError> {
    let driver = &request.driver;
    let mut is_overdue = false;
    loop {
        let mut state = driver.lock();
        if let Some(outcome) = request.outcome(&state.engine) {
            state.polling.is_stalled = false;
            return outcome;
        }
        if is_overdue {
            state.polling.is_stalled = true;
            let ((submission, passes), is_held_up) = (state.engine.unfinished(), state.engine.is_held_up());
            drop(state);
            if is_held_up {
                driver
                    .shared
                    .note("some finished work's log is missing here: its copy waits behind the unfinished work");
            }
            return Err(ReadError::Deadline { deadline, submission, passes, log: Box::default() });
        }
        // The time may have gone on decoding, or on another device, so there is one more look after it.
        let timeout = deadline.saturating_sub(start.elapsed());
        is_overdue = timeout.is_zero();
        // A fetch that is still wanted waits for an idle queue, and so for every submission.
        let awaited = match state.engine.wants_fetch() {
            true => Some(None),
            false => state.engine.awaited().and_then(|staging| state.objects.submission(staging)).map(Some),
        };
        match awaited {
            Some(submission_index) => {
                drop(state);
                let _polling = driver.in_foreground();
                driver.poll(wgpu::PollType::Wait { submission_index, timeout: Some(timeout) });
            }
            None => {
                driver.progress.wait_for(&mut state, timeout.min(OTHER_THREAD));
                drop(state);
            }
        }
        driver.collect(Submit::WhenIdle);
    }
}

/// The same as [`block_until_served`], on a thread of its own, so that it suits any executor.
pub(crate) async fn until_served(requests: Vec<Request>, deadline: Duration) -> Result<(), ReadError> {
    let (sender, outcome) = futures_channel::oneshot::channel();
    std::thread::spawn(move || {
        sender.send(catch_unwind(AssertUnwindSafe(move || block_until_served(&requests, deadline))))
    });
    outcome.await.expect("the thread sends even a panic").unwrap_or_else(|panic| resume_unwind(panic))
}

/// Collects what is left, for a debugger that is about to end.
pub(crate) fn drain(driver: &Arc<Driver>) {
    let state = driver.lock();
    let (is_stalled, is_abandoned, was_lost) =
        (state.polling.is_stalled, state.polling.is_abandoned, state.engine.is_lost());
    drop(state);
    // A read has already waited the whole deadline for a stalled GPU, and reported it.
    let deadline = match (is_stalled, is_abandoned) {
        (false, _) => driver.shared.options().deadline,
        (true, false) => LAST_WAIT,
        (true, true) => Duration::ZERO,
    };
    let Err(error) = block_until_served(&[Request::new(driver.clone())], deadline) else { return };
    if matches!(error, ReadError::Deadline { .. }) && !std::mem::replace(&mut driver.lock().polling.is_abandoned, true)
    {
        // The last handle to a queue waits for it, with no timeout, when it is dropped.
        std::mem::forget(driver.gpu.queue.clone());
    }
    driver.shared.lock().has_lost_work = true;
    if !is_stalled && !was_lost {
        driver.shared.note(error.to_string());
    }
}

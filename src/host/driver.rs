//! Drives the engine on one wgpu device.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::Waker;
use std::thread::ThreadId;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::adapter;
use super::gpu::{Gpu, Lost, Objects};
use super::shared::Shared;
use crate::compat::wgpu;
use crate::engine::shader::Abilities;
use crate::engine::{DeviceState, EncodedPass, Limits, SubmissionId};

/// One device's [`DeviceState`] behind its lock, with wgpu's objects for it.
///
/// Any thread may call [`collect`](Self::collect), which does whatever can be done without waiting.
/// `wait` has the waiting, and [`Runtime`](super::Runtime) the last read when the device goes.
pub(crate) struct Driver {
    pub gpu: Gpu,
    pub shared: Arc<Shared>,
    pub limits: Limits,
    pub abilities: Abilities,
    /// On a software driver `submit` blocks, with no timeout, until the submission before it has finished.
    submit_blocks: bool,
    /// Counts the pipelines, to name them.
    pub(super) pipelines: AtomicU64,
    /// Counts the submissions that came through [`submit`](Self::submit).
    submissions: AtomicU64,
    state: Mutex<State>,
    /// Signalled when a read has been sent or finished, and when a poll in the background has ended.
    pub(super) progress: Condvar,
    inbox: Arc<Mutex<Inbox>>,
}

pub(super) struct State {
    pub engine: DeviceState,
    pub objects: Objects,
    /// The bytes of our buffers that `shared` has been told of.
    counted_bytes: u64,
    pub polling: Polling,
}

/// Who is polling the device, and how the last wait went. The web has no use for it.
#[derive(Default)]
#[cfg_attr(target_family = "wasm", allow(dead_code))]
pub(super) struct Polling {
    pub last_active_ns: u64,
    /// The polls that run on the program's threads.
    pub foreground: usize,
    pub background: Option<ThreadId>,
    /// Whether the last wait ended at the deadline.
    pub is_stalled: bool,
    /// Whether a drop has already waited in vain.
    pub is_abandoned: bool,
}

/// What wgpu's callbacks have to tell. They only write here, so they are safe to run at any time.
#[derive(Default)]
struct Inbox {
    finished: Vec<(SubmissionId, u64)>,
    /// The tasks that wait for news. Only the web has any.
    wakers: Vec<Waker>,
}

/// Lets the tasks that wait on a device see that it has gone.
impl Drop for Inbox {
    fn drop(&mut self) {
        self.wakers.drain(..).for_each(Waker::wake);
    }
}

fn wake(inbox: &Mutex<Inbox>) {
    let wakers = std::mem::take(&mut inbox.lock().wakers);
    wakers.into_iter().for_each(Waker::wake);
}

/// When our own submissions may go to a queue whose `submit` blocks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Submit {
    WhenIdle,
    /// The program is about to submit, and so would wait as long itself.
    Now,
}

/// An encoded pass that has not been submitted. Dropping it gives back its slots and queries.
pub(crate) struct PendingPass {
    pub(super) driver: Arc<Driver>,
    pub(super) pass: Option<EncodedPass>,
}

impl Drop for PendingPass {
    fn drop(&mut self) {
        if let Some(pass) = &self.pass {
            self.driver.lock().engine.discard(pass);
        }
    }
}

impl Driver {
    /// `best_limits` are those that the device could have been given.
    pub(super) fn new(shared: Arc<Shared>, gpu: Gpu, best_limits: &wgpu::Limits) -> Arc<Self> {
        let info = gpu.device.adapter_info();
        let (facts, description) = (adapter::facts(&info, &gpu, best_limits), adapter::describe(&info, &gpu.device));
        if let Some(warning) = adapter::loop_cap_warning(&description) {
            shared.note(warning);
        }
        shared.lock().engine.adapter = Some(Arc::new(description));
        let engine = DeviceState::new(facts, &shared.options());
        Arc::new(Self {
            limits: facts.limits,
            abilities: adapter::abilities(&gpu.device),
            submit_blocks: info.device_type == wgpu::DeviceType::Cpu && cfg!(not(target_family = "wasm")),
            pipelines: 0.into(),
            submissions: 0.into(),
            state: Mutex::new(State {
                engine,
                objects: Objects::default(),
                counted_bytes: 0,
                polling: Polling::default(),
            }),
            progress: Condvar::new(),
            inbox: Arc::default(),
            gpu,
            shared,
        })
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Calls the engine, runs the operations that it asks for, and gives `then` the objects that they made.
    ///
    /// The operations run under the lock: no other thread may be given a slot before it has been written.
    pub(super) fn drive<T, R>(
        &self,
        call: impl FnOnce(&mut DeviceState) -> T,
        then: impl FnOnce(T, &mut Objects) -> R,
    ) -> R {
        let mut state = self.lock();
        let result = call(&mut state.engine);
        let ops = state.engine.take_ops();
        if ops.is_empty() {
            return then(result, &mut state.objects);
        }
        let _quiet = self.gpu.quiet();
        ops.into_iter().for_each(|op| state.objects.run(&self.gpu, op));
        let result = then(result, &mut state.objects);
        let bytes = state.engine.buffer_bytes();
        let before = std::mem::replace(&mut state.counted_bytes, bytes);
        drop(state);
        if bytes != before {
            let total = &mut self.shared.lock().engine.memory.debugger_bytes;
            *total = total.wrapping_add(bytes).wrapping_sub(before);
        }
        result
    }

    /// Runs `forward`, which submits the `passes`, and then starts to read what they log. It gets the
    /// submission's number.
    pub fn submit<R>(&self, passes: Vec<PendingPass>, forward: impl FnOnce(u64) -> R) -> R {
        // A fetch for an earlier submission should not queue up behind this one.
        self.collect(Submit::Now);
        let number = self.submissions.fetch_add(1, Relaxed);
        let queued = self.announce(passes, Some(number));
        let result = forward(number);
        drop(queued);
        self.lock().engine.want_logs();
        self.collect(Submit::WhenIdle);
        result
    }

    /// Tells the engine of a submission. Drop the result once the queue has it.
    ///
    /// That is a guard because wgpu's default error handler panics, which must not leave the passes half submitted.
    pub(super) fn announce(&self, passes: Vec<PendingPass>, number: Option<u64>) -> Option<impl Sized> {
        struct Announced<'a>(&'a Driver, SubmissionId);
        impl Drop for Announced<'_> {
            fn drop(&mut self) {
                let Self(driver, id) = *self;
                let (inbox, start) = (driver.inbox.clone(), driver.shared.start());
                driver.gpu.queue.on_submitted_work_done(move || {
                    inbox.lock().finished.push((id, start.elapsed().as_nanos() as u64));
                    if cfg!(target_family = "wasm") {
                        wake(&inbox);
                    }
                });
                driver.lock().engine.queued(id);
            }
        }

        // A pass of another device is wgpu's to refuse.
        let take_ours = |mut pending: PendingPass| pending.pass.take_if(|_| std::ptr::eq(&*pending.driver, self));
        let passes: Vec<_> = passes.into_iter().filter_map(take_ours).collect();
        if passes.is_empty() {
            return None;
        }
        let first_pass = self.shared.lock().engine.number_passes(passes.len());
        let id = self.lock().engine.submit(passes, first_pass, number, self.shared.now_ns());
        Some(Announced(self, id))
    }

    /// Does all that can be done without waiting: sends the fetches that are due, and decodes those that are back.
    pub(super) fn collect(&self, submit: Submit) {
        let mut may_submit = submit == Submit::Now || !self.submit_blocks;
        loop {
            let mut state = self.lock();
            state.polling.last_active_ns = self.shared.now_ns();
            let State { engine, objects, .. } = &mut *state;
            self.inbox.lock().finished.drain(..).for_each(|(id, at_ns)| engine.finished(id, at_ns));
            let mut is_lost = false;
            let arrival = engine.receive(|staging| objects.mapped(staging).map_err(|Lost| is_lost = true).ok()?);
            if is_lost {
                engine.lose();
            }
            let wants_fetch = engine.wants_fetch();
            drop(state);

            if let Some(arrival) = arrival {
                let (batch, receipt) = arrival.decode(self.shared.now_ns());
                let overflow = self.shared.receive(batch);
                self.drive(|engine| engine.finish(receipt), |(), _| {});
                self.progress.notify_all();
                self.shared.show_overflow(&overflow);
            } else if !wants_fetch {
                return;
            } else if may_submit {
                self.send_fetch();
                may_submit = submit == Submit::Now || !self.submit_blocks;
            } else if self.is_busy() {
                return;
            } else {
                may_submit = true;
            }
        }
    }

    fn send_fetch(&self) {
        let encode = |fetch: Option<_>, objects: &mut Objects| {
            let _quiet = self.gpu.quiet();
            fetch.map(|fetch| objects.encode(&self.gpu, fetch))
        };
        if let Some(fetch) = self.drive(DeviceState::next_fetch, encode) {
            let inbox = self.inbox.clone();
            fetch.submit(&self.gpu, move || wake(&inbox));
            self.progress.notify_all();
        }
    }

    /// Runs a call of the program's that waits for the device, such as `poll`, and then collects.
    pub fn program_poll<R>(&self, forward: impl FnOnce() -> R) -> R {
        let polling = self.in_foreground();
        let result = forward();
        drop(polling);
        self.collect(Submit::WhenIdle);
        result
    }

    /// Keeps the background thread from polling until the result is dropped.
    ///
    /// A program may count on its callbacks having run when its `poll` returns, so they must not be
    /// running in the background just then.
    pub(super) fn in_foreground(&self) -> impl Sized {
        struct Foreground<'a>(&'a Driver);
        impl Drop for Foreground<'_> {
            fn drop(&mut self) {
                self.0.lock().polling.foreground -= 1;
            }
        }
        let mut state = self.lock();
        state.polling.foreground += 1;
        while state.polling.background.is_some_and(|thread| thread != std::thread::current().id()) {
            self.progress.wait(&mut state);
        }
        Foreground(self)
    }

    /// Runs the callbacks that are due, and says whether any submission is unfinished.
    pub(super) fn is_busy(&self) -> bool {
        let _polling = self.in_foreground();
        self.poll(wgpu::PollType::Poll).is_some_and(|status| !status.is_queue_empty())
    }

    /// Gives `None` at a timeout, and for a lost device.
    pub(super) fn poll(&self, how: wgpu::PollType) -> Option<wgpu::PollStatus> {
        use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
        if self.lock().engine.is_lost() {
            return None;
        }
        // wgpu panics when it meets a lost device here. Any other panic is from the program's callbacks.
        catch_unwind(AssertUnwindSafe(|| self.gpu.device.poll(how).ok())).unwrap_or_else(|panic| {
            match panic.downcast_ref::<String>() {
                Some(message) if message.contains("Error in Device::poll") => self.lock().engine.lose(),
                _ => resume_unwind(panic),
            }
            None
        })
    }

    /// Has `waker` woken when a submission next finishes, or a fetch arrives.
    #[cfg(target_family = "wasm")]
    pub(super) fn wake_on_news(&self, waker: &Waker) {
        self.inbox.lock().wakers.push(waker.clone());
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let total = &mut self.shared.lock().engine.memory.debugger_bytes;
        *total = total.wrapping_sub(self.state.get_mut().counted_bytes);
    }
}

impl std::fmt::Debug for Driver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Driver").field("device", &self.gpu.device).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for PendingPass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PendingPass").finish_non_exhaustive()
    }
}

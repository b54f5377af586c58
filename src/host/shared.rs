//! What a debugger's devices share, and how each log gets to somebody: a read, a callback or the console.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::{Condvar, Mutex, MutexGuard};
use web_time::Instant;

use super::console;
use super::error::PipelineError;
use crate::compat::wgpu;
use crate::engine::{Batch, Echo, EchoLimit, SessionState, Summary};
use crate::options::{OptionError, Options};
use crate::profile::{AllocatorReport, MemoryTotals};
use crate::record::Log;

/// How long a program has for its first read, before it is taken to be one that never reads.
/// The web has no timer to come back with.
const GRACE_NS: u64 = if cfg!(target_family = "wasm") { 0 } else { 1_000_000_000 };

/// The allocator lists every allocation for its report, which is too slow for every frame.
const ALLOCATOR_REPORT_NS: u64 = 250_000_000;

type Callback<T> = Arc<dyn Fn(&T) + Send + Sync>;
/// Gives the label and the text to use for a module's text, if they are to be others.
pub(crate) type ShaderHook = Arc<dyn Fn(&str) -> Option<(String, String)> + Send + Sync>;

/// How much a debugger says without being asked.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// It prints logs for as long as the program has never read.
    Echoes,
    /// It prints what is unread at the end, and says so if it saw no pass.
    Usual,
    /// It prints only what is unread at the end. The caller has taken charge.
    Exact,
}

/// How old the allocator's report may be.
#[derive(Clone, Copy)]
pub(super) enum Freshness {
    Recent,
    /// Recent, and with nothing allocated or freed since, as far as we know. It is for a read that waited.
    Unchanged,
    Now,
}

/// One debugger's [`SessionState`] behind its lock, with the clock and the program's callbacks.
///
/// Every device's [`Driver`](super::Driver) holds it, and hands it batches. It knows no driver.
pub(crate) struct Shared {
    pub manner: Manner,
    start: Instant,
    state: Mutex<State>,
    /// Signalled when `deliverer` is cleared.
    delivered: Condvar,
    /// What the console has been shown. No other lock is taken while this one is held.
    echo_limit: Mutex<EchoLimit>,
}

pub(crate) struct State {
    pub engine: SessionState,
    /// The first shader that had to run without the log.
    pub uninstrumented: Option<PipelineError>,
    /// A mistake in `WGSL_DBG` that no read has reported yet.
    pub bad_setting: Option<OptionError>,
    /// How many handles the program has that can read, not counting clones.
    pub(super) sessions: usize,
    /// Whether the last read of some device failed, so that failures may be missing.
    pub(super) has_lost_work: bool,
    pub on_shader: Option<ShaderHook>,
    pub(super) on_log: Option<Callback<Log>>,
    pub(super) on_frame: Option<Callback<Summary>>,
    pub(super) history: VecDeque<Log>,
    pub(super) history_length: usize,
    /// The devices whose allocators to ask.
    pub(super) devices: Vec<wgpu::Device>,
    /// When they were last asked, and the totals then.
    allocators_asked: Option<(u64, MemoryTotals)>,
    /// The thread that is handing logs out. Others leave it to that one, so that logs keep their order.
    deliverer: Option<ThreadId>,
}

impl Shared {
    pub(super) fn new(options: Options, manner: Manner) -> Arc<Self> {
        let echoes = manner == Manner::Echoes || cfg!(target_family = "wasm");
        let state = State {
            engine: SessionState::new(
                options,
                if echoes { Echo::UntilRead { grace_ns: GRACE_NS } } else { Echo::Never },
            ),
            uninstrumented: None,
            bad_setting: None,
            sessions: 0,
            has_lost_work: false,
            on_shader: None,
            on_log: None,
            on_frame: None,
            history: VecDeque::new(),
            history_length: 0,
            devices: Vec::new(),
            allocators_asked: None,
            deliverer: None,
        };
        Arc::new(Self {
            manner,
            start: Instant::now(),
            state: Mutex::new(state),
            delivered: Condvar::new(),
            echo_limit: Mutex::default(),
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// The moment from which [`now_ns`](Self::now_ns) counts.
    pub fn start(&self) -> Instant {
        self.start
    }

    pub fn now_ns(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }

    pub fn options(&self) -> Arc<Options> {
        self.lock().engine.options().clone()
    }

    /// Says something once, as a note on the next log.
    pub fn note(&self, note: impl Into<String>) {
        self.lock().engine.note(note.into(), self.now_ns());
    }

    /// Says, once, that a shader runs as it would without us.
    pub fn note_uninstrumented(&self, shader: &str, cause: impl std::fmt::Display) {
        let error = PipelineError::Uninstrumented { shader: shader.into(), cause: cause.to_string() };
        self.note(error.to_string());
        self.lock().uninstrumented.get_or_insert(error);
    }

    /// Says at once that `WGSL_DBG` is wrong, and has the next read fail with it.
    pub fn refuse_setting(&self, error: OptionError) {
        console::complain(format!("WGSL_DBG: {error}"));
        self.lock().bad_setting = Some(error);
    }

    /// Keeps a batch. The caller must show the result with [`show_overflow`](Self::show_overflow).
    #[must_use]
    pub(super) fn receive(&self, batch: Batch) -> Vec<Log> {
        let engine = &mut self.lock().engine;
        engine.receive(batch, self.now_ns());
        engine.take_overflow()
    }

    pub(super) fn show_overflow(&self, overflow: &[Log]) {
        for log in overflow {
            let callback = self.lock().on_log.clone();
            callback.map_or_else(|| self.echo(log), |callback| callback(log));
        }
    }

    /// Prints as much of a log as leaves the console readable.
    pub(super) fn echo(&self, log: &Log) {
        let abridged = self.echo_limit.lock().abridge(log);
        console::show(&abridged);
    }

    /// Says what the echo has left out since it last said so.
    pub(super) fn finish_echo(&self) {
        let notes = self.echo_limit.lock().finish();
        console::show(&notes);
    }

    /// All that is unread, after the callback has seen it.
    pub(super) fn take_log(&self, freshness: Freshness) -> Log {
        let mut state = self.lock_with_allocator_report(freshness);
        let log = state.engine.take_log(matches!(freshness, Freshness::Unchanged), self.now_ns());
        if log.is_empty() && log.passes().is_empty() {
            return log;
        }
        if state.history_length > 0 {
            let excess = (state.history.len() + 1).saturating_sub(state.history_length);
            state.history.drain(..excess);
            state.history.push_back(log.clone());
        }
        let callback = state.on_log.clone();
        drop(state);
        if let Some(callback) = callback {
            callback(&log);
        }
        log
    }

    /// The state, with the sum of the allocators' reports in it if each device has one.
    pub(super) fn lock_with_allocator_report(&self, freshness: Freshness) -> MutexGuard<'_, State> {
        let (mut state, now_ns) = (self.lock(), self.now_ns());
        let totals = state.engine.memory.totals();
        let is_fresh = state.allocators_asked.is_some_and(|(at_ns, totals_then)| {
            let is_recent = now_ns.saturating_sub(at_ns) < ALLOCATOR_REPORT_NS;
            match freshness {
                Freshness::Recent => is_recent,
                Freshness::Unchanged => is_recent && totals_then == totals,
                Freshness::Now => false,
            }
        });
        if !is_fresh {
            let devices = state.devices.clone();
            let report = MutexGuard::unlocked(&mut state, move || allocator_report(&devices));
            (state.engine.memory.allocator, state.allocators_asked) = (report, Some((now_ns, totals)));
        }
        state
    }

    /// Hands unread logs to the callback, or prints those that nobody is going to read.
    ///
    /// If another thread is at it, or this call comes from the callback, they wait for the next call.
    pub(super) fn deliver(&self) {
        /// Clears `deliverer`, even if the callback panics.
        struct Delivering<'a>(&'a Shared);
        impl Drop for Delivering<'_> {
            fn drop(&mut self) {
                self.0.lock().deliverer = None;
                self.0.delivered.notify_all();
            }
        }

        let mut state = self.lock();
        if state.deliverer.is_some() || !state.engine.has_unread() {
            return;
        }
        let (has_callback, is_last) = (state.on_log.is_some(), state.sessions == 0);
        let echo = if has_callback { None } else { state.engine.take_echo(is_last, self.now_ns()) };
        if has_callback || echo.is_some() {
            state.deliverer = Some(thread::current().id());
            drop(state);
            let _delivering = Delivering(self);
            match echo {
                Some(log) => self.echo(&log),
                None => _ = self.take_log(Freshness::Recent),
            }
        }
    }

    /// Waits until no other thread is in [`deliver`](Self::deliver), or `timeout` has passed.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn await_deliverer(&self, timeout: std::time::Duration) {
        let is_other = |state: &mut State| state.deliverer.is_some_and(|id| id != thread::current().id());
        self.delivered.wait_while_for(&mut self.lock(), is_other, timeout);
    }
}

fn allocator_report(devices: &[wgpu::Device]) -> Option<AllocatorReport> {
    devices.first()?;
    devices.iter().try_fold(AllocatorReport::default(), |sum, device| {
        let report = device.generate_allocator_report()?;
        Some(AllocatorReport {
            allocations: sum.allocations + report.allocations.len() as u64,
            allocated_bytes: sum.allocated_bytes + report.total_allocated_bytes,
            reserved_bytes: sum.reserved_bytes + report.total_reserved_bytes,
        })
    })
}

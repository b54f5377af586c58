//! A debugger as a whole: what is done to all of its devices at once.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::driver::{Driver, Submit};
use super::shared::{Manner, Shared};
use super::wait;
use crate::options::OnFailure;

/// A debugger's shared state and its devices. Holding one does not keep the debugger from ending;
/// a [`ContextGuard`](super::ContextGuard) does.
pub(crate) struct Context {
    pub shared: Arc<Shared>,
    pub(super) drivers: Mutex<Vec<Weak<Driver>>>,
    /// Held while the report files are written, so that an older report cannot replace a newer one.
    #[cfg(not(target_family = "wasm"))]
    report_files: Mutex<()>,
}

impl Context {
    pub(super) fn new(shared: Arc<Shared>) -> Arc<Self> {
        Arc::new(Self {
            shared,
            drivers: Mutex::default(),
            #[cfg(not(target_family = "wasm"))]
            report_files: Mutex::default(),
        })
    }

    pub(super) fn drivers(&self) -> Vec<Arc<Driver>> {
        self.drivers.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// Ends a frame, and fetches what its passes logged.
    pub fn end_frame(&self) {
        let (mut state, now_ns) = (self.shared.lock(), self.shared.now_ns());
        if state.engine.is_detached() {
            return;
        }
        state.engine.end_frame(now_ns);
        let (frame, subscriber) = (state.engine.frame(), state.on_frame.clone());
        drop(state);
        for driver in self.drivers() {
            driver.lock().engine.want_at_frame_end(frame, now_ns);
            driver.collect(Submit::WhenIdle);
        }
        if let Some(subscriber) = subscriber {
            let summary = self.shared.lock().engine.summary();
            subscriber(&summary);
        }
    }

    /// The same as [`Driver::program_poll`], for a call that polls every device.
    pub fn program_poll<R>(&self, forward: impl FnOnce() -> R) -> R {
        let drivers = self.drivers();
        let polling: Vec<_> = drivers.iter().map(|driver| driver.in_foreground()).collect();
        let result = forward();
        drop(polling);
        drivers.iter().for_each(|driver| driver.collect(Submit::WhenIdle));
        result
    }

    /// Collects all that has been submitted, within the deadline.
    pub(super) fn drain(&self) {
        self.drivers().iter().for_each(wait::drain);
    }

    /// Nothing more can come. Says whether the process is to exit with a failing status.
    pub(super) fn end(&self) -> bool {
        let mut state = self.shared.lock();
        if self.shared.manner != Manner::Exact {
            state.engine.end(self.shared.now_ns());
        }
        let has_failed = state.engine.has_failed() || state.has_lost_work;
        has_failed && state.engine.options().on_failure == OnFailure::Exit
    }

    /// Sends out all that is unread, and brings the reports up to date.
    pub(super) fn flush(&self) {
        #[cfg(not(target_family = "wasm"))]
        self.shared.await_deliverer(self.shared.options().deadline);
        self.shared.deliver();
        #[cfg(not(target_family = "wasm"))]
        self.refresh_reports();
    }
}

#[cfg(not(target_family = "wasm"))]
impl Context {
    /// Writes the reports if they are out of date, and says once if that fails.
    pub(super) fn refresh_reports(&self) {
        if let Err(error) = self.write_reports(true)
            && self.shared.lock().engine.is_news(&error.to_string())
        {
            super::console::complain(error.to_string());
        }
    }

    /// Writes every `report` file that can be written, and gives the first error.
    pub(super) fn write_reports(&self, only_if_stale: bool) -> std::io::Result<()> {
        let files = self.shared.options().reports();
        if files.is_empty() {
            return Ok(());
        }
        let _writing = self.report_files.lock();
        if only_if_stale && !self.shared.lock().engine.is_report_stale() {
            return Ok(());
        }
        let log =
            self.shared.lock_with_allocator_report(super::shared::Freshness::Now).engine.report(self.shared.now_ns());
        let outcomes: Vec<_> = files.iter().map(|file| crate::report::save(&log, file)).collect();
        outcomes.into_iter().collect()
    }
}

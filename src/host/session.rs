//! The methods that a [`Debugger`](super::Debugger) and an attached program share.

use std::sync::Arc;

use super::console;
use super::error::ReadError;
use super::runtime::ContextGuard;
use super::shared::{Freshness, Shared};
use super::wait::{self, Request};
use crate::engine::Summary;
use crate::options::{OptionError, Options};
use crate::profile::Memory;
use crate::record::{Filter, Log};

/// Reads logs, changes settings, and gives timing and memory.
///
/// Each record is read once. Clones share all state. When the last one is dropped it waits for the
/// GPU, up to the deadline, prints the unread records to stderr, and writes the `report` files.
#[derive(Clone)]
pub struct Session(Arc<SessionGuard>);

/// Lives for as long as a session or any of its clones does.
struct SessionGuard(Arc<ContextGuard>);

impl Session {
    pub(crate) fn new(guard: Arc<ContextGuard>) -> Self {
        guard.shared().lock().sessions += 1;
        Self(Arc::new(SessionGuard(guard)))
    }

    pub(crate) fn guard(&self) -> &Arc<ContextGuard> {
        &self.0.0
    }

    fn shared(&self) -> &Shared {
        self.guard().shared()
    }

    /// Waits for all submitted passes, and gives what they logged since the last read.
    ///
    /// It waits no longer than the `deadline` setting. The web cannot wait, and so has only
    /// [`read_async`](Self::read_async) and [`poll`](Self::poll).
    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self) -> Result<Log, ReadError> {
        self.conclude(
            wait::block_until_served(&self.request()?, self.shared().options().deadline),
            Freshness::Unchanged,
        )
    }

    /// The same as `read`, without blocking. It needs nobody to poll the device.
    ///
    /// If the future is dropped, its records stay for the next read.
    pub async fn read_async(&self) -> Result<Log, ReadError> {
        self.conclude(wait::until_served(self.request()?, self.shared().options().deadline).await, Freshness::Unchanged)
    }

    /// Gives what has arrived, and starts to fetch what is new. It never waits, so it suits a frame
    /// loop, where records come a frame or two late.
    pub fn poll(&self) -> Result<Log, ReadError> {
        self.begin_read()?;
        let (frame, drivers) = (self.shared().lock().engine.frame(), self.guard().context.drivers());
        let outcomes: Vec<_> = drivers.iter().map(|driver| wait::poll_once(driver, frame)).collect();
        self.conclude(outcomes.into_iter().collect(), Freshness::Recent)
    }

    fn begin_read(&self) -> Result<(), ReadError> {
        let mut state = self.shared().lock();
        state.engine.stop_echo();
        state.bad_setting.take().map_or(Ok(()), |error| Err(ReadError::Settings(error)))
    }

    fn request(&self) -> Result<Vec<Request>, ReadError> {
        self.begin_read()?;
        Ok(self.guard().context.drivers().into_iter().map(Request::new).collect())
    }

    fn conclude(&self, outcome: Result<(), ReadError>, freshness: Freshness) -> Result<Log, ReadError> {
        let log = self.shared().take_log(freshness);
        match outcome {
            Ok(()) => Ok(log),
            Err(error) => Err(error.with_log(log)),
        }
    }

    /// Has `callback` called with every log, in place of any earlier callback.
    ///
    /// It sees what each read returns. What arrives between reads goes to it alone: at the end of a
    /// frame, at drop, and under `attach` from a thread of the debugger's. It may call any method here.
    pub fn on_log(&self, callback: impl Fn(&Log) + Send + Sync + 'static) {
        // The earlier one is dropped after the lock, since it may own objects of ours.
        let _earlier = self.shared().lock().on_log.replace(Arc::new(callback));
    }

    /// Sends every line to the `log` crate at its level, with the target `wgsl_dbg`, by way of
    /// [`on_log`](Self::on_log).
    pub fn forward_to_log(&self) {
        self.on_log(console::forward);
    }

    /// Keeps the latest `reads` logs for [`history`](Self::history), leaving out those with nothing
    /// in them. By default none are kept.
    pub fn keep_history(&self, reads: usize) {
        let mut state = self.shared().lock();
        let excess = state.history.len().saturating_sub(reads);
        state.history.drain(..excess);
        state.history_length = reads;
    }

    /// The logs that were kept, oldest first.
    pub fn history(&self) -> Vec<Log> {
        self.shared().lock().history.iter().cloned().collect()
    }

    /// The settings as they are now.
    pub fn options(&self) -> Options {
        Options::clone(&self.shared().options())
    }

    /// Changes one setting. Filters apply to the passes begun afterwards, and keys that add code to the
    /// shader modules made afterwards; `docs/settings.md` has the list.
    pub fn set(&self, key: &str, value: &str) -> Result<(), OptionError> {
        let engine = &mut self.shared().lock().engine;
        let mut options = Options::clone(engine.options());
        options.set(key, value)?;
        engine.set_options(options);
        Ok(())
    }

    /// Chooses who prints in the passes begun afterwards. `Filter::default()` is everyone.
    pub fn set_filter(&self, filter: Filter) {
        let engine = &mut self.shared().lock().engine;
        if engine.options().filter != filter {
            engine.set_options(Options { filter, ..Options::clone(engine.options()) });
        }
    }

    /// Ends a frame, for the frame times and the search for leaks. Under `attach`, `present` does.
    pub fn end_frame(&self) {
        self.guard().context.end_frame();
        self.shared().deliver();
    }

    /// Frame times, pass times and memory totals.
    pub fn summary(&self) -> Summary {
        self.shared().lock().engine.summary()
    }

    /// Has `subscriber` called at the end of every frame, in place of any earlier one.
    pub fn on_frame(&self, subscriber: impl Fn(&Summary) + Send + Sync + 'static) {
        let _earlier = self.shared().lock().on_frame.replace(Arc::new(subscriber));
    }

    /// Every tracked buffer and texture that is alive now.
    pub fn memory(&self) -> Arc<Memory> {
        self.shared().lock_with_allocator_report(Freshness::Now).engine.memory.listing()
    }

    /// Writes the file of each `report` setting now, with all that has arrived.
    #[cfg(not(target_family = "wasm"))]
    pub fn save_report(&self) -> std::io::Result<()> {
        self.guard().context.write_reports(false)
    }
}

impl Drop for SessionGuard {
    fn drop(&mut self) {
        let context = &self.0.context;
        if context.shared.lock().sessions == 1 {
            context.drain();
        }
        let mut state = context.shared.lock();
        state.sessions -= 1;
        let was_last = state.sessions == 0;
        drop(state);
        if was_last {
            context.flush();
        }
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("options", &self.options()).finish_non_exhaustive()
    }
}

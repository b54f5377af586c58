//! The methods that a [`Debugger`](super::Debugger) and an attached program share.

use std::convert::Infallible;
use std::sync::Arc;

use super::ReadError;
use super::hub::{Freshness, Hub, Summary};
use super::outbox::console;
use super::wait::{self, Request};
use crate::profile::Memory;
use crate::{Filter, Log, OptionError, Options};

/// Reads logs, changes settings, and gives timing and memory.
///
/// Each record is read once. Clones share all state. When the last one is dropped it waits for the
/// GPU, up to the deadline, prints the unread records to stderr, and writes the `report` file.
#[derive(Clone, Debug)]
pub struct Session(pub(super) Arc<Handle>);

/// Lives for as long as the program can read.
#[derive(Debug)]
pub(super) struct Handle(pub Arc<Hub>);

impl Session {
    /// For a program that may never read, and should see its messages all the same.
    pub(crate) fn attached(options: Options) -> Self {
        let hub = Hub::new(options, true);
        let session = hub.session();
        #[cfg(not(target_family = "wasm"))]
        hub.deliver_in_background();
        session
    }

    pub(crate) fn hub(&self) -> &Arc<Hub> {
        &self.0.0
    }

    /// Waits for all submitted passes, and gives what they logged since the last read.
    ///
    /// It waits no longer than the `deadline` setting. The web cannot wait, and so has only
    /// [`read_async`](Self::read_async) and [`poll`](Self::poll).
    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self) -> Result<Log, ReadError> {
        let outcome = wait::block_until_served(&self.request()?, self.hub().options().deadline);
        self.conclude(outcome, Freshness::Unchanged)
    }

    /// The same as `read`, without blocking. It needs nobody to poll the device.
    ///
    /// If the future is dropped, its records stay for the next read.
    pub async fn read_async(&self) -> Result<Log, ReadError> {
        let outcome = wait::until_served(self.request()?, self.hub().options().deadline).await;
        self.conclude(outcome, Freshness::Unchanged)
    }

    /// Gives what has arrived, and starts to fetch what is new. It never waits, so it suits a frame
    /// loop, where records come a frame or two late.
    pub fn poll(&self) -> Result<Log, ReadError> {
        self.begin_read()?;
        let outcomes: Vec<_> = self.hub().devices().iter().map(wait::glance).collect();
        self.conclude(outcomes.into_iter().collect(), Freshness::Recent)
    }

    fn begin_read(&self) -> Result<(), ReadError> {
        self.hub().delivery.begin_read().map_or(Ok(()), |error| Err(ReadError::Settings(error)))
    }

    fn request(&self) -> Result<Vec<Request>, ReadError> {
        self.begin_read()?;
        Ok(self.hub().devices().into_iter().map(Request::new).collect())
    }

    fn conclude(&self, outcome: Result<(), ReadError>, freshness: Freshness) -> Result<Log, ReadError> {
        let log = self.hub().take_log(freshness);
        match outcome {
            Ok(()) => Ok(log),
            Err(error) => Err(error.with_log(log)),
        }
    }

    /// Has `callback` called with every log, in place of any earlier callback.
    ///
    /// It sees what each read returns. What arrives between reads goes to it alone: at the end of a
    /// frame, at drop, and under `attach` from a thread of the debugger's.
    pub fn on_log(&self, callback: impl Fn(&Log) + Send + Sync + 'static) {
        self.hub().delivery.set_callback(Arc::new(callback));
    }

    /// Sends every line to the `log` crate at its level, with the target `wgsl_dbg`, by way of
    /// [`on_log`](Self::on_log).
    pub fn forward_to_log(&self) {
        self.on_log(console::forward);
    }

    /// Keeps the latest `reads` logs for [`history`](Self::history), leaving out those with nothing
    /// in them. By default none are kept.
    pub fn keep_history(&self, reads: usize) {
        self.hub().delivery.keep_history(reads);
    }

    /// The logs that were kept, oldest first.
    pub fn history(&self) -> Vec<Log> {
        self.hub().delivery.history()
    }

    /// The settings as they are now.
    pub fn options(&self) -> Options {
        Options::clone(&self.hub().options())
    }

    /// Changes one setting.
    ///
    /// The filters, `level`, `shader` and `log_size` apply to passes begun afterwards, with no new
    /// pipeline, but cannot bring back a print that `level` or `shader` left out of its module. Keys
    /// that add code, such as `check`, apply to shader modules made afterwards.
    pub fn set(&self, key: &str, value: &str) -> Result<(), OptionError> {
        self.hub().change_options(|options| options.set(key, value))
    }

    /// Chooses who prints in the passes begun afterwards. `Filter::default()` is everyone.
    pub fn set_filter(&self, filter: Filter) {
        if self.hub().options().filter != filter {
            let Ok(()) = self.hub().change_options(|options| {
                options.filter = filter;
                Ok::<_, Infallible>(())
            });
        }
    }

    /// Ends a frame, for the frame times and the search for leaks. Under `attach`, `present` does.
    pub fn end_frame(&self) {
        self.hub().end_frame();
        self.hub().deliver();
    }

    /// Frame times, pass times and memory totals.
    pub fn summary(&self) -> Summary {
        self.hub().summary()
    }

    /// Has `subscriber` called at the end of every frame, in place of any earlier one.
    pub fn on_frame(&self, subscriber: impl Fn(&Summary) + Send + Sync + 'static) {
        self.hub().subscribe(Arc::new(subscriber));
    }

    /// Every tracked buffer and texture that is alive now.
    pub fn memory(&self) -> Arc<Memory> {
        self.hub().memory(Freshness::Now)
    }

    /// Writes the `report` file now, if that setting names one, with all that has arrived.
    #[cfg(not(target_family = "wasm"))]
    pub fn save_report(&self) -> std::io::Result<()> {
        self.hub().save_report()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.devices().iter().for_each(wait::drain);
        self.0.close();
    }
}

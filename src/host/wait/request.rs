//! The two ways to ask a device for its logs.

use std::sync::Arc;

use crate::engine::{DeviceState, Ticket};
use crate::host::driver::{Driver, Submit};
use crate::host::error::ReadError;

/// A request for all that has been submitted to one device so far.
pub(crate) struct Request {
    pub(super) driver: Arc<Driver>,
    ticket: Ticket,
}

impl Request {
    pub fn new(driver: Arc<Driver>) -> Self {
        let ticket = driver.lock().engine.request();
        driver.collect(Submit::WhenIdle);
        Self { driver, ticket }
    }

    /// `None` while it has yet to be served.
    pub(super) fn outcome(&self, engine: &DeviceState) -> Option<Result<(), ReadError>> {
        (engine.is_lost() || engine.has_served(self.ticket)).then(|| check(engine))
    }
}

/// Collects what has arrived, and asks for what is new.
pub(crate) fn poll_once(driver: &Driver, frame: u64) -> Result<(), ReadError> {
    let mut state = driver.lock();
    state.engine.want_at_poll(frame, driver.shared.now_ns());
    let has_work = state.engine.wants_fetch() || state.engine.awaited().is_some();
    drop(state);
    if has_work {
        // For the callbacks that it runs.
        driver.is_busy();
    }
    driver.collect(Submit::WhenIdle);
    check(&driver.lock().engine)
}

fn check(engine: &DeviceState) -> Result<(), ReadError> {
    if engine.is_lost() { Err(ReadError::DeviceLost { log: Box::default() }) } else { Ok(()) }
}

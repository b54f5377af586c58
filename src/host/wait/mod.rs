//! Waiting for the GPU: on a thread natively, and on the event loop on the web.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
pub(super) use native::*;
#[cfg(target_family = "wasm")]
pub(super) use web::*;

use std::sync::Arc;

use super::ReadError;
use super::runtime::Core;

/// A request for all that has been submitted to one device so far.
pub(super) struct Request {
    core: Arc<Core>,
    ticket: u64,
}

impl Request {
    pub fn new(core: Arc<Core>) -> Self {
        let ticket = core.collector.request();
        core.pump();
        Self { core, ticket }
    }

    fn outcome(&self) -> Option<Result<(), ReadError>> {
        match check(&self.core) {
            Ok(()) => self.core.collector.has_served(self.ticket).then_some(Ok(())),
            lost => Some(lost),
        }
    }
}

/// Collects what has arrived, and asks for what is new.
pub(super) fn glance(core: &Arc<Core>) -> Result<(), ReadError> {
    core.collector.nudge_for_poll(core);
    if core.collector.has_work() {
        // For the callbacks that it runs.
        is_busy(core);
    }
    core.pump();
    check(core)
}

fn check(core: &Core) -> Result<(), ReadError> {
    if core.collector.is_lost() { Err(ReadError::DeviceLost { log: Box::default() }) } else { Ok(()) }
}

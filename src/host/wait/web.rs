//! On the web nothing can block, and callbacks run by themselves.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::Request;
use crate::host::ReadError;
use crate::host::runtime::Core;
use crate::host::timing::Clock;

#[derive(Default)]
pub(crate) struct State {}

impl State {
    pub fn touch(&self, _: Clock) {}

    pub fn as_program(&self) -> impl Sized {}
}

/// It cannot be known, and nothing here blocks on a busy queue.
pub(crate) fn is_busy(_: &Core) -> bool {
    false
}

/// There is no deadline: the browser has its own, and loses the device at it.
pub(in crate::host) async fn until_served(requests: Vec<Request>, _: Duration) -> Result<(), ReadError> {
    for request in requests {
        let served = std::future::poll_fn(|context| {
            request.core.pump();
            request.outcome().map(Poll::Ready).unwrap_or_else(|| {
                request.core.events.wake_later(context.waker());
                Poll::Pending
            })
        });
        served.await?;
    }
    Ok(())
}

/// Has what is left sent to the console when it arrives.
pub(crate) fn drain(core: &Arc<Core>) {
    Request::new(core.clone());
}

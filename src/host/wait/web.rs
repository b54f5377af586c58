//! On the web nothing can block, and callbacks run by themselves.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use wasm_bindgen_futures::spawn_local;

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
    let (request, hub) = (Request::new(core.clone()), core.hub.clone());
    spawn_local(async move {
        if let Err(error) = until_served(vec![request], Duration::MAX).await {
            hub.note(error.to_string());
        }
        hub.deliver();
    });
}

/// Collects and delivers whenever a callback has run, for as long as the device lives. Nothing polls here.
pub(crate) fn attend(core: &Arc<Core>) {
    let core = Arc::downgrade(core);
    spawn_local(std::future::poll_fn(move |context| {
        let Some(core) = core.upgrade() else { return Poll::Ready(()) };
        core.events.wake_later(context.waker());
        let mut ledger = core.ledger.lock();
        let before = ledger.backlog();
        ledger.catch_up(&core.events);
        // A pass that went straight to the queue has finished.
        if ledger.backlog() > before {
            core.collector.nudge();
        }
        drop(ledger);
        core.pump();
        core.hub.deliver();
        Poll::Pending
    }));
}

//! On the web nothing can block, and callbacks run by themselves.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use wasm_bindgen_futures::spawn_local;

use super::request::Request;
use crate::host::driver::{Driver, Submit};
use crate::host::error::ReadError;

/// There is no deadline: the browser has its own, and loses the device at it.
pub(crate) async fn until_served(requests: Vec<Request>, _: Duration) -> Result<(), ReadError> {
    for request in requests {
        let served = std::future::poll_fn(|context| {
            request.driver.collect(Submit::WhenIdle);
            let outcome = request.outcome(&request.driver.lock().engine);
            outcome.map(Poll::Ready).unwrap_or_else(|| {
                request.driver.wake_on_news(context.waker());
                Poll::Pending
            })
        });
        served.await?;
    }
    Ok(())
}

/// Has what is left sent to the console when it arrives.
pub(crate) fn drain(driver: &Arc<Driver>) {
    let (request, shared) = (Request::new(driver.clone()), driver.shared.clone());
    spawn_local(async move {
        if let Err(error) = until_served(vec![request], Duration::MAX).await {
            shared.note(error.to_string());
        }
        shared.deliver();
    });
}

/// Collects and delivers whenever a callback has run, for as long as the device lives. Nothing polls here.
pub(crate) fn spawn_collector(driver: &Arc<Driver>) {
    let driver = Arc::downgrade(driver);
    spawn_local(std::future::poll_fn(move |context| {
        let Some(driver) = driver.upgrade() else { return Poll::Ready(()) };
        driver.wake_on_news(context.waker());
        // For the passes that went straight to the queue.
        driver.lock().engine.want_logs();
        driver.collect(Submit::WhenIdle);
        driver.shared.deliver();
        Poll::Pending
    }));
}

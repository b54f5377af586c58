//! What wgpu's callbacks have to tell. They only append here, so they are safe to run at any time.

use std::sync::Arc;
use std::task::Waker;
use std::thread::ThreadId;

use parking_lot::Mutex;

use super::ledger::PassId;
use crate::host::timing::Clock;

#[derive(Clone, Copy)]
pub(crate) enum Event {
    PassDone(PassId),
    /// The pass's command buffer was dropped, and never submitted.
    PassDropped(PassId),
    SubmissionDone(u64),
    /// All that was submitted before this snapshot is done.
    Marker(u64),
}

/// When, and on which thread, a callback ran.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    /// Its place among all the callbacks.
    order: u64,
    thread: ThreadId,
    pub at_ns: u64,
}

impl Stamp {
    /// wgpu runs callbacks in the order of their submissions, but two threads may overtake each other.
    pub fn surely_precedes(self, later: Stamp) -> bool {
        self.thread == later.thread && self.order < later.order
    }
}

pub(crate) struct Events {
    clock: Clock,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    events: Vec<(Event, Stamp)>,
    count: u64,
    wakers: Vec<Waker>,
}

impl Events {
    pub fn new(clock: Clock) -> Arc<Self> {
        Arc::new(Self { clock, state: Mutex::default() })
    }

    fn push(&self, event: Event) {
        thread_local!(static THREAD: ThreadId = std::thread::current().id());
        let (thread, at_ns) = (THREAD.with(|thread| *thread), self.clock.now_ns());
        let mut state = self.state.lock();
        state.count += 1;
        let order = state.count;
        state.events.push((event, Stamp { order, thread, at_ns }));
        drop(state);
        // Only the web has tasks to wake, and this runs for every pass.
        #[cfg(target_family = "wasm")]
        self.wake();
    }

    pub fn take(&self) -> Vec<(Event, Stamp)> {
        // The room stays, for the next frame's.
        self.state.lock().events.drain(..).collect()
    }

    /// A callback that reports `event`.
    pub fn report(self: &Arc<Self>, event: Event) -> impl FnOnce() + Send + use<> {
        let events = self.clone();
        move || events.push(event)
    }

    /// A callback that reports a pass as done if it is called, and as dropped if it is not.
    pub fn watch(self: &Arc<Self>, pass: PassId) -> impl FnOnce() + Send + use<> {
        struct Watch(Arc<Events>, Event);
        impl Drop for Watch {
            fn drop(&mut self) {
                self.0.push(self.1);
            }
        }
        let watch = Watch(self.clone(), Event::PassDropped(pass));
        move || {
            let mut watch = watch;
            watch.1 = Event::PassDone(pass);
            drop(watch);
        }
    }

    /// Has `waker` woken when a snapshot next makes progress.
    #[cfg(target_family = "wasm")]
    pub fn wake_later(&self, waker: &Waker) {
        self.state.lock().wakers.push(waker.clone());
    }

    pub fn wake(&self) {
        let wakers = std::mem::take(&mut self.state.lock().wakers);
        wakers.into_iter().for_each(Waker::wake);
    }
}

/// Lets the tasks that wait on a device see that it has gone.
impl Drop for Events {
    fn drop(&mut self) {
        self.wake();
    }
}

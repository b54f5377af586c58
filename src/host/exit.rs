//! Ends the debuggers that are still alive when the process exits, and gives `on_failure=exit` its effect.
//!
//! `process::exit`, a leaked device and a handle in a static all skip our destructors, but not C's `atexit`.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::context::Context;

/// How long the last delivery and the reports may take, on top of the wait for the GPU.
const TIME_TO_WRITE: Duration = Duration::from_secs(60);
/// How long to wait for a callback that is running. It may be the very one that called `exit`.
const TIME_FOR_CALLBACK: Duration = Duration::from_secs(1);

static ALIVE: Mutex<Vec<Arc<Context>>> = Mutex::new(Vec::new());
static MUST_FAIL: AtomicBool = AtomicBool::new(false);

// SAFETY: these are the C library's own declarations, and it is linked on every platform with threads.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn _exit(status: c_int) -> !;
    fn fflush(stream: *mut c_void) -> c_int;
}

pub(super) fn register(context: &Arc<Context>) {
    static HOOKS: Once = Once::new();
    ALIVE.lock().push(context.clone());
    HOOKS.call_once(|| {
        renew_handler();
        // An abort runs no exit handler, so the last chance is the panic itself.
        if cfg!(panic = "abort") && !std::thread::panicking() {
            let earlier = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                earlier(panic);
                end_all();
            }));
        }
    });
}

/// Registers our handler again. Handlers run newest first, and ours must run before those with which
/// a driver takes itself apart, which it registers as it starts up and first compiles.
pub(super) fn renew_handler() {
    extern "C" fn at_exit() {
        end_all();
        if MUST_FAIL.load(SeqCst) {
            // SAFETY: a null stream stands for all of them.
            unsafe { fflush(std::ptr::null_mut()) };
            _exit(1);
        }
    }
    atexit(at_exit);
}

/// Makes the process's exit status a failing one.
pub(super) fn fail() {
    MUST_FAIL.store(true, SeqCst);
}

/// Takes a debugger that has ended off the list.
pub(super) fn unregister(context: &Arc<Context>) {
    ALIVE.lock().retain(|alive| !Arc::ptr_eq(alive, context));
}

fn end_all() {
    let contexts = std::mem::take(&mut *ALIVE.lock());
    let Some(deadline) = contexts.iter().map(|context| context.shared.options().deadline).max() else { return };
    let work = move || {
        for context in contexts {
            // The program's code is not called while it is being taken apart: what is left goes to stderr.
            std::mem::forget(context.shared.lock().on_log.take());
            context.drain();
            if context.end() {
                fail();
            }
            context.shared.await_deliverer(TIME_FOR_CALLBACK);
            let unread = context.shared.lock().engine.take_echo(true, 0);
            unread.iter().for_each(|log| context.shared.echo(log));
            context.shared.finish_echo();
            context.refresh_reports();
        }
    };
    // On a thread of its own, since this one's thread-locals are gone, and it may hold a lock that the work needs.
    let Ok(thread) = std::thread::Builder::new().name("wgsl-dbg exit".into()).spawn(work) else { return };
    let start = Instant::now();
    while !thread.is_finished() && start.elapsed() < deadline + TIME_TO_WRITE {
        std::thread::sleep(Duration::from_millis(1));
    }
}

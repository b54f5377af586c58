//! The thread that delivers an attached program's logs, so that a frame loop neither formats nor prints them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::context::Context;
use super::{console, wait};

const TICK: Duration = Duration::from_millis(20);
/// The report is kept fresh for a program that is killed.
const REPORT_INTERVAL: Duration = Duration::from_secs(2);

pub(super) fn spawn(context: &Arc<Context>) {
    let context = Arc::downgrade(context);
    let mut next_report = Instant::now() + REPORT_INTERVAL;
    let work = move || {
        while let Some(context) = context.upgrade() {
            context.drivers().iter().for_each(|driver| wait::collect_if_idle(driver));
            context.shared.deliver();
            let now = Instant::now();
            if now >= next_report {
                context.refresh_reports();
                next_report = Instant::now() + REPORT_INTERVAL.max(20 * now.elapsed());
            }
            drop(context);
            std::thread::sleep(TICK);
        }
    };
    if let Err(error) = std::thread::Builder::new().name("wgsl-dbg".into()).spawn(work) {
        console::complain(format!("no thread for wgsl-dbg, so messages wait for a read or for the end: {error}"));
    }
}

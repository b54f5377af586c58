//! Gets each log to somebody: a read, the program's callback, or the console; and to the report.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::{Mutex, ReentrantMutex};

use super::{Freshness, Hub};
use crate::host::outbox::{Batch, Capture, Outbox, console};
use crate::profile::Sample;
use crate::{Log, OptionError};

/// How long a program has for its first read, before it is taken to be one that never reads.
/// The web has no timer to come back with.
const GRACE_NS: u64 = if cfg!(target_family = "wasm") { 0 } else { 1_000_000_000 };

type Callback = Arc<dyn Fn(&Log) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Delivery {
    outbox: Mutex<Outbox>,
    capture: Mutex<Capture>,
    /// Whether unread logs are to be printed. The first read ends that.
    echoes: AtomicBool,
    /// Whether the grace has passed, so that they are printed at once.
    echoing: AtomicBool,
    /// Held while unread logs are on their way out, so that they keep their order and an exit waits.
    sending: ReentrantMutex<()>,
    callback: Mutex<Option<Callback>>,
    history: Mutex<(usize, VecDeque<Log>)>,
    bad_setting: Mutex<Option<OptionError>>,
}

impl Delivery {
    pub(super) fn new(echoes: bool) -> Self {
        Self { echoes: echoes.into(), ..Self::default() }
    }

    /// The program is about to read. Gives the bad setting that it has yet to hear of.
    pub fn begin_read(&self) -> Option<OptionError> {
        self.echoes.store(false, Relaxed);
        self.bad_setting.lock().take()
    }

    pub fn set_callback(&self, callback: Callback) {
        let _replaced = self.callback.lock().replace(callback);
    }

    fn callback(&self) -> Option<Callback> {
        self.callback.lock().clone()
    }

    pub fn keep_history(&self, reads: usize) {
        let (most, logs) = &mut *self.history.lock();
        *most = reads;
        logs.drain(..logs.len().saturating_sub(reads));
    }

    pub fn history(&self) -> Vec<Log> {
        self.history.lock().1.iter().cloned().collect()
    }

    fn remember(&self, log: &Log) {
        let (most, logs) = &mut *self.history.lock();
        if *most > 0 && !(log.is_empty() && log.passes.is_empty()) {
            logs.drain(..(logs.len() + 1).saturating_sub(*most));
            logs.push_back(log.clone());
        }
    }
}

impl Hub {
    /// Says something once, as a note on the next log.
    pub fn note(&self, note: impl Into<String>) {
        let note = note.into();
        if self.delivery.outbox.lock().is_news(&note) {
            self.receive(Batch::new(Log { notes: vec![note], ..Log::default() }, false, 0));
        }
    }

    /// Says at once that `WGSL_DBG` is wrong, and has the next read fail with it.
    pub fn fail(&self, error: OptionError) {
        complain(format!("WGSL_DBG: {error}"));
        *self.delivery.bad_setting.lock() = Some(error);
    }

    pub(in crate::host) fn receive(&self, mut batch: Batch) {
        if !batch.log.passes.is_empty() {
            // By the time that a pass has run, most programs have made their shaders.
            let warnings = self.watches.lock().take_warnings();
            warnings.into_iter().for_each(|warning| batch.log.note(warning));
        }
        batch.received_ns = self.clock.now_ns();
        self.count_passes(&batch.log.passes);
        let options = self.options();
        let budget = (16 * u64::from(options.log_words())).max(64 << 20);
        if options.report.is_some() {
            self.delivery.capture.lock().push(batch.clone(), budget);
        }
        let overflow = self.delivery.outbox.lock().push(batch, budget);
        let callback = self.delivery.callback();
        overflow.iter().for_each(callback.as_deref().unwrap_or(&console::show));
    }

    pub(super) fn capture_sample(&self, sample: Sample) {
        if self.options().report.is_some() {
            self.delivery.capture.lock().sample(sample);
        }
    }

    /// All that is unread.
    pub(in crate::host) fn take_log(&self, freshness: Freshness) -> Log {
        let mut log = self.delivery.outbox.lock().take();
        log.profile = self.profile(self.take_timeline(), freshness);
        self.delivery.remember(&log);
        if let Some(callback) = self.delivery.callback().filter(|_| !(log.is_empty() && log.passes.is_empty())) {
            callback(&log);
        }
        log
    }

    /// Hands unread logs to the callback, or prints them if nobody is going to read them.
    pub(in crate::host) fn deliver(&self) {
        let delivery = &self.delivery;
        let _sending = delivery.sending.lock();
        let (abandoned, has_callback) = (!self.has_session(), delivery.callback().is_some());
        let mut outbox = delivery.outbox.lock();
        if outbox.is_empty() {
            return;
        }
        if has_callback {
            drop(outbox);
            self.take_log(Freshness::Recent);
            return;
        }
        let overdue = || outbox.waiting_since_ns().is_some_and(|since_ns| self.clock.now_ns() >= since_ns + GRACE_NS);
        if abandoned || delivery.echoes.load(Relaxed) && (delivery.echoing.load(Relaxed) || overdue()) {
            let log = outbox.take_unshown(abandoned);
            // A note can be a second old before the program has had anything to read.
            delivery.echoing.fetch_or(!log.passes.is_empty(), Relaxed);
            drop(outbox);
            console::show(&log);
        }
    }

    /// Sends out all that is unread, and writes the report.
    pub(in crate::host) fn close(&self) {
        self.deliver();
        #[cfg(not(target_family = "wasm"))]
        self.refresh_report();
    }
}

#[cfg(not(target_family = "wasm"))]
impl Hub {
    /// Writes the report, if one is wanted and it is out of date.
    fn refresh_report(&self) {
        let _sending = self.delivery.sending.lock();
        if !self.delivery.capture.lock().is_saved()
            && let Err(error) = self.save_report()
            && self.delivery.outbox.lock().is_news(&error.to_string())
        {
            complain(error.to_string());
        }
    }

    pub(in crate::host) fn save_report(&self) -> std::io::Result<()> {
        let Some(path) = self.options().report.clone() else { return Ok(()) };
        let _sending = self.delivery.sending.lock();
        let (mut log, mut timeline) = self.delivery.capture.lock().contents();
        self.sample().push_onto(&mut timeline);
        log.profile = self.profile(timeline, Freshness::Now);
        crate::report::save(&log, path)
    }

    /// Starts a thread that delivers logs, so that a frame loop neither formats nor prints them.
    ///
    /// It also keeps the report fresh, since many programs end without dropping anything.
    pub(in crate::host) fn deliver_in_background(self: &Arc<Self>) {
        use std::time::{Duration, Instant};
        const TICK: Duration = Duration::from_millis(20);
        const REPORT_INTERVAL: Duration = Duration::from_secs(2);

        let hub = Arc::downgrade(self);
        let mut next_report = Instant::now() + REPORT_INTERVAL;
        let work = move || {
            while let Some(hub) = hub.upgrade() {
                hub.devices().iter().for_each(crate::host::wait::collect_if_idle);
                hub.deliver();
                let now = Instant::now();
                if now >= next_report {
                    hub.refresh_report();
                    next_report = Instant::now() + REPORT_INTERVAL.max(20 * now.elapsed());
                }
                drop(hub);
                std::thread::sleep(TICK);
            }
        };
        if let Err(error) = std::thread::Builder::new().name("wgsl-dbg".into()).spawn(work) {
            complain(format!("no thread for wgsl-dbg, so messages wait for a read or for the end: {error}"));
        }
    }
}

fn complain(message: String) {
    console::show(&Log { notes: vec![message], ..Log::default() });
}

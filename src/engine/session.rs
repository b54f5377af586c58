//! What a debugger's devices share: settings, frames, statistics, memory, and the logs that have come back.

use std::sync::Arc;

use super::delivery::{Batch, Echo, ReportHistory, UnreadLogs};
use super::memory::Inventory;
use super::pass::PassSettings;
use super::stats::{FrameTimer, PassTimes};
use super::watches::Watches;
use crate::instrument::Instrumented;
use crate::options::Options;
use crate::profile::{Adapter, Frames, Memory, MemoryTotals, PassStats, Profile, Sample};
use crate::record::{Log, NO_PASS_SEEN};

/// The figures for an overlay. It is cheap enough to take in every frame.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many frames have ended.
    pub frame: u64,
    /// Frame times, once two frames have ended.
    pub frames: Option<Frames>,
    /// GPU times by pass label. They are fetched every 16 frames, or after a quarter of a second.
    pub passes: Arc<Vec<PassStats>>,
    /// How much is allocated.
    pub memory: MemoryTotals,
    /// How many failures have come back from the GPU so far, read or not.
    pub failures: u64,
}

/// The engine's state for one debugger, over all of its devices.
///
/// Batches go in, and come out as a read, as an echo for the console, or as the report. It knows no
/// device: the driver carries [`PassSettings`] one way and [`Batch`]es the other.
pub struct SessionState {
    pub memory: Inventory,
    /// That of the newest device.
    pub adapter: Option<Arc<Adapter>>,
    /// The bytes of logs to keep for a report when no `report` setting asks for one.
    pub standing_history_bytes: Option<u64>,
    settings: PassSettings,
    is_detached: bool,
    passes_submitted: u64,
    failures: u64,
    frames: FrameTimer,
    pass_times: PassTimes,
    /// The samples since the last read.
    timeline: Vec<Sample>,
    watches: Watches,
    unread: UnreadLogs,
    history: ReportHistory,
}

impl SessionState {
    pub fn new(options: Options, echo: Echo) -> Self {
        Self {
            memory: Inventory::default(),
            adapter: None,
            standing_history_bytes: None,
            settings: PassSettings { options: Arc::new(options), version: 0, frame: 0 },
            is_detached: false,
            passes_submitted: 0,
            failures: 0,
            frames: FrameTimer::default(),
            pass_times: PassTimes::default(),
            timeline: Vec::new(),
            watches: Watches::default(),
            unread: UnreadLogs::new(echo),
            history: ReportHistory::default(),
        }
    }

    // Settings

    pub fn options(&self) -> &Arc<Options> {
        &self.settings.options
    }

    pub fn set_options(&mut self, options: Options) {
        self.settings.options = Arc::new(options);
        self.settings.version += 1;
    }

    /// The options for a shader module that is made now.
    pub fn shader_options(&self) -> Options {
        Options { off: self.options().off || self.is_detached, ..Options::clone(self.options()) }
    }

    /// The settings for a pass that begins now, unless the debugger is detached.
    pub fn pass_settings(&self) -> Option<PassSettings> {
        (!self.is_detached).then(|| self.settings.clone())
    }

    /// Stops all work on later passes and allocations. What was encoded before stays readable.
    pub fn detach(&mut self) {
        self.is_detached = true;
    }

    pub fn is_detached(&self) -> bool {
        self.is_detached
    }

    // What the program does

    /// Notes the warnings of a shader that was rewritten with these options.
    pub fn add_shader(&mut self, shader: &Instrumented, options: &Options, now_ns: u64) {
        shader.warnings.iter().for_each(|warning| self.note(warning.clone(), now_ns));
        if !options.off {
            self.watches.see(&options.watch, &shader.unmatched_watches);
        }
    }

    /// Numbers the passes of a submission, over all devices, and gives the first number.
    pub fn number_passes(&mut self, count: usize) -> u64 {
        self.memory.mark_work(self.history_bytes().is_some());
        self.passes_submitted += count as u64;
        self.passes_submitted - count as u64
    }

    pub fn frame(&self) -> u64 {
        self.settings.frame
    }

    pub fn end_frame(&mut self, now_ns: u64) {
        let sample = Sample { frame_ns: self.frames.end(now_ns), ..self.sample(now_ns) };
        sample.push_onto(&mut self.timeline);
        if self.history_bytes().is_some() {
            self.history.sample(sample);
        }
        self.memory.end_frame(self.settings.frame);
        self.settings.frame += 1;
    }

    /// Whether the debugger is on, and yet has seen no pass: its silence then says nothing.
    fn has_seen_nothing(&self) -> bool {
        self.passes_submitted == 0 && !self.is_detached && !self.options().off
    }

    /// Whether anything has failed, or nothing was checked.
    pub fn has_failed(&self) -> bool {
        self.failures > 0 || self.has_seen_nothing()
    }

    /// The program is over. Says so if no pass was seen.
    pub fn end(&mut self, now_ns: u64) {
        if self.has_seen_nothing() {
            self.note(NO_PASS_SEEN.into(), now_ns);
        }
    }

    // Logs in

    /// Says something once, as a note on the next log.
    pub fn note(&mut self, note: String, now_ns: u64) {
        if self.unread.is_news(&note) {
            self.receive(Batch::new(Log { notes: vec![note], ..Log::default() }, 0, 0), now_ns);
        }
    }

    /// Whether something is being said for the first time, for what must go to the console at once.
    pub fn is_news(&mut self, message: &str) -> bool {
        self.unread.is_news(message)
    }

    /// Keeps a batch. That may leave older ones for [`take_overflow`](Self::take_overflow).
    pub fn receive(&mut self, mut batch: Batch, now_ns: u64) {
        if !batch.log.passes.is_empty() {
            // By the time that a pass has run, most programs have made their shaders.
            self.watches.take_warnings().into_iter().for_each(|warning| batch.log.note(warning));
        }
        for pass in &batch.log.passes {
            if let Some(gpu_ns) = pass.timing.gpu_ns() {
                self.pass_times.push(pass.label.as_deref().unwrap_or_default(), pass.instrumented, gpu_ns);
            }
        }
        self.failures = self.failures.saturating_add(batch.failures);
        batch.received_ns = now_ns;
        if let Some(bytes) = self.history_bytes() {
            self.history.push(batch.clone(), bytes);
        }
        self.unread.push(batch, self.unread_bytes());
    }

    fn unread_bytes(&self) -> u64 {
        (16 * u64::from(self.options().log_words())).max(64 << 20)
    }

    fn history_bytes(&self) -> Option<u64> {
        self.options().report.as_ref().map(|_| self.unread_bytes()).or(self.standing_history_bytes)
    }

    // Logs out

    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    /// The program is about to read, so there is no more need for an echo.
    pub fn stop_echo(&mut self) {
        self.unread.stop_echo();
    }

    /// All that is unread, with the profile as it is now. `is_complete` says that the caller has waited
    /// for all that was submitted, so that the log can tell if there was no pass at all.
    pub fn take_log(&mut self, is_complete: bool, now_ns: u64) -> Log {
        let (timeline, memory) = (std::mem::take(&mut self.timeline), self.memory.listing());
        Log {
            profile: self.profile(timeline, memory, now_ns),
            saw_no_pass: is_complete && self.has_seen_nothing(),
            ..self.unread.take()
        }
    }

    /// What is due on the console. With `is_last`, that is all that has not been printed, since no read can come.
    pub fn take_echo(&mut self, is_last: bool, now_ns: u64) -> Option<Log> {
        self.unread.take_echo(is_last, now_ns)
    }

    /// The logs that went unread for so long that they no longer fit, and must be shown now.
    pub fn take_overflow(&mut self) -> Vec<Log> {
        self.unread.take_overflow()
    }

    /// Whether anything has happened since the last [`report`](Self::report).
    pub fn is_report_stale(&self) -> bool {
        self.history.is_stale
    }

    /// The whole run, as far as it was kept.
    pub fn report(&mut self, now_ns: u64) -> Log {
        let ((log, timeline), memory) = (self.history.contents(), self.memory.listing_at_last_work());
        Log { profile: self.profile(timeline, memory, now_ns), saw_no_pass: self.has_seen_nothing(), ..log }
    }

    pub fn summary(&mut self) -> Summary {
        let (frames, passes) = (self.frames.frames(), self.pass_times.stats());
        Summary { frame: self.frame(), frames, passes, memory: self.memory.totals(), failures: self.failures }
    }

    fn sample(&self, now_ns: u64) -> Sample {
        let MemoryTotals { buffer_bytes, texture_bytes, .. } = self.memory.totals();
        Sample { at_ns: now_ns, frame: self.frame(), frame_ns: None, buffer_bytes, texture_bytes }
    }

    fn profile(&mut self, mut timeline: Vec<Sample>, memory: Arc<Memory>, now_ns: u64) -> Profile {
        self.sample(now_ns).push_onto(&mut timeline);
        let Summary { frames, passes, .. } = self.summary();
        Profile { adapter: self.adapter.clone(), frames, passes, memory, timeline: timeline.into() }
    }
}

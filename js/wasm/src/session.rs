//! One debugger, over all of its devices.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::{Echo, EchoLimit, SessionState};
use wgsl_dbg::{Filter, OnFailure, Options};

use crate::gpu::now_ns;
use crate::limits;
use crate::log::{Log, console_lines, json};

/// A page has no `report` setting to say that it will ask for one, so the latest logs are always kept.
const HISTORY_BYTES: u64 = 32 << 20;

pub struct Shared {
    pub engine: SessionState,
    /// The first failure of the latest read that had any.
    pub latest_failure: Option<String>,
    /// Whether a device was lost with work that had not been read, and whether a read has yet to say so.
    pub has_lost_work: bool,
    pub is_loss_untold: bool,
    echo_limit: EchoLimit,
}

#[wasm_bindgen]
pub struct Session(#[wasm_bindgen(skip)] pub Rc<RefCell<Shared>>);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        let mut engine = SessionState::new(Options::default(), Echo::UntilRead { grace_ns: 0 });
        engine.standing_history_bytes = Some(HISTORY_BYTES);
        Self(Rc::new(RefCell::new(Shared {
            engine,
            latest_failure: None,
            has_lost_work: false,
            is_loss_untold: false,
            echo_limit: EchoLimit::default(),
        })))
    }

    /// Applies all of the `settings`, each `KEY=VALUE` or `KEY`, or none of them.
    pub fn apply(&self, settings: Vec<String>) -> Result<(), JsError> {
        let engine = &mut self.0.borrow_mut().engine;
        let mut options = Options::clone(engine.options());
        settings.iter().try_for_each(|setting| options.apply(setting))?;
        if options.off {
            engine.detach();
        }
        engine.set_options(options);
        Ok(())
    }

    #[wasm_bindgen(js_name = clearFilters)]
    pub fn clear_filters(&self) {
        let engine = &mut self.0.borrow_mut().engine;
        let mut options = Options::clone(engine.options());
        options.filter = Filter::default();
        engine.set_options(options);
    }

    /// JSON in, `Raised` out: the limits to ask for, given the page's request and the adapter's limits.
    #[wasm_bindgen(js_name = raiseLimits)]
    pub fn raise_limits(&self, asked: &str, offered: &str) -> Result<String, JsError> {
        // A request that makes no sense is the browser's to refuse.
        let asked = serde_json::from_str(asked).unwrap_or_default();
        Ok(json(&limits::raise(&asked, &serde_json::from_str(offered)?, self.0.borrow().engine.options())))
    }

    pub fn note(&self, note: String) {
        self.0.borrow_mut().engine.note(note, now_ns());
    }

    #[wasm_bindgen(js_name = endFrame)]
    pub fn end_frame(&self) {
        self.0.borrow_mut().engine.end_frame(now_ns());
    }

    #[wasm_bindgen(js_name = stopEcho)]
    pub fn stop_echo(&self) {
        self.0.borrow_mut().engine.stop_echo();
    }

    #[wasm_bindgen(js_name = hasUnread)]
    pub fn has_unread(&self) -> bool {
        self.0.borrow().engine.has_unread()
    }

    /// All that is unread. `is_complete` says that the caller has waited for all that was submitted.
    #[wasm_bindgen(js_name = takeLog)]
    pub fn take_log(&self, is_complete: bool) -> Log {
        Log::new(self.0.borrow_mut().engine.take_log(is_complete, now_ns()))
    }

    /// What is due on the console. With `is_last`, that is all that is unread.
    #[wasm_bindgen(js_name = takeEcho)]
    pub fn take_echo(&self, is_last: bool) -> Option<Log> {
        self.0.borrow_mut().engine.take_echo(is_last, now_ns()).map(Log::new)
    }

    #[wasm_bindgen(js_name = takeOverflow)]
    pub fn take_overflow(&self) -> Vec<Log> {
        self.0.borrow_mut().engine.take_overflow().into_iter().map(Log::new).collect()
    }

    /// Whether a device has been lost with unread work, since the last call.
    #[wasm_bindgen(js_name = takeLoss)]
    pub fn take_loss(&self) -> bool {
        std::mem::take(&mut self.0.borrow_mut().is_loss_untold)
    }

    /// JSON: as many `ConsoleLine`s of a log as leave the console readable.
    #[wasm_bindgen(js_name = consoleLines)]
    pub fn console_lines(&self, log: Log) -> String {
        console_lines(&self.0.borrow_mut().echo_limit.abridge(&log.into_inner()))
    }

    /// JSON: the `ConsoleLine`s that say what has been left out since the last ones.
    #[wasm_bindgen(js_name = lastConsoleLines)]
    pub fn last_console_lines(&self) -> String {
        console_lines(&self.0.borrow_mut().echo_limit.finish())
    }

    pub fn report(&self) -> Log {
        Log::new(self.0.borrow_mut().engine.report(now_ns()))
    }

    /// JSON: the file and the format of each `report` setting.
    #[wasm_bindgen(js_name = reportFiles)]
    pub fn report_files(&self) -> String {
        let files = self.0.borrow().engine.options().reports();
        let with_format = |file: &std::path::PathBuf| {
            Some((file.to_str()?.to_owned(), wgsl_dbg::report::Format::from_path(file).ok()?.name()))
        };
        json(&files.iter().filter_map(with_format).collect::<Vec<_>>())
    }

    /// JSON: `Summary`.
    pub fn summary(&self) -> String {
        #[derive(serde::Serialize)]
        struct Summary<'a> {
            #[serde(flatten)]
            figures: wgsl_dbg::Summary,
            latest_failure: Option<&'a str>,
        }
        let Shared { engine, latest_failure, .. } = &mut *self.0.borrow_mut();
        json(&Summary { figures: engine.summary(), latest_failure: latest_failure.as_deref() })
    }

    /// JSON: `Memory`.
    pub fn memory(&self) -> String {
        json(&self.0.borrow_mut().engine.memory.listing())
    }

    /// The process is ending. Says whether its exit status is to be a failing one.
    pub fn end(&self, is_cut_short: bool) -> bool {
        let Shared { engine, has_lost_work, .. } = &mut *self.0.borrow_mut();
        engine.end(now_ns());
        (engine.has_failed() || *has_lost_work || is_cut_short) && engine.options().on_failure == OnFailure::Exit
    }
}

//! A log, which stays here and crosses as text or JSON in the parts that are asked for.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::{Line, for_each_line};
use wgsl_dbg::record::Shape;
use wgsl_dbg::report::{self, Format};
use wgsl_dbg::{Level, Value};

/// A browser's console would freeze on a flood. Failures are always shown.
const MOST_CONSOLE_PRINTS: usize = 1000;
const USUAL_LINE_BYTES: usize = 64;

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

#[wasm_bindgen]
pub struct Log(wgsl_dbg::Log);

impl Log {
    pub fn new(log: wgsl_dbg::Log) -> Self {
        Self(log)
    }

    pub fn into_inner(self) -> wgsl_dbg::Log {
        self.0
    }
}

#[wasm_bindgen]
impl Log {
    /// Whether it has no message, note or pass.
    #[wasm_bindgen(js_name = isEmpty)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty() && self.0.passes().is_empty()
    }

    /// The log as `--format jsonl` shows it: with a few examples of each failure.
    pub fn listed(&self) -> Listing {
        Listing(wgsl_dbg::engine::Listing::new(&self.0))
    }

    /// The log as `text`, `jsonl` or a `capture`. From that, the reports' module makes any other format.
    pub fn format(&self, format: &str) -> Result<Option<String>, JsError> {
        let mut text = Vec::new();
        match format.parse()? {
            Format::Text => {
                text.reserve(USUAL_LINE_BYTES * self.0.record_count());
                self.0.write_text(&mut text, Default::default())?;
            }
            Format::Jsonl => self.0.write_jsonl(&mut text)?,
            // The only call, and with a constant, so that the other formats are left out of this module.
            Format::Capture => report::write(&self.0, Format::Capture, &mut text)?,
            _ => return Ok(None),
        }
        Ok(Some(String::from_utf8(text)?))
    }

    /// The text of the error that `ensure_ok` gives, if any.
    pub fn failure(&self) -> Option<String> {
        self.0.ensure_ok().err().map(|failures| failures.to_string())
    }

    pub fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    /// JSON: `PassInfo[]`.
    pub fn passes(&self) -> String {
        #[derive(Serialize)]
        struct Pass<'a> {
            number: u64,
            label: Option<&'a str>,
            kind: wgsl_dbg::record::PassKind,
            frame: u64,
            gpu_ns: Option<u64>,
            instrumented: bool,
            records: usize,
        }
        let passes = self.0.passes().iter().map(|pass| Pass {
            number: pass.number,
            label: pass.label.as_deref(),
            kind: pass.kind,
            frame: pass.frame,
            gpu_ns: pass.timing.gpu_ns(),
            instrumented: pass.instrumented,
            records: pass.record_count(),
        });
        json(&passes.collect::<Vec<_>>())
    }
}

/// The records of a log, and after them its dropped counts.
#[wasm_bindgen]
pub struct Listing(wgsl_dbg::engine::Listing);

#[wasm_bindgen]
impl Listing {
    pub fn length(&self) -> usize {
        self.0.count()
    }

    /// JSON: the `LogRecord`s from `start`, up to `count` of them.
    pub fn slice(&self, start: usize, count: usize) -> String {
        self.0.json(start..start.saturating_add(count))
    }
}

/// JSON: `ConsoleLine[]`.
pub fn console_lines(log: &wgsl_dbg::Log) -> String {
    #[derive(Serialize)]
    struct ConsoleLine<'a> {
        level: Level,
        text: String,
        objects: Vec<Value<'a>>,
    }
    let mut lines = Vec::new();
    for_each_line(log, MOST_CONSOLE_PRINTS, |level, line| {
        let can_be_opened = |value: &Value| !matches!(value.shape(), Shape::Scalar(_) | Shape::Tagged);
        let objects = match line {
            Line::Record(record) => record.values().filter(can_be_opened).collect(),
            _ => Vec::new(),
        };
        lines.push(json(&ConsoleLine { level, text: line.to_string(), objects }));
    });
    format!("[{}]", lines.join(","))
}

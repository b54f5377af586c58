//! Makes a log with chosen values and times, by writing a capture as the manual describes it.

#![allow(dead_code, reason = "the benchmark uses a part")]

use std::sync::Arc;

use serde_json::{Value, json};
use wgsl_dbg::record::{Shader, Site};
use wgsl_dbg::{Log, Options, instrument_wgsl_with, report};

#[derive(Default)]
pub struct Builder {
    text: String,
    lines: usize,
    shaders: Vec<Arc<Shader>>,
    /// The shader that records come from. Each has the pipeline of the same number.
    current: usize,
    passes: usize,
    commands: usize,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self::default();
        builder.line("capture", json!({ "format": "wgsl-dbg capture", "version": 2 }));
        builder
    }

    pub fn line(&mut self, kind: &str, mut fields: Value) -> &mut Self {
        fields["kind"] = kind.into();
        self.text += &format!("{fields}\n");
        self.lines += 1;
        self
    }

    pub fn shader(&mut self, name: &str, source: &str, settings: &str) -> &mut Self {
        self.edited_shader(name, source, settings, |_| ())
    }

    /// The same, with changes to the fields of its line.
    pub fn edited_shader(&mut self, name: &str, source: &str, settings: &str, edit: fn(&mut Value)) -> &mut Self {
        let options: Options = settings.parse().unwrap();
        let shader = instrument_wgsl_with(name, source, &options).unwrap().shader().clone();
        self.current = self.shaders.len();
        let mut fields = json!(shader);
        edit(&mut fields);
        self.line("shader", fields);
        self.shaders.push(shader);
        self.line(
            "pipeline",
            json!({ "label": name.trim_end_matches(".wgsl"), "shaders": [self.current, self.current] }),
        )
    }

    pub fn using(&mut self, shader: usize) -> &mut Self {
        self.current = shader;
        self
    }

    /// Begins a pass, with `changes` to the fields of its line.
    pub fn pass(&mut self, label: &str, changes: Value) -> &mut Self {
        let mut fields = json!({
            "number": self.passes, "label": label, "type": "compute", "frame": 0,
            "timing": {}, "instrumented": true, "pipelines": [self.current],
        });
        fields.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        (self.passes, self.commands) = (self.passes + 1, 0);
        self.line("pass", fields)
    }

    pub fn command(&mut self) -> &mut Self {
        self.commands += 1;
        self.line("command", json!({ "index": self.commands - 1, "pipeline": self.current, "hung": false }))
    }

    /// The first site on the line that holds `text`.
    pub fn site(&self, text: &str) -> usize {
        let shader = &self.shaders[self.current];
        let holds_text = |site: &Site| {
            let lines = shader.files().nth(site.file).unwrap().lines();
            lines.iter().any(|&(number, line)| number == site.line && line.contains(text))
        };
        shader.sites().iter().position(|site| site.kind != wgsl_dbg::Kind::Count && holds_text(site)).unwrap()
    }

    /// A compute record for three coordinates, a fragment's for two.
    pub fn record(&mut self, site: &str, invocation: &[u32], words: &[u32]) -> &mut Self {
        self.marked(site, invocation, None, None, words)
    }

    pub fn marked(&mut self, site: &str, id: &[u32], unit: Option<i64>, mark: Option<i64>, words: &[u32]) -> &mut Self {
        let (site, stage) = (self.site(site), if id.len() == 3 { "compute" } else { "fragment" });
        self.line(
            "log",
            json!({ "site": site, "stage": stage, "invocation": id, "unit": unit, "mark": mark, "words": words }),
        )
    }

    pub fn dropped(&mut self, site: &str, count: u64) -> &mut Self {
        let site = self.site(site);
        self.line(
            "dropped",
            json!({ "shader_index": self.current, "site": site, "count": count, "enough_bytes": 3 << 20 }),
        )
    }

    pub fn log(&mut self) -> Log {
        self.line("end", json!({ "lines": self.lines }));
        report::load(self.text.as_bytes()).unwrap()
    }
}

/// The fields of a pass that the GPU timed.
pub fn timed(start_ns: u64, duration_ns: u64) -> Value {
    json!({ "elapsed": { "source": "gpu", "start_ns": start_ns, "duration_ns": duration_ns } })
}

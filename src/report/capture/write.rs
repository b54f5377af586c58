//! Writes a capture.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    CommandLine, CountLine, EndLine, FORMAT, HeaderLine, NoteLine, PassLine, PipelineLine, ProfileLine, VERSION,
};
use crate::record::{Log, Pass, Pipeline, Shader, Shape};

/// The fields of two objects as one.
#[derive(Serialize)]
struct Both<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

#[derive(Serialize)]
struct Kind {
    kind: &'static str,
}

/// What restores a record, beside the fields of its `--format jsonl` object.
#[derive(Serialize)]
struct RecordExtra<'a> {
    site: usize,
    words: &'a [u32],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    chosen: bool,
}

#[derive(Serialize)]
struct DroppedExtra {
    shader_index: usize,
    site: usize,
    enough_bytes: Option<u64>,
}

#[derive(Serialize)]
struct BufferExtra<'a> {
    shape: &'a Shape,
    words: &'a [u32],
}

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer { out, lines: 0, shaders: FxHashMap::default(), pipelines: FxHashMap::default() };
    let version = concat!("wgsl-dbg ", env!("CARGO_PKG_VERSION")).to_owned();
    writer.tagged("capture", HeaderLine { format: FORMAT.to_owned(), version: VERSION, writer: version })?;
    for shader in log.shaders() {
        writer.shaders.insert(Arc::as_ptr(shader), writer.shaders.len());
        writer.tagged("shader", shader)?;
    }
    log.passes().iter().try_for_each(|pass| writer.pass(pass))?;
    for dropped in log.dropped() {
        let shader_index = writer.shader(&dropped.shader);
        let second = DroppedExtra { shader_index, site: dropped.site, enough_bytes: dropped.enough_bytes };
        writer.line(Both { first: dropped, second })?;
    }
    for buffer in log.buffers() {
        writer.line(Both { first: buffer, second: BufferExtra { shape: &buffer.shape, words: &buffer.words } })?;
    }
    for block in log.counts() {
        let shader_index = writer.shader(&block.shader);
        writer.tagged("count", CountLine { shader_index, site: block.site, count: block.count })?;
    }
    for note in log.notes() {
        writer.tagged("note", NoteLine { message: note.clone() })?;
    }
    let fps_bits = log.profile.frames.map(|frames| frames.fps.to_bits());
    writer.tagged("profile", ProfileLine { profile: log.profile.clone(), fps_bits })?;
    writer.tagged("end", EndLine { lines: writer.lines })
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    lines: u64,
    shaders: FxHashMap<*const Shader, usize>,
    pipelines: FxHashMap<*const Pipeline, usize>,
}

impl Writer<'_> {
    fn line(&mut self, object: impl Serialize) -> io::Result<()> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, &object)?;
        line.push(b'\n');
        self.lines += 1;
        self.out.write_all(&line)
    }

    fn tagged(&mut self, kind: &'static str, object: impl Serialize) -> io::Result<()> {
        self.line(Both { first: Kind { kind }, second: object })
    }

    fn shader(&self, shader: &Arc<Shader>) -> usize {
        self.shaders[&Arc::as_ptr(shader)]
    }

    /// The pipeline's number. Its line is written at its first use.
    fn pipeline(&mut self, pipeline: &Arc<Pipeline>) -> io::Result<usize> {
        let new = self.pipelines.len();
        let number = *self.pipelines.entry(Arc::as_ptr(pipeline)).or_insert(new);
        if number == new {
            let shaders = pipeline.shaders.each_ref().map(|shader| shader.as_ref().map(|shader| self.shader(shader)));
            self.tagged("pipeline", PipelineLine { label: pipeline.label.clone(), shaders })?;
        }
        Ok(number)
    }

    fn pass(&mut self, pass: &Pass) -> io::Result<()> {
        let pipelines = pass.pipelines.iter().map(|pipeline| self.pipeline(pipeline)).collect::<io::Result<_>>()?;
        let Pass { number, kind, submission, frame, timing, instrumented, .. } = *pass;
        let label = pass.label.clone();
        self.tagged("pass", PassLine { number, label, kind, submission, frame, timing, instrumented, pipelines })?;
        for command in &pass.commands {
            let pipeline = self.pipeline(&command.pipeline)?;
            self.tagged("command", CommandLine { index: command.index, pipeline, hung: command.hung })?;
            for record in command.records(pass, 0..command.record_count()) {
                let second =
                    RecordExtra { site: record.site_index(), words: record.value_words(), chosen: record.is_chosen() };
                self.line(Both { first: record, second })?;
            }
        }
        Ok(())
    }
}

//! Reads a capture. It checks every reference and length, so that no view need doubt the log.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{
    CommandLine, CountLine, EndLine, FORMAT, HeaderLine, NoteLine, PassLine, PipelineLine, ProfileLine, VERSION,
};
use crate::record::{Buffer, Command, Dropped, Invocation, Kind, LineCount, Log, Pass, Pipeline};
use crate::record::{Shader, Shape, Stage, printable};

/// A file that is no capture is refused after this much, however long its first line.
const MAX_HEADER_BYTES: u64 = 4096;

/// Why a capture could not be read, and where.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct LoadError {
    line: u64,
    problem: Problem,
}

impl LoadError {
    /// The line of the file at which reading stopped, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("this is not a wgsl-dbg capture; save one with the setting report=FILE.jsonl or with --format capture")]
    Foreign,
    #[error("this capture has version {0}, and this wgsl-dbg reads versions 1 to {VERSION}; use a newer wgsl-dbg")]
    Version(u64),
    #[error("the capture is cut short {0}")]
    Cut(&'static str),
    #[error("the capture is damaged: {}", printable(.0))]
    Damaged(String),
}

fn damaged(what: impl Into<String>) -> Problem {
    Problem::Damaged(what.into())
}

/// Reads what [`Format::Capture`](crate::report::Format::Capture) wrote. The reader need not be buffered.
pub fn load(mut reader: impl Read) -> Result<Log, LoadError> {
    let mut loader = Loader::default();
    match loader.read(&mut BufReader::with_capacity(1 << 16, &mut reader)) {
        Ok(()) => Ok(loader.log),
        Err(problem) => Err(LoadError { line: loader.line, problem }),
    }
}

#[derive(Deserialize)]
struct KindLine {
    kind: String,
}

#[derive(Deserialize)]
struct RecordLine {
    site: usize,
    stage: Stage,
    invocation: Vec<u32>,
    depth: Option<u16>,
    unit: Option<i64>,
    mark: Option<i64>,
    words: Vec<u32>,
    #[serde(default)]
    chosen: bool,
}

#[derive(Deserialize)]
struct DroppedLine {
    #[serde(flatten)]
    counted: CountLine,
    pass: Option<u64>,
    enough_bytes: Option<u64>,
}

#[derive(Deserialize)]
struct BufferLine {
    name: String,
    shape: Shape,
    words: Vec<u32>,
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(line.trim_ascii_end()).map_err(|error| {
        if error.is_eof() || (error.is_syntax() && !line.ends_with(b"\n")) {
            return Problem::Cut("in the middle of this line");
        }
        // The parser saw one line alone, so only its column is right.
        damaged(error.to_string().replace(" at line 1 column ", " at column "))
    })
}

fn look_up<T>(items: &[Arc<T>], index: usize, noun: &str) -> Result<Arc<T>, Problem> {
    items.get(index).cloned().ok_or_else(|| damaged(format!("no earlier line defines {noun} {index}")))
}

#[derive(Default)]
struct Loader {
    line: u64,
    log: Log,
    shaders: Vec<Arc<Shader>>,
    pipelines: Vec<Arc<Pipeline>>,
}

impl Loader {
    fn read(&mut self, reader: &mut dyn BufRead) -> Result<(), Problem> {
        let mut line = Vec::new();
        self.line = 1;
        reader.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
        check_header(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))?;

        let (mut objects, mut ended) = (1, false);
        loop {
            line.clear();
            self.line += 1;
            if reader.read_until(b'\n', &mut line)? == 0 {
                self.line -= 1;
                return if ended { Ok(()) } else { Err(Problem::Cut("after this line: its closing line is missing")) };
            }
            if line.trim_ascii().is_empty() {
                continue;
            }
            if ended {
                return Err(damaged("more follows its closing line"));
            }
            let KindLine { kind } = parse(&line)?;
            ended = kind == "end";
            if !ended {
                self.add(&kind, &line)?;
                objects += 1;
                continue;
            }
            let EndLine { lines } = parse(&line)?;
            if lines != objects {
                return Err(damaged(format!("{lines} lines were written before this one, but {objects} are here")));
            }
        }
    }

    fn add(&mut self, kind: &str, line: &[u8]) -> Result<(), Problem> {
        match kind {
            "shader" => self.shaders.push(parse(line)?),
            "pipeline" => self.pipeline(parse(line)?)?,
            "pass" => self.pass(parse(line)?)?,
            "command" => self.command(parse(line)?)?,
            "dropped" => {
                let DroppedLine { counted, pass, enough_bytes } = parse(line)?;
                let (shader, site, count) = self.counted(counted)?;
                self.log.dropped.push(Dropped { shader, site, pass, count, enough_bytes });
            }
            "count" => {
                let (shader, site, count) = self.counted(parse(line)?)?;
                self.log.counts.push(LineCount { shader, site, count });
            }
            "buffer" => {
                let BufferLine { name, shape, words } = parse(line)?;
                if !shape.is_sound() || shape.measure(&words) != Some(words.len()) {
                    return Err(damaged("the buffer's words do not fit its type"));
                }
                self.log.buffers.push(Buffer { name, shape, words });
            }
            "note" => self.log.notes.push(parse::<NoteLine>(line)?.message),
            "profile" => {
                let ProfileLine { mut profile, fps_bits } = parse(line)?;
                if let Some((frames, bits)) = profile.frames.as_mut().zip(fps_bits) {
                    frames.fps = Some(f64::from_bits(bits))
                        .filter(|fps| fps.is_finite())
                        .ok_or_else(|| damaged("the frame rate is no number"))?;
                }
                self.log.profile = profile;
            }
            _ if Kind::ALL.iter().any(|known| known.name() == kind) => self.record(parse(line)?)?,
            _ => return Err(damaged(format!("there is no kind of line called {kind:?}"))),
        }
        Ok(())
    }

    fn pipeline(&mut self, PipelineLine { label, shaders }: PipelineLine) -> Result<(), Problem> {
        let [first, second] =
            shaders.map(|index| index.map(|index| look_up(&self.shaders, index, "shader")).transpose());
        self.pipelines.push(Arc::new(Pipeline { label, shaders: [first?, second?] }));
        Ok(())
    }

    fn pass(&mut self, line: PassLine) -> Result<(), Problem> {
        let PassLine { number, label, kind, submission, frame, timing, instrumented, pipelines } = line;
        let pipelines = pipelines.into_iter().map(|index| look_up(&self.pipelines, index, "pipeline"));
        let (pipelines, commands) = (pipelines.collect::<Result<_, _>>()?, Vec::new());
        self.log.passes.push(Pass {
            number,
            label,
            kind,
            submission,
            frame,
            timing,
            instrumented,
            pipelines,
            commands,
        });
        Ok(())
    }

    fn command(&mut self, line: CommandLine) -> Result<(), Problem> {
        let pass = self.log.passes.last_mut().ok_or_else(|| damaged("a command comes before any pass"))?;
        let pipeline = look_up(&self.pipelines, line.pipeline, "pipeline")?;
        pass.commands.push(Command::empty(line.index, pipeline, line.hung));
        Ok(())
    }

    fn record(&mut self, line: RecordLine) -> Result<(), Problem> {
        let command = self.log.passes.last_mut().and_then(|pass| pass.commands.last_mut());
        let command = command.ok_or_else(|| damaged("a record comes before any command of its pass"))?;
        let id = match (line.stage, &line.invocation[..]) {
            (Stage::Compute, &[x, y, z]) => [x, y, z],
            (Stage::Vertex | Stage::Fragment, &[x, y]) => [x, y, 0],
            _ => return Err(damaged("the invocation does not fit its stage")),
        };
        command
            .push(line.site, Invocation { stage: line.stage, id }, line.unit, line.mark, &line.words)
            .map_err(damaged)?;
        line.depth.into_iter().for_each(|depth| command.set_last_depth(depth));
        if line.chosen {
            command.choose_last();
        }
        Ok(())
    }

    fn counted(&self, line: CountLine) -> Result<(Arc<Shader>, usize, u64), Problem> {
        let shader = look_up(&self.shaders, line.shader_index, "shader")?;
        if line.site >= shader.sites().len() {
            return Err(damaged(format!("the shader has no site {}", line.site)));
        }
        Ok((shader, line.site, line.count))
    }
}

fn check_header(line: &[u8]) -> Result<(), Problem> {
    const START: &[u8] = br#"{"kind":"capture""#;
    match parse::<HeaderLine>(line) {
        Ok(header) if header.format != FORMAT => Err(Problem::Foreign),
        Ok(header) if !(1..=VERSION).contains(&header.version) => Err(Problem::Version(header.version)),
        Ok(_) => Ok(()),
        Err(_) if line.is_empty() => Err(Problem::Cut("before its first line: the file is empty")),
        Err(problem) if line.starts_with(START) => Err(problem),
        Err(_) => Err(Problem::Foreign),
    }
}

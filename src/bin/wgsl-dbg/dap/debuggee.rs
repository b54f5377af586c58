//! A log as a stopped program. Each recorded invocation is a thread, which moves on its own.

use anyhow::{Context, Result, bail};
use serde_json::{Value as Json, json};
use wgsl_dbg::Log;
use wgsl_dbg::trace::{Condition, State, Trace};

use super::breakpoints::{Breakpoints, Code};
use super::client::{Client, Request};
use super::launch::Launch;
use super::sources::Sources;
use super::variables::{Base, Container, Containers};

struct Thread<'a> {
    trace: Trace<'a>,
    /// The step that it has run to. Until it first runs, it waits at its first statement.
    at: Option<usize>,
    /// Its stops under the present breakpoints, once they have been needed.
    stops: Option<Vec<usize>>,
}

impl Thread<'_> {
    fn step(&self) -> usize {
        self.at.or_else(|| self.trace.step_in(0)).unwrap_or(0)
    }
}

pub struct Debuggee<'a> {
    pub code: Code<'a>,
    threads: Vec<Thread<'a>>,
    /// The one that stopped last.
    current: usize,
    containers: Containers,
    has_failed: bool,
}

impl<'a> Debuggee<'a> {
    pub fn new(log: &'a Log, launch: &Launch) -> Self {
        Self {
            code: Code { shaders: log.shaders(), sources: Sources::new(log, &launch.program) },
            threads: Trace::all(log).into_iter().map(|trace| Thread { trace, at: None, stops: None }).collect(),
            current: 0,
            containers: Containers::default(),
            has_failed: log.ensure_ok().is_err(),
        }
    }

    pub fn start(&mut self, launch: &Launch, breakpoints: &Breakpoints, client: &mut Client) {
        match self.threads.first() {
            _ if launch.no_debug => self.end(client),
            Some(first) if launch.stop_on_entry => self.stop(0, first.step(), "entry", client),
            Some(_) => self.resume(0, breakpoints, client),
            None => {
                client.say("important", "no invocation was recorded: a capture needs the setting `steps`, and a filter must choose one that runs");
                self.end(client);
            }
        }
    }

    pub fn forget_stops(&mut self) {
        self.threads.iter_mut().for_each(|thread| thread.stops = None);
    }

    fn end(&self, client: &mut Client) {
        client.event("exited", json!({ "exitCode": u8::from(self.has_failed) }));
        client.event("terminated", json!({}));
    }

    fn stop(&mut self, thread: usize, step: usize, reason: &str, client: &mut Client) {
        (self.threads[thread].at, self.current, self.containers) = (Some(step), thread, Containers::default());
        let mut body = json!({ "reason": reason, "threadId": thread + 1, "allThreadsStopped": true });
        let record = self.threads[thread].trace.get(step);
        if let Some(failure) = record.filter(|record| record.kind().is_failure()) {
            (body["reason"], body["text"]) = ("exception".into(), failure.message().into());
            body["description"] = format!("Paused on a failure ({})", failure.kind()).into();
        }
        client.event("stopped", body);
    }

    fn stops(&mut self, thread: usize, breakpoints: &Breakpoints, client: &mut Client) -> &[usize] {
        let Thread { trace, stops, .. } = &mut self.threads[thread];
        stops.get_or_insert_with(|| breakpoints.stops(&self.code, trace, client))
    }

    /// Runs a thread to its next stop. If it has none, the others take their turns.
    fn resume(&mut self, first: usize, breakpoints: &Breakpoints, client: &mut Client) {
        for thread in (first..self.threads.len()).chain(0..first) {
            let at = self.threads[thread].at;
            match self.stops(thread, breakpoints, client).iter().find(|&&stop| Some(stop) > at) {
                Some(&step) => return self.stop(thread, step, "breakpoint", client),
                None => self.threads[thread].at = Some(self.threads[thread].trace.last()),
            }
        }
        self.end(client);
    }

    fn reverse(&mut self, last: usize, breakpoints: &Breakpoints, client: &mut Client) {
        for thread in (0..=last).rev() {
            let at = self.threads[thread].at;
            match self.stops(thread, breakpoints, client).iter().rfind(|&&stop| Some(stop) < at) {
                Some(&step) => return self.stop(thread, step, "breakpoint", client),
                None => self.threads[thread].at = None,
            }
        }
        self.stop(last, self.threads[last].step(), "entry", client);
    }

    fn step(&mut self, command: &str, thread: usize, breakpoints: &Breakpoints, client: &mut Client) {
        let (trace, at) = (&self.threads[thread].trace, self.threads[thread].step());
        let goal = match command {
            "stepBack" => return self.stop(thread, trace.step_back(at).unwrap_or(at), "step", client),
            "stepIn" => trace.step_in(at),
            "next" => trace.step_over(at),
            _ => trace.step_out(at),
        };
        let goal = goal.or(Some(trace.last()).filter(|&last| last > at));
        let on_the_way = self.stops(thread, breakpoints, client).iter().find(|&&stop| stop > at).copied();
        match (goal, on_the_way) {
            (Some(goal), Some(step)) if step < goal => self.stop(thread, step, "breakpoint", client),
            (Some(goal), _) => self.stop(thread, goal, "step", client),
            (None, _) => {
                self.threads[thread].at = Some(at);
                self.resume(thread, breakpoints, client);
            }
        }
    }

    fn state(&self, thread: usize) -> State<'a> {
        self.threads[thread].trace.state_at(self.threads[thread].step())
    }

    fn thread_names(&self) -> Json {
        let mut layer = 0;
        let describe = |(index, thread): (usize, &Thread)| {
            let (first, before) = (thread.trace.first(), index.checked_sub(1).map(|it| self.threads[it].trace.first()));
            let is_same = |it: wgsl_dbg::Record| {
                it.invocation() == first.invocation() && std::ptr::eq(it.command(), first.command())
            };
            layer = if before.is_some_and(is_same) { layer + 1 } else { 1 };
            let (pass, command) = (first.pass(), first.command().index);
            let mut name = format!("{} {}", first.site().function, first.invocation());
            name.extend((layer > 1).then(|| format!(" #{layer}")));
            json!({ "id": index + 1, "name": format!("{name}, pass {} {} {command}", pass.number, pass.kind.command_name()) })
        };
        json!({ "threads": self.threads.iter().enumerate().map(describe).collect::<Json>() })
    }

    fn stack(&mut self, thread: usize, request: &Request, [lines, columns]: [u32; 2]) -> Json {
        let state = self.state(thread);
        let frames = state.frames();
        let levels = request.number("levels").filter(|&levels| levels > 0).unwrap_or(usize::MAX);
        let wanted = frames.iter().enumerate().skip(request.number("startFrame").unwrap_or(0)).take(levels);
        let described = wanted.map(|(index, frame)| {
            let (record, place) = (frame.record, frame.record.location());
            json!({
                "id": self.containers.add(Container { thread, frame: index, base: Base::Locals, path: Vec::new() }),
                "name": record.site().function,
                "source": self.code.sources.describe(self.code.sources.of(record.shader(), record.site())),
                "line": place.line.saturating_sub(lines),
                "column": place.column.saturating_sub(columns),
                "endLine": place.end_line.saturating_sub(lines),
                "endColumn": place.end_column.saturating_sub(columns),
            })
        });
        json!({ "stackFrames": described.collect::<Json>(), "totalFrames": frames.len() })
    }

    fn evaluate(&mut self, request: &Request) -> Result<Json> {
        let frame = match request.number("frameId") {
            None => Container { thread: self.current, frame: 0, base: Base::Locals, path: Vec::new() },
            id => self.containers.get(id)?,
        };
        let (text, state) = (request.arguments["expression"].as_str().unwrap_or_default(), self.state(frame.thread));
        match (state.evaluate(frame.frame, text), text.parse::<Condition>()) {
            (Ok(variable), _) => Ok(self.containers.describe(
                &variable,
                "result",
                Container { base: Base::Expression(text.into()), ..frame },
            )),
            (_, Ok(condition)) if text.contains(['=', '<', '>']) => {
                Ok(json!({ "result": condition.holds(&state, frame.frame)?.to_string(), "variablesReference": 0 }))
            }
            (Err(error), _) => Err(error.into()),
        }
    }

    pub fn answer(&mut self, request: &Request, breakpoints: &Breakpoints, client: &mut Client) -> Result<Json> {
        if request.command == "threads" {
            return Ok(self.thread_names());
        }
        let thread = request.number("threadId").map_or(Some(self.current), |id| id.checked_sub(1));
        let thread = thread.filter(|&thread| thread < self.threads.len()).context("there is no such invocation")?;
        match request.command.as_str() {
            "continue" => self.resume(thread, breakpoints, client),
            "reverseContinue" => self.reverse(thread, breakpoints, client),
            command @ ("next" | "stepIn" | "stepOut" | "stepBack") => self.step(command, thread, breakpoints, client),
            "pause" => self.stop(thread, self.threads[thread].step(), "pause", client),
            "stackTrace" => return Ok(self.stack(thread, request, client.lowered)),
            "scopes" => {
                let frame = self.containers.get(request.number("frameId"))?;
                return Ok(self.containers.scopes(&frame, &self.state(frame.thread)));
            }
            "variables" => {
                let container = self.containers.get(request.number("variablesReference"))?;
                return self.containers.open(&container, &self.state(container.thread));
            }
            "evaluate" => return self.evaluate(request),
            "source" => {
                let text = request.number("sourceReference").and_then(|reference| self.code.sources.text(reference));
                return Ok(json!({ "content": text.context("there is no such source")?, "mimeType": "text/wgsl" }));
            }
            "exceptionInfo" => {
                let record = self.threads[thread].trace.get(self.threads[thread].step());
                let failure = record.filter(|record| record.kind().is_failure()).context("nothing failed here")?;
                return Ok(
                    json!({ "exceptionId": failure.kind(), "description": failure.message(), "breakMode": "always" }),
                );
            }
            other => bail!("wgsl-dbg does not support `{other}`"),
        }
        Ok(json!({}))
    }
}

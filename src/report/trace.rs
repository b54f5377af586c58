//! Passes, frames and memory in Chrome's trace event format.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::figures;
use super::json::PassFacts;
use super::series::Catalog;
use super::tally::PassCounts;
use crate::profile::{Elapsed, Span};
use crate::record::{Log, Pass};

/// Trace viewers list a slice's arguments in full, and stall on more.
const MAX_PRINTS: usize = 1000;

const GPU: &str = "GPU passes (measured durations, estimated starts)";
const SUBMISSIONS: &str = "Submissions (wall time)";
const UNTIMED: &str = "Passes with no GPU time (when encoded)";
const FRAMES: &str = "Frames (CPU)";
const REMARKS: &str = "Notes";

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let log = &*log.with_few_examples();
    write!(out, "{{\"traceEvents\":[")?;
    let process = log.profile.adapter.as_deref().map_or("wgsl-dbg".to_owned(), figures::adapter);
    write!(out, "\n{}", json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": process } }))?;
    let mut trace = Trace { out, lanes: Vec::new() };

    let mut passes: Vec<_> = log.passes().iter().zip(Catalog::new(log).pass_counts).collect();
    passes.sort_by_key(|(pass, _)| figures::timing(pass).0.map(|span| span.start_ns));
    let mut submissions = BTreeMap::<_, Vec<_>>::new();
    for (pass, counts) in passes {
        let name = pass.label.as_deref().map_or_else(|| figures::pass_title(pass), figures::label);
        match pass.timing.elapsed {
            Elapsed::Gpu(span) => trace.slice(GPU, &name, span, arguments(pass, &counts))?,
            _ => trace.instant(UNTIMED, &name, pass.timing.encoded_ns, arguments(pass, &counts))?,
        }
        if let Elapsed::SubmissionWall(span) = pass.timing.elapsed {
            submissions.entry((span.start_ns, span.duration_ns)).or_default().push(name);
        }
    }
    for ((start_ns, duration_ns), passes) in submissions {
        trace.slice(SUBMISSIONS, "submission", Span { start_ns, duration_ns }, json!({ "passes": passes }))?;
    }
    for sample in log.profile.timeline.iter() {
        if let Some(duration_ns) = sample.frame_ns {
            let span = Span { start_ns: sample.at_ns.saturating_sub(duration_ns), duration_ns };
            trace.slice(FRAMES, "frame", span, json!({ "frame": sample.frame }))?;
        }
        let bytes = json!({ "buffer bytes": sample.buffer_bytes, "texture bytes (estimated)": sample.texture_bytes });
        trace.event(json!({ "ph": "C", "pid": 1, "name": "Memory", "ts": micros(sample.at_ns), "args": bytes }))?;
    }
    // What belongs to no pass stands at the start.
    let start = log.passes().first().map_or(0, |pass| pass.timing.encoded_ns);
    let encoded: BTreeMap<_, _> = log.passes().iter().map(|pass| (Some(pass.number), pass.timing.encoded_ns)).collect();
    for dropped in log.dropped() {
        trace.instant(
            REMARKS,
            &dropped.to_string(),
            encoded.get(&dropped.pass).copied().unwrap_or(start),
            json!({}),
        )?;
    }
    for warning in figures::warnings(log) {
        trace.instant(REMARKS, &warning, start, json!({}))?;
    }
    let about = json!({ "adapter": log.profile.adapter, "memory": log.profile.memory.totals });
    writeln!(out, "\n],\"displayTimeUnit\":\"ns\",\"metadata\":{about}}}")
}

/// The facts of a pass, with examples of its failures and its first prints.
fn arguments(pass: &Pass, counts: &PassCounts) -> Value {
    let mut prints = 0;
    let shown = pass.records().filter(|record| {
        prints += usize::from(!record.kind().is_failure());
        record.kind().is_failure() || prints <= MAX_PRINTS
    });
    let mut arguments = json!(PassFacts::new(pass, counts));
    arguments["messages"] = shown.map(|record| record.to_string()).collect();
    if prints > MAX_PRINTS {
        arguments["messages_left_out"] = json!(prints - MAX_PRINTS);
    }
    arguments
}

fn micros(ns: u64) -> f64 {
    ns as f64 / 1000.0
}

struct Trace<'a> {
    out: &'a mut dyn Write,
    /// The title of each thread of the trace, and when its last slice ends.
    lanes: Vec<(&'static str, u64)>,
}

impl Trace<'_> {
    fn event(&mut self, event: Value) -> io::Result<()> {
        write!(self.out, ",\n{event}")
    }

    /// A thread that is free for the span. Viewers drop slices that overlap on one thread.
    fn lane(&mut self, title: &'static str, start: u64, end: u64) -> io::Result<usize> {
        let free = self.lanes.iter().position(|&(name, busy_until)| name == title && busy_until <= start);
        let lane = free.unwrap_or(self.lanes.len());
        if free.is_none() {
            self.lanes.push((title, 0));
            self.event(
                json!({ "ph": "M", "pid": 1, "tid": lane + 2, "name": "thread_name", "args": { "name": title } }),
            )?;
        }
        self.lanes[lane].1 = end;
        // Thread 1 would be taken for the process's main thread.
        Ok(lane + 2)
    }

    fn slice(&mut self, title: &'static str, name: &str, span: Span, args: Value) -> io::Result<()> {
        let tid = self.lane(title, span.start_ns, span.start_ns.saturating_add(span.duration_ns))?;
        let (ts, dur) = (micros(span.start_ns), micros(span.duration_ns));
        self.event(json!({ "ph": "X", "pid": 1, "tid": tid, "name": name, "ts": ts, "dur": dur, "args": args }))
    }

    fn instant(&mut self, title: &'static str, name: &str, at_ns: u64, args: Value) -> io::Result<()> {
        let tid = self.lane(title, 0, 0)?;
        self.event(
            json!({ "ph": "i", "s": "t", "pid": 1, "tid": tid, "name": name, "ts": micros(at_ns), "args": args }),
        )
    }
}

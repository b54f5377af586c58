//! The report for programs.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::series::Catalog;
use super::tally::{Calls, PassCounts, Tally};
use super::{counts, figures, summary};
use crate::profile::{Adapter, Allocation, AllocatorReport, Elapsed, Frames, LabelTotal, Leak, MemoryTotals};
use crate::profile::{PassStats, Sample};
use crate::record::{Buffer, Dropped, Location, Log, Pass, PassKind};

/// Raised when a field changes its meaning or goes. New fields do not raise it.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    format: &'a str,
    version: u32,
    adapter: Option<&'a Adapter>,
    failures: Vec<Value>,
    warnings: Vec<Value>,
    notes: Vec<String>,
    dropped: &'a [Dropped],
    frames: Option<Frames>,
    labels: &'a [PassStats],
    memory: Memory<'a>,
    values: Vec<summary::Row>,
    counts: Vec<Value>,
    buffers: &'a [Buffer],
    passes: Vec<PassEntry<'a>>,
}

#[derive(Serialize)]
struct Memory<'a> {
    #[serde(flatten)]
    totals: MemoryTotals,
    basis: Value,
    allocator: Option<AllocatorReport>,
    leaks: &'a [Leak],
    labels: Vec<LabelTotal>,
    allocations: &'a [std::sync::Arc<Allocation>],
    timeline: &'a [Sample],
}

/// What the JSON report and the trace both say of a pass.
#[derive(Serialize)]
pub struct PassFacts<'a> {
    number: u64,
    label: Option<&'a str>,
    kind: PassKind,
    frame: u64,
    submission: Option<u64>,
    gpu_ns: Option<u64>,
    timing: Elapsed,
    instrumented: bool,
    hung: bool,
    pipelines: Vec<Value>,
    records: usize,
    not_kept: u64,
    failures: u64,
}

impl<'a> PassFacts<'a> {
    pub fn new(pass: &'a Pass, counts: &PassCounts) -> Self {
        let pipelines = pass.pipelines.iter().map(|pipeline| {
            let mut shaders: Vec<_> = pipeline.shaders().map(|shader| shader.name()).collect();
            shaders.dedup();
            json!({ "label": pipeline.label, "shaders": shaders })
        });
        Self {
            number: pass.number,
            label: pass.label.as_deref(),
            kind: pass.kind,
            frame: pass.frame,
            submission: pass.submission,
            gpu_ns: pass.timing.gpu_ns(),
            timing: pass.timing.elapsed,
            instrumented: pass.instrumented,
            hung: pass.commands.iter().any(|command| command.hung),
            pipelines: pipelines.collect(),
            records: pass.record_count(),
            not_kept: counts.dropped,
            failures: counts.failures,
        }
    }
}

#[derive(Serialize)]
struct PassEntry<'a> {
    #[serde(flatten)]
    facts: PassFacts<'a>,
    #[serde(serialize_with = "lines")]
    messages: &'a Pass,
}

fn lines<S: Serializer>(pass: &&Pass, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(pass.records().map(|record| record.to_string()))
}

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let (catalog, profile) = (Catalog::new(log), &log.profile);
    let example = |calls: &Calls| calls.example.map(|(_, record)| record.to_string());
    let finding = |(_, tally): (usize, &Tally)| {
        let passes = tally.by_pass.iter().map(|(pass, calls)| {
            let pass = pass.map(|index| log.passes()[index].number);
            json!({ "pass": pass, "count": calls.count(), "example": example(calls) })
        });
        let Location { file, line, column, end_line, end_column } = tally.location();
        json!({
            "kind": tally.site.kind,
            "shader": file,
            "function": tally.site.function,
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
            "count": tally.all.count(),
            "example": example(&tally.all),
            "passes": passes.collect::<Value>(),
        })
    };
    let (failures, warnings): (Vec<_>, Vec<_>) = catalog.failures().partition(|(_, tally)| tally.site.is_failure());
    let counts = counts::by_line(log).into_iter().map(|counted| {
        let lines = counted.runs.iter().map(|(line, runs)| json!({ "line": line, "runs": runs.most }));
        json!({ "shader": counted.file.name(), "lines": lines.collect::<Value>() })
    });
    let few = log.with_few_examples();
    let facts = log.passes().iter().zip(&catalog.pass_counts).map(|(pass, counts)| PassFacts::new(pass, counts));
    let basis = |basis| if profile.adapter.is_some() { basis } else { "unavailable" };
    let report = Report {
        format: "wgsl-dbg report",
        version: VERSION,
        adapter: profile.adapter.as_deref(),
        failures: failures.into_iter().map(finding).collect(),
        warnings: warnings.into_iter().map(finding).collect(),
        notes: figures::warnings(log),
        dropped: few.dropped(),
        frames: profile.frames,
        labels: &profile.passes,
        memory: Memory {
            totals: profile.memory.totals,
            basis: json!({ "buffer_bytes": basis("measured"), "texture_bytes": basis("estimated") }),
            allocator: profile.memory.allocator,
            leaks: &profile.memory.leaks,
            labels: profile.memory.by_label(),
            allocations: &profile.memory.allocations,
            timeline: &profile.timeline,
        },
        values: summary::rows(log, &catalog),
        counts: counts.collect(),
        buffers: log.buffers(),
        passes: facts.zip(few.passes()).map(|(facts, messages)| PassEntry { facts, messages }).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}

//! The report for reading: failures first, then timing, memory, values, messages and the adapter.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use super::document::Document;
use super::figures::{self, bytes, counted, duration, label};
use super::series::Catalog;
use super::tally::Group;
use super::{counts, summary};
use crate::profile::{Adapter, Allocation, Category, Memory, Profile, Stats};
use crate::record::Log;

pub fn write(log: &Log, document: &mut Document) -> io::Result<()> {
    let catalog = Catalog::new(log);
    document.heading(1, "wgsl-dbg report")?;
    let adapter = log.profile.adapter.as_deref();
    let name = adapter.map_or("unavailable".to_owned(), figures::adapter);
    document.paragraph(&format!("Adapter: {name}. The log holds {}.", catalog.totals(log).join(", ")))?;
    for warning in figures::warnings(log) {
        document.paragraph(&format!("Note: {warning}"))?;
    }
    failures(log, &catalog, document)?;
    statistics(&log.profile, document)?;
    passes(log, &catalog, document)?;
    document.heading(2, "Memory")?;
    match adapter {
        Some(_) => memory(&log.profile.memory, document)?,
        None => document.paragraph("Unavailable: this log holds no profile.")?,
    }
    if !catalog.series.is_empty() {
        document.heading(2, "Values")?;
        summary::write_table(&summary::rows(log, &catalog), document)?;
    }
    if !log.counts().is_empty() {
        document.heading(2, "Line counts")?;
        document.verbatim(&counts::listing(log))?;
    }
    adapter.map_or(Ok(()), |adapter| device(adapter, document))?;
    if !log.is_empty() {
        document.heading(2, "Messages")?;
        document.verbatim(&log.to_string())?;
    }
    Ok(())
}

fn failures(log: &Log, catalog: &Catalog, document: &mut Document) -> io::Result<()> {
    if catalog.failures().next().is_none() {
        return Ok(());
    }
    document.heading(2, "Failures")?;
    let rows = catalog.failures().flat_map(|(_, tally)| {
        let kind = format!("{}{}", tally.site.kind, if tally.site.is_failure() { "" } else { " (warning)" });
        tally.groups(log).into_iter().map(move |Group { title, calls, .. }| {
            [kind.clone(), tally.place(), title, calls.count().to_string(), tally.example(&calls)]
        })
    });
    document.table(["kind", "site", "in", ">count", "first example"], rows)
}

/// The most rows of passes. A frame loop has thousands, which the times by label sum up.
const MOST_PASSES: usize = 100;

const SLOWED: &str = "Prints, guards and checks slow an instrumented pass.";

fn yes(flag: bool) -> String {
    if flag { "yes" } else { "no" }.to_owned()
}

/// The places in the log of the passes that get a row: the first that failed, and the latest.
fn listed_passes(catalog: &Catalog) -> BTreeSet<usize> {
    let all = 0..catalog.pass_counts.len();
    let failed = all.clone().filter(|&index| catalog.pass_counts[index].failures > 0);
    let mut listed: BTreeSet<_> = failed.take(MOST_PASSES / 4).collect();
    for index in all.rev() {
        if listed.len() == MOST_PASSES {
            break;
        }
        listed.insert(index);
    }
    listed
}

fn passes(log: &Log, catalog: &Catalog, document: &mut Document) -> io::Result<()> {
    if log.passes().is_empty() {
        return Ok(());
    }
    document.heading(2, "Passes")?;
    let listed = listed_passes(catalog);
    let rows = listed.iter().map(|&index| {
        let (pass, counts) = (&log.passes()[index], &catalog.pass_counts[index]);
        let (span, basis) = figures::timing(pass);
        let pipelines: Vec<_> = pass.pipelines.iter().filter_map(|pipeline| pipeline.label.as_deref()).collect();
        [
            pass.number.to_string(),
            pass.frame.to_string(),
            label(pass.label.as_deref().unwrap_or_default()),
            span.map_or("-".to_owned(), |span| duration(span.duration_ns)),
            basis.to_owned(),
            yes(pass.instrumented),
            pass.record_count().to_string(),
            counts.dropped.to_string(),
            counts.failures.to_string(),
            pipelines.join(", "),
        ]
    });
    let titles = [
        ">pass",
        ">frame",
        "label",
        ">time",
        "basis",
        "instrumented",
        ">records",
        ">not kept",
        ">failures",
        "pipelines",
    ];
    document.table(titles, rows)?;
    if listed.len() < log.passes().len() {
        let all = log.passes().len();
        document.paragraph(&format!(
            "These are the first to fail and the latest, of {all} passes. The JSON report, the trace and the page have all."
        ))?;
    }
    if log.passes().iter().any(|pass| pass.instrumented) { document.paragraph(SLOWED) } else { Ok(()) }
}

fn statistics(profile: &Profile, document: &mut Document) -> io::Result<()> {
    // The first frame has no time of its own, since it includes start-up.
    let frame_count = profile.frames.map(|frames| u128::from(frames.time.count) + 1);
    let total_ns = |stats: &Stats| u128::from(stats.mean_ns) * u128::from(stats.count);
    let row = |name: String, share_ns: u128, stats: &Stats, instrumented: String| {
        let [min, mean, p50, p95, p99, max] =
            [stats.min_ns, stats.mean_ns, stats.p50_ns, stats.p95_ns, stats.p99_ns, stats.max_ns].map(duration);
        let share = duration(share_ns.try_into().unwrap_or(u64::MAX));
        [name, share, stats.count.to_string(), min, mean, p50, p95, p99, max, instrumented]
    };
    let frames = profile.frames.iter().map(|frames| {
        row("(whole frame, on the CPU)".to_owned(), frames.time.mean_ns.into(), &frames.time, "-".to_owned())
    });
    let mut labels: Vec<_> = profile.passes.iter().filter(|stats| stats.gpu.count > 0).collect();
    labels.sort_by_key(|stats| Reverse(total_ns(&stats.gpu)));
    let labels = labels
        .iter()
        .map(|it| row(label(&it.label), total_ns(&it.gpu) / frame_count.unwrap_or(1), &it.gpu, yes(it.instrumented)));
    let rows: Vec<_> = frames.chain(labels).collect();
    if rows.is_empty() {
        return Ok(());
    }
    document.heading(2, "Times by label")?;
    let share = if frame_count.is_some() { ">a frame" } else { ">total" };
    document
        .table(["label", share, ">count", ">min", ">mean", ">p50", ">p95", ">p99", ">max", "instrumented"], rows)?;
    let window = Stats::WINDOW;
    document.paragraph(&format!("All measured, since the debugger began. Percentiles cover the latest {window}."))?;
    profile.frames.map_or(Ok(()), |frames| {
        let (fps, last) = (frames.fps, duration(frames.last_ns));
        document.paragraph(&format!("Frames a second: {fps:.1}. The latest frame took {last}."))
    })
}

fn memory(memory: &Memory, document: &mut Document) -> io::Result<()> {
    let totals = memory.totals;
    let row = |name: &str, count: Option<u64>, size: Option<u64>, basis: &str| {
        let count = count.map_or("-".to_owned(), |count| count.to_string());
        [name.to_owned(), count, size.map_or("-".to_owned(), bytes), basis.to_owned()]
    };
    let allocator = memory.allocator;
    let reported = if allocator.is_some() { "measured by the backend" } else { "unavailable" };
    let rows = [
        row("buffers", Some(totals.buffers), Some(totals.buffer_bytes), "measured: the sizes asked for"),
        row("textures", Some(totals.textures), Some(totals.texture_bytes), "estimated from their descriptors"),
        row(
            "total",
            Some(totals.buffers.saturating_add(totals.textures)),
            Some(totals.bytes()),
            "the sum of those two",
        ),
        row("peak", None, Some(totals.peak_bytes), "the most that sum ever was"),
        row("the debugger's own", None, Some(totals.debugger_bytes), "measured; not in the total"),
        row("allocator: in use", allocator.map(|it| it.allocations), allocator.map(|it| it.allocated_bytes), reported),
        row("allocator: reserved", None, allocator.map(|it| it.reserved_bytes), reported),
    ];
    document.table(["what", ">count", ">size", "basis"], rows)?;

    if !memory.leaks.is_empty() {
        document.heading(3, "Likely leaks")?;
        let rows =
            memory.leaks.iter().map(|it| [label(&it.label), it.count.to_string(), bytes(it.bytes), figures::leak(it)]);
        document.table(["label", ">count", ">size", "growth"], rows)?;
    }
    if !memory.allocations.is_empty() {
        document.heading(3, "By label")?;
        let rows = memory.by_label().into_iter().map(|it| [label(&it.label), it.count.to_string(), bytes(it.bytes)]);
        document.table(["label", ">count", ">size"], rows)?;
    }
    for (category, title) in [
        (Category::SampledTexture, "Sampled textures"),
        (Category::RenderTarget, "Render targets"),
        (Category::Buffer, "Buffers"),
    ] {
        let mut all = memory.of(category).peekable();
        if all.peek().is_none() {
            continue;
        }
        document.heading(3, title)?;
        if category == Category::Buffer {
            let rows = all.map(|it| [label(&it.label), bytes(it.bytes), it.usage.to_string()]);
            document.table(["label", ">size", "usage"], rows)?;
        } else {
            document.table(["label", ">estimated size", "layout", "usage"], all.map(texture_row))?;
        }
    }
    Ok(())
}

fn texture_row(allocation: &Allocation) -> [String; 4] {
    let layout = allocation.texture.as_ref().map_or(String::new(), |texture| {
        let [width, height, depth] = texture.size;
        let extent = match (texture.dimensions, depth) {
            (3, _) => format!("{width}x{height}x{depth}"),
            (_, 1) => format!("{width}x{height}"),
            _ => format!("{width}x{height}, {depth} layers"),
        };
        let (mips, samples) = (counted(texture.mips.into(), "mip"), counted(texture.samples.into(), "sample"));
        format!("{} {extent}, {mips}, {samples}", texture.format)
    });
    [label(&allocation.label), bytes(allocation.bytes), layout, allocation.usage.to_string()]
}

fn device(adapter: &Adapter, document: &mut Document) -> io::Result<()> {
    document.heading(2, "Adapter")?;
    document.paragraph(&format!("Name: {}. Driver: {}.", figures::adapter(adapter), adapter.driver))?;
    let features = if adapter.features.is_empty() { "none".to_owned() } else { adapter.features.join(", ") };
    document.paragraph(&format!("Features: {features}."))?;
    document.table(["limit", ">value"], adapter.limits.iter().map(|(name, value)| [name.clone(), value.to_string()]))
}

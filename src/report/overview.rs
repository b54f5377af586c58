//! The report for reading: failures first, then timing, memory, values, messages and the adapter.

use std::io;

use super::document::Document;
use super::figures::{self, bytes, counted, duration, label};
use super::series::Catalog;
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
    failures(&catalog, document)?;
    passes(log, document)?;
    statistics(&log.profile, document)?;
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

fn failures(catalog: &Catalog, document: &mut Document) -> io::Result<()> {
    if catalog.failures().next().is_none() {
        return Ok(());
    }
    document.heading(2, "Failures")?;
    let rows = catalog.failures().map(|(_, tally)| {
        let example = tally.example.map(|(_, record)| format!("{} {}", record.invocation(), record.message()));
        let kind = format!("{}{}", tally.site.kind, if tally.site.is_failure() { "" } else { " (warning)" });
        [kind, tally.place(), tally.calls().to_string(), example.unwrap_or(tally.template())]
    });
    document.table(["kind", "site", ">count", "first example"], rows)
}

const SLOWED: &str = "Prints, guards and checks slow an instrumented pass.";

fn yes(flag: bool) -> String {
    if flag { "yes" } else { "no" }.to_owned()
}

fn passes(log: &Log, document: &mut Document) -> io::Result<()> {
    if log.passes().is_empty() {
        return Ok(());
    }
    document.heading(2, "Passes")?;
    let rows = log.passes().iter().map(|pass| {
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
            pipelines.join(", "),
        ]
    });
    document.table([">pass", ">frame", "label", ">time", "basis", "instrumented", ">records", "pipelines"], rows)?;
    if log.passes().iter().any(|pass| pass.instrumented) { document.paragraph(SLOWED) } else { Ok(()) }
}

fn statistics(profile: &Profile, document: &mut Document) -> io::Result<()> {
    let row = |name: String, stats: &Stats, instrumented: String| {
        let [min, mean, p50, p95, p99, max] =
            [stats.min_ns, stats.mean_ns, stats.p50_ns, stats.p95_ns, stats.p99_ns, stats.max_ns].map(duration);
        [name, stats.count.to_string(), min, mean, p50, p95, p99, max, instrumented]
    };
    let frames =
        profile.frames.iter().map(|frames| row("(whole frame, on the CPU)".to_owned(), &frames.time, "-".to_owned()));
    let labels = profile.passes.iter().filter(|stats| stats.gpu.count > 0);
    let rows: Vec<_> = frames.chain(labels.map(|it| row(label(&it.label), &it.gpu, yes(it.instrumented)))).collect();
    if rows.is_empty() {
        return Ok(());
    }
    document.heading(2, "Times by label")?;
    document.table(["label", ">count", ">min", ">mean", ">p50", ">p95", ">p99", ">max", "instrumented"], rows)?;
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

//! All that the page knows besides the records, as JSON with its figures already formatted.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::text::{CHUNK_LINES, Longest, MAX_NUMBERS};
use crate::profile::{Elapsed, Profile};
use crate::record::{Log, Party, Pass, Shader, Value, printable, printable_message};
use crate::report::counts;
use crate::report::figures::{self, bytes, counted, duration};
use crate::report::series::{Catalog, Series, item_name};
use crate::report::sources::{self, Files};
use crate::report::table::Table;
use crate::report::tally::Group;

#[derive(Default)]
pub struct Outline {
    /// Each already as JSON text, which takes a tenth of the memory of a tree.
    passes: Vec<String>,
    commands: Vec<String>,
    records: usize,
    table_lines: usize,
}

impl Outline {
    pub fn push_pass(&mut self, pass: &Pass, table: &Table, catalog: &Catalog) {
        let (start, first_line) = (self.records, self.table_lines);
        for command in &pass.commands {
            let end = self.records + command.record_count();
            let mut short = format!("pass {}", pass.number);
            if pass.commands.len() > 1 {
                short += &format!(" {} {}", pass.kind.command_name(), command.index);
            }
            let title = figures::command_title(pass, command);
            let (pass, start) = (self.passes.len(), std::mem::replace(&mut self.records, end));
            self.commands
                .push(json!({ "pass": pass, "title": title, "short": short, "start": start, "end": end }).to_string());
        }
        self.table_lines += table.lines.len();

        let mut series = BTreeSet::<u32>::new();
        series.extend(&catalog.of_record[start..self.records]);
        let (span, basis) = figures::timing(pass);
        let time = match (pass.timing.elapsed, span) {
            (Elapsed::Gpu(_), Some(span)) => duration(span.duration_ns),
            (_, Some(span)) => format!("{} for its submission", duration(span.duration_ns)),
            (_, None) => basis.to_owned(),
        };
        let (index, counts) = (self.passes.len(), &catalog.pass_counts[self.passes.len()]);
        let incomplete = counts.sites.iter().filter_map(|&site| {
            let calls = catalog.tallies[site].by_pass.get(&Some(index)).filter(|calls| calls.dropped > 0)?;
            Some((site.to_string(), json!([calls.kept.to_string(), calls.count().to_string()])))
        });
        let pass = json!({
            "failures": (counts.failures > 0).then(|| counted(counts.failures, "failure")),
            "dropped": (counts.dropped > 0).then(|| format!("{} counted but not kept", counted(counts.dropped, "message"))),
            "incomplete": incomplete.collect::<Json>(),
            "title": figures::pass_title(pass),
            "frame": pass.frame,
            "start": start,
            "end": self.records,
            "series": series,
            "span": span.map(|span| [span.start_ns, span.duration_ns]),
            "time": time,
            "instrumented": pass.instrumented,
            "table": {
                "start": first_line,
                "end": self.table_lines,
                "keys": table.keys,
                "titles": table.titles,
                "widths": table.widths,
                "columnOf": table.places.iter().collect::<BTreeMap<_, _>>(),
            },
        });
        self.passes.push(pass.to_string());
    }

    pub fn finish(self, log: &Log, catalog: &Catalog, longest: &Longest) -> String {
        // The counted files come first, so that their numbers are their places in `runs`.
        let (mut files, runs) = (Files::default(), counts::by_line(log));
        for block in log.counts() {
            block.site().counted_lines().for_each(|(file, _)| _ = files.number(&block.shader, file));
        }
        for shader in log.shaders() {
            // A text that a preprocessor made is of no interest, unless a site lies in it.
            (usize::from(shader.files().len() > 1)..shader.files().len())
                .for_each(|file| _ = files.number(shader, file));
        }
        let mut flat = FxHashMap::default();
        let sites = catalog.tallies.iter().map(|tally| {
            json!({
                "file": files.number(tally.shader, tally.site.file),
                "line": tally.site.line,
                "place": tally.place(),
                "function": printable(&tally.site.function),
                "title": printable(&tally.title()),
                "kind": tally.site.kind,
                "level": tally.site.level,
                "failure": tally.site.is_failure(),
                "finding": tally.site.kind.is_failure(),
                "kept": tally.all.kept.to_string(),
                "calls": tally.all.count().to_string(),
                "lostSomewhere": tally.by_pass.contains_key(&None),
                "flat": *flat.entry(std::ptr::from_ref(&**tally.shader)).or_insert_with(|| is_flat(tally.shader)),
            })
        });
        let sites: Json = sites.collect();
        let others: Json = (log.records().enumerate())
            .filter_map(|(index, record)| {
                let Party { site, location, invocation } = record.other()?;
                let (file, place) = (files.number(record.shader(), site.file), location.to_string());
                let other = json!({ "file": file, "line": site.line, "place": place, "invocation": invocation.id });
                Some((index.to_string(), other))
            })
            .collect();
        let files = files.all.iter().enumerate().map(|(number, &file)| {
            let (numbers, lines): (Vec<_>, Vec<_>) = sources::printable_lines(file).into_iter().unzip();
            // As text, since a JavaScript number cannot hold every count.
            let runs = runs.get(number).into_iter().flat_map(|counted| &counted.runs);
            let runs: BTreeMap<_, _> = runs.map(|(line, runs)| (line, runs.to_string())).collect();
            json!({ "name": printable(file.name()), "numbers": numbers, "lines": lines, "runs": runs })
        });
        let failures = catalog.failures().flat_map(|(site, tally)| {
            tally.groups(log).into_iter().map(move |Group { title, first_pass, calls }| {
                json!({
                    "site": site,
                    "pass": first_pass,
                    "where": title,
                    "count": calls.count().to_string(),
                    "example": calls.example.map(|(record, _)| record),
                    "text": printable_message(&tally.example(&calls)),
                })
            })
        });
        let mut facts = catalog.totals(log);
        facts.extend(log.profile.adapter.as_deref().map(|adapter| printable(&figures::adapter(adapter)).into_owned()));
        let dropped = log.dropped().iter().filter(|dropped| !dropped.site().kind.is_failure());
        let notes: Vec<_> = figures::warnings(log)
            .iter()
            .map(|note| printable_message(note).into_owned())
            .chain(dropped.map(ToString::to_string))
            .collect();

        let rest = json!({
            "records": self.records,
            "chunk": CHUNK_LINES,
            "facts": facts,
            "notes": notes,
            "buffers": log.buffers().iter().map(|buffer| printable(&buffer.message()).into_owned()).collect::<Json>(),
            "files": files.collect::<Json>(),
            "sites": sites,
            "others": others,
            "series": catalog.series.iter().zip(longest).map(|(it, values)| series(it, values)).collect::<Json>(),
            "failures": failures.collect::<Json>(),
            "frames": log.profile.frames.map(|frames| {
                let [p50, p99] = [frames.time.p50_ns, frames.time.p99_ns].map(duration);
                format!("{:.1} FPS, frame p50 {p50}, p99 {p99}", frames.fps)
            }),
            "memory": memory(&log.profile),
        });
        format!("[[{}],[{}],{rest}]", self.passes.join(","), self.commands.join(","))
    }
}

/// Whether no workgroup of a shader has a second dimension, so that a row of invocations is likely the whole grid.
fn is_flat(shader: &Shader) -> bool {
    shader.source().split("@workgroup_size").skip(1).all(|rest| {
        let height = rest.split(')').next().and_then(|sizes| sizes.split(',').nth(1));
        matches!(height.map(str::trim), None | Some("" | "1" | "1u" | "1i"))
    })
}

fn series(series: &Series, values: &[Option<(usize, Value)>]) -> Json {
    fn name_numbers(value: Value, name: String, names: &mut Vec<String>) {
        for (index, item) in value.items().enumerate() {
            if names.len() < MAX_NUMBERS {
                name_numbers(item, name.clone() + &item_name(value.shape(), index), names);
            }
        }
        names.extend(value.number().map(|_| name));
    }
    let mut fields = Vec::new();
    for (at, longest) in values.iter().enumerate() {
        let mut names = Vec::new();
        longest.inspect(|&(_, value)| name_numbers(value, printable(series.value_name(at)).into_owned(), &mut names));
        fields
            .extend(names.iter().enumerate().map(|(index, name)| json!({ "name": name, "value": at, "index": index })));
    }
    json!({
        "site": series.tally,
        "stage": series.stage,
        "place": series.place,
        "title": printable(&series.title),
        "prefix": series.prefix,
        "column": series.column,
        "fields": fields,
    })
}

fn memory(profile: &Profile) -> Json {
    let (memory, timeline) = (&profile.memory, &profile.timeline);
    let totals = memory.totals;
    let [buffers, textures, peak, own] =
        [totals.buffer_bytes, totals.texture_bytes, totals.peak_bytes, totals.debugger_bytes].map(bytes);
    let note = match profile.adapter {
        Some(_) => format!("buffers {buffers} · textures {textures} (estimated) · peak {peak} · debugger {own}"),
        None => "unavailable".to_owned(),
    };
    let leaks: FxHashMap<_, _> = memory.leaks.iter().map(|leak| (&leak.label, leak)).collect();
    let labels = memory.by_label().into_iter().map(|total| {
        let leak = leaks.get(&total.label);
        json!({
            "label": figures::label(&total.label),
            "bytes": total.bytes,
            "size": bytes(total.bytes),
            "count": total.count,
            "leak": leak.map(|leak| format!("likely leak: {}", figures::leak(leak))),
        })
    });
    let caption = timeline.first().zip(timeline.last()).map(|(first, last)| {
        let most = timeline.iter().map(|it| it.buffer_bytes.saturating_add(it.texture_bytes)).fold(0, u64::max);
        let frames = counted(last.frame.saturating_sub(first.frame).saturating_add(1), "frame");
        format!("0 to {}, over {} and {frames}", bytes(most), duration(last.at_ns.saturating_sub(first.at_ns)))
    });
    let history = timeline.iter().map(|it| json!([it.at_ns, it.buffer_bytes, it.texture_bytes]));
    json!({ "note": note, "labels": labels.collect::<Json>(), "history": history.collect::<Json>(), "caption": caption })
}

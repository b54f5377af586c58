//! Sorts records by what they say: their site, and their mark where they have one.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::figures;
use super::tally::{Calls, PassCounts, Tally};
use crate::record::{Log, Piece, Record, Shader, Shape, Site, Stage, printable_message};

/// A mark can be any run-time number. Past this many of a site's, the rest share one series.
const MAX_MARKS: usize = 64;

/// The records of one site, stage and mark.
pub struct Series<'a> {
    /// An index into [`Catalog::tallies`].
    pub tally: usize,
    pub site: &'a Site,
    pub stage: Stage,
    pub mark: Option<i64>,
    /// `scan.wgsl:12`, with the stage where that tells two series apart.
    pub place: String,
    /// What to call it.
    pub title: String,
    /// The start of each of its messages, which the title makes needless.
    pub prefix: String,
    /// The first series of its table column. A mark has one column, whichever site logs it.
    pub column: usize,
}

impl Series<'_> {
    /// What to call one of its values.
    pub fn value_name(&self, index: usize) -> &str {
        if self.mark.is_some() { &self.title } else { &self.site.names[index] }
    }
}

/// The name of an item of a composite value, to follow the value's own.
pub fn item_name(shape: &Shape, index: usize) -> String {
    match shape {
        Shape::Vector { .. } if index < 4 => format!(".{}", &"xyzw"[index..=index]),
        Shape::Struct { members, .. } => format!(".{}", members[index].name),
        _ => format!("[{index}]"),
    }
}

#[derive(Default)]
pub struct Catalog<'a> {
    /// In order of first appearance.
    pub tallies: Vec<Tally<'a>>,
    pub series: Vec<Series<'a>>,
    /// The series of each record of the log.
    pub of_record: Vec<u32>,
    /// For each pass of the log.
    pub pass_counts: Vec<PassCounts>,
    tally_of_site: FxHashMap<*const Site, usize>,
    series_of_key: FxHashMap<(usize, Stage, Option<i64>), usize>,
    column_of_mark: FxHashMap<(*const Shader, i64), usize>,
}

impl<'a> Catalog<'a> {
    pub fn new(log: &'a Log) -> Self {
        let mut catalog = Self::default();
        for (index, pass) in log.passes().iter().enumerate() {
            pass.records().for_each(|record| catalog.add(index, record));
        }
        let indices: FxHashMap<_, _> = log.passes().iter().enumerate().map(|(i, pass)| (pass.number, i)).collect();
        for dropped in log.dropped() {
            let tally = catalog.tally(&dropped.shader, dropped.site());
            let pass = dropped.pass.and_then(|number| indices.get(&number).copied());
            catalog.tallies[tally].add(pass, Calls { dropped: dropped.count, ..Calls::default() });
        }
        catalog.pass_counts = PassCounts::of_each(log, &catalog.tallies);
        for series in catalog.series.iter_mut().filter(|series| catalog.tallies[series.tally].many_stages) {
            series.place += &format!(" ({})", series.stage);
        }
        catalog
    }

    /// The sites of failures and of checks that only warn, with their places in [`Catalog::tallies`].
    pub fn failures(&self) -> impl Iterator<Item = (usize, &Tally<'a>)> {
        self.tallies.iter().enumerate().filter(|(_, tally)| tally.site.kind.is_failure())
    }

    /// How many passes, messages and failures there are.
    pub fn totals(&self, log: &Log) -> Vec<String> {
        let failing = self.tallies.iter().filter(|tally| tally.site.is_failure());
        let failures = failing.map(|tally| tally.all.count()).fold(0, u64::saturating_add);
        let dropped = self.tallies.iter().map(|tally| tally.all.dropped).fold(0, u64::saturating_add);
        let counts =
            [(log.passes().len() as u64, "pass"), (self.of_record.len() as u64, "message"), (failures, "failure")];
        let mut totals = counts.map(|(count, noun)| figures::counted(count, noun)).to_vec();
        totals.extend((dropped > 0).then(|| format!("{} counted but not kept", figures::counted(dropped, "message"))));
        totals
    }

    fn tally(&mut self, shader: &'a Arc<Shader>, site: &'a Site) -> usize {
        *self.tally_of_site.entry(site).or_insert_with(|| {
            self.tallies.push(Tally::new(shader, site));
            self.tallies.len() - 1
        })
    }

    fn add(&mut self, pass: usize, record: Record<'a>) {
        let (index, stage) = (self.tally(record.shader(), record.site()), record.invocation().stage);
        let tally = &mut self.tallies[index];
        tally.many_stages |= tally.all.example.is_some_and(|(_, first)| first.invocation().stage != stage);
        tally.add(Some(pass), Calls { kept: 1, dropped: 0, example: Some((self.of_record.len(), record)) });

        let known = |mark: &i64| self.series_of_key.contains_key(&(index, stage, Some(*mark)));
        let mark = record.mark().filter(|mark| tally.marks < MAX_MARKS || known(mark));
        let series = match self.series_of_key.entry((index, stage, mark)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let new = *entry.insert(self.series.len());
                tally.marks += usize::from(mark.is_some());
                let shared = mark.map(|mark| self.column_of_mark.entry((Arc::as_ptr(record.shader()), mark)));
                let column = shared.map_or(new, |entry| *entry.or_insert(new));
                let (title, prefix) = title_and_prefix(record, mark);
                let (site, place) = (record.site(), tally.place());
                self.series.push(Series { tally: index, site, stage, mark, place, title, prefix, column });
                new
            }
        };
        self.of_record.push(series as u32);
    }
}

/// `speed = 5` is headed `speed` and shown as `5`. A message with words between its values stays whole.
fn title_and_prefix(record: Record, mark: Option<i64>) -> (String, String) {
    let site = record.site();
    if site.kind.is_failure() {
        return (format!("{} ({})", site.level, site.kind), String::new());
    }
    if site.mark.is_some() && mark.is_none() {
        return ("other marks".to_owned(), String::new());
    }
    let first_value = site.pieces.iter().position(|piece| matches!(piece, Piece::Value(_)));
    let (lead, rest) = site.pieces.split_at(first_value.unwrap_or(0));
    let only_values = rest.iter().all(|piece| !matches!(piece, Piece::Text(text) if !text.trim().is_empty()));
    let mut prefix = String::new();
    if only_values {
        record.write_pieces(lead, &mut prefix);
    }
    let prefix = printable_message(&prefix).into_owned();
    let title = match prefix.trim_end_matches([' ', '=', ':']) {
        "" if site.names.is_empty() => "message".to_owned(),
        "" => site.names.join(", "),
        words => words.to_owned(),
    };
    (title, prefix)
}

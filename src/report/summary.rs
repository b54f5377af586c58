//! The count, minimum, maximum, mean and NaNs of each logged number.
//!
//! Components and members stand apart. The elements of an array count together.

use std::io::{self, Write};

use serde::Serialize;

use super::document::{Document, Markup};
use super::series::{Catalog, item_name};
use crate::record::{Log, Number, Shape, Value};

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let rows = rows(log, &Catalog::new(log));
    if !rows.is_empty() {
        write_table(&rows, &mut Document::new(out, Markup::Plain))?;
    }
    super::write_remarks(log, out)
}

pub fn write_table(rows: &[Row], document: &mut Document) -> io::Result<()> {
    let text = |number: Option<Number>| number.map_or("-".to_owned(), |number| number.to_string());
    // Seven digits, since a mean is no logged value and the rest would be noise.
    let short = |mean: Number| Number::F64(format!("{:.6e}", mean.as_f64()).parse().unwrap_or(f64::NAN));
    let rows = rows.iter().map(|row| {
        let (count, nans) = (row.count.to_string(), row.nans.map_or("-".to_owned(), |nans| nans.to_string()));
        [row.site.clone(), row.value.clone(), count, text(row.min), text(row.max), text(row.mean.map(short)), nans]
    });
    document.table(["site", "value", ">count", ">min", ">max", ">mean", ">NaNs"], rows)
}

/// One number of one series, or a series that has none. The minimum, maximum and mean leave out NaNs.
#[derive(Default, Serialize)]
pub struct Row {
    site: String,
    value: String,
    count: u64,
    min: Option<Number>,
    max: Option<Number>,
    mean: Option<Number>,
    nans: Option<u64>,
}

pub fn rows(log: &Log, catalog: &Catalog) -> Vec<Row> {
    let mut sums: Vec<_> = (catalog.series.iter())
        .map(|series| (0, series.site.shapes.iter().map(|_| Node::default()).collect()))
        .collect();
    for (record, &series) in log.records().zip(&catalog.of_record) {
        let (count, nodes): &mut (u64, Vec<Node>) = &mut sums[series as usize];
        *count += 1;
        nodes.iter_mut().zip(record.values()).for_each(|(node, value)| node.add(value));
    }
    let mut all: Vec<_> = catalog.series.iter().zip(sums).collect();
    all.sort_by_key(|(series, _)| {
        let (site, shader) = (series.site, catalog.tallies[series.tally].location().file);
        let place = (shader, site.line, site.column, series.tally);
        (!site.kind.is_failure(), place, series.stage, series.mark.is_none(), series.mark)
    });

    let (mut rows, mut previous) = (Vec::new(), None);
    for (series, (count, nodes)) in all {
        let (tally, failure) = (&catalog.tallies[series.tally], series.site.kind.is_failure());
        if failure && previous.replace(series.tally) != Some(series.tally) {
            let value = abridged(format!("{}: {}", series.title, tally.template()));
            rows.push(Row { site: tally.place(), value, count: tally.calls(), ..Row::default() });
        }
        let first = rows.len();
        for (index, (node, shape)) in nodes.iter().zip(&series.site.shapes).enumerate() {
            node.rows(shape, series.value_name(index).to_owned(), &mut rows);
        }
        if rows.len() == first && !failure {
            rows.push(Row { value: abridged(tally.template()), count, ..Row::default() });
        }
        rows[first..].iter_mut().for_each(|row| row.site.clone_from(&series.place));
    }
    rows
}

/// Enough of a message to know it by, since its site stands beside it.
fn abridged(mut message: String) -> String {
    if let Some((at, _)) = message.char_indices().nth(56) {
        message.replace_range(at.., "...");
    }
    message
}

/// The sums of a scalar, or of the items of a composite.
#[derive(Default)]
struct Node {
    items: Vec<Node>,
    count: u64,
    nans: u64,
    range: Option<(Number, Number)>,
    /// Integers are summed exactly.
    integers: i128,
    floats: f64,
    /// The floats times [`SHRINK`], for when their plain sum overflows.
    shrunk: f64,
}

const SHRINK: f64 = 1.0 / (1u64 << 40) as f64;

impl Node {
    fn add(&mut self, value: Value) {
        if let Some(number) = value.number() {
            return self.add_number(number);
        }
        let pooled = matches!(value.shape(), Shape::Array { .. });
        for (index, item) in value.items().enumerate() {
            let index = if pooled { 0 } else { index };
            if index == self.items.len() {
                self.items.push(Node::default());
            }
            self.items[index].add(item);
        }
    }

    fn add_number(&mut self, number: Number) {
        self.count += 1;
        match (number.as_integer(), number.as_f64()) {
            (Some(integer), _) => self.integers += integer,
            (None, float) if float.is_nan() => return self.nans += 1,
            (None, float) => (self.floats, self.shrunk) = (self.floats + float, self.shrunk + float * SHRINK),
        }
        let less = |a: Number, b: Number| match a.as_integer().zip(b.as_integer()) {
            Some((a, b)) => a < b,
            None => a.as_f64().total_cmp(&b.as_f64()).is_lt(),
        };
        let (min, max) = self.range.get_or_insert((number, number));
        if less(number, *min) {
            *min = number;
        } else if less(*max, number) {
            *max = number;
        }
    }

    fn rows(&self, shape: &Shape, name: String, rows: &mut Vec<Row>) {
        for (index, item) in self.items.iter().enumerate() {
            let (inner, suffix) = match shape {
                Shape::Array { element, .. } => (&**element, "[*]".to_owned()),
                Shape::Struct { members, .. } => (&members[index].shape, item_name(shape, index)),
                _ => (shape, item_name(shape, index)),
            };
            item.rows(inner, name.clone() + &suffix, rows);
        }
        if self.count > 0 {
            let numbers = (self.count - self.nans) as f64;
            let floats = if self.floats.is_finite() { self.floats / numbers } else { self.shrunk / numbers / SHRINK };
            let mean = self.range.map(|_| Number::F64(self.integers as f64 / numbers + floats));
            let (min, max) = self.range.unzip();
            rows.push(Row { value: name, count: self.count, min, max, mean, nans: Some(self.nans), ..Row::default() });
        }
    }
}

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
    let rows = rows.iter().map(|row| {
        let (count, nans) = (row.count.to_string(), row.nans.map_or("-".to_owned(), |nans| nans.to_string()));
        let mean = row.mean_text.clone().unwrap_or("-".to_owned());
        [row.site.clone(), row.value.clone(), count, text(row.min), text(row.max), mean, nans]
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
    /// The mean without the digits that would be noise.
    #[serde(skip)]
    mean_text: Option<String>,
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
            let (title, groups) = (abridged(format!("{}: {}", series.title, tally.title())), tally.groups(log));
            rows.extend(groups.iter().map(|group| {
                let value = if groups.len() == 1 { title.clone() } else { format!("{title} in {}", group.title) };
                Row { site: tally.place(), value, count: group.calls.count(), ..Row::default() }
            }));
        }
        let first = rows.len();
        for (index, (node, shape)) in nodes.iter().zip(&series.site.shapes).enumerate() {
            node.rows(shape, series.value_name(index).to_owned(), &mut rows);
        }
        if rows.len() == first && !failure {
            rows.push(Row { value: abridged(tally.title()), count, ..Row::default() });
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
            let (mean, mean_text) = self.mean().unzip();
            let ((min, max), nans) = (self.range.unzip(), Some(self.nans));
            rows.push(Row { value: name, count: self.count, min, max, mean, mean_text, nans, ..Row::default() });
        }
    }

    /// The mean, and a text of it that is right in every digit and lies between the minimum and the maximum.
    fn mean(&self) -> Option<(Number, String)> {
        let (min, max) = self.range?;
        let numbers = self.count - self.nans;
        let floats =
            if self.floats.is_finite() { self.floats / numbers as f64 } else { self.shrunk / numbers as f64 / SHRINK };
        let mean = self.integers as f64 / numbers as f64 + floats;
        if min.as_integer().is_some() && max.as_integer().is_some() && mean.abs() >= 1e12 {
            // An `f64` has too few digits for this.
            let whole = (2 * self.integers + i128::from(numbers)).div_euclid(2 * i128::from(numbers));
            let number = u64::try_from(whole).map_or(Number::I64(whole as i64), Number::U64);
            return Some((number, number.to_string()));
        }
        let mean = if mean.is_nan() { mean } else { mean.max(min.as_f64()).min(max.as_f64()) };
        // The bounds as they are shown: the `f32` 0.1 is a little more than 0.1.
        let [low, high] = [min, max].map(|bound| bound.to_string().parse().unwrap_or(bound.as_f64()));
        // Seven digits, since a mean is no logged value. A large one keeps its whole part and a decimal.
        let decimals = if (1e6..1e15).contains(&mean.abs()) { mean.abs().log10() as usize + 1 } else { 6 };
        let mut rounded = (decimals..17).filter_map(|decimals| format!("{mean:.decimals$e}").parse::<f64>().ok());
        let short = rounded.find(|short| (low..=high).contains(short));
        let short = short.unwrap_or(if mean.is_nan() { mean } else { mean.max(low).min(high) });
        Some((Number::F64(mean), Number::F64(short).to_string()))
    }
}

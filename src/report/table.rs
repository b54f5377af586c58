//! Invocations or units down, marks or sites across.
//!
//! An invocation that logs in a column several times takes several lines. Neighbours that logged
//! the same are folded into one.

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::series::Catalog;
use super::{document, figures};
use crate::record::{Invocation, Log, Pass, Record, printable, printable_message};

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let log = &*log.with_few_examples();
    let catalog = Catalog::new(log);
    for (index, (pass, table)) in tables(log, &catalog).filter(|(_, table)| !table.lines.is_empty()).enumerate() {
        writeln!(out, "{}-- {}", if index == 0 { "" } else { "\n" }, figures::pass_title(pass))?;
        table.write(out)?;
    }
    super::write_remarks(log, out)
}

/// The table of each pass.
pub fn tables<'a>(log: &'a Log, catalog: &'a Catalog) -> impl Iterator<Item = (&'a Pass, Table)> {
    let mut next = 0;
    log.passes().iter().map(move |pass| {
        let first = next;
        next += pass.record_count();
        (pass, Table::new(pass, first..next, catalog))
    })
}

/// Who a row is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Who {
    Unit(i64),
    Invocation(Invocation),
}

impl Who {
    fn of(record: Record) -> Self {
        record.unit().map_or(Self::Invocation(record.invocation()), Self::Unit)
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Unit(_) => "unit",
            Self::Invocation(invocation) => invocation.stage.name(),
        }
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit(unit) => unit.fmt(f),
            Self::Invocation(invocation) => invocation.fmt(f),
        }
    }
}

pub struct Cell {
    /// The line of its row that it is on.
    line: u32,
    column: u32,
    /// Its record's place in the log.
    pub record: u32,
    text: Range<usize>,
}

pub struct Line {
    /// The text of the columns that say who logged, with tabs between.
    heading: Range<usize>,
    pub cells: Range<usize>,
}

/// Equal rows, of which only the first one's cells are kept.
struct Fold {
    command: u32,
    first: Who,
    last: Who,
    rows: usize,
    cells: Range<usize>,
}

#[derive(Default)]
pub struct Table {
    /// How many of the columns say who logged.
    pub keys: usize,
    /// Two lines for each column.
    pub titles: Vec<[String; 2]>,
    pub widths: Vec<usize>,
    /// The place after the keys of each [`Series::column`](super::series::Series::column) that the pass has.
    pub places: FxHashMap<usize, u32>,
    pub lines: Vec<Line>,
    pub cells: Vec<Cell>,
    /// Every heading and cell, so that a million of them are one allocation.
    text: String,
}

impl Table {
    fn new(pass: &Pass, records: Range<usize>, catalog: &Catalog) -> Self {
        let mut table = Self::default();
        table.add_columns(&catalog.of_record[records.clone()], catalog);
        let (mut folds, mut numbers) = (Vec::new(), records);
        for command in &pass.commands {
            let records = command.records(pass, 0..command.record_count()).zip(&mut numbers);
            let mut records: Vec<_> = records.map(|(record, number)| (Who::of(record), record, number)).collect();
            if !records.is_sorted_by_key(|&(who, ..)| who) {
                records.sort_by_key(|&(who, ..)| who);
            }
            let mut message = String::new();
            let mut depths = vec![0; table.titles.len()];
            for row in records.chunk_by(|a, b| a.0 == b.0) {
                let (first_cell, first_byte) = (table.cells.len(), table.text.len());
                for &(_, record, number) in row {
                    message.clear();
                    record.write_message(&mut message);
                    table.add_cell(&printable_message(&message), number, catalog, &mut depths);
                }
                let cells = first_cell..table.cells.len();
                table.cells[cells.clone()].iter().for_each(|cell| depths[cell.column as usize] = 0);
                table.cells[cells.clone()].sort_by_key(|cell| (cell.line, cell.column));
                let fold = Fold { command: command.index, first: row[0].0, last: row[0].0, rows: 1, cells };
                match folds.last_mut() {
                    Some(above) if table.repeats(above, &fold) => {
                        (above.last, above.rows) = (fold.last, above.rows + 1);
                        table.cells.truncate(first_cell);
                        table.text.truncate(first_byte);
                    }
                    _ => folds.push(fold),
                }
            }
        }
        table.add_lines(pass, &folds);
        table
    }

    /// Marks come in the order of their numbers, then sites in the order of the source, then failures.
    fn add_columns(&mut self, series: &[u32], catalog: &Catalog) {
        let mut columns = FxHashMap::<usize, Vec<&str>>::default();
        for series in series.chunk_by(u32::eq).map(|run| &catalog.series[run[0] as usize]) {
            let places = columns.entry(series.column).or_default();
            if !places.contains(&series.place.as_str()) {
                places.push(&series.place);
            }
        }
        let mut columns: Vec<_> = columns.into_iter().collect();
        columns.sort_by_key(|&(column, _)| {
            let series = &catalog.series[column];
            let shader = catalog.tallies[series.tally].location().file;
            let (site, mark) = (series.site, series.mark);
            (site.kind.is_failure(), series.stage, shader, mark.is_none(), mark, site.line, site.column, column)
        });
        for (column, places) in columns {
            self.places.insert(column, self.titles.len() as u32);
            let place = if let [only] = places[..] { only.to_owned() } else { format!("{} sites", places.len()) };
            self.titles.push([place, printable(&catalog.series[column].title).into_owned()]);
        }
    }

    fn add_cell(&mut self, message: &str, record: usize, catalog: &Catalog, depths: &mut [u32]) {
        let series = &catalog.series[catalog.of_record[record] as usize];
        let column = self.places[&series.column];
        let start = self.text.len();
        self.text.push_str(&printable(message.strip_prefix(&series.prefix).unwrap_or(message)));
        let depth = &mut depths[column as usize];
        self.cells.push(Cell { line: *depth, column, record: record as u32, text: start..self.text.len() });
        *depth += 1;
    }

    fn repeats(&self, above: &Fold, row: &Fold) -> bool {
        let cells = |fold: &Fold| {
            self.cells[fold.cells.clone()].iter().map(|cell| (cell.column, &self.text[cell.text.clone()]))
        };
        above.command == row.command && above.first.noun() == row.first.noun() && cells(above).eq(cells(row))
    }

    fn add_lines(&mut self, pass: &Pass, folds: &[Fold]) {
        let Some(top) = folds.first() else { return };
        let by_command = pass.commands.len() > 1;
        let mixed = folds.iter().any(|fold| fold.first.noun() != top.first.noun());
        let folded = folds.iter().any(|fold| fold.rows > 1);
        let who = if !mixed && top.first.noun() == "unit" { "unit" } else { "invocation" };
        let keys = [(by_command, pass.kind.command_name()), (true, who), (folded, "rows")];
        let keys: Vec<_> = keys.iter().filter(|key| key.0).map(|key| [String::new(), key.1.to_owned()]).collect();
        self.keys = keys.len();
        self.titles.splice(..0, keys);
        self.widths = self.titles.iter().map(|[a, b]| document::width(a).max(document::width(b))).collect();

        for fold in folds {
            let (start, text) = (self.text.len(), &mut self.text);
            if by_command {
                _ = write!(text, "{}\t", fold.command);
            }
            if mixed {
                _ = write!(text, "{} ", fold.first.noun());
            }
            _ = write!(text, "{}", fold.first);
            if fold.rows > 1 {
                _ = write!(text, " to {}\t{}", fold.last, fold.rows);
            }
            for (width, key) in self.widths.iter_mut().zip(text[start..].split('\t')) {
                *width = key.len().max(*width);
            }
            let (mut heading, mut at) = (start..text.len(), fold.cells.start);
            for cells in self.cells[fold.cells.clone()].chunk_by(|a, b| a.line == b.line) {
                self.lines.push(Line { heading: std::mem::take(&mut heading), cells: at..at + cells.len() });
                at += cells.len();
            }
        }
        for cell in &self.cells {
            let width = &mut self.widths[self.keys + cell.column as usize];
            *width = document::width(&self.text[cell.text.clone()]).max(*width);
        }
    }

    pub fn heading(&self, line: &Line) -> &str {
        &self.text[line.heading.clone()]
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = String::new();
        let mut write_row = |row: &[&str]| {
            text.clear();
            for (cell, &width) in row.iter().zip(&self.widths) {
                document::pad(&mut text, cell, width, false);
                text.push_str("  ");
            }
            writeln!(out, "{}", text.trim_end())
        };
        for half in 0..2 {
            write_row(&self.titles.iter().map(|title| title[half].as_str()).collect::<Vec<_>>())?;
        }
        let mut row = Vec::new();
        self.lines.iter().try_for_each(|line| {
            row.clear();
            row.extend(self.heading(line).split('\t'));
            for cell in &self.cells[line.cells.clone()] {
                row.resize(self.keys + cell.column as usize, "");
                row.push(&self.text[cell.text.clone()]);
            }
            write_row(&row)
        })
    }
}

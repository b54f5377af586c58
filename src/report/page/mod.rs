//! One web page that holds a whole log, with the files in `assets/` as its style and script.
//!
//! All data in it is deflated and in base64. That keeps a million records small, and means that no
//! text from a log ever stands in the markup.

mod data;
mod outline;
mod steps;
mod text;

use std::io::{self, Write};

use super::series::Catalog;
use super::table;
use crate::record::Log;
use data::{write_column, write_data};
use outline::Outline;
use text::Texts;

const HEAD: &str = concat!(
    include_str!("assets/head.html"),
    "<style>\n",
    include_str!("assets/style.css"),
    "</style>\n",
    include_str!("assets/body.html"),
);

/// The files share one scope, and each uses only those before it.
const SCRIPT: &str = concat!(
    "<script type=\"module\">\n",
    include_str!("assets/dom.js"),
    include_str!("assets/data.js"),
    include_str!("assets/list.js"),
    include_str!("assets/invocations.js"),
    include_str!("assets/messages.js"),
    include_str!("assets/source.js"),
    include_str!("assets/table.js"),
    include_str!("assets/grid.js"),
    include_str!("assets/plot.js"),
    include_str!("assets/heat.js"),
    include_str!("assets/profile.js"),
    include_str!("assets/steps.js"),
    include_str!("assets/main.js"),
    "</script>\n",
);

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(HEAD.as_bytes())?;
    let catalog = Catalog::new(log);
    write_columns(log, &catalog, out)?;

    let mut texts = Texts::new(&catalog, out);
    log.records().zip(&catalog.of_record).try_for_each(|(record, &series)| texts.push_record(record, series))?;
    let (mut outline, mut line_cells, mut cell_records) = (Outline::default(), vec![0], Vec::new());
    for (pass, table) in table::tables(log, &catalog) {
        outline.push_pass(pass, &table, &catalog);
        for line in &table.lines {
            texts.push_line(table.heading(line))?;
            cell_records.extend(table.cells[line.cells.clone()].iter().map(|cell| cell.record));
            line_cells.push(cell_records.len() as u32);
        }
    }
    let longest = texts.finish()?;
    write_column("lineCells", line_cells, out)?;
    write_column("cellRecord", cell_records, out)?;
    write_data("id=\"outline\"", outline.finish(log, &catalog, &longest).as_bytes(), out)?;
    steps::write(log, out)?;
    out.write_all(SCRIPT.as_bytes())
}

fn write_columns(log: &Log, catalog: &Catalog, out: &mut dyn Write) -> io::Result<()> {
    write_column("series", catalog.of_record.iter().copied(), out)?;
    let commands = log.passes().iter().flat_map(|pass| &pass.commands).zip(0..);
    write_column("command", commands.flat_map(|(command, i)| std::iter::repeat_n(i, command.record_count())), out)?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        write_column(name, log.records().map(|record| record.invocation().id[axis]), out)?;
    }
    if log.records().any(|record| record.unit().is_some()) {
        write_column("unit", log.records().map(|record| record.unit().unwrap_or(0) as u32), out)?;
        let form = |unit: Option<i64>| unit.map_or(0, |unit| if unit < 0 { 2 } else { 1 });
        write_column("unitForm", log.records().map(|record| form(record.unit())), out)?;
    }
    Ok(())
}

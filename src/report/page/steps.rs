//! What the page's stepper shows. Every value is worked out here, and the page only looks it up.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::data::{write_column, write_data};
use crate::record::debug_info::Space;
use crate::record::{Log, printable};
use crate::report::figures;
use crate::trace::Trace;

/// The text of values stops about here, so that a browser can still open the page.
const MOST_BYTES: usize = 64 << 20;

/// A column has a word for each step of each trace.
#[derive(Default)]
struct Columns {
    /// The depth, above a bit for a failure or a NaN, above one for a place to stop.
    flags: Vec<u32>,
    /// The step that the caller is at.
    caller: Vec<u32>,
    /// One more than the last variable in scope.
    visible: Vec<u32>,
}

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let traces = Trace::all(log);
    if traces.is_empty() {
        return Ok(());
    }
    let commands = log.passes().iter().flat_map(|pass| &pass.commands);
    let starts = commands
        .scan(0, |start, it| Some((std::ptr::from_ref(it), std::mem::replace(start, *start + it.record_count()))));
    let (starts, shaders): (FxHashMap<_, _>, _) = (starts.collect(), log.shaders());
    let (mut columns, mut described, mut bytes) = (Columns::default(), Vec::new(), 0);
    for trace in &traces {
        let (first, column) = (trace.first(), columns.flags.len());
        let values = replay(trace, &mut columns, &mut bytes);
        let head = json!({
            "name": format!("{} {}", printable(&first.site().function), trace.invocation()),
            "command": figures::command_title(first.pass(), first.command()),
            "shader": shaders.iter().position(|shader| Arc::ptr_eq(shader, first.shader())),
            "record": starts[&std::ptr::from_ref(first.command())] + trace.start(),
            "column": column,
            "count": columns.flags.len() - column,
            "all": trace.last() + 1,
        });
        described.push(format!("[{head},{}]", serde_json::to_string(&values)?));
    }
    let variables = shaders.iter().map(|shader| {
        let describe = |it: &crate::record::debug_info::Variable| {
            let is_global = matches!(it.space, Space::Module | Space::Shared);
            json!({ "name": printable(&it.name), "previous": it.previous, "global": is_global.then_some(it.space) })
        };
        shader.variables().iter().map(describe).collect::<Json>()
    });
    write_column("stepFlags", columns.flags, out)?;
    write_column("stepCaller", columns.caller, out)?;
    write_column("stepVisible", columns.visible, out)?;
    write_data("id=\"traces\"", format!("[[{}],{}]", described.join(","), variables.collect::<Json>()).as_bytes(), out)
}

/// For each variable that ever changes, the steps that change it and its text after each.
type Values = FxHashMap<usize, (Vec<usize>, Vec<String>)>;

fn replay(trace: &Trace, columns: &mut Columns, bytes: &mut usize) -> Values {
    let (mut state, mut values) = (trace.state_at(0), Values::default());
    for (step, record) in trace.from(0) {
        let depth = record.depth().unwrap_or(0);
        columns
            .flags
            .push((depth as u32) << 2 | u32::from(Trace::is_trouble(record)) << 1 | u32::from(Trace::is_stop(record)));
        columns.caller.push(depth.checked_sub(1).and_then(|depth| state.caller(depth)).unwrap_or(0) as u32);
        columns.visible.push(state.visible().map_or(0, |variable| variable as u32 + 1));
        if *bytes > MOST_BYTES {
            break;
        }
        for variable in state.advance() {
            let (text, (steps, texts)) = (state.variable(variable).to_string(), values.entry(variable).or_default());
            *bytes += text.len() + size_of::<u64>();
            steps.push(step);
            texts.push(printable(&text).into_owned());
        }
    }
    values
}

//! Emits every function.

use super::body::{Body, muted_name};
use super::entry;
use super::runs::Runs;
use crate::instrument::analysis::module::Analysis;
use crate::instrument::edits::Edits;
use crate::instrument::error::Result;
use crate::instrument::output::EntryPoint;
use crate::instrument::plan::module::{Plan, Uses};
use crate::instrument::span::Span;
use crate::instrument::support::appendix::Generated;
use crate::options::Options;

/// Gives the edits inside the user's text, and describes the entry points.
pub fn emit(
    analysis: &Analysis,
    plan: &Plan,
    options: &Options,
    generated: &mut Generated,
) -> Result<(Edits, Vec<EntryPoint>)> {
    let any = |has: fn(&Uses) -> bool| plan.functions.iter().any(|function| has(&function.uses));
    let reports = [
        (any(|uses| uses.races), "_dbg_report_races(); "),
        (any(|uses| uses.checks > 0), "_dbg_report_checks(); "),
        (any(|uses| uses.guards), "_dbg_report_hang(); "),
    ];
    let reports: String = reports.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, call)| call).collect();
    generated.define("_dbg_report", format!("fn _dbg_report() {{ {reports}}}"));

    let mut runs = Runs::new(plan.functions.iter().map(|function| function.uses.checks).max().unwrap_or(0));
    let (mut edits, mut entry_points) = (Edits::default(), Vec::new());
    for (id, planned) in plan.functions.iter().enumerate() {
        let (syntax, ..) = analysis.functions[id];
        if let Some(entry) = analysis.entry_point(id) {
            entry_points.push(entry::start(analysis, plan, id, entry, options, &mut edits));
        }
        Body::new(analysis, plan, id, &planned.hooks, planned.is_live, &mut runs, generated).function(&mut edits)?;
        if let Some(hooks) = &planned.muted_copy {
            let (name, mut edits) = (muted_name(id), Edits::default());
            edits.replace(analysis.source[syntax.declaration].name, &name);
            Body::new(analysis, plan, id, hooks, false, &mut runs, generated).function(&mut edits)?;
            let whole = Span::new(syntax.start, syntax.span.end);
            generated.define(&name, analysis.source.copy_with(whole, edits));
        }
    }
    Ok((edits, entry_points))
}

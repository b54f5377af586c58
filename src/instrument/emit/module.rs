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
        (any(|uses| uses.races), "_dbg_race_step", "races"),
        (any(|uses| uses.checks > 0), "_dbg_check.words[4]", "checks"),
        (any(|uses| uses.guards), "_dbg_hang.words[4]", "hang"),
    ];
    // Among steps, a finding stands where it was made.
    let report = |(_, step, name)| match options.steps {
        true => format!("_dbg_id.z = {step}; _dbg_report_{name}(); "),
        false => format!("_dbg_report_{name}(); "),
    };
    let mut reports: String = reports.into_iter().filter(|(is_needed, ..)| *is_needed).map(report).collect();
    reports += if any(|uses| uses.steps) { "_dbg_end_steps(); " } else { "" };
    generated.define("_dbg_report", format!("fn _dbg_report() {{ {reports}}}"));

    // A run of checks is judged at its end, which would be too late for a failure's place among steps.
    let checks = plan.functions.iter().map(|function| function.uses.checks).max().unwrap_or(0);
    let mut runs = Runs::new(if options.steps { usize::MAX } else { checks });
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

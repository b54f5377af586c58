//! The hooks that all guards have.

use naga::proc::TypeResolution;

use super::survey::{Form, Guard, Survey};
use super::verdict::Limits;
use super::{clamp, shown, watch};
use crate::instrument::analysis::loops::Decided;
use crate::instrument::plan::finding::{Finding, U32};
use crate::instrument::plan::hook::{Hook, LoopHook};
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::syntax::loops::Exits;
use crate::instrument::syntax::tree::{Loop, Statement, StatementKind};
use crate::record::Kind;

pub fn plan(planner: &mut Planner, survey: &Survey) {
    for statement in planner.statements() {
        match &statement.kind {
            StatementKind::Loop(_) if survey.missing.contains(&statement.id) => {
                planner.plan.missing.push(statement.span)
            }
            StatementKind::Loop(looped) => {
                let guard = survey.guards.get(&statement.id);
                let mut hook = guard
                    .map(|guard| guard_loop(planner, (statement, looped), guard, survey.is_crowded))
                    .unwrap_or_default();
                if survey.workers.contains(&statement.id) {
                    hook.top += " _dbg_work++;";
                }
                planner.hook(statement.id, Hook::Loop(hook));
            }
            StatementKind::Assign { target, .. } if survey.tracked.contains(&statement.id) => {
                watch::track(planner, statement, target)
            }
            _ => {}
        }
    }
}

fn guard_loop(
    planner: &mut Planner,
    (statement, looped): (&Statement, &Loop),
    guard: &Guard,
    is_crowded: bool,
) -> LoopHook {
    let exits = Exits::of(looped);
    let has_no_end = looped.condition.is_none() && exits.breaks == 0;
    if has_no_end && exits.leaves == 0 && planner.options.browser {
        // A browser refuses such a loop, and our `break` must not change its mind.
        return LoopHook::default();
    }
    let waits = match (&guard.form, guard.facts.exits) {
        (Form::Watched { state: Some(_), .. }, Decided::ByAtomic { in_workgroup }) => Some(in_workgroup),
        _ => None,
    };
    let mut limits = Limits::of(planner.options, waits);
    if let Form::Watched { .. } = guard.form {
        limits.own = watch::aligned(limits.own, planner.options);
    }
    let (number, values) = add_site(planner, (statement, looped), guard, limits, is_crowded);
    let (name, mut limit) = (format!("_dbg_loop{number}"), format!("{}u", limits.own));
    let remembers = guard.facts.must_stay_uniform && guard.is_nested;
    if remembers {
        // It cannot learn of its own hang from anyone else, so it remembers, lest the limits multiply.
        planner.hook(planner.facts.syntax.id, Hook::Before(format!("var _dbg_limit{number} = {limit};")));
        limit = format!("_dbg_limit{number}");
    }
    let (mut hook, verdict, trips) = match &guard.form {
        Form::Clamped(counted) => {
            let (before, verdict) = clamp::plan(planner, &name, &limit, guard, counted, is_crowded);
            (LoopHook { before, ..LoopHook::default() }, verdict, format!("{name}.trips"))
        }
        Form::Watched { state, counted } => {
            let watched = watch::Watched { name: &name, limit: &limit, limits, guard, looped, is_crowded };
            (watched.plan(planner, state.as_ref(), counted.as_ref()), format!("{name}.verdict"), watched.trips())
        }
    };
    let report = format!("_dbg_hang{number}({trips}, {verdict}{values});");
    // Others hear of it at once where a branch can be afforded, and otherwise when the invocation ends.
    hook.after +=
        &if is_crowded { format!(" {report}") } else { format!(" if {verdict} != 0u {{ _dbg_halt(); {report} }}") };
    if remembers {
        hook.after += &format!(" {limit} = _dbg_select({limit}, 1u, {verdict} != 0u);");
    }
    // Nothing followed a loop that only `return` could end, and nothing does now.
    if has_no_end && !guard.in_continuing {
        let result = planner.facts.ir.result.as_ref();
        hook.then_returns =
            Some(result.map_or(String::new(), |result| planner.alias(&TypeResolution::Handle(result.ty)) + "()"));
    }
    hook
}

/// Declares `_dbg_hangN(trips, verdict, values…)`. Gives that number, and the code for the values.
fn add_site(
    planner: &mut Planner,
    looped: (&Statement, &Loop),
    guard: &Guard,
    limits: Limits,
    is_crowded: bool,
) -> (usize, String) {
    let mut finding =
        Finding::default().value(planner, "loop stopped after ", "trips", &parameter(0), &U32).text(" trips");
    let (mut types, mut arguments) = (vec![U32, U32], String::new());
    for part in shown::values(planner.facts, looped, guard, is_crowded) {
        let name = part.name.clone().unwrap_or_default();
        let lead = format!(", {}{name} = ", if arguments.is_empty() { "with " } else { "" });
        finding = finding.value(planner, &lead, &name, &parameter(types.len()), &part.ty);
        arguments += &format!(", {}", part.read(planner));
        types.push(part.ty);
    }
    let finding = finding.text(": ").cause("_dbg_a1 - 1u", limits.causes());
    let (number, keep) = planner.keep(Kind::Hang, looped.0.span, "_dbg_hang", finding);
    let code = format!("let is_first = _dbg_blame(_dbg_a1 != 0u); {}", keep.trim_end());
    planner.define_function(&format!("_dbg_hang{number}"), &types, None, &code);
    (number, arguments)
}

//! The guard of a counted loop, which moves its bound.

use naga::BinaryOperator as Op;

use super::counted::Counted;
use super::survey::Guard;
use super::verdict::Limits;
use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::planner::Planner;

/// Asking about hangs is slow, so a loop does it only if it is to make more trips than this.
const LONG: u32 = 4096;

/// Gives the statement before the loop, and the code for the verdict after it.
pub fn plan(
    planner: &mut Planner,
    name: &str,
    limit: &str,
    guard: &Guard,
    counted: &Counted,
    is_crowded: bool,
) -> (String, String) {
    let (source, counter, flip) = (planner.source, &counted.counter, counted.flip());
    let (step, inclusive) = (format!("{}u", counted.progress().unwrap_or(1.0)), u32::from(counted.is_inclusive()));
    let fate = match counter.has_other_exits || counted.never_wraps() {
        true => "0u".to_owned(),
        false => counted.fate(["at", "bound", &step], Limits::of(planner.options, None)),
    };
    let starts = match counter.comparison {
        Op::NotEqual => "at != bound",
        _ if counted.is_inclusive() => "at <= bound",
        _ => "at < bound",
    };
    let (ask, allowed) = match (guard.facts.must_stay_uniform, is_crowded) {
        (true, _) => (String::new(), "limit"),
        (false, true) => (String::new(), "_dbg_min(limit, _dbg_most)"),
        (false, false) => (
            format!("if ({starts}) & ((bound - at) / {step} > {LONG}u) {{ _dbg_ask(); }} "),
            "_dbg_min(limit, _dbg_most)",
        ),
    };
    let code = format!("{ask}return _dbg_clamp(at, bound, {step}, {inclusive}u, ({starts}), {fate}, {allowed});");
    let function =
        planner.generated.share("fn", "clamp", format!("(at: u32, bound: u32, limit: u32) -> _dbg_Clamp {{ {code} }}"));

    let end = Hook::Around(format!("_dbg_end_{}((", counted.type_name()), format!("), {name}.end ^ {flip:#x}u)"));
    planner.hook(counter.bound.id, end);
    let [at, bound] =
        [source.output_name(counter.variable), &source.copy(counter.bound.span)].map(|code| counted.key(code, flip));
    (format!("let {name} = {function}({at}, {bound}, {limit});"), format!("{name}.verdict * u32({at} == {name}.stop)"))
}

//! The guard of any other loop, which counts its trips and looks for a repeat.
//!
//! It is one function, through which the loop's condition passes. So the loop gets no new exit, which would be slow to
//! compile. Where few loops are guarded, time to run matters more: a loop with quick trips then *pauses* to call the
//! function, from a loop of ours round it, and has no branch of ours inside.

use std::fmt::Write;

use naga::proc::TypeResolution;
use naga::{AddressSpace, BinaryOperator as Op};

use super::counted::Counted;
use super::state::State;
use super::survey::Guard;
use super::verdict::Limits;
use crate::instrument::analysis::ir::Root;
use crate::instrument::analysis::loops::Decided;
use crate::instrument::plan::finding;
use crate::instrument::plan::hook::{Hook, LoopHook};
use crate::instrument::plan::planner::{Planner, function_text, parameter};
use crate::instrument::syntax::tree::{Expression, Loop, Statement};
use crate::options::{LoopBudget, Options};
use crate::record::Scalar;

/// Where a branch can be afforded, a loop with quick trips looks only once in so many.
const INTERVAL: u32 = 128;
/// The inner trips after which a loop with slow trips asks about hangs again.
const WORK_BETWEEN_ASKING: u32 = 4096;

/// A loop looks when its limit is a whole number of intervals away. By default, that is not at its first trip.
pub fn aligned(limit: u32, options: &Options) -> u32 {
    if options.loop_budget == LoopBudget::Default { limit + INTERVAL - 1 } else { limit }
}

pub struct Watched<'w> {
    /// The variable that holds its `_dbg_Watch`.
    pub name: &'w str,
    /// The code for the most trips that it may make.
    pub limit: &'w str,
    pub limits: Limits,
    pub guard: &'w Guard<'w>,
    pub looped: &'w Loop,
    pub is_crowded: bool,
}

/// The function, while it is put together.
struct Function {
    parameters: String,
    arguments: String,
    /// Statements that may change `verdict`. A later one has the last word.
    look: String,
}

impl Function {
    fn take(&mut self, name: &str, ty: &str, argument: &str) {
        _ = write!(self.parameters, ", {name}: {ty}");
        _ = write!(self.arguments, ", {argument}");
    }

    fn judge(&mut self, verdict: &str, test: &str) {
        _ = write!(self.look, "verdict = _dbg_select(verdict, {verdict}, {test}); ");
    }
}

impl Watched<'_> {
    pub fn plan(&self, planner: &mut Planner, state: Option<&State>, counted: Option<&Counted>) -> LoopHook {
        let Self { name, guard, .. } = *self;
        let is_free = !guard.facts.must_stay_uniform;
        let (counts_work, interval) =
            (is_free && guard.is_heavy, if guard.is_heavy || self.is_crowded { 1 } else { INTERVAL });
        let mut before = format!("var {name} = _dbg_watch({});", if counts_work { "_dbg_work" } else { "0u" });
        let allowed = if is_free { "_dbg_min(limit, _dbg_most)" } else { "limit" };
        let look = format!("var verdict = _dbg_LIMIT * u32(trips >= {allowed}); ");
        let mut function = Function { parameters: "condition: bool".into(), arguments: String::new(), look };
        function.take("watch", "ptr<function, _dbg_Watch>", &format!("&{name}"));
        function.take("limit", "u32", self.limit);
        if let Some(total) = self.limits.total.filter(|_| counts_work) {
            function.judge("_dbg_TOTAL_LIMIT", &format!("_dbg_work - (*watch).first_work >= {total}u"));
        }
        if let Some(state) = state {
            before += &self.compare(planner, state, interval, &mut function);
        }
        if let Some(counted) = counted {
            self.judge_counter(planner, counted, &mut function);
        }

        let Function { parameters, arguments, look } = function;
        let look = format!("{look}(*watch).verdict = verdict * u32(condition);");
        let ask = if is_free { "_dbg_ask(); " } else { "" };
        // A pause comes before the condition, so a limit could stop a loop that has just made its last trip.
        // Among steps, it would show as a condition that is false.
        if interval > 1
            && !planner.options.steps
            && is_free
            && guard.facts.to_reset.is_empty()
            && planner.options.loop_budget == LoopBudget::Default
        {
            let count = format!("(*watch).countdown -= {INTERVAL}u; let trips = ~(*watch).countdown - 1u;");
            let function = format!("({parameters}) -> bool {{ {count} {ask}{look} return verdict == 0u; }}");
            let goes_on = planner.generated.share("fn", "goes_on", function);
            return self.pausing(planner, before, &format!("{goes_on}(true{arguments})"));
        }
        let code = match interval {
            1 if counts_work && !self.is_crowded => {
                format!(
                    "if _dbg_work - (*watch).last_work > {WORK_BETWEEN_ASKING}u {{ (*watch).last_work = _dbg_work; {ask}}} {look}"
                )
            }
            1 => look,
            _ => format!("if trips % {interval}u == {}u {{ {ask}{look} }}", self.limits.own % interval),
        };
        let code = format!(
            "let trips = ~(*watch).countdown; (*watch).countdown--; {code} return condition & ((*watch).verdict == 0u);"
        );
        let goes_on = planner.generated.share("fn", "goes_on", format!("({parameters}) -> bool {{ {code} }}"));
        let mut hook = LoopHook { before, ..LoopHook::default() };
        match &self.looped.condition {
            // It is quicker to compile if nothing is written before the exit. The verdict then comes a trip late.
            Some(condition) if self.is_crowded => {
                hook.top = format!(" {goes_on}(true{arguments});");
                planner.hook(condition.id, Hook::Around("(".into(), format!(") & ({name}.verdict == 0u)")));
            }
            Some(condition) => {
                planner.hook(condition.id, Hook::Around(format!("{goes_on}(("), format!("){arguments})")))
            }
            None => hook.top = format!(" if !{goes_on}(true{arguments}) {{ {}break; }}", self.resets(planner)),
        }
        hook
    }

    fn pausing(&self, planner: &mut Planner, before: String, goes_on: &str) -> LoopHook {
        let left = format!("{}_left", self.name);
        let mut hook = LoopHook {
            before: format!("{before} var {left} = {INTERVAL}u; loop {{"),
            after: format!(" if {left} != 0u || !{goes_on} {{ break; }} {left} = {}u; }}", INTERVAL + 1),
            ..LoopHook::default()
        };
        match &self.looped.condition {
            Some(condition) => planner.hook(condition.id, Hook::Around(format!("_dbg_tick(&{left}) && ("), ")".into())),
            None => hook.top = format!(" if !_dbg_tick(&{left}) {{ break; }}"),
        }
        hook
    }

    /// The code for the trips that a stopped loop has made.
    pub fn trips(&self) -> String {
        let is_late = self.is_crowded && self.looped.condition.is_some();
        format!("~{}.countdown{}", self.name, if is_late { "" } else { " - 1u" })
    }

    /// Compares the state with a copy, and gives the statement that declares the copy.
    ///
    /// The copy is renewed at every look whose number is a power of two, so a cycle of any length comes to fit between
    /// two renewals (Brent's method). A loop that may be waiting renews it at every look.
    fn compare(
        &self,
        planner: &mut Planner,
        State { parts, .. }: &State,
        interval: u32,
        function: &mut Function,
    ) -> String {
        let waiting = match (self.guard.facts.exits, self.limits.waiting) {
            (Decided::ByState, _) => None,
            (_, None) => return String::new(),
            (_, waiting) => waiting,
        };
        let mut words = Vec::new();
        for (position, part) in parts.iter().enumerate() {
            words.extend(compared_words(planner, &parameter(position), &part.ty));
            function.take(&parameter(position), &planner.analysis.spell(&part.ty), &part.read(planner));
        }
        let same: String =
            words.iter().enumerate().map(|(index, word)| format!(" & ({word} == (*saved)[{index}])")).collect();
        _ = write!(function.look, "let looks = trips / {interval}u; let repeats = (looks > 0u){same}; ");
        let renews = if waiting.is_some() { "true" } else { "(looks & (looks - 1u)) == 0u" };
        for (index, word) in words.iter().enumerate() {
            _ = write!(function.look, "(*saved)[{index}] = _dbg_select((*saved)[{index}], {word}, {renews}); ");
        }
        match waiting {
            None => function.judge("_dbg_REPEATS", "repeats"),
            Some(waiting) => {
                function.look += "(*watch).since = _dbg_select(trips, (*watch).since, repeats); ";
                function.judge("_dbg_WAIT_LIMIT", &format!("trips - (*watch).since >= {waiting}u"));
            }
        }
        if words.is_empty() {
            return String::new();
        }
        let ty = format!("array<u32, {}>", words.len());
        function.take("saved", &format!("ptr<function, {ty}>"), &format!("&{}_saved", self.name));
        format!(" var {}_saved: {ty};", self.name)
    }

    /// Looks whether a counter with no constant step is doomed.
    fn judge_counter(&self, planner: &Planner, counted: &Counted, function: &mut Function) {
        let (source, counter) = (planner.source, &counted.counter);
        let (at, bound) = (source.output_name(counter.variable), source.copy(counter.bound.span));
        let step = counter.step.map_or("1".to_owned(), |step| source.copy(step.span));
        let is_forward = (counter.operator == Op::Add) == counted.rises();
        let fate = if !counted.is_float() {
            function.take("at", "u32", &counted.key(at, counted.flip()));
            function.take("bound", "u32", &counted.key(&bound, counted.flip()));
            function.take("step", "u32", &counted.key(&step, 0));
            counted.fate(["at", "bound", if is_forward { "step" } else { "0u - step" }], self.limits)
        } else if counter.comparison != Op::NotEqual && counted.progress().is_none_or(|progress| progress <= 0.0) {
            function.take("goes_on", "bool", &format!("({at} {} ({bound}))", if counted.rises() { '<' } else { '>' }));
            function.take("stands", "bool", &format!("({step}) == 0"));
            function.take("retreats", "bool", &format!("(({step}) {} 0)", if is_forward { '<' } else { '>' }));
            "_dbg_fate_float(goes_on, stands, retreats)".to_owned()
        } else {
            return;
        };
        _ = write!(function.look, "let fate = {fate}; ");
        function.judge("fate", "fate != 0u");
    }

    /// The statements that make variables uniform again, before a `break` of ours.
    fn resets(&self, planner: &mut Planner) -> String {
        let mut code = String::new();
        for &root in &self.guard.facts.to_reset {
            let (ty, space) = planner.facts.contents(root);
            let variable = planner
                .facts
                .declaration(root)
                .filter(|&id| !self.looped.body.inside.contains(planner.source[id].name));
            if let Some(variable) =
                variable.filter(|_| space == Some(AddressSpace::Function) && planner.analysis.can_pass(&ty))
            {
                let (star, zero) = (if matches!(root, Root::Parameter(_)) { "*" } else { "" }, planner.alias(&ty));
                _ = write!(code, "{star}{} = {zero}(); ", planner.source.output_name(variable));
            }
        }
        code
    }
}

/// The code for each word of a value. It reads nothing from the log, which a uniform loop must not depend on.
fn compared_words(planner: &Planner, path: &str, ty: &TypeResolution) -> Vec<String> {
    let words = planner.scalars(ty, path).into_iter().flat_map(|(scalar, path)| match scalar {
        Scalar::F16 => finding::words(Scalar::F32, &format!("f32({path})")),
        _ => finding::words(scalar, &path),
    });
    words.collect()
}

/// Counts an assignment in `_dbg_changes` if it changes its target.
pub fn track(planner: &mut Planner, assignment: &Statement, target: &Expression) {
    let Some((pointer, _)) = planner.found(planner.facts.join().store(assignment), assignment.span) else { return };
    let (ty, target) = (planner.facts.data_type(pointer), planner.stable_target(assignment, target));
    let [old, new] = [0, 1].map(|position| compared_words(planner, &parameter(position), &ty));
    let differ: Vec<_> = old.iter().zip(new).map(|(old, new)| format!("({old} != {new})")).collect();
    let code = format!("_dbg_changes += u32({});", differ.join(" | "));
    let function = function_text(planner.analysis, &[ty.clone(), ty], None, &code);
    let (changed, old) = (planner.generated.share("fn", "changed", function), format!("_dbg_old{}", assignment.id.0));
    planner.hook(assignment.id, Hook::Before(format!("let {old} = {target};")));
    planner.hook(assignment.id, Hook::After(format!("{changed}({old}, {target})")));
}

//! Loop guards.
//!
//! A guard is a counter local to the function, left by `break`: the one shape that keeps a loop as
//! uniform as it was. Now and then it also asks whether its dispatch has hung elsewhere, in whatever
//! way its loop can afford.

use naga::proc::TypeResolution;
use naga::{AddressSpace, ArraySize, TypeInner};

use super::body::Body;
use super::counted::{Clamp, Plan};
use super::failure::{Exhibit, U32};
use super::{Lowering, Reach};
use crate::instrument::error::Result;
use crate::instrument::probe::Topic;
use crate::instrument::probe::effects::Effects;
use crate::instrument::probe::ir;
use crate::instrument::probe::uniformity::{Loops, Uniformity};
use crate::instrument::scan::loops::{self, Exits};
use crate::instrument::scan::syntax::{Expression, Loop, StatementKind};
use crate::instrument::span::Span;
use crate::record::Kind;
use crate::{Checks, LoopBudget};

/// The trips before a loop first asks, and between its later questions.
const PATIENCE: [u32; 2] = [128, 1024];
/// The same for a loop that calls one which is slow to stop, so that the two do not multiply.
const SHORT_PATIENCE: [u32; 2] = [4, 16];

/// The code on either side of a loop.
pub struct Guard {
    pub before: String,
    pub after: String,
}

/// How a loop learns that its dispatch has hung.
#[derive(Clone, Copy, PartialEq)]
enum Ask {
    Alone,
    Together,
    OrDiscard,
    Nobody,
}

impl Ask {
    fn call(self) -> &'static str {
        match self {
            Self::Alone => "$ask_alone()",
            Self::Together => "$ask_together()",
            Self::OrDiscard => "$ask_or_discard()",
            Self::Nobody => "$ask_nobody()",
        }
    }
}

impl<'a> Body<'_, 'a> {
    /// Guards a loop, if it needs it. This makes the edits inside the loop.
    pub fn guard(&mut self, span: Span, looped: &'a Loop) -> Result<Option<Guard>> {
        let wanted = self.live && self.module.options.loop_budget != LoopBudget::Off;
        let Some((statement, body)) = self.facts.looped(span.end).filter(|_| wanted) else { return Ok(None) };
        let probe = self.module.probe;
        let effects = Effects::of(self.facts.function, ir::blocks(statement), &probe.effects);
        let plan = self.plan(span.start, looped, body, &effects);
        if matches!(plan, Plan::Unguarded) {
            return Ok(None);
        }

        let Reach { logs, beyond_fragment, .. } = &self.module.reach;
        let ask = match self.module.loops.get_or_init(|| Loops::analyse(probe)).of(statement) {
            Uniformity::Free => Ask::Alone,
            // A loop with a barrier is uniform, or the shader was wrong already.
            known if (effects.barrier || known == Uniformity::Proved) && self.module.workgroup_has_room() => {
                Ask::Together
            }
            _ if logs[self.id] && !beyond_fragment[self.id] => Ask::OrDiscard,
            _ => Ask::Nobody,
        };
        self.duties.polls |= ask == Ask::Together;
        let (number, report) = self.hang_site(span, looped)?;
        let mut guard = match plan {
            Plan::Clamp(clamp) => self.clamp(number, &clamp, ask, &report),
            Plan::Count(budget) => self.count_trips(number, looped, &budget, ask, &effects, &report),
            Plan::Unguarded => return Ok(None),
        };

        // Nothing followed a loop that only `return` could end, and nothing does now.
        let exits = Exits::of(self.module.source, looped);
        if looped.condition.is_none() && !exits.breaks {
            let result = self.facts.function.result.as_ref();
            let zero = result.map(|result| format!(" {}()", self.module.alias(&TypeResolution::Handle(result.ty))));
            guard.after += &format!("{} return{};", self.parting(), zero.unwrap_or_default());
        }
        Ok(Some(guard))
    }

    /// Gives the site's number, and the call that reports it, with `#` for the trips made.
    fn hang_site(&mut self, span: Span, looped: &Loop) -> Result<(usize, String)> {
        let source = self.module.source;
        let mut exhibits = vec![Exhibit::new("loop stopped after ", "trips", "$a0", &U32)];
        let mut arguments = String::new();
        let values =
            loops::condition_values(source, looped).into_iter().zip(self.facts.answer(Topic::Condition, span.start));
        for (expression, &value) in values {
            let is_small = matches!(self.facts.inner(value), TypeInner::Scalar(_) | TypeInner::Vector { .. });
            // Printing an `f64` needs a feature that the device may lack, and guards are on by default.
            let is_f64 = self.facts.inner(value).scalar() == Some(naga::Scalar::F64);
            if is_small && !is_f64 && !self.facts.is_constant(value) {
                let name = source.quote(expression.span);
                let lead = format!("{}{name} = ", if exhibits.len() == 1 { " trips, with " } else { ", " });
                exhibits.push(Exhibit::new(lead, name, format!("$a{}", exhibits.len()), self.facts.ty(value)));
                arguments += &format!(", {}", source.copy(expression.span));
            }
        }
        let unit = if exhibits.len() == 1 { " trips" } else { "" };
        let ending = format!("{unit}; the results of this dispatch or draw are not to be trusted");
        let number = self.module.lowered.sites.len();
        let (name, report) = self.failure(Kind::Hang, span, &exhibits, &ending)?;
        // A clamped loop that was given no trips, since another had hung, is not to blame.
        let code = format!("if $a0 > 1u || !$halted() {{ $halt(); $cuts++; {report} }}");
        self.module.declare_function(&name, exhibits.iter().map(|exhibit| &exhibit.ty), None, &code);
        Ok((number, format!("{name}(#{arguments});")))
    }

    fn count_trips(
        &mut self,
        number: usize,
        looped: &Loop,
        budget: &str,
        ask: Ask,
        effects: &Effects,
        report: &str,
    ) -> Guard {
        let calls_slow_loop = effects.callees.iter().any(|&callee| self.module.duties[callee].pinned);
        let [first, later] = if calls_slow_loop { SHORT_PATIENCE } else { PATIENCE };
        let first = match ask {
            Ask::Alone => format!("$grace({first}u)"),
            Ask::Nobody => "$RAN_AWAY".to_owned(),
            _ => format!("{first}u"),
        };
        self.duties.pinned |= ask != Ask::Alone;
        self.duties.deaf |= ask == Ask::Nobody;

        let stops = format!(
            "(trips: ptr<function, $Trips>) -> bool {{\n    \
             if (*trips).y == 0u {{ (*trips).y = $RAN_AWAY; return true; }}\n    \
             if (*trips).y == $CUT || {} {{ (*trips).y = $CUT; return true; }}\n    \
             $refill(trips, {later}u);\n    \
             return false;\n\
             }}",
            ask.call()
        );
        let trips = format!("$trips{number}");
        let stops = format!("{}(&{trips})", self.module.support.share("fn", "stops", stops));
        // A tight loop is much faster if it leaves to look around, and is then entered again.
        let (open, at_zero, close) = if ask == Ask::Alone && self.can_be_entered_again(looped) {
            let close = format!(" if !$paused || {stops} {{ break; }} }}");
            ("loop { var $paused = false; ", "$paused = true; break;".to_owned(), close)
        } else {
            ("", format!("if {stops} {{ break; }}"), String::new())
        };
        self.edits.insert_first(looped.body.inside.start, format!(" if {trips}.x == 0u {{ {at_zero} }} {trips}.x--;"));

        let mut before = format!("var {trips}: $Trips; ");
        if ask != Ask::Alone && self.loop_depth > 0 {
            // It cannot learn of its own hang from anyone else, so it remembers between entries.
            self.edits.insert(self.syntax.body.inside.start, format!(" {}", std::mem::take(&mut before).trim_end()));
        }
        let mut made = budget.to_owned();
        if budget.starts_with('$') {
            made = format!("$budget_of{number}");
            before += &format!("let {made} = {budget}; ");
        }
        before += &format!("$wind(&{trips}, {made}, {first}); {open}");
        Guard { before, after: format!("{close} if {trips}.y == $RAN_AWAY {{ {} }}", report.replacen('#', &made, 1)) }
    }

    /// Whether it is an innermost loop, and nobody could tell that its condition was evaluated once more.
    fn can_be_entered_again(&self, looped: &Loop) -> bool {
        let mut is_innermost = true;
        looped.body.visit(&mut |statement| is_innermost &= !matches!(statement.kind, StatementKind::Loop(_)));
        let mut has_effect = |part: &Expression| {
            self.callee(part).is_some()
                || part.callee().is_some_and(|name| {
                    self.text(name).starts_with("atomic") || self.text(name).starts_with("rayQuery")
                })
        };
        let is_pure = |condition: &Expression| self.checks == Checks::default() && !condition.any(&mut has_effect);
        is_innermost && looped.condition.iter().all(is_pure)
    }

    fn clamp(&mut self, number: usize, clamp: &Clamp, ask: Ask, report: &str) -> Guard {
        let Clamp { counter, ty, rises, step, furthest, longest } = clamp;
        let (past, towards) = if *rises { (">", "+") } else { ("<", "-") };
        let distance = |near: &str, far: &str| {
            if *rises { format!("u32({far} - {near})") } else { format!("u32({near} - {far})") }
        };
        let mut code = String::from("var end = bound; ");
        if let Some(furthest) = furthest {
            code += &format!("if end {past} {ty}({furthest}) {{ end = {ty}({furthest}); }} ");
        }
        if let Some(longest) = longest {
            let too_far = format!("end {past} start && {} > {longest}u", distance("start", "end"));
            code += &format!("if {too_far} {{ end = {ty}(u32(start) {towards} {longest}u); }} ");
        }
        let stop = format!(
            "(start: {ty}, bound: {ty}) -> {ty} {{ {code}if end != bound && {} {{ return start; }} return end; }}",
            ask.call()
        );
        let stop = self.module.support.share("fn", "stop", stop);
        let made = format!("(start: {ty}, end: {ty}) -> u32 {{ return {} / {step}u; }}", distance("start", "end"));
        let made = self.module.support.share("fn", "made", made);

        let source = self.module.source;
        let (variable, bound, comparison) =
            (source.copy(counter.variable.span), source.copy(counter.bound.span), counter.comparison);
        let (from, end) = (format!("$from{number}"), format!("$end{number}"));
        self.edits.replace(counter.bound.span, &end);
        let report = report.replacen('#', &format!("{made}({from}, {variable})"), 1);
        Guard {
            before: format!("let {from} = {variable}; let {end} = {stop}({variable}, {bound}); "),
            after: format!(
                " if !({variable} {comparison} {end}) && ({variable} {comparison} ({bound})) {{ {report} }}"
            ),
        }
    }
}

impl Lowering<'_> {
    /// Whether a workgroup variable of ours cannot be what takes a pipeline past a device's limit.
    pub(super) fn workgroup_has_room(&self) -> bool {
        const LEAST_LIMIT: u32 = 16384;
        let module = &self.probe.module;
        *self.workgroup_has_room.get_or_init(|| {
            let sizes =
                module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::WorkGroup).map(
                    |(_, global)| match &module.types[global.ty].inner {
                        TypeInner::Array { size: ArraySize::Pending(_), .. } => None,
                        inner => inner.try_size(module.to_ctx())?.checked_next_multiple_of(16),
                    },
                );
            let total = sizes.into_iter().try_fold(0u32, |total, size| total.checked_add(size?));
            // Limits are whole KiB. With several entry points, the total says little about each.
            let spare_in_kib = |total: u32| module.entry_points.len() == 1 && !total.is_multiple_of(1024);
            let name_is_free =
                module.overrides.iter().all(|(_, constant)| constant.name.as_deref() != Some("workgroup"));
            name_is_free && total.is_some_and(|total| total < LEAST_LIMIT || spare_in_kib(total))
        })
    }
}

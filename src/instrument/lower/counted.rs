//! Decides what a loop's guard must be, from what can be proved about its counter.

use naga::{Block, Scalar, TypeInner};

use super::body::Body;
use crate::LoopBudget;
use crate::instrument::probe::Topic;
use crate::instrument::probe::effects::Effects;
use crate::instrument::probe::ir::Root;
use crate::instrument::scan::loops::{Counter, Exits};
use crate::instrument::scan::syntax::{Expression, ExpressionKind, Loop};

pub const BUDGET: u32 = 1 << 22;
/// For a counted loop that provably ends.
pub const LONG_BUDGET: u32 = 1 << 28;
/// A counter that wraps with a smaller step needs more than [`BUDGET`] trips to come round again.
const CLAMPED_STEP_LIMIT: i64 = (1 << 32) / BUDGET as i64;

pub enum Plan<'a> {
    /// It provably ends within its budget.
    Unguarded,
    /// Its bound is lowered before it starts, and no trip pays anything.
    Clamp(Clamp<'a>),
    /// Every trip is counted. This is the budget, as a WGSL expression.
    Count(String),
}

pub struct Clamp<'a> {
    pub counter: Counter<'a>,
    pub ty: &'static str,
    pub rises: bool,
    pub step: i64,
    /// The furthest bound with which the counter does not wrap, unless the bound cannot be past it.
    pub furthest: Option<i64>,
    /// The distance to the bound that takes the whole budget, if there can be a longer one.
    pub longest: Option<i64>,
}

impl<'a> Body<'_, 'a> {
    /// `body` is the loop without its update, and `effects` are those of the whole.
    pub fn plan(&mut self, start: usize, looped: &'a Loop, body: &Block, effects: &Effects) -> Plan<'a> {
        let (budget, long) = match self.module.options.loop_budget {
            LoopBudget::Trips(trips) => (trips.clamp(1, u32::MAX - 1), trips.clamp(1, u32::MAX - 1)),
            _ => (BUDGET, LONG_BUDGET),
        };
        let counted = self.plan_counted(start, looped, body, effects, [budget, long]);
        counted.unwrap_or_else(|| Plan::Count(format!("{budget}u")))
    }

    fn plan_counted(
        &mut self,
        start: usize,
        looped: &'a Loop,
        body: &Block,
        effects: &Effects,
        [budget, long]: [u32; 2],
    ) -> Option<Plan<'a>> {
        let (source, facts) = (self.module.source, &self.facts);
        let counter = Counter::of(source, looped)?;
        let mut answers = facts.answer(Topic::Counter, start).iter().copied();
        let (variable, bound) = (answers.next()?, answers.next()?);
        let step = counter.step.and_then(|_| answers.next());
        let from = answers.next().and_then(|from| facts.integer(from));

        let root =
            Root::of(facts.function, facts.reference(variable)?).filter(|root| matches!(root, Root::Local(_)))?;
        let (ty, min, max) = match *facts.inner(variable) {
            TypeInner::Scalar(Scalar::U32) => ("u32", 0, i64::from(u32::MAX)),
            TypeInner::Scalar(Scalar::I32) => ("i32", i32::MIN.into(), i32::MAX.into()),
            _ => return None,
        };
        let only_the_update_writes =
            !Effects::of(facts.function, [body], &self.module.probe.effects).writes.contains(&root);
        if !only_the_update_writes || ![bound].into_iter().chain(step).all(|value| facts.is_invariant(value, effects)) {
            return None;
        }
        let (bound, step) = (facts.integer(bound), step.map_or(Some(1), |step| facts.integer(step)));

        if !matches!(counter.operator, '+' | '-') {
            return (long >= 33 && ends_geometrically(&counter, from, bound?, step?, min, max))
                .then_some(Plan::Unguarded);
        }
        let rises = counter.operator == '+';
        let sign = if rises { 1 } else { -1 };
        let inclusive = match (counter.comparison, rises) {
            ("<", true) | (">", false) => 0,
            ("<=", true) | (">=", false) => 1,
            ("!=", _) if step == Some(1) => return Some(Plan::Count(format!("{long}u"))),
            _ => return None,
        };
        // The furthest bound for a step of 0; each unit of step brings it one nearer.
        let edge = if rises { max } else { min } + sign * (1 - inclusive);
        let never_wraps = step.is_some_and(|step| {
            step > 0 && sign * bound.unwrap_or(if rises { max } else { min }) <= sign * edge - step
        });
        if let (true, Some(step)) = (never_wraps, step) {
            let near = from.unwrap_or(if rises { min } else { max });
            let distance = sign * (bound.unwrap_or(if rises { max } else { min }) - near) + inclusive;
            if distance <= step.saturating_mul(long.into()) {
                return Some(Plan::Unguarded);
            }
        }

        // A loop whose counter would wrap can be stopped there only if nothing else could end it.
        let exits = Exits::of(source, looped);
        let has_other_exits = exits.breaks || exits.leaves || effects.discards || counter.shared;
        let wrap_is_a_hang = budget == BUDGET && !has_other_exits && (rises || min < 0);
        // A check inside the bound must run each time that the bound is evaluated.
        let is_checked = &mut |part: &Expression| {
            let may_fail = match part.kind {
                ExpressionKind::Binary { operator } => matches!(self.text(operator), "/" | "%"),
                kind => kind == ExpressionKind::Index,
            };
            may_fail
                || self.checks.nan && facts.values_from(part.span.start).iter().any(|&(_, value)| self.is_float(value))
        };
        let bound_is_checked = self.checks != crate::Checks::default() && counter.bound.any(is_checked);
        if let Some(step) = step.filter(|step| (1..CLAMPED_STEP_LIMIT).contains(step))
            && (never_wraps || wrap_is_a_hang)
            && !bound_is_checked
        {
            let furthest = (!never_wraps).then_some(edge - sign * step);
            let longest = Some(step * i64::from(long) - inclusive).filter(|&longest| longest < max - min);
            return Some(Plan::Clamp(Clamp { counter, ty, rises, step, furthest, longest }));
        }

        if budget == long || never_wraps {
            return Some(Plan::Count(format!("{long}u")));
        }
        let last_step = if inclusive == 1 { "step".to_owned() } else { format!("(step - {ty}(1))") };
        let ends = if rises {
            format!("bound <= {ty}({max}) - {last_step}")
        } else {
            format!("bound >= {ty}({min}) + {last_step}")
        };
        let choose = format!(
            "(bound: {ty}, step: {ty}) -> u32 {{ if step > 0 && {ends} {{ return {long}u; }} return {budget}u; }}"
        );
        let step = counter.step.map_or("1".into(), |step| source.copy(step.span));
        let choose = self.module.support.share("fn", "budget", choose);
        Some(Plan::Count(format!("{choose}(({}), ({step}))", source.copy(counter.bound.span))))
    }
}

/// Whether a counter that is halved or doubled, or more, must meet its bound. That takes at most 33 trips.
fn ends_geometrically(counter: &Counter, from: Option<i64>, bound: i64, step: i64, min: i64, max: i64) -> bool {
    let factor = match counter.operator {
        '<' | '>' if (1..32).contains(&step) => 1 << step,
        '*' | '/' if step > 1 => step,
        _ => return false,
    };
    match (counter.operator, counter.comparison) {
        ('>' | '/', ">") => bound >= 0,
        ('>' | '/', ">=") => bound >= 1,
        ('>' | '/', "!=") => bound == 0 && min == 0,
        ('<' | '*', "<" | "<=") => from.is_some_and(|from| from > 0) && bound <= max / factor,
        _ => false,
    }
}

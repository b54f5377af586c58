//! What can be proved of a loop from its counter.

use naga::{BinaryOperator as Op, Expression as Ir, Literal, Scalar, TypeInner};

use super::verdict::{Limits, OWN_TRIPS};
use crate::instrument::analysis::effects::Effects;
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::analysis::ir::{Root, Value};
use crate::instrument::analysis::join::Joined;
use crate::instrument::span::Span;
use crate::instrument::syntax::loops::Counter;
use crate::instrument::syntax::tree::{Expression, Loop, StatementKind};

/// `_dbg_SMALL_STEP` of `guards.wgsl`.
const SMALL_STEP: i64 = 4096;

/// A [`Counter`] that only its update changes, and whose bound and step stay the same.
pub struct Counted<'a> {
    pub counter: Counter<'a>,
    pub scalar: Scalar,
    from: Option<f64>,
    bound: Option<f64>,
    /// The operand of its update.
    step: Option<f64>,
}

/// Whether the text of `expression` means the same before a loop as inside it.
pub fn is_from_outside(facts: &FunctionAnalysis, expression: &Expression, body: Span) -> bool {
    let source = facts.analysis.source;
    source.mentions(expression.span).iter().all(|&(_, id)| !body.contains(source[id].name))
}

impl<'a> Counted<'a> {
    /// Each counter of a loop with these effects.
    pub fn all(facts: &FunctionAnalysis<'a>, looped: &'a Loop, effects: &Effects) -> Vec<Self> {
        let candidates = Counter::candidates(facts.analysis.source, looped).into_iter();
        candidates.filter_map(|counter| Self::new(facts, looped, counter, effects)).collect()
    }

    fn new(facts: &FunctionAnalysis<'a>, looped: &Loop, mut counter: Counter<'a>, effects: &Effects) -> Option<Self> {
        let operands = |value: Value| match facts.ir.expressions[value] {
            Ir::Binary { left, right, .. } => Some([left, right]),
            _ => None,
        };
        let root = facts.root(counter.variable).filter(|root| matches!(root, Root::Local(_)))?;
        let (Joined::Runtime(test), Joined::Runtime((_, next))) =
            (facts.join().operation(counter.test), facts.join().store(counter.update))
        else {
            return None;
        };
        let (bound, [_, step]) = (operands(test)?[usize::from(!counter.bound_is_first)], operands(next)?);
        let TypeInner::Scalar(scalar) = *facts.inner(next) else { return None };
        let stays = |value, text: Option<&Expression>| {
            text.is_none_or(|text| is_from_outside(facts, text, looped.body.inside))
                && facts.is_invariant(value, effects)
        };
        let is_counter = effects.writes.get(&root) == Some(&1)
            && (matches!(scalar, Scalar::U32 | Scalar::I32) || scalar.kind == naga::ScalarKind::Float)
            && stays(bound, Some(counter.bound))
            && stays(step, counter.step);
        counter.has_other_exits |= effects.discards;
        let from = looped.init().and_then(|init| match (&init.kind, root) {
            (StatementKind::Declare { declaration, .. }, Root::Local(local)) if *declaration == counter.variable => {
                facts.ir.local_variables[local]
                    .init
                    .or_else(|| facts.join().store(init).runtime().map(|(_, value)| value))
            }
            (StatementKind::Assign { target, operator: None, .. }, _) if target.name() == Some(counter.variable) => {
                facts.join().store(init).runtime().map(|(_, value)| value)
            }
            _ => None,
        });
        let number = |value| match facts.literal(value)? {
            Literal::F32(number) => Some(f64::from(number)),
            _ => facts.integer(value).map(|number| number as f64),
        };
        is_counter.then(|| Self {
            counter,
            scalar,
            from: from.and_then(number),
            bound: number(bound),
            step: number(step),
        })
    }

    pub fn is_float(&self) -> bool {
        self.scalar.kind == naga::ScalarKind::Float
    }

    /// Whether its update adds or subtracts.
    pub fn is_additive(&self) -> bool {
        matches!(self.counter.operator, Op::Add | Op::Subtract)
    }

    pub fn is_inclusive(&self) -> bool {
        matches!(self.counter.comparison, Op::LessEqual | Op::GreaterEqual)
    }

    /// What it adds in every trip, if that is a constant.
    fn increment(&self) -> Option<f64> {
        self.step.filter(|_| self.is_additive()).map(|step| if self.counter.operator == Op::Add { step } else { -step })
    }

    /// Whether it has to rise to get to its bound.
    pub fn rises(&self) -> bool {
        match self.counter.comparison {
            Op::NotEqual => self.increment().is_none_or(|increment| increment > 0.0),
            comparison => matches!(comparison, Op::Less | Op::LessEqual),
        }
    }

    /// How much nearer to its bound each trip takes it, if that is a constant.
    pub fn progress(&self) -> Option<f64> {
        self.increment().map(|increment| if self.rises() { increment } else { -increment })
    }

    /// The least and the greatest value of an integer counter.
    fn range(&self) -> [f64; 2] {
        if self.scalar == Scalar::U32 { [0.0, u32::MAX.into()] } else { [i32::MIN.into(), i32::MAX.into()] }
    }

    /// Its start and its bound at their worst, and the end of its type; with signs such that it rises.
    fn course(&self) -> [f64; 3] {
        let ([near, far], sign) = match self.range() {
            [min, max] if self.rises() => ([min, max], 1.0),
            [min, max] => ([max, min], -1.0),
        };
        [self.from.unwrap_or(near), self.bound.unwrap_or(far), far].map(|value| sign * value)
    }

    /// Whether an integer counter gets past its bound before it can wrap.
    pub fn never_wraps(&self) -> bool {
        let [_, bound, end] = self.course();
        let last = if self.is_inclusive() { bound } else { bound - 1.0 };
        let is_ordered = !self.is_float() && self.counter.comparison != Op::NotEqual;
        is_ordered && self.progress().is_some_and(|step| step > 0.0 && last + step <= end)
    }

    /// The most trips that the loop can make, if its constants tell.
    pub fn most_trips(&self) -> Option<u64> {
        let [from, bound, _] = self.course();
        let trips = |step: f64| {
            ((bound - from) / step).max(0.0) as u64 + u64::from(self.is_inclusive() || (bound - from) % step != 0.0)
        };
        match self.progress() {
            // Each step must be large enough to survive rounding, and is then at least half of what it says.
            Some(step) if self.is_float() => {
                let is_seen = self.from?.abs().max(self.bound?.abs()) < step * f64::from(1 << 20);
                (is_seen && self.counter.comparison != Op::NotEqual).then(|| 2 * trips(step))
            }
            Some(1.0) if self.counter.comparison == Op::NotEqual => {
                (self.from.and(self.bound).is_some() && from <= bound).then(|| trips(1.0))
            }
            Some(step) => self.never_wraps().then(|| trips(step)),
            None => (!self.is_float() && self.ends_geometrically()?).then_some(33),
        }
    }

    /// Whether a counter that is halved or doubled, or more, must meet its bound.
    fn ends_geometrically(&self) -> Option<bool> {
        let (bound, step, [min, max]) = (self.bound?, self.step?, self.range());
        let (factor, shrinks) = match self.counter.operator {
            operator @ (Op::ShiftLeft | Op::ShiftRight) if (1.0..32.0).contains(&step) => {
                (step.exp2(), operator == Op::ShiftRight)
            }
            operator @ (Op::Multiply | Op::Divide) if step > 1.0 => (step, operator == Op::Divide),
            _ => return None,
        };
        Some(match (shrinks, self.counter.comparison) {
            (true, Op::Greater) => bound >= 0.0,
            (true, Op::GreaterEqual) => bound >= 1.0,
            (true, Op::NotEqual) => bound == 0.0 && min == 0.0,
            (false, Op::Less | Op::LessEqual) => self.from? > 0.0 && bound * factor <= max,
            _ => false,
        })
    }

    /// Whether moving its bound is all that it takes to stop the loop, and cannot stop one that would end.
    pub fn can_be_clamped(&self) -> bool {
        let step = self.progress().filter(|_| !self.is_float()).map_or(0, |step| step as i64);
        match self.counter.comparison {
            Op::NotEqual => step == 1,
            _ => self.never_wraps() || ((1..SMALL_STEP).contains(&step) && !self.counter.has_other_exits),
        }
    }

    /// What the counter and its bound are xor-ed with, to be unsigned and rising.
    pub fn flip(&self) -> u32 {
        let sign = if self.scalar == Scalar::I32 { 1 << 31 } else { 0 };
        if self.rises() { sign } else { !sign }
    }

    /// The type of an integer counter.
    pub fn type_name(&self) -> &'static str {
        if self.scalar == Scalar::U32 { "u32" } else { "i32" }
    }

    /// The code for a value of the counter's type as a key.
    pub fn key(&self, code: &str, flip: u32) -> String {
        format!("_dbg_key_{}(({code}), {flip:#x}u)", self.type_name())
    }

    /// The call that says whether the counter is doomed, given its key, that of its bound, and its step.
    pub fn fate(&self, [at, bound, step]: [&str; 3], limits: Limits) -> String {
        // Counting down until an unsigned counter wraps is an idiom. A signed one that takes long to wrap is a mistake.
        let allowed = limits.own.max(OWN_TRIPS);
        let most = if self.scalar == Scalar::U32 { allowed } else { 1 << 20 };
        match self.counter.comparison {
            Op::NotEqual => format!("_dbg_fate_unequal({at}, {bound}, {step}, {allowed}u)"),
            _ => format!("_dbg_fate({at}, {bound}, {step}, {}u, {most}u)", u32::from(self.is_inclusive())),
        }
    }
}

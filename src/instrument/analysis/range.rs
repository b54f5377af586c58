//! Proves that an index is small, so that it needs no check.
//!
//! Drivers do this for masks and constants, but not all of them know how far a local invocation id goes.

use naga::{BinaryOperator as Op, BuiltIn, Expression, MathFunction, Scalar, Statement, TypeInner};
use rustc_hash::FxHashSet;

use super::function::FunctionAnalysis;
use super::ir::{self, Root, Value};

/// `let`s can share operands, so that the work may double at each level.
const DEEPEST: u32 = 6;

/// Each `a - b` inside an `if a >= b`, or its like.
fn guarded_differences(facts: &FunctionAnalysis) -> FxHashSet<Value> {
    let (function, mut found) = (facts.ir, FxHashSet::default());
    ir::visit(&function.body, &mut |statement, _| {
        let Statement::If { condition, accept, .. } = statement else { return };
        // A `let` may be older than what its variables hold now.
        let (greater, lesser) = match function.expressions[*condition] {
            _ if facts.is_named(*condition) => return,
            Expression::Binary { op: Op::Greater | Op::GreaterEqual, left, right } => (left, right),
            Expression::Binary { op: Op::Less | Op::LessEqual, left, right } => (right, left),
            _ => return,
        };
        let writes = facts.effects_of([accept]).writes;
        let variable = |value| match function.expressions[facts.reference(value)?] {
            Expression::LocalVariable(local) if !writes.contains_key(&Root::Local(local)) => Some(local),
            _ => None,
        };
        let same = |a, b| a == b || variable(a).is_some_and(|local| variable(b) == Some(local));
        ir::visit(accept, &mut |statement, _| {
            let Statement::Emit(values) = statement else { return };
            found.extend(values.clone().filter(|&value| match function.expressions[value] {
                Expression::Binary { op: Op::Subtract, left, right } => same(left, greater) && same(right, lesser),
                _ => false,
            }));
        });
    });
    found
}

/// How large the integers of one function can be.
pub struct Ranges<'f, 'a> {
    facts: &'f FunctionAnalysis<'a>,
    guarded_differences: FxHashSet<Value>,
}

impl<'f, 'a> Ranges<'f, 'a> {
    pub fn new(facts: &'f FunctionAnalysis<'a>) -> Self {
        Self { facts, guarded_differences: guarded_differences(facts) }
    }

    /// A number that the 32-bit integer `value` is never above, if it is also never negative.
    pub fn most(&self, value: Value) -> Option<u32> {
        self.greatest(value, DEEPEST).map(|greatest| greatest as u32)
    }

    /// It stays within `i32`, so that nothing on the way has wrapped.
    fn greatest(&self, value: Value, depth: u32) -> Option<i32> {
        let unsigned = match *self.facts.inner(value) {
            TypeInner::Scalar(Scalar::U32) => true,
            TypeInner::Scalar(Scalar::I32) => false,
            _ => return None,
        };
        let depth = depth.checked_sub(1)?;
        let of = |operand| self.greatest(operand, depth);
        let least = |a, b| of(a).into_iter().chain(of(b)).min();
        let constant = |operand| i32::try_from(self.facts.integer(operand)?).ok().filter(|&number| number >= 0);
        match self.facts.ir.expressions[value] {
            Expression::As { expr, .. } => of(expr),
            Expression::Binary { op, left, right } => match op {
                Op::Add => of(left)?.checked_add(of(right)?),
                Op::Subtract if unsigned && self.guarded_differences.contains(&value) => of(left),
                Op::Multiply => of(left)?.checked_mul(of(right)?),
                Op::Divide => of(left)?.checked_div(constant(right)?),
                Op::ShiftRight => of(left)?.checked_shr(constant(right)? as u32),
                Op::Modulo if unsigned => constant(right).filter(|&divisor| divisor > 0).map(|divisor| divisor - 1),
                Op::And => least(left, right),
                _ => None,
            },
            Expression::Math { fun: MathFunction::Min, arg, arg1: Some(other), .. } if unsigned => least(arg, other),
            _ => constant(value).or_else(|| i32::try_from(self.lanes(value)?.checked_sub(1)?).ok()),
        }
    }

    /// How many values it takes in a workgroup, if it is the local invocation index, or a part of that id.
    fn lanes(&self, value: Value) -> Option<u32> {
        let size = self.facts.entry_point().filter(|entry| entry.workgroup_size_overrides.is_none())?.workgroup_size;
        match self.facts.ir.expressions[value] {
            Expression::AccessIndex { base, index } if self.built_in(base) == Some(BuiltIn::LocalInvocationId) => {
                size.get(index as usize).copied()
            }
            _ if self.built_in(value)? == BuiltIn::LocalInvocationIndex => {
                size.into_iter().try_fold(1, u32::checked_mul)
            }
            _ => None,
        }
    }

    fn built_in(&self, value: Value) -> Option<BuiltIn> {
        let function = self.facts.ir;
        let binding = match function.expressions[value] {
            Expression::FunctionArgument(index) => &function.arguments[index as usize].binding,
            // A struct with the same members, made by hand, may hold anything.
            Expression::AccessIndex { base, index } => match (&function.expressions[base], self.facts.inner(base)) {
                (Expression::FunctionArgument(_), TypeInner::Struct { members, .. }) => {
                    &members[index as usize].binding
                }
                _ => return None,
            },
            _ => return None,
        };
        binding.as_ref()?.to_built_in()
    }
}

//! `check=nan`: the operation that makes an infinity or a NaN, and not those that pass one on.

use naga::proc::TypeResolution;
use naga::{BinaryOperator as Op, Expression as Ir, MathFunction, ShaderStage};

use super::domains::{self, PAST_F16, Risk};
use super::operation::{Does, Operation, RESULT, Test};
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::analysis::ir::{POSITION, Value, built_ins};
use crate::instrument::plan::finding::{Finding, U32};
use crate::instrument::plan::hook::{Check, CheckCall, Doubt, Hook};
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::syntax::tree::{Expression, StatementKind};
use crate::record::{Kind, Scalar};

pub fn plan(planner: &mut Planner) {
    for operation in Operation::all(planner, Kind::Nan) {
        let test = match operation.does {
            Does::Function(MathFunction::Unpack2x16float) => Some(unpacks_nan()),
            _ => risk(planner.facts, &operation).map(|risk| test(planner, &operation, risk)),
        };
        if let Some(test) = test {
            operation.check(planner, Kind::Nan, test);
        }
    }
    for statement in planner.statements() {
        if let StatementKind::Return(Some(value)) = &statement.kind {
            check_output(planner, value);
        }
    }
}

/// An infinity among the bits is only carried along.
fn unpacks_nan() -> Test {
    let fails = "((_dbg_a0 & 0x7fffu) > 0x7c00u) | (((_dbg_a0 >> 16u) & 0x7fffu) > 0x7c00u)";
    Test::plain(fails.into(), "those are the bits of a NaN; see that they were packed with pack2x16float")
}

fn risk(facts: &FunctionAnalysis, operation: &Operation) -> Option<Risk> {
    let (first, result) = (operation.operands.first()?.value, operation.result);
    let width = |value| facts.inner(value).scalar_width();
    match operation.does {
        Does::Conversion if facts.is_float(result) && width(result) == Some(2) && width(first) > Some(2) => {
            Some(Risk { outside: vec![PAST_F16], overflows: false, spoils_infinity: false })
        }
        Does::Conversion if facts.is_float(result) && facts.is_float(first) && width(first) > width(result) => {
            Some(Risk { outside: vec![], overflows: true, spoils_infinity: false })
        }
        Does::Operator(operator) if width(result) == Some(4) && is_tame(facts, operator, operation) => None,
        does => domains::risk(does).filter(|_| facts.is_float(first)),
    }
}

/// Whether a constant keeps an `f32` operator from making anything new, as in `x * 0.5` or `x + 1.0`.
fn is_tame(facts: &FunctionAnalysis, operator: Op, operation: &Operation) -> bool {
    let is_matrix = |value| matches!(facts.inner(value), naga::TypeInner::Matrix { .. });
    let all = |position: usize, test: fn(f64) -> bool| {
        facts
            .numbers(operation.operands[position].value)
            .is_some_and(|numbers| numbers.iter().all(|number| test(number.abs())))
    };
    match operator {
        // This is less than half the gap between the two largest floats.
        Op::Add | Op::Subtract => (0..2).any(|position| all(position, |size| size < 1e30)),
        Op::Multiply if operation.operands.iter().any(|operand| is_matrix(operand.value)) => false,
        Op::Multiply => (0..2).any(|position| all(position, |size| (1e-37..=1.0).contains(&size))),
        Op::Divide => all(1, |size| (1.0..1e37).contains(&size)),
        _ => false,
    }
}

/// The code for the greatest `_dbg_rank` among some floats. It reads bits, since compilers take `x != x` for false.
fn worst_rank<'s>(planner: &Planner, scalars: impl IntoIterator<Item = &'s (Scalar, String)>) -> String {
    let floats = scalars.into_iter().filter_map(|(scalar, path)| match scalar {
        Scalar::F16 => Some(format!("_dbg_widen({path})")),
        Scalar::F32 => Some(path.clone()),
        Scalar::F64 => Some(format!("_dbg_narrow({path})")),
        _ => None,
    });
    // Each is written out, since thousands of calls take a driver long to inline.
    let mut ranks: Vec<_> = floats.map(|float| format!("(bitcast<u32>({float}) & _dbg_magnitude)")).collect();
    let max = planner.built_in("max");
    // In pairs, since compilers limit how deep calls nest.
    while ranks.len() > 1 {
        ranks = ranks
            .chunks(2)
            .map(|pair| if let [a, b] = pair { format!("{max}({a}, {b})") } else { pair[0].clone() })
            .collect();
    }
    ranks.pop().unwrap_or_else(|| "0u".into())
}

fn test(planner: &Planner, operation: &Operation, Risk { outside, overflows, spoils_infinity }: Risk) -> Test {
    let (facts, parts) = (planner.facts, operation.parts(planner));
    let mut test = Test::default();
    let variable = operation.operands.iter().zip(&parts).filter(|(operand, _)| facts.numbers(operand.value).is_none());
    let mut given = worst_rank(planner, variable.flat_map(|(_, parts)| parts));
    if let Does::Subgroup(_) = operation.does {
        test.locals.push(("_dbg_given".into(), format!("subgroupMax({given})"), U32));
        given = "_dbg_given".into();
    }
    test.prelude = format!("let given = {given}; ");

    // The first of these that holds is the cause.
    let mut reasons = Vec::new();
    for part in outside {
        let code = operation.each(planner, if part.for_all { " & " } else { " | " }, part.test);
        // An infinity that is converted is only carried along.
        let is_conversion = part.cause == PAST_F16.cause;
        reasons.push((
            if is_conversion { format!("({code}) & (given < _dbg_INFINITY)") } else { code.clone() },
            part.cause.to_owned(),
        ));
        test.doubt.tests.push(code);
    }
    let result = planner.scalars(facts.ty(operation.result), RESULT);
    if overflows {
        let name = result.first().map_or("", |(scalar, _)| scalar.name());
        let cause = format!("the result does not fit in an {name}; scale or clamp the operands");
        test.prelude += &format!("let made = {}; ", worst_rank(planner, &result));
        reasons.push(("(made >= _dbg_INFINITY) & (given < _dbg_INFINITY)".into(), cause));
        test.doubt =
            Doubt { floats: result, result: Some(operation.result), covers: covered(facts, operation), ..test.doubt };
    }
    if spoils_infinity {
        let cause = "an infinite operand makes this a NaN; use a large finite number in its place, or test for it";
        // A driver may make the sine of an infinity anything.
        reasons.push((if overflows { "made > _dbg_INFINITY" } else { "given == _dbg_INFINITY" }.into(), cause.into()));
        if !overflows {
            test.doubt.tests.push(format!("{} == _dbg_INFINITY", worst_rank(planner, parts.iter().flatten())));
        }
    }
    let mut names = Vec::new();
    for (position, (code, cause)) in reasons.into_iter().enumerate() {
        test.prelude += &format!("let reason{position} = {code}; ");
        names.push(format!("reason{position}"));
        test.causes.push(cause);
    }
    test.fails = if overflows && spoils_infinity && names.len() == 2 {
        // The same in half the instructions, for the commonest check.
        let [min, max] = ["min", "max"].map(|name| planner.built_in(name));
        format!("{min}(made, _dbg_INFINITY + 1u) > {max}(given, _dbg_INFINITY - 1u)")
    } else {
        format!("({}) & (given <= _dbg_INFINITY)", names.join(" | "))
    };
    let last = format!("{}u", names.len() - 1);
    test.cause =
        names.iter().enumerate().rev().skip(1).fold(last, |later, (position, name)| {
            format!("{}({later}, {position}u, {name})", planner.built_in("select"))
        });
    test
}

/// The earlier results that cannot fail to be finite unless this one does too.
fn covered(facts: &FunctionAnalysis, operation: &Operation) -> Vec<Value> {
    /// `let`s can share operands, so that the work may double at each step.
    const MOST: usize = 64;
    let passed = domains::passes_on(operation.does);
    let mut covered: Vec<_> = operation.operands.iter().take(passed.end).map(|operand| operand.value).collect();
    let mut next = 0;
    while let Some(&value) = covered.get(next).filter(|_| next < MOST) {
        match facts.ir.expressions[value] {
            Ir::Compose { ref components, .. } => covered.extend(components),
            Ir::Splat { value, .. } | Ir::Unary { expr: value, .. } => covered.push(value),
            Ir::Binary { op, left, right } => covered.extend(&[left, right][domains::passes_on(Does::Operator(op))]),
            _ => {}
        }
        next += 1;
    }
    covered
}

/// Looks for a NaN in what a fragment shader returns, or for a vertex position that is not finite.
fn check_output(planner: &mut Planner, returned: &Expression) {
    let entry = planner.facts.entry_point().filter(|_| planner.checks(Kind::Nan, returned.span));
    let Some((entry, result)) = entry.zip(planner.facts.ir.result.as_ref()) else { return };
    let ty = TypeResolution::Handle(result.ty);
    let (what, path, shown, comparison, wrong) = match entry.stage {
        ShaderStage::Vertex => {
            let mut outputs = built_ins(planner.analysis.module(), result.ty, result.binding.as_ref());
            let Some((_, path)) = outputs.find(|(built_in, _)| *built_in == POSITION) else { return };
            let position = naga::Scalar::F32.to_inner_vector(naga::VectorSize::Quad);
            ("position", parameter(0) + &path, TypeResolution::Value(position), ">=", "is not finite")
        }
        _ => ("output", parameter(0), ty.clone(), ">", "has a NaN"),
    };
    let mut floats = planner.scalars(&shown, &path);
    floats.retain(|(scalar, _)| scalar.is_float());
    if floats.is_empty() {
        return;
    }
    let finding = Finding::default().text(&format!("the {what} {wrong}")).value(planner, ": ", what, &path, &shown);
    let finding =
        finding.text("; no checked operation made it, so look at the shader's inputs, bitcasts and allowed lines");
    let fails = format!("({} {comparison} _dbg_INFINITY) & (_dbg_check.head == 0u)", worst_rank(planner, &floats));
    let (name, judge) = planner.judge(Kind::Nan, returned.span, &fails, finding);
    let (call, ending) = (CheckCall::Through(Vec::new()), ("return _dbg_a0;".into(), Some(ty.clone())));
    let check = Check {
        name,
        call,
        parameters: vec![ty],
        locals: Vec::new(),
        ending,
        doubt: Doubt { floats, ..Doubt::default() },
        judge,
    };
    planner.hook(returned.id, Hook::Check(Box::new(check)));
}

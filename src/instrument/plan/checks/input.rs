//! `check=input`: arithmetic on a NaN or a denormal that the host supplied.
//!
//! An integer that is read as a float is one of those, and so, often, is what a wrong stride reads.

use std::fmt::Write;

use naga::proc::TypeResolution;
use naga::{BinaryOperator as Op, MathFunction as F, TypeInner};

use super::operation::{Does, Operation, target_copy};
use crate::instrument::plan::finding::Finding;
use crate::instrument::plan::hook::{Check, CheckCall, Doubt, Hook};
use crate::instrument::plan::planner::{Planner, parameter};
use crate::record::{Kind, Scalar};

const DENORMAL: &str = "it is a denormal, which is what an integer or a wrong stride looks like; \
    compare the host's types with `wgsl-dbg layout`";
const NAN: &str = "it is a NaN, which is also what a negative integer looks like; look at what wrote it";

pub fn plan(planner: &mut Planner) {
    for operation in Operation::all(planner, Kind::Input) {
        for (position, operand) in operation.operands.iter().enumerate() {
            if operation.operands[..position].iter().all(|earlier| earlier.value != operand.value) {
                check(planner, &operation, position);
            }
        }
    }
}

/// Whether an operation is a usual way to test for a NaN, or to get rid of one.
fn tolerates_nan(does: Does) -> bool {
    match does {
        Does::Operator(operator) => {
            !matches!(operator, Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo)
        }
        does => matches!(does, Does::Function(F::Min | F::Max | F::Clamp | F::Saturate)),
    }
}

/// Passes an operand through a function that looks at those of its components which are copies of an input.
fn check(planner: &mut Planner, operation: &Operation, position: usize) -> Option<()> {
    let (facts, source, operand) = (planner.facts, planner.source, &operation.operands[position]);
    let (text, ty) = (operand.text?, facts.ty(operand.value));
    let parts: Vec<Vec<u32>> = match *facts.inner(operand.value) {
        _ if !facts.is_float(operand.value) => return None,
        TypeInner::Vector { size, .. } => (0..size as u32).map(|index| vec![index]).collect(),
        TypeInner::Matrix { columns, rows, .. } => {
            (0..columns as u32).flat_map(|column| (0..rows as u32).map(move |row| vec![column, row])).collect()
        }
        _ => vec![Vec::new()],
    };
    let tolerates_nan = tolerates_nan(operation.does);
    let (mut names, mut tests, mut prelude) = (Vec::new(), Vec::new(), "var bits = 0u; ".to_owned());
    for (part, (scalar, code)) in parts.iter().zip(planner.scalars(ty, &parameter(0))) {
        let inputs = planner.analysis.origins().inputs(planner.analysis.probe, facts.id, operand.value, part);
        // Denormals are everyday numbers in an `f16`, and none is one as an `f32`.
        let float = match scalar {
            _ if inputs.is_empty() => continue,
            Scalar::F32 => code,
            Scalar::F16 if !tolerates_nan => format!("_dbg_widen({code})"),
            _ => continue,
        };
        let test = format!("_dbg_is_{}({float})", if tolerates_nan { "denormal" } else { "denormal_or_nan" });
        _ = write!(prelude, "bits = _dbg_select(bits, bitcast<u32>({float}), {test}); ");
        tests.push(test);
        names.extend(inputs);
    }
    names.sort();
    names.dedup();
    if tests.is_empty() {
        return None;
    }

    let scalar = |scalar| TypeResolution::Value(TypeInner::Scalar(scalar));
    let causes = if tolerates_nan { vec![DENORMAL.into()] } else { vec![DENORMAL.into(), NAN.into()] };
    let lead = format!("{}: {} has ", source.excerpt(operation.place), source.excerpt(text.span));
    let origin =
        if names == [source.excerpt(text.span)] { String::new() } else { format!(" from {}", names.join(" or ")) };
    let finding = Finding::default()
        .value(planner, &lead, "value", "bitcast<f32>(bits)", &scalar(naga::Scalar::F32))
        .value(planner, &format!("{origin}, whose bits are the integer "), "bits", "bits", &scalar(naga::Scalar::I32))
        .text(": ")
        .cause("u32((bits & 0x7f800000u) != 0u)", causes);
    let (name, judge) = planner.judge(Kind::Input, operation.place, "bits != 0u", finding);

    // The target of `x += y` cannot be wrapped, so it is read again beside the value.
    let (node, leading, parameters) = match operation.assignment.filter(|_| position == 0) {
        Some(assignment) => {
            let value = facts.ty(operation.operands[1].value).clone();
            operation.widen_constants(planner);
            (assignment.id, vec![target_copy(planner, assignment)], vec![ty.clone(), value])
        }
        None => (text.id, Vec::new(), vec![ty.clone()]),
    };
    let ending = (format!("return {};", parameter(parameters.len() - 1)), parameters.last().cloned());
    let doubt = Doubt { tests, ..Doubt::default() };
    let check = Check {
        name,
        call: CheckCall::Through(leading),
        parameters,
        locals: Vec::new(),
        ending,
        doubt,
        judge: prelude + &judge,
    };
    planner.hook(node, Hook::Check(Box::new(check)));
    Some(())
}

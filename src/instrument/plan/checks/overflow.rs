//! `check=overflow`: integers that wrap, shifts by the whole width, and conversions out of range.

use naga::{BinaryOperator as Op, Scalar, ScalarKind};

use super::operation::{Does, Operation, Test};
use crate::instrument::analysis::range::Ranges;
use crate::instrument::analysis::shapes;
use crate::instrument::plan::planner::Planner;
use crate::record::Kind;

pub fn plan(planner: &mut Planner) {
    let ranges = Ranges::new(planner.facts);
    for operation in Operation::all(planner, Kind::Overflow) {
        if let Some(test) = test(planner, &operation, &ranges) {
            operation.check(planner, Kind::Overflow, test);
        }
    }
}

fn test(planner: &Planner, operation: &Operation, ranges: &Ranges) -> Option<Test> {
    let facts = planner.facts;
    let is_integer = |scalar: &Scalar| matches!(scalar.kind, ScalarKind::Sint | ScalarKind::Uint);
    let result = facts.inner(operation.result).scalar().filter(is_integer)?;
    let (name, bits, is_signed) =
        (shapes::scalar(result)?.name(), u32::from(result.width) * 8, result.kind == ScalarKind::Sint);
    let any = |test: &dyn Fn(&str, &str) -> String| operation.each(planner, " | ", test);
    let too_large = format!("the result does not fit in {name}, and wraps; use a wider type, or divide earlier");
    Some(match operation.does {
        Does::Operator(Op::ShiftLeft | Op::ShiftRight) => {
            let count = operation.operands[1].value;
            if facts.numbers(count).is_some() || ranges.most(count).is_some_and(|most| most < bits) {
                return None;
            }
            let cause = format!(
                "WGSL takes the count modulo {bits}, so this does not give zero; test for it, or shift in two steps"
            );
            Test::plain(any(&|_, count| format!("{count} >= {bits}")), cause)
        }
        _ if planner.analysis.hashes().may_wrap(facts.id, operation.result)
            || ranges.most(operation.result).is_some() =>
        {
            return None;
        }
        Does::Operator(Op::Add) if is_signed => {
            Test::plain(any(&|a, b| format!("(({a} ^ ({a} + {b})) & ({b} ^ ({a} + {b}))) < 0")), too_large)
        }
        Does::Operator(Op::Add) => Test::plain(any(&|a, b| format!("{a} > ~{b}")), too_large),
        Does::Operator(Op::Subtract) if is_signed => {
            Test::plain(any(&|a, b| format!("(({a} ^ {b}) & ({a} ^ ({a} - {b}))) < 0")), too_large)
        }
        Does::Operator(Op::Subtract) => {
            let cause = format!(
                "the result is below zero, and wraps to a huge {name}; compare first, or subtract signed integers"
            );
            Test::plain(any(&|a, b| format!("{a} < {b}")), cause)
        }
        // A product that wraps is off by a multiple of 2^bits, which no rounding can hide.
        Does::Operator(Op::Multiply) => {
            let off = |a: &str, b: &str| format!("f32({a}) * f32({b}) - f32({a} * {b})");
            Test::plain(any(&|a, b| format!("({0} > 0x1p{1}f) | ({0} < -0x1p{1}f)", off(a, b), bits - 1)), too_large)
        }
        Does::Conversion => {
            let given = facts.inner(operation.operands[0].value).scalar()?;
            let from = shapes::scalar(given)?.name();
            let fails = match given.kind {
                ScalarKind::Float => {
                    let (wide, top) = (if given.width == 8 { "f64" } else { "f32" }, bits - u32::from(is_signed));
                    let low = if is_signed { format!("< -0x1p{top}") } else { "<= -1".to_owned() };
                    any(&|x, _| format!("({wide}({x}) {low}) | ({wide}({x}) >= 0x1p{top})"))
                }
                ScalarKind::Bool => return None,
                _ if given == result => return None,
                _ => any(&|x, _| format!("({from}({name}({x})) != {x}) | (({x} < 0) != ({name}({x}) < 0))")),
            };
            Test::plain(
                fails,
                format!("that is outside the range of {name}; clamp it first, or use bitcast if the bits are meant"),
            )
        }
        _ => return None,
    })
}

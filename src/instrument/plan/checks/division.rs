//! `check=division`: integer `/` and `%` by zero.

use naga::BinaryOperator::{Divide, Modulo};

use super::operation::{Does, Operation, Test};
use crate::instrument::plan::planner::Planner;
use crate::record::Kind;

pub fn plan(planner: &mut Planner) {
    for operation in Operation::all(planner, Kind::Division) {
        let gives = match operation.does {
            Does::Operator(Divide) => "the dividend",
            Does::Operator(Modulo) => "zero",
            _ => continue,
        };
        let is_never_zero =
            planner.facts.numbers(operation.operands[1].value).is_some_and(|divisors| !divisors.contains(&0.0));
        if !planner.facts.is_float(operation.result) && !is_never_zero {
            let fails = operation.each(planner, " | ", |_, divisor| format!("{divisor} == 0"));
            let cause =
                format!("the divisor is zero, for which WGSL gives {gives}; test it first, or use max(divisor, 1)");
            operation.check(planner, Kind::Division, Test::plain(fails, cause));
        }
    }
}

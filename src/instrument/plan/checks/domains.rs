//! For each operation on floats: where WGSL defines no result, and whether it can make an infinity or a NaN otherwise.
//!
//! Outside its domain a function may give any value, so its operands are tested and not only its result.

use naga::{BinaryOperator as Op, MathFunction as F, SubgroupOperation};

use super::operation::Does;

/// Operands for which there is no result.
pub struct Outside {
    /// A test on one component of the first two operands.
    pub test: fn(&str, &str) -> String,
    /// Whether it must hold for all components, and not just one.
    pub for_all: bool,
    /// What is wrong, and what usually mends it.
    pub cause: &'static str,
}

const fn any(test: fn(&str, &str) -> String, cause: &'static str) -> Outside {
    Outside { test, for_all: false, cause }
}

const NEGATIVE: Outside = any(|x, _| format!("{x} < 0"), "the operand is negative; clamp it with max(x, 0.0)");
const ZERO: Outside = any(|x, _| format!("{x} == 0"), "the operand is zero; keep it above a small value with max");
/// From here on, a conversion to `f16` rounds to infinity.
pub const PAST_F16: Outside = any(
    |x, _| format!("(f32({x}) >= 65520.0) | (f32({x}) <= -65520.0)"),
    "it is past 65504, the largest f16; clamp or scale it first",
);

/// What can go wrong in one operation.
pub struct Risk {
    pub outside: Vec<Outside>,
    /// Whether finite operands inside its domain can give a result that is not finite.
    pub overflows: bool,
    /// Whether it can make a NaN of an infinity.
    pub spoils_infinity: bool,
}

/// `None` for an operation that makes no infinity and no NaN, though it may pass one on.
pub fn risk(does: Does) -> Option<Risk> {
    let (outside, overflows, spoils_infinity) = match does {
        Does::Operator(Op::Add | Op::Subtract | Op::Multiply) => (vec![], true, true),
        Does::Operator(Op::Divide | Op::Modulo) => (
            vec![any(|_, y| format!("{y} == 0"), "the divisor is zero; test it first, or keep it away from zero")],
            true,
            true,
        ),
        Does::Subgroup(SubgroupOperation::Add | SubgroupOperation::Mul) => (vec![], true, true),
        Does::Operator(_) | Does::Subgroup(_) | Does::Conversion => return None,
        Does::Function(function) => match function {
            F::Sqrt => (vec![NEGATIVE], false, false),
            F::Log | F::Log2 | F::InverseSqrt => (vec![NEGATIVE, ZERO], true, false),
            F::Pow => {
                let negative = "the base is negative; pass abs(x) or max(x, 0.0), or multiply it out";
                let zero =
                    "the base is zero and the exponent is not positive; keep the base above a small value with max";
                (
                    vec![
                        any(|x, _| format!("{x} < 0"), negative),
                        any(|x, y| format!("({x} == 0) & ({y} <= 0)"), zero),
                    ],
                    true,
                    true,
                )
            }
            F::Asin | F::Acos => {
                let cause = "the operand is outside [-1, 1], where rounding can take a dot product; clamp it";
                (vec![any(|x, _| format!("({x} < -1) | ({x} > 1)"), cause)], false, false)
            }
            F::Atanh => (
                vec![any(|x, _| format!("({x} <= -1) | ({x} >= 1)"), "the operand is outside (-1, 1); clamp it")],
                false,
                false,
            ),
            F::Acosh => {
                (vec![any(|x, _| format!("{x} < 1"), "the operand is below 1; clamp it with max(x, 1.0)")], true, false)
            }
            F::Atan2 => {
                let cause = "both operands are zero, so there is no angle; test for that first";
                (vec![any(|y, x| format!("({y} == 0) & ({x} == 0)"), cause)], false, true)
            }
            // exp(2x) is infinite from 44.4 on.
            F::Tanh => {
                let cause = "GPUs that work tanh out from exp give NaN for so large an operand; clamp it to [-15, 15]";
                (vec![any(|x, _| format!("({x} > 44) | ({x} < -44)"), cause)], true, false)
            }
            F::SmoothStep => (
                vec![any(
                    |low, high| format!("{low} == {high}"),
                    "the two edges are equal; use step, or move them apart",
                )],
                true,
                true,
            ),
            F::Normalize => {
                let cause = "the vector has no length, and so no direction; test its length first";
                (vec![Outside { test: |x, _| format!("{x} == 0"), for_all: true, cause }], true, true)
            }
            F::QuantizeToF16 | F::Pack2x16float => (vec![PAST_F16], false, false),
            F::Exp | F::Exp2 | F::Ldexp | F::Sinh | F::Cosh | F::Asinh | F::Degrees | F::Length => {
                (vec![], true, false)
            }
            F::Tan | F::Dot | F::Cross | F::Distance | F::Reflect | F::Refract | F::Determinant | F::Fma | F::Mix => {
                (vec![], true, true)
            }
            F::Sin | F::Cos | F::Fract | F::Modf | F::Frexp => (vec![], false, true),
            _ => return None,
        },
    };
    Some(Risk { outside, overflows, spoils_infinity })
}

/// The operands that cannot fail to be finite unless the result does too.
pub fn passes_on(does: Does) -> std::ops::Range<usize> {
    match does {
        Does::Operator(Op::Add | Op::Subtract | Op::Multiply) => 0..2,
        Does::Function(F::Dot | F::Distance | F::Fma | F::Length) => 0..3,
        Does::Operator(Op::Divide) | Does::Function(F::Sqrt | F::Normalize) => 0..1,
        _ => 0..0,
    }
}

//! What the text says about constants. naga folds them away, and keeps no trace of their abstract types.

use rustc_hash::FxHashSet;

use super::source::Source;
use super::tree::{BinaryOperator, DeclarationId, DeclarationKind, Expression, ExpressionKind};

/// Whether an expression is made of literals and `const`s alone.
pub fn is_constant(source: &Source, expression: &Expression) -> bool {
    !expression.any(&mut |part| match &part.kind {
        ExpressionKind::Name(declaration) => {
            declaration.is_some_and(|id| !matches!(source[id].kind, DeclarationKind::Const))
        }
        _ => source.callee(part).is_some(),
    })
}

/// Whether an expression is an integer, or a composite of them, that has no type until it is used.
pub fn is_abstract_integer(source: &Source, expression: &Expression) -> bool {
    is_abstract(source, expression, &mut FxHashSet::default())
}

/// `seen` has the `const`s that need no second look.
fn is_abstract(source: &Source, expression: &Expression, seen: &mut FxHashSet<DeclarationId>) -> bool {
    use BinaryOperator::*;
    match &expression.kind {
        ExpressionKind::Number => {
            let text = &source.text[expression.span];
            match text.get(..2) {
                Some("0x" | "0X") => text[2..].bytes().all(|digit| digit.is_ascii_hexdigit()),
                _ => text.bytes().all(|digit| digit.is_ascii_digit()),
            }
        }
        &ExpressionKind::Name(Some(id)) => {
            matches!(source[id].kind, DeclarationKind::Const)
                && source[id].ty.is_none()
                && (!seen.insert(id) || source.value(id).is_some_and(|value| is_abstract(source, value, seen)))
        }
        ExpressionKind::Binary { operator: Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, .. } => false,
        ExpressionKind::Binary { operator: ShiftLeft | ShiftRight, left: typed, .. }
        | ExpressionKind::Index { base: typed, .. } => is_abstract(source, typed, seen),
        ExpressionKind::Call(call) => {
            let typed = match source.built_in(expression).filter(|_| !call.has_template) {
                Some("array" | "vec2" | "vec3" | "vec4" | "abs" | "clamp" | "dot" | "max" | "min" | "sign") => {
                    usize::MAX
                }
                Some("select") => 2,
                _ => return false,
            };
            call.arguments.iter().take(typed).all(|argument| is_abstract(source, argument, seen))
        }
        ExpressionKind::Name(None) | ExpressionKind::Bool | ExpressionKind::String => false,
        _ => expression.operands().all(|operand| is_abstract(source, operand, seen)),
    }
}

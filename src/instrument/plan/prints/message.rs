//! The text of a print, from its strings and specifiers.

use crate::instrument::error::{Problem, Result};
use crate::instrument::plan::payload::Payload;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::token::unquote;
use crate::instrument::syntax::tree::{Expression, ExpressionKind};
use crate::record::{Fragment, Piece, Scalar, Shape, Specifier};

/// Adds `arguments` to the message as `console.log` joins them.
pub fn compose(source: &Source, arguments: &[Expression], always_format: bool, payload: &mut Payload) -> Result<()> {
    let string = |argument: &Expression| {
        matches!(argument.kind, ExpressionKind::String).then(|| unquote(source.text, argument.span)).transpose()
    };
    let add = |argument: &Expression, specifier: Option<Specifier>, payload: &mut Payload| -> Result<()> {
        match string(argument)? {
            Some(text) => payload.text(&specifier.map(|specifier| specifier.pad(&text)).unwrap_or(text)),
            None => payload.pieces.push(Piece::Value(specifier)),
        }
        Ok(())
    };
    let Some((first, rest)) = arguments.split_first() else { return Ok(()) };
    let mut rest = rest.iter().peekable();
    let format = string(first)?.unwrap_or_default();
    let fragments = Fragment::split_for(&format, rest.len());
    let uses_one =
        rest.peek().is_some() && fragments.iter().any(|fragment| matches!(fragment, Fragment::Specifier(..)));
    if uses_one || always_format {
        for fragment in fragments {
            match fragment {
                Fragment::Text(text) => payload.text(text),
                Fragment::Percent => payload.text("%"),
                Fragment::Specifier(specifier, text) => match rest.next() {
                    Some(argument) => add(argument, Some(specifier), payload)?,
                    None => payload.text(text),
                },
            }
        }
    } else {
        add(first, None, payload)?;
    }
    rest.try_for_each(|argument| {
        payload.text(" ");
        add(argument, None, payload)
    })
}

/// Checks that `debugPrintf` has one argument of the right type for each specifier.
///
/// `is_natural` tells the constants from 0 up, which serve as `u32` as well as `i32`.
pub fn check_printf(
    source: &Source,
    arguments: &[Expression],
    shapes: &[Shape],
    is_natural: impl Fn(usize) -> bool,
) -> Result<()> {
    let Some((first, values)) = arguments.split_first() else { return Ok(()) };
    let format = unquote(source.text, first.span)?;
    let specifiers: Vec<_> = (Fragment::split(&format).into_iter())
        .filter_map(|fragment| match fragment {
            Fragment::Specifier(specifier, text) => Some((specifier, text)),
            _ => None,
        })
        .collect();
    if specifiers.len() != values.len() {
        let counts =
            format!("wrong number of values: the format takes {}, and is given {}", specifiers.len(), values.len());
        return Err(Problem::call(first.span, counts).fix("`console.log` takes any number of values"));
    }
    for (index, ((specifier, text), shape)) in specifiers.into_iter().zip(shapes).enumerate() {
        let natural = is_natural(index) && specifier.matches(Scalar::U32);
        if let Some(scalar) = misfit(specifier, shape).filter(|_| !natural) {
            let right = match scalar {
                Scalar::F16 | Scalar::F32 | Scalar::F64 => "%f",
                Scalar::I16 | Scalar::I32 => "%d",
                Scalar::Bool | Scalar::U16 | Scalar::U32 => "%u",
                Scalar::I64 => "%ld",
                Scalar::U64 => "%lu",
            };
            let wrong = Problem::call(values[index].span, format!("`{text}` does not print `{}`", scalar.name()));
            return Err(wrong.fix(format!("use `{right}`")));
        }
    }
    Ok(())
}

/// A scalar in `shape` that the specifier is not for.
fn misfit(specifier: Specifier, shape: &Shape) -> Option<Scalar> {
    match shape {
        Shape::Scalar(scalar) | Shape::Vector { scalar, .. } => (!specifier.matches(*scalar)).then_some(*scalar),
        Shape::Array { element, .. } => misfit(specifier, element),
        Shape::Struct { members, .. } => members.iter().find_map(|member| misfit(specifier, &member.shape)),
        Shape::Tagged => None,
    }
}

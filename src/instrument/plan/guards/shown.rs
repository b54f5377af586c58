//! The values that a hang's record shows.

use naga::TypeInner;

use super::counted::is_from_outside;
use super::state::Part;
use super::survey::{Form, Guard};
use crate::instrument::analysis::function::FunctionAnalysis;
use crate::instrument::syntax::loops::Exits;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{Expression, ExpressionKind, Loop, Statement, StatementKind, UnaryOperator};

const MOST_VALUES: usize = 8;

/// The numbers in a loop's conditions, in its state and in the steps of that, which can be read again after it.
///
/// A guard with no branch reads them whether or not it stopped its loop, so it leaves out what takes an index.
pub fn values(
    facts: &FunctionAnalysis,
    (statement, looped): (&Statement, &Loop),
    guard: &Guard,
    is_crowded: bool,
) -> Vec<Part> {
    let source = facts.analysis.source;
    let (state, variables) = match &guard.form {
        Form::Clamped(counted) | Form::Watched { state: None, counted: Some(counted) } => {
            (&[][..], vec![counted.counter.variable])
        }
        Form::Watched { state: Some(state), .. } => (&state.parts[..], state.variables.clone()),
        Form::Watched { .. } => (&[][..], Vec::new()),
    };
    let mut steps = Vec::new();
    statement.visit(&mut |inner| match &inner.kind {
        StatementKind::Assign { target, value, .. }
            if source.root(target).is_some_and(|root| variables.contains(&root)) =>
        {
            steps.extend(value);
        }
        _ => {}
    });
    let reset: Vec<_> = guard
        .facts
        .to_reset
        .iter()
        .filter(|_| looped.condition.is_none())
        .filter_map(|&root| facts.declaration(root))
        .collect();
    let parts = |expressions: Vec<&Expression>| {
        let mut paths = Vec::new();
        expressions.into_iter().for_each(|expression| find_paths(source, expression, &mut paths));
        paths.retain(|path| {
            is_from_outside(facts, path, looped.body.inside)
                && !(is_crowded && path.any(&mut |part| matches!(part.kind, ExpressionKind::Index { .. })))
                && !path.any(&mut |part| source.root(part).is_some_and(|root| reset.contains(&root)))
        });
        let part = |path: &Expression| {
            let is_pointer = source.pointee(path).is_some();
            let ty = facts.data_type_of(path).filter(|_| !is_pointer)?;
            Some(Part { code: source.copy(path.span), name: Some(source.quote(path.span)), ty, is_global: false })
        };
        paths.into_iter().filter_map(part).collect::<Vec<_>>()
    };
    let conditions = looped.condition.iter().chain(Exits::of(looped).conditions).collect();
    let mut shown: Vec<Part> = Vec::new();
    for part in parts(conditions).into_iter().chain(state.iter().cloned()).chain(parts(steps)) {
        let is_number = matches!(facts.analysis.inner(&part.ty), TypeInner::Scalar(_) | TypeInner::Vector { .. });
        if is_number
            && part.name.is_some()
            && shown.len() < MOST_VALUES
            && shown.iter().all(|other| other.name != part.name)
        {
            shown.push(part);
        }
    }
    shown
}

/// The variables in an expression, with their members and indices, that can be read with no side effect.
fn find_paths<'a>(source: &Source, expression: &'a Expression, found: &mut Vec<&'a Expression>) {
    let only_reads = |call: &Expression| matches!(source.built_in(call), Some("arrayLength" | "atomicLoad"));
    let is_path = match &expression.kind {
        ExpressionKind::Name(_) | ExpressionKind::Index { .. } | ExpressionKind::Member { .. } => {
            expression.first_name().is_some()
        }
        ExpressionKind::Unary { operator, .. } => {
            matches!(operator, UnaryOperator::Dereference | UnaryOperator::AddressOf)
        }
        _ => only_reads(expression),
    };
    if !is_path {
        return expression.operands().for_each(|operand| find_paths(source, operand, found));
    }
    if !expression.any(&mut |part| part.call().is_some() && !only_reads(part)) {
        found.push(expression);
    }
    let path = expression.call().and_then(|call| call.arguments.first()).unwrap_or(expression);
    path.indices().into_iter().for_each(|index| find_paths(source, index, found));
}

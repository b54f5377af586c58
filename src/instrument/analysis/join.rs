//! Finds, for the statements and expressions of one function's text, those of naga's IR.
//!
//! naga keeps the place of most things that it makes, and that is the key.

use naga::{Expression as Ir, Handle, Statement as IrStatement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{self, Value};
use crate::instrument::edits::Edited;
use crate::instrument::span::Span;
use crate::instrument::syntax::constants::is_constant;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{
    BinaryOperator, DeclarationId, Expression, ExpressionKind, Function, NodeId, Statement,
};

/// What naga made of a piece of text.
#[derive(Clone, Copy)]
pub enum Joined<T> {
    Runtime(T),
    /// naga worked it out already, or saw that it never runs.
    Constant,
    /// It runs, and we cannot find it. Whoever needed it must say so.
    Missing,
}

impl<T> Joined<T> {
    /// For a caller that loses nothing but speed or detail if it is missing.
    pub fn runtime(self) -> Option<T> {
        if let Self::Runtime(found) = self { Some(found) } else { None }
    }
}

pub struct Join<'a> {
    source: &'a Source<'a>,
    function: &'a naga::Function,
    values: FxHashMap<Span, Vec<Value>>,
    /// By where they start. A loop goes by its end, since naga starts a `for` after its initialiser.
    statements: FxHashMap<usize, Vec<&'a IrStatement>>,
    pub locals: FxHashMap<DeclarationId, Handle<naga::LocalVariable>>,
    /// The expressions that a constant may cut off, as in `false && a[i] > 0`.
    may_be_dropped: FxHashSet<NodeId>,
}

impl<'a> Join<'a> {
    pub fn new(source: &'a Source<'a>, probed: &Edited, syntax: &Function, function: &'a naga::Function) -> Self {
        let mut values = FxHashMap::<_, Vec<_>>::default();
        for (value, _) in function.expressions.iter() {
            if let Some(place) = probed.origin(function.expressions.get_span(value)) {
                values.entry(place).or_default().push(value);
            }
        }
        let mut statements = FxHashMap::<_, Vec<_>>::default();
        ir::visit(&function.body, &mut |statement, span| match (statement, probed.origin(span)) {
            (IrStatement::Emit(_), _) | (_, None) => {}
            (IrStatement::Loop { .. }, Some(place)) => statements.entry(place.end).or_default().push(statement),
            (_, Some(place)) => statements.entry(place.start).or_default().push(statement),
        });
        let variables = &function.local_variables;
        let named = variables.iter().filter(|(_, local)| local.name.is_some());
        let declared = |local| Some((source.mentions(probed.origin(variables.get_span(local))?).first()?.1, local));
        let locals = named.filter_map(|(local, _)| declared(local)).collect();

        let mut may_be_dropped = FxHashSet::default();
        syntax.body.visit(&mut |statement| {
            statement.expressions().for_each(|expression| {
                expression.visit(&mut |part| {
                    if let ExpressionKind::Binary { operator, left, right, .. } = &part.kind
                        && matches!(operator, BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr)
                        && (may_be_dropped.contains(&left.id) || is_constant(source, left))
                    {
                        may_be_dropped.insert(part.id);
                        right.visit(&mut |dropped| _ = may_be_dropped.insert(dropped.id));
                    }
                });
            });
        });
        Self { source, function, values, statements, locals, may_be_dropped }
    }

    /// What an operator, an index, a member or a call gives. For a path into a variable, that is a pointer.
    pub fn operation(&self, expression: &Expression) -> Joined<Value> {
        let expression = expression.bare();
        let fits = |&value: &Value| match (&expression.kind, &self.function.expressions[value]) {
            (ExpressionKind::Binary { operator, .. }, Ir::Binary { op, .. }) => op == operator,
            (ExpressionKind::Unary { .. }, ir) => matches!(ir, Ir::Unary { .. }),
            (ExpressionKind::Index { .. }, ir) => matches!(ir, Ir::Access { .. } | Ir::AccessIndex { .. }),
            (ExpressionKind::Member { .. }, ir) => matches!(ir, Ir::AccessIndex { .. } | Ir::Swizzle { .. }),
            (ExpressionKind::Call(_), ir) => !matches!(ir, Ir::Literal(_) | Ir::Constant(_)),
            _ => false,
        };
        // Some calls have the place of their name alone.
        let places = [Some(expression.span), expression.call().map(|call| call.name)];
        let found =
            places.into_iter().flatten().filter_map(|place| self.values.get(&place)).flatten().copied().find(fits);
        self.or_else(found, expression)
    }

    /// The statement that a call makes, such as a store to a texture, an atomic or a call of the user's function.
    pub fn call(&self, call: &Expression) -> Joined<&'a IrStatement> {
        let is_call = |statement: &IrStatement| ir::blocks(statement).next().is_none();
        self.or_else(self.statement(call.span.start, is_call), call)
    }

    /// The store that an assignment or a `var` makes, as its pointer and its value.
    pub fn store(&self, assignment: &Statement) -> Joined<(Value, Value)> {
        let is_store = |statement: &IrStatement| matches!(statement, IrStatement::Store { .. });
        // A `&&` inside the value stores too, but it cannot start where the target does.
        match self.statement(assignment.span.start, is_store) {
            Some(&IrStatement::Store { pointer, value }) => Joined::Runtime((pointer, value)),
            _ => Joined::Missing,
        }
    }

    /// The result of the operator in `x += y` and its like.
    pub fn compound(&self, assignment: &Statement) -> Joined<Value> {
        // An assignment to a swizzle is restated, and has its operator but not its store at this place.
        let restated = || {
            self.values
                .get(&assignment.span)?
                .iter()
                .copied()
                .find(|&value| matches!(self.function.expressions[value], Ir::Binary { .. }))
        };
        let stored = self.store(assignment).runtime().map(|(_, value)| value);
        stored.or_else(restated).map_or(Joined::Missing, Joined::Runtime)
    }

    pub fn looped(&self, looped: &Statement) -> Joined<&'a IrStatement> {
        let is_loop = |statement: &IrStatement| matches!(statement, IrStatement::Loop { .. });
        self.statement(looped.span.end, is_loop).map_or(Joined::Missing, Joined::Runtime)
    }

    fn statement(&self, at: usize, fits: impl Fn(&IrStatement) -> bool) -> Option<&'a IrStatement> {
        self.statements.get(&at)?.iter().copied().find(|statement| fits(statement))
    }

    fn or_else<T>(&self, found: Option<T>, expression: &Expression) -> Joined<T> {
        match found {
            Some(found) => Joined::Runtime(found),
            None if self.may_be_dropped.contains(&expression.id) || is_constant(self.source, expression) => {
                Joined::Constant
            }
            None => Joined::Missing,
        }
    }
}

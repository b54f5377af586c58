//! What the text of a loop says about how it ends.

use super::source::Source;
use super::tree::{BinaryOperator, Block, DeclarationId, Expression, ExpressionKind, Loop, Statement, StatementKind};

/// The ways out of a loop's body.
#[derive(Default)]
pub struct Exits<'a> {
    pub breaks: usize,
    /// `return`s and `discard`s.
    pub leaves: usize,
    /// The conditions that lead to any of those.
    pub conditions: Vec<&'a Expression>,
}

impl<'a> Exits<'a> {
    pub fn of(looped: &'a Loop) -> Self {
        let mut exits = Self::default();
        exits.search(&looped.body, true);
        exits
    }

    /// Whether a `break` leaves this block.
    pub fn has_break(block: &'a Block) -> bool {
        let mut exits = Self::default();
        exits.search(block, true);
        exits.breaks > 0
    }

    /// `own` is whether a `break` in `block` ends this loop.
    fn search(&mut self, block: &'a Block, own: bool) {
        for statement in &block.statements {
            let (before, first) = (self.breaks + self.leaves, self.conditions.len());
            match statement.kind {
                StatementKind::Break | StatementKind::BreakIf(_) if own => self.breaks += 1,
                StatementKind::Return(_) | StatementKind::Discard => self.leaves += 1,
                StatementKind::Switch { .. } | StatementKind::Loop(_) => {
                    statement.blocks().for_each(|block| self.search(block, false));
                }
                _ => statement.blocks().for_each(|block| self.search(block, own)),
            }
            if self.breaks + self.leaves > before && !matches!(statement.kind, StatementKind::Return(_)) {
                self.conditions.splice(first..first, statement.expressions());
            }
        }
    }
}

/// A variable that a loop compares with a bound before every trip, and changes by one operator in every trip.
///
/// The text does not show whether anything else changes the variable, the bound or the step.
pub struct Counter<'a> {
    pub variable: DeclarationId,
    /// The comparison, as it is written.
    pub test: &'a Expression,
    /// The loop goes on while `variable comparison bound`.
    pub comparison: BinaryOperator,
    pub bound: &'a Expression,
    pub bound_is_first: bool,
    /// Whether the loop has a way out besides this test.
    pub has_other_exits: bool,
    pub update: &'a Statement,
    pub operator: BinaryOperator,
    /// Missing for `++` and `--`.
    pub step: Option<&'a Expression>,
}

impl<'a> Counter<'a> {
    /// Each variable that looks like the loop's counter.
    pub fn candidates(source: &Source, looped: &'a Loop) -> Vec<Self> {
        let (condition, ends_if_true) = match (&looped.condition, leading_exit(&looped.body)) {
            (Some(condition), _) => (condition.bare(), false),
            (None, Some(condition)) => (condition.bare(), true),
            (None, None) => return Vec::new(),
        };
        let exits = Exits::of(looped);
        let updates = updates(looped);
        let mut candidates = Vec::new();
        for test in parts(condition, if ends_if_true { BinaryOperator::LogicalOr } else { BinaryOperator::LogicalAnd })
        {
            let ExpressionKind::Binary { operator, left, right, .. } = &test.kind else { continue };
            for (variable, bound, bound_is_first) in [(left, right, false), (right, left, true)] {
                let Some(variable) = variable.name().filter(|&name| source.value(name).is_none()) else { continue };
                let Some(comparison) = goes_on_while(*operator, bound_is_first, ends_if_true) else { continue };
                let has_other_exits =
                    test.id != condition.id || exits.breaks + exits.leaves > usize::from(ends_if_true);
                candidates.extend(updates.iter().find_map(|&update| {
                    let (operator, step) = step_of(update, variable)?;
                    Some(Self {
                        variable,
                        test,
                        comparison,
                        bound,
                        bound_is_first,
                        has_other_exits,
                        update,
                        operator,
                        step,
                    })
                }));
            }
        }
        candidates
    }
}

/// The condition of an `if condition { break; }` that a block starts with.
fn leading_exit(block: &Block) -> Option<&Expression> {
    match &block.statements.first()?.kind {
        StatementKind::If { arms, otherwise: None } => match &arms[..] {
            [(condition, Block { statements, .. })] => {
                matches!(statements[..], [Statement { kind: StatementKind::Break, .. }]).then_some(condition)
            }
            _ => None,
        },
        _ => None,
    }
}

/// The conditions that `joint` joins.
fn parts(condition: &Expression, joint: BinaryOperator) -> Vec<&Expression> {
    match &condition.bare().kind {
        ExpressionKind::Binary { operator, left, right, .. } if *operator == joint => {
            let mut all = parts(left, joint);
            all.extend(parts(right, joint));
            all
        }
        _ => vec![condition.bare()],
    }
}

fn goes_on_while(written: BinaryOperator, mirrored: bool, negated: bool) -> Option<BinaryOperator> {
    use BinaryOperator::*;
    let (mirror, negation, both) = match written {
        Less => (Greater, GreaterEqual, LessEqual),
        LessEqual => (GreaterEqual, Greater, Less),
        Greater => (Less, LessEqual, GreaterEqual),
        GreaterEqual => (LessEqual, Less, Greater),
        NotEqual => return (!negated).then_some(NotEqual),
        Equal => return negated.then_some(NotEqual),
        _ => return None,
    };
    Some([[written, negation], [mirror, both]][usize::from(mirrored)][usize::from(negated)])
}

/// The statements that run exactly once in every trip that is followed by another.
fn updates(looped: &Loop) -> Vec<&Statement> {
    fn continues(statement: &Statement) -> bool {
        match statement.kind {
            StatementKind::Continue => true,
            StatementKind::Loop(_) => false,
            _ => statement.blocks().flat_map(|block| &block.statements).any(continues),
        }
    }
    let body = &looped.body.statements;
    let continuing = match body.last().map(|last| &last.kind) {
        Some(StatementKind::Continuing(block)) => &block.statements[..],
        _ => &[],
    };
    looped
        .update()
        .into_iter()
        .chain(body.iter().take_while(|statement| !continues(statement)))
        .chain(continuing)
        .collect()
}

/// The operator and the step of `variable += step`, `variable = variable + step` and their like.
fn step_of(update: &Statement, variable: DeclarationId) -> Option<(BinaryOperator, Option<&Expression>)> {
    let StatementKind::Assign { target, operator, value, .. } = &update.kind else { return None };
    match (operator, value.as_ref().map(|value| &value.bare().kind)) {
        _ if target.name() != Some(variable) => None,
        (Some(operator), _) => Some((*operator, value.as_ref())),
        (None, Some(ExpressionKind::Binary { operator, left, right, .. })) if left.name() == Some(variable) => {
            Some((*operator, Some(right)))
        }
        _ => None,
    }
}

//! What the text of a loop says about how it ends.

use super::Source;
use super::syntax::{Block, Expression, ExpressionKind, Loop, StatementKind};

const MOST_VALUES_SHOWN: usize = 8;

/// The ways out of a loop's body.
#[derive(Default)]
pub struct Exits<'a> {
    pub breaks: bool,
    /// `return` or `discard`.
    pub leaves: bool,
    /// The conditions that lead to one.
    conditions: Vec<&'a Expression>,
}

impl<'a> Exits<'a> {
    pub fn of(source: &Source, looped: &'a Loop) -> Self {
        let mut exits = Self::default();
        exits.search(source, &looped.body, true);
        exits
    }

    /// Says whether `block` has a way out. `own` is whether a `break` in it ends this loop.
    fn search(&mut self, source: &Source, block: &'a Block, own: bool) -> bool {
        let mut any = false;
        for statement in &block.statements {
            let exits = match &statement.kind {
                StatementKind::Leave { keyword, .. } => {
                    let (breaks, leaves) = match &source.text[*keyword] {
                        "continue" => (false, false),
                        "break" => (own, false),
                        _ => (false, true),
                    };
                    self.conditions.extend(statement.expressions().filter(|_| breaks));
                    self.breaks |= breaks;
                    self.leaves |= leaves;
                    breaks || leaves
                }
                StatementKind::Branch { keyword, conditions, blocks } => {
                    let own = own && source.text[*keyword] != *"switch";
                    let exits = blocks.iter().filter(|block| self.search(source, block, own)).count() > 0;
                    self.conditions.extend(conditions.iter().filter(|_| exits));
                    exits
                }
                StatementKind::Loop(inner) => self.search(source, &inner.body, false),
                _ => false,
            };
            any |= exits;
        }
        any
    }
}

/// The variables in a loop's conditions that can be read again after it, with no side effect.
pub fn condition_values<'a>(source: &Source, looped: &'a Loop) -> Vec<&'a Expression> {
    let mut values = Vec::new();
    looped.condition.iter().for_each(|condition| paths(source, condition, &mut values));
    if values.is_empty() {
        let mut declared = Vec::new();
        looped.body.visit(&mut |statement| {
            if let StatementKind::Declare { name, .. } = statement.kind {
                declared.push(&source.text[name]);
            }
        });
        Exits::of(source, looped).conditions.iter().for_each(|condition| paths(source, condition, &mut values));
        values.retain(|value| !value.any(&mut |part| declared.contains(&&source.text[part.span])));
    }
    let mut distinct: Vec<&Expression> = Vec::new();
    for value in values {
        let is_new = distinct.iter().all(|other| source.text[other.span] != source.text[value.span]);
        distinct.extend((is_new && distinct.len() < MOST_VALUES_SHOWN).then_some(value));
    }
    distinct
}

fn paths<'a>(source: &Source, expression: &'a Expression, found: &mut Vec<&'a Expression>) {
    let text = source.text;
    let reads = |callee| matches!(&text[callee], "arrayLength" | "atomicLoad");
    let is_value = match expression.kind {
        ExpressionKind::Name => !matches!(&text[expression.span], "true" | "false"),
        ExpressionKind::Index | ExpressionKind::Member => expression.root().is_some(),
        ExpressionKind::Unary { operator } if text[operator] == *"&" => return indices(source, expression, found),
        ExpressionKind::Unary { operator } => text[operator] == *"*",
        ExpressionKind::Call { callee } => reads(callee),
        _ => false,
    };
    if !is_value {
        return expression.operands.iter().for_each(|operand| paths(source, operand, found));
    }
    if !expression.any(&mut |part| part.callee().is_some_and(|callee| !reads(callee))) {
        found.push(expression);
    }
    indices(source, expression, found);
}

/// The variables in the indices of a path.
fn indices<'a>(source: &Source, path: &'a Expression, found: &mut Vec<&'a Expression>) {
    if let Some((base, rest)) = path.operands.split_first() {
        indices(source, base, found);
        rest.iter().for_each(|index| paths(source, index, found));
    }
}

/// A `for` of the form `for (i = from; i < bound; i += step)`, with any comparison and any step.
pub struct Counter<'a> {
    pub variable: &'a Expression,
    pub from: Option<&'a Expression>,
    /// With the variable on its left.
    pub comparison: &'static str,
    pub bound: &'a Expression,
    /// Whether the comparison is only one of the conditions that `&&` joins.
    pub shared: bool,
    /// The first character of the update's operator.
    pub operator: char,
    /// Missing for `++` and `--`.
    pub step: Option<&'a Expression>,
}

impl<'a> Counter<'a> {
    pub fn of(source: &Source, looped: &'a Loop) -> Option<Self> {
        let text = source.text;
        let header = looped.header.as_ref()?;
        let StatementKind::Assign { target: variable, operator, value } = &header.update.as_ref()?.kind else {
            return None;
        };
        let name = &text[variable.span];
        let is_variable =
            |part: &Expression| part.bare().kind == ExpressionKind::Name && text[part.bare().span] == *name;
        let (operator, step) = match (&text[*operator], value.as_ref().map(Expression::bare)) {
            ("=", Some(Expression { kind: ExpressionKind::Binary { operator }, operands, .. })) => {
                is_variable(&operands[0]).then_some((&text[*operator], Some(&operands[1])))?
            }
            ("=", _) => return None,
            (operator, _) => (operator, value.as_ref()),
        };
        let from = header.init.as_ref().and_then(|init| match &init.kind {
            StatementKind::Declare { name: declared, value, .. } if text[*declared] == *name => value.as_ref(),
            StatementKind::Assign { target, operator, value } if is_variable(target) && text[*operator] == *"=" => {
                value.as_ref()
            }
            _ => None,
        });

        let condition = looped.condition.as_ref()?.bare();
        let mut conjuncts = vec![condition];
        while let Some(conjunct) = conjuncts.pop() {
            let (ExpressionKind::Binary { operator: sign }, [left, right]) = (conjunct.kind, &conjunct.operands[..])
            else {
                continue;
            };
            let signs = [("<", ">"), ("<=", ">="), (">", "<"), (">=", "<="), ("!=", "!=")];
            let (comparison, bound) = match signs.into_iter().find(|signs| signs.0 == &text[sign]) {
                Some((sign, _)) if is_variable(left) => (sign, right),
                Some((_, mirrored)) if is_variable(right) => (mirrored, left),
                _ if text[sign] == *"&&" => {
                    conjuncts.extend([right.bare(), left.bare()]);
                    continue;
                }
                _ => continue,
            };
            let shared = conjunct.span != condition.span;
            return Some(Self { variable, from, comparison, bound, shared, operator: operator.chars().next()?, step });
        }
        None
    }
}

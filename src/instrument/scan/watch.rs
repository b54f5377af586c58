//! Finds the variables that print with no call: `let dbg_name`, and those that `watch` names.

use rustc_hash::FxHashMap;

use super::Source;
use super::syntax::{Expression, ExpressionKind, Function, Statement, StatementKind};
use crate::instrument::span::Span;

/// A variable to print.
#[derive(Clone, Copy)]
pub struct Shown {
    /// A mention of the variable.
    pub name: Span,
    /// What it is called in the message.
    pub label: Span,
}

/// What to print after each statement, by its start. Parameters go by the start of their function.
pub type Showings = FxHashMap<usize, Vec<Shown>>;

pub fn find(source: &Source, watches: &[String]) -> Showings {
    let mut showings = Showings::default();
    for function in &source.outline.functions {
        let mut show = |at: usize, shown: Shown| {
            let all = showings.entry(at).or_default();
            if !all.iter().any(|other| source.text[other.name] == source.text[shown.name]) {
                all.push(shown);
            }
        };
        function.body.visit(&mut |statement| {
            if let StatementKind::Declare { keyword, name, .. } = statement.kind
                && source.text[keyword] == *"let"
                && source.text[name].strip_prefix("dbg_").is_some_and(|label| !label.is_empty())
            {
                show(statement.span.start, Shown { name, label: Span::new(name.start + "dbg_".len(), name.end) });
            }
        });
        let own = watches.iter().filter_map(|watch| watch.strip_prefix(&source.text[function.name])?.strip_prefix('.'));
        for watched in own {
            if let Some(name) = variables(source, function).into_iter().find(|&name| source.text[name] == *watched) {
                changes(source, function, watched, &mut |at| show(at, Shown { name, label: name }));
            }
        }
    }
    showings
}

/// The parameters, `let`s and `var`s of a function.
fn variables(source: &Source, function: &Function) -> Vec<Span> {
    let mut names = function.parameters.clone();
    function.body.visit(&mut |statement| match statement.kind {
        StatementKind::Declare { keyword, name, .. } if source.text[keyword] != *"const" => names.push(name),
        _ => {}
    });
    names
}

/// Visits each place after which `watched` has a new value.
fn changes(source: &Source, function: &Function, watched: &str, show: &mut impl FnMut(usize)) {
    let text = source.text;
    if function.parameters.iter().any(|&name| text[name] == *watched) {
        show(function.span.start);
    }
    // The variable, and the pointers to it.
    let mut names = vec![watched];
    function.body.visit(&mut |statement: &Statement| {
        let rooted = |path: &Expression| path.root().is_some_and(|root| names.contains(&&text[root]));
        let points_to_it = |value: &Expression| match value.bare().kind {
            ExpressionKind::Unary { operator } => text[operator] == *"&" && rooted(value),
            ExpressionKind::Name => text[value.bare().span] != *watched && rooted(value),
            _ => false,
        };
        let lent = statement.expressions().any(|expression| {
            expression.any(&mut |call| {
                call.callee().is_some_and(|callee| source.function(&text[callee]).is_some())
                    && call.operands.iter().any(points_to_it)
            })
        });
        let changed = match &statement.kind {
            StatementKind::Declare { name, value: Some(value), .. } if points_to_it(value) => {
                names.push(&text[*name]);
                false
            }
            StatementKind::Declare { name, .. } => lent || text[*name] == *watched,
            StatementKind::Assign { target, .. } => lent || rooted(target),
            StatementKind::Call(_) => lent,
            _ => false,
        };
        if changed {
            show(statement.span.start);
        }
    });
}

/// Each of `watches` that names no variable, with the names that are near it.
pub fn unmatched(source: &Source, watches: &[String]) -> Vec<(String, Vec<String>)> {
    if watches.is_empty() {
        return Vec::new();
    }
    let mut all: Vec<_> = (source.outline.functions.iter())
        .flat_map(|function| {
            let qualify = |name: Span| format!("{}.{}", &source.text[function.name], &source.text[name]);
            variables(source, function).into_iter().map(qualify)
        })
        .collect();
    all.sort();
    all.dedup();
    let near = |watch: &String| {
        let distance = |name: &String| strsim::damerau_levenshtein(name, watch);
        let same_variable = |name: &String| name.split('.').nth(1) == watch.split('.').nth(1);
        let mut near: Vec<_> =
            all.iter().filter(|name| same_variable(name) || distance(name) <= watch.len() / 2).cloned().collect();
        near.sort_by_cached_key(distance);
        near.truncate(5);
        (watch.clone(), near)
    };
    watches.iter().filter(|watch| all.binary_search(watch).is_err()).map(near).collect()
}

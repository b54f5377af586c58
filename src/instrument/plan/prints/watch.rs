//! The variables that print with no call: `let dbg_name`, and those that `watch` names.

use naga::proc::TypeResolution;
use rustc_hash::FxHashMap;

use super::operand::{Given, Operand, Print};
use super::shared::split_element;
use crate::instrument::analysis::ir::Root;
use crate::instrument::analysis::shapes;
use crate::instrument::error::Result;
use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::payload::{Payload, Place};
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::span::Span;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{DeclarationId, DeclarationKind, Expression, Function, Statement, StatementKind};
use crate::record::{Kind, Level, Piece};

fn is_named(source: &Source, watches: &[String], function: &Function, variable: DeclarationId) -> bool {
    let (function, name) = (source.written_name(function.declaration), source.written_name(variable));
    watches
        .iter()
        .filter_map(|watch| watch.split_once('.'))
        .any(|watch| watch == (function, name) || watch == (function, "*"))
        && !matches!(source[variable].kind, DeclarationKind::Const)
}

/// The part of a variable's name that its message shows, if it prints where it is declared.
pub fn label(source: &Source, watches: &[String], function: &Function, variable: DeclarationId) -> Option<Span> {
    let name = source[variable].name;
    match source.name(variable).strip_prefix("dbg_") {
        Some(label) if !label.is_empty() && matches!(source[variable].kind, DeclarationKind::Let) => {
            Some(Span::new(name.end - label.len(), name.end))
        }
        _ => is_named(source, watches, function, variable).then_some(name),
    }
}

/// A variable to print.
#[derive(Clone)]
struct Shown {
    name: String,
    label: Span,
    ty: TypeResolution,
    given: Given,
}

/// The watched variables of one function that have been declared so far.
#[derive(Default)]
pub struct Watched(FxHashMap<DeclarationId, Shown>);

impl Watched {
    /// Prints the watched parameters.
    pub fn start(planner: &mut Planner) -> Result<Self> {
        let mut watched = Self::default();
        for &variable in &planner.facts.syntax.parameters {
            if let Some(shown) = watched.declare(planner, variable, None)
                && let Some(print) = show(planner, &shown, shown.label)?
            {
                planner.hook(planner.facts.syntax.id, Hook::Before(print + ";"));
            }
        }
        Ok(watched)
    }

    fn declare(&mut self, planner: &Planner, variable: DeclarationId, statement: Option<&Statement>) -> Option<Shown> {
        let Planner { source, facts, options, .. } = planner;
        let label = label(source, &options.watch, facts.syntax, variable)?;
        let (ty, given) = match facts.root(variable).map(|root| (root, facts.contents(root))) {
            Some((Root::Local(_), (ty, _))) => (ty, Given::Reference),
            Some((_, (ty, space))) => (ty, space.map_or(Given::Value, |_| Given::Pointer)),
            None => {
                let value = *facts.answer(statement?).first()?;
                (facts.data_type(value), facts.inner(value).pointer_space().map_or(Given::Value, |_| Given::Pointer))
            }
        };
        let is_data = shapes::shape(planner.analysis.module(), &ty).is_ok_and(|shape| shape.fixed_words().is_some());
        if !is_data && options.watch.contains(&format!("{}.*", source.written_name(facts.syntax.declaration))) {
            return None;
        }
        let shown = Shown { name: source.output_name(variable).to_owned(), label, ty, given };
        if is_named(source, &options.watch, facts.syntax, variable) {
            self.0.insert(variable, shown.clone());
        }
        Some(shown)
    }

    /// Prints each variable that a statement declares or may change.
    pub fn statement(&mut self, planner: &mut Planner, statement: &Statement) -> Result<()> {
        let mut after = Vec::new();
        let mut calls = Vec::new();
        if !self.0.is_empty() {
            statement.expressions().for_each(|expression| expression.visit(&mut |call| calls.push(call)));
        }
        for call in calls {
            for shown in self.lent(planner, call) {
                match &statement.kind {
                    StatementKind::Call(whole) if whole.id == call.id => after.push(shown),
                    _ => show_on_return(planner, &shown, call)?,
                }
            }
        }
        match &statement.kind {
            StatementKind::Declare { declaration, .. } => {
                after.extend(self.declare(planner, *declaration, Some(statement)))
            }
            StatementKind::Assign { target, .. } => after.extend(self.reached_by(planner.source, target)),
            _ => {}
        }
        for shown in after {
            if let Some(print) = show(planner, &shown, statement.span)? {
                planner.hook(statement.id, Hook::After(print));
            }
        }
        Ok(())
    }

    /// The watched variable that a path leads into, and the watched pointer that it goes through.
    fn reached_by(&self, source: &Source, path: &Expression) -> Vec<Shown> {
        let (first, root) = (path.first_name(), source.root(path));
        let variables = [first, root.filter(|_| root != first)].into_iter().flatten();
        variables.filter_map(|variable| self.0.get(&variable)).cloned().collect()
    }

    /// The watched variables that a call may write through its arguments.
    fn lent(&self, planner: &Planner, call: &Expression) -> Vec<Shown> {
        let Some(callee) = planner.analysis.callee(call) else { return Vec::new() };
        let writes = &planner.analysis.effects[callee].writes;
        let written = call.operands().zip(0..).filter(|(_, position)| writes.contains_key(&Root::Parameter(*position)));
        written.flat_map(|(argument, _)| self.reached_by(planner.source, argument)).collect()
    }
}

fn payload(planner: &mut Planner, shown: &Shown, path: &str, ty: &TypeResolution) -> Result<Payload> {
    let mut payload = Payload::default();
    planner.add_value(&mut payload, &Place { path, ty, span: shown.label })?;
    payload.text(&format!("{} = ", &planner.source.text[shown.label]));
    payload.pieces.push(Piece::Value(None));
    Ok(payload)
}

/// The statement that prints a variable.
fn show(planner: &mut Planner, shown: &Shown, place: Span) -> Result<Option<String>> {
    if !planner.prints(Level::Info, place) {
        return Ok(None);
    }
    let operand = Operand::variable(planner, shown.ty.clone(), shown.given);
    let payload = payload(planner, shown, &operand.path(0), &operand.ty)?;
    let print = Print { operands: vec![operand], bounds: String::new(), payload };
    Ok(Some(print.finish(planner, Kind::Log, Level::Info, place)?.0.join(&shown.name)))
}

/// Prints a variable as soon as a call inside an expression returns, by passing the result through a function.
fn show_on_return(planner: &mut Planner, shown: &Shown, call: &Expression) -> Result<()> {
    let is_shown = planner.prints(Level::Info, call.span) && planner.analysis.can_pass(&shown.ty);
    let Some(result) = planner.operation(call).filter(|_| is_shown) else { return Ok(()) };
    let result = planner.facts.ty(result);
    let payload = payload(planner, shown, &parameter(1), &shown.ty)?;
    let (number, record) = planner.record(Kind::Log, Level::Info, call.span, payload)?;
    let name = format!("_dbg_log{number}");
    planner.define_function(
        &name,
        &[result.clone(), shown.ty.clone()],
        Some(result),
        &format!("{record} return _dbg_a0;"),
    );
    let star = if shown.given == Given::Pointer { "*" } else { "" };
    planner.hook(call.id, Hook::Around(format!("{name}("), format!(", {star}{})", shown.name)));
    Ok(())
}

/// Each of `watches` that names no variable, with the names that are near it.
pub fn unmatched(source: &Source, watches: &[String]) -> Vec<(String, Vec<String>)> {
    if watches.is_empty() {
        return Vec::new();
    }
    let (mut all, mut whole_functions) = (Vec::new(), Vec::new());
    for function in &source.tree.functions {
        whole_functions.push(format!("{}.*", source.written_name(function.declaration)));
        for &(mention, id) in source.mentions(function.span) {
            use DeclarationKind::*;
            let is_global = matches!(source[id].kind, GlobalVar);
            all.extend(is_global.then(|| source.written_name(id).to_owned()));
            if is_global || mention == source[id].name && matches!(source[id].kind, Parameter(_) | Let | Var) {
                all.push(format!("{}.{}", source.written_name(function.declaration), source.written_name(id)));
            }
        }
    }
    all.sort();
    all.dedup();
    let near = |watch: &String| {
        let distance = |name: &String| strsim::damerau_levenshtein(name, watch);
        let same_variable = |name: &String| name.rsplit('.').next() == watch.rsplit('.').next();
        let mut near: Vec<_> =
            all.iter().filter(|name| same_variable(name) || distance(name) <= watch.len() / 2).cloned().collect();
        near.sort_by_cached_key(distance);
        near.truncate(5);
        (watch.clone(), near)
    };
    let is_known =
        |watch: &String| whole_functions.contains(watch) || all.iter().any(|name| name == split_element(watch).0);
    watches.iter().filter(|watch| !is_known(watch)).map(near).collect()
}

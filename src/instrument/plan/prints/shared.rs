//! `watch` on a variable of the module: each write, from any invocation, as steps would tell it.

use crate::instrument::error::Result;
use crate::instrument::plan::finding::{scalars, words};
use crate::instrument::plan::planner::Planner;
use crate::instrument::plan::writes::{Message, Part, Write};
use crate::instrument::syntax::calls::DebugCall;
use crate::instrument::syntax::tree::{Expression, StatementKind};
use crate::record::{Kind, Level, Shape};

/// The variable that a watch names, and the one element of it that is wanted, as in `bins[3]`.
pub fn split_element(watch: &str) -> (&str, Option<u32>) {
    let parts = watch.strip_suffix(']').and_then(|open| open.split_once('['));
    parts.and_then(|(name, index)| Some((name, Some(index.parse().ok()?)))).unwrap_or((watch, None))
}

/// The elements that are watched of the variable of the module that a path leads into. `None` stands for all.
fn watched(planner: &Planner, path: &Expression) -> Vec<Option<u32>> {
    let Some(variable) = planner.source.root(path).filter(|&id| planner.analysis.global(id).is_some()) else {
        return Vec::new();
    };
    let name = planner.source.written_name(variable);
    let here = Some((planner.source.written_name(planner.facts.syntax.declaration), name));
    let watches = planner.options.watch.iter().map(|watch| split_element(watch));
    watches.filter(|(watch, _)| *watch == name || watch.split_once('.') == here).map(|(_, element)| element).collect()
}

pub fn plan(planner: &mut Planner) -> Result<()> {
    if planner.options.watch.is_empty() {
        return Ok(());
    }
    for statement in planner.statements() {
        let mut calls = Vec::new();
        let own = DebugCall::recognise(planner.source, statement)?.map(|call| call.operands());
        for expression in own.unwrap_or_else(|| statement.expressions().collect()) {
            expression
                .visit(&mut |call| calls.extend(planner.atomic_pointer(call).map(|pointer| (Some(call), pointer))));
        }
        if let StatementKind::Assign { target, .. } = &statement.kind {
            calls.push((None, target));
        }
        for (call, path) in calls {
            let elements = watched(planner, path);
            if elements.is_empty() || !planner.prints(Level::Info, statement.span) {
                continue;
            }
            let write = match call {
                Some(call) => planner.atomic(statement, call),
                None => planner.assignment(statement),
            };
            write.map_or(Ok(()), |write| show(planner, write, &elements))?;
        }
    }
    Ok(())
}

fn show(planner: &mut Planner, write: Write, elements: &[Option<u32>]) -> Result<()> {
    let test = |element: &Option<u32>| match (element, write.target.parts.first()) {
        (Some(element), Some(Part::Index(index, _))) => Some(format!("({index} == {element}u)")),
        (Some(element), Some(Part::Fixed(index, _))) if index != element => None,
        _ => Some("true".to_owned()),
    };
    let tests: Vec<_> = elements.iter().filter_map(test).collect();
    if tests.is_empty() {
        return Ok(());
    }
    let Message { mut payload, values } = planner.describe(&write);
    for (shape, path) in payload.shapes.clone().iter().zip(&values) {
        put(&mut payload.code, shape, path, 0);
    }
    let (_, record) = planner.record(Kind::Log, Level::Info, write.place, payload)?;

    planner.at(write.moment, &format!("if {} {{ {record} }} ", tests.join(" | ")));
    Ok(())
}

fn put(code: &mut String, shape: &Shape, path: &str, depth: usize) {
    match shape {
        Shape::Struct { members, .. } => {
            members.iter().for_each(|member| put(code, &member.shape, &format!("{path}.{}", member.name), depth));
        }
        Shape::Array { element, len: Some(len), .. } => {
            let at = format!("_dbg_i{depth}");
            *code += &format!("for (var {at} = 0u; {at} < {len}u; {at}++) {{ ");
            put(code, element, &format!("{path}[{at}]"), depth + 1);
            *code += "} ";
        }
        _ => {
            let words = scalars(shape, path).into_iter().flat_map(|(scalar, path)| words(scalar, &path));
            words.for_each(|word| *code += &format!("_dbg_put_u32({word}); "));
        }
    }
}

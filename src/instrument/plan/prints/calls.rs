//! The debug calls.

use std::fmt::Write;

use super::message;
use super::operand::{self, Argument, Print};
use crate::instrument::error::Result;
use crate::instrument::plan::hook::Hook;
use crate::instrument::plan::payload::Place;
use crate::instrument::plan::planner::{Planner, parameter};
use crate::instrument::syntax::calls::{DebugCall, INTEGERS, Spelling};
use crate::instrument::syntax::tree::{ExpressionKind, Statement};
use crate::record::{Kind, Level, Piece, Scalar, Shape};

/// If the function is not `live`, it may not write to the log, and a call only evaluates its arguments.
pub fn plan(planner: &mut Planner, statement: &Statement, live: bool) -> Result<()> {
    let Some(call) = DebugCall::recognise(planner.source, statement)? else { return Ok(()) };
    let arguments: Vec<_> = call.operands().into_iter().zip(planner.facts.answer(statement).iter().copied()).collect();
    let prints = |level| planner.prints(level, call.span);
    let (joints, is_block) = match call.spelling {
        _ if !live => evaluate_only(planner, &arguments)?,
        Spelling::Init => {
            let (scalar, _) = operand::take_scalar(planner, arguments[0], INTEGERS)?;
            (vec![format!("_dbg_init_{}(", scalar.name()), ")".into()], false)
        }
        Spelling::Enable => {
            operand::take_scalar(planner, arguments[0], &[Scalar::Bool])?;
            planner.plan.enables = true;
            (vec!["_dbg_enable(".into(), ")".into()], false)
        }
        Spelling::Assert => {
            console(planner, &call, &arguments)?.finish(planner, Kind::Assert, Level::Error, call.span)?
        }
        Spelling::Console(level) if prints(level) => {
            console(planner, &call, &arguments)?.finish(planner, Kind::Log, level, call.span)?
        }
        Spelling::Printf if prints(Level::Info) => {
            console(planner, &call, &arguments)?.finish(planner, Kind::Log, Level::Info, call.span)?
        }
        Spelling::Typed { scalar, marked } if prints(Level::Info) => {
            typed(planner, &call, &arguments, scalar, marked)?.finish(planner, Kind::Log, Level::Info, call.span)?
        }
        _ => evaluate_only(planner, &arguments)?,
    };
    planner.hook(statement.id, Hook::Respell { joints, is_block });
    for comparison in call.open_comparisons(planner.source) {
        planner.hook(comparison.id, Hook::Around("(".into(), ")".into()));
    }
    Ok(())
}

fn evaluate_only(planner: &Planner, arguments: &[Argument]) -> Result<(Vec<String>, bool)> {
    let operands =
        arguments.iter().map(|&argument| operand::take(planner, argument, false, &[])).collect::<Result<Vec<_>>>()?;
    let (open, close) = match operands.len() {
        0 => ("{", "}"),
        1 => ("", ""),
        _ => ("{ ", "; }"),
    };
    Ok((operand::joints(&operands, open, |_| "_ = ".into(), "; ", close), operands.len() != 1))
}

fn console(planner: &mut Planner, call: &DebugCall, arguments: &[Argument]) -> Result<Print> {
    let source = planner.source;
    let mut print = Print::default();
    let mut shown = call.arguments;
    if let (Spelling::Assert, [condition, rest @ ..]) = (call.spelling, shown) {
        print.operands.push(operand::take_scalar(planner, arguments[0], &[Scalar::Bool])?.1);
        print.payload.text(&source.quote(condition.span));
        print.payload.text(if rest.is_empty() { "" } else { ": " });
        shown = rest;
    }
    for argument in shown.iter().filter(|argument| !matches!(argument.kind, ExpressionKind::String)) {
        let position = print.operands.len();
        let sliced = matches!(argument.kind, ExpressionKind::Slice { .. });
        let operand = operand::take(planner, arguments[position], sliced, &arguments[position + 1..])?;
        let (path, ty) = (operand.path(position), operand.ty.clone());
        let place = Place { path: &path, ty: &ty, span: argument.span };
        print.operands.push(operand);
        let ExpressionKind::Slice { low, high, .. } = &argument.kind else {
            planner.add_value(&mut print.payload, &place)?;
            continue;
        };
        let len = planner.length(&path, &ty).unwrap_or_default();
        let mut ends = ["0u".to_owned(), len.clone()];
        for (side, _) in [low, high].into_iter().enumerate().filter(|(_, bound)| bound.is_some()) {
            let position = print.operands.len();
            let (scalar, operand) = operand::take_scalar(planner, arguments[position], INTEGERS)?;
            let (bound, given) = (format!("_dbg_b{position}"), parameter(position));
            _ = write!(print.bounds, "let {bound} = _dbg_clamp_{}({given}, {}, {len}); ", scalar.name(), ends[0]);
            ends[side] = bound;
            print.operands.push(operand);
        }
        planner.add_slice(&mut print.payload, &place, &ends[0], &ends[1])?;
    }
    let is_printf = call.spelling == Spelling::Printf;
    if is_printf {
        let is_natural =
            |position: usize| planner.facts.integer(arguments[position].1).is_some_and(|number| number >= 0);
        message::check_printf(source, shown, &print.payload.shapes, is_natural)?;
    }
    message::compose(source, shown, is_printf, &mut print.payload)?;
    Ok(print)
}

/// `dbg_u32` and its like.
fn typed(
    planner: &mut Planner,
    call: &DebugCall,
    arguments: &[Argument],
    scalar: Option<Scalar>,
    marked: bool,
) -> Result<Print> {
    let mut print = Print::default();
    let name = planner.source.quote(call.arguments[usize::from(marked)].span);
    for (position, (&argument, (_, wanted))) in arguments.iter().zip(call.spelling.parameters()).enumerate() {
        let (scalar, operand) = operand::take_scalar(planner, argument, wanted)?;
        print.payload.put(scalar, &operand.path(position));
        if marked && position == 0 {
            print.payload.mark = Some(scalar);
        }
        print.operands.push(operand);
    }
    match (marked, planner.facts.integer(arguments[0].1).zip(call.comment(planner.source))) {
        (false, _) => print.payload.text(&name),
        (true, None) => print.payload.pieces.push(Piece::Mark),
        // Where two comments name one mark, each call keeps its own, and the others get the first.
        (true, Some((mark, comment))) => {
            print.payload.text(&comment);
            planner.plan.marks.entry(mark).or_insert(comment);
        }
    }
    print.payload.text(" = ");
    print.payload.pieces.push(Piece::Value(None));
    print.payload.note(scalar.map_or(Shape::Tagged, Shape::Scalar), name);
    Ok(print)
}

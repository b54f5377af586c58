//! Lowers our calls, and the variables that print with no call.

use std::fmt::Write;

use super::arguments::Operand;
use super::body::Body;
use super::message;
use super::payload::{Payload, Place};
use crate::instrument::error::Result;
use crate::instrument::probe::Topic;
use crate::instrument::probe::facts::Value;
use crate::instrument::scan::calls::{Call, Spelling};
use crate::instrument::scan::syntax::{Expression, ExpressionKind};
use crate::instrument::span::Span;
use crate::record::{Kind, Level, Piece, Scalar, Shape};

const INTEGERS: &[Scalar] = &[Scalar::U32, Scalar::I32];

/// A print or an assert, while it is put together.
#[derive(Default)]
struct Print {
    operands: Vec<Operand>,
    /// Statements that clamp the bounds of its slices.
    bounds: String,
    payload: Payload,
}

/// The text before each operand and after the last, and whether they make a block.
type Joints = (Vec<String>, bool);

fn join(operands: &[Operand], open: &str, lead: impl Fn(usize) -> String, comma: &str, close: &str) -> Vec<String> {
    let mut joints = vec![open.to_owned()];
    for (index, Operand { around: (before, after), .. }) in operands.iter().enumerate() {
        joints[index] += &format!("{}{}{before}", if index > 0 { comma } else { "" }, lead(index));
        joints.push((*after).to_owned());
    }
    joints[operands.len()] += close;
    joints
}

impl<'a> Body<'_, 'a> {
    /// Says whether the call has become a block.
    pub fn our_call(&mut self, call: &Call<'a>) -> Result<bool> {
        let values = self.facts.answer(Topic::Call, call.span.start);
        let operands: Vec<_> = call.operands().collect();
        // In the probe, an override that only a call of ours uses would pass for unused.
        self.module.lowered.needs_second_look |= !self.module.probe.module.overrides.is_empty();
        let level = match call.spelling {
            Spelling::Console(level) => Some(level),
            Spelling::Printf | Spelling::Typed { .. } => Some(Level::Info),
            Spelling::Assert | Spelling::Init | Spelling::Enable => None,
        };
        let is_on = level.is_none_or(|level| self.would_print(level));
        let (joints, is_block) = match call.spelling {
            _ if !self.live || !is_on => {
                if is_on && !self.module.options.off && !matches!(call.spelling, Spelling::Init | Spelling::Enable) {
                    self.module.lowered.muted.push(call.span);
                }
                self.evaluate_only(&operands, values)?
            }
            Spelling::Init => {
                let (scalar, _) = self.scalar_operand(values[0], operands[0].span, INTEGERS)?;
                (vec![format!("$init_{}(", scalar.name()), ")".into()], false)
            }
            Spelling::Enable => {
                self.scalar_operand(values[0], operands[0].span, &[Scalar::Bool])?;
                self.duties.enables = true;
                (vec!["$enable(".into(), ")".into()], false)
            }
            Spelling::Typed { scalar, marked } => {
                let print = self.typed(call, values, scalar, marked)?;
                self.emit(Kind::Log, Level::Info, call.span, print)?
            }
            Spelling::Console(_) | Spelling::Printf | Spelling::Assert => {
                let print = self.console(call, &operands, values)?;
                self.emit(level.map_or(Kind::Assert, |_| Kind::Log), level.unwrap_or(Level::Error), call.span, print)?
            }
        };
        call.respell(joints, &mut self.edits);
        call.protect_comparisons(self.module.source, &mut self.edits);
        operands.into_iter().try_for_each(|operand| self.expression(operand))?;
        Ok(is_block)
    }

    fn would_print(&self, level: Level) -> bool {
        self.module.level.is_some_and(|lowest| level >= lowest)
    }

    fn evaluate_only(&mut self, operands: &[&Expression], values: &[Value]) -> Result<Joints> {
        let held = operands.iter().zip(values).map(|(operand, &value)| self.operand(value, operand.span, false, &[]));
        let held = held.collect::<Result<Vec<_>>>()?;
        let (open, close) = match held.len() {
            0 => ("{", "}"),
            1 => ("", ""),
            _ => ("{ ", "; }"),
        };
        Ok((join(&held, open, |_| "_ = ".into(), "; ", close), held.len() != 1))
    }

    fn console(&mut self, call: &Call<'a>, operands: &[&Expression], values: &[Value]) -> Result<Print> {
        let source = self.module.source;
        let mut print = Print::default();
        let mut arguments = call.arguments;
        if let (Spelling::Assert, [condition, rest @ ..]) = (call.spelling, arguments) {
            print.operands.push(self.scalar_operand(values[0], condition.span, &[Scalar::Bool])?.1);
            print.payload.text(&source.quote(condition.span));
            print.payload.text(if rest.is_empty() { "" } else { ": " });
            arguments = rest;
        }
        for argument in arguments.iter().filter(|argument| argument.kind != ExpressionKind::String) {
            let index = print.operands.len();
            let sliced = matches!(argument.kind, ExpressionKind::Slice { .. });
            let operand = self.operand(values[index], operands[index].span, sliced, &operands[index + 1..])?;
            let (path, ty) = (operand.path(index), operand.ty.clone());
            let place = Place { path: &path, ty: &ty, span: argument.span };
            print.operands.push(operand);
            let ExpressionKind::Slice { low, high } = argument.kind else {
                self.module.add_value(&mut print.payload, &place)?;
                continue;
            };
            let len = self.module.length(&path, &ty).unwrap_or_default();
            let mut ends = ["0u".to_owned(), len.clone()];
            for side in [low.then_some(0), high.then_some(1)].into_iter().flatten() {
                let index = print.operands.len();
                let (scalar, _) = self.scalar_operand(values[index], operands[index].span, INTEGERS)?;
                _ = write!(print.bounds, "let $b{index} = $clamp_{}($a{index}, {}, {len}); ", scalar.name(), ends[0]);
                ends[side] = format!("$b{index}");
                print.operands.push(Operand::plain(self.facts.ty(values[index]).clone()));
            }
            self.module.add_slice(&mut print.payload, &place, &ends[0], &ends[1])?;
        }
        let is_printf = call.spelling == Spelling::Printf;
        if is_printf {
            let is_natural = |index: usize| self.facts.integer(values[index]).is_some_and(|number| number >= 0);
            message::check_printf(source, arguments, &print.payload.shapes, is_natural)?;
        }
        message::compose(source, arguments, is_printf, &mut print.payload)?;
        Ok(print)
    }

    /// `dbg_u32` and its like.
    fn typed(&mut self, call: &Call, values: &[Value], scalar: Option<Scalar>, marked: bool) -> Result<Print> {
        let source = self.module.source;
        let mut print = Print::default();
        let first = usize::from(marked);
        let name = source.quote(call.arguments[first].span);
        for (index, (argument, &value)) in call.arguments.iter().zip(values).enumerate() {
            let wanted = match &scalar {
                Some(scalar) if index == first => std::slice::from_ref(scalar),
                _ => INTEGERS,
            };
            let (scalar, operand) = self.scalar_operand(value, argument.span, wanted)?;
            print.payload.put(scalar, &operand.path(index));
            print.payload.mark = print.payload.mark.or((index < first).then_some(scalar));
            print.operands.push(operand);
        }
        match (marked, self.facts.integer(values[0]).zip(call.comment(source))) {
            (false, _) => print.payload.text(&name),
            (true, None) => print.payload.pieces.push(Piece::Mark),
            // Where two comments name one mark, each call keeps its own, and the others get the first.
            (true, Some((mark, comment))) => {
                print.payload.text(&comment);
                self.module.lowered.marks.entry(mark).or_insert(comment);
            }
        }
        print.payload.text(" = ");
        print.payload.pieces.push(Piece::Value(None));
        print.payload.note(scalar.map_or(Shape::Tagged, Shape::Scalar), name);
        Ok(print)
    }

    /// The statements that print the variables to show after the statement that starts at `at`.
    pub fn show(&mut self, at: usize) -> Result<Vec<String>> {
        let mut statements = Vec::new();
        let Some(all) = self.module.showings.get(&at).filter(|_| self.would_print(Level::Info)) else {
            return Ok(statements);
        };
        for (shown, &value) in all.iter().zip(self.facts.answer(Topic::Shown, at)) {
            // A parameter is reported at its own line.
            let span = if at == self.syntax.span.start { shown.name } else { Span::at(at) };
            if !self.live {
                self.module.lowered.muted.push(span);
                continue;
            }
            let operand = self.operand(value, shown.name, false, &[])?;
            let mut print = Print::default();
            self.module
                .add_value(&mut print.payload, &Place { path: &operand.path(0), ty: &operand.ty, span: shown.label })?;
            print.payload.text(&format!("{} = ", self.text(shown.label)));
            print.payload.pieces.push(Piece::Value(None));
            print.operands.push(operand);
            let (joints, _) = self.emit(Kind::Log, Level::Info, span, print)?;
            statements.push(joints.join(&self.module.source.copy(shown.name)));
        }
        Ok(statements)
    }

    /// Makes the site. Its code goes in a function where it can, and otherwise in place.
    fn emit(&mut self, kind: Kind, level: Level, span: Span, print: Print) -> Result<Joints> {
        let Print { operands, bounds, payload } = print;
        let (number, mut code) = self.site(kind, level, span, payload)?;
        code.insert_str(0, &bounds);
        if kind == Kind::Assert {
            code = format!("if !$a0 {{ {code} }}");
        }
        if operands.iter().any(|operand| operand.borrowed || !self.module.can_pass(&operand.ty)) {
            return Ok((
                join(&operands, "{ ", |index| format!("let $a{index} = "), "; ", &format!("; {code} }}")),
                true,
            ));
        }
        let name = format!("${kind}{number}");
        self.module.declare_function(&name, operands.iter().map(|operand| &operand.ty), None, &code);
        Ok((join(&operands, &format!("{name}("), |_| String::new(), ", ", ")"), false))
    }
}

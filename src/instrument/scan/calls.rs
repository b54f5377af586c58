//! Recognises the calls that are ours.

use super::Source;
use super::syntax::{Expression, ExpressionKind};
use super::token::{self, Token, TokenKind};
use crate::instrument::edits::Edits;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::span::Span;
use crate::record::{Level, Scalar};

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Console(Level),
    Assert,
    Printf,
    /// `dbg_u32` and its like. `dbg_32` has no type: its last argument gives one.
    Typed {
        scalar: Option<Scalar>,
        marked: bool,
    },
    Init,
    Enable,
}

/// One of our calls.
pub struct Call<'a> {
    pub spelling: Spelling,
    pub span: Span,
    pub arguments: &'a [Expression],
}

fn plain_spelling(name: &str) -> Option<Spelling> {
    let Some(typed) = name.strip_prefix("dbg_") else {
        return (name == "enable_log").then_some(Spelling::Enable);
    };
    let unmarked = typed.strip_suffix('m');
    let scalar = match unmarked.unwrap_or(typed) {
        "u32" => Some(Scalar::U32),
        "i32" => Some(Scalar::I32),
        "f32" => Some(Scalar::F32),
        "32" => None,
        _ => return (typed == "init").then_some(Spelling::Init),
    };
    Some(Spelling::Typed { scalar, marked: unmarked.is_some() })
}

/// Whether only we can compile these tokens.
pub fn needs_rewriting(text: &str, tokens: &[Token]) -> bool {
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span]);
    let declared = |name: &str| (1..tokens.len()).any(|index| word(index - 1) == "fn" && word(index) == name);
    let mut called = Vec::new();
    (0..tokens.len()).any(|index| {
        let name = word(index);
        let new_call = word(index + 1) == "(" && plain_spelling(name).is_some() && !called.contains(&name);
        called.extend(new_call.then_some(name));
        tokens[index].kind == TokenKind::String
            || (name == "console" && word(index + 1) == "." && word(index + 3) == "(")
            || (new_call && !declared(name))
    })
}

impl<'a> Call<'a> {
    /// The call that a statement consists of, if it is ours.
    pub fn recognise(source: &Source, call: &'a Expression) -> Result<Option<Self>> {
        let Some(callee) = call.callee() else { return Ok(None) };
        let name = &source.text[callee];
        let spelling = match name.rsplit_once('.') {
            Some((_, method)) => match method.trim() {
                "log" | "info" => Spelling::Console(Level::Info),
                "debug" => Spelling::Console(Level::Debug),
                "warn" => Spelling::Console(Level::Warn),
                "error" => Spelling::Console(Level::Error),
                "assert" => Spelling::Assert,
                _ => {
                    let unknown = Problem::call(callee, format!("there is no `{}`", source.quote(callee)));
                    return Err(unknown.fix("`console` has log, debug, info, warn, error and assert"));
                }
            },
            None if name == "debugPrintf" && source.function(name).is_none() => {
                if !source.enables("wgpu_debug_printf") {
                    let off = Problem::call(callee, "`debugPrintf` is not enabled");
                    return Err(
                        off.fix("put `enable wgpu_debug_printf;` at the top of the file, or call `console.log`")
                    );
                }
                Spelling::Printf
            }
            None => match plain_spelling(name) {
                Some(spelling) if source.function(name).is_none_or(|function| function.is_stub()) => spelling,
                _ => return Ok(None),
            },
        };
        let call = Self { spelling, span: call.span, arguments: &call.operands };
        call.check_arguments(&source.quote(callee))?;
        Ok(Some(call))
    }

    fn check_arguments(&self, name: &str) -> Result<()> {
        if self.arguments.len() > limits::ARGUMENTS {
            return Err(Problem::limit(self.span, "arguments", limits::ARGUMENTS));
        }
        let is_value =
            |argument: &Expression| !matches!(argument.kind, ExpressionKind::String | ExpressionKind::Slice { .. });
        let values = |count: usize| self.arguments.len() == count && self.arguments.iter().all(is_value);
        let (fits, usage) = match self.spelling {
            Spelling::Console(_) => (true, ""),
            Spelling::Assert => (self.arguments.first().is_some_and(is_value), "condition, ..."),
            Spelling::Printf => {
                let formatted = |(format, rest): (&Expression, &[Expression])| {
                    format.kind == ExpressionKind::String && rest.iter().all(is_value)
                };
                (self.arguments.split_first().is_some_and(formatted), "\"format\", value, ...")
            }
            Spelling::Typed { scalar: Some(_), marked: false } => (values(1), "value"),
            Spelling::Typed { scalar: Some(_), marked: true } => (values(2), "mark, value"),
            Spelling::Typed { scalar: None, marked: false } => (values(2), "bits, type"),
            Spelling::Typed { scalar: None, marked: true } => (values(3), "mark, bits, type"),
            Spelling::Init => (values(1), "unit"),
            Spelling::Enable => (values(1), "condition"),
        };
        let wrong = || Problem::call(self.span, format!("wrong arguments for `{name}`"));
        if fits { Ok(()) } else { Err(wrong().fix(format!("call it as `{name}({usage})`"))) }
    }

    /// What the GPU evaluates, in order: each argument but the strings, and each part of a slice.
    pub fn operands(&self) -> impl Iterator<Item = &'a Expression> + use<'a> {
        self.arguments.iter().flat_map(|argument| match argument.kind {
            ExpressionKind::String => &[],
            ExpressionKind::Slice { .. } => &argument.operands[..],
            _ => std::slice::from_ref(argument),
        })
    }

    /// Replaces all of the call but its operands. `joints` has the text before each, and after the last.
    pub fn respell(&self, joints: impl IntoIterator<Item = String>, edits: &mut Edits) {
        let ends = [self.span.start].into_iter().chain(self.operands().map(|operand| operand.span.end));
        let starts = self.operands().map(|operand| operand.span.start).chain([self.span.end]);
        for ((end, start), joint) in ends.zip(starts).zip(joints) {
            edits.replace(Span::new(end, start), joint);
        }
    }

    /// Puts each `a < b` in parentheses where WGSL could take it, with a later `>`, for a template list.
    pub fn protect_comparisons(&self, source: &Source, edits: &mut Edits) {
        for operand in self.operands() {
            operand.any(&mut |inner| {
                if let ExpressionKind::Binary { operator } = inner.kind
                    && source.text[operator] == *"<"
                    && source.text[inner.span.end..self.span.end].contains('>')
                {
                    edits.wrap(inner.span, "(");
                }
                false
            });
        }
    }

    /// The name in a comment straight after the call.
    pub fn comment(&self, source: &Source) -> Option<String> {
        let rest = source.text[self.span.end..].trim_start_matches([' ', '\t', ';']);
        let comment = &rest[..token::comment_len(rest)?];
        let name =
            comment.strip_prefix("/*").map_or(comment.trim_start_matches('/'), |inner| &inner[..inner.len() - 2]);
        Some(name.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|name| !name.is_empty())
    }
}

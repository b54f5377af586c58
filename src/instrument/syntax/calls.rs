//! Recognises the debug calls: `console.log`, `dbg_u32` and the rest.

use super::source::Source;
use super::token::{self, Lexed, Token, TokenKind};
use super::tree::{BinaryOperator, DeclarationId, Expression, ExpressionKind, Function, Statement, StatementKind};
use crate::instrument::edits::Edits;
use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::span::Span;
use crate::record::{Level, Scalar};

pub const INTEGERS: &[Scalar] = &[Scalar::U32, Scalar::I32];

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

impl Spelling {
    /// The spelling of a call that is also plain WGSL.
    fn of_function(name: &str) -> Option<Self> {
        let Some(typed) = name.strip_prefix("dbg_") else {
            return (name == "enable_log").then_some(Self::Enable);
        };
        let unmarked = typed.strip_suffix('m');
        let scalar = match unmarked.unwrap_or(typed) {
            "u32" => Some(Scalar::U32),
            "i32" => Some(Scalar::I32),
            "f32" => Some(Scalar::F32),
            "32" => None,
            _ => return (typed == "init").then_some(Self::Init),
        };
        Some(Self::Typed { scalar, marked: unmarked.is_some() })
    }

    /// The name of each parameter and the types that it takes, for a spelling with a fixed list.
    pub fn parameters(self) -> Vec<(&'static str, &'static [Scalar])> {
        match self {
            Self::Console(_) | Self::Assert | Self::Printf => Vec::new(),
            Self::Init => vec![("unit", INTEGERS)],
            Self::Enable => vec![("condition", &[Scalar::Bool])],
            Self::Typed { scalar, marked } => {
                let values: &[(_, &[_])] = match scalar {
                    Some(Scalar::U32) => &[("value", &[Scalar::U32])],
                    Some(Scalar::I32) => &[("value", &[Scalar::I32])],
                    Some(_) => &[("value", &[Scalar::F32])],
                    None => &[("bits", INTEGERS), ("type", INTEGERS)],
                };
                marked.then_some(("mark", INTEGERS)).iter().chain(values).copied().collect()
            }
        }
    }

    /// Whether a function of this spelling's name only lets the module compile without us. Any other is the user's own.
    fn has_stub(self, source: &Source, function: &Function) -> bool {
        let wanted = self.parameters();
        let fits = |(&parameter, (_, scalars)): (&DeclarationId, &(_, &[Scalar]))| {
            let name = source[parameter].ty.as_ref().map(|ty| source.unalias(ty).0);
            scalars.iter().any(|scalar| name == Some(scalar.name()))
        };
        !function.returns
            && function.body.statements.is_empty()
            && function.parameters.len() == wanted.len()
            && function.parameters.iter().zip(&wanted).all(fits)
    }
}

/// A statement that calls the debugger.
pub struct DebugCall<'a> {
    pub spelling: Spelling,
    pub span: Span,
    pub arguments: &'a [Expression],
}

impl<'a> DebugCall<'a> {
    pub fn recognise(source: &Source, statement: &'a Statement) -> Result<Option<Self>> {
        let StatementKind::Call(Expression { kind: ExpressionKind::Call(call), span, .. }) = &statement.kind else {
            return Ok(None);
        };
        let name = &source.text[call.name];
        let spelling = match (name.rsplit_once('.'), call.declaration) {
            (Some((_, method)), _) => match method.trim() {
                "log" | "info" => Spelling::Console(Level::Info),
                "debug" => Spelling::Console(Level::Debug),
                "warn" => Spelling::Console(Level::Warn),
                "error" => Spelling::Console(Level::Error),
                "assert" => Spelling::Assert,
                _ => {
                    let unknown = Problem::call(call.name, format!("there is no `{}`", source.quote(call.name)));
                    return Err(unknown.fix("`console` has log, debug, info, warn, error and assert"));
                }
            },
            (None, None) if name == "debugPrintf" && !source.enables("wgpu_debug_printf") => {
                let off = Problem::call(call.name, "`debugPrintf` is not enabled");
                return Err(off.fix("put `enable wgpu_debug_printf;` at the top of the file, or call `console.log`"));
            }
            (None, None) if name == "debugPrintf" => Spelling::Printf,
            (None, declaration) => {
                let is_stub =
                    |spelling: Spelling, id| source.function(id).is_some_and(|own| spelling.has_stub(source, own));
                match Spelling::of_function(name) {
                    Some(spelling) if declaration.is_none_or(|id| is_stub(spelling, id)) => spelling,
                    _ => return Ok(None),
                }
            }
        };
        let debug_call = Self { spelling, span: *span, arguments: &call.arguments };
        debug_call.check_arguments(&source.quote(call.name))?;
        Ok(Some(debug_call))
    }

    fn check_arguments(&self, name: &str) -> Result<()> {
        if self.arguments.len() > limits::ARGUMENTS {
            return Err(Problem::limit(self.span, "arguments", limits::ARGUMENTS));
        }
        let is_value =
            |argument: &Expression| !matches!(argument.kind, ExpressionKind::String | ExpressionKind::Slice { .. });
        let (fits, usage) = match (self.spelling, self.arguments) {
            (Spelling::Console(_), _) => return Ok(()),
            (Spelling::Assert, arguments) => (arguments.first().is_some_and(is_value), vec!["condition", "..."]),
            (Spelling::Printf, arguments) => (
                matches!(arguments, [Expression { kind: ExpressionKind::String, .. }, rest @ ..] if rest.iter().all(is_value)),
                vec!["\"format\"", "value", "..."],
            ),
            (spelling, arguments) => {
                let names: Vec<_> = spelling.parameters().into_iter().map(|(name, _)| name).collect();
                (arguments.len() == names.len() && arguments.iter().all(is_value), names)
            }
        };
        let wrong = || Problem::call(self.span, format!("wrong arguments for `{name}`"));
        if fits { Ok(()) } else { Err(wrong().fix(format!("call it as `{name}({})`", usage.join(", ")))) }
    }

    /// What the GPU evaluates, in order: each argument but the strings, and each part of a slice.
    pub fn operands(&self) -> Vec<&'a Expression> {
        let mut operands = Vec::new();
        for argument in self.arguments {
            match argument.kind {
                ExpressionKind::String => {}
                ExpressionKind::Slice { .. } => operands.extend(argument.operands()),
                _ => operands.push(argument),
            }
        }
        operands
    }

    /// Replaces all of the call but its operands. `joints` has the text before each, and after the last.
    pub fn respell(&self, joints: &[String], edits: &mut Edits) {
        let operands = self.operands();
        let ends = [self.span.start].into_iter().chain(operands.iter().map(|operand| operand.span.end));
        let starts = operands.iter().map(|operand| operand.span.start).chain([self.span.end]);
        for ((end, start), joint) in ends.zip(starts).zip(joints) {
            edits.replace(Span::new(end, start), joint);
        }
    }

    /// Each `a < b` that WGSL could take, with a later `>`, for a template list. They need parentheses.
    pub fn open_comparisons(&self, source: &Source) -> Vec<&'a Expression> {
        let mut found = Vec::new();
        for operand in self.operands() {
            operand.visit(&mut |inner| {
                if matches!(inner.kind, ExpressionKind::Binary { operator: BinaryOperator::Less, .. })
                    && source.text[inner.span.end..self.span.end].contains('>')
                {
                    found.push(inner);
                }
            });
        }
        found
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

/// The first token of each debug call that no other compiler would take. It needs no tree, so any text will do.
fn foreign_calls<'t>(text: &'t str, tokens: &'t [Token]) -> impl Iterator<Item = usize> + 't {
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span]);
    let is_ours = |name: &str| name == "debugPrintf" || Spelling::of_function(name).is_some();
    let declared: Vec<_> =
        (1..tokens.len()).filter(|&index| word(index - 1) == "fn").map(word).filter(|name| is_ours(name)).collect();
    (0..tokens.len()).filter(move |&index| match (word(index), word(index + 1)) {
        ("console", ".") => word(index + 3) == "(",
        (name, "(") => is_ours(name) && !declared.contains(&name),
        _ => false,
    })
}

/// Whether only we can compile these tokens.
pub fn needs_rewriting(text: &str, tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.kind == TokenKind::String) || foreign_calls(text, tokens).next().is_some()
}

/// The text with spaces for its debug calls, so that another compiler can judge the rest at the same lines and columns.
pub fn blank_calls(text: &str) -> String {
    let mut lexed = Lexed::default();
    // The calls before a mistake are still blanked, so that the other compiler gets as far as that mistake.
    _ = token::lex(text, &mut lexed);
    let tokens = &lexed.tokens;
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span]);
    let mut edits = Edits::default();
    let mut blank = |first: usize, last: usize| {
        for Token { span, .. } in &tokens[first..=last] {
            edits.replace(*span, " ".repeat(text[*span].encode_utf16().count()));
        }
    };
    for first in foreign_calls(text, tokens) {
        let mut depth = 0;
        let closes = |&index: &usize| {
            depth += i32::from(word(index) == "(") - i32::from(word(index) == ")");
            depth == 0 && word(index) == ")"
        };
        blank(first, (first..tokens.len()).find(closes).unwrap_or(tokens.len() - 1));
    }
    for index in (1..tokens.len()).filter(|&index| word(index) == "wgpu_debug_printf") {
        match (word(index - 1), word(index + 1)) {
            ("enable", ";") => blank(index - 1, index + 1),
            (_, ",") => blank(index, index + 1),
            _ => blank(index, index),
        }
    }
    edits.apply(text).text
}

//! Reads the user's text: tokens, the outline of each function, and the calls that are ours.

pub mod call_depth;
pub mod calls;
mod expression;
pub mod loops;
mod parse;
pub mod syntax;
pub mod token;
pub mod watch;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::Edits;
use super::error::Result;
use super::span::{Lines, Span};
use syntax::{Function, Outline};
use token::{Token, TokenKind};

/// The predeclared names in our own code. A module that declares one of them has it renamed.
const OUR_BUILT_INS: &str = "bool i16 u16 i32 u32 i64 u64 f16 f32 f64 vec2 vec3 vec4 mat2x2 mat2x3 mat2x4 mat3x2 \
    mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 array atomic ptr function private workgroup storage read write read_write \
    bitcast arrayLength atomicAdd atomicSub atomicMin atomicLoad atomicStore workgroupUniformLoad textureDimensions \
    textureNumLayers textureNumLevels textureNumSamples debugPrintf";

/// A scanned shader.
pub struct Source<'a> {
    pub text: &'a str,
    pub lines: Lines<'a>,
    pub outline: Outline,
    /// What `$` stands for in new text.
    pub prefix: String,
    tokens: &'a [Token],
    functions: FxHashMap<&'a str, usize>,
    renamed: FxHashSet<&'a str>,
}

impl<'a> Source<'a> {
    pub fn parse(text: &'a str, tokens: &'a [Token]) -> Result<Self> {
        let outline = parse::outline(text, tokens)?;
        let functions = (outline.functions.iter().enumerate()).map(|(index, function)| (&text[function.name], index));
        let declared: FxHashSet<_> = outline.inner_names.iter().map(|&name| &text[name]).collect();
        Ok(Self {
            text,
            lines: Lines::new(text),
            prefix: free_prefix(text),
            tokens,
            functions: functions.collect(),
            renamed: OUR_BUILT_INS.split(' ').filter(|name| declared.contains(name)).collect(),
            outline,
        })
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        Some(&self.outline.functions[self.function_index(name)?])
    }

    pub fn function_index(&self, name: &str) -> Option<usize> {
        self.functions.get(name).copied()
    }

    pub fn enables(&self, extension: &str) -> bool {
        self.outline.enables.iter().flat_map(|enable| &enable.names).any(|&name| self.text[name] == *extension)
    }

    /// Takes these extensions out of the `enable` directives.
    pub fn disable(&self, extensions: &[&str], edits: &mut Edits) {
        for enable in &self.outline.enables {
            let names = enable.names.iter().map(|&name| &self.text[name]);
            let kept: Vec<_> = names.filter(|name| !extensions.contains(name)).collect();
            match kept.len() {
                0 => edits.replace(enable.span, ""),
                len if len < enable.names.len() => edits.replace(enable.span, format!("enable {};", kept.join(", "))),
                _ => {}
            }
        }
    }

    fn tokens_in(&self, span: Span) -> std::ops::Range<usize> {
        let first = |offset: usize| self.tokens.partition_point(|token| token.span.start < offset);
        first(span.start)..first(span.end)
    }

    /// Frees the built-in names that the module hides, inside `span`.
    pub fn rename(&self, span: Span, edits: &mut Edits) {
        if self.renamed.is_empty() {
            return;
        }
        for index in self.tokens_in(span) {
            let Token { kind, span } = self.tokens[index];
            let before = index.checked_sub(1).map_or("", |index| &self.text[self.tokens[index].span]);
            let is_member = || before == "." || self.outline.members.binary_search(&span.start).is_ok();
            if kind == TokenKind::Word && self.renamed.contains(&self.text[span]) && before != "@" && !is_member() {
                edits.replace(span, format!("$my_{}", &self.text[span]));
            }
        }
    }

    /// The text of `span` on one line and without comments, as messages show it.
    pub fn quote(&self, span: Span) -> String {
        let mut line = String::new();
        self.push_line(span, &mut line);
        line
    }

    /// The code of `span` on one line, with `edits`, for use in new text.
    pub fn copy_with(&self, span: Span, mut edits: Edits) -> String {
        let mut line = String::new();
        self.rename(span, &mut edits);
        edits.walk(span, |kept, _, new| {
            self.push_line(kept, &mut line);
            line.push_str(new);
        });
        line
    }

    pub fn copy(&self, span: Span) -> String {
        self.copy_with(span, Edits::default())
    }

    fn push_line(&self, span: Span, line: &mut String) {
        let mut at = span.start;
        for token in &self.tokens[self.tokens_in(span)] {
            line.push_str(if token.span.start > at { " " } else { "" });
            line.push_str(&self.text[token.span]);
            at = token.span.end;
        }
        line.push_str(if span.end > at { " " } else { "" });
    }
}

/// The name that the user wrote, for one that [`Source::rename`] may have changed.
pub fn original_name(name: &str) -> &str {
    let renamed = name.strip_prefix("_dbg").and_then(|name| name.split_once("_my_"));
    renamed.map_or(name, |(_, original)| original)
}

fn free_prefix(text: &str) -> String {
    let taken: FxHashSet<_> = (text.match_indices("_dbg"))
        .map(|(at, _)| &text[at + 4..])
        .filter_map(|rest| Some(&rest[..rest.find(|c: char| !c.is_ascii_digit())?]))
        .collect();
    let numbers = std::iter::once(String::new()).chain((1u32..).map(|number| number.to_string()));
    format!("_dbg{}_", numbers.into_iter().find(|number| !taken.contains(number.as_str())).unwrap_or_default())
}

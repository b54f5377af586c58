//! Mistakes in a shader, shown in the user's own text.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::{files::SimpleFile, term};

use super::span::{Lines, Span};
use crate::record::printable;

/// A minified shader is one long line, which helps nobody in a message.
const WIDEST_LINE_SHOWN: usize = 500;

/// The sort of mistake in a [`ShaderError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShaderErrorKind {
    /// The text does not parse.
    Syntax,
    /// One of our calls has the wrong arguments.
    Call,
    /// naga rejects the WGSL.
    Wgsl,
    /// The shader passes one of the rewriter's limits.
    Limit,
    /// The binding that was asked for is taken.
    Binding,
}

/// A mistake, before it is rendered.
#[derive(Debug)]
pub struct Problem {
    pub kind: ShaderErrorKind,
    pub message: String,
    /// The first one is the place of the mistake.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
}

pub type Result<T, E = Box<Problem>> = std::result::Result<T, E>;

impl Problem {
    pub fn new(kind: ShaderErrorKind, span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { kind, message: message.into(), labels: vec![(span, String::new())], notes: Vec::new() })
    }

    pub fn syntax(span: Span, message: impl Into<String>) -> Box<Self> {
        Self::new(ShaderErrorKind::Syntax, span, message)
    }

    pub fn call(span: Span, message: impl Into<String>) -> Box<Self> {
        Self::new(ShaderErrorKind::Call, span, message)
    }

    pub fn limit(span: Span, what: &str, limit: usize) -> Box<Self> {
        Self::new(ShaderErrorKind::Limit, span, format!("too many {what}: the limit is {limit}"))
    }

    pub fn fix(mut self: Box<Self>, fix: impl fmt::Display) -> Box<Self> {
        self.notes.push(format!("help: {fix}"));
        self
    }

    pub fn render(self, name: &str, source: &str, has_calls: bool) -> ShaderError {
        let name = printable(name);
        let lines = Lines::new(source);
        let whole = |span: Span| source.floor_char_boundary(span.start)..source.ceil_char_boundary(span.end);
        let span = whole(self.labels.first().map_or(Span::default(), |(span, _)| *span));
        let (line, column) = (lines.line(span.start), lines.column(span.start));

        // The location that codespan gives is that of the first primary label.
        let mut labels: Vec<_> = (self.labels.iter().enumerate())
            .map(|(index, (span, text))| {
                let label = if index == 0 { Label::primary } else { Label::secondary };
                label((), whole(*span)).with_message(text)
            })
            .collect();
        let mut notes = self.notes;
        let too_wide = |at: usize| lines.width(at) > WIDEST_LINE_SHOWN;
        if labels.is_empty() || labels.iter().any(|label| too_wide(label.range.start) || too_wide(label.range.end)) {
            labels.clear();
            let excerpt: String = source[span.start..].chars().take_while(|&c| c != '\n').take(60).collect();
            notes.insert(0, format!("at {name}:{line}:{column}: {excerpt}"));
        }
        let diagnostic = Diagnostic::error().with_message(&self.message).with_labels(labels).with_notes(notes);
        let text = term::emit_into_string(&term::Config::default(), &SimpleFile::new(&name, source), &diagnostic)
            .unwrap_or_else(|_| format!("error: {name}:{line}:{column}: {}", self.message));
        let rendered = text.trim_end().lines().map(printable).collect::<Vec<_>>().join("\n");
        let message = printable(&self.message).into_owned();
        ShaderError { kind: self.kind, message, span, line, column, rendered, has_calls }
    }
}

/// A mistake in a shader. It displays with the file, line, column and source text.
#[derive(Clone, thiserror::Error)]
#[error("{rendered}")]
pub struct ShaderError {
    kind: ShaderErrorKind,
    message: String,
    span: Range<usize>,
    line: u32,
    column: u32,
    rendered: String,
    has_calls: bool,
}

impl ShaderError {
    /// The sort of mistake.
    pub fn kind(&self) -> ShaderErrorKind {
        self.kind
    }

    /// The mistake in one line, without its place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes of the user's text at fault, not counting a byte order mark.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> u32 {
        self.column
    }

    /// Whether the text holds calls of ours, so that no other compiler could judge it.
    pub fn needs_rewriting(&self) -> bool {
        self.has_calls
    }
}

/// The same as `Display`, since that is what `unwrap` and `?` in `main` show.
impl fmt::Debug for ShaderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

//! Mistakes in a shader, shown in the user's own text.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{self, Files, SimpleFile};
use codespan_reporting::term;

use super::span::{Lines, Span};
use crate::record::{Origin, printable};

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

    pub fn render(self, name: &str, text: &str, has_calls: bool) -> ShaderError {
        let origin = &Origin::read(text);
        let whole = |span: Span| text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        let span = whole(self.labels.first().map_or(Span::default(), |(span, _)| *span));
        let lines = Lines::new(text);
        let (line, column) = (lines.line(span.start), lines.column(span.start));
        let place = origin.place(name, line);

        // The user is shown their own names, which moves every offset.
        let source = &origin.names.restore(text);
        let moved = |at: usize| source.floor_char_boundary(origin.names.restore(&text[..at]).len());
        let (lines, start) = (Lines::new(source), moved(span.start));
        let file_of = |at: usize| origin.locate(name, lines.line(at)).0;

        // The location that codespan gives is that of the first primary label.
        let mut labels: Vec<_> = (self.labels.iter().enumerate())
            .map(|(index, (span, text))| {
                let label = if index == 0 { Label::primary } else { Label::secondary };
                let span = moved(whole(*span).start)..moved(whole(*span).end);
                label(file_of(span.start), span).with_message(origin.names.restore(text))
            })
            .collect();
        let mut notes: Vec<_> = self.notes.iter().map(|note| origin.names.restore(note)).collect();
        let too_wide = |at: usize| lines.width(at) > WIDEST_LINE_SHOWN;
        if labels.is_empty() || labels.iter().any(|label| too_wide(label.range.start) || too_wide(label.range.end)) {
            labels.clear();
            let excerpt: String = source[start..].chars().take_while(|&c| c != '\n').take(60).collect();
            notes.insert(0, format!("at {place}:{}: {excerpt}", lines.column(start)));
        }
        let message = origin.names.restore(&self.message);
        let diagnostic = Diagnostic::error().with_message(&message).with_labels(labels).with_notes(notes);
        let files = UsersFiles { text: SimpleFile::new("", source), origin };
        let text = term::emit_into_string(&term::Config::default(), &files, &diagnostic)
            .unwrap_or_else(|_| format!("error: {place}:{column}: {message}"));
        let rendered = text.trim_end().lines().map(printable).collect::<Vec<_>>().join("\n");
        let message = printable(&message).into_owned();
        ShaderError { kind: self.kind, message, span, line, column, place, rendered, has_calls }
    }
}

/// The text as codespan sees it: under the name of any of the user's files, and with their line numbers.
struct UsersFiles<'a> {
    text: SimpleFile<&'a str, &'a str>,
    origin: &'a Origin<'a>,
}

impl<'a> Files<'a> for UsersFiles<'a> {
    type FileId = &'a str;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, file: &'a str) -> Result<String, files::Error> {
        Ok(printable(file).into_owned())
    }

    fn source(&'a self, _: &'a str) -> Result<&'a str, files::Error> {
        Ok(self.text.source())
    }

    fn line_index(&'a self, _: &'a str, offset: usize) -> Result<usize, files::Error> {
        self.text.line_index((), offset)
    }

    fn line_number(&'a self, _: &'a str, index: usize) -> Result<usize, files::Error> {
        Ok(self.origin.locate("", index as u32 + 1).1 as usize)
    }

    fn line_range(&'a self, _: &'a str, index: usize) -> Result<Range<usize>, files::Error> {
        self.text.line_range((), index)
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
    place: String,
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

    /// `file:line` in the user's own sources, as `Display` has it.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The line in the text that was given, from 1, whatever `// dbg: line` comments say.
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

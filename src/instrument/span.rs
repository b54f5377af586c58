//! Places in the user's text.

use std::ops::{Index, Range};

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

impl Index<Span> for str {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}

/// Finds lines and columns, both from 1.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: codespan_reporting::files::line_starts(text).collect() }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn column(&self, offset: usize) -> u32 {
        self.text[self.starts[self.line(offset) as usize - 1]..offset].chars().count() as u32 + 1
    }

    /// The length in bytes of the line that holds `offset`.
    pub fn width(&self, offset: usize) -> usize {
        let line = self.line(offset) as usize;
        self.starts.get(line).unwrap_or(&self.text.len()) - self.starts[line - 1]
    }
}

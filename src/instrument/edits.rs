//! Changes to the user's text, which keep its line numbers and map places back.
//!
//! In new text, `$` stands for a prefix that no name in the user's text has.

use super::span::Span;

#[derive(Clone, Debug)]
struct Edit {
    span: Span,
    text: String,
    /// Orders the insertions at one place; equals keep the order in which they were made.
    rank: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<Edit>);

impl Edits {
    /// Replaces `span`, but for its line breaks. Edits inside it have no effect.
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push(Edit { span, text: text.into(), rank: 1 });
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        let text = text.into();
        if !text.is_empty() {
            self.replace(Span::at(at), text);
        }
    }

    /// Inserts before everything else that is inserted there.
    pub fn insert_first(&mut self, at: usize, text: impl Into<String>) {
        self.0.push(Edit { span: Span::at(at), text: text.into(), rank: 0 });
    }

    /// Puts `span` between `open`, which opens a call, and `)`. Call it before editing inside `span`.
    pub fn wrap(&mut self, span: Span, open: impl Into<String>) {
        self.insert(span.start, open);
        self.insert(span.end, ")");
    }

    pub fn extend(&mut self, more: Edits) {
        self.0.extend(more.0);
    }

    pub fn new_text(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|edit| edit.text.as_str())
    }

    /// Goes through `within` in order, with each stretch that is kept and the edit after it.
    pub fn walk(mut self, within: Span, mut visit: impl FnMut(Span, Span, &str)) {
        self.0.retain(|edit| within.contains(edit.span));
        self.0.sort_by_key(|Edit { span, rank, .. }| (span.start, span.end > span.start, !span.end, *rank));
        let mut at = within.start;
        for edit in &self.0 {
            if edit.span.start >= at {
                visit(Span::new(at, edit.span.start), edit.span, &edit.text);
                at = edit.span.end;
            }
        }
        visit(Span::new(at, within.end), Span::at(within.end), "");
    }

    pub fn apply(self, source: &str, prefix: &str) -> Spliced {
        let mut spliced = Spliced { text: String::with_capacity(source.len() * 5 / 4), changes: Vec::new() };
        self.walk(Span::new(0, source.len()), |kept, old, new| {
            let text = &mut spliced.text;
            text.push_str(&source[kept]);
            let start = text.len();
            push_prefixed(text, new, prefix);
            text.extend(source[old].matches('\n'));
            spliced.changes.push((Span::new(start, text.len()), old));
        });
        spliced
    }
}

pub fn push_prefixed(out: &mut String, new: &str, prefix: &str) {
    for (index, part) in new.split('$').enumerate() {
        out.push_str(if index == 0 { "" } else { prefix });
        out.push_str(part);
    }
}

/// Edited text.
pub struct Spliced {
    pub text: String,
    /// Each change, in this text and in the user's.
    changes: Vec<(Span, Span)>,
}

impl Spliced {
    /// Where `span` of this text came from. New text comes from what it replaced.
    pub fn origin(&self, span: naga::Span) -> Option<Span> {
        let range = span.to_range()?;
        let last = |count: usize| count.checked_sub(1).map(|index| self.changes[index]);
        let start = match last(self.changes.partition_point(|(new, _)| new.start <= range.start)) {
            Some((new, old)) if range.start < new.end => old.start,
            Some((new, old)) => old.end + (range.start - new.end),
            None => range.start,
        };
        let end = match last(self.changes.partition_point(|(new, _)| new.start < range.end)) {
            Some((new, old)) => old.end + range.end.saturating_sub(new.end),
            None => range.end,
        };
        Some(Span::new(start, end.max(start)))
    }
}

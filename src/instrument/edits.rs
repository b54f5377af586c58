//! Changes to the user's text, which keep its line numbers and map places back.

use super::span::Span;

/// Edits in any order. Insertions at one place keep the order in which they were made, and come before a replacement
/// that starts there. So a walk that opens on its way down and closes on its way up nests its brackets rightly.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<(Span, String)>);

impl Edits {
    /// Replaces `span`, but for its line breaks. Edits inside it have no effect.
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        let text = text.into();
        if !text.is_empty() {
            self.replace(Span::at(at), text);
        }
    }

    pub fn extend(&mut self, more: Edits) {
        self.0.extend(more.0);
    }

    pub fn new_text(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, text)| text.as_str())
    }

    /// Goes through `within` in order, with each span that is kept and the edit after it.
    pub fn walk(mut self, within: Span, mut visit: impl FnMut(Span, Span, &str)) {
        self.0.retain(|(span, _)| within.contains(*span));
        self.0.sort_by_key(|(span, _)| (span.start, span.end > span.start, std::cmp::Reverse(span.end)));
        let mut at = within.start;
        for (span, text) in &self.0 {
            if span.start >= at {
                visit(Span::new(at, span.start), *span, text);
                at = span.end;
            }
        }
        visit(Span::new(at, within.end), Span::at(within.end), "");
    }

    pub fn apply(self, source: &str) -> Edited {
        let mut edited = Edited { text: String::with_capacity(source.len() * 5 / 4), changes: Vec::new() };
        self.walk(Span::new(0, source.len()), |kept, old, new| {
            let text = &mut edited.text;
            text.push_str(&source[kept]);
            let start = text.len();
            push_apart(text, new);
            text.extend(source[old].matches('\n'));
            edited.changes.push((Span::new(start, text.len()), old));
        });
        edited
    }
}

/// Appends new text, with a space if it would otherwise run into the word before it, as after `return` in `return(x)`.
pub fn push_apart(text: &mut String, new: &str) {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    if text.ends_with(is_word) && new.starts_with(is_word) {
        text.push(' ');
    }
    text.push_str(new);
}

/// Edited text.
pub struct Edited {
    pub text: String,
    /// Each change, in this text and in the user's.
    changes: Vec<(Span, Span)>,
}

impl Edited {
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

//! Users' text, made safe to show.

use std::borrow::Cow;

/// Whether a character could steer a terminal, or reorder the text around it.
pub(super) fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with its control characters escaped, so that it stays on its line and cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, steers)
}

/// [`printable`] for a message, whose own `\n` and `\t` are meant.
pub(crate) fn printable_message(text: &str) -> Cow<'_, str> {
    escape(text, |c| steers(c) && !matches!(c, '\n' | '\t'))
}

pub(super) fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if needs_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

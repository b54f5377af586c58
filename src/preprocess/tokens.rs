//! A lexer that takes any dialect of WGSL. The rewriter's own refuses what is not WGSL.

use std::ops::Range;

/// The words, numbers, strings and signs of a text, without its comments. Each sign is one token, but for `::`.
#[derive(Clone, Debug)]
pub struct Tokens<T> {
    text: T,
    spans: Vec<Range<usize>>,
}

impl<T: AsRef<str>> Tokens<T> {
    /// Splits any text.
    pub fn new(text: T) -> Self {
        let (all, mut spans, mut at) = (text.as_ref(), Vec::new(), 0);
        while let Some(first) = all[at..].chars().next() {
            let rest = &all[at..];
            let (len, is_token) = match (first, rest.as_bytes().get(1)) {
                _ if first.is_whitespace() || first == '\u{feff}' => (first.len_utf8(), false),
                ('/', Some(b'/')) => (rest.find(['\n', '\r']).unwrap_or(rest.len()), false),
                ('/', Some(b'*')) => (block_comment(rest.as_bytes()), false),
                ('"' | '\'', _) => (string(rest, first), true),
                ('0'..='9', _) | ('.', Some(b'0'..=b'9')) => (number(rest.as_bytes()), true),
                (':', Some(b':')) => (2, true),
                _ => (rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()).max(first.len_utf8()), true),
            };
            if is_token {
                spans.push(at..at + len);
            }
            at += len;
        }
        Self { text, spans }
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        self.text.as_ref()
    }

    /// The bytes of each token.
    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }

    /// The text of a token. Past the end it is empty.
    pub fn get(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| &self.text()[span.clone()])
    }

    /// The token that closes the bracket at `open`.
    pub fn closing(&self, open: usize) -> Option<usize> {
        let mut depth = 0usize;
        (open..self.spans.len()).find(|&index| {
            match self.get(index) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0
        })
    }
}

fn is_in_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

fn block_comment(text: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        let step = match text[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    at
}

/// A string that is left open ends with its line.
fn string(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        match c {
            '\n' | '\r' => return at,
            _ if c == quote && !escaped => return at + 1,
            _ => escaped = c == '\\' && !escaped,
        }
    }
    text.len()
}

fn number(text: &[u8]) -> usize {
    let exponent = if text.starts_with(b"0x") || text.starts_with(b"0X") { b'p' } else { b'e' };
    let goes_on = |at: &usize| match text[*at] {
        b'+' | b'-' => text[at - 1].to_ascii_lowercase() == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    1 + (1..text.len()).take_while(goes_on).count()
}

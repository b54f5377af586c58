//! WGSL's tokens, and our strings.

use crate::instrument::error::{Problem, Result};
use crate::instrument::limits;
use crate::instrument::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    String,
    Symbol,
    /// The `<` and `>` of a template list.
    TemplateOpen,
    TemplateClose,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// A text, split up.
#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

/// Splits `text` into tokens. On a mistake, `lexed` holds those before it.
pub fn lex(text: &str, lexed: &mut Lexed) -> Result<()> {
    let Lexed { tokens, comments } = lexed;
    tokens.reserve(text.len() / 4);
    let mut templates = Templates::default();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, len) = match (c, rest.as_bytes().get(1)) {
            _ if c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}') => {
                at += c.len_utf8();
                continue;
            }
            ('/', Some(b'/' | b'*')) => {
                let len = comment_len(rest)
                    .ok_or_else(|| Problem::syntax(Span::new(at, at + 2), "this comment is never closed"))?;
                comments.push(Span::new(at, at + len));
                at += len;
                continue;
            }
            ('"' | '\'', _) => {
                let unclosed = || Problem::syntax(Span::new(at, at + 1), "this string is never closed");
                (
                    TokenKind::String,
                    string_len(rest, c).ok_or_else(|| unclosed().fix(format!("end it with {c} on the same line")))?,
                )
            }
            ('0'..='9', _) | ('.', Some(b'0'..=b'9')) => (TokenKind::Number, number_len(rest)),
            // naga judges which other characters may be in a name.
            _ if is_word(c) => (TokenKind::Word, rest.find(|c| !is_word(c)).unwrap_or(rest.len())),
            ('>', _) if templates.close(tokens) => (TokenKind::TemplateClose, 1),
            _ => (TokenKind::Symbol, symbol_len(rest.as_bytes())),
        };
        let span = Span::new(at, at + len);
        if kind == TokenKind::Symbol {
            templates.see(&text[span], tokens.last().map_or("", |token| &text[token.span]), tokens.len());
        }
        tokens.push(Token { kind, span });
        at = span.end;
    }
    Ok(())
}

fn is_word(c: char) -> bool {
    match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric() || c == '_',
        _ => !c.is_whitespace() && !matches!(c, '\u{200e}' | '\u{200f}'),
    }
}

/// Whether the WGSL standard ends a line here.
pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The length of the comment that `text` starts with.
pub fn comment_len(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(is_line_break).unwrap_or(text.len()));
    }
    let (mut depth, mut at) = (1, text.starts_with("/*").then_some(2)?);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn string_len(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1).take_while(|&(_, c)| c != '\n') {
        if c == quote && !escaped {
            return Some(at + 1);
        }
        escaped = c == '\\' && !escaped;
    }
    None
}

/// The text of a string token.
pub fn unquote(text: &str, span: Span) -> Result<String> {
    let mut string = String::new();
    let mut chars = text[span.start + 1..span.end - 1].char_indices();
    while let Some((at, c)) = chars.next() {
        string.push(match c {
            '\\' => match chars.next().map(|(_, c)| c) {
                Some('n') => '\n',
                Some('t') => '\t',
                Some(c @ ('\\' | '"' | '\'')) => c,
                _ => {
                    let escape = Span::new(span.start + 1 + at, span.start + 3 + at);
                    return Err(Problem::syntax(escape, "unknown escape").fix(r#"the escapes are \n \t \\ \" and \'"#));
                }
            },
            _ => c,
        });
    }
    Ok(string)
}

fn number_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

fn symbol_len(text: &[u8]) -> usize {
    match text {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [a @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), b, ..] if a == b => 2,
        [b'-', b'>', ..] => 2,
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => 2,
        _ => 1,
    }
}

/// WGSL's template list discovery, for the names that take a list. `a < b, c > d` is two comparisons.
#[derive(Default)]
struct Templates {
    /// Each `<` that may yet open a list, and the depth of brackets at it.
    pending: Vec<(usize, usize)>,
    depth: usize,
}

impl Templates {
    fn see(&mut self, symbol: &str, before: &str, index: usize) {
        match symbol {
            "<" if takes_template(before) => self.pending.push((index, self.depth)),
            "(" | "[" => self.depth += 1,
            ")" | "]" | "&&" | "||" => {
                self.pending.truncate(self.pending.partition_point(|&(_, depth)| depth < self.depth));
                self.depth = self.depth.saturating_sub(usize::from(symbol.len() == 1));
            }
            "=" | ";" | "{" | ":" => self.pending.clear(),
            _ => {}
        }
    }

    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let open = self.pending.pop_if(|(_, depth)| *depth == self.depth);
        open.inspect(|&(index, _)| tokens[index].kind = TokenKind::TemplateOpen).is_some()
    }
}

fn takes_template(name: &str) -> bool {
    matches!(name.as_bytes(), [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4'])
        || matches!(name, "var" | "array" | "atomic" | "ptr" | "bitcast" | "binding_array" | "coopLoad" | "coopLoadT")
        || matches!(name, "ray_query" | "acceleration_structure" | "hit_object")
        || ["texture_1d", "texture_2d", "texture_3d", "texture_cube", "texture_multi", "texture_storage", "coop_mat"]
            .iter()
            .any(|family| name.starts_with(family))
}

/// How deep a parser must recurse on these tokens, and how many declarations they hold at most.
pub fn measure(text: &str, tokens: &[Token]) -> Result<(usize, usize)> {
    // For each open bracket, the links of the chain that leads to it.
    let mut outer = Vec::new();
    let (mut links, mut deepest, mut declarations) = (0, 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        let base = |outer: &Vec<usize>| outer.last().copied().unwrap_or(0);
        match (token.kind, &text[token.span]) {
            (TokenKind::TemplateOpen, _) | (_, "(" | "[" | "{") => {
                links += usize::from(text[token.span] == *"[");
                outer.push(links);
            }
            (_, "}") => {
                links = outer.pop().unwrap_or(0);
                let goes_on = tokens.get(index + 1).is_some_and(|next| text[next.span] == *"else");
                links = if goes_on { links + 1 } else { base(&outer) };
                declarations += usize::from(outer.is_empty());
            }
            (TokenKind::TemplateClose, _) | (_, ")" | "]") => links = outer.pop().unwrap_or(0),
            (_, symbol @ ("," | ";")) => {
                links = base(&outer);
                declarations += usize::from(outer.is_empty() && symbol == ";");
            }
            (TokenKind::Symbol, _) => links += 1,
            _ => continue,
        }
        deepest = deepest.max(links + 2 * outer.len());
        for (count, limit, what) in [
            (outer.len(), limits::NESTING, "brackets inside one another"),
            (links, limits::CHAIN, "operators and `else if`s in one chain"),
            (declarations, limits::DECLARATIONS, "declarations"),
        ] {
            if count > limit {
                return Err(Problem::limit(token.span, what, limit));
            }
        }
    }
    Ok((deepest, declarations))
}

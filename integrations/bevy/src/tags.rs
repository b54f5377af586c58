//! Marks each declaration and statement of a WESL source with where it is.
//!
//! WESL strips comments and keeps no lines, but it does keep an attribute that it does not know. So each gets
//! `@dbg_at(FILE, TOKEN)`, which also comes through `@if` exactly when its statement does.

use std::fmt::Write;

use wgsl_dbg::preprocess::{Tokens, hide_calls};

pub const TAG: &str = "dbg_at";

const DECLARATIONS: [&str; 10] =
    ["fn", "var", "const", "override", "struct", "alias", "const_assert", "public", "private", "package"];
/// What can follow a `;` or a brace in a function without being a statement.
const NO_STATEMENTS: [&str; 7] = ["}", ";", "else", "case", "default", "continuing", ""];

/// A WESL file as it was when it was tagged.
pub struct SourceFile {
    pub name: String,
    /// As the user wrote it.
    pub text: String,
    /// Its tokens, with our calls hidden.
    pub tokens: Tokens<String>,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(name: String, text: String) -> Self {
        let tokens = Tokens::new(hide_calls(&text).into_owned());
        let line_starts = [0].into_iter().chain(tokens.text().match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name, text, tokens, line_starts }
    }

    /// The line of a token, from 1, and the characters before it on that line.
    pub fn place(&self, token: usize) -> (u32, usize) {
        let start = self.tokens.spans()[token].start;
        let line = self.line_starts.partition_point(|&line_start| line_start <= start);
        (line as u32, self.tokens.text()[self.line_starts[line - 1]..start].chars().count())
    }

    /// The text of a line, with our calls hidden.
    pub fn line(&self, line: u32) -> &str {
        let start = self.line_starts.get((line as usize).wrapping_sub(1));
        start.and_then(|&start| self.tokens.text()[start..].lines().next()).unwrap_or_default()
    }

    /// The text to give to WESL, for the file of this number.
    pub fn tagged(&self, number: usize) -> String {
        let (text, spans) = (self.tokens.text(), self.tokens.spans());
        let (mut out, mut done) = (String::with_capacity(text.len() * 2), 0);
        for token in self.statements() {
            // WESL takes no attribute before a parenthesis, so there an empty block carries the tag.
            let carrier = if self.tokens.get(token) == "(" { "{} " } else { "" };
            _ = write!(out, "{}@{TAG}({number}, {token}) {carrier}", &text[done..spans[token].start]);
            done = spans[token].start;
        }
        out + &text[done..]
    }

    /// The first token, after its attributes, of each declaration and statement.
    fn statements(&self) -> Vec<usize> {
        let tokens = &self.tokens;
        let (mut starts, mut parentheses, mut braces) = (Vec::new(), 0, 0);
        // How many braces were open at the `fn` of the function that we are in.
        let mut function = None;
        for index in 0..tokens.spans().len() {
            if parentheses == 0 && matches!(tokens.get(index.wrapping_sub(1)), "" | ";" | "{" | "}") {
                let first = after_attributes(tokens, index);
                let is_statement = match function {
                    Some(_) => !NO_STATEMENTS.contains(&tokens.get(first)),
                    // `package::a` starts an import, and so may `public`.
                    None => {
                        DECLARATIONS.contains(&tokens.get(first)) && !matches!(tokens.get(first + 1), "::" | "import")
                    }
                };
                if is_statement {
                    starts.push(first);
                }
            }
            match tokens.get(index) {
                "(" => parentheses += 1,
                ")" => parentheses -= 1,
                "fn" => function = Some(braces),
                "{" => braces += 1,
                "}" => {
                    braces -= 1;
                    function = function.filter(|&outside| outside != braces);
                }
                _ => {}
            }
        }
        // A file with a mistake in it can give any order.
        starts.sort_unstable();
        starts.dedup();
        starts
    }
}

/// The token after the attribute at `index`, if there is one.
pub fn after_attribute(tokens: &Tokens<impl AsRef<str>>, index: usize) -> Option<usize> {
    if tokens.get(index) != "@" {
        return None;
    }
    let has_arguments = tokens.get(index + 2) == "(" && tokens.get(index + 1) != "else";
    if has_arguments { Some(tokens.closing(index + 2)? + 1) } else { Some(index + 2) }
}

fn after_attributes(tokens: &Tokens<String>, index: usize) -> usize {
    std::iter::successors(Some(index), |&index| after_attribute(tokens, index)).last().unwrap_or(index)
}

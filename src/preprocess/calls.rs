//! Our calls as plain WGSL, and back.
//!
//! `console.log("uv", in.uv)` becomes `_ = array(TAG, WORDS…, array(in.uv))`. The words hold all of the call's text but
//! its expressions, which stay in the open so that a preprocessor can resolve the names in them.

use std::borrow::Cow;
use std::fmt::Write;

use super::tokens::Tokens;

/// The first element of a hidden call. It is arbitrary.
const TAG: &str = "3686189457u";
/// Where an expression goes in the hidden text. No WGSL holds this or [`COMMENT`].
const HOLE: char = '\u{1}';
/// What follows this in the hidden text is the comment that names a mark.
const COMMENT: char = '\u{2}';

const FUNCTIONS: [&str; 11] = [
    "dbg_u32",
    "dbg_i32",
    "dbg_f32",
    "dbg_32",
    "dbg_u32m",
    "dbg_i32m",
    "dbg_f32m",
    "dbg_32m",
    "dbg_init",
    "enable_log",
    "debugPrintf",
];

/// Turns each of our calls into a statement that any preprocessor can parse. Every line keeps its number.
///
/// The result is not meant to compile: give the preprocessor's output to [`restore_calls`].
pub fn hide_calls(source: &str) -> Cow<'_, str> {
    if !["console", "dbg_", "enable_log", "debugPrintf"].iter().any(|word| source.contains(word)) {
        return source.into();
    }
    let tokens = Tokens::new(source);
    replace_each(&tokens, |first| {
        let open = match tokens.get(first) {
            "console" if tokens.get(first + 1) == "." => first + 3,
            name if FUNCTIONS.contains(&name) => first + 1,
            _ => return None,
        };
        let is_use = !matches!(tokens.get(first.wrapping_sub(1)), "fn" | "." | "::") && tokens.get(open) == "(";
        let close = is_use.then(|| tokens.closing(open))??;
        Some((close, hide(&tokens, first, open, close)))
    })
}

/// Turns the calls that [`hide_calls`] hid back into themselves, with their expressions as they are now.
pub fn restore_calls(text: &str) -> Cow<'_, str> {
    if !text.contains(TAG) {
        return text.into();
    }
    let tokens = Tokens::new(text);
    replace_each(&tokens, |first| {
        let lead = ["_", "=", "array", "(", TAG];
        (first..).zip(lead).all(|(index, word)| tokens.get(index) == word).then(|| restore(&tokens, first))?
    })
}

/// Replaces runs of tokens. `find` is given a first token, and gives the last one and the new text.
fn replace_each<'a>(tokens: &Tokens<&'a str>, find: impl Fn(usize) -> Option<(usize, String)>) -> Cow<'a, str> {
    let (mut out, mut done) = (String::new(), 0);
    for (first, span) in tokens.spans().iter().enumerate() {
        if let Some((last, new)) = (span.start >= done).then(|| find(first)).flatten() {
            out.extend([&tokens.text()[done..span.start], &new]);
            done = tokens.spans()[last].end;
        }
    }
    (out + &tokens.text()[done..]).into()
}

/// The line breaks from the end of one token to the start of another.
fn breaks(tokens: &Tokens<&str>, from: usize, to: usize) -> String {
    "\n".repeat(tokens.text()[tokens.spans()[from].end..tokens.spans()[to].start].matches('\n').count())
}

fn hide(tokens: &Tokens<&str>, first: usize, open: usize, close: usize) -> String {
    let spans = tokens.spans();
    let is_ours = foreign_to_wgsl(tokens, open, close);
    let mut hidden: String = (first..=open).map(|index| tokens.get(index)).collect();
    let (mut expressions, mut index, mut last) = (String::new(), open + 1, first);
    while index < close {
        if is_ours[index - open] {
            hidden += if tokens.get(index) == "," { ", " } else { tokens.get(index) };
            index += 1;
            continue;
        }
        let end = (index..close).take_while(|index| !is_ours[index - open]).last().unwrap_or(index);
        let expression = &tokens.text()[spans[index].start..spans[end].end];
        _ = write!(expressions, ", {}array({expression})", breaks(tokens, last, index));
        hidden.push(HOLE);
        (index, last) = (end + 1, end);
    }
    hidden.push(')');
    let after = tokens.text()[spans[close].end..].lines().next().unwrap_or_default();
    if let Some(comment) = after.trim_start().strip_prefix(';').map(str::trim).filter(|rest| rest.starts_with("//"))
        && tokens.get(first).ends_with("32m")
    {
        _ = write!(hidden, "{COMMENT}{comment}");
    }
    let mut bytes = hidden.into_bytes();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let words: String = bytes.as_chunks().0.iter().map(|&word| format!(", {}u", u32::from_le_bytes(word))).collect();
    format!("_ = array({TAG}{words}{expressions}{})", breaks(tokens, last, close))
}

/// For each token from `open` to `close`, whether it is a string, a slice's bracket or colon, or a comma beside one.
///
/// Other commas stay among the expressions, since only a parser can tell those of `array<f32, 2>` from the call's own.
fn foreign_to_wgsl(tokens: &Tokens<&str>, open: usize, close: usize) -> Vec<bool> {
    let mut ours = vec![false; close - open + 1];
    (ours[0], ours[close - open]) = (true, true);
    let (mut brackets, mut commas) = (Vec::new(), Vec::new());
    for index in open + 1..close {
        match (tokens.get(index), &brackets[..]) {
            ("(" | "[" | "{", _) => brackets.push(index),
            (")" | "]" | "}", _) => ours[index - open] = brackets.pop().is_some_and(|start| ours[start - open]),
            (":", &[start]) if tokens.get(start) == "[" => (ours[start - open], ours[index - open]) = (true, true),
            (",", []) => commas.push(index - open),
            (token, []) => ours[index - open] = token.starts_with(['"', '\'']),
            _ => {}
        }
    }
    commas.into_iter().for_each(|comma| ours[comma] = ours[comma - 1] || ours[comma + 1]);
    ours
}

/// The last token of the hidden call that starts at `first`, and the call itself.
fn restore(tokens: &Tokens<&str>, first: usize) -> Option<(usize, String)> {
    let (spans, close) = (tokens.spans(), tokens.closing(first + 3)?);
    let (mut bytes, mut index) = (Vec::new(), first + 5);
    while let Some(word) = tokens.get(index + 1).strip_suffix('u').filter(|_| tokens.get(index) == ",") {
        bytes.extend(word.parse::<u32>().ok()?.to_le_bytes());
        index += 2;
    }
    let hidden = String::from_utf8(bytes).ok()?;
    let hidden = hidden.trim_end_matches('\0');
    let (call, comment) = hidden.split_once(COMMENT).unwrap_or((hidden, ""));

    let mut parts = call.split(HOLE);
    let (mut out, mut last) = (parts.next()?.to_owned(), first);
    for part in parts {
        let open = Some(index + 2).filter(|&open| open < close && tokens.get(open) == "(")?;
        let end = tokens.closing(open)?;
        out.extend([&breaks(tokens, last, open), &tokens.text()[spans[open].end..spans[end].start], part]);
        (index, last) = (end + 1, end);
    }
    out += &breaks(tokens, last, close);
    if comment.is_empty() || tokens.get(close + 1) != ";" {
        return Some((close, out));
    }
    // The comment must not swallow a statement that the preprocessor put on the same line.
    let is_last_on_line = close + 2 >= spans.len() || !breaks(tokens, close + 1, close + 2).is_empty();
    Some((close + 1, format!("{out}; {comment}{}", if is_last_on_line { "" } else { "\n" })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_comes_back_as_it_was() {
        for call in [
            r#"console.log("uv", in.uv, array<f32, 2>(a, b), 'é\'', lib::f(x))"#,
            r#"console.assert(a[i] < 2, "low, %d)", a[lo + 1:f(b[0], 2)], a[:], b)"#,
            "console.warn()",
            "dbg_f32(1e-3 * x)",
        ] {
            let source = format!("fn f() {{ {call}; }}");
            let hidden = hide_calls(&source);
            assert!(!hidden.replace("::", "").contains(['"', '\'', ':']) && !hidden.contains("console"), "{hidden}");
            assert_eq!(restore_calls(&hidden), source);
        }
    }

    #[test]
    fn lines_keep_their_numbers_and_names_can_change() {
        let hidden = hide_calls("console.log(\n  \"x\", // one\n  x,\n);\nnext();");
        assert_eq!(hidden.lines().position(|line| line == "next();"), Some(4));
        assert_eq!(restore_calls(&hidden.replace("(x)", "(lib_x)")), "console.log(\"x\", \n\nlib_x, )\n;\nnext();");
    }

    #[test]
    fn a_mark_keeps_its_name_when_comments_are_stripped() {
        let hidden = hide_calls("dbg_u32m(1, x); // speed").replace("// speed", "next();");
        assert_eq!(restore_calls(&hidden), "dbg_u32m(1, x); // speed\n next();");
    }

    #[test]
    fn what_is_no_call_stays_and_nothing_panics() {
        let source = "fn dbg_f32(v: f32) {} /* /* */ console.log(1) */ // dbg_u32(1)\n a.console.log(1); console.log(";
        assert_eq!(hide_calls(source), source);
        let hidden = hide_calls("console.log(\"é\", a[1:], b); dbg_u32m(1, 0x1p-2); // é\n");
        for (end, _) in hidden.char_indices() {
            for text in [hidden[..end].to_owned(), format!("{})", &hidden[..end])] {
                assert!(restore_calls(&text).len() <= hidden.len());
            }
        }
    }
}

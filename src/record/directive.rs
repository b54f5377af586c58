//! The `// dbg:` comments in which a preprocessor says where a shader's text came from.

/// One such comment, on a line that holds nothing else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Directive<'a> {
    /// `line N FILE`: the next line is that line of that file.
    Line { line: u32, file: &'a str },
    /// `name RENAMED WRITTEN`: what the user called something.
    Name { renamed: &'a str, written: &'a str },
    /// `source ["FILE","TEXT"]`: a file's whole text, as JSON.
    Source(&'a str),
    /// One of those words, followed by something else. It holds the right form.
    Malformed(&'static str),
}

impl<'a> Directive<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let split =
            |text: &'a str| text.split_once(char::is_whitespace).map_or((text, ""), |(a, b)| (a, b.trim_start()));
        let (word, rest) = split(line.trim().strip_prefix("//")?.trim_start().strip_prefix("dbg:")?.trim_start());
        let (first, second) = split(rest);
        Some(match word {
            "line" => {
                // The name may stand in quotes, as it does in C.
                let file = second.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(second);
                let line = first.parse().ok().filter(|&line| line > 0 && !file.is_empty());
                line.map_or(Self::Malformed("line N FILE"), |line| Self::Line { line, file })
            }
            "name" if second.is_empty() || second.contains(|c: char| c != '_' && c != ':' && !c.is_alphanumeric()) => {
                Self::Malformed("name RENAMED WRITTEN")
            }
            "name" => Self::Name { renamed: first, written: second },
            "source" if rest.starts_with("[\"") && rest.ends_with("\"]") => Self::Source(rest),
            "source" => Self::Malformed(r#"source ["FILE","TEXT"]"#),
            _ => return None,
        })
    }
}

/// The directives of a text, each with the number of its line.
pub(crate) fn directives(text: &str) -> impl Iterator<Item = (u32, Directive<'_>)> {
    // Most shaders have none, and this search is far faster than splitting lines.
    let text = if text.contains("dbg:") { text } else { "" };
    (1..).zip(split_lines(text)).filter_map(|(number, line)| Some((number, Directive::parse(line)?)))
}

/// The lines of a text, split at every line break of the WGSL standard.
pub(crate) fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    std::iter::from_fn(move || {
        let breaks = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
        let (line, after) = rest.split_at(rest.find(breaks).unwrap_or(rest.len()));
        let is_line = !rest.is_empty();
        rest = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(breaks)).unwrap_or(after);
        is_line.then_some(line)
    })
}

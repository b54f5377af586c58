//! A preprocessor's output, with the comments that say where it came from.

use std::fmt::Write;

use crate::record::printable;

/// Builds a shader's text with the `// dbg:` comments that give the user's own files, lines and names.
#[derive(Clone, Debug, Default)]
pub struct Linked {
    text: String,
    /// The file and line that the end of the text is on.
    place: Option<(String, u32)>,
    /// The comments that follow the text.
    appendix: String,
}

impl Linked {
    /// Has what is pushed next start on this line of a file. Lines count from 1.
    pub fn move_to(&mut self, file: &str, line: u32) {
        match &self.place {
            Some((current, now)) if current == file && line.checked_sub(*now).is_some_and(|ahead| ahead < 4) => {
                self.text.extend((*now..line).map(|_| '\n'));
            }
            _ => _ = write!(self.text, "\n// dbg: line {line} {}\n", one_line(&printable(file))),
        }
        self.place = Some((file.to_owned(), line));
    }

    /// Appends code. Each `\n` in it goes on to the file's next line.
    pub fn push(&mut self, code: &str) {
        self.text.push_str(code);
        if let Some((_, line)) = &mut self.place {
            *line = line.saturating_add(code.matches('\n').count() as u32);
        }
    }

    /// Gives a file's whole text, for the page and for line counts. Without it they show what went into the shader.
    pub fn add_source(&mut self, file: &str, text: &str) {
        let both = serde_json::Value::from([&one_line(&printable(file)), text]);
        _ = writeln!(self.appendix, "// dbg: source {}", one_line(&both.to_string()));
    }

    /// Says what the user called a function, type or variable that the preprocessor renamed.
    ///
    /// Records, errors and `watch` then use that name.
    pub fn add_name(&mut self, renamed: &str, written: &str) {
        _ = writeln!(self.appendix, "// dbg: name {} {}", printable(renamed), printable(written));
    }

    /// The text to rewrite.
    pub fn finish(self) -> String {
        self.text + "\n" + &self.appendix
    }
}

/// Escapes, as JSON would, the line breaks of WGSL that JSON lets stand.
fn one_line(text: &str) -> String {
    text.replace('\u{85}', "\\u0085").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

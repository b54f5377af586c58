//! Where a shader's text came from.

use super::directive::{Directive, directives};
use super::escape::printable;
use super::names::WrittenNames;
use super::source::SourceMap;

/// What a text's `// dbg:` comments say of the user's own files and names, for the rewriter's errors and settings.
pub(crate) struct Origin<'a> {
    text: &'a str,
    map: SourceMap,
    pub names: WrittenNames<'a>,
}

impl<'a> Origin<'a> {
    pub fn read(text: &'a str) -> Self {
        Self { text, map: SourceMap::read(text), names: WrittenNames::read(text) }
    }

    /// The user's file and line for a line of the text. `name`, the module's own, stands for the lines before any marker.
    pub fn locate<'s>(&'s self, name: &'s str, line: u32) -> (&'s str, u32) {
        let (file, line) = self.map.locate(line);
        (self.map.file_name(file).unwrap_or(name), line)
    }

    /// The same, as `file:line`.
    pub fn place(&self, name: &str, line: u32) -> String {
        let (file, line) = self.locate(name, line);
        format!("{}:{line}", printable(file))
    }

    /// The line of the first comment that is meant for us but is malformed, and what to say of it.
    pub fn malformed(&self) -> Option<(u32, String)> {
        directives(self.text).find_map(|(line, directive)| match directive {
            Directive::Malformed(form) => Some((line, format!("this comment is ignored; write `// dbg: {form}`"))),
            _ => None,
        })
    }
}

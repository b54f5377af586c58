//! Places in the user's own files, where a preprocessor made the text that was rewritten.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Site, printable};

/// A range of text in one of the user's files. Lines and columns count from 1, and columns count characters.
///
/// `Display` gives `file:line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The file's name, or the module's label.
    pub file: &'a str,
    /// The line on which it starts.
    pub line: u32,
    /// The column of its first character.
    pub column: u32,
    /// The line on which it ends.
    pub end_line: u32,
    /// The column just after its last character.
    pub end_column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", printable(self.file), self.line)
    }
}

/// One of the files that a [`Shader`](super::Shader) was made from.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    name: &'a str,
    shader_text: &'a str,
    map: &'a SourceMap,
    index: usize,
}

impl<'a> SourceFile<'a> {
    pub(super) fn new(shader_name: &'a str, shader_text: &'a str, map: &'a SourceMap, index: usize) -> Self {
        Self { name: map.file_name(index).unwrap_or(shader_name), shader_text, map, index }
    }

    /// Its name, as records give it.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// Its whole text, unless only markers told of it.
    pub fn text(self) -> Option<&'a str> {
        self.map.named(self.index).map_or(Some(self.shader_text), |file| file.text.as_deref())
    }

    /// Its lines with their numbers, in order. Without its whole text, these are the ones that went into the shader.
    pub fn lines(self) -> Vec<(u32, &'a str)> {
        if let Some(text) = self.text() {
            return (1..).zip(split_lines(text)).collect();
        }
        let mut lines = Vec::new();
        for (number, text) in (1..).zip(split_lines(self.shader_text)) {
            let (file, line) = self.map.locate(number);
            if file == self.index && marker(text).is_none() {
                lines.push((line, text));
            }
        }
        // A file can be included twice.
        lines.sort_by_key(|&(line, _)| line);
        lines.dedup_by_key(|&mut (line, _)| line);
        lines
    }
}

/// Which line of which file each line of a shader's text came from, as its `// dbg: line N FILE` markers say.
///
/// File 0 is the text itself, and holds the lines before the first marker.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SourceMap {
    /// The files from 1 on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<NamedFile>,
    /// In the order of the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    markers: Vec<Marker>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NamedFile {
    name: String,
    text: Option<Arc<str>>,
}

/// From line `from` of the text on, lines are those of `file`, starting at `line`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Marker {
    from: u32,
    file: usize,
    line: u32,
}

impl SourceMap {
    /// Reads the markers of a text. One that is malformed is a plain comment.
    pub fn read(text: &str) -> Self {
        let mut map = Self::default();
        if !text.contains("dbg:") {
            return map;
        }
        let mut indices = FxHashMap::default();
        for (from, text) in (2..).zip(split_lines(text)) {
            let Some((line, name)) = marker(text).and_then(marker_place) else { continue };
            let file = *indices.entry(name).or_insert_with(|| {
                map.files.push(NamedFile { name: name.to_owned(), text: None });
                map.files.len()
            });
            map.markers.push(Marker { from, file, line });
        }
        map
    }

    /// The file and line that a line of the text came from.
    pub fn locate(&self, line: u32) -> (usize, u32) {
        match self.markers[..self.markers.partition_point(|marker| marker.from <= line)].last() {
            Some(marker) => (marker.file, marker.line.saturating_add(line - marker.from)),
            None => (0, line),
        }
    }

    /// The name that a marker gave to a file. File 0 has the shader's own.
    pub fn file_name(&self, file: usize) -> Option<&str> {
        self.named(file).map(|file| file.name.as_str())
    }

    fn named(&self, file: usize) -> Option<&NamedFile> {
        self.files.get(file.checked_sub(1)?)
    }

    pub(super) fn file_count(&self) -> usize {
        self.files.len() + 1
    }

    pub(super) fn is_sound(&self) -> bool {
        self.markers.is_sorted_by_key(|marker| marker.from)
            && self.markers.iter().all(|marker| marker.file < self.file_count())
    }

    /// Moves a site from its place in the text to its place in a file.
    pub(super) fn relocate(&self, site: &mut Site) {
        (site.file, site.line) = self.locate(site.line);
        // A range cannot leave its file, or run backwards.
        site.end = site.end.and_then(|[line, column]| {
            let (file, line) = self.locate(line);
            (file == site.file && [line, column] >= [site.line, site.column]).then_some([line, column])
        });
        for (file, line) in std::mem::take(&mut site.lines).into_iter().map(|line| self.locate(line)) {
            if file == site.file { site.lines.push(line) } else { site.included_lines.push((file, line)) }
        }
    }
}

/// What follows `// dbg: line`, on a line that holds nothing else.
fn marker(line: &str) -> Option<&str> {
    let directive = line.trim().strip_prefix("//")?.trim_start().strip_prefix("dbg:")?;
    let rest = directive.trim_start().strip_prefix("line")?;
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim_start())
}

/// The line and the file's name, which may stand in quotes as it does in C.
fn marker_place(marker: &str) -> Option<(u32, &str)> {
    let (line, name) = marker.split_once(char::is_whitespace)?;
    let name = name.trim_start();
    let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
    Some((line.parse().ok().filter(|&line| line > 0 && !name.is_empty())?, name))
}

/// The lines of a text, split at every line break of the WGSL standard.
fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    std::iter::from_fn(move || {
        let breaks = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
        let (line, after) = rest.split_at(rest.find(breaks).unwrap_or(rest.len()));
        let is_line = !rest.is_empty();
        rest = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(breaks)).unwrap_or(after);
        is_line.then_some(line)
    })
}

/// Whether a module's label is the name of a shader file.
pub(super) fn is_file_name(label: &str) -> bool {
    label.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("wgsl") || end.eq_ignore_ascii_case("wesl"))
}

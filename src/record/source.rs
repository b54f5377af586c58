//! Places in the user's own files, where a preprocessor made the text that was rewritten.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::directive::{Directive, directives, split_lines};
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
            if file == self.index && Directive::parse(text).is_none() {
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
    /// A capture has it in the shader's own text, from which it is read again.
    #[serde(skip)]
    text: Option<String>,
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
        let mut indices = FxHashMap::default();
        for (number, directive) in directives(text) {
            let Directive::Line { line, file: name } = directive else { continue };
            let file = *indices.entry(name).or_insert_with(|| {
                map.files.push(NamedFile { name: name.to_owned(), text: None });
                map.files.len()
            });
            map.markers.push(Marker { from: number + 1, file, line });
        }
        map
    }

    /// Gives the files the texts that `// dbg: source` comments hold.
    pub(super) fn read_sources(&mut self, text: &str) {
        let sources = directives(text).filter_map(|(_, directive)| match directive {
            Directive::Source(json) => serde_json::from_str::<(String, String)>(json).ok(),
            _ => None,
        });
        let mut sources: FxHashMap<_, _> = sources.collect();
        self.files.iter_mut().for_each(|file| file.text = sources.remove(&file.name));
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

/// Whether a module's label is the name of a shader file.
pub(super) fn is_file_name(label: &str) -> bool {
    label.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("wgsl") || end.eq_ignore_ascii_case("wesl"))
}

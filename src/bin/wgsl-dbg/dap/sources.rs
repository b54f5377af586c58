//! The files that steps are in, as an editor knows them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use wgsl_dbg::Log;
use wgsl_dbg::record::{Shader, Site, SourceFile};

use crate::files;

/// How an editor names a file.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    path: Option<PathBuf>,
    source_reference: Option<usize>,
}

struct Source<'a> {
    file: SourceFile<'a>,
    /// Where it is on disk, if what is there is what ran. Otherwise the editor gets its text from us.
    path: Option<PathBuf>,
}

#[derive(Default)]
pub struct Sources<'a> {
    all: Vec<Source<'a>>,
    numbers: FxHashMap<(*const Shader, usize), usize>,
}

fn is_at(file: SourceFile, path: &Path) -> bool {
    let is_same = |text: String| {
        // Where a preprocessor gave only markers, its output is all that we have of the lines.
        file.text().is_none_or(|known| known.lines().eq(text.lines()))
    };
    path.is_file() && files::read_text(path).is_ok_and(is_same)
}

impl<'a> Sources<'a> {
    /// Looks for each file from the working folder, and then from that of `program`.
    pub fn new(log: &'a Log, program: &Path) -> Self {
        let mut sources = Self::default();
        for shader in log.shaders() {
            for (index, file) in shader.files().enumerate() {
                let is_same = |known: &Source| (known.file.name(), known.file.lines()) == (file.name(), file.lines());
                let number = sources.all.iter().position(is_same).unwrap_or_else(|| {
                    let places = [file.name().into(), program.parent().unwrap_or(program).join(file.name())];
                    let path = places.into_iter().find(|path| is_at(file, path));
                    sources.all.push(Source { file, path: path.and_then(|path| std::path::absolute(path).ok()) });
                    sources.all.len() - 1
                });
                sources.numbers.insert((Arc::as_ptr(shader), index), number);
            }
        }
        sources
    }

    pub fn of(&self, shader: &Arc<Shader>, site: &Site) -> usize {
        self.numbers[&(Arc::as_ptr(shader), site.file)]
    }

    pub fn is_named(&self, number: usize, named: &Named) -> bool {
        let paths = self.all[number].path.as_ref().zip(named.path.as_ref());
        named.source_reference == Some(number + 1)
            || paths.is_some_and(|(own, named)| same_file::is_same_file(own, named).unwrap_or(false))
    }

    pub fn describe(&self, number: usize) -> Json {
        let Source { file, path } = &self.all[number];
        let name = file.name().rsplit(['/', '\\']).next();
        match path {
            Some(path) => json!({ "name": name, "path": path.to_string_lossy() }),
            None => json!({ "name": name, "sourceReference": number + 1, "origin": "as it ran" }),
        }
    }

    /// The text for a `sourceReference`, with empty lines for those that are not known.
    pub fn text(&self, reference: usize) -> Option<String> {
        const MOST_LINES: u32 = 1 << 20;
        let (mut text, mut written) = (String::new(), 0);
        for (number, line) in self.all.get(reference.checked_sub(1)?)?.file.lines() {
            text.extend((written + 1..number.min(MOST_LINES)).map(|_| '\n').chain(line.chars()).chain(['\n']));
            written = number.min(MOST_LINES);
        }
        Some(text)
    }
}

//! The source files of a log. One that several shaders include is there once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::record::{Shader, SourceFile, printable};

/// A file's name and lines. An edited file keeps its name, so that alone would not do.
type Identity<'a> = (&'a str, Vec<(u32, &'a str)>);

/// Numbers files as they are first asked for.
#[derive(Default)]
pub struct Files<'a> {
    pub all: Vec<SourceFile<'a>>,
    of_shader: FxHashMap<(*const Shader, usize), usize>,
    of_identity: FxHashMap<Identity<'a>, usize>,
}

impl<'a> Files<'a> {
    /// The place in [`Files::all`] of one of a shader's files.
    pub fn number(&mut self, shader: &'a Arc<Shader>, index: usize) -> usize {
        *self.of_shader.entry((Arc::as_ptr(shader), index)).or_insert_with(|| {
            let file = shader.file(index);
            *self.of_identity.entry((file.name(), file.lines())).or_insert_with(|| {
                self.all.push(file);
                self.all.len() - 1
            })
        })
    }
}

/// A file's numbered lines, safe to show.
pub fn printable_lines(file: SourceFile) -> Vec<(u32, String)> {
    let shown = |line: &str| printable(&line.replace('\t', "    ")).into_owned();
    file.lines().into_iter().map(|(number, line)| (number, shown(line))).collect()
}

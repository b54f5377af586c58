//! Prepares Bevy's shader assets for WESL, and remembers them for when WESL's output comes back.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use bevy::asset::AssetPath;
use bevy::prelude::*;
use bevy::shader::{ShaderImport, Source};

use crate::relink::relink;
use crate::tags::SourceFile;

/// The end of a source that has been prepared.
const PREPARED: &str = "\n// Prepared by wgsl-dbg.\n";

/// The sources of all shaders. The main world adds to it, and the threads that make modules read it.
#[derive(Resource, Clone, Default)]
pub struct Sources(Arc<RwLock<Known>>);

#[derive(Default)]
struct Known {
    /// A tag holds a place in this list. An edited file gets a new one, as a module of the old text may be under way.
    wesl: Vec<SourceFile>,
    /// The names of plain WGSL files, by their text, which Bevy passes on as it is.
    wgsl: HashMap<String, String>,
}

impl Sources {
    /// The label and the text for a module that Bevy is about to make.
    pub fn restore(&self, text: &str) -> Option<(String, String)> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        match known.wgsl.get(text) {
            Some(name) => Some((name.clone(), text.to_owned())),
            None => relink(text, &known.wesl),
        }
    }
}

/// Tags each shader that is new or was loaded again. It runs before the render world takes its copy.
pub fn prepare(mut shaders: ResMut<Assets<Shader>>, sources: Res<Sources>, server: Res<AssetServer>) {
    if !shaders.is_changed() {
        return;
    }
    let shaders = shaders.bypass_change_detection();
    let mut known = sources.0.write().unwrap_or_else(PoisonError::into_inner);
    for id in shaders.ids().collect::<Vec<_>>() {
        let Some(shader) = shaders.get_mut_untracked(id) else { continue };
        let name = shader.path.trim_start_matches("embedded://");
        match &shader.source {
            Source::Wgsl(text) if !known.wgsl.contains_key(&**text) => {
                known.wgsl.insert(text.to_string(), name.to_owned());
            }
            Source::Wesl(text) if !text.ends_with(PREPARED) => {
                let file = SourceFile::new(name.to_owned(), text.to_string());
                if file.tokens.text() != file.text {
                    load_imports(shader, file.tokens.text(), &server);
                }
                shader.source = Source::Wesl((file.tagged(known.wesl.len()) + PREPARED).into());
                known.wesl.push(file);
            }
            _ => {}
        }
    }
}

/// Bevy finds no imports in a file that WESL cannot parse, such as one that prints. This does what its loader would have.
fn load_imports(shader: &mut Shader, parsable: &str, server: &AssetServer) {
    shader.imports = Shader::from_wesl(parsable.to_owned(), shader.path.clone()).imports;
    for import in &shader.imports {
        let ShaderImport::AssetPath(module) = import else { continue };
        let path = AssetPath::from(format!("{}.wesl", module.trim_start_matches('/')));
        // An import names a module or an item in one, and only a module has a file.
        let source = server.get_source(path.source());
        if source.is_ok_and(|source| pollster::block_on(source.reader().read(path.path())).is_ok()) {
            shader.file_dependencies.push(server.load(path));
        }
    }
}

//! Keeps the user's names and ours apart.
//!
//! All that we declare starts with [`PREFIX`]. Where one of the user's declarations would hide something that our
//! code needs, the output calls it by another name. naga is always asked about the names as they were written.

use rustc_hash::FxHashMap;

use super::tree::{DeclarationId, DeclarationKind, Tree};

pub const PREFIX: &str = "_dbg_";

/// The predeclared names that our code uses. A test holds the support code to this list.
#[rustfmt::skip]
const PREDECLARED: &[&str] = &[
    "array", "arrayLength", "atomic", "atomicAdd", "atomicCompareExchangeWeak", "atomicLoad", "atomicMax", "atomicMin",
    "atomicStore", "atomicSub", "bitcast", "bool", "countLeadingZeros", "countTrailingZeros", "f16", "f32", "f64",
    "function", "i16", "i32", "i64", "immediate", "mat2x2", "mat2x3", "mat2x4", "mat3x2", "mat3x3", "mat3x4", "mat4x2",
    "mat4x3", "mat4x4", "max", "min", "private", "ptr", "read", "read_write", "select", "storage", "storageBarrier",
    "subgroupMax", "subgroupMin", "textureDimensions", "textureNumLayers", "textureNumLevels", "textureNumSamples",
    "u16", "u32", "u64", "vec2", "vec3", "vec4", "workgroup", "workgroupBarrier", "write",
];

/// Whether our code may need this name to mean something else than what the user declares.
pub fn is_needed(name: &str) -> bool {
    name.starts_with(PREFIX) || PREDECLARED.binary_search(&name).is_ok()
}

/// What the output calls the user's declarations.
#[derive(Default)]
pub struct Names<'a> {
    pub renamed: FxHashMap<DeclarationId, String>,
    /// The names that we may need and cannot have, since the host knows an entry point or an override by them.
    pub taken: Vec<(&'a str, DeclarationId)>,
}

impl<'a> Names<'a> {
    pub fn choose(text: &'a str, tree: &Tree) -> Self {
        // Our code names a variable wherever it is written, which through a pointer can be where it is hidden.
        let mut hides_pointee = Vec::with_capacity(tree.declarations.len());
        let mut names = Self::default();
        for (id, declaration) in (0..).map(DeclarationId).zip(&tree.declarations) {
            let name = &text[declaration.name];
            let is_pointee = |hidden: DeclarationId| match tree[hidden].kind {
                DeclarationKind::Var => tree[hidden].is_addressed,
                DeclarationKind::Parameter(_) => tree[hidden].ty.as_ref().is_some_and(|ty| text[ty.name] == *"ptr"),
                _ => false,
            };
            let hides = declaration.hides.is_some_and(|hidden| is_pointee(hidden) || hides_pointee[hidden.0 as usize]);
            hides_pointee.push(hides);
            match declaration.kind {
                _ if !hides && !is_needed(name) => {}
                DeclarationKind::EntryPoint | DeclarationKind::Override => names.taken.push((name, id)),
                _ => _ = names.renamed.insert(id, format!("{PREFIX}my{}_{name}", names.renamed.len())),
            }
        }
        names
    }
}

#[test]
fn the_predeclared_names_are_in_order() {
    assert!(PREDECLARED.is_sorted());
}

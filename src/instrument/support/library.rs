//! The support code: real WGSL in this folder, of which a module gets only what it uses, and no comments.

use std::mem::offset_of;
use std::sync::LazyLock;

use crate::instrument::span::Span;
use crate::instrument::syntax::token::{self, Lexed};
use crate::instrument::syntax::{self, names::PREFIX};
use crate::record::shadow::{self, Aliases, Map};
use crate::record::wire::{self, Header};

/// One declaration of ours.
#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub code: String,
}

impl Definition {
    pub fn constant(name: &str, value: impl std::fmt::Display) -> Self {
        Self { name: format!("{PREFIX}{name}"), code: format!("const {PREFIX}{name} = {value};") }
    }
}

/// Our names in `code`.
pub fn names(code: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    code.match_indices(PREFIX).filter_map(move |(at, _)| code[at..].split(|c| !is_word(c)).next())
}

fn definitions(files: &[&str]) -> Vec<Definition> {
    let mut definitions = Vec::new();
    for text in files {
        let mut lexed = Lexed::default();
        let tree = token::lex(text, &mut lexed).and_then(|()| syntax::parse(text, &lexed.tokens));
        let tree = tree.expect("a test compiles the support code");
        let define =
            |&(id, span): &(_, Span)| Definition { name: text[tree[id].name].to_owned(), code: text[span].to_owned() };
        definitions.extend(tree.globals.iter().map(define));
    }
    definitions
}

/// What every module may use.
pub static COMMON: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let constants = [
        ("SILENT", wire::SILENT as usize),
        ("STAGE_SHIFT", wire::STAGE_SHIFT as usize),
        ("HAS_UNIT", wire::HAS_UNIT as usize),
        ("SIGNED_UNIT", wire::SIGNED_UNIT as usize),
        ("CHOSEN", wire::CHOSEN as usize),
        ("STEPPED", wire::STEPPED as usize),
        ("CHUNK_WORDS", wire::CHUNK_WORDS),
        ("CHUNK_HEAD_WORDS", wire::CHUNK_HEAD_WORDS),
        ("CHUNK_MARGIN", wire::CHUNK_MARGIN),
        ("FULL_CHUNK", wire::FULL_CHUNK as usize),
        ("LAST_CHUNK", wire::LAST_CHUNK as usize),
        ("SPARE_EXAMPLES", wire::SPARE_EXAMPLES),
        ("FAILURE_EXAMPLES", wire::FAILURE_EXAMPLES),
        ("SMALL", wire::SMALL_RECORD_WORDS),
        ("LARGEST", wire::MAX_RECORD_WORDS),
        ("CURSORS", offset_of!(Header, cursors) / 4),
        ("BULK", offset_of!(Header, bulk) / 4),
        ("CUT", offset_of!(Header, cut) / 4),
        ("LOST", offset_of!(Header, lost) / 4),
        ("OVERSIZED", offset_of!(Header, oversized) / 4),
    ];
    let files = [
        include_str!("log.wgsl"),
        include_str!("values.wgsl"),
        include_str!("findings.wgsl"),
        include_str!("guards.wgsl"),
        include_str!("steps.wgsl"),
    ];
    constants
        .into_iter()
        .map(|(name, value)| Definition::constant(name, format!("{value}u")))
        .chain(definitions(&files))
        .collect()
});

/// What `check=races` uses.
pub static RACES: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let aliases = offset_of!(Map, aliases);
    let offsets = [
        ("KEYS", offset_of!(Header, keys)),
        ("BASES", offset_of!(Map, bases)),
        ("POOL", offset_of!(Map, pool)),
        ("POOL_WORDS", offset_of!(Map, pool_words)),
        ("CELLS", offset_of!(Map, cells)),
        ("CELL_WORDS", offset_of!(Map, cell_words)),
        ("ALIASED_BYTES", aliases + offset_of!(Aliases, bytes)),
        ("ALIASES", aliases + offset_of!(Aliases, addresses)),
    ];
    let words = offsets.into_iter().map(|(name, bytes)| (name, bytes / 4));
    (words.chain([
        ("MOST_ALIASES", shadow::MOST_ALIASES),
        ("REGIONS", shadow::REGIONS as usize),
        ("HEAD_WORDS", wire::RECORD_HEAD_WORDS),
    ]))
    .map(|(name, value)| Definition::constant(name, format!("{value}u")))
    .chain(definitions(&[include_str!("races.wgsl"), include_str!("race_shadow.wgsl")]))
    .collect()
});

pub static BUILT_INS: LazyLock<Vec<Definition>> = LazyLock::new(|| definitions(&[include_str!("built_ins.wgsl")]));
pub static BUILT_INS_TAKEN: LazyLock<Vec<Definition>> =
    LazyLock::new(|| definitions(&[include_str!("built_ins_taken.wgsl")]));
pub static SLOT_BOUND: LazyLock<Vec<Definition>> = LazyLock::new(|| definitions(&[include_str!("slot_bound.wgsl")]));
pub static SLOT_IMMEDIATE: LazyLock<Vec<Definition>> =
    LazyLock::new(|| definitions(&[include_str!("slot_immediate.wgsl")]));

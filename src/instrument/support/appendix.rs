//! The code that goes after the user's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::{self, Definition};
use crate::options::Binding;

/// The log's variable.
const LOG: &str = "_dbg_out";

/// The declarations that are made up for one module. Those that nothing comes to use are left out of its text.
#[derive(Default)]
pub struct Generated {
    definitions: Vec<Definition>,
    shared: FxHashMap<String, String>,
}

impl Generated {
    /// A later definition of a name replaces an earlier one.
    pub fn define(&mut self, name: &str, code: String) {
        self.definitions.push(Definition { name: name.to_owned(), code });
    }

    /// Adds the support code of `check=races`, which other modules need not pay for.
    pub fn add_race_support(&mut self) {
        self.definitions.extend_from_slice(&library::RACES);
    }

    pub fn constant(&mut self, name: &str, value: impl std::fmt::Display) {
        self.definitions.push(Definition::constant(name, value));
    }

    /// Declares `keyword _dbg_stemN rest`, unless the same is there already, and gives its name.
    pub fn share(&mut self, keyword: &str, stem: &str, rest: String) -> String {
        let name = format!("_dbg_{stem}{}", self.shared.len());
        let known = self.shared.entry(rest).or_insert_with_key(|rest| {
            self.definitions.push(Definition { code: format!("{keyword} {name}{rest}"), name: name.clone() });
            name
        });
        known.clone()
    }

    /// All that `inline`, our code inside the user's, needs.
    pub fn appendix<'a>(&'a self, inline: impl Iterator<Item = &'a str>, built_ins_are_taken: bool) -> Appendix {
        let built_ins = if built_ins_are_taken { &library::BUILT_INS_TAKEN } else { &library::BUILT_INS };
        let all = self.definitions.iter().chain(library::COMMON.iter()).chain(built_ins.iter());
        let (code, open) = gather(all.collect(), inline.flat_map(library::names).collect());
        let needs_log = open.iter().any(|name| is_linked(name));
        Appendix { code, open, needs_log }
    }
}

/// Whether a name is the log, or one of the functions that reach it by the [`Linkage`].
fn is_linked(name: &str) -> bool {
    name == LOG || library::SLOT_BOUND.iter().any(|definition| definition.name == name)
}

/// The code of `wanted` and of all that it uses, in the order of `definitions`; and the names that those lack.
fn gather<'a>(definitions: Vec<&'a Definition>, mut wanted: Vec<&'a str>) -> (String, Vec<String>) {
    let positions: FxHashMap<_, _> = definitions.iter().map(|definition| definition.name.as_str()).zip(0..).collect();
    let (mut seen, mut used, mut open) = (FxHashSet::default(), Vec::<usize>::new(), Vec::new());
    while let Some(name) = wanted.pop() {
        match positions.get(name) {
            _ if !seen.insert(name) => {}
            Some(&position) => {
                used.push(position);
                wanted.extend(library::names(&definitions[position].code));
            }
            None => {
                // The log is declared with its binding, and its type here.
                wanted.extend(is_linked(name).then_some("_dbg_Slot"));
                open.push(name.to_owned());
            }
        }
    }
    used.sort_unstable();
    (used.into_iter().flat_map(|position| [definitions[position].code.as_str(), "\n"]).collect(), open)
}

/// Our declarations, but for those that depend on the [`Linkage`].
#[derive(Clone, Debug, Default)]
pub struct Appendix {
    pub code: String,
    /// The names that it uses and does not declare.
    open: Vec<String>,
    pub needs_log: bool,
}

/// How a host gives a shader its log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linkage {
    pub binding: Binding,
    pub slot: SlotSource,
}

/// How a dispatch or draw learns which slot is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotSource {
    /// The log is bound at that slot.
    Binding,
    /// An immediate has its number. Slots are this many bytes apart.
    #[cfg_attr(not(any(test, feature = "host")), expect(dead_code))]
    Immediate { stride: u32 },
}

impl Appendix {
    /// All that goes after the user's text.
    pub fn text(&self, linkage: Option<Linkage>) -> String {
        if self.code.is_empty() {
            return String::new();
        }
        format!(
            "\n// Added by wgsl-dbg.\n{}{}",
            self.code,
            linkage.map(|linkage| self.link(linkage)).unwrap_or_default()
        )
    }

    /// The declarations that complete it, the log's last.
    fn link(&self, Linkage { binding: Binding { group, binding }, slot }: Linkage) -> String {
        let (file, stride) = match slot {
            SlotSource::Binding => (&library::SLOT_BOUND, 0),
            SlotSource::Immediate { stride } => (&library::SLOT_IMMEDIATE, stride / 4),
        };
        let stride = Definition::constant("SLOT_STRIDE_WORDS", format!("{stride}u"));
        let (code, _) =
            gather([&stride].into_iter().chain(file.iter()).collect(), self.open.iter().map(String::as_str).collect());
        format!("{code}@group({group}) @binding({binding}) var<storage, read_write> {LOG}: _dbg_Slot;\n")
    }
}

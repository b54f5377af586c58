//! The code that goes after the user's: what was generated, and what it uses of `support.wgsl`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::record::wire;

/// The log's variable, which is declared last so that its binding can be changed.
const BUFFER: &str = "out";

struct Library {
    paragraphs: Vec<String>,
    by_name: FxHashMap<String, usize>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let numbers = [
        ("SILENT", wire::SILENT as usize),
        ("STAGE_SHIFT", wire::STAGE_SHIFT as usize),
        ("HAS_UNIT", wire::HAS_UNIT as usize),
        ("SIGNED_UNIT", wire::SIGNED_UNIT as usize),
        ("SPARE_EXAMPLES", wire::SPARE_EXAMPLES),
        ("FAILURE_EXAMPLES", wire::FAILURE_EXAMPLES),
        ("SMALL", wire::SMALL_RECORD_WORDS),
        ("LARGEST", wire::MAX_RECORD_WORDS),
    ];
    let code = include_str!("support.wgsl").lines().filter(|line| !line.starts_with("//"));
    let code = code.collect::<Vec<_>>().join("\n");
    let code =
        numbers.iter().fold(code, |code, (name, number)| code.replace(&format!("{{{name}}}"), &number.to_string()));
    let paragraphs: Vec<_> = code.split("\n\n").map(|paragraph| paragraph.trim().to_owned()).collect();
    let declared = |(index, paragraph): (usize, &String)| Some((names(paragraph).next()?.to_owned(), index));
    Library { by_name: paragraphs.iter().enumerate().filter_map(declared).collect(), paragraphs }
});

/// Our names in `code`, without their `$`.
fn names(code: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    code.split('$').skip(1).map(move |rest| &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())])
}

#[derive(Default)]
pub struct Support {
    generated: Vec<String>,
    shared: FxHashMap<String, String>,
}

impl Support {
    pub fn declare(&mut self, declaration: String) {
        self.generated.push(declaration);
    }

    /// Declares `keyword $stemN rest`, unless the same is there already, and gives its name.
    pub fn share(&mut self, keyword: &str, stem: &str, rest: String) -> String {
        let name = format!("${stem}{}", self.shared.len());
        let known = self.shared.entry(rest).or_insert_with_key(|rest| {
            self.generated.push(format!("{keyword} {name}{rest}"));
            name
        });
        known.clone()
    }

    /// The text to append, and whether it needs the log. `inline` is our code inside the user's.
    pub fn finish<'a>(&'a self, inline: impl Iterator<Item = &'a str>, has_units: bool) -> (String, bool) {
        let put_unit = if has_units { " $put_u32($unit);" } else { "" };
        let mut used: Vec<Option<String>> = vec![None; LIBRARY.paragraphs.len()];
        let mut needs_log = false;
        let mut pending = Vec::new();
        let mut scan = |code: &str, pending: &mut Vec<usize>| {
            for name in names(code) {
                needs_log |= name == BUFFER;
                pending.extend(LIBRARY.by_name.get(if name == BUFFER { "Slot" } else { name }));
            }
        };
        inline.chain(self.generated.iter().map(String::as_str)).for_each(|code| scan(code, &mut pending));
        while let Some(index) = pending.pop() {
            if used[index].is_none() {
                scan(used[index].insert(LIBRARY.paragraphs[index].replace("{PUT_UNIT}", put_unit)), &mut pending);
            }
        }
        let code = self.generated.iter().chain(used.iter().flatten());
        (code.flat_map(|declaration| [declaration.as_str(), "\n"]).collect(), needs_log)
    }
}

/// The declaration of the log.
pub fn buffer(binding: crate::Binding) -> String {
    let crate::Binding { group, binding } = binding;
    format!("@group({group}) @binding({binding}) var<storage, read_write> ${BUFFER}: $Slot;\n")
}

/// The replacements, and the declaration, with which the code takes its slot's number from an immediate.
/// The slot that is bound is then the first of its pipeline's, which differ only in that number and in `hung`.
#[cfg(feature = "host")]
pub fn slot_in_immediate(slot_stride: u32) -> ([(&'static str, String); 3], &'static str) {
    let hung = format!("&$out.words[($slot - $out.map.id) * {}u - 1u]", slot_stride / 4);
    let if_later = |opening, code: String| (opening, format!("{opening} if $slot != $out.map.id {{ {code} }}"));
    let replacements = [
        ("$put_u32(map.id)", "$put_u32($slot)".to_owned()),
        if_later("fn $halted() -> bool {", format!("return atomicLoad({hung}) != 0u;")),
        if_later("fn $halt() {", format!("atomicStore({hung}, 1u); return;")),
    ];
    (replacements, "var<immediate> $slot: u32;\n")
}

//! No file in `src/` imports another that imports it back, and the engine imports nothing that does I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

type ModulePath = Vec<String>;

/// The paths that one file names.
#[derive(Default)]
struct Module {
    /// What it uses itself.
    imports: Vec<ModulePath>,
    /// What it only passes on, with `pub use`.
    exports: Vec<ModulePath>,
    code: String,
}

/// Every module under `folder` but the tests, by its path from the crate's root.
fn read(folder: &Path, path: &[String], modules: &mut BTreeMap<ModulePath, Module>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let own = if ["mod", "lib", "main"].contains(&name) { path.to_vec() } else { [path, &[name.into()]].concat() };
        if name == "tests" || name == "bin" {
            continue;
        } else if file.is_dir() {
            read(&file, &own, modules);
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            modules.insert(own, parse(&std::fs::read_to_string(file).unwrap()));
        }
    }
}

fn parse(text: &str) -> Module {
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let mut module = Module::default();
    static USES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\s*(pub(?:\([^)]*\))? )?use ([^;]+);").unwrap());
    for statement in USES.captures_iter(&code) {
        let list = if statement.get(1).is_some() { &mut module.exports } else { &mut module.imports };
        expand(&statement[2], list);
    }
    static INLINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(?:crate|super)(?:::\w+)+").unwrap());
    INLINE.find_iter(&USES.replace_all(&code, "")).for_each(|path| expand(path.as_str(), &mut module.imports));
    Module { code, ..module }
}

/// The paths in a tree such as `a::{b, c::{self, d}}`.
fn expand(tree: &str, paths: &mut Vec<ModulePath>) {
    let (mut prefixes, mut path) = (vec![Vec::new()], Vec::new());
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"as \w+|\w+|[{},]").unwrap());
    for token in TOKENS.find_iter(tree).map(|token| token.as_str()).chain([","]) {
        match token {
            "{" => prefixes.push([prefixes.last().unwrap().clone(), std::mem::take(&mut path)].concat()),
            "," | "}" => {
                if !path.is_empty() {
                    let whole = prefixes.last().unwrap().iter().cloned().chain(path.drain(..));
                    paths.push(whole.filter(|name| name != "self").collect());
                }
                if token == "}" {
                    prefixes.pop();
                }
            }
            _ if token.starts_with("as ") => {}
            _ => path.push(token.to_owned()),
        }
    }
}

/// The module that defines what `path` names in the module `at`, if it is in this crate.
fn resolve(modules: &BTreeMap<ModulePath, Module>, at: &[String], path: &[String]) -> Option<ModulePath> {
    let mut module = at.to_vec();
    for (index, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "wgpu" => return None,
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            _ if modules.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let Module { imports, exports, .. } = &modules[&module];
                let passed_on = exports.iter().chain(imports).find(
                    |other| matches!(&other[..], [.., from, last] if last == name && Some(from) != module.last()),
                );
                return match passed_on {
                    Some(other) => resolve(modules, &module, &[other, &path[index + 1..]].concat()),
                    None => Some(module),
                };
            }
        }
    }
    Some(module)
}

fn circles(modules: &BTreeMap<ModulePath, Module>) -> BTreeSet<Vec<String>> {
    let imports_of = |(at, module): (&ModulePath, &Module)| {
        let targets = module.imports.iter().filter_map(|path| resolve(modules, at, path));
        (at.clone(), targets.filter(|target| target != at).collect())
    };
    let mut reach: BTreeMap<ModulePath, BTreeSet<ModulePath>> = modules.iter().map(imports_of).collect();
    for via in modules.keys() {
        let onward = reach[via].clone();
        reach.values_mut().filter(|reached| reached.contains(via)).for_each(|reached| reached.extend(onward.clone()));
    }
    let circle_of =
        |at| reach[at].iter().filter(|other| reach[*other].contains(at)).map(|other| other.join("::")).collect();
    modules.keys().map(circle_of).filter(|circle: &Vec<String>| !circle.is_empty()).collect()
}

fn modules(folder: &str) -> BTreeMap<ModulePath, Module> {
    let mut modules = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &[], &mut modules);
    modules
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let all: Vec<_> = ["src", "src/bin/wgsl-dbg"].into_iter().flat_map(|folder| circles(&modules(folder))).collect();
    assert!(all.is_empty(), "{}", all.iter().map(|circle| circle.join(", ") + "\n").collect::<String>());
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let files = [
        ("", "pub use a::{A, Other};"),
        ("a", "use super::b::{self, B};"),
        ("b", "fn f(_: crate::A) {}"),
        ("c", "use crate::A;"),
    ];
    let module = |(name, text): (&str, &str)| (name.split_terminator("::").map(String::from).collect(), parse(text));
    assert_eq!(circles(&files.into_iter().map(module).collect()), [vec!["a".to_owned(), "b".to_owned()]].into());
}

#[test]
fn the_engine_has_no_wgpu_thread_lock_or_clock() {
    let banned =
        Regex::new(r"wgpu::|crate::(host|attach|compat)|std::thread|Mutex|RwLock|OnceLock|Atomic|Instant").unwrap();
    for (path, module) in modules("src").iter().filter(|(path, _)| path.first().is_some_and(|top| top == "engine")) {
        assert_eq!(banned.find(&module.code).map(|found| found.as_str()), None, "{}", path.join("::"));
    }
}

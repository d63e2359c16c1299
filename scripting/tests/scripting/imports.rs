//! The crate's top-level modules must not import each other in a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// For each module, the modules that it names.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// The code of a file, or of every Rust file in a folder, without comment lines.
fn code_in(path: &Path) -> String {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries
            .map(|entry| code_in(&entry.unwrap().path()))
            .collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split_inclusive('\n');
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect()
}

/// The first name of each path that follows `prefix`: `a` and `b` for `crate::{a::{c, d}, b}`.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let first_name = |text: &str| -> String {
        let letters = text.trim_start().chars();
        letters
            .take_while(|c| c.is_alphanumeric() || "_*".contains(*c))
            .collect()
    };
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        if !rest.starts_with('{') {
            names.insert(first_name(rest));
            continue;
        }
        let mut depth = 0;
        for (index, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => _ = names.insert(first_name(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

/// Takes the code of `lib.rs` and of each module. A name that `lib.rs` re-exports counts as the
/// module that it comes from.
fn graph(root: &str, modules: &BTreeMap<String, String>) -> Graph {
    let exported_as = |name: &str| -> Vec<String> {
        let exports =
            |module: &&String| names_after(&format!("use {module}::"), root).contains(name);
        modules.keys().filter(exports).cloned().collect()
    };
    let mut graph = Graph::new();
    for (module, code) in modules {
        let imports = graph.entry(module.clone()).or_default();
        for name in names_after("crate::", code) {
            if modules.contains_key(&name) {
                imports.insert(name);
            } else if exported_as(&name).is_empty() {
                imports.extend(exported_as("*"));
            } else {
                imports.extend(exported_as(&name));
            }
        }
        imports.remove(module);
    }
    graph
}

/// Removes the modules that import nothing until none is left to remove. What remains is in a
/// cycle, or imports one.
fn cycles(mut graph: Graph) -> Graph {
    while let Some((leaf, _)) = { graph.extract_if(.., |_, imports| imports.is_empty()).next() } {
        for imports in graph.values_mut() {
            imports.remove(&leaf);
        }
    }
    graph
}

#[test]
fn top_level_modules_form_no_cycle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::<String, String>::new();
    for entry in fs::read_dir(&source).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        *modules.entry(name.to_owned()).or_default() += &code_in(&path);
    }
    let root = modules.remove("lib").unwrap();
    let graph = graph(&root, &modules);
    assert!(graph["api"].contains("host"), "no imports were found");
    assert_eq!(cycles(graph), Graph::new());
}

#[test]
fn a_cycle_through_a_re_export_is_found() {
    let modules = [
        ("a", "use crate::{c::{X, Y}, b::Z};"),
        ("b", "fn f() { crate::Thing::new(); }"),
        ("c", ""),
    ];
    let modules = modules.map(|(name, code)| (name.into(), code.into()));
    let found = cycles(graph("pub use a::{Other, Thing};", &modules.into()));
    assert_eq!(found.keys().collect::<Vec<_>>(), ["a", "b"]);
}

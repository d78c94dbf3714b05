//! The direction of imports in the library, which `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each module may use itself and those before it.
const LAYERS: &[&str] = &[
    "prefetch", "limits", "rng", "event", "trigger", "ledger", "space", "rules", "content",
    "state", "query", "sim", "world", "net", "record",
];
/// Uses that the order allows, but the design does not.
const FORBIDDEN: &[(&str, &str)] = &[
    ("state", "content"),
    ("query", "content"),
    ("sim", "content"),
    ("net", "sim"),
    ("record", "sim"),
    ("record", "net"),
];

/// A path from the crate's root, such as `["sim", "unit", "life"]`.
type ModulePath = Vec<String>;

/// The source of each module below `folder`, without its comments.
fn read_modules(folder: &Path, parent: &[String], found: &mut BTreeMap<ModulePath, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        module.extend((name != "mod" && name != "lib").then(|| name.to_owned()));
        if path.is_dir() {
            read_modules(&path, &module, found);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            // An inline test module has another `super`, and may use anything.
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let lines = lines.map(|line| line.split("//").next().unwrap());
            found.insert(module, Vec::from_iter(lines).join("\n"));
        }
    }
}

/// Adds every path in the tree at the start of `text`, such as `a::{b, c::D}`, and returns the text
/// after it.
fn expand<'a>(prefix: &[String], text: &'a str, paths: &mut Vec<ModulePath>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            rest = expand(prefix, rest, paths);
            rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let length = text.find(|it: char| !it.is_alphanumeric() && it != '_');
    let (name, rest) = text.split_at(length.unwrap_or(text.len()));
    let mut path = prefix.to_vec();
    match name {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "self" | "" => {}
        name => path.push(name.to_owned()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => expand(&path, rest, paths),
        None => {
            paths.push(path);
            rest
        }
    }
}

/// The paths that a module names, in a `use` or in its code.
fn paths_in(module: &[String], code: &str) -> Vec<ModulePath> {
    let mut paths = Vec::new();
    for start in ["crate::", "super::"] {
        for (at, _) in code.match_indices(start) {
            if !code[..at].ends_with("::") {
                expand(module, &code[at..], &mut paths);
            }
        }
    }
    for (at, start) in code.match_indices("use ") {
        let line = code[..at].rsplit('\n').next().unwrap().trim();
        if line.is_empty() || line.starts_with("pub") && !line.contains('"') {
            expand(module, &code[at + start.len()..], &mut paths);
        }
    }
    paths
}

/// For each module, the modules that it uses. A name that `lib.rs` re-exports counts as a use of
/// the module that it comes from.
fn imports() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let mut sources = BTreeMap::new();
    read_modules(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        &[],
        &mut sources,
    );
    let exports = paths_in(&[], &sources.remove(&Vec::new()).unwrap());
    let home = |path: &ModulePath| {
        let is_module = sources.contains_key(path.get(..1)?);
        let exported = exports.iter().find(|it| it.last() == path.first());
        let path = if is_module { path } else { exported? };
        let mut prefixes = (1..=path.len()).rev().map(|length| &path[..length]);
        prefixes
            .find(|it| sources.contains_key(*it))
            .map(<[_]>::to_vec)
    };
    let uses = |(module, code): (&ModulePath, &String)| {
        let used = paths_in(module, code);
        let used = used.iter().filter_map(home).filter(|it| it != module);
        (module.clone(), used.collect())
    };
    sources.iter().map(uses).collect()
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let rank = |module: &ModulePath| {
        let found = LAYERS.iter().position(|it| *it == module[0]);
        found.unwrap_or_else(|| panic!("give `{}` its place in LAYERS", module[0]))
    };
    let (mut wrong, mut count) = (Vec::new(), 0);
    for (module, used) in imports() {
        for used in used {
            count += 1;
            if rank(&used) > rank(&module) || FORBIDDEN.contains(&(&module[0], &used[0])) {
                wrong.push(format!("{} uses {}", module.join("::"), used.join("::")));
            }
        }
    }
    assert!(count > 500, "only {count} imports were found");
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A module may use what an enclosing one defines, as when it adds methods to `Server`.
#[test]
fn no_files_of_the_simulation_or_the_netcode_use_each_other_in_a_cycle() {
    let mut left = imports();
    left.retain(|module, _| ["sim", "net"].contains(&&*module[0]));
    for (module, used) in &mut left {
        used.retain(|it| !module.starts_with(it));
    }
    // A module that uses none of the rest, or that none of them uses, is in no cycle.
    loop {
        let is_in_no_cycle = |module: &&ModulePath| {
            !left[*module].iter().any(|it| left.contains_key(it))
                || !left.values().any(|used| used.contains(*module))
        };
        let Some(module) = left.keys().find(is_in_no_cycle).cloned() else {
            break;
        };
        left.remove(&module);
    }
    let edges = left.iter().flat_map(|(module, used)| {
        let used = used.iter().filter(|it| left.contains_key(*it));
        used.map(|it| format!("{} uses {}", module.join("::"), it.join("::")))
    });
    let edges = Vec::from_iter(edges);
    assert!(edges.is_empty(), "{edges:#?}");
}

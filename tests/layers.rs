//! The host's modules form the layers that `docs/architecture.md` draws: each uses only those on lines above its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each module's line in the drawing.
fn layers() -> BTreeMap<String, usize> {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/architecture.md")).unwrap();
    let section = manual.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let names = |(row, layer): (&str, usize)| {
        row.split('`').skip(1).step_by(2).map(|name| (name.into(), layer)).collect::<Vec<_>>()
    };
    rows.zip(0..).flat_map(names).collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|ending| *ending == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

/// The top modules that a file names. `depth` is how many `super`s lead from it to the crate's root.
fn used_modules(source: &str, depth: usize) -> BTreeSet<String> {
    let code = Regex::new(r"(?m)^\s*//.*$").unwrap().replace_all(source, "");
    // A module of tests lies one level deeper than its file.
    let (product, tests) = code.split_once("mod tests {").unwrap_or((&code, ""));
    // `a::{b, c}` becomes `a`, so that `crate::{a::{b, c}, d}` is a flat list.
    let nested = Regex::new(r"([{,]\s*\w+(?:::\w+)*)::\{[^{}]*\}").unwrap();
    let mut used = BTreeSet::new();
    for (mut code, depth) in [(product.to_owned(), depth), (tests.to_owned(), depth + 1)] {
        while nested.is_match(&code) {
            code = nested.replace_all(&code, "$1").into_owned();
        }
        let from_root = Regex::new(&format!(r"(?:\bcrate::|(?:\bsuper::){{{depth}}})(\w+|\{{[^}}]*)")).unwrap();
        for found in from_root.captures_iter(&code) {
            let paths = found[1].trim_start_matches('{').split(',');
            used.extend(paths.filter_map(|path| path.trim().split([':', ' ']).next()).map(String::from));
        }
    }
    used.into_iter().filter(|name| !name.is_empty()).collect()
}

#[test]
fn no_import_points_the_wrong_way() {
    let (layers, host) = (layers(), Path::new(env!("CARGO_MANIFEST_DIR")).join("host"));
    let (mut faults, mut modules) = (Vec::new(), BTreeSet::new());
    for file in sources(&host).into_iter().filter(|file| *file != host.join("main.rs")) {
        let path = file.strip_prefix(&host).unwrap().with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap().to_owned();
        let depth = path.iter().filter(|part| *part != "mod").count();
        for used in used_modules(&fs::read_to_string(&file).unwrap(), depth) {
            let is_above = layers.get(&used).zip(layers.get(&module)).is_some_and(|(theirs, ours)| theirs < ours);
            faults.extend((used != module && !is_above).then(|| format!("{} uses {used}", path.display())));
        }
        modules.insert(module);
    }
    assert_eq!(modules, layers.into_keys().collect(), "the drawing and the code have other modules");
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn imports_are_found_however_they_are_written() {
    let source =
        "use crate::{a::{X, y::{Z}}, b as c};\n// crate::no\nfn f() { crate::d::g(super::own, super::super::e::H) }";
    assert_eq!(Vec::from_iter(used_modules(source, 2)), ["a", "b", "d", "e"]);
}

//! No two files of the runtime import each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 12] = [
    "sync", "record", "table", "sweep", "access", "host", "property", "policy", "scope", "key",
    "inspect", "private",
];

/// The files of a layer by module name, without their comments.
fn files_of(layer: &str) -> BTreeMap<String, String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assoc-runtime/src").join(layer);
    let paths: Vec<PathBuf> = match fs::read_dir(&folder) {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![folder.with_extension("rs")],
    };
    let read = |path: &PathBuf| {
        let text = fs::read_to_string(path).unwrap();
        let before_tests = text.split("mod tests {").next().unwrap();
        let code = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
        (path.file_stem().unwrap().to_string_lossy().into(), code.collect())
    };
    paths.iter().map(read).collect()
}

/// The name after each `prefix`. It is empty for a `{` or a `*`.
fn named_after<'code>(prefix: &str, code: &'code str) -> BTreeSet<&'code str> {
    let name = |rest: &'code str| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    code.split(prefix).skip(1).filter_map(name).collect()
}

#[test]
fn a_layer_uses_only_those_below_it() {
    for (index, layer) in LAYERS.into_iter().enumerate() {
        for (file, code) in files_of(layer) {
            for used in named_after("crate::", &code) {
                let is_loom = file == "shim" && used == "models";
                let is_itself = used == layer && (file == "mod" || code.contains("mod sealed"));
                let is_allowed = LAYERS[..index].contains(&used) || is_itself || is_loom;
                assert!(is_allowed, "{layer}/{file} uses crate::{used}");
            }
        }
    }
}

#[test]
fn the_files_of_a_layer_form_no_circle() {
    for layer in LAYERS {
        let mut files = files_of(layer);
        files.remove("mod");
        let mut cleared = BTreeSet::new();
        while !files.is_empty() {
            let is_ready =
                |code| named_after("super::", code).iter().all(|it| cleared.contains(*it));
            let ready = files.iter().find(|(_, code)| is_ready(code)).map(|(name, _)| name.clone());
            let ready = ready.unwrap_or_else(|| panic!("{layer}: {:?}", files.keys()));
            files.remove(&ready);
            cleared.insert(ready);
        }
    }
}

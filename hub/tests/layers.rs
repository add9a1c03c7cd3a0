//! The hub's top-level modules form layers. Within one crate the compiler allows a cycle, so this reads the source.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first. A module may use only those of the layers before its own.
const LAYERS: &[&[&str]] = &[
    &["extension", "limits", "origin", "progress", "remarks", "site", "snippets"],
    &["allowlist", "calls", "files", "replay"],
    &["tabs"],
    &["browser"],
    &["recorder"],
    &["hub"],
    &["http", "runner"],
    &["cli", "malformed"],
];
/// What `lib.rs` itself defines. Its re-exports are for the binary, and would hide a module's name.
const ROOT_ITEMS: &[&str] = &["BRIDGE_SCRIPT", "VERSION", "json", "lock"];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn rust_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().flat_map(|entry| rust_files(entry.path())).collect(),
        Err(_) => path.extension().is_some_and(|end| end == "rs").then_some(path).into_iter().collect(),
    }
}

/// The first name of each path that starts at the crate's root, in a module that is `depth` levels below it.
fn names_from_root(source: &str, depth: usize) -> Vec<String> {
    // An indented `use super::*` belongs to an inline module, and means the file itself.
    let is_code = |line: &&str| !line.trim_start().starts_with("//") && *line != "    use super::*;";
    let code: String = source.lines().filter(is_code).collect::<Vec<_>>().join(" ");
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let name = |path: &str| {
        path.trim_start().chars().take_while(|c| c.is_alphanumeric() || "_*".contains(*c)).collect()
    };
    code.split("crate::")
        .skip(1)
        .flat_map(paths_in_group)
        .map(name)
        .filter(|name: &String| !name.is_empty())
        .collect()
}

/// Splits `{a, b::{c, d}}` before `a` and `b`. Text that starts with no brace is one path.
fn paths_in_group(text: &str) -> Vec<&str> {
    if !text.starts_with('{') {
        return vec![text];
    }
    let (mut paths, mut open_braces) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(['{', '}', ',']) {
        open_braces += i32::from(mark == "{") - i32::from(mark == "}");
        match open_braces {
            0 => break,
            1 if mark != "}" => paths.push(&text[at + 1..]),
            _ => {}
        }
    }
    paths
}

#[test]
fn a_module_uses_only_lower_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in rust_files(root.clone()) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let steps: Vec<_> =
            path.iter().filter_map(|step| step.to_str()).filter(|step| *step != "mod").collect();
        let module = steps[0];
        if matches!(module, "lib" | "main") {
            continue;
        }
        let layer = layer_of(module).unwrap_or_else(|| panic!("add `{module}` to LAYERS"));
        for used in names_from_root(&fs::read_to_string(&file).unwrap(), steps.len()) {
            let is_lower = layer_of(&used).is_some_and(|other| other < layer);
            if !is_lower && used != module && !ROOT_ITEMS.contains(&&*used) {
                faults.push(format!("{} uses `{used}`, which is no module of a lower layer", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_way_to_write_a_path_is_found() {
    let source = "use crate::{a::{x, y},\n b,\n};\n// crate::z\nuse super::z;\nfn f() { super::super::c::g(crate::D) }";
    assert_eq!(names_from_root(source, 2), ["a", "b", "c", "D"]);
}

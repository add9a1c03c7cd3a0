//! Turns `extension/` into the text files that a browser loads.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::codegen::Codegen;
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{TransformOptions, Transformer};
use serde_json::Value;

use crate::Result;

/// A JSON object of the files by name. The manifest names this build, so that a browser can tell it from another.
pub fn bundle(folder: &Path, bridge_script: &str) -> Result<String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match name.split_once('.') {
            Some((stem, "ts")) => files.insert(format!("{stem}.js"), strip_types(&path)?),
            Some((_, "html" | "css")) => files.insert(name, fs::read_to_string(&path)?),
            _ => None,
        };
    }
    let mut manifest: Value = serde_json::from_slice(&fs::read(folder.join("manifest.json"))?)?;
    let mut build = DefaultHasher::new();
    (&files, manifest.to_string(), bridge_script).hash(&mut build);
    let version = env!("CARGO_PKG_VERSION");
    // A manifest's version has only numbers.
    manifest["version"] = version.split(['-', '+']).next().into();
    manifest["version_name"] = format!("{version} ({:016x})", build.finish()).into();
    files.insert("manifest.json".into(), serde_json::to_string_pretty(&manifest)?);
    Ok(serde_json::to_string(&files)?)
}

fn strip_types(path: &Path) -> Result<String> {
    let (arena, source) = (Allocator::default(), fs::read_to_string(path)?);
    let mut parsed = Parser::new(&arena, &source, SourceType::from_path(path)?).parse();
    let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
    let stripped = Transformer::new(&arena, path, &TransformOptions::default())
        .build_with_scoping(scoping, &mut parsed.program);
    match parsed.diagnostics.iter().chain(stripped.diagnostics.iter()).next() {
        Some(fault) => Err(format!("{}: {fault}", path.display()).into()),
        None => Ok(Codegen::new().build(&parsed.program).code),
    }
}

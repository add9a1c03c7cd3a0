//! Builds the page bridge for wasm32 and bundles it as `bridge.js` in `OUT_DIR`, so that a hub always serves
//! the bridge that speaks its protocol and no built file is committed.

mod extension;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";
const C_COMPILER: &str = "CC_wasm32_unknown_unknown";
const TARGET_DIR: &str = "VTABLE_BRIDGE_TARGET_DIR";
/// The full path of a `bridge.js` of this same source, to embed as it is. A release builds it once for all systems.
const PREBUILT: &str = "VTABLE_BRIDGE_SCRIPT";
/// `cargo clippy` sets it.
const CLIPPY: &str = "CLIPPY_ARGS";
/// About how many fields of a page's records are read at full speed; see `by-key.js`.
const COPIES_OF_KEY_LOOPS: usize = 64;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-env-changed={CLIPPY}");
    if env::var_os(CLIPPY).is_some() {
        // Clippy makes no program, so nothing will serve these files.
        return Ok(["bridge.js", "extension.json"]
            .iter()
            .try_for_each(|name| fs::write(out.join(name), ""))?);
    }
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let script = match env::var_os(PREBUILT) {
        Some(path) => read_bridge(path.as_ref())?,
        None => build_bridge(&root, &out)?,
    };
    let extension = root.join("extension");
    println!("cargo::rerun-if-changed={}", extension.display());
    fs::write(out.join("extension.json"), extension::bundle(&extension, &script)?)?;
    Ok(fs::write(out.join("bridge.js"), script)?)
}

fn read_bridge(path: &Path) -> Result<String> {
    println!("cargo::rerun-if-changed={}", path.display());
    Ok(fs::read_to_string(path).map_err(|cause| format!("{PREBUILT} is {}: {cause}", path.display()))?)
}

fn build_bridge(root: &Path, out: &Path) -> Result<String> {
    for input in ["page-bridge-wasm", "tools/src", "tools/Cargo.toml", "Cargo.toml", "Cargo.lock", ".cargo"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    for setting in [C_COMPILER, TARGET_DIR] {
        println!("cargo::rerun-if-env-changed={setting}");
    }
    require_wasm_target()?;
    require_clang()?;
    let target_dir = env::var_os(TARGET_DIR).map_or_else(|| out.join("target"), PathBuf::from);
    let (profile, level) = if env::var("PROFILE")? == "release" { ("bridge", 19) } else { ("bridge-dev", 3) };
    let modules = compile(root, &target_dir, profile)?;
    bundle(&modules, &root.join("page-bridge-wasm/js"), level)
}

fn require_wasm_target() -> Result<()> {
    let libdir =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(libdir.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    Err(format!("Rust's {TARGET} target is missing. Install it with:\n\n    rustup target add {TARGET}\n")
        .into())
}

fn require_clang() -> Result<()> {
    let clang = env::var(C_COMPILER).unwrap_or_else(|_| "clang".into());
    let targets = Command::new(&clang).arg("--print-targets").output();
    if targets.is_ok_and(|targets| String::from_utf8_lossy(&targets.stdout).contains("wasm32")) {
        return Ok(());
    }
    Err(format!(
        "SQLite is compiled into the bridge, which needs a clang with the wasm32 back end; `{clang}` is missing or \
         lacks it. Install it with:\n\n    sudo apt-get install clang llvm    (Debian, Ubuntu)\n    \
         sudo dnf install clang llvm        (Fedora)\n    brew install llvm                  (macOS; then put its \
         bin folder first on PATH)\n"
    )
    .into())
}

/// Returns the folder that the modules are in.
fn compile(root: &Path, target_dir: &Path, profile: &str) -> Result<PathBuf> {
    let status = Command::new(env::var("CARGO")?)
        // Where cargo finds SQLite's flags, in .cargo/config.toml.
        .current_dir(root)
        .args(["build", "--locked", "--package=vtable-page-bridge", "--package=bridge-unpack"])
        .args(["--profile", profile, "--target", TARGET])
        // The outer cargo holds the lock on its own folders; sharing either would deadlock.
        .env("CARGO_TARGET_DIR", target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        // These describe the outer build: its flags are for another target.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .status()?;
    if !status.success() {
        return Err("the page bridge did not compile".into());
    }
    Ok(target_dir.join(TARGET).join(profile))
}

/// One classic script that needs no second request, so that it also works from a bookmarklet. `level` is Zstandard's.
fn bundle(modules: &Path, scripts: &Path, level: i32) -> Result<String> {
    let (bridge, glue) = bind(&modules.join("vtable_page_bridge.wasm"))?;
    let (unpacker, unpacker_glue) = bind(&modules.join("bridge_unpack.wasm"))?;
    let (length, packed) = (bridge.len(), BASE64_STANDARD.encode(zstd::bulk::compress(&bridge, level)?));
    let unpacker = BASE64_STANDARD.encode(unpacker);
    let own = [
        "access.js",
        "by-key.js",
        "records.js",
        "scans.js",
        "columns.js",
        "vtable.js",
        "ag-grid.js",
        "instance.js",
        "loader.js",
    ];
    let own = own.map(|name| fs::read_to_string(scripts.join(name)));
    let own = own.into_iter().collect::<std::io::Result<Vec<_>>>()?.join("\n");
    let key_loops = fs::read_to_string(scripts.join("key-loops.js"))?;
    let key_loops = format!("() => {{\n{key_loops}return keyLoops;\n}},\n").repeat(COPIES_OF_KEY_LOOPS);
    // The glue is in a function, so that each instance has its own, and a dead one's callbacks never reach the next.
    Ok(format!(
        "(() => {{\n\"use strict\";\n\
         const WASM = {{ packed: \"{packed}\", length: {length}, unpacker: \"{unpacker}\" }};\n\
         function createUnpacker(WebAssembly) {{\n{unpacker_glue}\nreturn wasm_bindgen;\n}}\n\
         function createGlue(WebAssembly) {{\n{glue}\nreturn wasm_bindgen;\n}}\n\
         const KEY_LOOP_COPIES = [\n{key_loops}];\n\
         {own}\n}})();\n"
    ))
}

/// The module as a page loads it, and its JavaScript glue.
fn bind(module: &Path) -> Result<(Vec<u8>, String)> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    let mut output =
        bindgen.input_path(module).no_modules(true)?.omit_default_module_path(true).generate_output()?;
    // The linker takes a function that SQLite's flags left out for one that the page will provide.
    if let Some(import) = output.wasm().imports.iter().find(|import| import.module == "env") {
        return Err(format!("the page bridge calls `{}`, which nothing defines", import.name).into());
    }
    Ok((output.wasm_mut().emit_wasm(), output.js().into()))
}

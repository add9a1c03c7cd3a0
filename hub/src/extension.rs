//! The browser extension's folder, from which the user loads it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fs, path};

use serde::{Deserialize, Serialize};
use vtable_client::{Address, Token, state};

use crate::BRIDGE_SCRIPT;

/// The text files by name, from `build/extension.rs`.
const TEXTS: &str = include_str!(concat!(env!("OUT_DIR"), "/extension.json"));
const ICON: &[u8] = include_bytes!("../../extension/icon.png");
const MANIFEST: &str = "manifest.json";
/// A dotfile, which neither a tool nor `--static` reads, wherever the folder is.
const PAIRING: &str = ".pairing.json";
/// In the state folder.
const RECORD: &str = "extension.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Pairing<'a> {
    version: u32,
    port: u16,
    token: &'a str,
}

/// Where the extension was last written, and for which hub.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    folder: PathBuf,
    port: u16,
}

/// Writes the extension, paired with the hub at `address`, and returns its folder. With none given, that is the one of
/// last time, or else one in the state folder.
pub fn install(folder: Option<PathBuf>, address: Address, agent_token: &Token) -> io::Result<PathBuf> {
    let state = state::create_folder()?;
    let folder = match folder {
        Some(given) => path::absolute(given)?,
        None => last_record()?.map_or_else(|| state.join("extension"), |record| record.folder),
    };
    if !is_ours(&folder) && fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(io::Error::other(format!(
            "{} holds other files; name a new or empty folder",
            folder.display()
        )));
    }
    write_files(&folder, address, agent_token)?;
    let record = Record { version: FORMAT_VERSION, folder, port: address.port };
    write_if_changed(&state, RECORD, &serde_json::to_vec(&record)?)?;
    Ok(record.folder)
}

/// Brings the extension that is paired with this port to this hub's version and token. It reloads itself after that.
pub fn update(address: Address, agent_token: &Token) -> io::Result<()> {
    match last_record()?.filter(|record| record.port == address.port && is_ours(&record.folder)) {
        Some(record) => write_files(&record.folder, address, agent_token),
        None => Ok(()),
    }
}

fn is_ours(folder: &Path) -> bool {
    folder.join(PAIRING).is_file()
}

/// One that can't be understood is as good as none: the next `install` replaces it.
fn last_record() -> io::Result<Option<Record>> {
    match fs::read(state::folder()?.join(RECORD)) {
        Ok(json) => {
            Ok(serde_json::from_slice(&json).ok().filter(|own: &Record| own.version == FORMAT_VERSION))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn write_files(folder: &Path, address: Address, agent_token: &Token) -> io::Result<()> {
    let token = agent_token.for_extension();
    let pairing =
        serde_json::to_vec(&Pairing { version: FORMAT_VERSION, port: address.port, token: token.reveal() })?;
    let mut texts: BTreeMap<&str, String> = serde_json::from_str(TEXTS)?;
    texts.entry("page.js").and_modify(|own| *own = with_bridge(own));
    // Last, since a new one is the extension's sign to reload.
    let manifest = texts.remove_entry(MANIFEST);
    let texts = texts.iter().map(|(name, text)| (*name, text.as_bytes()));
    let manifest = manifest.iter().map(|(name, text)| (*name, text.as_bytes()));
    let mut files = [(PAIRING, &pairing[..]), ("icon.png", ICON)].into_iter().chain(texts).chain(manifest);
    fs::create_dir_all(folder)
        .and_then(|()| files.try_for_each(|(name, content)| write_if_changed(folder, name, content)))
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", folder.display())))
}

/// One script, so that the page's globals hold nothing of `page.js`.
fn with_bridge(page_script: &str) -> String {
    format!(
        "(() => {{\n{page_script}\n((VTABLE_BRIDGE_EXTENSION) => {{\n{BRIDGE_SCRIPT}}})(serveRelay);\n}})();\n"
    )
}

fn write_if_changed(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    let path = folder.join(name);
    if fs::read(&path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    state::replace_file(&path, content)
}

//! `~/.vtable-bridge/config.toml`. Every program reads the keys that say how to reach the hub; the hub reads the rest.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_with::{DisplayFromStr, serde_as};

use crate::{Address, Token, state};

/// The `version` that a file must have.
pub const FORMAT_VERSION: u32 = 1;

/// The keys that the hub's clients need too.
#[serde_as]
#[derive(Default, Deserialize)]
pub struct Shared {
    port: Option<u16>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    url: Option<Address>,
    /// The agent token, instead of the stored one.
    #[serde_as(as = "Option<DisplayFromStr>")]
    pub token: Option<Token>,
    /// The page token, instead of the stored one.
    #[serde_as(as = "Option<DisplayFromStr>")]
    pub page_token: Option<Token>,
    /// In seconds. A shim's default gives way to it.
    pub exit_when_idle: Option<u32>,
}

impl Shared {
    /// Where the hub listens, unless a flag or a variable says otherwise.
    pub fn address(&self) -> Address {
        self.port.map(|port| Address { port }).or(self.url).unwrap_or_default()
    }
}

/// Where the file is, whether or not it exists.
pub fn path() -> io::Result<PathBuf> {
    Ok(state::folder()?.join("config.toml"))
}

/// The file's keys, or their defaults if there is no file.
pub fn read<T: DeserializeOwned + Default>() -> io::Result<T> {
    read_from(&path()?)
}

/// The same for another TOML file of this version.
pub fn read_from<T: DeserializeOwned + Default>(path: &Path) -> io::Result<T> {
    let invalid = |cause: &dyn fmt::Display| io::Error::other(format!("{}: {cause}", path.display()));
    match fs::read_to_string(path) {
        Ok(text) => parse(&text).map_err(|cause| invalid(&cause)),
        // A link that leads nowhere stands for settings that are out of reach, not for none.
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(T::default()),
        Err(error) => Err(invalid(&error)),
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    // The library's own report quotes the line, which may hold a token.
    let explain = |error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.split('\n').count(), error.message())
    };
    match toml::from_str::<Versioned>(text).map_err(explain)?.version {
        Some(FORMAT_VERSION) => toml::from_str(text).map_err(explain),
        Some(other) => {
            Err(format!("it has version {other}, and this program reads version {FORMAT_VERSION}"))
        }
        None => Err(format!("it must begin with `version = {FORMAT_VERSION}`")),
    }
}

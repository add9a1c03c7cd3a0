//! The options that restrict agents, and the record by which they pass to the next hub on the same port.

use std::io::ErrorKind;
use std::path::{self, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use vtable_client::api::HUB_NAME;
use vtable_client::{Address, state};
use vtable_hub::Origin;

const FORMAT_VERSION: u32 = 1;
/// Not read by clap, for which it would count as an option given to every command.
pub const AUDIT_LOG_VARIABLE: &str = "VTABLE_HUB_AUDIT_LOG";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guards {
    pub read_only: Option<bool>,
    pub audit_log: Option<PathBuf>,
    pub out_dir: Option<PathBuf>,
    pub browser_origin: Vec<Origin>,
}

impl Guards {
    pub fn of_environment() -> Self {
        let audit_log = env::var_os(AUDIT_LOG_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        Self { audit_log, ..Self::default() }
    }

    /// Takes from `other` what is not set here.
    pub fn or(self, other: Self) -> Self {
        Self {
            read_only: self.read_only.or(other.read_only),
            audit_log: self.audit_log.or(other.audit_log),
            out_dir: self.out_dir.or(other.out_dir),
            browser_origin: if self.browser_origin.is_empty() {
                other.browser_origin
            } else {
                self.browser_origin
            },
        }
    }

    /// As the flags that set them. None if there are none.
    pub fn describe(&self) -> Option<String> {
        let with_path = |flag, path: &Option<PathBuf>| Some(format!("{flag} {}", path.as_ref()?.display()));
        let single = [
            (self.read_only == Some(true)).then(|| "--read-only".to_owned()),
            with_path("--audit-log", &self.audit_log),
            with_path("--out-dir", &self.out_dir),
        ];
        let origins = self.browser_origin.iter().map(|origin| format!("--browser-origin {origin}"));
        let flags: Vec<_> = single.into_iter().flatten().chain(origins).collect();
        (!flags.is_empty()).then(|| flags.join(" "))
    }
}

/// The file `hubs/PORT.json`. It leaves out what came from `config.toml`, which the next hub reads anew.
#[derive(Serialize, Deserialize)]
pub struct GuardRecord {
    version: u32,
    /// The hub was interrupted, terminated or idle, and did not die.
    pub has_exited: bool,
    pub guards: Guards,
}

impl GuardRecord {
    /// For a hub that is running. The next one may start in another folder, and is not to inherit a permission.
    pub fn new(guards: Guards) -> Result<Self> {
        let guards = Guards {
            read_only: guards.read_only.filter(|is_on| *is_on),
            audit_log: guards.audit_log.map(path::absolute).transpose()?,
            out_dir: guards.out_dir.map(path::absolute).transpose()?,
            ..guards
        };
        Ok(Self { version: FORMAT_VERSION, has_exited: false, guards })
    }

    pub fn is_empty(&self) -> bool {
        self.guards == Guards::default()
    }

    pub fn read(address: Address) -> Result<Option<Self>> {
        let path = path_of(address)?;
        let read = || {
            let record: Self = match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                bytes => serde_json::from_slice(&bytes?)?,
            };
            ensure!(record.version == FORMAT_VERSION, "it has version {}", record.version);
            Ok(Some(record))
        };
        read().with_context(|| format!("can't read {}; {}", path.display(), how_to_lift(address)))
    }

    /// Only the hub that holds the port may do this.
    pub fn write(&self, address: Address) -> Result<()> {
        if self.is_empty() {
            return Self::remove(address);
        }
        let (folder, path) = (folder()?, path_of(address)?);
        let write = || -> Result<()> {
            fs::create_dir_all(&folder)?;
            Ok(state::replace_file(&path, &serde_json::to_vec_pretty(self)?)?)
        };
        write().with_context(|| format!("can't record the hub's guards in {}", path.display()))
    }

    pub fn remove(address: Address) -> Result<()> {
        let path = path_of(address)?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("can't remove {}", path.display())),
        }
    }
}

pub fn how_to_lift(Address { port }: Address) -> String {
    format!("the user can lift the last hub's guards with `{HUB_NAME} stop --port {port}`")
}

fn folder() -> Result<PathBuf> {
    Ok(state::folder()?.join("hubs"))
}

fn path_of(address: Address) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{}.json", address.port)))
}

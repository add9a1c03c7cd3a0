//! The origins whose pages may attach. `vtable-hub allow` writes a file and every hub follows it, so no route, and
//! no token, can add one. The file is TOML, which no tool writes, wherever `--out-dir` is.

use std::fs::File;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::timeout;
use vtable_client::{config, state};

use crate::lock;
use crate::origin::Origin;

const FILE_NAME: &str = "allowed-origins.toml";
const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    #[serde(default)]
    origins: Vec<Origin>,
}

/// The origins that `vtable-hub allow` has stored.
pub fn stored() -> io::Result<Vec<Origin>> {
    Ok(config::read_from::<Stored>(&state::folder()?.join(FILE_NAME))?.origins)
}

/// Adds an origin to those stored, or removes it. Returns whether that changed them.
pub fn store(origin: &Origin, is_allowed: bool) -> Result<bool> {
    let folder = state::create_folder()?;
    let path = folder.join(FILE_NAME);
    let unwritable = || format!("can't write {}", path.display());
    // Commands that run at once take turns, so that none undoes another.
    let turn = File::create(path.with_extension("lock")).with_context(unwritable)?;
    turn.lock().with_context(unwritable)?;
    let mut origins = stored()?;
    if origins.contains(origin) == is_allowed {
        return Ok(false);
    }
    origins.retain(|other| other != origin);
    origins.extend(is_allowed.then(|| origin.clone()));
    let write = || -> Result<()> {
        let text = toml::to_string_pretty(&Stored { version: config::FORMAT_VERSION, origins })?;
        Ok(state::replace_file(
            &path,
            format!("# `vtable-hub allow` rewrites this file.\n{text}").as_bytes(),
        )?)
    };
    write().with_context(unwritable).map(|()| true)
}

/// What a running hub allows besides loopback origins.
pub(crate) struct Allowlist {
    /// From its flags or `config.toml`.
    fixed: Vec<Origin>,
    last_read: watch::Sender<Vec<Origin>>,
    last_fault: Mutex<Option<String>>,
}

impl Allowlist {
    pub fn new(fixed: Vec<Origin>) -> Self {
        Self { fixed, last_read: watch::Sender::default(), last_fault: Mutex::default() }
    }

    /// Reads the file anew. One that can't be read allows nothing.
    pub fn origins(&self) -> Vec<Origin> {
        let read = stored();
        let fault = read.as_ref().err().map(ToString::to_string);
        if std::mem::replace(&mut *lock(&self.last_fault), fault.clone()) != fault {
            fault.inspect(|fault| tracing::warn!("No stored origin is allowed: {fault}"));
        }
        let added = read.unwrap_or_default().into_iter().filter(|origin| !self.fixed.contains(origin));
        let all: Vec<_> = self.fixed.iter().cloned().chain(added).collect();
        self.last_read.send_if_modified(|last| std::mem::replace(last, all.clone()) != all);
        all
    }

    pub fn allows(&self, origin: &Origin) -> bool {
        origin.is_loopback() || self.origins().contains(origin)
    }

    /// Returns when `origin` is no longer allowed: at once if something else reads the file, as `vtable-hub allow`
    /// has the hub do.
    pub async fn removal_of(&self, origin: &Origin) {
        if origin.is_loopback() || self.fixed.contains(origin) {
            return std::future::pending().await;
        }
        let mut changes = self.last_read.subscribe();
        while self.allows(origin) {
            timeout(LOOK_EVERY, changes.changed()).await.ok();
        }
    }
}

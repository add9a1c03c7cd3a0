//! The file of `--audit-log`. `docs/audit.md` defines its lines, which every later release must keep readable.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use vtable_tools::limits::DEFAULT_RESULT_BYTES;
use vtable_tools::remark::Changes;
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Result, TabId};

use super::Finished;
use crate::json;
use crate::limits::AUDIT_ROOM_BYTES;

const FORMAT_VERSION: u32 = 1;

/// Gets one line of JSON for each writing call.
#[derive(Clone, Debug)]
pub struct AuditLog {
    /// Opened for each line, so that the file can be rotated.
    path: PathBuf,
    /// Lines that the file has not taken yet. No write runs while there are any.
    backlog: Arc<Mutex<VecDeque<String>>>,
}

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: &'a str,
    client: &'a str,
    tool: &'a str,
    tab: Option<&'a TabId>,
    args: &'a Arguments,
    #[serde(serialize_with = "ok_or_code")]
    outcome: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    ms: f64,
    caller_left: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<&'a str>,
    change_count: usize,
    changes: &'a [Box<RawValue>],
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a ResultJson>,
}

fn ok_or_code<S: serde::Serializer>(code: &Option<Code>, to: S) -> std::result::Result<S::Ok, S::Error> {
    match code {
        Some(code) => code.serialize(to),
        None => to.serialize_str("ok"),
    }
}

impl AuditLog {
    /// Creates the file if need be. Refuses one within the `reachable` folders, which others read or write.
    pub fn create(path: &Path, reachable: &[&Path]) -> io::Result<Self> {
        let path = resolve(path)?;
        for folder in reachable {
            if path.starts_with(folder.canonicalize()?) {
                let folder = folder.display();
                return Err(io::Error::other(format!(
                    "it is in {folder}, where tools or pages can reach it"
                )));
            }
        }
        open(&path)?;
        Ok(Self { path, backlog: Arc::default() })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a call whose line could not be written.
    pub(crate) async fn check_writable(&self) -> Result<()> {
        self.flush(None).await.and_then(|file| require_disk_space(&file)).map_err(|cause| {
            Code::Denied.error(format!(
                "The hub can't write its audit log, {}: {cause}. Nothing was changed. Ask the user to mend that, \
                 then call again.",
                self.path.display()
            ))
        })
    }

    pub(crate) async fn append(&self, call: &Finished<'_>, changes: &Changes, caller_left: bool) {
        let Finished { time, ms, client, tool, tab, redacted } = call;
        let line = json(&Line {
            version: FORMAT_VERSION,
            time,
            client,
            tool,
            tab: tab.as_ref(),
            args: &redacted.args,
            outcome: redacted.error.as_ref().map(|error| error.code),
            message: redacted.error.as_ref().map(|error| &*error.message),
            ms: *ms,
            caller_left,
            edit: changes.edit.as_deref(),
            change_count: changes.total.max(changes.listed.len()),
            changes: &changes.listed,
            result: redacted.result.filter(|result| result.get().len() <= DEFAULT_RESULT_BYTES as usize),
        });
        // A page chooses the white space in the JSON that it sends.
        let line = line.get().replace(['\n', '\r'], " ") + "\n";
        if let Err(cause) = self.flush(Some(line)).await {
            tracing::warn!("Could not write to the audit log, so writing calls are refused: {cause}");
        }
    }

    async fn flush(&self, line: Option<String>) -> io::Result<File> {
        let (path, mut backlog) = (self.path.clone(), self.backlog.clone().lock_owned().await);
        // Past this, the lines are those of calls refused for the backlog itself.
        let has_room = backlog.iter().map(String::len).sum::<usize>() < AUDIT_ROOM_BYTES;
        backlog.extend(line.filter(|_| has_room));
        spawn_blocking(move || {
            let mut file = open(&path)?;
            while let Some(line) = backlog.front() {
                end_partial_line(&mut file)?;
                file.write_all(line.as_bytes())?;
                backlog.pop_front();
                file.sync_data()?;
            }
            Ok(file)
        })
        .await?
    }
}

/// Without links, also for a file that does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name)) if error.kind() == ErrorKind::NotFound => {
            Ok(folder.canonicalize()?.join(name))
        }
        (resolved, ..) => resolved,
    }
}

fn open(path: &Path) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    #[cfg(unix)]
    vtable_client::state::restrict(path, 0o600)?;
    Ok(file)
}

/// What a crash or a full disk left of a line must not spoil the next.
fn end_partial_line(file: &mut File) -> io::Result<()> {
    let mut last = *b"\n";
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    if last == *b"\n" { Ok(()) } else { file.write_all(b"\n") }
}

#[cfg(unix)]
fn require_disk_space(file: &File) -> io::Result<()> {
    let disk = rustix::fs::fstatvfs(file)?;
    // Some network file systems report no size.
    if disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < AUDIT_ROOM_BYTES as u64 {
        return Err(io::Error::other(format!("its disk has under {} MiB free", AUDIT_ROOM_BYTES >> 20)));
    }
    Ok(())
}

#[cfg(not(unix))]
fn require_disk_space(_: &File) -> io::Result<()> {
    Ok(())
}

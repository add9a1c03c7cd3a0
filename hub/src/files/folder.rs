//! The one folder that tools may read and write. Each step of a path is opened from the handle of the last,
//! without following links, so nothing that changes on disk meanwhile can lead out of it.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use vtable_tools::{Code, Error, Result, clip};

/// Short enough for any file system, and for the smallest result.
const MAX_PATH_BYTES: usize = 250;
/// How many neighbours of a missing file are named.
const LISTED_FILES: usize = 20;

/// The folder of `--out-dir`.
#[derive(Clone, Debug)]
pub struct Folder {
    /// A path and not a handle, because a user may replace the folder while the hub runs.
    root: PathBuf,
    /// The permissions of new files, before the umask.
    mode: u32,
}

/// A relative path whose steps are plain names on every system.
#[derive(Clone, Debug)]
pub(super) struct SafePath(String);

impl SafePath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What its extension stands for among `formats`.
    pub fn format<F: Copy>(&self, formats: &[(&str, F)]) -> Result<F> {
        let name = self.0.to_ascii_lowercase();
        formats.iter().find(|(extension, _)| name.ends_with(extension)).map(|(_, format)| *format).ok_or_else(
            || {
                let extensions: Vec<_> = formats.iter().map(|(extension, _)| *extension).collect();
                Code::BadPath.error(format!("{self} must end in one of {}.", extensions.join(", ")))
            },
        )
    }

    pub fn taken(&self) -> Error {
        Code::BadPath.error(format!("{self} exists. Choose another path, or pass `overwrite` to replace it."))
    }

    fn parents(&self) -> impl Iterator<Item = &str> {
        self.0.rsplit_once('/').into_iter().flat_map(|(parents, _)| parents.split('/'))
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    fn failed(&self, action: &str, cause: &io::Error) -> Error {
        Code::BadPath.error(format!("{self} can't be {action}: {cause}."))
    }
}

impl fmt::Display for SafePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.0)
    }
}

impl Folder {
    /// Makes the folder if it is missing.
    pub fn create(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        Ok(Self { root: std::path::absolute(root)?, mode: 0o666 })
    }

    /// The same folder, writing files that only their owner can read.
    pub(super) fn private(&self) -> Self {
        Self { mode: 0o600, ..self.clone() }
    }

    pub(super) fn path(&self, path: &str) -> Result<SafePath> {
        let relative = path.strip_prefix("./").unwrap_or(path);
        let fault = match relative.len() {
            0 => Some("is empty"),
            1..=MAX_PATH_BYTES if relative.starts_with('/') => Some("is absolute"),
            1..=MAX_PATH_BYTES => relative.split('/').find_map(fault_of_step),
            _ => Some("is too long"),
        };
        let Some(fault) = fault else { return Ok(SafePath(relative.into())) };
        Err(Code::BadPath.error(format!(
            "The path {:?} {fault}. Tools reach only the files in {}; name one from there, as in reports/may.csv.",
            clip(path, 100),
            self.root.display()
        )))
    }

    pub(super) fn full_path(&self, path: &SafePath) -> String {
        path.0.split('/').fold(self.root.clone(), |full, step| full.join(step)).display().to_string()
    }

    /// Whether a file is there. Anything else in its place, or in a parent's, is an error.
    pub(super) fn holds(&self, path: &SafePath) -> Result<bool> {
        match self
            .descend(path)
            .and_then(|(folder, missing)| Ok(missing.is_empty() && is_file(&folder, path.name())?))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            found => found.map_err(|error| path.failed("written", &error)),
        }
    }

    /// The file's bytes, unless it has more than `max_bytes`.
    pub(super) fn read(&self, path: &SafePath, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let failed = |error| path.failed("read", &error);
        let (folder, missing) = self.descend(path).map_err(failed)?;
        if !missing.is_empty() || !is_file(&folder, path.name()).map_err(failed)? {
            let nearest = if missing.is_empty() { listing(&folder) } else { String::new() };
            return Err(Code::NotFound.error(format!(
                "There is no file {path} in {}, the only folder that tools reach. Copy it there.{nearest}",
                self.root.display()
            )));
        }
        // Without `nonblock`, a pipe that has just taken the file's place would hang the open.
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = folder.open_with(path.name(), &options).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        if length > max_bytes as u64 {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes).map_err(failed)?;
        Ok(Some(bytes))
    }

    /// The file appears whole or not at all. Missing parents are made once the content is on disk.
    pub(super) fn write(&self, path: &SafePath, bytes: &[u8], overwrite: bool) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.root)?;
            let (nearest, missing) = self.descend(path)?;
            let temp_file = TempFile::new(&nearest, bytes, self.mode)?;
            let mut folder = nearest.try_clone()?;
            for step in missing {
                // Another call may be making the same folder.
                folder.create_dir_all(step)?;
                folder = folder.open_dir_nofollow(step)?;
            }
            // Unlike a rename, a link fails if the name has been taken since it was checked.
            if overwrite {
                nearest.rename(&temp_file.name, &folder, path.name())
            } else {
                nearest.hard_link(&temp_file.name, &folder, path.name())
            }
        };
        write().map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => path.taken(),
            _ => path.failed("written", &error),
        })
    }

    /// The deepest parent that exists, and the steps that are missing below it.
    fn descend<'a>(&self, path: &'a SafePath) -> io::Result<(Dir, Vec<&'a str>)> {
        let mut folder = Dir::open_ambient_dir(&self.root, ambient_authority())?;
        let mut steps = path.parents().peekable();
        while let Some(&step) = steps.peek() {
            match folder.symlink_metadata(step) {
                Ok(found) if found.is_dir() => folder = folder.open_dir_nofollow(step)?,
                Ok(_) => return Err(io::Error::other(format!("`{step}` is a link or a file, not a folder"))),
                Err(error) if error.kind() == ErrorKind::NotFound => break,
                Err(error) => return Err(error),
            }
            steps.next();
        }
        Ok((folder, steps.collect()))
    }
}

/// The rules of Windows hold everywhere, so that a path means the same on each system.
fn fault_of_step(step: &str) -> Option<&'static str> {
    let stem = step.split('.').next().unwrap_or(step).trim_end().to_ascii_uppercase();
    let is_port = ["COM", "LPT"]
        .iter()
        .filter_map(|port| stem.strip_prefix(port))
        .any(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric));
    if step == ".." {
        Some("has a `..` step")
    } else if step.starts_with('.') {
        Some("names a hidden file or folder")
    } else if step.contains(|c: char| c.is_control() || r#"\:*?"<>|"#.contains(c)) {
        Some(r#"has a control character or one of \ : * ? " < > |"#)
    } else if step.is_empty() || step.ends_with(['.', ' ']) {
        Some("has a step that is empty, or ends in a dot or a space")
    } else if is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str()) {
        Some("names a Windows device")
    } else {
        None
    }
}

fn is_file(folder: &Dir, name: &str) -> io::Result<bool> {
    match folder.symlink_metadata(name) {
        Ok(found) if found.is_file() => Ok(true),
        Ok(found) if found.is_symlink() => {
            Err(io::Error::other("it is a symbolic link, and none is followed"))
        }
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

/// A sentence on what a folder holds, for a caller that has the name slightly wrong.
fn listing(folder: &Dir) -> String {
    let entries = folder.entries().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| fault_of_step(name).is_none());
    names.sort();
    match names.len() {
        0 => String::new(),
        1..=LISTED_FILES => format!(" Its folder holds: {}.", names.join(", ")),
        all => format!(
            " Its folder holds: {}, and {} more.",
            names[..LISTED_FILES].join(", "),
            all - LISTED_FILES
        ),
    }
}

/// Content on disk under a hidden name, which no tool can reach. The name is removed when this is dropped.
struct TempFile<'a> {
    folder: &'a Dir,
    name: String,
}

impl<'a> TempFile<'a> {
    fn new(
        folder: &'a Dir,
        bytes: &[u8],
        #[cfg_attr(not(unix), expect(unused))] mode: u32,
    ) -> io::Result<Self> {
        let name = format!(".draft-{:016x}", fastrand::u64(..));
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, mode);
        let mut file = folder.open_with(&name, options.write(true).create_new(true))?;
        let temp_file = Self { folder, name };
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(temp_file)
    }
}

impl Drop for TempFile<'_> {
    fn drop(&mut self) {
        // After a rename it is gone already.
        let _ = self.folder.remove_file(&self.name);
    }
}

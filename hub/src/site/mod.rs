//! The folder that `--static` serves.

mod inject;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use percent_encoding::percent_decode_str;

pub(crate) use self::inject::add_bridge;

/// How much of a page is searched for the place where the bridge goes.
const PAGE_START_BYTES: u64 = 64 << 10;

/// A folder whose files anyone on this machine may read through the hub.
#[derive(Clone, Debug)]
pub struct Site {
    /// A path and not a handle, because build tools replace their output folder.
    root: PathBuf,
}

pub(crate) enum Entry {
    /// Its content is `start`, then what is left to read of `rest`.
    File { content_type: &'static str, length: u64, start: Vec<u8>, rest: File },
    /// A folder named without its trailing slash.
    Folder,
}

impl Site {
    /// Refuses a `root` that holds one of the `private` folders, or lies within one.
    pub fn new(root: &Path, private: &[&Path]) -> io::Result<Self> {
        let root = root.canonicalize()?;
        Dir::open_ambient_dir(&root, ambient_authority())?;
        for folder in private {
            let folder = folder.canonicalize()?;
            if folder.starts_with(&root) || root.starts_with(&folder) {
                let folder = folder.display();
                return Err(io::Error::other(format!("it overlaps {folder}, which must stay private")));
            }
        }
        Ok(Self { root })
    }

    /// Opens what the path of a URL names. Each step is taken from the handle of the last, without following
    /// links, so nothing that changes on disk meanwhile can lead out of the folder.
    pub(crate) fn open(&self, url_path: &str) -> io::Result<Entry> {
        let path = url_path.strip_prefix('/').ok_or(ErrorKind::NotFound)?;
        let mut steps = path.split('/');
        let last = steps.next_back().filter(|last| !last.is_empty());
        let mut folder = Dir::open_ambient_dir(&self.root, ambient_authority())?;
        for step in steps {
            folder = folder.open_dir_nofollow(plain_name(step)?)?;
        }
        let name = plain_name(last.unwrap_or("index.html"))?;
        match folder.symlink_metadata(&name)? {
            found if found.is_file() => open_file(&folder, &name),
            found if found.is_dir() && last.is_some() => Ok(Entry::Folder),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }
}

/// Decodes one step of a path, and refuses dotfiles and whatever some system reads as more than a name.
fn plain_name(step: &str) -> io::Result<String> {
    let name = percent_decode_str(step).decode_utf8().map_err(io::Error::other)?;
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
        return Err(ErrorKind::NotFound.into());
    }
    Ok(name.into_owned())
}

fn open_file(folder: &Dir, name: &str) -> io::Result<Entry> {
    let rest = folder.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No))?.into_std();
    let mut length = rest.metadata()?.len();
    // No charset is added, so a page's own declaration stands.
    let content_type = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    let mut start = Vec::new();
    if content_type == "text/html" {
        (&rest).take(PAGE_START_BYTES).read_to_end(&mut start)?;
        length += add_bridge(&mut start) as u64;
    }
    Ok(Entry::File { content_type, length, start, rest })
}

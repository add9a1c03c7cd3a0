//! The folder `~/.vtable-bridge`, where tokens are kept between runs.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::{Token, config};

/// The folder's path. It depends on the home folder alone, because some MCP clients pass on no other variable.
pub fn folder() -> io::Result<PathBuf> {
    let home = env::home_dir().ok_or_else(|| io::Error::other("there is no home folder; set HOME"))?;
    Ok(home.join(".vtable-bridge"))
}

/// The agent token of `config.toml`, or else the stored one, made on first use.
pub fn agent_token() -> io::Result<Token> {
    config::read::<config::Shared>()?.token.map_or_else(|| stored("agent-token"), Ok)
}

/// The same for the page token.
pub fn page_token() -> io::Result<Token> {
    config::read::<config::Shared>()?.page_token.map_or_else(|| stored("page-token"), Ok)
}

/// Creates the folder if need be, and closes it to other users.
pub fn create_folder() -> io::Result<PathBuf> {
    let folder = folder()?;
    let create = || {
        fs::create_dir_all(&folder)?;
        #[cfg(unix)]
        restrict(&folder, 0o700)?;
        Ok(())
    };
    create().map_err(naming(&folder))?;
    Ok(folder)
}

/// Writes a file that is whole at all times, and that only its owner can read.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(path.parent().ok_or(ErrorKind::InvalidInput)?)?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

fn stored(name: &str) -> io::Result<Token> {
    let folder = create_folder()?;
    let path = folder.join(name);
    read_or_create(&folder, &path).map_err(naming(&path))
}

fn read_or_create(folder: &Path, path: &Path) -> io::Result<Token> {
    if !path.try_exists()? {
        // Written whole under another name, then linked in only if the name is free: of several programs that
        // start at once, one wins and all read the winner's token.
        let mut temp_file = NamedTempFile::new_in(folder)?;
        writeln!(temp_file, "{}", Token::generate()?.reveal())?;
        temp_file.as_file().sync_all()?;
        if let Err(failure) = temp_file.persist_noclobber(path)
            && failure.error.kind() != ErrorKind::AlreadyExists
        {
            return Err(failure.error);
        }
    }
    #[cfg(unix)]
    restrict(path, 0o600)?;
    let token = fs::read_to_string(path)?.trim().parse();
    token.map_err(|rule| io::Error::other(format!("{rule}; delete the file to get a new one")))
}

/// Gives a file or folder this `mode`, if other users have any right to it.
#[cfg(unix)]
pub fn restrict(path: &Path, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    if fs::metadata(path)?.permissions().mode() & 0o077 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
    }
    Ok(())
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn racing_creators_agree_on_one_token() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("token");
        let start = Barrier::new(8);
        let create = || {
            start.wait();
            read_or_create(folder.path(), &path).unwrap().reveal().to_owned()
        };
        let tokens: HashSet<_> =
            thread::scope(|scope| [(); 8].map(|()| scope.spawn(create)).map(|t| t.join().unwrap()).into());
        assert_eq!(tokens.len(), 1);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "no draft is left behind");
    }
}

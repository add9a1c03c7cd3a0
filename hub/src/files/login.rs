//! Saved logins, which only `browser_session` may read.

use vtable_tools::{Code, Result};

use super::folder::SafePath;
use super::storage_state::Login;
use super::{Files, Target, about, blocking};
use crate::limits::MAX_LOGIN_BYTES;

const FORMATS: &[(&str, ())] = &[(".json", ())];

/// A login is known by its content, since Playwright's can have any name.
pub(super) fn refuse(path: &SafePath, bytes: &[u8]) -> Result<()> {
    if Login::is_in(bytes) {
        return Err(
            Code::Denied.error(format!("{path} holds a saved login, which only browser_session may read."))
        );
    }
    Ok(())
}

impl Files {
    pub async fn read_login(&self, path: &str) -> Result<Login> {
        let (path, folder) = (self.folder.path(path)?, self.folder.clone());
        path.format(FORMATS)?;
        blocking(move || {
            let too_large = || Code::TooLarge.error(format!("{path} is over {} MiB.", MAX_LOGIN_BYTES >> 20));
            let login = Login::parse(&folder.read(&path, MAX_LOGIN_BYTES)?.ok_or_else(too_large)?);
            login.map_err(about(&path))
        })
        .await
    }

    pub async fn write_login(&self, path: &str, login: &Login, overwrite: bool) -> Result<()> {
        let Target { path, overwrite, .. } = self.check_path(path, FORMATS, overwrite).await?;
        let (folder, bytes) =
            (self.folder.private(), serde_json::to_vec_pretty(login).expect("it is a plain struct"));
        blocking(move || folder.write(&path, &bytes, overwrite)).await
    }
}

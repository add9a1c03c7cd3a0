//! Saves a replay.

use vtable_tools::Result;

use super::{Files, Target, blocking};

impl Files {
    /// Returns the file's full path.
    pub async fn save_replay(&self, path: &str, bytes: Vec<u8>, overwrite: bool) -> Result<String> {
        let Target { path, overwrite, .. } = self.check_path(path, &[(".json", ())], overwrite).await?;
        let (folder, full_path) = (self.folder.clone(), self.folder.full_path(&path));
        blocking(move || folder.write(&path, &bytes, overwrite)).await?;
        Ok(full_path)
    }
}

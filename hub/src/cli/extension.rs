//! `vtable-hub extension`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use vtable_client::state;
use vtable_hub::extension;

use super::Target;

pub fn install(target: Target, folder: Option<PathBuf>) -> Result<String> {
    let address = target.address()?;
    ensure!(address.port != 0, "the extension needs the hub's real port, not 0");
    let folder = extension::install(folder, address, &target.token.map_or_else(state::agent_token, Ok)?)?;
    Ok(format!(
        "The extension is in this folder, paired with the hub at {address}:\n\n    {}\n\n\
         1. Open chrome://extensions, or edge://extensions, and turn on Developer mode.\n\
         2. Press \"Load unpacked\" and choose that folder. To type its path, press Cmd+Shift+G on a Mac, or Ctrl+L.\n\
         3. On a page with a grid, press the extension's button (under the puzzle piece), then \"Let agents use this site\".\n\n\
         Leave the folder where it is. The hub keeps it up to date.",
        folder.display()
    ))
}

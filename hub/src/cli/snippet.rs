//! `vtable-hub snippet`.

use anyhow::{Result, anyhow};
use vtable_client::state;
use vtable_hub::snippets::{self, Snippet};
use vtable_tools::Code;

use super::Target;

pub async fn all(target: Target) -> Result<String> {
    let snippets = snippets::all(target.address()?, &page_token(target).await?);
    Ok(snippets.map(|Snippet { name, usage, text }| format!("{name}, {usage}:\n{text}\n\n")).concat()
        + "A page that is not served from this machine also needs: vtable-hub allow ORIGIN")
}

/// A running hub is asked, because it may have been given a token that is not the stored one.
async fn page_token(target: Target) -> Result<String> {
    if let Some(token) = target.page_token {
        return Ok(token.reveal().to_owned());
    }
    match target.client()?.status().await {
        Ok(hub) => Ok(hub.page_token),
        Err(error) if error.code == Code::NoHub => {
            eprintln!("note: {}", error.message);
            Ok(state::page_token()?.reveal().to_owned())
        }
        Err(error) => Err(anyhow!(error.message)),
    }
}

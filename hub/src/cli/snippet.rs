//! The ways to hand a page its token, each quoted for where it is pasted.

use anyhow::{Result, anyhow};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use vtable_client::{Address, Token, state};
use vtable_tools::Code;

use super::Target;

const IN_PARAMETER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const IN_BOOKMARKLET: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>');

/// Opens a site of `--static`. A fragment reaches neither a server nor its logs.
pub fn link(address: Address, token: &Token) -> String {
    format!("{address}/#token={}", utf8_percent_encode(token.reveal(), IN_PARAMETER))
}

pub async fn all(target: Target) -> Result<String> {
    let source = format!("{}/bridge.js", target.address());
    let token = page_token(target).await?;
    let attribute = token.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let line = format!(
        "{{const s=document.createElement('script');s.src='{source}';s.dataset.token={};\
         void document.documentElement.append(s)}}",
        Value::from(token)
    );
    Ok(format!(
        "Script tag, for a page that you can edit:\n<script src=\"{source}\" data-token=\"{attribute}\"></script>\n\n\
         Bookmarklet, to save as the address of a bookmark:\njavascript:{}\n\n\
         Console line, to paste into the browser's developer tools:\n{line}\n\n\
         A page that is not served from this machine also needs the hub to run with --allow-origin ORIGIN.",
        utf8_percent_encode(&line, IN_BOOKMARKLET)
    ))
}

/// A running hub is asked, because it may have been given a token that is not the stored one.
async fn page_token(target: Target) -> Result<String> {
    if let Some(token) = target.page_token {
        return Ok(token.reveal().to_owned());
    }
    match target.client().status().await {
        Ok(hub) => Ok(hub.page_token),
        Err(error) if error.code == Code::NoHub => {
            eprintln!("note: {}", error.message);
            Ok(state::page_token()?.reveal().to_owned())
        }
        Err(error) => Err(anyhow!(error.message)),
    }
}

//! The ways to hand a page its token, each quoted for where it is pasted.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use vtable_client::{Address, Token};

const IN_PARAMETER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const IN_BOOKMARKLET: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?');

/// One way to attach a page.
#[derive(Debug, Serialize)]
pub struct Snippet {
    /// What it is.
    pub name: &'static str,
    /// Where it goes, to follow the name.
    pub usage: &'static str,
    /// What to paste.
    pub text: String,
}

/// Opens a site of `--static`. A fragment reaches neither a server nor its logs.
pub fn site_link(address: Address, token: &Token) -> String {
    format!("{address}/#token={}", utf8_percent_encode(token.reveal(), IN_PARAMETER))
}

/// The script tag, the bookmarklet and the console line.
pub fn all(address: Address, token: &str) -> [Snippet; 3] {
    let source = format!("{address}/bridge.js");
    let attribute = token.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let (token, socket) = (Value::from(token), format!("ws://{}/bridge", address.socket()));
    // Under Trusted Types, setting `src` throws, and the page may forbid a new policy. `import()` needs none. It
    // remembers a failure, so each try has its own address.
    let line = format!(
        "{{const token={token},s=document.createElement('script');\
         try{{s.src='{source}';s.dataset.token=token;void document.documentElement.append(s)}}\
         catch{{void import('{source}?'+Date.now())\
         .then(()=>VTableBridge.attachBridge({{url:'{socket}',token,fromScriptTag:true}}))}}}}"
    );
    [
        Snippet {
            name: "Script tag",
            usage: "for a page that you can edit",
            text: format!("<script src=\"{source}\" data-token=\"{attribute}\"></script>"),
        },
        Snippet {
            name: "Bookmarklet",
            usage: "to save as the address of a bookmark",
            text: format!("javascript:{}", utf8_percent_encode(&line, IN_BOOKMARKLET)),
        },
        Snippet { name: "Console line", usage: "to paste into the browser's developer tools", text: line },
    ]
}

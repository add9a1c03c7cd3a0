//! Works out why the socket failed. A browser reports every failed handshake as the same bare 1006.

use std::cell::Cell;
use std::rc::Rc;

use vtable_tools::Result;
use vtable_tools::wire::Refusal;

use super::Hub;
use super::socket::Ending;
use crate::js::{Js, Listener, own_call};

/// Notices when the page's Content Security Policy blocks the socket.
pub struct PolicyWatch {
    blocked: Rc<Cell<bool>>,
    _listener: Listener,
}

impl PolicyWatch {
    pub fn new(url: &str) -> Result<Self> {
        let (blocked, url) = (Rc::new(Cell::new(false)), url.to_owned());
        let flag = blocked.clone();
        let listener =
            Listener::new(&Js::global().get("document"), "securitypolicyviolation", move |event| {
                let is_enforced = event.get("disposition").text() == "enforce";
                flag.set(
                    flag.get()
                        || is_enforced
                            && event.get("blockedURI").string().is_some_and(|uri| url.starts_with(&uri)),
                );
            })?;
        Ok(Self { blocked, _listener: listener })
    }
}

pub async fn explain(ending: &Ending, hub: &Hub, policy: &PolicyWatch) -> String {
    match ending {
        Ending::Refused(Refusal::BadToken) if hub.token.is_empty() => {
            "this page has no token; open the link that the hub printed, which ends in #token=…".into()
        }
        Ending::Refused(refusal) => refusal.reason().into(),
        Ending::Left => "the browser put this page to sleep".into(),
        Ending::Lost(_) => format!("the hub at {} closed the connection", hub.url),
        Ending::NotOpened(error) => format!("the browser refused to open {}. {}", hub.url, error.message),
        Ending::Failed => explain_failed_handshake(&hub.url, policy).await,
    }
}

async fn explain_failed_handshake(url: &str, policy: &PolicyWatch) -> String {
    let origin = Js::global().get("location.origin").text();
    let hub_answers = !policy.blocked.get() && fetch_health(url).await.is_ok();
    if policy.blocked.get() {
        format!("this page's Content Security Policy (CSP) blocks the socket; add {url} to its connect-src")
    } else if hub_answers && Js::global().get("location.protocol").text() == "file:" {
        "the hub refuses pages with no origin, such as this file; serve it with `vtable-hub --static DIR`"
            .into()
    } else if hub_answers {
        format!("the hub does not allow this page's origin; start it with `--allow-origin {origin}`")
    } else if is_loopback_denied().await {
        format!(
            "the browser does not let {origin} reach this computer; allow local network access in the site's settings, \
             which a plain http site can't be given"
        )
    } else {
        format!("no hub answers at {url}; start `vtable-hub`, or an agent that has the shim")
    }
}

/// The answer can't be read from another origin, but that there is one shows that the hub is up.
async fn fetch_health(socket_url: &str) -> Result<Js> {
    let global = Js::global();
    let url = global.get("URL").construct(("/health", socket_url.replacen("ws", "http", 1)))?;
    let signal = global.get("AbortSignal").call("timeout", (2000,))?;
    let options =
        Js::object([("mode", "no-cors".into()), ("cache", "no-store".into()), ("signal", signal.into())]);
    own_call(|| global.call("fetch", (url, options)))?.settled().await
}

async fn is_loopback_denied() -> bool {
    // A page on this computer needs no permission, though a headless browser reports it as denied there too.
    let host = Js::global().get("location.hostname").text();
    if host.starts_with("127.") || ["localhost", "[::1]", ""].contains(&host.as_str()) {
        return false;
    }
    let query = Js::global()
        .get("navigator.permissions")
        .call("query", (Js::object([("name", "loopback-network".into())]),));
    match query {
        Ok(query) => query.settled().await.is_ok_and(|permission| permission.get("state").text() == "denied"),
        Err(_) => false,
    }
}

//! Works out why the socket failed. A browser reports every failed handshake as the same bare 1006.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use bridge_page::dom::{document, window};
use bridge_page::js::{Js, Listener, own_call};
use vtable_tools::Result;
use vtable_tools::wire::Refusal;

use super::Hub;
use super::socket::Ending;

thread_local! {
    /// Whether this page has ever reached a hub.
    static HAS_REACHED_HUB: Cell<bool> = const { Cell::new(false) };
}

/// Notices when the page's Content Security Policy blocks the socket.
pub struct PolicyWatch {
    blocked: Rc<Cell<bool>>,
    _listener: Listener,
}

impl PolicyWatch {
    pub fn new(url: &str) -> Result<Self> {
        let (blocked, url) = (Rc::new(Cell::new(false)), url.to_owned());
        let flag = blocked.clone();
        let listener = Listener::new(&document(), "securitypolicyviolation", move |event| {
            let event = Js::of(event);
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

/// Why a page has no link to a hub.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    NoHubNamed,
    Detached,
    NoToken,
    NotPaired,
    Revoked,
    Refused(Refusal),
    Asleep,
    Closed {
        url: String,
    },
    NotOpened {
        url: String,
        message: String,
    },
    Policy {
        url: String,
    },
    NoOrigin,
    OriginNotAllowed {
        origin: String,
    },
    LocalNetworkDenied {
        origin: String,
    },
    NoAnswer {
        url: String,
    },
    /// The page can't tell which.
    NoAnswerOrBlocked {
        url: String,
    },
}

/// With the next step.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoHubNamed => f.write_str("no hub was named"),
            Self::Detached => f.write_str("the page called detach()"),
            Self::NoToken => f.write_str("this page has no token; open the link that the hub printed, which ends in #token=…"),
            Self::NotPaired => f.write_str("the extension is not paired with this hub; run `vtable-hub extension`"),
            Self::Revoked => f.write_str("the user has turned this site off in the extension"),
            Self::Refused(refusal) => f.write_str(refusal.reason()),
            Self::Asleep => f.write_str("the browser put this page to sleep"),
            Self::Closed { url } => write!(f, "the hub at {url} closed the connection"),
            Self::NotOpened { url, message } => write!(f, "the browser refused to open {url}. {message}"),
            Self::Policy { url } => {
                write!(f, "this page's Content Security Policy (CSP) blocks the socket; add {url} to its connect-src")
            }
            Self::NoOrigin => f.write_str("the hub refuses pages with no origin, such as this file; serve it with `vtable-hub --static DIR`"),
            Self::OriginNotAllowed { origin } => {
                write!(f, "the hub does not allow this page's origin; run `vtable-hub allow {origin}`")
            }
            Self::LocalNetworkDenied { origin } => write!(
                f,
                "the browser does not let {origin} reach this computer; allow local network access in the site's settings"
            ),
            Self::NoAnswer { url } => write!(f, "no hub answers at {url}; start `vtable-hub`, or an agent that has the shim"),
            Self::NoAnswerOrBlocked { url } => write!(
                f,
                "no hub answers at {url}; start `vtable-hub`, or an agent that has the shim. If one is running, this plain \
                 http site is outside the local network and can't reach it; use https, or `vtable-hub extension`"
            ),
        }
    }
}

pub async fn explain(ending: &Ending, hub: &Hub, policy: &PolicyWatch) -> Cause {
    let url = hub.url.clone();
    if matches!(ending, Ending::Refused(_) | Ending::Lost(_)) {
        HAS_REACHED_HUB.set(true);
    }
    match ending {
        Ending::Refused(Refusal::BadToken) if hub.is_by_extension() => Cause::NotPaired,
        // Neither the page's policy nor its origin has a say there.
        Ending::Failed if hub.is_by_extension() => Cause::NoAnswer { url },
        Ending::Refused(Refusal::BadToken) if hub.token.is_empty() => Cause::NoToken,
        Ending::Refused(refusal) => Cause::Refused(*refusal),
        Ending::Left => Cause::Asleep,
        Ending::Lost(_) => Cause::Closed { url },
        Ending::NotOpened(error) => Cause::NotOpened { url, message: error.message.clone() },
        Ending::Failed => explain_failed_handshake(url, policy).await,
    }
}

async fn explain_failed_handshake(url: String, policy: &PolicyWatch) -> Cause {
    let origin = window().location().origin().unwrap_or_default();
    let hub_answers = !policy.blocked.get() && fetch_health(&url).await.is_ok();
    HAS_REACHED_HUB.set(HAS_REACHED_HUB.get() || hub_answers);
    if policy.blocked.get() {
        Cause::Policy { url }
    } else if hub_answers && window().location().protocol().is_ok_and(|protocol| protocol == "file:") {
        Cause::NoOrigin
    } else if hub_answers {
        Cause::OriginNotAllowed { origin }
    } else if !is_loopback_denied().await {
        Cause::NoAnswer { url }
    } else if Js::global().get("isSecureContext").is_truthy() {
        Cause::LocalNetworkDenied { origin }
    } else if HAS_REACHED_HUB.get() {
        // Every plain http page is told "denied", also one on an intranet, which needs no permission.
        Cause::NoAnswer { url }
    } else {
        Cause::NoAnswerOrBlocked { url }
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
    let host = window().location().hostname().unwrap_or_default();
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

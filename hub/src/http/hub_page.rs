//! The hub's own page. It has a port to itself, and so an origin that no page of `--static` shares: their storage,
//! service workers and window handles can't reach it.

use std::io;
use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_TYPE, ORIGIN};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::{Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use vtable_client::api::{Caller, Reply, Status};
use vtable_client::{Address, Token};
use vtable_tools::limits::MAX_BODY_BYTES;
use vtable_tools::wire::CallBody;
use vtable_tools::{Code, Definition, Tool, catalog};

use super::api::Failure;
use super::unauthenticated::Slot;
use super::{App, guard};
use crate::calls::LogUpdate;
use crate::progress::Progress;
use crate::snippets::{self, Snippet};

const PATH: &str = "/_hub/";

macro_rules! assets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../static/hub/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "tabs.js",
    "calls.js",
    "form.js",
    "outcome.js",
    "snippets.js"
];

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         worker-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "require-corp"),
    ("cross-origin-resource-policy", "same-origin"),
    ("origin-agent-cluster", "?1"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

/// Where the hub's own page is served, and the key that opens it. Both last as long as the hub.
#[derive(Debug)]
pub struct HubPage {
    pub(super) listener: TcpListener,
    address: Address,
    key: Token,
}

impl HubPage {
    /// Takes a free loopback port.
    pub async fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind(Address { port: 0 }.socket()).await?;
        let address = Address { port: listener.local_addr()?.port() };
        Ok(Self { listener, address, key: Token::generate()? })
    }

    /// Opens the page. It holds the key.
    pub fn link(&self) -> String {
        format!("{}{PATH}#key={}", self.address, self.key.reveal())
    }

    pub(super) fn routes(&self, app: &Arc<App>) -> Router {
        let api = Router::new()
            .route("/_hub/api/setup", get(setup))
            .route("/_hub/api/news", get(updates))
            .route("/_hub/api/call", post(call))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .route_layer(from_fn_with_state((self.address, self.key.clone()), require_key));
        let with_asset = |routes: Router<_>, &(name, content): &(&str, &'static str)| {
            let content_type = mime_guess::from_path(name).first_raw().unwrap_or_default();
            let path = format!("{PATH}{}", name.trim_end_matches("index.html"));
            routes.route(&path, get(([(CONTENT_TYPE, content_type)], content)))
        };
        ASSETS
            .iter()
            .fold(api, with_asset)
            .layer(from_fn_with_state(self.address, guard::host))
            .layer(map_response(isolate))
            .with_state(app.clone())
    }
}

/// For the hub's main port, where it also keeps a folder of `--static` from posing as the page.
pub async fn redirect(State(app): State<Arc<App>>) -> Redirect {
    Redirect::temporary(&format!("{}{PATH}", app.hub_page.address))
}

async fn isolate(mut response: Response) -> Response {
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn require_key(
    State((address, key)): State<(Address, Token)>,
    Extension(slot): Extension<Arc<Slot>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if request.headers().get_all(ORIGIN).iter().any(|origin| *origin != address.to_string()) {
        return Err(Code::Denied.error("Only the hub's own page may call this route.").into());
    }
    if !guard::has_bearer_token(request.headers(), &key) {
        return Err(Code::Unauthorized.error("Open the link that `vtable-hub status` prints.").into());
    }
    slot.mark_authenticated();
    Ok(next.run(request).await)
}

#[derive(Serialize)]
struct Setup {
    address: String,
    tools: Vec<Definition>,
    snippets: [Snippet; 3],
    site_link: Option<String>,
}

async fn setup(State(app): State<Arc<App>>) -> Json<Reply<Setup>> {
    let settings = &app.hub.settings;
    let setup = Setup {
        address: app.address.to_string(),
        tools: catalog::all().map(Tool::definition).collect(),
        snippets: snippets::all(app.address, settings.page_token.reveal()),
        site_link: settings.site.as_ref().map(|_| snippets::site_link(app.address, &settings.page_token)),
    };
    Json(Ok(setup).into())
}

#[derive(Deserialize)]
struct Since {
    since: u64,
}

#[derive(Serialize)]
struct Update {
    status: Status,
    log: LogUpdate,
}

async fn updates(State(app): State<Arc<App>>, Query(Since { since }): Query<Since>) -> Json<Reply<Update>> {
    Json(Ok(Update { status: app.status(), log: app.hub.calls.since(since) }).into())
}

/// A tool's refusal is an answer like any other here, and no failure of the request.
async fn call(
    State(app): State<Arc<App>>,
    body: Result<Json<CallBody>, JsonRejection>,
) -> Result<Json<Reply>, Failure> {
    let Json(CallBody { tool, args }) = body?;
    let outcome = app.hub.call(&tool, args.unwrap_or_default(), Caller::new("hub page"), Progress::default());
    Ok(Json(outcome.await.into()))
}

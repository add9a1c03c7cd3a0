//! The listener and its routes.

mod api;
mod bridge;
mod extension;
mod guard;
mod hub_page;
mod mcp;
mod page_socket;
mod public;
mod unauthenticated;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use std::{future, io};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn_with_state, map_request};
use axum::routing::{any, get, post};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use vtable_client::Address;
use vtable_client::api::Status;
use vtable_tools::limits::MAX_BODY_BYTES;

pub use self::hub_page::HubPage;
use self::unauthenticated::{Slot, Unauthenticated};
use crate::VERSION;
use crate::allowlist::Allowlist;
use crate::hub::{Hub, Settings};
use crate::origin::Origin;

/// After a failed accept, such as for want of file descriptors, trying again at once would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// How long a hub that is told to stop waits for writes, so that they get their replies and their audit lines.
const WRITES_END_WITHIN: Duration = Duration::from_secs(10);

/// Why a hub has stopped serving.
#[derive(Debug, PartialEq, Eq)]
pub enum Exit {
    /// [`Settings::exit_when_idle`] has passed.
    Idle,
    /// A client has asked for it.
    Requested,
}

/// What the routes share.
struct App {
    hub: Arc<Hub>,
    address: Address,
    allowlist: Allowlist,
    hub_page: HubPage,
    unauthenticated: Unauthenticated,
    mcp_sessions: mcp::Sessions,
    stop_request: Notify,
}

impl App {
    fn status(&self) -> Status {
        let Hub { settings, tabs, .. } = &*self.hub;
        Status {
            version: VERSION.to_owned(),
            pid: std::process::id(),
            read_only: settings.read_only,
            allowed_origins: self.allowlist.origins().iter().map(Origin::to_string).collect(),
            page_token: settings.page_token.reveal().to_owned(),
            hub_page: Some(self.hub_page.link()),
            audit_log: settings.audit_log.as_ref().map(|log| log.path().display().to_string()),
            sessions: tabs.sessions(),
        }
    }
}

/// Runs a hub on a loopback `listener`.
pub async fn serve(listener: &TcpListener, hub_page: HubPage, settings: Settings) -> io::Result<Exit> {
    let address = Address { port: listener.local_addr()?.port() };
    let app = Arc::new(App {
        allowlist: Allowlist::new(settings.allowed_origins.clone()),
        hub: Hub::new(settings),
        address,
        hub_page,
        unauthenticated: Unauthenticated::default(),
        mcp_sessions: mcp::Sessions::default(),
        stop_request: Notify::new(),
    });
    let stopped = async {
        app.stop_request.notified().await;
        timeout(WRITES_END_WITHIN, app.hub.end_writes()).await.ok();
    };
    tokio::select! {
        never = accept(listener, routes(&app), &app) => match never {},
        never = accept(&app.hub_page.listener, app.hub_page.routes(&app), &app) => match never {},
        () = idle(&app.hub) => Ok(Exit::Idle),
        () = stopped => Ok(Exit::Requested),
    }
}

fn routes(app: &Arc<App>) -> Router {
    let for_agents = Router::new()
        .route("/api/call", post(api::call))
        .route("/api/tools", get(api::tools))
        .route("/api/status", get(api::status))
        .route("/api/stop", post(api::stop))
        .method_not_allowed_fallback(api::wrong_method)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(from_fn_with_state(app.clone(), guard::agent));
    let mcp = any(mcp::handle)
        .layer::<_, Infallible>(from_fn_with_state(app.clone(), guard::agent))
        .layer(map_request(mcp::allow_own_origin));
    Router::new()
        .merge(for_agents)
        .route("/mcp", mcp)
        .route("/bridge", get(bridge::upgrade))
        .route("/bridge.js", get(public::script))
        .route("/extension", get(extension::upgrade))
        .route("/health", get(public::health))
        .route("/llms.txt", get(vtable_shim::GUIDE))
        .route("/_hub", get(hub_page::redirect))
        .route("/_hub/", get(hub_page::redirect))
        .fallback(get(public::site))
        .layer(from_fn_with_state(app.address, guard::host))
        .with_state(app.clone())
}

async fn accept(listener: &TcpListener, routes: Router, app: &App) -> Infallible {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                drop(tokio::spawn(serve_connection(stream, routes.clone(), app.unauthenticated.add())))
            }
            Err(error) => {
                tracing::warn!("Could not accept a connection: {error}");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

/// Serves one connection. `axum::serve` would give no way to close one from outside, which eviction needs.
async fn serve_connection(stream: TcpStream, routes: Router, slot: Slot) -> io::Result<()> {
    // A ping and its call are two small writes, and the second must not wait for an acknowledgement.
    stream.set_nodelay(true)?;
    let (slot, routes) = (Arc::new(slot), TowerToHyperService::new(routes));
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(slot.clone());
        routes.call(request)
    });
    tokio::select! {
        served = http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades() => {
            served.map_err(io::Error::other)
        }
        () = slot.evicted() => Ok(()),
    }
}

async fn idle(hub: &Hub) {
    let Some(limit) = hub.settings.exit_when_idle else { return future::pending().await };
    while let Some(rest) = limit.checked_sub(hub.tabs.idle_time()) {
        sleep(rest).await;
    }
}

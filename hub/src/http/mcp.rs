//! `/mcp`: the shim's handler over Streamable HTTP.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use serde::Deserialize;
use serde_with::{DisplayFromStr, serde_as};
use tokio::sync::{Mutex, watch};
use vtable_client::api::{Caller, Stage};
use vtable_shim::{Backend, Family, ResultLimit, Server};
use vtable_tools::limits::MAX_BODY_BYTES;
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Result};

use super::App;
use super::api::Failure;
use super::guard::single_header;
use crate::BRIDGE_SCRIPT;
use crate::hub::Hub;
use crate::limits::{MAX_MCP_SESSIONS, MCP_SESSION_IDLE};
use crate::progress::Progress;

#[serde_as]
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    tools: Option<String>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    max_bytes: Option<ResultLimit>,
}

pub type Chosen = std::result::Result<Query<Choice>, QueryRejection>;

/// What `?tools=` asks for.
pub fn families(choice: Chosen) -> Result<Vec<Family>> {
    let Query(Choice { tools, .. }) = choice.map_err(|fault| Code::BadArguments.error(fault.body_text()))?;
    Family::list(tools.as_deref().unwrap_or(Family::DEFAULTS))
}

pub async fn handle(
    State(app): State<Arc<App>>,
    choice: Chosen,
    request: Request,
) -> std::result::Result<Response, Failure> {
    let limit = choice.as_ref().ok().and_then(|choice| choice.max_bytes).unwrap_or(ResultLimit::OfHttpClient);
    let families = families(choice)?;
    let backend = Arc::new(OwnHub(app.hub.clone()));
    // The guards have checked both headers more strictly. rmcp checks Host by default, and Origin only if told to.
    let config = StreamableHttpServerConfig::default()
        .enforce_origin_validation()
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    // One for each request, since it is the request that chooses the tools. All that lasts is in the sessions.
    let server = move || Ok(Server::new(backend.clone(), &families, limit));
    let service = StreamableHttpService::new(server, app.mcp_sessions.manager.clone(), config);
    app.mcp_sessions.note_use(request.headers()).await;
    let ends_session = request.method() == Method::DELETE;
    let mut response = service.handle(request).await;
    // The session has ended by now, and the Python SDK takes rmcp's 202 for a failure.
    if ends_session && response.status() == StatusCode::ACCEPTED {
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    app.mcp_sessions.note_use(response.headers()).await;
    Ok(response.into_response())
}

/// MCP lets a client give the server's own address as its Origin. It still has to show the agent token.
pub async fn allow_own_origin(mut request: Request) -> Request {
    let origin = single_header(request.headers(), ORIGIN).and_then(|origin| origin.strip_prefix("http://"));
    if origin.is_some() && origin == single_header(request.headers(), HOST) {
        request.headers_mut().remove(ORIGIN);
    }
    request
}

/// The sessions of clients that open with `initialize`. Few clients end theirs, so when there is no room the one
/// that has gone unused longest is closed, and a new client is never turned away.
pub struct Sessions {
    manager: Arc<LocalSessionManager>,
    /// The most recently used is last.
    by_use: Mutex<VecDeque<SessionId>>,
}

impl Default for Sessions {
    fn default() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(MCP_SESSION_IDLE);
        Self { manager: Arc::new(manager), by_use: Mutex::default() }
    }
}

impl Sessions {
    async fn note_use(&self, headers: &HeaderMap) {
        let Some(id) = headers.get(HEADER_SESSION_ID).and_then(|id| id.to_str().ok()) else { return };
        let mut by_use = self.by_use.lock().await;
        let open = self.manager.sessions.read().await;
        by_use.retain(|other| **other != *id && open.contains_key(other));
        by_use.extend(open.get_key_value(id).map(|(id, _)| id.clone()));
        if by_use.len() > MAX_MCP_SESSIONS
            && let Some(oldest) = by_use.pop_front()
        {
            let manager = self.manager.clone();
            tokio::spawn(async move { manager.close_session(&oldest).await });
        }
    }
}

struct OwnHub(Arc<Hub>);

impl Backend for OwnHub {
    async fn call(
        &self,
        tool: &str,
        args: &Arguments,
        caller: &Caller,
        stage: Option<&watch::Sender<Stage>>,
    ) -> Result<ResultJson> {
        let progress = stage.cloned().map(Progress::reported_to).unwrap_or_default();
        self.0.call(tool, args.clone(), caller.clone(), progress).await
    }

    async fn bridge_script(&self) -> Result<String> {
        Ok(BRIDGE_SCRIPT.to_owned())
    }
}

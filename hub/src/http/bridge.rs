//! `/bridge`: the WebSocket by which a page becomes a tab.

use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::Response;
use vtable_tools::Code;
use vtable_tools::wire::{PageTime, Refusal};

use super::api::Failure;
use super::page_socket::{Hello, close, limited, read_hello, run_link};
use super::{App, guard};
use crate::origin::Origin;
use crate::tabs::{Link, Rejection};

pub async fn upgrade(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Failure> {
    let origin = allowed_origin(&app, &headers).map_err(|rejection| {
        let error = Code::Denied.error(format!("{rejection}."));
        app.hub.tabs.reject(rejection);
        error
    })?;
    Ok(limited(upgrade).on_upgrade(|socket| serve_socket(app, origin, socket)))
}

fn allowed_origin(app: &App, headers: &HeaderMap) -> Result<Origin, Rejection> {
    let origin = guard::single_header(headers, ORIGIN).and_then(|origin| origin.parse::<Origin>().ok());
    match origin.ok_or(Rejection::NoOrigin)? {
        origin if app.allowlist.allows(&origin) => Ok(origin),
        origin => Err(Rejection::Origin(origin)),
    }
}

async fn serve_socket(app: Arc<App>, origin: Origin, mut socket: WebSocket) {
    let slot = app.unauthenticated.add();
    let serve = async {
        let refusal = match admit(&app, &mut socket).await {
            Ok(Some((link, clock))) => {
                slot.mark_authenticated();
                app.hub.tabs.forget_rejection(&Rejection::Origin(origin.clone()));
                run_link(link, clock, &mut socket, app.allowlist.removal_of(&origin)).await
            }
            Ok(None) => None,
            Err(refusal) => {
                app.hub.tabs.reject(Rejection::Hello(origin, refusal));
                Some(refusal)
            }
        };
        close(socket, refusal).await;
    };
    tokio::select! {
        () = serve => {}
        () = slot.evicted() => {}
    }
}

/// Gives `None` if the page closes the socket without a hello.
async fn admit(app: &App, socket: &mut WebSocket) -> Result<Option<(Link, PageTime)>, Refusal> {
    let Some(Hello { token, tab, page, clock, memory }) = read_hello(socket).await? else { return Ok(None) };
    if !app.hub.settings.page_token.matches(&token) {
        return Err(Refusal::BadToken);
    }
    Ok(Some((app.hub.tabs.join(tab, page, memory, None)?, clock)))
}

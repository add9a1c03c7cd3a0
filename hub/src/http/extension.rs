//! `/extension`: the WebSocket by which the browser extension makes a page a tab.
//!
//! The extension sends a [`Challenge`], since whoever gets past it can work in the user's signed-in sites. The hub
//! answers with its proof, the extension with its [`Credentials`] or `"not_paired"`, and the hub with `"ready"`. From then
//! on the messages are the page's, as on `/bridge`.

use std::future::pending;
use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::Response;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vtable_tools::Code;
use vtable_tools::wire::Refusal;

use super::api::Failure;
use super::page_socket::{Hello, close, limited, read_hello, read_opening, run_link};
use super::unauthenticated::Slot;
use super::{App, guard};
use crate::tabs::{Grant, Rejection};

#[derive(Deserialize)]
struct Challenge {
    challenge: String,
}

#[derive(Deserialize)]
struct Credentials {
    token: String,
    grant: Grant,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum ToExtension {
    Proof(String),
    Ready,
}

pub async fn upgrade(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Failure> {
    // Edge uses this scheme too. The id after it proves nothing, since any extension can choose its own.
    if !guard::single_header(&headers, ORIGIN).is_some_and(|origin| origin.starts_with("chrome-extension://"))
    {
        return Err(Code::Denied.error("Only the browser extension may use this route.").into());
    }
    Ok(limited(upgrade).on_upgrade(async move |mut socket| {
        let slot = app.unauthenticated.add();
        let serving = async {
            let refusal = serve(&app, &slot, &mut socket).await.err().flatten();
            close(socket, refusal).await;
        };
        tokio::select! {
            () = serving => {}
            () = slot.evicted() => {}
        }
    }))
}

/// An error without a refusal means that the extension has hung up.
type Step<T> = Result<T, Option<Refusal>>;

async fn serve(app: &App, slot: &Slot, socket: &mut WebSocket) -> Step<()> {
    let tabs = &app.hub.tabs;
    // One that only hangs up may have lost its page.
    let note = |refusal: &Option<Refusal>| refusal.iter().for_each(|_| tabs.reject(Rejection::Unpaired));
    let grant = authenticate(app, socket).await.inspect_err(note)?;
    slot.mark_authenticated();
    tabs.forget_rejection(&Rejection::Unpaired);
    tabs.await_page_around(&grant).await;
    send(socket, ToExtension::Ready).await?;
    let origin = grant.origin.clone();
    let note = |refusal: &Refusal| tabs.reject(Rejection::Hello(origin.clone(), *refusal));
    let Hello { tab, page, clock, memory, .. } = read_hello(socket).await.inspect_err(note)?.ok_or(None)?;
    let link = tabs.join_granted(tab, page, memory, grant).inspect_err(note)?;
    run_link(link, clock, socket, pending()).await.map_or(Ok(()), |refusal| Err(Some(refusal)))
}

async fn authenticate(app: &App, socket: &mut WebSocket) -> Step<Grant> {
    let own = app.hub.settings.agent_token.for_extension();
    let Challenge { challenge } = receive(socket).await?;
    send(socket, ToExtension::Proof(own.proof(&challenge, app.address))).await?;
    let Credentials { token, grant } = receive(socket).await?;
    if own.matches(&token) { Ok(grant) } else { Err(Some(Refusal::BadToken)) }
}

async fn receive<T: DeserializeOwned>(socket: &mut WebSocket) -> Step<T> {
    let text = read_opening(socket).await?.ok_or(None)?;
    serde_json::from_str(&text).map_err(|_| Some(Refusal::BadMessage))
}

async fn send(socket: &mut WebSocket, message: ToExtension) -> Step<()> {
    socket.send(Message::text(crate::json(&message).get())).await.map_err(|_| None)
}

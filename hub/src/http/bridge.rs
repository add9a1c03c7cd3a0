//! `/bridge`: the WebSocket by which a page becomes a tab.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::Response;
use futures_util::{SinkExt, Stream, StreamExt, stream};
use serde::Deserialize;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite;
use vtable_tools::Code;
use vtable_tools::limits::MAX_FRAME_BYTES;
use vtable_tools::wire::{PROTOCOL, PageTime, Refusal, ToHub, ToPage};

use super::api::Failure;
use super::{App, guard};
use crate::limits::HELLO_WITHIN;
use crate::origin::Origin;
use crate::tabs::{Ending, Link, Rejection};

/// How long the page has to acknowledge a close. Hanging up before it does may cost it the reason.
const CLOSE_WITHIN: Duration = Duration::from_secs(1);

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
    let upgrade = upgrade.max_message_size(MAX_FRAME_BYTES).max_frame_size(MAX_FRAME_BYTES);
    Ok(upgrade.on_upgrade(|socket| serve_socket(app, origin, socket)))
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
        let refusal = match read_hello(&app, &mut socket).await {
            Ok(Some((link, clock))) => {
                slot.mark_authenticated();
                app.hub.tabs.forget_rejection(&Rejection::Origin(origin.clone()));
                let ending = run_link(link, clock, &mut socket, app.allowlist.removal_of(&origin)).await;
                (ending == Ending::Malformed).then_some(Refusal::BadMessage)
            }
            Ok(None) => None,
            Err(refusal) => {
                app.hub.tabs.reject(Rejection::Hello(origin, refusal));
                Some(refusal)
            }
        };
        let _ = timeout(CLOSE_WITHIN, close(socket, refusal)).await;
    };
    tokio::select! {
        () = serve => {}
        () = slot.evicted() => {}
    }
}

/// The part of a hello that every version of the protocol has.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum AnyVersion {
    Hello { protocol: u32 },
}

/// Gives `None` if the page closes the socket without a hello.
async fn read_hello(app: &App, socket: &mut WebSocket) -> Result<Option<(Link, PageTime)>, Refusal> {
    let first = timeout(HELLO_WITHIN, texts(socket).next()).await.map_err(|_| Refusal::Slow)?;
    let text = match first {
        Some(Ok(text)) => text,
        Some(Err(Ending::Malformed)) => return Err(Refusal::BadMessage),
        _ => return Ok(None),
    };
    if serde_json::from_str(&text).is_ok_and(|AnyVersion::Hello { protocol }| protocol != PROTOCOL) {
        return Err(Refusal::Version);
    }
    let Ok(ToHub::Hello { token, tab, page, clock, memory, .. }) = serde_json::from_str(&text) else {
        return Err(Refusal::BadMessage);
    };
    if !app.hub.settings.page_token.matches(&token) {
        return Err(Refusal::BadToken);
    }
    Ok(Some((app.hub.tabs.join(tab, page, memory, None)?, clock)))
}

async fn run_link(
    link: Link,
    clock: PageTime,
    socket: &mut WebSocket,
    removal: impl Future<Output = ()>,
) -> Ending {
    let (sink, stream) = socket.split();
    let from_page = texts(stream).map(|text| serde_json::from_str(&text?).map_err(|_| Ending::Malformed));
    let from_page = stream::select(
        from_page.chain(stream::once(ready(Err(Ending::Lost)))),
        stream::once(removal).map(|()| Err(Ending::Disallowed)),
    );
    let to_page = sink.with(|message: ToPage| {
        ready(serde_json::to_string(&message).map(Message::text).map_err(axum::Error::new))
    });
    link.run(clock, from_page, to_page).await
}

/// The text messages of a socket. Protocol pings and pongs are no sign of life: a browser sends them for a
/// frozen page.
fn texts(
    socket: impl Stream<Item = Result<Message, axum::Error>> + Unpin,
) -> impl Stream<Item = Result<Utf8Bytes, Ending>> + Unpin {
    socket.filter_map(|message| {
        ready(match message {
            Ok(Message::Text(text)) => Some(Ok(text)),
            Ok(Message::Ping(_) | Message::Pong(_)) => None,
            Ok(Message::Binary(_)) => Some(Err(Ending::Malformed)),
            Ok(Message::Close(_)) => Some(Err(Ending::Lost)),
            Err(error) => Some(Err(match error.into_inner().downcast_ref() {
                Some(tungstenite::Error::Capacity(_) | tungstenite::Error::Utf8(_)) => Ending::Malformed,
                _ => Ending::Lost,
            })),
        })
    })
}

async fn close(mut socket: WebSocket, refusal: Option<Refusal>) {
    let frame = refusal.map(|refusal| CloseFrame { code: refusal as u16, reason: refusal.reason().into() });
    // This fails if the page has closed first; reading on then sends the acknowledgement.
    let _ = socket.send(Message::Close(frame)).await;
    while let Some(Ok(_)) = socket.recv().await {}
}

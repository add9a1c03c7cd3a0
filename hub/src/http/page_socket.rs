//! A WebSocket that carries one tab's messages, from the page itself or through the browser extension.

use std::future::ready;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use futures_util::{SinkExt, Stream, StreamExt, stream};
use serde::Deserialize;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite;
use vtable_tools::TabId;
use vtable_tools::limits::MAX_FRAME_BYTES;
use vtable_tools::wire::{Memory, PROTOCOL, PageInfo, PageTime, Refusal, ToHub, ToPage};

use crate::limits::HELLO_WITHIN;
use crate::tabs::{Ending, Link};

/// How long the page has to acknowledge a close. Hanging up before it does may cost it the reason.
const CLOSE_WITHIN: Duration = Duration::from_secs(1);

/// The library clears this much memory for each read, however short the message.
const READ_BYTES: usize = 16 << 10;

pub struct Hello {
    pub token: String,
    pub tab: TabId,
    pub page: PageInfo,
    pub clock: PageTime,
    pub memory: Option<Memory>,
}

/// The part of a hello that every version of the protocol has.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum AnyVersion {
    Hello { protocol: u32 },
}

pub fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(MAX_FRAME_BYTES).max_frame_size(MAX_FRAME_BYTES).read_buffer_size(READ_BYTES)
}

/// The next message, which must come soon. Gives `None` if the other side closes the socket instead.
pub async fn read_opening(socket: &mut WebSocket) -> Result<Option<Utf8Bytes>, Refusal> {
    match timeout(HELLO_WITHIN, texts(socket).next()).await.map_err(|_| Refusal::Slow)? {
        Some(Ok(text)) => Ok(Some(text)),
        Some(Err(Ending::Malformed)) => Err(Refusal::BadMessage),
        _ => Ok(None),
    }
}

pub async fn read_hello(socket: &mut WebSocket) -> Result<Option<Hello>, Refusal> {
    let Some(text) = read_opening(socket).await? else { return Ok(None) };
    if serde_json::from_str(&text).is_ok_and(|AnyVersion::Hello { protocol }| protocol != PROTOCOL) {
        return Err(Refusal::Version);
    }
    let Ok(ToHub::Hello { token, tab, page, clock, memory, .. }) = serde_json::from_str(&text) else {
        return Err(Refusal::BadMessage);
    };
    Ok(Some(Hello { token, tab, page, clock, memory }))
}

/// Runs until the page goes, or until `removal` says that its origin is no longer allowed. Gives the refusal to close
/// the socket with, if there is one.
pub async fn run_link(
    link: Link,
    clock: PageTime,
    socket: &mut WebSocket,
    removal: impl Future<Output = ()>,
) -> Option<Refusal> {
    let (sink, stream) = socket.split();
    let from_page = texts(stream).map(|text| serde_json::from_str(&text?).map_err(|_| Ending::Malformed));
    let from_page = stream::select(
        from_page.chain(stream::once(ready(Err(Ending::Lost)))),
        stream::once(removal).map(|()| Err(Ending::Disallowed)),
    );
    let to_page = sink.with(|message: ToPage| {
        ready(serde_json::to_string(&message).map(Message::text).map_err(axum::Error::new))
    });
    (link.run(clock, from_page, to_page).await == Ending::Malformed).then_some(Refusal::BadMessage)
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

pub async fn close(mut socket: WebSocket, refusal: Option<Refusal>) {
    let frame = refusal.map(|refusal| CloseFrame { code: refusal as u16, reason: refusal.reason().into() });
    let closing = async {
        // This fails if the page has closed first; reading on then sends the acknowledgement.
        let _ = socket.send(Message::Close(frame)).await;
        while let Some(Ok(_)) = socket.recv().await {}
    };
    let _ = timeout(CLOSE_WITHIN, closing).await;
}

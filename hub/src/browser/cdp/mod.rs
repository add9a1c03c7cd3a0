//! A small client of the Chrome DevTools Protocol, with flat sessions over one connection.

pub mod commands;
pub mod events;
pub mod transport;

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use vtable_tools::{Code, Error, Result};

use self::events::Event;
use crate::limits::LOAD_PAGE_TIME;
use crate::lock;

pub type SessionId = String;

/// The parameters of a method.
pub trait Command: Serialize {
    const METHOD: &'static str;
    type Output: DeserializeOwned;
}

/// Talks to the browser, or to one of its targets.
#[derive(Clone)]
pub struct Cdp {
    connection: Arc<Connection>,
    session: Option<SessionId>,
}

/// Each with the session that it came from. It ends when the connection does.
pub type Events = mpsc::UnboundedReceiver<(Option<SessionId>, Event)>;

type Waiters = HashMap<u64, (Option<SessionId>, Waiter)>;
type Waiter = oneshot::Sender<Result<Box<RawValue>>>;

struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    /// The last id, and who waits for each reply.
    calls: Mutex<(u64, Waiters)>,
    closed: CancellationToken,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, C> {
    id: u64,
    method: &'static str,
    params: &'a C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Fault>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: Option<SessionId>,
}

#[derive(Deserialize)]
struct Fault {
    message: String,
}

impl Cdp {
    /// Takes a transport of whole messages.
    pub fn start(
        incoming: impl Stream<Item = String> + Send + 'static,
        sink: impl Sink<String> + Send + 'static,
    ) -> (Self, Events) {
        let ((outgoing, mut unsent), (events, receiver)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let connection =
            Arc::new(Connection { outgoing, calls: Mutex::default(), closed: CancellationToken::new() });
        let shared = connection.clone();
        tokio::spawn(async move {
            let write = async {
                let mut sink = pin!(sink);
                while let Some(message) = unsent.recv().await
                    && sink.send(message).await.is_ok()
                {}
            };
            let read = incoming.for_each(|text| {
                shared.receive(&text).map(|event| events.send(event).is_ok());
                std::future::ready(())
            });
            tokio::select! {
                () = write => {}
                () = read => {}
                () = shared.closed.cancelled() => {}
            }
            shared.closed.cancel();
            lock(&shared.calls).1.clear();
        });
        (Self { connection, session: None }, receiver)
    }

    pub fn in_session(&self, session: &str) -> Self {
        Self { connection: self.connection.clone(), session: Some(session.into()) }
    }

    pub fn session(&self) -> &str {
        self.session.as_deref().unwrap_or_default()
    }

    /// Sends a command whose reply does not matter.
    pub fn notify<C: Command>(&self, command: C) {
        self.send(&command, None);
    }

    /// Sends a command at once, so that commands keep their order however their replies are awaited.
    pub fn call<C: Command>(&self, command: C) -> impl Future<Output = Result<C::Output>> + use<C> {
        self.call_within(LOAD_PAGE_TIME, command)
    }

    pub fn call_within<C: Command>(
        &self,
        time: Duration,
        command: C,
    ) -> impl Future<Output = Result<C::Output>> + use<C> {
        let (waiter, reply) = oneshot::channel();
        self.send(&command, Some(waiter));
        async move {
            let late = |_| Code::Timeout.error(format!("The browser did not answer within {time:?}."));
            let result = timeout(time, reply).await.map_err(late)?.map_err(|_| gone())??;
            // The reply may hold a login, so the parser's message, which quotes it, is left out.
            serde_json::from_str(result.get()).map_err(|_| {
                Code::Unsupported.error(format!("This browser's answer to {} is not understood.", C::METHOD))
            })
        }
    }

    pub fn disconnect(&self) {
        self.connection.closed.cancel();
    }

    pub fn is_connected(&self) -> bool {
        !self.connection.closed.is_cancelled()
    }

    /// Fails the calls of a session that has crashed or ended, which the browser may never answer.
    pub fn fail_pending_calls(&self, session: &str) {
        lock(&self.connection.calls).1.retain(|_, (own, _)| own.as_deref() != Some(session));
    }

    fn send<C: Command>(&self, params: &C, waiter: Option<Waiter>) {
        let (last_id, waiters) = &mut *lock(&self.connection.calls);
        *last_id += 1;
        waiters.retain(|_, (_, waiter)| !waiter.is_closed());
        let message =
            Outgoing { id: *last_id, method: C::METHOD, params, session_id: self.session.as_deref() };
        let text = serde_json::to_string(&message).expect("commands are plain structs");
        if self.is_connected() && self.connection.outgoing.send(text).is_ok() {
            waiters.extend(waiter.map(|waiter| (*last_id, (self.session.clone(), waiter))));
        }
    }
}

impl Connection {
    fn receive(&self, text: &str) -> Option<(Option<SessionId>, Event)> {
        let Incoming { id, result, error, method, params, session_id } = serde_json::from_str(text).ok()?;
        let Some(id) = id else { return Some((session_id, Event::parse(method?, params?)?)) };
        let (_, waiter) = lock(&self.calls).1.remove(&id)?;
        let cause = error.map(|fault| fault.message).unwrap_or_default();
        let _ =
            waiter.send(result.ok_or_else(|| Code::PageError.error(format!("The browser said: {cause}."))));
        None
    }
}

fn gone() -> Error {
    Code::TabGone.error("The browser or its tab has closed or crashed. browser_open starts a new one.")
}

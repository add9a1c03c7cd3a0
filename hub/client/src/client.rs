//! Calls to the hub, and what may be sent twice.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hyper::Method;
use hyper::body::Bytes;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::sync::watch;
use tokio::time::timeout;
use vtable_tools::limits::MAX_BODY_BYTES;
use vtable_tools::wire::{Arguments, CallBody, ResultJson};
use vtable_tools::{Code, Error, Request, Result};

use crate::api::{Caller, REPLY_WITHIN, Stage, Status, body_too_large};
use crate::connection::{Connection, Loss, Message};
use crate::{Address, Token, config, state};

const MAX_IDLE_CONNECTIONS: usize = 4;

/// A client of one hub. It keeps verified connections, so a call usually costs one round trip.
///
/// An error with [`Code::NoHub`] means that the call changed nothing and can be made again.
pub struct Client {
    address: Address,
    token: Option<Token>,
    idle: Mutex<Vec<Connection>>,
}

impl Client {
    /// Without a `token`, the stored one is read for each new connection. Does no I/O.
    pub fn new(address: Address, token: Option<Token>) -> Self {
        Self { address, token, idle: Mutex::default() }
    }

    /// Where it looks for the hub.
    pub fn address(&self) -> Address {
        self.address
    }

    /// Whether the hub is there. Anything else on its port is an error.
    pub async fn finds_hub(&self) -> Result<bool> {
        Ok(self.connect().await?.map(|connection| self.keep(connection)).is_some())
    }

    /// Runs a tool. Dropping the future closes its connection, which withdraws the call unless it has begun to
    /// change things.
    pub async fn call(&self, tool: &str, args: &Arguments, caller: &Caller) -> Result<ResultJson> {
        self.call_reporting(tool, args, caller, None).await
    }

    /// The same, and `stage` follows what the call is doing.
    pub async fn call_reporting(
        &self,
        tool: &str,
        args: &Arguments,
        caller: &Caller,
        stage: Option<&watch::Sender<Stage>>,
    ) -> Result<ResultJson> {
        let may_change_page = Request::check(tool, args)?.may_change_page();
        let body = CallBody { tool: tool.to_owned(), args: Some(args.clone()) };
        let body = serde_json::to_vec(&body).expect("JSON values serialize");
        // The hub would hang up in the middle of such a body, which would leave a write in doubt.
        if body.len() > MAX_BODY_BYTES {
            return Err(body_too_large());
        }
        let message = Message { method: Method::POST, path: "/api/call", caller, body: body.into(), stage };
        self.request(&message, may_change_page).await
    }

    /// The hub's settings and tabs.
    pub async fn status(&self) -> Result<Status> {
        let caller = &Caller::default();
        let message =
            Message { method: Method::GET, path: "/api/status", caller, body: Bytes::new(), stage: None };
        self.request(&message, false).await
    }

    /// Asks the hub to exit, which it does once the writes in progress have ended.
    pub async fn stop(&self) -> Result<()> {
        let caller = &Caller::default();
        let message =
            Message { method: Method::POST, path: "/api/stop", caller, body: Bytes::new(), stage: None };
        self.request::<IgnoredAny>(&message, false).await.map(drop)
    }

    /// The `bridge.js` that the hub serves.
    pub async fn bridge_script(&self) -> Result<String> {
        let mut connection = self.connect().await?.ok_or_else(|| self.absent())?;
        let script = timeout(REPLY_WITHIN, connection.fetch("/bridge.js")).await.ok().flatten();
        script.ok_or_else(|| Code::NoHub.error("The hub did not send its bridge.js; try again."))
    }

    async fn request<T: DeserializeOwned>(&self, message: &Message<'_>, may_change_page: bool) -> Result<T> {
        loop {
            let kept = self.idle().pop();
            let is_new = kept.is_none();
            let mut connection = match kept {
                Some(connection) => connection,
                None => self.connect().await?.ok_or_else(|| self.absent())?,
            };
            match connection.send(message).await {
                Ok(outcome) => {
                    self.keep(connection);
                    return outcome;
                }
                Err(Loss::Broken | Loss::Silent) if may_change_page => {
                    return Err(Code::OutcomeUnknown.error(
                        "The hub went away after the call was sent, so it may or may not have run. Read the data \
                         or list page_history before trying again.",
                    ));
                }
                Err(Loss::Silent) => {
                    return Err(Code::Timeout.error("The hub did not answer. If it is suspended, resume it."));
                }
                Err(_) if is_new => {
                    return Err(Code::NoHub.error("The hub hung up. Nothing was changed; try again."));
                }
                // A kept connection may belong to a hub that has since been restarted.
                Err(_) => {}
            }
        }
    }

    async fn connect(&self) -> Result<Option<Connection>> {
        if self.token.is_none() {
            config::read::<config::Shared>()
                .map_err(|cause| Code::NoHub.error(format!("Ask the user to mend {cause}.")))?;
        }
        let token = self.token.clone().map_or_else(state::agent_token, Ok);
        let token = token.map_err(|cause| Code::Unauthorized.error(format!("No agent token: {cause}.")))?;
        Connection::open(self.address, token).await
    }

    fn keep(&self, connection: Connection) {
        let mut idle = self.idle();
        if idle.len() == MAX_IDLE_CONNECTIONS {
            idle.remove(0);
        }
        idle.push(connection);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn absent(&self) -> Error {
        let Address { port } = self.address;
        Code::NoHub
            .error(format!("No hub is running at {}. Start one: vtable-hub --port {port}", self.address))
    }
}

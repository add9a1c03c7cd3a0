//! One TCP connection to a listener that has proved to be the hub. It goes straight to the socket, so no proxy
//! setting applies and no redirect is followed.

use std::io::{self, ErrorKind};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST};
use hyper::http::request::Builder;
use hyper::{Method, Request, Response};
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::timeout;
use vtable_tools::limits::MAX_FRAME_BYTES;
use vtable_tools::{Code, Error, Result};

use crate::api::{
    CALLER_HEADER, Caller, HUB_NAME, Health, REPLY_WITHIN, Reply, STEPS_HEADER, STREAMED, Stage, StageLine,
};
use crate::{Address, TOKEN_VARIABLE, Token};

/// A debug build's `bridge.js` is larger than any reply may be.
const MAX_SCRIPT_BYTES: usize = 16 << 20;

const PROVE_WITHIN: Duration = Duration::from_secs(3);

/// A request to an agent route, kept apart from any connection.
pub(crate) struct Message<'a> {
    pub method: Method,
    pub path: &'static str,
    pub caller: &'a Caller,
    pub body: Bytes,
    /// Where to report the stages of a call.
    pub stage: Option<&'a watch::Sender<Stage>>,
}

/// Why a request has no reply.
pub(crate) enum Loss {
    /// The connection was closed before any of it left.
    NotSent,
    /// The connection broke later.
    Broken,
    /// The hub said nothing for [`REPLY_WITHIN`].
    Silent,
}

pub(crate) struct Connection {
    sender: SendRequest<Full<Bytes>>,
    address: Address,
    token: Token,
}

impl Connection {
    /// Connects, and has the listener prove on this same connection that it knows `token`. Gives `None` when
    /// nothing listens.
    pub(crate) async fn open(address: Address, token: Token) -> Result<Option<Self>> {
        let unreachable = |cause: io::Error| Code::NoHub.error(format!("Can't reach {address}: {cause}."));
        let opening = async {
            let stream = match TcpStream::connect(address.socket()).await {
                Err(error) if error.kind() == ErrorKind::ConnectionRefused => return Ok(None),
                other => other.map_err(unreachable)?,
            };
            stream.set_nodelay(true).map_err(unreachable)?;
            let (sender, driver) =
                http1::handshake(TokioIo::new(stream)).await.map_err(|_| not_a_hub(address))?;
            tokio::spawn(driver);
            let mut connection = Self { sender, address, token };
            connection.verify(Token::generate().map_err(unreachable)?.reveal()).await?;
            Ok(Some(connection))
        };
        timeout(PROVE_WITHIN, opening).await.map_err(|_| {
            Code::NoHub.error(format!(
                "The program at {address} does not answer. If it is a suspended vtable-hub, resume or stop it."
            ))
        })?
    }

    async fn verify(&mut self, challenge: &str) -> Result<()> {
        let address = self.address;
        let request = Request::get(format!("/health?challenge={challenge}"));
        let health = self.exchange::<Health>(request, Bytes::new(), None).await.ok();
        let health = health.filter(|health| health.name == HUB_NAME).ok_or_else(|| not_a_hub(address))?;
        // A challenge is used once, so the time that this comparison takes reveals nothing of use.
        if health.proof == Some(self.token.proof(challenge, address)) {
            return Ok(());
        }
        Err(Code::Unauthorized.error(format!(
            "The hub at {address} has another agent token, so this one was not sent. Set {TOKEN_VARIABLE} to the \
             token that it was started with, or stop that hub."
        )))
    }

    pub(crate) async fn send<T: DeserializeOwned>(
        &mut self,
        message: &Message<'_>,
    ) -> std::result::Result<Result<T>, Loss> {
        let request = Request::builder()
            .method(&message.method)
            .uri(message.path)
            .header(AUTHORIZATION, format!("Bearer {}", self.token.reveal()))
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, if message.stage.is_some() { STREAMED } else { "application/json" })
            .header(STEPS_HEADER, "1")
            .header(CALLER_HEADER, message.caller.to_header());
        let reply =
            timeout(REPLY_WITHIN, self.exchange::<Reply<T>>(request, message.body.clone(), message.stage))
                .await;
        reply.map_err(|_| Loss::Silent)??.outcome().ok_or(Loss::Broken)
    }

    /// The text of a route that needs no token.
    pub(crate) async fn fetch(&mut self, path: &str) -> Option<String> {
        let response = self.begin(Request::get(path), Bytes::new()).await.ok()?;
        let body = response.status().is_success().then(|| response.into_body())?;
        String::from_utf8(read(body, MAX_SCRIPT_BYTES, None).await.ok()?).ok()
    }

    async fn exchange<T: DeserializeOwned>(
        &mut self,
        request: Builder,
        body: Bytes,
        stage: Option<&watch::Sender<Stage>>,
    ) -> std::result::Result<T, Loss> {
        let response = self.begin(request, body).await?;
        serde_json::from_slice(&read(response.into_body(), MAX_FRAME_BYTES, stage).await?)
            .map_err(|_| Loss::Broken)
    }

    async fn begin(
        &mut self,
        request: Builder,
        body: Bytes,
    ) -> std::result::Result<Response<Incoming>, Loss> {
        let request = request.header(HOST, self.address.socket().to_string()).body(Full::new(body));
        let request = request.expect("paths, tokens and encoded names are printable ASCII");
        self.sender.ready().await.map_err(|_| Loss::NotSent)?;
        self.sender.try_send_request(request).await.map_err(|failure| {
            // hyper hands a request back only if it has written none of it.
            if failure.message().is_some() { Loss::NotSent } else { Loss::Broken }
        })
    }
}

/// The body, without the lines at its start that go to `stage`.
async fn read(
    body: Incoming,
    max_bytes: usize,
    stage: Option<&watch::Sender<Stage>>,
) -> std::result::Result<Vec<u8>, Loss> {
    let (mut body, mut rest) = (Limited::new(body, max_bytes), Vec::new());
    while let Some(frame) = body.frame().await {
        rest.extend_from_slice(&frame.map_err(|_| Loss::Broken)?.into_data().unwrap_or_default());
        while let Some(sender) = stage
            && let Some(end) = rest.iter().position(|byte| *byte == b'\n')
            && let Ok(StageLine { stage }) = serde_json::from_slice(&rest[..end])
        {
            sender.send_replace(stage);
            rest.drain(..=end);
        }
    }
    Ok(rest)
}

fn not_a_hub(address: Address) -> Error {
    Code::NoHub.error(format!(
        "The program at {address} is not a vtable-hub, so nothing was sent to it. Stop it, or choose another \
         port with --url."
    ))
}

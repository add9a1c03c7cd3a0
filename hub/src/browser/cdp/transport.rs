//! The two ways to a browser: the pipe of one that the hub started, and the WebSocket of one that was running.

use std::future::ready;
use std::io;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::body::Bytes;
use hyper::client::conn::http1;
use hyper::header::HOST;
use hyper::{Request, Uri};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use vtable_tools::{Code, Result, clip};

use super::{Cdp, Events};

/// Chrome may ask its user whether to allow the connection.
const APPROVE_WITHIN: Duration = Duration::from_secs(45);
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
const MAX_VERSION_BYTES: usize = 64 << 10;

/// Messages end in a zero byte.
#[cfg(unix)]
pub fn over_pipe(from: tokio::process::ChildStdout, to: tokio::process::ChildStdin) -> (Cdp, Events) {
    use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite};
    let codec = || AnyDelimiterCodec::new(vec![0], vec![0]);
    let incoming = FramedRead::new(from, codec())
        .filter_map(|message| ready(message.ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())));
    Cdp::start(incoming, FramedWrite::new(to, codec()))
}

/// A DevTools address on this machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    host: &'static str,
    port: u16,
    /// The socket's. None for an http address, which is asked for it.
    path: Option<String>,
}

#[derive(Deserialize)]
struct Version {
    #[serde(rename = "webSocketDebuggerUrl")]
    socket: String,
}

impl Endpoint {
    pub fn parse(url: &str) -> Result<Self> {
        let parse = || {
            let uri: Uri = url.parse().ok()?;
            let host =
                ["localhost", "127.0.0.1", "[::1]"].into_iter().find(|host| uri.host() == Some(host))?;
            let path = match uri.scheme_str()? {
                "ws" => Some(uri.path().to_owned()),
                "http" => None,
                _ => return None,
            };
            Some(Self { host, port: uri.port_u16()?, path })
        };
        parse().ok_or_else(|| {
            Code::BadArguments.error(
                "`cdp_url` must be on this computer, as in http://127.0.0.1:9222 or \
                 ws://127.0.0.1:9222/devtools/browser/…. Forward a port to reach another.",
            )
        })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub async fn connect(&self) -> Result<(Cdp, Events)> {
        let connect = async {
            let path = match &self.path {
                Some(path) => path.clone(),
                None => timeout(ANSWER_WITHIN, self.ask_for_path()).await??,
            };
            let url = format!("ws://{}{path}", self.authority());
            let unbounded = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
            let handshake = client_async_with_config(url, self.open_stream().await?, Some(unbounded));
            anyhow::Ok(timeout(APPROVE_WITHIN, handshake).await??.0)
        };
        let (sink, stream) = StreamExt::split(connect.await.map_err(|cause| {
            Code::NotFound.error(format!(
                "No browser answers at {}: {}. Start it with --remote-debugging-port and a --user-data-dir of its \
                 own; or turn on chrome://inspect/#remote-debugging, and pass ws://127.0.0.1: with the port and the \
                 path from DevToolsActivePort in its profile.",
                self.authority(),
                clip(&cause.to_string(), 200)
            ))
        })?);
        let incoming = stream.filter_map(|message| {
            ready(if let Ok(Message::Text(text)) = message { Some(text.as_str().to_owned()) } else { None })
        });
        let sink =
            sink.with(|text| ready(Ok::<_, tokio_tungstenite::tungstenite::Error>(Message::text(text))));
        Ok(Cdp::start(incoming, sink))
    }

    fn authority(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    async fn open_stream(&self) -> io::Result<TcpStream> {
        let stream = TcpStream::connect(self.authority()).await?;
        stream.set_nodelay(true).map(|()| stream)
    }

    /// Only the path is taken from the answer, so that it can't lead to another host.
    async fn ask_for_path(&self) -> anyhow::Result<String> {
        let (mut sender, driver) = http1::handshake(TokioIo::new(self.open_stream().await?)).await?;
        tokio::spawn(driver);
        let request =
            Request::get("/json/version").header(HOST, self.authority()).body(Empty::<Bytes>::new())?;
        let body = Limited::new(sender.send_request(request).await?.into_body(), MAX_VERSION_BYTES);
        let body = body.collect().await.map_err(anyhow::Error::from_boxed)?.to_bytes();
        let Version { socket } =
            serde_json::from_slice(&body).map_err(|_| anyhow::anyhow!("/json/version names no socket"))?;
        Ok(socket.parse::<Uri>()?.path().to_owned())
    }
}

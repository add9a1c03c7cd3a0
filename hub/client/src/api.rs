//! The bodies and headers of the hub's HTTP routes.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use vtable_tools::limits::MAX_BODY_BYTES;
use vtable_tools::wire::{Mode, ResultJson, Role, Step};
use vtable_tools::{Code, Error, Result, TabId, clip};

/// The name of the hub's program, which `/health` reports.
pub const HUB_NAME: &str = "vtable-hub";
/// The request header that holds a [`Caller`].
pub const CALLER_HEADER: &str = "vtable-client";
/// As the `Accept` of `POST /api/call`, it asks for a [`StageLine`] at each stage, and the [`Reply`] as the last line.
pub const STREAMED: &str = "application/x-ndjson";
/// With any value, it asks for [`Stage::InPage`] too. A client that was written before that stage could not read it.
pub const STEPS_HEADER: &str = "vtable-steps";
/// A working hub answers every call within this time.
pub const REPLY_WITHIN: Duration = Duration::from_secs(900);

/// The refusal of a request that is over [`MAX_BODY_BYTES`].
pub fn body_too_large() -> Error {
    Code::TooLarge.error(format!("A call is at most {MAX_BODY_BYTES} bytes. Split it into smaller ones."))
}

/// What a call that has not ended is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The hub is at work on it, or its browser is.
    #[default]
    Working,
    /// The hub reads the files that it names.
    ReadingFiles,
    /// It waits behind other calls in its tab.
    Queued,
    /// The page has it.
    Running,
    /// The page is at a step that may take long.
    InPage(Step),
    /// The page shows it to the user, and waits for Approve or Deny.
    AwaitingApproval,
    /// The hub writes the file that it names.
    SavingFile,
}

/// A line of a [`STREAMED`] answer, before its last.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageLine {
    /// What the call has begun to do.
    pub stage: Stage,
}

/// The answer of `GET /health`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Health {
    /// [`HUB_NAME`].
    pub name: String,
    /// The hub's version.
    pub version: String,
    /// For `?challenge=`: its [`crate::Token::proof`] under the agent token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<String>,
}

/// The answer of an agent route.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reply<T = ResultJson> {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

impl<T> Reply<T> {
    /// What it says, unless it contradicts itself.
    pub fn outcome(self) -> Option<Result<T>> {
        if self.ok { self.result.map(Ok) } else { self.error.map(Err) }
    }
}

impl<T> From<Result<T>> for Reply<T> {
    fn from(outcome: Result<T>) -> Self {
        match outcome {
            Ok(result) => Self { ok: true, result: Some(result), error: None },
            Err(error) => Self { ok: false, result: None, error: Some(error) },
        }
    }
}

/// The result of `GET /api/status`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    /// The hub's version.
    pub version: String,
    /// Its process id.
    pub pid: u32,
    /// Whether it refuses writing tools.
    pub read_only: bool,
    /// The origins that it accepts besides loopback ones.
    pub allowed_origins: Vec<String>,
    /// What a page needs to attach.
    pub page_token: String,
    /// The link that opens its own page.
    pub hub_page: Option<String>,
    /// The path of its audit log.
    pub audit_log: Option<String>,
    /// Its tabs.
    pub sessions: Sessions,
}

/// The result of `page_sessions`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sessions {
    /// Oldest first.
    pub tabs: Vec<Session>,
    /// Why a page may be missing from the list, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// One connected tab.
#[derive(Debug, Serialize, Deserialize)]
pub struct Session {
    /// Its id.
    pub tab: TabId,
    /// Whether it accepts writes.
    pub role: Role,
    /// The document's title.
    pub title: String,
    /// The page's address.
    pub url: String,
    /// The tool prefixes that have something to work on.
    pub runtimes: Vec<String>,
    /// Whether it answers the heartbeat.
    pub responsive: bool,
    /// The page's, unless the hub's is stricter.
    #[serde(default)]
    pub mode: Mode,
    /// Whether the user has paused it, or all tabs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    /// Whether it is out of the user's sight.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// In ISO 8601. It is left out of a list that would not fit a result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attached_at: Option<String>,
    /// For a frame of another origin in the hub's own browser, the tab that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<TabId>,
    /// What that tab calls the frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

/// A caller's name for itself, which the page's history shows. Short, on one line, and never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller(String);

impl Caller {
    const MAX_CHARS: usize = 64;

    /// Makes any text fit.
    pub fn new(name: &str) -> Self {
        let name = clip(name, Self::MAX_CHARS).replace(char::is_control, " ");
        if name.trim().is_empty() { Self::default() } else { Self(name.trim().to_owned()) }
    }

    /// Reads the value of [`CALLER_HEADER`], which is percent-encoded UTF-8.
    pub fn from_header(value: &[u8]) -> Self {
        Self::new(&percent_decode(value).decode_utf8_lossy())
    }

    pub(crate) fn to_header(&self) -> String {
        utf8_percent_encode(&self.0, NON_ALPHANUMERIC).to_string()
    }
}

impl Default for Caller {
    fn default() -> Self {
        Self("api".to_owned())
    }
}

impl From<Caller> for String {
    fn from(caller: Caller) -> Self {
        caller.0
    }
}

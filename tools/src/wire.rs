//! The messages between the hub and a page, each one JSON text frame, and the bodies of `POST /api/call`.
//!
//! The page opens with [`ToHub::Hello`]; the hub answers with [`ToPage::Role`] or closes with a [`Refusal`].

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Error;
use crate::files::{InputTable, RawFile, Series};
use crate::host::{Seen, Service};
use crate::remark::Remark;

/// Raised when a page and a hub of different versions would misunderstand each other.
pub const PROTOCOL: u32 = 1;

/// A tool's arguments before [`crate::Request::check`] has typed them.
pub type Arguments = Map<String, Value>;

/// A tool's result as compact JSON, which the hub and the shim pass on unread.
pub type ResultJson = Box<RawValue>;

/// Names one load of one page.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct TabId(String);

impl TryFrom<String> for TabId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let fits = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
        if (1..=32).contains(&id.len()) && id.bytes().all(fits) {
            Ok(Self(id))
        } else {
            Err("the `tab` of an earlier result, or one from page_sessions")
        }
    }
}

impl fmt::Display for TabId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Pairs a reply with its call. The hub assigns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId(pub u64);

/// A reading of the page's own monotonic clock, in milliseconds. Deadlines are set on this clock, so the two
/// sides need not agree on the time of day.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct PageTime(pub f64);

/// Whether a tab accepts writing tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The default for reads, and the only tab that accepts writes.
    Primary,
    /// Can be read by its id.
    Observer,
}

/// What a page lets agents do, from the most open to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Writing tools run.
    #[default]
    Write,
    /// The user approves each.
    Ask,
    /// They are refused.
    Read,
}

impl Mode {
    /// As `attachBridge` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Ask => "ask",
            Self::Read => "read",
        }
    }
}

/// The user's pause of all tabs. The hub and each page hold a copy, so that it outlasts any one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedPause {
    /// Whether it is in force.
    pub is_on: bool,
    /// When it was last turned on or off, in milliseconds since 1970. Of two copies, the later holds.
    pub changed_at: u64,
}

/// What a page brings along from its last link, which may have been to another hub, or before a reload.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// If it was the primary when that link ended: since when, in milliseconds since 1970.
    pub primary_since: Option<u64>,
    /// Its copy.
    pub pause: SharedPause,
}

/// What a hub forbids in all tabs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restrictions {
    /// It refuses writing tools.
    pub is_read_only: bool,
    /// Its copy.
    pub pause: SharedPause,
}

/// An undo or a redo that the user has made from the badge.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reversal {
    /// Its id in the page's history.
    pub edit: String,
    /// False for an undo.
    pub is_redo: bool,
    /// Why it was not done, or only in part.
    pub error: Option<Error>,
}

/// What a page says of itself. Untrusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageInfo {
    /// The document's title.
    pub title: String,
    /// The address.
    pub url: String,
    /// The tool prefixes that have something to work on.
    pub runtimes: Vec<String>,
    /// The strictest of its attachments'.
    #[serde(default)]
    pub mode: Mode,
    /// Whether the user has paused this tab by itself.
    #[serde(default)]
    pub is_paused: bool,
    /// Whether it is out of the user's sight, as behind another tab.
    #[serde(default)]
    pub is_hidden: bool,
}

/// From the hub to a page.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToPage {
    /// The page is accepted, or its role has changed.
    Role(Role),
    /// Sent at once and on each change, to a page whose hello had a [`Memory`]. An older page would not know it.
    Restrictions(Restrictions),
    /// Asks for a [`ToHub::Pong`]. Browsers answer protocol pings even for a frozen page, so those prove nothing.
    Ping {
        /// Comes back in the pong.
        serial: u64,
    },
    /// Values for a call that is about to be sent. The page keeps those of one call at a time.
    Input(InputPart),
    /// Runs a tool.
    Call(PageCall),
    /// Lets a call go on that the user has approved, now that it is its turn again.
    Proceed {
        /// The call.
        id: CallId,
        /// As in [`PageCall::start_by`].
        start_by: PageTime,
    },
    /// Nobody waits for this call any more. The page drops it, unless it has begun to change things.
    Withdraw(CallId),
    /// Ends a [`ToHub::Ask`].
    Served {
        /// From the request.
        serial: u64,
        /// Why it was not done, if it was not.
        error: Option<Error>,
    },
    /// What the hosting browser has seen since the last message.
    Seen(Vec<Seen>),
}

/// The next values of one series of a call's files.
#[derive(Debug, Serialize, Deserialize)]
pub struct InputPart {
    /// The call.
    pub id: CallId,
    /// The series.
    pub series: Series,
    /// A list of [`crate::files::Scalar`]s, or base64. The page parses only those that the call turns out to use.
    pub values: Box<RawValue>,
}

/// One call, as sent to a page.
#[derive(Debug, Serialize, Deserialize)]
pub struct PageCall {
    /// Comes back in the reply.
    pub id: CallId,
    /// The tool's name.
    pub tool: String,
    /// Its arguments, without any path.
    pub args: Arguments,
    /// The files that it named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<InputTable>,
    /// The files that it hands to the app.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raw_files: Vec<RawFile>,
    /// The caller's name for itself, for the history.
    pub client: String,
    /// Whether the hub wants [`Remark::Changed`].
    #[serde(default)]
    pub is_audited: bool,
    /// The call is dropped if it arrives later than this: the page was blocked and the caller has been told.
    pub start_by: PageTime,
}

/// From a page to the hub.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHub {
    /// The first message on a socket.
    Hello {
        /// The page's [`PROTOCOL`].
        protocol: u32,
        /// The page token.
        token: String,
        /// The same on every reconnect of this page load.
        tab: TabId,
        /// The page as it is now.
        page: PageInfo,
        /// The time of sending.
        clock: PageTime,
        /// None from a page that is older than [`ToPage::Restrictions`].
        #[serde(default)]
        memory: Option<Memory>,
    },
    /// Answers a ping.
    Pong {
        /// From the ping.
        serial: u64,
        /// The time of sending.
        clock: PageTime,
        /// The page as it is now.
        page: PageInfo,
    },
    /// Sent from inside long synchronous work, during which pings go unanswered.
    Working,
    /// The running call has more to do, and needs more time for it.
    Progress {
        /// From the call.
        id: CallId,
        /// What it is doing.
        step: Step,
    },
    /// Content for the file that the running call saves. It comes before the reply.
    Output {
        /// From the call.
        id: CallId,
        /// A [`crate::files::OutputPart`], which the hub parses once it has them all.
        part: Box<RawValue>,
    },
    /// Asks the hosting browser for something that the running call needs.
    Ask {
        /// From the call.
        id: CallId,
        /// Comes back in [`ToPage::Served`].
        serial: u64,
        /// What.
        service: Service,
    },
    /// Ends a call.
    Reply {
        /// From the call.
        id: CallId,
        /// The result, which holds `tab`, or the error.
        outcome: Outcome,
    },
    /// What the hub needs to record the running call. It comes before the page acts.
    Remark {
        /// From the call.
        id: CallId,
        /// What.
        remark: Remark,
    },
    /// The running call waits for the user's answer, and changes nothing before a [`ToPage::Proceed`].
    Asking(CallId),
    /// The user has approved it. A denial is its reply.
    Approved(CallId),
    /// The user wants this tab to be the primary.
    TakeOver,
    /// The page as it is now. This and the next two go only to a hub that has sent [`ToPage::Restrictions`].
    Changed(PageInfo),
    /// The user pauses all tabs, or resumes them.
    PauseAll(bool),
    /// For the log of calls.
    Reverted(Reversal),
    /// The page is about to close the socket.
    Leaving(Departure),
}

/// What a long call is doing in the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// It waits for the app to keep or refuse a write.
    Settling,
    /// It goes through a table's pages.
    Paging {
        /// From 1.
        page: usize,
        /// How many there are, if that is known.
        pages: Option<usize>,
    },
}

/// How a call ended.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It worked.
    Result(ResultJson),
    /// It was refused, or failed.
    Error(Error),
}

/// Why a page leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Departure {
    /// It was closed, reloaded or navigated away from.
    Unloaded,
    /// The browser froze it. It reconnects when it is resumed.
    Frozen,
    /// The page called `detach()`.
    Detached,
    /// The bridge's WebAssembly trapped. A new instance reconnects, with the same id.
    Trapped,
    /// The user turned its site off in the browser extension.
    Revoked,
}

/// Why the hub closes a socket. The value is the WebSocket close code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Refusal {
    /// A message was malformed or out of place.
    BadMessage = 4400,
    /// The token is not the page token.
    BadToken = 4401,
    /// No hello came in time.
    Slow = 4408,
    /// A connected tab has this id.
    TabTaken = 4409,
    /// The page speaks another [`PROTOCOL`].
    Version = 4426,
    /// The hub has no room for another tab.
    Full = 4429,
}

impl Refusal {
    /// The refusal that a close code stands for.
    pub fn from_close_code(code: u16) -> Option<Self> {
        [Self::BadMessage, Self::BadToken, Self::Slow, Self::TabTaken, Self::Version, Self::Full]
            .into_iter()
            .find(|refusal| *refusal as u16 == code)
    }

    /// The cause and the next step, short enough for a close frame.
    pub fn reason(self) -> &'static str {
        match self {
            Self::BadMessage => "the hub could not read a message from this page",
            Self::BadToken => "the hub refused the page token; `vtable-hub snippet` prints the right one",
            Self::Slow => "the page did not send its token in time",
            Self::TabTaken => "a connected tab already has this id",
            Self::Version => "the hub and this bridge are different versions; reload the page",
            Self::Full => "the hub has too many tabs; close one",
        }
    }
}

/// The body of `POST /api/call`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallBody {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[serde(default)]
    pub args: Option<Arguments>,
}

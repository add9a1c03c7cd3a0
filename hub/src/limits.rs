//! The limits that only the hub needs to know. `docs/limits.md` lists them for users.

use std::time::Duration;

use vtable_client::api::REPLY_WITHIN;
use vtable_tools::limits::{APPROVAL_TIME, CALL_TIME, MAX_RUN_MS, PAGING_TIME};

/// Connected tabs. With this many, `page_sessions` can still list them all in one result.
pub const MAX_TABS: usize = 32;
/// Connections that have shown no token. Well under the 256 files that macOS lets a process open.
pub const MAX_UNAUTHENTICATED_CONNECTIONS: usize = 128;
/// Sessions at `/mcp`.
pub const MAX_MCP_SESSIONS: usize = 64;
/// How long one lasts with no request and no open stream.
pub const MCP_SESSION_IDLE: Duration = Duration::from_secs(8 * 60 * 60);
/// How long a new WebSocket has to send its hello.
pub const HELLO_WITHIN: Duration = Duration::from_secs(5);
/// How long a frame that comes through the browser extension waits for the page around it to become a tab.
pub const PAGE_OF_FRAME_WITHIN: Duration = Duration::from_secs(5);
/// Calls that wait in one tab behind the running one.
pub const MAX_WAITING_CALLS: usize = 32;
/// How long a call may wait there.
pub const QUEUE_TIME: Duration = Duration::from_secs(20);
/// Calls that wait in one tab beside the others: for a condition, as `ui_wait` does, or for the user.
pub const MAX_BACKGROUND_CALLS: usize = 8;
/// How long a page has to reply: the time to start changing things, and a margin to finish.
pub const REPLY_TIME: Duration = CALL_TIME.saturating_add(Duration::from_secs(5));
/// How long a call that reports progress can put that off: time to page, to settle the last page, and to turn back.
pub const LONG_CALL_TIME: Duration = PAGING_TIME.saturating_add(Duration::from_secs(180));
/// How long a page has to take in the values of a call's files.
pub const LOAD_TIME: Duration = Duration::from_secs(20);
/// How many small parts of them go to the page before it must answer again.
pub const MAX_PARTS_AT_ONCE: usize = 256;
/// How long the hub may take to read a call's files, or to make the one that it saves.
pub const FILE_TIME: Duration = Duration::from_secs(50);
/// Files that one call reads.
pub const MAX_INPUT_FILES: usize = 16;
/// Rows times columns of a file that is read.
pub const MAX_FILE_CELLS: usize = 20_000_000;
/// What a workbook may unpack to.
pub const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Calls whose files are worked on at once, which bounds the memory that they take.
pub const MAX_FILE_JOBS: usize = 2;
/// How long a page in the hub's own browser has to load.
pub const LOAD_PAGE_TIME: Duration = Duration::from_secs(30);
/// Tabs and popups in the hub's own browsers.
pub const MAX_WINDOWS: usize = 16;
/// Sets of logins.
pub const MAX_SESSIONS: usize = 16;
/// A saved login.
pub const MAX_LOGIN_BYTES: usize = 32 << 20;
/// How long a replay's step is tried again while the page may still be loading.
pub const STEP_RETRY_TIME: Duration = Duration::from_secs(10);
/// Tabs whose calls are remembered for a replay. More than can be connected, so that no open tab's are forgotten.
pub const MAX_RECORDINGS: usize = 2 * MAX_TABS;
/// The calls of one recording.
pub const MAX_RECORDED_CALLS: usize = 1000;
/// Their size as JSON.
pub const MAX_RECORDED_BYTES: usize = 1 << 20;
/// The same for all the tabs that have gone, together, so that reloads don't make the hub grow.
pub const MAX_ENDED_BYTES: usize = 4 * MAX_RECORDED_BYTES;
/// What one recorded step may expect: room for a result of the default size.
pub const MAX_EXPECTED_BYTES: usize = 20_000;
/// The calls that the hub's page lists.
pub const LOGGED_CALLS: usize = 200;
/// What it shows of a call's arguments, and of its result.
pub const LOGGED_CHARS: usize = 4000;
/// The calls of each tool that its percentiles are taken from.
pub const LATENCY_SAMPLES: usize = 1000;
/// The disk space that a writing call needs for its line in the audit log: more than the longest takes.
pub const AUDIT_ROOM_BYTES: usize = 64 << 20;

const _: () = assert!(
    2 * (QUEUE_TIME.as_secs() + REPLY_TIME.as_secs() + FILE_TIME.as_secs())
        + LONG_CALL_TIME.as_secs()
        + LOAD_TIME.as_secs()
        + APPROVAL_TIME.as_secs()
        + MAX_RUN_MS as u64 / 1000
        < REPLY_WITHIN.as_secs(),
    "the hub must give a call up, and say why, before its client does"
);

/// How long a tab that became the primary for want of another may have to give the role back.
pub const RECLAIM_TIME: Duration = Duration::from_secs(60);

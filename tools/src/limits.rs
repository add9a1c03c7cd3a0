//! Every limit that more than one program must agree on. `docs/limits.md` lists them for users.

use std::time::Duration;

/// The size of a result unless `max_bytes` says otherwise. Some MCP clients cut results at about 12 kB.
pub const DEFAULT_RESULT_BYTES: u32 = 10_000;
/// The same for a tool that returns a picture: room for a full window of cells, without loss.
pub const DEFAULT_IMAGE_RESULT_BYTES: u32 = 400_000;
/// The least `max_bytes`: room for a result's fixed keys and its notice of a cut.
pub const MIN_RESULT_BYTES: u32 = 500;
/// The most `max_bytes`.
pub const MAX_RESULT_BYTES: u32 = 1_000_000;
/// The length of an error message.
pub const MAX_MESSAGE_CHARS: usize = 2_000;
/// The body of `POST /api/call`.
pub const MAX_BODY_BYTES: usize = 4 << 20;
/// One WebSocket message from a page.
pub const MAX_FRAME_BYTES: usize = 4 << 20;
/// The rows of a file that is read or written. An Excel sheet holds little more.
pub const MAX_FILE_ROWS: usize = 1_000_000;
/// The columns of a file that is read. Each is two SQL columns, and SQLite allows 2000.
pub const MAX_FILE_COLUMNS: usize = 990;
/// A file that is read; also the values that one call's files send either way, as JSON.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// The files that one call hands to the app as they are, together.
pub const MAX_RAW_BYTES: usize = 32 << 20;
/// A document or a workbook that is read or written, as JSON.
pub const MAX_DOCUMENT_BYTES: usize = 32 << 20;
/// The pictures of such a document together, as base64. The rest become placeholders.
pub const MAX_PICTURE_BYTES: usize = 24 << 20;
/// How deep the nodes of such a document may nest. A JSON parser follows twice as many levels.
pub const MAX_DOCUMENT_DEPTH: usize = 60;
/// Values and bytes travel in parts of about this size, so that neither side is held up by one message.
pub const FILE_PART_BYTES: usize = 256 << 10;

/// How often the hub pings a page. The hub drives the heartbeat because timers crawl in hidden tabs.
pub const HEARTBEAT: Duration = Duration::from_secs(2);
/// How long a page has to answer a ping before it counts as unresponsive.
pub const ANSWER_WITHIN: Duration = Duration::from_secs(3);
/// How long a page may stay silent in the middle of a call. Past it the hub gives the call up, and a page
/// that wakes later drops whatever it has not yet applied.
pub const SILENCE: Duration = Duration::from_secs(8);
/// How long a call has, from when it is sent, to start changing things. It covers the app's async validators.
pub const CALL_TIME: Duration = Duration::from_secs(30);
/// How long an edit waits for the app to keep or refuse it, unless `wait_ms` says otherwise.
pub const DEFAULT_WAIT_MS: u32 = 5_000;
/// The most `wait_ms`.
pub const MAX_WAIT_MS: u32 = 60_000;
/// How long a call may go from page to page of a table.
pub const PAGING_TIME: Duration = Duration::from_secs(240);
/// How long the app has to show one of those pages.
pub const PAGE_TURN_TIME: Duration = Duration::from_secs(15);
/// The rows that `vtable_collect` takes unless `max_rows` says otherwise.
pub const DEFAULT_COLLECTED_ROWS: u32 = 20_000;
/// The most `max_rows`.
pub const MAX_COLLECTED_ROWS: u32 = 200_000;
/// The steps of one `page_run`.
pub const MAX_STEPS: usize = 50;
/// The least room in its result for each step.
pub const STEP_BYTES: usize = 100;
/// The room for the rest of its result.
pub const RUN_BYTES: usize = 400;
/// How long it may go on starting steps, unless `timeout_ms` says otherwise. Many MCP clients give a call a minute.
pub const DEFAULT_RUN_MS: usize = 45_000;
/// The most `timeout_ms`.
pub const MAX_RUN_MS: u32 = 120_000;
/// How long the user has to approve a call.
pub const APPROVAL_TIME: Duration = Duration::from_secs(120);
/// How long the SQL of one call may run.
pub const SQL_TIME: Duration = Duration::from_secs(5);
/// How much memory SQLite may take during one call.
pub const SQL_MEMORY_BYTES: usize = 256 << 20;
/// The largest text that SQL may make.
pub const SQL_VALUE_BYTES: usize = 8 << 20;
/// The most cells that one edit may write to a table. Adding or removing a record counts as one more.
pub const MAX_EDIT_CELLS: usize = 250_000;
/// The most edits that a tab's history keeps.
pub const HISTORY_EDITS: usize = 100;
/// The most changes that a tab's history keeps, over all its edits.
pub const HISTORY_CHANGES: usize = 1_000_000;
/// The most cells of an edit that can be undone after a reload.
pub const SAVED_EDIT_CELLS: usize = 2_000;
/// The history that outlasts a reload, as JSON. It shares the tab's session storage with the app.
pub const SAVED_HISTORY_BYTES: usize = 512 << 10;
/// The changes of one call that an audit log lists, as JSON.
pub const MAX_AUDITED_BYTES: usize = 32 << 20;
/// The events that a tab keeps of each kind and level, so that a flood of warnings can't push out an error.
pub const EVENTS_PER_CLASS: usize = 200;

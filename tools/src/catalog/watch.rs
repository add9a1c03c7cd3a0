//! Tools that watch the page over time.

use crate::argument::choice;
use crate::declare::tools;
use crate::limits::{CALL_TIME, SQL_TIME};
use crate::{Call, Expect, Int, Replay};

/// How long `ui_wait` waits unless it is told.
pub const DEFAULT_WAIT_MS: usize = 5_000;
const LONGEST_WAIT_MS: u32 = 25_000;

const _: () = assert!(
    LONGEST_WAIT_MS as u128 + SQL_TIME.as_millis() <= CALL_TIME.as_millis(),
    "a wait and its last query must fit the time of a call"
);

choice! {
    /// What `ui_events` records.
    EventKind { Overlay = "overlay", Console = "console", Network = "network" }
}

tools! {
    /// A call about what the page does over time.
    enum WatchCall in Call::Watch, in_page: true;

    /// Wait until text or an element is visible, or an SQL condition holds. Fails with `timeout`, saying what was
    /// there instead.
    Waits "ui_wait" Wait {
        /// Page text, in any case; with css, inside that element. Not grid cells.
        text: Option<String>,
        /// A CSS selector.
        css: Option<String>,
        /// A SELECT. Holds once it returns a row other than a lone 0, NULL or ''; the result has that row. Also waits for its table to appear.
        sql: Option<String>,
        /// Wait until it is gone, or no longer holds.
        gone: bool,
        /// Default 5000, at most 25000. With 0 it checks once.
        timeout_ms: Option<Int<0, LONGEST_WAIT_MS>>,
    } -> "`met` (always true), `waited_ms`, and with `sql` the `row` that met it."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// List the dialogs and toasts that the page has shown (even if gone), console messages and requests, oldest first.
    Reads "ui_events" Events {
        /// Default: all.
        kind: Option<EventKind>,
        /// Only console errors and failed requests.
        failures: bool,
        /// Only events after this `cursor` of an earlier result.
        since: Option<Int<0>>,
    } -> "`cursor`, and `events`, each with `kind` and `ms_ago`, and then `overlay`; or `level` and `text`; or \
          `method`, `url`, and `status` or `error`. `dropped` says that older events were lost, and `truncated` that \
          more follow the cursor."
    replay: Replay::ByArguments(|call| match call {
        Call::Watch(WatchCall::Events(Events { failures: true, .. })) => Some(Expect::NoFailures),
        Call::Watch(WatchCall::Events(Events { kind: Some(EventKind::Console), .. })) => Some(Expect::NoEvents),
        _ => None,
    }),
    secrets: [];
}

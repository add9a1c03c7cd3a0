//! Tools that need no page.

use crate::declare::tools;
use crate::{Replay, TabId};

tools! {
    /// A call that the hub answers itself.
    enum HubCall in Call::Hub, in_page: false;

    /// List the connected browser tabs. The primary is the default for reads and the only one that accepts
    /// writes.
    Reads "page_sessions" Sessions {} -> "`tabs`: `[{tab, role, title, url, runtimes, responsive, mode, \
        attached_at}]`, oldest first, and a `note` on pages that were refused or have left. `mode` is `write`, `ask` or \
        `read`. A tab has `paused` while the user has paused it or all tabs, and `hidden` while it is out of their sight. \
        A frame of another origin also has `parent` and `frame`."
    replay: Replay::NotAStep,
    secrets: [];

    /// Make a tab the primary, so that it accepts writes.
    Routes "page_attach" Attach {
        /// A tab from page_sessions.
        tab: TabId,
    } -> "`tab` and its `role`."
    replay: Replay::NotAStep,
    secrets: [];

    /// Count, latency, result size and errors of the calls so far, by tool.
    Reads "page_metrics" Metrics {} -> "`since`, when the hub started, and `tools`, the most called first: `[{tool, \
        count, errors, codes, latency_ms: {p50, p95, max}, bytes: {mean, max}}]`. `codes` counts the three commonest \
        errors. The percentiles are of a tool's last 1000 calls."
    replay: Replay::NotAStep,
    secrets: [];
}

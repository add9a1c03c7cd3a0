//! Tools that work in any page, whatever its runtimes.

use super::vtable::WaitMs;
use crate::argument::choice;
use crate::declare::tools;
use crate::limits::MAX_RUN_MS;
use crate::steps::Steps;
use crate::{Expect, Int, JsonObject, Replay, Secret};

choice! {
    /// What `page_history` is to do.
    HistoryAction { List = "list", Undo = "undo", Redo = "redo", Export = "export" }
}

tools! {
    /// A call that the bridge answers itself.
    enum BridgeCall in Call::Page, in_page: true;

    /// List, undo or redo the edits made through these tools in a tab, by any agent. Refuses with `conflict` if someone
    /// has since changed the same data; waits for the app's saves as vtable_edit does. The action export saves the
    /// tab's calls as a test for `vtable-hub run`.
    Writes "page_history" History {
        /// What to do.
        action: HistoryAction,
        /// An edit's id. Default: the latest. With list: show that edit's changes.
        edit: Option<String>,
        /// With list: entries or changes to skip.
        offset: Option<Int<0>>,
        /// With export: a .json in the hub's files folder.
        path: Option<String>,
        /// Replace an existing file.
        overwrite: bool,
        /// Accept a native confirm(). Default: dismiss.
        accept_dialog: bool,
        /// Longest wait for the app's saves. Default 5000.
        wait_ms: WaitMs,
        /// Leave alone the cells that have changed since, and do the rest.
        skip_conflicts: bool,
    } -> "For `list`: `edits`, newest first, each with `edit`, `who`, `when`, `tool`, `state` (`applied`, `undone`, \
          `pending`, `rejected` or `unknown`), what it did and a sample of `changes` (`before`, `after`); with `edit`, all of that edit's \
          `changes`, paged by `next_offset`. For `undo` and `redo`: `edit`, `state`, `who` made the edit, what was `skipped`, and the keys of `vtable_edit`. \
          For `export`: `path`, `full_path`, `steps`, and `warnings`: what was left out or may not last."
    replay: Replay::ByArguments(|call| {
        (!call.only_looks()).then_some(Expect::Keys(&["matched", "updated", "inserted", "deleted"]))
    }),
    secrets: [];

    /// Make several calls in one, in order, and get each one's result. Use it whenever you know the next calls, such as
    /// click, confirm, ui_wait, query. It stops at the first step that is refused or gives accepted, verified or settled
    /// false; the error's `details` then has the results so far, and nothing is undone.
    Writes "page_run" Run {
        /// A JSON array of up to 50 steps, such as [{"tool":"ui_wait","args":{"text":"Saved"}}]. A step needs no tab. It may
        /// have "expect", keys that its result must have, such as {"accepted":false}; or "error", the code that it must
        /// be refused with.
        steps: Steps,
        /// No step starts after this time. Default 45000, at most 120000.
        timeout_ms: Option<Int<0, MAX_RUN_MS>>,
    } -> "`results`, one for each step; an expected refusal is `{error}`. A run that stops is an error whose `details` has \
          `results` and the count `not_run`. Its code is `partly_applied` if a step has changed anything."
    // Each step is logged and recorded as a call of its own, by its own tool's rules.
    replay: Replay::NotAStep,
    secrets: [Secret { argument: "steps", hide_in_logs: |_, _| true, hide_in_replays: |_| true }];

    /// List the tools that the page itself offers, to run with page_call.
    Reads "page_tools" ListTools {
        /// Tools to skip.
        offset: Option<Int<0>>,
    } -> "`total`, and `tools`: `[{name, description, inputSchema, readOnly}]`, paged by `next_offset`."
    replay: Replay::NotRecorded,
    secrets: [];

    /// Run a tool from page_tools. page_history can't undo it.
    Writes "page_call" CallTool {
        /// Its name.
        name: String,
        /// A JSON object that fits its inputSchema.
        arguments: JsonObject,
    } -> "`result`: what the tool returned. If that is past `max_bytes` and the tool is not `readOnly`: `truncated`, \
          `result_bytes` and `result_start`. A tool that fails with `page_error` may have changed things first."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];
}

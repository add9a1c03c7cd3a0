//! What a page tells the hub about a call before it acts, so that the call can be written down for a replay. It
//! can't wait for the reply, because the action may unload the page. For an audit log, it also tells what changed.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::wire::Arguments;

/// One thing about the running call that only the page knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remark {
    /// The same call without its refs, points or grid coordinates.
    Renamed(Renaming),
    /// Why the call can't be written down, as a clause.
    Unnamable(String),
    /// The text goes into an ordinary field. Without this remark, no typed text is logged or recorded.
    PlainField,
    /// The text goes into the password field of this name.
    PasswordField(String),
    /// The next part of what the call has changed. Sent only when [`crate::wire::PageCall::is_audited`].
    Changed(Changes),
}

/// What an edit, an undo or a redo did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    /// Its id in the page's history.
    pub edit: Option<String>,
    /// How many changes have been counted so far, listed or not.
    pub total: usize,
    /// Some of them, as `page_history` lists them.
    pub listed: Vec<Box<RawValue>>,
}

/// How to name a call's target so that it is found in another load of the page.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Renaming {
    /// These replace the call's [`PAGE_LOAD_ARGUMENTS`] arguments.
    pub args: Arguments,
    /// The call pressed a point, and `args` name its cell for `vtable_cell_click`.
    pub is_cell_click: bool,
    /// Why the new name may not last, as a clause.
    pub doubt: Option<String>,
}

/// The arguments that mean something in one load of a page only.
pub const PAGE_LOAD_ARGUMENTS: [&str; 6] = ["ref", "x", "y", "analysis_id", "col", "row"];

/// Whether `text` is a ref, such as `e12`.
pub fn is_ref(text: &str) -> bool {
    text.strip_prefix('e').is_some_and(|number| number.parse::<usize>().is_ok())
}

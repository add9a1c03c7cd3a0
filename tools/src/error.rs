//! The one error type that callers see.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::MAX_MESSAGE_CHARS;

/// The outcome of anything that a caller may be told about.
pub type Result<T> = std::result::Result<T, Error>;

/// A refusal or a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    /// What a program branches on.
    pub code: Code,
    /// The cause and the next step.
    pub message: String,
    /// For a write that got part of the way, which changes were kept and which were not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<serde_json::Value>>,
}

impl Error {
    /// The same error in other words.
    pub fn reworded(self, message: impl AsRef<str>) -> Self {
        Self { details: self.details, ..self.code.error(message) }
    }
}

macro_rules! codes {
    ($(#[doc = $meaning:literal] $variant:ident = $name:literal,)*) => {
        /// The kind of an [`Error`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code with its meaning.
            pub const ALL: &[(Code, &str)] = &[$((Code::$variant, $meaning.trim_ascii()),)*];

            /// The code as callers see it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    /// An argument is missing, unknown or out of range.
    BadArguments = "bad_arguments",
    /// No tool has this name.
    UnknownTool = "unknown_tool",
    /// The token is missing or wrong.
    Unauthorized = "unauthorized",
    /// The hub can't be reached or started.
    NoHub = "no_hub",
    /// No page is connected.
    NoTab = "no_tab",
    /// The tab was closed, reloaded or frozen, or never existed.
    TabGone = "tab_gone",
    /// A writing tool named an observer.
    NotPrimary = "not_primary",
    /// The page is busy, frozen or showing a dialog. Nothing was changed.
    Unresponsive = "unresponsive",
    /// The page has nothing that this tool works on.
    NoRuntime = "no_runtime",
    /// No such table, record, edit or file.
    NotFound = "not_found",
    /// Several things match; the message lists them.
    Ambiguous = "ambiguous",
    /// SQLite refused the statement.
    SqlError = "sql_error",
    /// The edit matched another number of records than `expect_records`.
    CountMismatch = "count_mismatch",
    /// The user could not edit that cell either.
    NotEditable = "not_editable",
    /// A value has the wrong type, is not among the options, or failed the app's validator.
    InvalidValue = "invalid_value",
    /// The grid's filter hides a record that the call would change.
    HiddenByFilter = "hidden_by_filter",
    /// Someone else changed the data in the meantime.
    Conflict = "conflict",
    /// The app or its server refused every change. `details` has its messages.
    Rejected = "rejected",
    /// Some changes were kept and others were not. `details` says which, and kept edits can be undone.
    PartlyApplied = "partly_applied",
    /// A step of `page_run` gave another result than it should. `details` has it.
    UnexpectedResult = "unexpected_result",
    /// The hub or the page does not allow the call.
    Denied = "denied",
    /// The point has moved since it was measured.
    StaleCoordinate = "stale_coordinate",
    /// Another element lies over the target.
    Covered = "covered",
    /// A request or a result is past a limit.
    TooLarge = "too_large",
    /// Too many calls are waiting, or the user is in the middle of something.
    Busy = "busy",
    /// Time ran out. Nothing was changed, and nothing will be.
    Timeout = "timeout",
    /// A write may or may not have run. Read before trying again.
    OutcomeUnknown = "outcome_unknown",
    /// A path is outside the hub's file folder, is taken, or is otherwise not allowed.
    BadPath = "bad_path",
    /// A file can't be read as what its name says.
    BadFile = "bad_file",
    /// This can't be done soundly on this table.
    Unsupported = "unsupported",
    /// The page's own code threw, or stored something else than it was given.
    PageError = "page_error",
}

impl Code {
    /// An error of this kind. The message is capped, because it may quote the page.
    pub fn error(self, message: impl AsRef<str>) -> Error {
        Error { code: self, message: clip(message.as_ref(), MAX_MESSAGE_CHARS).into_owned(), details: None }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Shortens `text` to `max_chars` characters, marking the cut with an ellipsis.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().skip(max_chars.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some((end, _)), next) if next.is_some() || max_chars == 0 => {
            format!("{}…", text.split_at(end).0).into()
        }
        _ => Cow::Borrowed(text),
    }
}

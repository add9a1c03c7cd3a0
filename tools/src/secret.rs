//! What a tool's declaration says about secrets.

use crate::Call;
use crate::wire::Arguments;

/// An argument that may hold a password. The hub writes it down only if the page says that the text went into an
/// ordinary field, or if the rule here says that this call has no secret in it.
#[derive(Clone, Copy, Debug)]
pub struct Secret {
    /// Its name. One that the tool does not take is a compile error.
    pub argument: &'static str,
    /// Whether the logs withhold it. The arguments are unchecked, because refused calls are logged too.
    pub hide_in_logs: fn(args: &Arguments, has_succeeded: bool) -> bool,
    /// Whether a recorded step reads it from the environment.
    pub hide_in_replays: fn(&Call) -> bool,
}

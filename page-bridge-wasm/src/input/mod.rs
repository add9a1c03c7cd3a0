//! The one way in which tools press, type and drop. Callers give points and keys, never events, so that another
//! source of input can stand behind the same methods.

mod pointer;

pub use vtable_tools::catalog::cell::Button;

/// Makes up DOM events.
#[derive(Default)]
pub struct Input {}

impl Input {
    /// Whether the page sees `isTrusted` events.
    pub fn is_trusted(&self) -> bool {
        false
    }
}

//! The one way in which tools press, type and drop. Callers give points and keys, never events, so that the
//! browser's own input can stand behind the same methods.

mod chooser;
mod chord;
mod drag;
pub(crate) mod events;
mod files;
pub mod focus;
mod keyboard;
mod pointer;

use std::cell::Cell;

use vtable_tools::Result;
pub use vtable_tools::catalog::cell::Button;
use web_sys::Element;

use crate::host::Host;
pub use chooser::{FILE_INPUT, as_file_input};
pub use chord::Chord;
pub(crate) use keyboard::type_at_caret;

/// Asks the hosting browser where there is one, and else sends synthetic DOM events.
pub struct Input {
    host: Option<Host>,
    has_sent_synthetic: Cell<bool>,
}

impl Input {
    pub fn new(host: Option<Host>) -> Self {
        Self { host, has_sent_synthetic: Cell::new(false) }
    }

    /// Whether the page has seen only `isTrusted` events.
    pub fn is_trusted(&self) -> bool {
        self.host.is_some() && !self.has_sent_synthetic.get()
    }

    /// Tells the page that the value of a control was set, where its own picker takes no events.
    pub fn announce_value(&self, control: &Element) -> Result<()> {
        self.has_sent_synthetic.set(true);
        ["input", "change"].into_iter().try_for_each(|name| events::announce(control, name))
    }
}

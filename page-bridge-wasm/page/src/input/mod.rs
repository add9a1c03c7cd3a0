//! The one way in which tools press, type and drop. Callers give points and keys, never events, so that the
//! browser's own input can stand behind the same methods.

mod chooser;
mod chord;
mod drag;
mod files;
pub mod focus;
mod keyboard;
mod pointer;

use std::cell::Cell;

use vtable_tools::Result;
pub use vtable_tools::catalog::cell::Button;

use crate::dom::window_of;
use crate::host::Host;
use crate::js::Js;
pub use chooser::FILE_INPUT;
pub use chord::Chord;

/// Asks the hosting browser where there is one, and else makes up DOM events.
pub struct Input {
    host: Option<Host>,
    has_made_up: Cell<bool>,
}

impl Input {
    pub fn new(host: Option<Host>) -> Self {
        Self { host, has_made_up: Cell::new(false) }
    }

    /// Whether the page has seen only `isTrusted` events.
    pub fn is_trusted(&self) -> bool {
        self.host.is_some() && !self.has_made_up.get()
    }

    /// Tells the page that the value of a control was set, where its own picker takes no events.
    pub fn announce_value(&self, control: &Js) -> Result<()> {
        self.has_made_up.set(true);
        ["input", "change"].into_iter().try_for_each(|name| announce(control, name))
    }
}

/// Sends an event that bubbles. Returns false if a listener prevented the default.
fn dispatch(target: &Js, kind: &'static str, name: &str, init: &Js) -> Result<bool> {
    // The frame may have gone, in answer to an earlier event.
    let Some(constructor) = window_of(target).get(kind).present() else { return Ok(true) };
    ["bubbles", "cancelable", "composed"].into_iter().try_for_each(|flag| init.set(flag, true))?;
    Ok(target.call("dispatchEvent", (constructor.construct((name, init))?,))?.is_truthy())
}

fn announce(control: &Js, name: &str) -> Result<()> {
    dispatch(control, "Event", name, &Js::object([])).map(drop)
}

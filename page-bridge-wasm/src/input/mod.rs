//! The one way in which tools press, type and drop. Callers give points and keys, never events, so that another
//! source of input can stand behind the same methods.

mod chooser;
mod chord;
mod drag;
mod files;
pub mod focus;
mod keyboard;
mod pointer;

pub use chooser::FILE_INPUT;
pub use chord::Chord;
use vtable_tools::Result;
pub use vtable_tools::catalog::cell::Button;

use crate::dom::window_of;
use crate::js::Js;

/// Makes up DOM events.
#[derive(Default)]
pub struct Input {}

impl Input {
    /// Whether the page sees `isTrusted` events.
    pub fn is_trusted(&self) -> bool {
        false
    }
}

/// Sends an event that bubbles. Returns false if a listener prevented the default.
fn dispatch(target: &Js, kind: &'static str, name: &str, init: &Js) -> Result<bool> {
    // The frame may have gone, in answer to an earlier event.
    let Some(constructor) = window_of(target).get(kind).present() else { return Ok(true) };
    ["bubbles", "cancelable", "composed"].into_iter().try_for_each(|flag| init.set(flag, true))?;
    Ok(target.call("dispatchEvent", (constructor.construct((name, init))?,))?.is_truthy())
}

/// Tells the page of `input` or `change` in a control whose own picker takes no events.
pub fn announce(control: &Js, name: &str) -> Result<()> {
    dispatch(control, "Event", name, &Js::object([])).map(drop)
}

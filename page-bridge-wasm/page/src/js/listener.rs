//! Listening to DOM events.

use vtable_tools::Result;
use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget};

use super::{Js, thrown};
use crate::recovery::Cleanup;

/// An event listener that is removed when dropped. A script can send a bare `Event` under any name, so read the
/// strings of a more specific kind through [`Js`].
pub struct Listener {
    removal: Cleanup,
    _callback: Closure<dyn Fn(Event)>,
}

impl Listener {
    pub fn new(
        target: &EventTarget,
        event: &'static str,
        callback: impl Fn(Event) + 'static,
    ) -> Result<Self> {
        Self::add(target, event, false, callback)
    }

    /// Also hears the events inside `target` that do not bubble.
    pub fn capturing(
        target: &EventTarget,
        event: &'static str,
        callback: impl Fn(Event) + 'static,
    ) -> Result<Self> {
        Self::add(target, event, true, callback)
    }

    fn add(
        target: &EventTarget,
        event: &'static str,
        captures: bool,
        callback: impl Fn(Event) + 'static,
    ) -> Result<Self> {
        let callback = Closure::<dyn Fn(Event)>::new(callback);
        target
            .add_event_listener_with_callback_and_bool(event, callback.as_ref().unchecked_ref(), captures)
            .map_err(thrown)?;
        let removal =
            Cleanup::new(&Js::of(target), "removeEventListener", (event, callback.as_ref(), captures));
        Ok(Self { removal, _callback: callback })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.removal.run().ok();
    }
}

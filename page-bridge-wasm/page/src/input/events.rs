//! Synthetic DOM events.

use js_sys::Object;
use vtable_tools::Result;
use wasm_bindgen::JsCast;
use web_sys::{Element, EventInit};

use crate::dom::geometry::Point;
use crate::dom::window_of;
use crate::js::{Js, thrown};

/// Sends an event of the class `kind`, made in the target's own window so that the app's `instanceof` holds. Returns
/// false if a listener prevented the default.
pub fn dispatch(target: &Element, kind: &'static str, name: &str, init: &Object) -> Result<bool> {
    // The frame may have gone, in answer to an earlier event.
    let Some(class) = Js::of(window_of(target)).get(kind).present() else { return Ok(true) };
    target.dispatch_event(&class.construct((name, init))?.unchecked_into()).map_err(thrown)
}

/// Options, of any event class, for an event that bubbles, crosses shadow roots and can be cancelled.
pub fn bubbling<T: JsCast>() -> T {
    let init = EventInit::new();
    init.set_bubbles(true);
    init.set_cancelable(true);
    init.set_composed(true);
    init.unchecked_into()
}

/// web-sys would cut the coordinates to whole pixels.
pub fn set_point(init: &Object, client: Point) -> Result<()> {
    let init = Js::of(init);
    init.set("clientX", client.x).and_then(|()| init.set("clientY", client.y))
}

/// Sends a plain event, such as `change`.
pub fn announce(control: &Element, name: &str) -> Result<()> {
    dispatch(control, "Event", name, &bubbling()).map(drop)
}

//! The last resort, for a table from before 1.26 that only a closure holds. VTable's renderer runs its pointer
//! listeners through `Function.prototype.call`, so that is watched for the length of one made-up event.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_page::dom::window_of;
use bridge_page::js::{Js, thrown};
use js_sys::{Array, Function, Reflect};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use crate::VTable;

/// The renderer tracks each pointer apart, and no real one has this id. So the user's hover is left as it is.
const POINTER_ID: i32 = -7;
/// Pixels from the canvas's edge, to be clear of the table's border.
const INSET: f64 = 10.0;

pub fn find(canvas: &Element) -> Result<Option<VTable>> {
    // The renderer hears a move on the document of the script that made it, which need not be the canvas's. It
    // hears the other on the canvas, but has listeners for that only over a cell.
    match watch(canvas, "pointermove")? {
        None => watch(canvas, "pointerover"),
        found => Ok(found),
    }
}

fn watch(canvas: &Element, event_type: &str) -> Result<Option<VTable>> {
    let found = Rc::new(RefCell::new(None));
    let (watched, slot) = (Js::of(canvas), found.clone());
    let trap = move |call: Function, listener: JsValue, args: Array| {
        let table = Js::of(args.get(1)).get("manager.rootTarget.table");
        match VTable::drawing_on(&watched, &table) {
            // The listener is not run, so neither VTable nor the app learns of the event.
            Some(grid) => {
                // Of tables that share a canvas, the one that made it listens first.
                slot.borrow_mut().get_or_insert(grid);
                Ok(JsValue::UNDEFINED)
            }
            None => Reflect::apply(&call, &listener, &args),
        }
    };
    let trap =
        Closure::<dyn Fn(Function, JsValue, Array) -> std::result::Result<JsValue, JsValue>>::new(trap);
    // Each frame has its own, and the one that counts is where the canvas was made.
    let functions = Js::of(canvas).get("constructor.constructor.prototype");
    let handler = Js::object([("apply", trap.as_ref().clone())]);
    let proxy = Js::global().get("Proxy").construct((functions.get("call"), &handler))?;
    let event = pointer_event(canvas, event_type)?;
    let dispatched = functions.with_property("call", proxy, || canvas.dispatch_event(&event).map_err(thrown));
    // In case the page kept the proxy: without a trap it is the plain function.
    handler.delete("apply")?;
    dispatched??;
    Ok(found.take())
}

/// Over the first cell, or at the very corner of a canvas with no size. Outside it no listener would run.
fn pointer_event(canvas: &Element, event_type: &str) -> Result<Event> {
    let area = canvas.get_bounding_client_rect();
    let init = Js::object([
        ("pointerId", POINTER_ID.into()),
        ("clientX", (area.left() + INSET.min(area.width() / 2.0)).into()),
        ("clientY", (area.top() + INSET.min(area.height() / 2.0)).into()),
        // Or it would not leave a shadow root.
        ("composed", true.into()),
    ]);
    // By the constructor of the canvas's own frame.
    let event = Js::of(window_of(canvas)).get("PointerEvent").construct((event_type, init))?;
    Ok(event.unchecked_into())
}

//! An app's records as JavaScript objects in arrays, which is how every grid library has them. This is the part of an
//! adapter that is the same for all: the engine's handles, whole columns, and the loops that make those quick.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod accessor;
mod baseline;
mod encoding;
mod list;
pub mod loops;
mod simulation;
mod values;

pub use accessor::Access;
pub use baseline::JsBaseline;
use bridge_engine::grid::{Handle, Record, Stored};
use bridge_page::js::Js;
pub use encoding::{encode, encode_keys, holds_masked, to_big_int, to_js, value_of};
pub use list::{JsRecords, array_of, read_records, source_id};
pub use loops::is_read_only;
pub use simulation::{simulate, simulate_added};
pub use values::JsValues;

/// The value in a handle that an adapter made of one.
pub fn js_of(handle: &Handle) -> Js {
    handle.get().cloned().unwrap_or_default()
}

/// A copy of plain data that the grid's own frame has made, so that the app's `instanceof Date` holds. The function is
/// one of the grid's, since a parent's script can also draw a grid into a frame.
pub fn adopt(value: Js, frame_and_function: impl FnOnce() -> (Js, Js)) -> Js {
    match value.is_object().then(frame_and_function) {
        Some((frame, function))
            if frame != Js::global() && frame.get("Function") == function.get("constructor") =>
        {
            frame.call("structuredClone", (&value,)).unwrap_or(value)
        }
        _ => value,
    }
}

pub fn record(object: Js) -> Record {
    Record(Handle::new(object))
}

pub fn stored(original: Js) -> Stored {
    Stored {
        value: value_of(&original),
        original: (original != Js::UNDEFINED).then(|| Handle::new(original)),
    }
}

/// Undefined where the record lacks the key.
pub fn original(stored: &Stored) -> Js {
    stored.original.as_ref().map(js_of).unwrap_or_default()
}

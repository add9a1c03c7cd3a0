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
pub use encoding::{encode, holds_masked, to_big_int, to_js, value_of};
pub use list::{JsRecords, array_of, read_records, source_id};
pub use simulation::{simulate, simulate_added};
pub use values::JsValues;

/// The value in a handle that an adapter made of one.
pub fn js_of(handle: &Handle) -> Js {
    handle.get().cloned().unwrap_or_default()
}

/// Whether writing `key` would throw, as it does on the frozen objects of an immutable store.
pub fn is_read_only(holder: &Js, key: &str) -> bool {
    let reflect = Js::global().get("Reflect");
    match reflect.call("getOwnPropertyDescriptor", (holder, key)).ok().and_then(Js::present) {
        Some(own) => !own.get("writable").is_truthy() && !own.get("set").is_function(),
        None => !holder.has(key) && !reflect.call("isExtensible", (holder,)).is_ok_and(|is| is.is_truthy()),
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

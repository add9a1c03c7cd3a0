//! Changes a record for a moment without running a setter or a reactive proxy's trap, so that the app does not notice.

use bridge_engine::grid::{Accessor, Record, Records, Stored, Undo};
use bridge_page::js::{Js, repeated};
use bridge_page::recovery::Cleanup;

use crate::{Access, js_of, original};

/// What lies behind one of Vue's proxies.
fn raw(object: Js) -> Js {
    object.get("__v_raw").or_else(|| object.clone())
}

fn undo(cleanup: Cleanup) -> Undo {
    Box::new(move || drop(cleanup.run()))
}

pub fn simulate(record: &Record, accessor: &Accessor, value: &Stored) -> Option<Undo> {
    let (holder, key) = accessor.holder(&js_of(&record.0)).ok()?;
    let (holder, key, reflect) = (raw(holder), &repeated(key), Js::global().get("Reflect"));
    let own = reflect.call("getOwnPropertyDescriptor", (&holder, key)).ok()?;
    let property = Js::object([("value", original(value).into())]);
    if !own.has("value") {
        ["configurable", "enumerable", "writable"]
            .into_iter()
            .try_for_each(|flag| property.set(flag, true))
            .ok()?;
    }
    reflect.call("defineProperty", (&holder, key, property)).ok().filter(Js::is_truthy)?;
    Some(undo(match own.is_object() {
        true => Cleanup::new(&reflect, "defineProperty", (holder, key, own)),
        false => Cleanup::new(&reflect, "deleteProperty", (holder, key)),
    }))
}

pub fn simulate_added(records: &Records, record: &Record) -> Option<Undo> {
    let (list, reflect) =
        (Some(raw(js_of(&records.source))).filter(Js::is_array)?, Js::global().get("Reflect"));
    let length = list.len();
    reflect.call("set", (&list, length, js_of(&record.0))).ok().filter(Js::is_truthy)?;
    Some(undo(Cleanup::new(&reflect, "set", (list, "length", length))))
}

//! What a trap would otherwise leave in the page: listeners, overridden functions, and callers who wait.

use js_sys::{Function, Promise};
use vtable_tools::{Code, Error, catalog};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::shared;
use crate::js::{Arguments, Js, key};

/// A call that is made in place of a destructor, if the instance traps while this lives. The newest goes first.
pub struct Cleanup(Js);

impl Cleanup {
    pub fn new(object: &Js, method: &'static str, args: impl Arguments) -> Self {
        Self(shared().call("add", (object, key(method), args.into_array())).unwrap_or_default())
    }

    /// Overrides `name` with an own property, and is what undoes that. None if the object refuses.
    pub fn overriding(object: &Js, name: &'static str, value: JsValue) -> vtable_tools::Result<Option<Self>> {
        Ok(shared().call("override", (object, key(name), value))?.present().map(Self))
    }

    pub fn calling(function: &Js, args: impl Arguments) -> Self {
        Self::new(&Js::global().get("Reflect"), "apply", (function, Js::UNDEFINED, args.into_array()))
    }

    /// Makes the call now.
    pub fn run(&self) -> vtable_tools::Result<()> {
        shared().call("run", (&self.0,)).map(drop)
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        shared().call("forget", (&self.0,)).ok();
    }
}

/// For a function whose answer the page depends on. After a trap any other does nothing, and gives undefined.
pub fn until_trap(own: &JsValue, fallback: &Js) -> Js {
    shared().call("untilTrap", (own, fallback)).unwrap_or_else(|_| fallback.clone())
}

/// For a listener that is never removed, and must not hold on to a dead instance's memory.
pub fn permanent_listener(own: JsValue) -> Js {
    until_trap(&own, &Js::global().get("Function.prototype"))
}

type Settlement = Result<JsValue, JsValue>;

/// The promise of a call of `tool` from inside the page. After a trap it settles as `refuse` says.
pub fn promise(
    tool: &str,
    call: impl Future<Output = vtable_tools::Result<Js>> + 'static,
    refuse: fn(Error) -> Settlement,
) -> Promise {
    let mut ends = Default::default();
    let promise =
        Promise::new(&mut |resolve: Function, reject: Function| ends = (Js::of(resolve), Js::of(reject)));
    let end_for = move |settlement: Settlement| match settlement {
        Ok(value) => (ends.0.clone(), value),
        Err(reason) => (ends.1.clone(), reason),
    };
    let (end, value) = end_for(refuse(interrupted(tool)));
    let cleanup = Cleanup::calling(&end, (value,));
    spawn_local(async move {
        let (end, value) = end_for(call.await.map(Into::into).or_else(refuse));
        end.apply(&Js::UNDEFINED, (value,)).ok();
        drop(cleanup);
    });
    promise
}

fn interrupted(tool: &str) -> Error {
    const CAUSE: &str = "The bridge failed during the call, and is starting again without its history.";
    match catalog::find(tool).is_ok_and(|tool| tool.is_writing()) {
        true => Code::OutcomeUnknown.error(format!(
            "{CAUSE} The call may have run, or a part of it. Read the data before trying again."
        )),
        false => Code::PageError.error(format!("{CAUSE} Nothing was changed.")),
    }
}

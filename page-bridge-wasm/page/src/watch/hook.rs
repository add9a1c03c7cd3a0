//! Wraps one of the page's functions without the page noticing.

use js_sys::{Array, Function, Reflect};
use wasm_bindgen::prelude::*;

use crate::js::{self, Js};
use crate::recovery::until_trap;

/// What a function returned or threw.
pub type Completion = Result<JsValue, JsValue>;

/// One call of a hooked function.
pub struct Invocation {
    original: JsValue,
    pub this: Js,
    pub args: Js,
}

impl Invocation {
    pub fn proceed(&self) -> Completion {
        let args = self.args.raw().unchecked_ref::<Array>();
        Reflect::apply(self.original.unchecked_ref::<Function>(), self.this.raw(), args)
    }
}

/// A `Proxy`, so that the function keeps its name, length and properties. Dropping it puts the original back.
pub struct Hook {
    owner: Js,
    name: &'static str,
    original: Js,
    proxy: Js,
    handler: Js,
    _trap: Trap,
}

impl Hook {
    /// None if there is no such function, or the page has frozen it.
    pub fn new(
        owner: &Js,
        name: &'static str,
        around: impl Fn(&Invocation) -> Completion + 'static,
    ) -> Option<Self> {
        let (original, trap) = (owner.get(name), trap(around));
        let (proxy, handler) = wrap(owner, name, trap.as_ref())?;
        Some(Self { owner: owner.clone(), name, original, proxy, handler, _trap: trap })
    }

    /// One that lasts as long as `owner`, which `around` must therefore not hold.
    pub fn permanent(owner: &Js, name: &'static str, around: impl Fn(&Invocation) -> Completion + 'static) {
        wrap(owner, name, &trap(around).into_js_value());
    }
}

type Trap = Closure<dyn Fn(JsValue, JsValue, JsValue) -> Completion>;

fn trap(around: impl Fn(&Invocation) -> Completion + 'static) -> Trap {
    Closure::new(move |original, this: JsValue, args: JsValue| {
        let invocation = Invocation { original, this: Js::of(this), args: Js::of(args) };
        if js::is_own_call() { invocation.proceed() } else { around(&invocation) }
    })
}

/// Returns the proxy and its handler.
fn wrap(owner: &Js, name: &'static str, trap: &JsValue) -> Option<(Js, Js)> {
    let original = Some(owner.get(name)).filter(Js::is_function)?;
    let handler = Js::object([("apply", until_trap(trap, &Js::global().get("Reflect.apply")).into())]);
    let proxy = Js::global().get("Proxy").construct((&original, &handler)).ok()?;
    owner.set(name, &proxy).ok().map(|()| (proxy, handler))
}

impl Drop for Hook {
    fn drop(&mut self) {
        // The page may have kept the proxy, or wrapped it in turn. With no trap it only passes calls on.
        self.handler.delete("apply").ok();
        if self.owner.get(self.name) == self.proxy {
            self.owner.set(self.name, &self.original).ok();
        }
    }
}

/// A promise that ends as `promise` does, once `observe` has seen how. Handing the page the original instead would
/// hide a rejection that it forgot to handle.
pub fn tap(promise: JsValue, observe: impl Fn(Result<Js, Js>) + Clone + 'static) -> JsValue {
    let observer = |outcome: fn(Js) -> Result<Js, Js>| {
        let observe = observe.clone();
        Closure::<dyn Fn(JsValue)>::new(move |value: JsValue| observe(outcome(Js::of(value)))).into_js_value()
    };
    // On a branch of their own, so that the page's value does not pass through an instance that may have trapped.
    let observed = Js::of(&promise).call("then", (observer(Ok), observer(Err)));
    let tapped = observed.and_then(|_| Js::of(&promise).call("then", (Js::UNDEFINED,)));
    // A wrapper of the page's may have put methods of its own, such as `abort`, on the promise.
    let tapped = tapped.and_then(|tapped| Js::global().get("Object").call("assign", (tapped, &promise)));
    tapped.map_or(promise, Into::into)
}

//! Dynamic access to the page's objects, where any getter or method may throw anything.

mod listener;
mod literals;

use std::cell::Cell;

use js_sys::{Array, Function, Object, Promise, Reflect};
use vtable_tools::{Code, Error, Result, clip};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::recovery::Cleanup;
pub use listener::Listener;
use literals::keys;
pub use literals::{key, repeated};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = String, catch)]
    fn stringify(value: &JsValue) -> std::result::Result<String, JsValue>;
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn now() -> f64;
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64) -> JsValue;
}

// In js/access.js.
#[wasm_bindgen(js_namespace = access)]
extern "C" {
    #[wasm_bindgen(catch)]
    fn at(object: &JsValue, key: &JsValue) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = at)]
    fn at_index(object: &JsValue, index: usize) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    fn follow(object: &JsValue, keys: &JsValue) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = numberOrNaN)]
    fn number_or_nan(value: &JsValue) -> f64;
}

/// Any JavaScript value. Equal means `===`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Js(JsValue);

impl From<Js> for JsValue {
    fn from(value: Js) -> Self {
        value.0
    }
}

impl From<&Js> for JsValue {
    fn from(value: &Js) -> Self {
        value.0.clone()
    }
}

impl<T: Into<JsValue>> FromIterator<T> for Js {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::of(items.into_iter().map(Into::into).collect::<Array>())
    }
}

/// A tuple of arguments.
pub trait Arguments {
    fn into_array(self) -> Array;
    fn pass_to(self, object: &Js, method: &'static str) -> Result<Js>;
}

macro_rules! arguments {
    ($(($($name:ident: $type:ident),*) $constructor:ident $import:ident )*) => {$(
        #[wasm_bindgen(js_namespace = access)]
        extern "C" {
            #[wasm_bindgen(catch, js_name = call)]
            fn $import(object: &JsValue, keys: &JsValue, $($name: JsValue),*) -> std::result::Result<JsValue, JsValue>;
        }

        impl<$($type: Into<JsValue>),*> Arguments for ($($type,)*) {
            fn into_array(self) -> Array {
                let ($($name,)*) = self;
                Array::$constructor($(&$name.into()),*)
            }

            fn pass_to(self, object: &Js, method: &'static str) -> Result<Js> {
                let ($($name,)*) = self;
                let outcome = $import(&object.0, keys(method), $($name.into()),*);
                outcome.map(Js).map_err(|error| object.failure_of(method, error))
            }
        }
    )*};
}
arguments!(
    () new import0
    (a: A) of1 import1
    (a: A, b: B) of2 import2
    (a: A, b: B, c: C) of3 import3
    (a: A, b: B, c: C, d: D) of4 import4
);

impl Arguments for Array {
    fn into_array(self) -> Array {
        self
    }

    fn pass_to(self, object: &Js, method: &'static str) -> Result<Js> {
        let outcome = Reflect::apply(object.get(method).0.unchecked_ref::<Function>(), &object.0, &self);
        outcome.map(Js).map_err(|error| object.failure_of(method, error))
    }
}

impl Js {
    pub const UNDEFINED: Self = Self(JsValue::UNDEFINED);
    pub const NULL: Self = Self(JsValue::NULL);

    pub fn of(value: impl Into<JsValue>) -> Self {
        Self(value.into())
    }

    pub fn global() -> Self {
        Self::of(js_sys::global())
    }

    pub fn object<const N: usize>(entries: [(&'static str, JsValue); N]) -> Self {
        let object = Object::new();
        for (name, value) in entries {
            // Nothing can refuse a write to an object that was just made.
            Reflect::set(&object, &key(name), &value).ok();
        }
        Self::of(object)
    }

    pub fn raw(&self) -> &JsValue {
        &self.0
    }

    /// For a value whose type is known.
    pub fn unchecked_into<T: JsCast>(self) -> T {
        self.0.unchecked_into()
    }

    /// Follows a dotted path like `a?.b?.c`. A getter that throws counts as undefined.
    pub fn get(&self, path: &'static str) -> Self {
        Self::or_undefined(follow(&self.0, keys(path)))
    }

    /// Like `self?.[key]`.
    pub fn at(&self, key: impl Into<JsValue>) -> Self {
        Self::or_undefined(at(&self.0, &key.into()))
    }

    /// The same for an index, and quicker.
    pub fn item(&self, index: usize) -> Self {
        Self::or_undefined(at_index(&self.0, index))
    }

    fn or_undefined(attempt: std::result::Result<JsValue, JsValue>) -> Self {
        Self(attempt.unwrap_or_default())
    }

    pub fn has(&self, key: impl Into<JsValue>) -> bool {
        self.is_object() && Reflect::has(&self.0, &key.into()).unwrap_or(false)
    }

    pub fn set(&self, name: &'static str, value: impl Into<JsValue>) -> Result<()> {
        self.put(key(name), value)
    }

    pub fn put(&self, key: impl Into<JsValue>, value: impl Into<JsValue>) -> Result<()> {
        let key = Self::of(key);
        match Reflect::set(&self.0, &key.0, &value.into()).map_err(thrown)? {
            true => Ok(()),
            false => Err(frozen(&key.text())),
        }
    }

    pub fn delete(&self, key: impl Into<JsValue>) -> Result<()> {
        Reflect::delete_property(self.0.unchecked_ref::<Object>(), &key.into()).map(drop).map_err(thrown)
    }

    /// Runs `work` with `name` overridden by an own property, and then restores it.
    pub fn with_property<T>(
        &self,
        name: &'static str,
        value: impl Into<JsValue>,
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        let restore = self.override_property(name, value.into())?;
        let result = work();
        restore().map(|()| result)
    }

    /// Overrides `name` with an own property, and returns what restores it.
    pub fn override_property(
        &self,
        name: &'static str,
        value: JsValue,
    ) -> Result<impl Fn() -> Result<()> + use<>> {
        let cleanup = Cleanup::overriding(self, name, value)?.ok_or_else(|| frozen(name))?;
        Ok(move || cleanup.run())
    }

    pub fn call(&self, method: &'static str, args: impl Arguments) -> Result<Self> {
        args.pass_to(self, method)
    }

    fn failure_of(&self, method: &'static str, error: JsValue) -> Error {
        match self.get(method).is_function() {
            true => thrown(error),
            false => {
                Code::Unsupported.error(format!("This version of the page's library has no `{method}`."))
            }
        }
    }

    /// Like `self.method?.(…)`.
    pub fn call_if_present(&self, method: &'static str, args: impl Arguments) -> Result<Self> {
        if self.get(method).is_function() { self.call(method, args) } else { Ok(Self::UNDEFINED) }
    }

    pub fn apply(&self, this: &Self, args: impl Arguments) -> Result<Self> {
        Reflect::apply(self.0.unchecked_ref::<Function>(), &this.0, &args.into_array())
            .map(Self)
            .map_err(thrown)
    }

    /// Calls a function that is expected to throw at times, such as `JSON.parse`.
    pub fn try_apply(&self, argument: &Self) -> Option<Self> {
        self.0.unchecked_ref::<Function>().call1(&JsValue::UNDEFINED, &argument.0).ok().map(Self)
    }

    pub fn construct(&self, args: impl Arguments) -> Result<Self> {
        Reflect::construct(self.0.unchecked_ref::<Function>(), &args.into_array())
            .map(Self::of)
            .map_err(thrown)
    }

    pub fn is_nullish(&self) -> bool {
        self.0.is_null_or_undefined()
    }

    /// Functions count.
    pub fn is_object(&self) -> bool {
        self.0.is_object() || self.0.is_function()
    }

    pub fn is_function(&self) -> bool {
        self.0.is_function()
    }

    pub fn is_array(&self) -> bool {
        self.0.is_array()
    }

    pub fn is_promise(&self) -> bool {
        self.get("then").is_function()
    }

    pub fn is_truthy(&self) -> bool {
        self.0.is_truthy()
    }

    /// Like `self ?? other()`.
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_nullish() { other() } else { self }
    }

    pub fn present(self) -> Option<Self> {
        Some(self).filter(|value| !value.is_nullish())
    }

    pub fn number(&self) -> Option<f64> {
        self.0.as_f64()
    }

    /// The same but for NaN. It is several times quicker, since its result does not pass through memory.
    pub fn valid_number(&self) -> Option<f64> {
        Some(number_or_nan(&self.0)).filter(|number| !number.is_nan())
    }

    /// A number that can be a position.
    pub fn index(&self) -> Option<usize> {
        self.valid_number().filter(|number| *number >= 0.0).map(|number| number as usize)
    }

    pub fn string(&self) -> Option<String> {
        self.0.as_string()
    }

    /// `String(self)`, which itself can throw.
    pub fn text(&self) -> String {
        stringify(&self.0).unwrap_or_else(|_| "(a value with no text)".into())
    }

    #[expect(clippy::len_without_is_empty, reason = "most values are no collection")]
    pub fn len(&self) -> usize {
        self.get("length").index().unwrap_or(0)
    }

    /// The elements of an array or a `NodeList`; none for anything else.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + use<> {
        let list = self.clone();
        (0..self.len()).map(move |index| list.item(index))
    }

    /// Its own enumerable keys.
    pub fn keys(&self) -> Vec<String> {
        if !self.is_object() {
            return Vec::new();
        }
        let keys = Self::global().get("Object").call("keys", (self,)).unwrap_or_default();
        keys.items().filter_map(|key| key.string()).collect()
    }

    /// Awaits it, whether or not it is a promise.
    pub async fn settled(self) -> Result<Self> {
        let promise = Self::global().get("Promise").call("resolve", (self,))?;
        JsFuture::from(promise.0.unchecked_into::<Promise>()).await.map(Self).map_err(thrown)
    }
}

fn frozen(key: &str) -> Error {
    Code::NotEditable.error(format!("The app has made `{key}` read-only or frozen."))
}

/// The error for a value thrown by the page, which need not be an `Error`. Its stack goes to the console.
pub fn thrown(value: JsValue) -> Error {
    let value = Js(value);
    Js::global().get("console").call("debug", ("VTable Bridge caught:", &value)).ok();
    let message = value.get("message").string().unwrap_or_else(|| value.text());
    Code::PageError.error(format!("The page threw: {}.", clip(message.trim_end_matches('.'), 300)))
}

thread_local!(static IS_OWN_CALL: Cell<bool> = const { Cell::new(false) });

/// Marks a timer, request or console line as the bridge's, so that its hooks do not take it for the app's.
pub fn own_call<T>(call: impl FnOnce() -> T) -> T {
    let outer = IS_OWN_CALL.replace(true);
    let result = call();
    IS_OWN_CALL.set(outer);
    result
}

pub fn is_own_call() -> bool {
    IS_OWN_CALL.get()
}

pub async fn sleep(milliseconds: f64) {
    struct Timer {
        clearing: Cleanup,
        resolve: js_sys::Function,
    }
    impl Drop for Timer {
        fn drop(&mut self) {
            self.clearing.run().ok();
            // A `JsFuture` is freed only when its promise settles.
            self.resolve.call0(&JsValue::UNDEFINED).ok();
        }
    }
    let mut _timer = None;
    let elapsed = Promise::new(&mut |resolve, _| {
        let id = own_call(|| set_timeout(&resolve, milliseconds));
        _timer = Some(Timer { clearing: Cleanup::new(&Js::global(), "clearTimeout", (id,)), resolve });
    });
    JsFuture::from(elapsed).await.ok();
}

pub fn warn(message: &str) {
    own_call(|| Js::global().get("console").call("warn", (format!("VTable Bridge: {message}"),))).ok();
}

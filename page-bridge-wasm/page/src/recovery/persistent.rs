//! What lasts for the page load, outside the instance's memory. It is written as it changes, since a trap gives no
//! notice.

use std::cell::Cell;

use js_sys::WeakMap;
use wasm_bindgen::prelude::*;

use crate::js::Js;

fn store() -> Js {
    super::shared().get("persistent")
}

pub fn get(name: &'static str) -> Js {
    store().get(name)
}

pub fn set(name: &'static str, value: impl Into<JsValue>) {
    // The page can't reach the object, so nothing can refuse the write.
    store().set(name, value).ok();
}

pub fn get_or(name: &'static str, first: impl FnOnce() -> Js) -> Js {
    if get(name).is_nullish() {
        set(name, first());
    }
    get(name)
}

pub fn weak_map(name: &'static str) -> WeakMap {
    JsValue::from(get_or(name, || Js::of(WeakMap::new()))).unchecked_into()
}

/// Counts from 1, and goes on from where the last instance stopped. Native tests have no page to keep it in.
#[derive(Default)]
pub struct Counter(Cell<Option<usize>>);

const IS_IN_PAGE: bool = cfg!(target_arch = "wasm32");

impl Counter {
    pub fn last(&self, name: &'static str) -> usize {
        self.0.get().or_else(|| IS_IN_PAGE.then(|| get(name).index())?).unwrap_or(0)
    }

    pub fn next(&self, name: &'static str) -> usize {
        let number = self.last(name).saturating_add(1);
        self.0.set(Some(number));
        if IS_IN_PAGE {
            set(name, number);
        }
        number
    }
}

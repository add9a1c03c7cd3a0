//! The bridge's own names as JavaScript strings. Making one costs more than most calls that it names, so each is
//! made once, and found again by the address of its literal.

use std::cell::RefCell;

use js_sys::Array;
use rustc_hash::FxHashMap;
use wasm_bindgen::JsValue;

struct Literal {
    whole: JsValue,
    keys: JsValue,
}

fn find(text: &'static str) -> &'static Literal {
    thread_local!(static LITERALS: RefCell<FxHashMap<*const str, &'static Literal>> = RefCell::default());
    let make = || {
        let keys = text.split('.').map(JsValue::from).collect::<Array>().into();
        &*Box::leak(Box::new(Literal { whole: text.into(), keys }))
    };
    LITERALS.with_borrow_mut(|literals| *literals.entry(text).or_insert_with(make))
}

/// The keys of a dotted path, as an array.
pub fn keys(path: &'static str) -> &'static JsValue {
    &find(path).keys
}

pub fn key(name: &'static str) -> JsValue {
    find(name).whole.clone()
}

/// The same for a name of the app's, which a loop over cells is likely to ask for again soon.
pub fn repeated(name: &str) -> JsValue {
    const MOST: usize = 64;
    thread_local!(static RECENT: RefCell<FxHashMap<String, JsValue>> = RefCell::default());
    RECENT.with_borrow_mut(|recent| {
        if let Some(known) = recent.get(name) {
            return known.clone();
        }
        if recent.len() == MOST {
            recent.clear();
        }
        recent.entry(name.into()).or_insert_with(|| name.into()).clone()
    })
}

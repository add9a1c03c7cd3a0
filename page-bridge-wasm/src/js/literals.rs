//! The bridge's own names as JavaScript strings. Making one costs more than most calls that it names, so each is
//! made once, and found again by the address of its literal.

use std::cell::{OnceCell, RefCell};

use js_sys::Array;
use wasm_bindgen::JsValue;

const BUCKETS: usize = 1021;

struct Literal {
    text: &'static str,
    whole: JsValue,
    keys: JsValue,
    next: Link,
}

type Link = OnceCell<&'static Literal>;

// A `HashMap` is several times slower in a module built for size, and this is asked at every step into the page.
fn find(text: &'static str) -> &'static Literal {
    thread_local!(static TABLE: &'static [Link] = vec![Link::new(); BUCKETS].leak());
    #[expect(clippy::indexing_slicing, reason = "a remainder is in bounds")]
    let mut link = &TABLE.with(|table| *table)[text.as_ptr().addr() % BUCKETS];
    loop {
        match link.get() {
            Some(literal) if std::ptr::eq(literal.text, text) => return literal,
            Some(literal) => link = &literal.next,
            None => return add(link, text),
        }
    }
}

#[cold]
fn add(link: &Link, text: &'static str) -> &'static Literal {
    let keys = text.split('.').map(JsValue::from).collect::<Array>().into();
    link.get_or_init(|| Box::leak(Box::new(Literal { text, whole: text.into(), keys, next: Link::new() })))
}

/// The keys of a dotted path, as an array.
pub fn keys(path: &'static str) -> &'static JsValue {
    &find(path).keys
}

pub fn key(name: &'static str) -> JsValue {
    find(name).whole.clone()
}

/// The same for a name of the app's, which a loop over cells is likely to ask for again at once.
pub fn repeated(name: &str) -> JsValue {
    thread_local!(static LAST: RefCell<Option<(String, JsValue)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|(own, _)| own != name);
        last.get_or_insert_with(|| (name.into(), name.into())).1.clone()
    })
}

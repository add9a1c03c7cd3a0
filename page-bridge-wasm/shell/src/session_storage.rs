//! The tab's session storage, which outlasts a reload and ends with the tab.

use std::cell::Cell;

use bridge_engine::history::Storage;
use bridge_page::js::Js;
use wasm_bindgen_futures::spawn_local;

const HISTORY_KEY: &str = "vtable-bridge-history";

fn path() -> String {
    Js::global().get("location.pathname").text()
}

/// A tab has one item for the top page, and one for each frame that has a bridge of its own.
fn own(key: &str) -> String {
    if Js::global().get("top") == Js::global() { key.into() } else { format!("{key}:{}", path()) }
}

pub fn get(key: &str) -> Option<String> {
    Js::global().get("sessionStorage").call("getItem", (own(key),)).ok()?.string()
}

/// If there is no room for `value`, the item is removed, since an older one would be wrong.
pub fn set(key: &str, value: Option<&str>) {
    let storage = Js::global().get("sessionStorage");
    if value.is_none_or(|value| storage.call("setItem", (own(key), value)).is_err()) {
        storage.call("removeItem", (own(key),)).ok();
    }
}

/// Keeps the history. The item holds the page's path, a line break and the history.
pub struct SessionStorage;

impl Storage for SessionStorage {
    fn load(&self) -> Option<String> {
        let item = get(HISTORY_KEY)?;
        item.split_once('\n').filter(|(saved_by, _)| *saved_by == path()).map(|(_, json)| json.into())
    }

    /// The browser takes a while over it, so a call's reply goes first. It must stay in the same task, or a reload
    /// could come between the two.
    fn save(&self, json: &str) {
        thread_local!(static UNSAVED: Cell<Option<String>> = const { Cell::new(None) });
        if UNSAVED.replace(Some(format!("{}\n{json}", path()))).is_none() {
            spawn_local(async { set(HISTORY_KEY, UNSAVED.take().as_deref()) });
        }
    }
}

//! Keeps the history in the tab's session storage, which outlasts a reload and ends with the tab.

use bridge_engine::history::Storage;
use bridge_page::js::Js;

const KEY: &str = "vtable-bridge-history";

/// The item holds the page's path, a line break and the history, so that a tab has one for the top page, and one for
/// each frame that has a bridge of its own.
pub struct SessionStorage;

fn path() -> String {
    Js::global().get("location.pathname").text()
}

fn key() -> String {
    if Js::global().get("top") == Js::global() { KEY.into() } else { format!("{KEY}:{}", path()) }
}

impl Storage for SessionStorage {
    fn load(&self) -> Option<String> {
        let item = Js::global().get("sessionStorage").call("getItem", (key(),)).ok()?.string()?;
        item.split_once('\n').filter(|(saved_by, _)| *saved_by == path()).map(|(_, json)| json.into())
    }

    fn save(&self, json: &str) {
        let storage = Js::global().get("sessionStorage");
        // An older history would be wrong about what is undone.
        if storage.call("setItem", (key(), format!("{}\n{json}", path()))).is_err() {
            storage.call("removeItem", (key(),)).ok();
        }
    }
}

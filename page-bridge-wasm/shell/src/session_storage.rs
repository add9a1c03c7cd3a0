//! The tab's session storage, which outlasts a reload and ends with the tab.

use bridge_engine::history::Storage;
use bridge_page::js::Js;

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

    fn save(&self, json: &str) {
        set(HISTORY_KEY, Some(&format!("{}\n{json}", path())));
    }
}

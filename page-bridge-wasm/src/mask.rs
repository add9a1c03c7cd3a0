//! The page's one [`Mask`]. It lasts for the page load, so that no later attachment and no detach can lift it.

use bridge_engine::mask::Mask;
use js_sys::Symbol;
use vtable_tools::Result;

use crate::attachment::bad_option;
use crate::js::Js;
use crate::recovery::kept;

/// A page can overwrite `length`, which counts its frames.
const MAX_WINDOWS: usize = 2000;

pub fn of_page() -> Mask {
    thread_local!(static MASK: Mask = Mask::default());
    MASK.with(Mask::clone)
}

/// Takes the `mask` option.
pub fn extend(option: &Js) -> Result<()> {
    let (mask, given) = (of_page(), option.items().map(|name| name.string()).collect::<Option<Vec<_>>>());
    let before = mask.size();
    if !((option.is_array() || option.is_nullish()) && given.is_some_and(|names| mask.add(&names))) {
        return Err(bad_option(
            "takes `mask` as an array of field names, such as [\"salary\", \"bank.account\"]",
        ));
    }
    if mask.size() > before {
        kept::set("mask", names());
    }
    Ok(())
}

fn names() -> Js {
    of_page().names().into_iter().collect()
}

/// Lets the other bridges of this origin know of the mask.
pub fn publish() -> Result<()> {
    adopt_others();
    Js::global().put(shared_key(), names())
}

/// A frame that attached before the page around it has a bridge of its own, and both see the same tables.
pub fn adopt_others() {
    let mut windows = vec![Js::global().get("top"), Js::global()];
    for _ in 0..MAX_WINDOWS {
        let Some(window) = windows.pop() else { break };
        extend(&window.at(shared_key())).ok();
        windows.extend(window.items().take(MAX_WINDOWS));
    }
}

fn shared_key() -> Symbol {
    Symbol::for_("vtable-bridge.mask")
}

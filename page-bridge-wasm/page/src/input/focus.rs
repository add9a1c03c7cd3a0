//! Where keys go, and moving that as a press or Tab would.

use vtable_tools::Result;

use crate::dom::is_badge;
use crate::dom::tree::{self, Step};
use crate::dom::{matches, window_of};
use crate::js::Js;
use crate::watch::roots::is_rendered;

pub const FOCUSABLE: &str =
    "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]";

/// The focused element, inside frames and open shadow roots.
pub fn focused() -> Js {
    let inner = |element: &Js| {
        element.get("contentDocument").or_else(|| element.get("shadowRoot")).get("activeElement").present()
    };
    let document = Js::global().get("document");
    let outermost = document.get("activeElement").present();
    let outermost = outermost.map(|element| if is_badge(&element) { document.get("body") } else { element });
    std::iter::successors(outermost, inner).last().unwrap_or_default()
}

pub fn focus(element: &Js) -> Result<()> {
    with_events(|| element.call("focus", (Js::object([("preventScroll", true.into())]),)))
}

pub fn blur(element: &Js) -> Result<()> {
    with_events(|| element.call_if_present("blur", ()))
}

/// A window that is not in front moves the focus without events, and apps validate and commit on those.
fn with_events(change: impl FnOnce() -> Result<Js>) -> Result<()> {
    let is_in_front = || Js::global().get("document").call("hasFocus", ()).is_ok_and(|has| has.is_truthy());
    let before = focused();
    change()?;
    let after = focused();
    if before == after || is_in_front() {
        return Ok(());
    }
    let events = [
        ("blur", &before, &after),
        ("focusout", &before, &after),
        ("focus", &after, &before),
        ("focusin", &after, &before),
    ];
    for (name, target, other) in events {
        let window = window_of(target);
        if window.is_nullish() || matches(target, "body") {
            continue;
        }
        let is_related = window_of(other) == window && !matches(other, "body");
        let init = Js::object([
            ("bubbles", matches!(name, "focusin" | "focusout").into()),
            ("composed", true.into()),
            ("relatedTarget", if is_related { other.clone() } else { Js::NULL }.into()),
        ]);
        target.call("dispatchEvent", (window.get("FocusEvent").construct((name, init))?,))?;
    }
    Ok(())
}

/// Tab, or Shift+Tab. It wraps around, since a page can't focus the browser's own controls.
pub fn step(from: &Js, backwards: bool) -> Result<()> {
    let tab_index = |element: &Js| element.get("tabIndex").number().unwrap_or(-1.0) as i32;
    let is_stop = |element: &Js| {
        (tab_index(element) >= 0 || matches(element, "[contenteditable]:read-write:not([tabindex])"))
            && !matches(element, ":disabled, iframe, a:not([href], [tabindex])")
            && is_rendered(element)
    };
    let mut stops = Vec::new();
    tree::walk(&Js::global().get("document.documentElement"), &mut |element| {
        if element == from || is_stop(element) {
            stops.push(element.clone());
        }
        if element.get("inert").is_truthy() { Step::Over } else { Step::Into }
    });
    stops.sort_by_cached_key(|stop| Some(tab_index(stop)).filter(|index| *index > 0).unwrap_or(i32::MAX));
    if backwards {
        stops.reverse();
    }
    let next = stops.iter().position(|stop| stop == from).map_or(0, |position| position + 1);
    // Behind a modal <dialog>, an element refuses the focus.
    for stop in stops.iter().cycle().skip(next).take(stops.len()) {
        with_events(|| stop.call("focus", ()))?;
        if focused() != *from {
            return if matches(stop, "input") { stop.call("select", ()).map(drop) } else { Ok(()) };
        }
    }
    Ok(())
}

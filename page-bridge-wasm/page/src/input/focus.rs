//! Where keys go, and moving that as a press or Tab would.

use vtable_tools::Result;
use web_sys::{Element, FocusEventInit, FocusOptions};

use crate::dom::tree::{self, Step};
use crate::dom::{
    content_document, document, html, invoke, is_badge, is_rendered, matches, shadow_root, window_of,
};
use crate::js::{Js, thrown};

pub const FOCUSABLE: &str =
    "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]";

/// The focused element, inside frames and open shadow roots.
pub fn focused() -> Option<Element> {
    let inner = |element: &Element| match content_document(element) {
        Some(inner) => inner.active_element(),
        None => shadow_root(element)?.active_element(),
    };
    let outermost = document().active_element()?;
    let outermost = if is_badge(&outermost) { document().body().map(Into::into) } else { Some(outermost) };
    std::iter::successors(outermost, inner).last()
}

pub fn has_focus(element: &Element) -> bool {
    focused().as_ref() == Some(element)
}

pub fn focus(element: &Element) -> Result<()> {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    with_events(|| html(element).focus_with_options(&options).map_err(thrown))
}

pub fn blur() -> Result<()> {
    with_events(|| Js::of(focused()).call_if_present("blur", ()).map(drop))
}

/// A window that is not in front moves the focus without events, and apps validate and commit on those.
fn with_events(change: impl FnOnce() -> Result<()>) -> Result<()> {
    let before = focused();
    change()?;
    let after = focused();
    if before == after || document().has_focus().unwrap_or(false) {
        return Ok(());
    }
    let [before, after] = [before, after].map(|element| element.filter(|element| !matches(element, "body")));
    let events = [
        ("blur", &before, &after),
        ("focusout", &before, &after),
        ("focus", &after, &before),
        ("focusin", &after, &before),
    ];
    for (name, target, other) in events {
        let Some(target) = target else { continue };
        let init = FocusEventInit::new();
        init.set_bubbles(matches!(name, "focusin" | "focusout"));
        init.set_composed(true);
        init.set_related_target(
            other.as_ref().filter(|other| window_of(other) == window_of(target)).map(AsRef::as_ref),
        );
        super::events::dispatch(target, "FocusEvent", name, &init)?;
    }
    Ok(())
}

/// Tab, or Shift+Tab. It wraps around, since a page can't focus the browser's own controls.
pub fn step(from: &Element, backwards: bool) -> Result<()> {
    let tab_index = |element: &Element| Js::of(element).get("tabIndex").number().unwrap_or(-1.0) as i32;
    let is_stop = |element: &Element| {
        (tab_index(element) >= 0 || matches(element, "[contenteditable]:read-write:not([tabindex])"))
            && !matches(element, ":disabled, iframe, a:not([href], [tabindex])")
            && is_rendered(element)
    };
    let mut stops = Vec::new();
    let Some(root) = document().document_element() else { return Ok(()) };
    tree::walk(&root, |element| {
        if element == from || is_stop(element) {
            stops.push(element.clone());
        }
        if html(element).inert() { Step::Over } else { Step::Into }
    });
    stops.sort_by_cached_key(|stop| Some(tab_index(stop)).filter(|index| *index > 0).unwrap_or(i32::MAX));
    if backwards {
        stops.reverse();
    }
    let next = stops.iter().position(|stop| stop == from).map_or(0, |position| position + 1);
    // Behind a modal <dialog>, an element refuses the focus.
    for stop in stops.iter().cycle().skip(next).take(stops.len()) {
        with_events(|| html(stop).focus().map_err(thrown))?;
        if !has_focus(from) {
            return if matches(stop, "input") { invoke(stop, "select", ()).map(drop) } else { Ok(()) };
        }
    }
    Ok(())
}

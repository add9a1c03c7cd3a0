//! What a frame is called, and whether it has loaded.

use web_sys::Element;

use super::geometry::frames_around;
use super::{attribute, text_property};
use crate::js::Js;

pub const LABEL_CHARS: usize = 60;
/// An app often draws its first screen just after its frame has loaded.
const FIRST_DRAWING_MS: f64 = 1000.0;

/// The first is the one that results use.
pub fn names(frame: &Element) -> Vec<String> {
    let own = ["title", "name", "id"].into_iter().filter_map(|name| attribute(frame, name));
    let address = attribute(frame, "src").and_then(|_| text_property(frame, "src"));
    own.chain(address).chain(["iframe".into()]).collect()
}

/// An address loses its query, which can hold a token.
pub fn label(frame: &Element) -> String {
    let name = names(frame).into_iter().next().unwrap_or_default();
    let name = if name.contains("://") { name.split(['?', '#']).next().unwrap_or_default() } else { &name };
    name.chars().take(LABEL_CHARS).collect()
}

/// The label of the frame that an element is in.
pub fn label_around(element: &Element) -> Option<String> {
    frames_around(element).next().as_ref().map(label)
}

/// Whether it waits for its document, loads it, or has only just done so. False for one that shows another origin.
pub fn is_loading(frame: &Element) -> bool {
    let Some(document) = Js::of(frame).get("contentDocument").present() else { return false };
    if document.get("readyState").text() != "complete" {
        return true;
    }
    if document.get("URL").text() == "about:blank" {
        let is_fetched =
            attribute(frame, "src").and_then(|_| text_property(frame, "src")).is_some_and(|address| {
                ["http:", "https:", "blob:"].iter().any(|scheme| address.starts_with(scheme))
            });
        return is_fetched || attribute(frame, "srcdoc").is_some();
    }
    let performance = document.get("defaultView.performance");
    let navigation = performance.call("getEntriesByType", ("navigation",)).unwrap_or_default().item(0);
    let now = performance.call("now", ()).ok().and_then(|now| now.number());
    now.zip(navigation.get("domComplete").number())
        .is_some_and(|(now, loaded)| now - loaded < FIRST_DRAWING_MS)
}

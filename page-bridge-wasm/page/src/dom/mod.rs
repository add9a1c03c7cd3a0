//! The page as a person meets it: one picture, made of frames and shadow roots.

pub mod frames;
pub mod geometry;
pub mod scopes;
pub mod tree;
pub mod wait;

use crate::js::Js;

/// The tag of the bridge's own element in the page, which input and hit tests pass over.
pub const BADGE_TAG: &str = "vtable-bridge-badge";

pub fn is_badge(element: &Js) -> bool {
    element.get("localName").string().is_some_and(|name| name == BADGE_TAG)
}

/// The element's parent, or the host of its shadow root. It stops at its document.
pub fn parent_of(element: &Js) -> Option<Js> {
    element
        .get("assignedSlot")
        .or_else(|| element.get("parentElement"))
        .or_else(|| element.get("parentNode.host"))
        .present()
}

/// The element and those that it lies in, innermost first.
pub fn ancestors(element: &Js) -> impl Iterator<Item = Js> + use<> {
    std::iter::successors(element.clone().present(), parent_of)
}

pub fn window_of(node: &Js) -> Js {
    node.get("ownerDocument.defaultView")
}

pub fn matches(element: &Js, selector: &str) -> bool {
    element.call("matches", (selector,)).is_ok_and(|matches| matches.is_truthy())
}

/// Names an element in a message, as `div#id.class "Its text"`.
pub fn describe(element: &Js) -> String {
    let id =
        element.get("id").string().filter(|id| !id.is_empty()).map(|id| format!("#{id}")).unwrap_or_default();
    let classes: String =
        element.get("classList").items().take(2).map(|class| format!(".{}", class.text())).collect();
    let text = element
        .get("innerText")
        .string()
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let text = if text.is_empty() { text } else { format!(" \"{}\"", vtable_tools::clip(&text, 60)) };
    format!("{}{}{text}", element.get("localName").text(), vtable_tools::clip(&(id + &classes), 80))
}

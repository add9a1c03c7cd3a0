//! Going down the page as it is shown: through open shadow roots, slots and same-origin frames.

use super::geometry::frames_around;
use super::{ancestors, matches};
use crate::js::Js;
use crate::watch::roots::is_rendered;

const UNTYPED_INPUT: &str = "[type=button], [type=submit], [type=reset], [type=image], [type=checkbox], \
                             [type=radio], [type=file], [type=hidden], [type=range], [type=color]";

/// Whether a walk goes on inside an element.
#[derive(PartialEq)]
pub enum Step {
    Into,
    Over,
}

pub fn closest(element: &Js, selector: &str) -> Option<Js> {
    ancestors(element).find(|around| matches(around, selector))
}

/// The element and all that it lies in, the frames and their surroundings included.
pub fn ancestors_across_frames(element: &Js) -> impl Iterator<Item = Js> + use<> {
    [element.clone()].into_iter().chain(frames_around(element)).flat_map(|inner| ancestors(&inner))
}

pub fn is_within(element: &Js, outer: &Js) -> bool {
    ancestors_across_frames(element).any(|around| around == *outer)
}

/// Its text nodes and elements, as shown.
pub fn child_nodes(element: &Js) -> Vec<Js> {
    match element.get("localName").string().as_deref() {
        Some("iframe" | "frame") => {
            element.get("contentDocument.documentElement").present().into_iter().collect()
        }
        Some("slot") if element.call("assignedNodes", ()).is_ok_and(|nodes| nodes.len() > 0) => {
            element.call("assignedNodes", ()).unwrap_or_default().items().collect()
        }
        _ => element.get("shadowRoot").or_else(|| element.clone()).get("childNodes").items().collect(),
    }
}

pub fn is_element(node: &Js) -> bool {
    node.get("nodeType").index() == Some(1)
}

/// Visits `root` and the elements in it, in order. It keeps its own stack, as a page can be of any depth.
pub fn walk(root: &Js, visit: &mut dyn FnMut(&Js) -> Step) {
    let mut waiting = vec![root.clone()];
    while let Some(element) = waiting.pop() {
        crate::clock::keep_alive();
        if visit(&element) == Step::Into {
            waiting.extend(child_nodes(&element).into_iter().rev().filter(is_element));
        }
    }
}

pub fn attribute(element: &Js, name: &str) -> Option<String> {
    element.call("getAttribute", (name,)).ok()?.string().filter(|value| !value.is_empty())
}

pub fn style(element: &Js) -> Js {
    super::window_of(element).call("getComputedStyle", (element,)).unwrap_or_default()
}

/// Whether it takes up room on the page, in sight or not. A transform is ignored: popups grow from a scale of 0.
pub fn is_shown(element: &Js) -> bool {
    let has_room = |element: &Js| {
        let shown = element.call("getBoundingClientRect", ()).unwrap_or_default();
        let has = |own, side| element.get(own).or_else(|| shown.get(side)).is_truthy();
        has("offsetWidth", "width") && has("offsetHeight", "height")
    };
    is_on_page(element)
        && is_rendered(element)
        && has_room(element)
        && frames_around(element).all(|frame| has_room(&frame))
}

/// An element of a frame that was removed or reloaded is still connected, to a document with no window.
pub fn is_on_page(element: &Js) -> bool {
    element.get("isConnected").is_truthy() && !super::window_of(element).is_nullish()
}

/// Whether it is of a kind that text is typed into, though it may be read-only.
pub fn is_text_field(element: &Js) -> bool {
    element.get("isContentEditable").is_truthy()
        || matches(element, "input, textarea") && !matches(element, UNTYPED_INPUT)
}

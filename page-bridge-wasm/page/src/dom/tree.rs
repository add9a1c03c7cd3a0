//! Going down the page as it is shown: through open shadow roots, slots and same-origin frames.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlSlotElement, Node};

use super::geometry::frames_around;
use super::{ancestors, as_element, content_document, html, matches, shadow_root, tag_of};

const UNTYPED_INPUT: &str = "[type=button], [type=submit], [type=reset], [type=image], [type=checkbox], \
                             [type=radio], [type=file], [type=hidden], [type=range], [type=color]";

/// Whether a walk goes on inside an element.
#[derive(PartialEq)]
pub enum Step {
    Into,
    Over,
}

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    ancestors(element).find(|around| matches(around, selector))
}

/// The element and all that it lies in, the frames and their surroundings included.
pub fn ancestors_across_frames(element: &Element) -> impl Iterator<Item = Element> + use<> {
    [element.clone()].into_iter().chain(frames_around(element)).flat_map(|inner| ancestors(&inner))
}

pub fn is_within(element: &Element, outer: &Element) -> bool {
    ancestors_across_frames(element).any(|around| around == *outer)
}

/// Its text nodes and elements, as shown.
pub fn child_nodes(element: &Element) -> Vec<Node> {
    let assigned = || {
        Some(element.unchecked_ref::<HtmlSlotElement>().assigned_nodes()).filter(|nodes| nodes.length() > 0)
    };
    match tag_of(element).as_str() {
        "iframe" | "frame" => content_document(element)
            .and_then(|inner| inner.document_element())
            .into_iter()
            .map(Into::into)
            .collect(),
        "slot" if let Some(nodes) = assigned() => nodes.into_iter().map(JsCast::unchecked_into).collect(),
        _ => super::nodes_in(
            shadow_root(element).map_or_else(|| element.child_nodes(), |root| root.child_nodes()),
        )
        .collect(),
    }
}

/// Visits `root` and the elements in it, in order. It keeps its own stack, as a page can be of any depth.
pub fn walk(root: &Element, mut visit: impl FnMut(&Element) -> Step) {
    let mut waiting = vec![root.clone()];
    while let Some(element) = waiting.pop() {
        crate::clock::keep_alive();
        if visit(&element) == Step::Into {
            waiting.extend(child_nodes(&element).into_iter().rev().filter_map(as_element));
        }
    }
}

/// Whether it is of a kind that text is typed into, though it may be read-only.
pub fn is_text_field(element: &Element) -> bool {
    html(element).is_content_editable()
        || matches(element, "input, textarea") && !matches(element, UNTYPED_INPUT)
}

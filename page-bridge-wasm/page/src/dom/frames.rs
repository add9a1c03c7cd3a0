//! What a frame is called.

use web_sys::Element;

use super::geometry::frames_around;
use super::{attribute, text_property};

pub const LABEL_CHARS: usize = 60;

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

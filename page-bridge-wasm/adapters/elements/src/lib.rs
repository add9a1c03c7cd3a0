//! Cells that are DOM elements. This is the part of the geometry that is the same for every grid that is not a canvas.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod clicks;
mod look;
mod parts;

use bridge_page::dom::geometry::{Mapping, Rect, rect_of};
pub use clicks::ClickLog;
pub use look::{fingerprint, is_clipped, style_of};
pub use parts::{lands_on, part, parts_of};
use web_sys::Element;

/// Where `element` is, in the pixels of `surface`.
pub fn rect_in(surface: &Element, element: &Element) -> Rect {
    let (mapping, outer) = (Mapping::of(surface), rect_of(element));
    let (start, end) = (mapping.back(outer.at(0.0, 0.0)), mapping.back(outer.at(1.0, 1.0)));
    Rect::between(start.x, start.y, end.x, end.y)
}

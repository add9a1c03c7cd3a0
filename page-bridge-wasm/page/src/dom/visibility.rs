//! Whether an element can be seen.

use web_sys::Element;

use super::geometry::frames_around;
use super::{client_rect, html, invoke, window_of};
use crate::js::Js;

/// Whether it takes up room on the page, in sight or not. A transform is ignored: popups grow from a scale of 0.
pub fn is_shown(element: &Element) -> bool {
    is_on_page(element)
        && is_rendered(element)
        && has_room(element)
        && frames_around(element).all(|frame| has_room(&frame))
}

fn has_room(element: &Element) -> bool {
    // Only an HTML element has a layout size.
    match Js::of(element).get("offsetWidth").number() {
        Some(width) => width > 0.0 && html(element).offset_height() > 0,
        None => has_area(element),
    }
}

fn has_area(element: &Element) -> bool {
    client_rect(element).is_some_and(|rect| rect.width() > 0.0 && rect.height() > 0.0)
}

/// Whether it is drawn with an area now, whatever the frames around it do.
pub fn is_visible(element: &Element) -> bool {
    has_area(element) && check_visibility(element, "visibilityProperty") != Some(false)
}

/// An element of a frame that was removed or reloaded is still connected, to a document with no window.
pub fn is_on_page(element: &Element) -> bool {
    element.is_connected() && window_of(element).is_some()
}

/// Whether neither it nor a frame around it is hidden by `display` or `visibility`.
pub fn is_rendered(element: &Element) -> bool {
    passes_with_frames(element, "visibilityProperty")
}

/// Whether neither it nor anything around it has an opacity of 0.
pub fn is_opaque(element: &Element) -> bool {
    passes_with_frames(element, "opacityProperty")
}

fn passes_with_frames(element: &Element, option: &'static str) -> bool {
    let has_boxes =
        |element: &Element| invoke(element, "getClientRects", ()).is_ok_and(|boxes| boxes.len() > 0);
    std::iter::once(element.clone())
        .chain(frames_around(element))
        .all(|element| check_visibility(&element, option).unwrap_or_else(|| has_boxes(&element)))
}

/// None in a browser that lacks `checkVisibility`.
fn check_visibility(element: &Element, option: &'static str) -> Option<bool> {
    Some(invoke(element, "checkVisibility", (Js::object([(option, true.into())]),)).ok()?.is_truthy())
}

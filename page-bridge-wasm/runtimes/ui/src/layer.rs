//! What has the user's attention.

use bridge_page::dom::tree::is_within;
use bridge_page::watch::overlay::{Kind, OpenOverlay};
use web_sys::Element;

/// The topmost modal, drawer or dropdown, and the popovers above it. Empty if there is none.
pub fn top_layer(open: &[OpenOverlay]) -> Vec<Element> {
    let takes_over =
        |overlay: &OpenOverlay| matches!(overlay.kind, Kind::Modal | Kind::Drawer | Kind::Dropdown);
    let above = open.iter().skip(open.iter().rposition(takes_over).unwrap_or(open.len()));
    above.filter(|overlay| !overlay.kind.is_transient()).map(|overlay| overlay.element.clone()).collect()
}

pub fn is_in(layer: &[Element], element: &Element) -> bool {
    layer.iter().any(|overlay| is_within(element, overlay))
}

//! How a cell looks.

use bridge_engine::value::Value;
use bridge_grid::Style;
use bridge_page::dom::{ancestors, inner_text, select, style};
use web_sys::Element;

const TRANSPARENT: &str = "rgba(0, 0, 0, 0)";

/// The text's own style, which a renderer may have set on an element inside the cell, and the colour behind it.
pub fn style_of(cell: &Element) -> Style {
    let text = inner_text(cell);
    let holder = select(cell, "*").rev().find(|inner| !text.is_empty() && inner_text(inner) == text);
    let holder = holder.as_ref().unwrap_or(cell);
    let background =
        ancestors(holder).map(|own| style(&own, "background-color")).find(|own| own != TRANSPARENT);
    let number =
        |property| style(holder, property).trim_end_matches("px").parse().map_or(Value::Null, Value::Number);
    Style {
        color: Value::Text(style(holder, "color")),
        background: background.map_or(Value::Null, Value::Text),
        font_size: number("font-size"),
        font_weight: number("font-weight"),
        align: Value::Text(style(holder, "text-align")),
    }
}

pub fn is_clipped(cell: &Element) -> bool {
    let overflows = |own: &Element| {
        (own.scroll_width() > own.client_width() || own.scroll_height() > own.client_height() + 1)
            && own.client_width() > 1
            && style(own, "overflow") != "visible"
    };
    [cell.clone()].into_iter().chain(select(cell, "*")).any(|own| overflows(&own))
}

/// Its text and which of its controls are on. Classes are left out, since hovering and focus change those.
pub fn fingerprint(cell: &Element) -> String {
    let is_on = ":checked, [aria-checked=true], [aria-pressed=true], [aria-expanded=true]";
    format!("{} {}", select(cell, is_on).count(), inner_text(cell))
}

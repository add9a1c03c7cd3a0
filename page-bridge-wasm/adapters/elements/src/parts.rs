//! What can be pressed in a cell.

use bridge_engine::grid::Handle;
use bridge_grid::{Cue, Part, PartKind};
use bridge_page::controls::actionable::{is_disabled, visible_part};
use bridge_page::dom::geometry::{Mapping, Point, hit};
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{attribute, is_shown, matches, parent_of, select, style};
use bridge_page::labels::text_of;
use bridge_page::mask::regions;
use web_sys::Element;

use crate::rect_in;

/// The first that fits counts.
const CONTROLS: [(&str, PartKind); 6] = [
    ("[role=switch]", PartKind::Switch),
    ("input[type=checkbox], [role=checkbox]", PartKind::Checkbox),
    ("input[type=radio], [role=radio]", PartKind::Radio),
    ("button, input[type=button], input[type=submit], summary, [role=button]", PartKind::Button),
    ("a[href], [role=link]", PartKind::Link),
    ("a, input, select, textarea, [onclick]", PartKind::Custom),
];

/// The controls in `cell`, and whatever else sets a pointer cursor. One inside another counts as that one.
pub fn parts_of(surface: &Element, cell: &Element) -> Vec<Part> {
    let has_pointer = |element: &Element| style(element, "cursor") == "pointer";
    let found = select(cell, "*").filter(|element| !regions::is_masked(element)).filter_map(|element| {
        if let Some((_, kind)) = CONTROLS.iter().find(|(selector, _)| matches(&element, selector)) {
            // A kit hides the real checkbox, and draws its own in the label.
            return Some((visible_part(&element), element, *kind, Cue::Control));
        }
        let is_outermost =
            has_pointer(&element) && !parent_of(&element).is_some_and(|parent| has_pointer(&parent));
        let has_control = || CONTROLS.iter().any(|(selector, _)| select(&element, selector).next().is_some());
        let kind = if text_of(&element).is_empty() { PartKind::Icon } else { PartKind::Custom };
        (is_outermost && !has_control()).then(|| (element.clone(), element.clone(), kind, Cue::PointerCursor))
    });
    let mut parts: Vec<Part> = Vec::new();
    for (shown, control, kind, cue) in found.filter(|(shown, ..)| is_shown(shown)) {
        if !parts.iter().any(|outer| is_in(outer, &shown)) {
            let own = part(surface, &shown, kind);
            let label = Some(label_of(&control)).filter(|label| !label.is_empty()).unwrap_or(own.label);
            // A link can't be disabled, so kits only make it look so.
            let looks_disabled = matches(&control, "[disabled], .disabled, .is-disabled")
                || style(&shown, "cursor") == "not-allowed";
            parts.push(Part {
                label,
                cue: Some(cue),
                disabled: looks_disabled || is_disabled(&control),
                ..own
            });
        }
    }
    parts
}

/// An element that the adapter knows to be a control, such as its library's sort icon.
pub fn part(surface: &Element, element: &Element, kind: PartKind) -> Part {
    Part {
        kind,
        label: label_of(element),
        cue: Some(Cue::Control),
        disabled: is_disabled(element),
        area: rect_in(surface, element),
        shape: Handle::new(element.clone()),
    }
}

pub fn lands_on(surface: &Element, part: &Part, point: Point) -> bool {
    hit(Mapping::of(surface).point(point)).is_some_and(|hit| is_in(part, &hit.element))
}

pub(crate) fn is_in(part: &Part, element: &Element) -> bool {
    part.shape.get().is_some_and(|shape| is_within(element, shape))
}

/// Its text, or else the name that it or an icon in it has been given.
fn label_of(element: &Element) -> String {
    let is_captioned_by_value = matches(element, "input[type=button], input[type=submit]");
    let caption = if is_captioned_by_value { attribute(element, "value") } else { Some(text_of(element)) };
    let named = [element.clone()].into_iter().chain(select(element, "[aria-label], [title], [alt]"));
    let names = named.flat_map(|own| ["aria-label", "title", "alt"].map(|name| attribute(&own, name)));
    [caption].into_iter().chain(names).flatten().find(|label| !label.is_empty()).unwrap_or_default()
}

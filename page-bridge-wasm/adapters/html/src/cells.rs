//! What one cell shows.

use std::rc::Rc;

use bridge_engine::grid::Toggle;
use bridge_page::dom::plain_text::plain_text;
use bridge_page::dom::{attribute, inner_text, is_rendered, matches, select};
use bridge_page::mask::regions;
use bridge_page::profile::{Profile, Profiles};
use web_sys::Element;

use crate::markup::{CELLS, FIELDS, TOGGLES, closest};

thread_local!(static PROFILE: Rc<Profile> = Profiles::default().current());

fn tidy(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.replace('\u{200b}', "").split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Its words and the values of its fields, or else what its picture is called.
pub fn text_of(cell: &Element) -> String {
    // `innerText` is quicker, but has no fields' values, and in a hidden panel it has what the cell itself hides.
    let is_plain = cell.first_element_child().is_none()
        || (select(cell, "input, select, textarea").next().is_none() && is_rendered(cell));
    let text =
        Some(cell).filter(|_| is_plain).map(|cell| tidy(&inner_text(cell))).filter(|text| !text.is_empty());
    let text = text.unwrap_or_else(|| tidy(&PROFILE.with(|profile| plain_text(cell, profile, &|_| None))));
    let picture = || {
        let is_shown = |own: &Element| !regions::is_masked(own) && closest(own, "button, a, label").is_none();
        let picture = select(cell, "img[alt], [role=img][aria-label]").find(is_shown)?;
        attribute(&picture, "alt").or_else(|| attribute(&picture, "aria-label"))
    };
    if text.is_empty() { picture().unwrap_or_default() } else { text }
}

/// Without what a filter's field holds.
pub fn title_of(cell: &Element) -> String {
    let is_no_title =
        |own: &Element| (matches(own, FIELDS) || matches(own, "[aria-hidden=true]")).then(String::new);
    let title = PROFILE.with(|profile| plain_text(cell, profile, &is_no_title));
    // The marks of a sort come and go.
    let words = title.split(|letter: char| letter.is_whitespace() || "▲▼△▽↑↓↕⇅▴▾\u{200b}".contains(letter));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The cell's one checkbox, switch or radio, and whether it is on.
pub fn toggle_of(cell: &Element) -> Option<(Toggle, bool)> {
    let is_outermost =
        |own: &Element| own.parent_element().is_none_or(|parent| closest(&parent, TOGGLES).is_none());
    let mut toggles =
        select(cell, TOGGLES).filter(|own| closest(own, CELLS).as_ref() == Some(cell) && is_outermost(own));
    let only = toggles.next().filter(|only| toggles.next().is_none() && !regions::is_masked(only))?;
    let kind = match () {
        () if matches(&only, "[role=switch]") => Toggle::Switch,
        () if matches(&only, "[type=radio], [role=radio]") => Toggle::Radio,
        () => Toggle::Checkbox,
    };
    Some((kind, matches(&only, ":checked, [aria-checked=true]")))
}

//! What one cell shows.

use std::rc::Rc;

use bridge_engine::grid::Toggle;
use bridge_page::dom::plain_text::plain_text;
use bridge_page::dom::{attribute, inner_text, is_rendered, matches, select};
use bridge_page::mask::regions;
use bridge_page::profile::{Profile, Profiles};
use web_sys::Element;

use crate::markup::{CELLS, FIELDS, FOR_SCREEN_READERS, ICON_FONTS, TOGGLES, TOOLTIPS, closest};

thread_local!(static PROFILE: Rc<Profile> = Profiles::default().current());

/// A space of no width, or a mark of the writing's direction.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// What to read in place of a part that is not the cell's value, or that would run into its digits.
fn stand_in(part: &Element) -> Option<String> {
    if !matches(part, "sup") {
        let is_label = matches(part, FOR_SCREEN_READERS) && inner_text(part).trim_end().ends_with(':');
        return (is_label || matches(part, TOOLTIPS)).then(String::new);
    }
    let text = inner_text(part);
    let is_link = select(part, "a[href*='#']").next().is_some()
        || closest(part, "a[href*='#']").is_some_and(|link| inner_text(&link) == text);
    if is_link || text.trim_start().starts_with(['[', '*', '†', '‡']) {
        return Some(String::new());
    }
    let before = part.previous_sibling().and_then(|node| node.text_content()).unwrap_or_default();
    let is_digit = |letter: char| letter.is_ascii_digit();
    (before.ends_with(is_digit) && text.starts_with(is_digit)).then(|| format!("^{text}"))
}

fn tidy(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.replace(is_invisible, "").split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Its words and the values of its fields, or else what its picture is called.
pub fn text_of(cell: &Element) -> String {
    // `innerText` is quicker, but has no fields' values, and in a hidden panel it has what the cell itself hides.
    let is_plain = cell.first_element_child().is_none()
        || (["input, select, textarea, sup, [role=tooltip]", FOR_SCREEN_READERS]
            .iter()
            .all(|parts| select(cell, parts).next().is_none())
            && is_rendered(cell));
    let text =
        Some(cell).filter(|_| is_plain).map(|cell| tidy(&inner_text(cell))).filter(|text| !text.is_empty());
    let text = text.unwrap_or_else(|| tidy(&PROFILE.with(|profile| plain_text(cell, profile, &stand_in))));
    let picture = || {
        let is_shown = |own: &Element| !regions::is_masked(own) && closest(own, "button, a, label").is_none();
        let picture = select(cell, "img[alt], [role=img][aria-label]").find(is_shown)?;
        attribute(&picture, "alt").or_else(|| attribute(&picture, "aria-label"))
    };
    if text.is_empty() { picture().unwrap_or_default() } else { text }
}

/// Without what a filter's field holds. Icons and words for screen readers count only where there is nothing else.
pub fn title_of(cell: &Element) -> String {
    let without = |parts: &[&str]| {
        let stand_in = |own: &Element| {
            let is_left_out = own != cell && parts.iter().any(|part| matches(own, part));
            is_left_out.then(String::new).or_else(|| stand_in(own))
        };
        let title = PROFILE.with(|profile| plain_text(cell, profile, &stand_in));
        // The marks of a sort come and go.
        let words = title.split(|letter: char| {
            letter.is_whitespace() || is_invisible(letter) || "▲▼△▽↑↓↕⇅▴▾⬆⬇\u{fe0f}".contains(letter)
        });
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    let title = without(&[FIELDS, "[aria-hidden=true]", ICON_FONTS, FOR_SCREEN_READERS]);
    if title.is_empty() { without(&[FIELDS, "[aria-hidden=true]"]) } else { title }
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

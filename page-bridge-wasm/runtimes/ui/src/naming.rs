//! Accessible names: ARIA's order of sources, then the labels of form libraries, which often tie none to a control.

use bridge_engine::mask::PLACEHOLDER;
use bridge_page::controls::select::combobox_of;
use bridge_page::dom::select;
use bridge_page::dom::tree::{child_nodes, is_text_field};
use bridge_page::dom::{
    ancestors, as_element, attribute, element_by_id, labels_of, matches, style, text_property,
};
use bridge_page::labels::normalize;
use bridge_page::mask::regions;
use bridge_page::profile::{Profile, Selectors};
use web_sys::{Element, Node};

const MAX_DEPTH: usize = 24;
const MAX_BYTES: usize = 2000;
/// What is inside these is a value or code, and never part of a name.
const WORDLESS: &str =
    "input, select, textarea, script, style, iframe, [aria-hidden=true], [role=group], [role=menu]";

pub fn name_of(profile: &Profile, element: &Element) -> String {
    let is_widget = profile.select.matches(element);
    let control = if is_widget { combobox_of(element) } else { element.clone() };
    let holds_value = is_widget
        || is_text_field(element)
        || matches(element, "input, select, [role=combobox], [role=switch], [role=slider]");
    let words = |elements: Vec<Element>| {
        let words: Vec<_> = elements.iter().map(|label| content(label, &profile.select)).collect();
        Some(words.join(" "))
    };
    let sources: [&dyn Fn() -> Option<String>; 9] = [
        &|| words(labelled_by(&control)),
        &|| attribute(&control, "aria-label").or_else(|| attribute(element, "aria-label")),
        // A label can point at a button, whose own text says more.
        &|| (!holds_value).then(|| content(element, &Selectors::default())),
        &|| words(labels_of(&control).collect()),
        &|| {
            attribute(element, "value")
                .filter(|_| matches(element, "input:is([type=button], [type=submit], [type=reset])"))
        },
        &|| words(form_label(profile, element).filter(|_| holds_value).into_iter().collect()),
        &|| ["title", "placeholder", "alt"].into_iter().find_map(|name| attribute(&control, name)),
        &|| words(profile.placeholder.within(element)),
        &|| icon_name(element).filter(|_| !holds_value),
    ];
    let plain =
        |name: String| normalize(name.trim_start_matches(['*', ' ']).trim_end_matches([':', '：', '*', ' ']));
    sources.iter().filter_map(|source| source()).map(plain).find(|name| !name.is_empty()).unwrap_or_default()
}

fn labelled_by(element: &Element) -> Vec<Element> {
    let ids = attribute(element, "aria-labelledby").unwrap_or_default();
    ids.split_whitespace().filter_map(|id| element_by_id(element, id)).collect()
}

/// What belongs to the nearest form item that has one. Items nest, to put several controls under one label.
pub fn in_form_item(profile: &Profile, element: &Element, wanted: &Selectors) -> Option<Element> {
    ancestors(element).filter(|around| profile.form_item.matches(around)).find_map(|item| {
        wanted
            .within(&item)
            .into_iter()
            .find(|inner| profile.form_item.closest(inner).as_ref() == Some(&item))
    })
}

fn form_label(profile: &Profile, element: &Element) -> Option<Element> {
    in_form_item(profile, element, &profile.form_label)
}

/// An icon names a control only when no text does, so that a button is "Search" and not "search Search".
fn icon_name(element: &Element) -> Option<String> {
    let icon = select(element, "[aria-label], [alt], [title], svg > title")
        .find(|icon| !regions::is_masked(icon))?;
    let named = ["aria-label", "alt", "title"].into_iter().find_map(|name| attribute(&icon, name));
    named.or_else(|| text_property(&icon, "textContent"))
}

/// The words shown in an element, without those of its fields and of what matches `except`.
pub fn content(element: &Element, except: &Selectors) -> String {
    fn gather(element: &Element, skipped: &str, depth: usize, words: &mut String) {
        for node in child_nodes(element) {
            if words.len() > MAX_BYTES {
                return;
            } else if as_element(&node).is_some_and(|inner| regions::is_region(&inner)) {
                words.push_str(PLACEHOLDER);
            } else if node.node_type() == Node::TEXT_NODE {
                words.push_str(&node.node_value().unwrap_or_default());
            } else if let Some(node) = as_element(node)
                && depth < MAX_DEPTH
                && !matches(&node, skipped)
            {
                let display = style(&node, "display");
                let gap = if matches!(display.as_str(), "inline" | "contents") && !matches(&node, "br") {
                    ""
                } else {
                    " "
                };
                if display != "none" {
                    words.push_str(gap);
                    gather(&node, skipped, depth + 1, words);
                    words.push_str(gap);
                }
            }
        }
    }
    if regions::is_masked(element) {
        return PLACEHOLDER.into();
    }
    let mut words = String::new();
    gather(element, &format!("{WORDLESS}, {}", except.css()), 0, &mut words);
    normalize(&words)
}

//! Which elements mean something to a user, and as what.

use bridge_page::controls::actionable::visible_part;
use bridge_page::dom::tree::{self, Step, is_text_field};
use bridge_page::dom::{attribute, cast, control_of, is_shown, matches, parent_of, style, tag_of};
use bridge_page::mask::regions;
use bridge_page::profile::Profile;
use web_sys::{Element, HtmlInputElement};

/// Our own role, for what shows a pointer cursor and declares no role.
pub const CLICKABLE: &str = "clickable";
const CONTROL_ROLES: [&str; 19] = [
    "button",
    "checkbox",
    CLICKABLE,
    "combobox",
    "file",
    "link",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
    "columnheader",
];
const CONTROL: &str = "a[href], button, input, select, textarea, [role=button], [role=tab], [role=menuitem]";

pub struct Part {
    pub element: Element,
    pub role: String,
}

pub fn is_control(role: &str) -> bool {
    CONTROL_ROLES.contains(&role)
}

pub fn role_of(profile: &Profile, element: &Element) -> Option<String> {
    let declared =
        attribute(element, "role").and_then(|roles| roles.split_whitespace().next().map(str::to_lowercase));
    match declared.filter(|role| !matches!(role.as_str(), "none" | "presentation" | "img")) {
        _ if profile.select.matches(element) => Some("combobox".into()),
        Some(role) => Some(role),
        None if profile.option.matches(element) => Some("option".into()),
        None => implicit_role(element).map(Into::into),
    }
}

fn implicit_role(element: &Element) -> Option<&'static str> {
    Some(match tag_of(element).as_str() {
        "a" if matches(element, "[href]") => "link",
        "button" | "summary" => "button",
        "select" => "combobox",
        "textarea" => "textbox",
        "dialog" => "dialog",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "legend" => "heading",
        "input" => match cast::<HtmlInputElement>(element)?.type_().as_str() {
            "button" | "submit" | "reset" | "image" => "button",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "range" => "slider",
            "number" => "spinbutton",
            "search" => "searchbox",
            "file" => "file",
            _ => "textbox",
        },
        "canvas" | "html" => return None,
        _ if is_text_field(element) => "textbox",
        _ if looks_clickable(element) => CLICKABLE,
        _ => return None,
    })
}

/// The cursor is inherited, so only the outermost element that has it counts. Around a real control it adds nothing.
fn looks_clickable(element: &Element) -> bool {
    let has_pointer = |element: &Element| style(element, "cursor") == "pointer";
    has_pointer(element)
        && !parent_of(element).is_some_and(|parent| has_pointer(&parent))
        && control_of(element).is_none()
        && element.query_selector(CONTROL).is_ok_and(|inner| inner.is_none())
}

/// The shown elements in `root` that have a role, in order. `enter` decides on frames and whatever else to leave out.
pub fn elements_with_roles(
    profile: &Profile,
    root: &Element,
    mut enter: impl FnMut(&Element) -> bool,
) -> Vec<Part> {
    let mut parts = Vec::new();
    if regions::is_masked(root) {
        return parts;
    }
    tree::walk(root, |element| {
        if regions::is_region(element) {
            return Step::Over;
        }
        if style(element, "display") == "none" && !matches(element, "input") || !enter(element) {
            return Step::Over;
        }
        let Some(role) = role_of(profile, element).filter(|_| is_shown(&visible_part(element))) else {
            return Step::Into;
        };
        let is_whole = matches!(role.as_str(), "textbox" | "option" | "switch")
            || matches(element, "button, select")
            || profile.select.matches(element);
        parts.push(Part { element: element.clone(), role });
        if is_whole { Step::Over } else { Step::Into }
    });
    parts
}

//! Which elements mean something to a user, and as what.

use bridge_page::controls::actionable::surface;
use bridge_page::dom::tree::{self, Step, attribute, is_shown, is_text_field};
use bridge_page::dom::{matches, parent_of};
use bridge_page::js::Js;
use bridge_page::profile::Profile;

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
    pub element: Js,
    pub role: String,
}

pub fn is_control(role: &str) -> bool {
    CONTROL_ROLES.contains(&role)
}

pub fn role_of(profile: &Profile, element: &Js) -> Option<String> {
    let declared =
        attribute(element, "role").and_then(|roles| roles.split_whitespace().next().map(str::to_lowercase));
    match declared.filter(|role| !matches!(role.as_str(), "none" | "presentation" | "img")) {
        _ if profile.select.matches(element) => Some("combobox".into()),
        Some(role) => Some(role),
        None if profile.option.matches(element) => Some("option".into()),
        None => implicit_role(element).map(Into::into),
    }
}

fn implicit_role(element: &Js) -> Option<&'static str> {
    Some(match element.get("localName").string()?.as_str() {
        "a" if matches(element, "[href]") => "link",
        "button" | "summary" => "button",
        "select" => "combobox",
        "textarea" => "textbox",
        "dialog" => "dialog",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "legend" => "heading",
        "input" => match element.get("type").text().as_str() {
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
fn looks_clickable(element: &Js) -> bool {
    let has_pointer = |element: &Js| tree::style(element).get("cursor").text() == "pointer";
    has_pointer(element)
        && !parent_of(element).is_some_and(|parent| has_pointer(&parent))
        && element.get("control").is_nullish()
        && element.call("querySelector", (CONTROL,)).is_ok_and(|inner| inner.is_nullish())
}

/// The shown elements in `root` that have a role, in order. `enter` decides on frames and whatever else to leave out.
pub fn survey(profile: &Profile, root: &Js, enter: &mut dyn FnMut(&Js) -> bool) -> Vec<Part> {
    let mut parts = Vec::new();
    tree::walk(root, &mut |element| {
        if tree::style(element).get("display").text() == "none" && !matches(element, "input")
            || !enter(element)
        {
            return Step::Over;
        }
        let Some(role) = role_of(profile, element).filter(|_| is_shown(&surface(element))) else {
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

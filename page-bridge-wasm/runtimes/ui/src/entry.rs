//! One element, as results describe it.

use bridge_engine::mask::PLACEHOLDER;
use bridge_page::controls::actionable::is_disabled;
use bridge_page::controls::select::{combobox_of, option_label};
use bridge_page::dom::tree::is_text_field;
use bridge_page::dom::{
    attribute, cast, element_by_id, field_value, frames, inner_text, is_read_only, is_shown, matches,
};
use bridge_page::input::focus::has_focus;
use bridge_page::js::Js;
use bridge_page::labels::{quoted, text_of};
use bridge_page::mask::regions;
use bridge_page::profile::Profile;
use bridge_page::watch::privacy::is_password;
use serde::Serialize;
use vtable_tools::clip;
use web_sys::{Element, HtmlSelectElement};

use super::naming::{content, in_form_item, name_of};
use super::roles::role_of;
use crate::Ui;

const NAME_CHARS: usize = 100;
const VALUE_CHARS: usize = 200;
const STATES: [(&str, &str); 8] = [
    ("checked", "input:checked, [aria-checked=true]"),
    ("mixed", "[type=checkbox]:indeterminate, [aria-checked=mixed]"),
    ("pressed", "[aria-pressed=true]"),
    ("expanded", "[aria-expanded=true], details[open] > summary"),
    ("current", "[aria-current]:not([aria-current=false])"),
    ("required", ":required, [aria-required=true]"),
    ("invalid", "[aria-invalid=true]"),
    ("busy", "[aria-busy=true]"),
];

#[derive(Clone, Default, Serialize)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#ref: Option<String>,
    pub role: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<&'static str>,
    /// The form's message about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

impl Entry {
    pub fn of(ui: &Ui, element: &Element) -> Self {
        if regions::is_masked(element) {
            return Self { role: "generic".into(), name: PLACEHOLDER.into(), ..Self::default() };
        }
        let profile = ui.watch.profile();
        let control = if profile.select.matches(element) { combobox_of(element) } else { element.clone() };
        let name = name_of(&profile, element);
        let (value, is_secret) = (value_of(&profile, element), is_password(&profile, &control, &name));
        let declared = STATES.iter().map(|(state, selector)| (*state, matches(&control, selector)));
        let derived = [
            ("selected", matches(element, "[aria-selected=true]") || profile.chosen_option.matches(element)),
            ("disabled", is_disabled(&control)),
            ("readonly", is_read_only(element)),
            ("focused", has_focus(&control)),
            ("password", is_secret),
            ("filled", is_secret && !value.is_empty()),
        ];
        Self {
            r#ref: Some(ui.refs.of(element)),
            role: role_of(&profile, element).unwrap_or_else(|| "generic".into()),
            name: clip(&name, NAME_CHARS).into(),
            value: (!is_secret && !value.is_empty()).then(|| clip(&value, VALUE_CHARS).into()),
            states: declared.chain(derived).filter(|(_, holds)| *holds).map(|(state, _)| state).collect(),
            error: error_of(&profile, &control).map(|error| clip(&error, VALUE_CHARS).into()),
            frame: frames::label_around(element),
        }
    }

    /// Something to read, which needs no ref.
    pub fn of_text(role: &str, element: &Element) -> Self {
        let name = clip(&text_of(element), VALUE_CHARS).into();
        Self { role: role.into(), name, frame: frames::label_around(element), ..Self::default() }
    }

    /// For a message: `e7 button "Save" in frame "Orders"`.
    pub fn line(&self) -> String {
        let frame =
            self.frame.as_ref().map(|frame| format!(" in frame {}", quoted(frame))).unwrap_or_default();
        format!("{} {} {}{frame}", self.r#ref.as_deref().unwrap_or_default(), self.role, quoted(&self.name))
    }
}

/// It may be a password: only [`Entry`] puts it in a result.
pub fn value_of(profile: &Profile, element: &Element) -> String {
    if let Some(native) = cast::<HtmlSelectElement>(element) {
        Js::of(native.selected_options())
            .items()
            .map(|option| option_label(&option.unchecked_into()))
            .collect::<Vec<_>>()
            .join(", ")
    } else if matches(element, "textarea, [type=range], [type=color]")
        || matches(element, "input") && is_text_field(element)
    {
        field_value(element)
    } else if is_text_field(element) {
        inner_text(element).trim_end_matches('\n').replace('\u{a0}', " ")
    } else if profile.select.matches(element) || matches(element, "[role=combobox]") {
        Some(field_value(&combobox_of(element)))
            .filter(|typed| !typed.is_empty())
            .unwrap_or_else(|| content(element, &profile.placeholder))
    } else {
        attribute(element, "aria-valuetext")
            .or_else(|| attribute(element, "aria-valuenow"))
            .unwrap_or_default()
    }
}

fn error_of(profile: &Profile, control: &Element) -> Option<String> {
    if !matches(control, "input, select, textarea, [role=combobox], [role=switch], [contenteditable]") {
        return None;
    }
    let declared = || {
        let id =
            attribute(control, "aria-errormessage").filter(|_| matches(control, "[aria-invalid=true]"))?;
        element_by_id(control, &id)
    };
    let shown = in_form_item(profile, control, &profile.form_error).or_else(declared).filter(is_shown);
    shown.map(|message| text_of(&message))
}

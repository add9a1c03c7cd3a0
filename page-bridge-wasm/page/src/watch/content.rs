//! What an overlay says.

use std::ops::Not;

use serde::Serialize;
use vtable_tools::clip;
use web_sys::{Element, Node, Window};

use super::overlay::{Kind, OpenOverlay, options_of};
use super::privacy::Passwords;
use crate::dom::geometry::frames_around;
use crate::dom::{
    ancestors, as_element, attribute, children, element_by_id, html, inner_text, is_rendered, select,
};
use crate::js::Js;
use crate::mask::regions;
use crate::profile::Profile;

pub const TEXT_CHARS: usize = 400;
const LABEL_CHARS: usize = 60;
const MOST_BUTTONS: usize = 8;
const PREVIEW_OPTIONS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overlay {
    pub kind: Kind,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// For a list of options, the first few of them.
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<String>,
    /// How many options a list has drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The list is virtual, and draws further options when scrolled.
    #[serde(skip_serializing_if = "Not::not")]
    pub more: bool,
    /// How a native dialog was answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub gone: bool,
}

impl Overlay {
    pub fn new(kind: Kind, text: String) -> Self {
        let (title, buttons, count, more, accepted, frame, gone) = Default::default();
        Self { kind, title, text, buttons, count, more, accepted, frame, gone }
    }

    pub(super) fn read(open: &OpenOverlay, profile: &Profile, passwords: &Passwords) -> Self {
        let OpenOverlay { element, kind } = open;
        if regions::is_masked(element) {
            return Self::new(*kind, inner_text(element));
        }
        let label = |element: &Element| passwords.redact(&label_of(element), LABEL_CHARS);
        let mut overlay = Self { frame: frame_name(element), ..Self::new(*kind, String::new()) };
        let options = if *kind == Kind::Dropdown { options_of(element, profile) } else { Vec::new() };
        if !options.is_empty() {
            let mut preview: Vec<_> = options.iter().take(PREVIEW_OPTIONS).map(label).collect();
            preview.extend((options.len() > PREVIEW_OPTIONS).then(|| "…".into()));
            let more = is_virtual(element, &options);
            return Self { text: preview.join(" | "), count: Some(options.len()), more, ..overlay };
        }
        let whole = inner_text(element);
        let mut text = whole.trim();
        if !matches!(kind, Kind::Toast | Kind::Tooltip | Kind::Dropdown) {
            let title = title_of(element, profile);
            let buttons: Vec<_> =
                select(element, "button, [role=button], input:is([type=button], [type=submit])")
                    .filter(is_rendered)
                    .collect();
            text = text.strip_prefix(title.trim()).unwrap_or(text);
            for button in buttons.iter().rev() {
                text = text.strip_suffix(inner_text(button).trim()).unwrap_or(text).trim_end();
            }
            overlay.title = passwords.redact(&title, LABEL_CHARS * 2);
            // The ones that end a dialog come last.
            overlay.buttons = buttons
                .iter()
                .rev()
                .map(label)
                .filter(|label| !label.is_empty())
                .take(MOST_BUTTONS)
                .collect();
            overlay.buttons.reverse();
        }
        overlay.text = passwords.redact(text, TEXT_CHARS);
        // A heading with nothing under it is the message.
        if overlay.text.is_empty() {
            overlay.text = std::mem::take(&mut overlay.title);
        }
        overlay
    }

    /// The gist, in about `chars` characters.
    pub fn shortened(&self, chars: usize) -> Self {
        let (title, text) = (clip(&self.title, chars / 2).into_owned(), clip(&self.text, chars).into_owned());
        Self { title, text, buttons: Vec::new(), frame: None, ..self.clone() }
    }

    /// For a sentence, as `toast "Saved"`.
    pub fn mention(&self) -> String {
        format!("{} \"{}\"", self.kind.as_str(), clip(format!("{} {}", self.title, self.text).trim(), 120))
    }
}

fn label_of(element: &Element) -> String {
    Some(inner_text(element))
        .filter(|text| !text.trim().is_empty())
        .or_else(|| ["aria-label", "title", "value"].into_iter().find_map(|name| attribute(element, name)))
        .unwrap_or_default()
}

fn title_of(overlay: &Element, profile: &Profile) -> String {
    let named = attribute(overlay, "aria-labelledby").and_then(|id| element_by_id(overlay, &id));
    let headings =
        profile.title.within(overlay).into_iter().chain(named).chain(Profile::aria().title.within(overlay));
    let title =
        headings.filter(is_rendered).map(|heading| inner_text(&heading)).find(|text| !text.trim().is_empty());
    title.or_else(|| attribute(overlay, "aria-label")).unwrap_or_default()
}

/// Whether a list scrolls through more than the items that it has drawn.
fn is_virtual(overlay: &Element, options: &[Element]) -> bool {
    let height = |element: &Element| i64::from(html(element).offset_height());
    let Some(first) = options.first() else { return false };
    let row = height(first);
    let mut around = ancestors(first).take_while(|outer| outer != overlay).chain([overlay.clone()]);
    let rows =
        first.parent_element().iter().flat_map(|list| children(list)).map(|row| height(&row)).sum::<i64>();
    let drawn = rows.max(row * options.len() as i64);
    around.any(|outer| i64::from(outer.scroll_height()) > i64::from(outer.client_height()).max(drawn) + row)
}

/// The title, name or id of the frame that a node is in.
fn frame_name(node: &Node) -> Option<String> {
    let frame = frames_around(node).next()?;
    let name = ["title", "name", "id"].into_iter().find_map(|name| attribute(&frame, name));
    let address = || super::privacy::redact_url(&Js::of(node).get("ownerDocument.location.pathname").text());
    Some(clip(&name.unwrap_or_else(address), LABEL_CHARS).into_owned())
}

/// The same for a window, which may be of another origin by now.
pub(super) fn name_of_window(window: &Window) -> Option<String> {
    frame_name(&*as_element(Js::of(window).get("document.documentElement"))?)
}

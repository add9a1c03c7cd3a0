//! Putting a value into a form control.

pub mod actionable;
pub mod select;

use vtable_tools::{Code, Error, Result};
use web_sys::{Element, HtmlInputElement, Node};

use crate::action::Action;
use crate::dom::tree::{is_text_field, is_within};
use crate::dom::{
    self, ancestors, attribute, cast, control_of, describe, html, invoke, is_read_only, is_shown, matches,
    shadow_root, text_property, wait, window_of,
};
use crate::input::focus;
use crate::js::{Js, thrown};
use crate::mask::regions;
use crate::user_focus::note_agents_focus;
use actionable::is_disabled;
pub use select::{choose, is_select};

const FIELD: &str = "input, textarea, [contenteditable]:read-write";
/// Inputs that are set by a picker of the browser's own, each with a sample of its format.
const PICKED: [(&str, &str); 7] = [
    ("date", "2025-03-31"),
    ("time", "14:30"),
    ("datetime-local", "2025-03-31T14:30"),
    ("month", "2025-03"),
    ("week", "2025-W14"),
    ("color", "#ff8800"),
    ("range", "50"),
];

/// The field that an element is, labels, or is the only one around, if `text` can be typed into it.
pub fn field_for(element: &Element, text: &str) -> Result<Element> {
    let is_field = |field: &Element| is_text_field(field) || picked_format(field).is_some();
    let own = match html(element).is_content_editable() {
        true => ancestors(element).take_while(|around| html(around).is_content_editable()).last(),
        false => std::iter::once(element.clone()).chain(control_of(element)).find(is_field),
    };
    let inner =
        || dom::select(&shadow_root(element).map_or_else(|| element.clone().into(), Node::from), FIELD);
    let fields = own.map_or_else(|| inner().filter(is_field).filter(is_shown).collect(), |own| vec![own]);
    let refuse = |code: Code, why: &str| Err(code.error(format!("{} {why}.", describe(element))));
    fields.iter().try_for_each(regions::check)?;
    match &fields[..] {
        [] => refuse(Code::BadArguments, "takes no text. Use click, or select for a list of options"),
        [field] if is_disabled(field) => refuse(Code::NotEditable, "is disabled"),
        [field] if is_read_only(field) => refuse(Code::NotEditable, "is read-only"),
        [field] => wrong_format(field, text).map_or_else(|| Ok(field.clone()), Err),
        _ => refuse(Code::Ambiguous, "holds several fields; name one of them"),
    }
}

fn picked_format(field: &Element) -> Option<&'static str> {
    let kind = cast::<HtmlInputElement>(field)?.type_();
    PICKED.iter().find(|(picked, _)| *picked == kind).map(|(_, sample)| *sample)
}

/// Tries the text on a copy, since such an input silently drops what it can't read.
fn wrong_format(field: &Element, text: &str) -> Option<Error> {
    let sample = picked_format(field).or_else(|| matches(field, "input[type=number]").then_some("-12.5"))?;
    let copy = Js::of(field.clone_node().ok()?);
    copy.set("value", text).ok()?;
    (!copy.get("value").text().eq_ignore_ascii_case(text)).then(|| {
        let kind = attribute(field, "type").unwrap_or_default();
        Code::InvalidValue
            .error(format!("This {kind} input does not take that value. It takes the form {sample}."))
    })
}

/// Replaces the text of a field, and leaves the focus in it. An error other than `page_error` means that nothing was
/// typed.
pub async fn fill(action: &Action, element: &Element, text: &str) -> Result<()> {
    let field = field_for(element, text)?;
    take_focus(&field).await?;
    if picked_format(&field).is_some() {
        return set_value(&field, text).and_then(|()| action.input.announce_value(&field));
    }
    if matches(&field, "input, textarea") {
        invoke(&field, "select", ())?;
    } else if let Some(selection) = dom::selection_of(&field)? {
        selection.select_all_children(&field).map_err(thrown)?;
        // Rich text editors learn of the selection from an event.
        wait::next_task().await;
    }
    if !text.is_empty() {
        action.input.insert_text(text).await
    } else if text_property(&field, "value")
        .or_else(|| text_property(&field, "textContent"))
        .is_some_and(|old| !old.is_empty())
    {
        action.input.press("Delete").await
    } else {
        Ok(())
    }
}

/// Fails rather than let keys go to some other element.
pub async fn take_focus(element: &Element) -> Result<()> {
    focus::focus(element)?;
    // A field may change its text on focus, from a formatted number to a plain one.
    wait::next_task().await;
    let focused = focus::focused();
    if focused.as_ref().is_some_and(|focused| is_within(focused, element)) {
        note_agents_focus();
        return Ok(());
    }
    Err(Code::NotEditable.error(format!(
        "{} does not take the focus, which is on {}.",
        describe(element),
        focused.as_ref().map_or("nothing".into(), describe)
    )))
}

/// React lays a `value` of its own over the element's, and ignores an event after a write to that one.
fn set_value(input: &Element, text: &str) -> Result<()> {
    let prototype = Js::of(window_of(input)).get("HTMLInputElement.prototype");
    Js::global().get("Reflect").call("set", (prototype, "value", text, input)).map(drop)
}

//! Putting a value into a form control.

pub mod actionable;
pub mod select;

use vtable_tools::{Code, Error, Result};

use crate::action::Action;
use crate::dom::tree::{self, is_shown, is_text_field, is_within};
use crate::dom::{ancestors, describe, matches, wait, window_of};
use crate::input::focus;
use crate::js::Js;
use crate::watch::roots;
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
pub fn field_for(element: &Js, text: &str) -> Result<Js> {
    let is_field = |field: &Js| is_text_field(field) || picked_format(field).is_some();
    let own = match element.get("isContentEditable").is_truthy() {
        true => ancestors(element).take_while(|around| around.get("isContentEditable").is_truthy()).last(),
        false => [element.clone(), element.get("control")].into_iter().find(is_field),
    };
    let inner = || roots::select(&element.get("shadowRoot").or_else(|| element.clone()), FIELD);
    let fields = own.map_or_else(|| inner().filter(is_field).filter(is_shown).collect(), |own| vec![own]);
    let refuse = |code: Code, why: &str| Err(code.error(format!("{} {why}.", describe(element))));
    match &fields[..] {
        [] => refuse(Code::BadArguments, "takes no text. Use click, or select for a list of options"),
        [field] if is_disabled(field) => refuse(Code::NotEditable, "is disabled"),
        [field] if field.get("readOnly").is_truthy() => refuse(Code::NotEditable, "is read-only"),
        [field] => wrong_format(field, text).map_or_else(|| Ok(field.clone()), Err),
        _ => refuse(Code::Ambiguous, "holds several fields; name one of them"),
    }
}

fn picked_format(field: &Js) -> Option<&'static str> {
    let kind = field.get("type").string().filter(|_| matches(field, "input"))?;
    PICKED.iter().find(|(picked, _)| *picked == kind).map(|(_, sample)| *sample)
}

/// Tries the text on a copy, since such an input silently drops what it can't read.
fn wrong_format(field: &Js, text: &str) -> Option<Error> {
    let sample = picked_format(field).or_else(|| matches(field, "input[type=number]").then_some("-12.5"))?;
    let copy = field.call("cloneNode", ()).ok()?;
    copy.set("value", text).ok()?;
    (!copy.get("value").text().eq_ignore_ascii_case(text)).then(|| {
        let kind = tree::attribute(field, "type").unwrap_or_default();
        Code::InvalidValue
            .error(format!("This {kind} input does not take that value. It takes the form {sample}."))
    })
}

/// Replaces the text of a field, and leaves the focus in it. An error other than `page_error` means that nothing was
/// typed.
pub async fn fill(action: &Action, element: &Js, text: &str) -> Result<()> {
    let field = field_for(element, text)?;
    take_focus(&field).await?;
    if picked_format(&field).is_some() {
        return set_value(&field, text).and_then(|()| action.input.announce_value(&field));
    }
    if matches(&field, "input, textarea") {
        field.call("select", ())?;
    } else {
        window_of(&field).call("getSelection", ())?.call("selectAllChildren", (&field,))?;
        // Rich text editors learn of the selection from an event.
        wait::next_task().await;
    }
    if !text.is_empty() {
        action.input.insert_text(text).await
    } else if field.get("value").or_else(|| field.get("textContent")).is_truthy() {
        action.input.press("Delete").await
    } else {
        Ok(())
    }
}

/// Fails rather than let keys go to some other element.
pub async fn take_focus(element: &Js) -> Result<()> {
    focus::focus(element)?;
    // A field may change its text on focus, from a formatted number to a plain one.
    wait::next_task().await;
    let focused = focus::focused();
    if is_within(&focused, element) {
        return Ok(());
    }
    Err(Code::NotEditable.error(format!(
        "{} does not take the focus, which is on {}.",
        describe(element),
        describe(&focused)
    )))
}

/// React lays a `value` of its own over the element's, and ignores an event after a write to that one.
fn set_value(input: &Js, text: &str) -> Result<()> {
    let prototype = window_of(input).get("HTMLInputElement.prototype");
    Js::global().get("Reflect").call("set", (prototype, "value", text, input)).map(drop)
}

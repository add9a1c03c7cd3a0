//! Names the element of a `ui_interact` so that a replay finds it in another load of the page.

use bridge_page::call::CallContext;
use bridge_page::dom::{attribute, describe};
use bridge_page::labels::text_of;
use vtable_tools::catalog::ui::{Gesture, Interact};
use vtable_tools::remark::{Remark, Renaming, is_ref};
use web_sys::Element;

use super::entry::Entry;
use super::locator::Description;
use super::naming::name_of;
use crate::Ui;

const LONGEST_NAME_BYTES: usize = 300;
/// Attributes that apps name elements by, the most lasting first.
const NAMING_ATTRIBUTES: [&str; 3] = ["data-testid", "name", "id"];

/// None if the call has no ref, or a stale one, for which it is about to be refused.
pub fn without_refs(args: &Interact, ui: &Ui) -> Option<Remark> {
    let drop_ref = args.value.as_deref().filter(|value| args.action == Gesture::Drag && is_ref(value));
    args.r#ref.as_deref().or(drop_ref)?;
    let (mut renaming, mut frame) = (Renaming::default(), args.frame.clone());
    if let Some(name) = &args.r#ref {
        let element = ui.refs.element(name).ok()?;
        let Some(named) = rename(ui, &element, frame.as_deref()) else {
            return Some(Remark::Unnamable(format!(
                "no role and name tell {} from the others",
                describe(&element)
            )));
        };
        frame = named.args.get("frame").and_then(|frame| frame.as_str()).map(str::to_owned);
        renaming = named;
    }
    if let Some(name) = drop_ref {
        let element = ui.refs.element(name).ok()?;
        let Some(css) = selector_of(ui, &element, frame.as_deref()) else {
            return Some(Remark::Unnamable(format!(
                "the drag ends on {}, which has no id",
                describe(&element)
            )));
        };
        renaming.args.insert("value".into(), css.into());
    }
    Some(Remark::Renamed(renaming))
}

/// Tells the hub whether what is typed into `field` is a password.
pub fn remark_on_field(
    args: &Interact,
    ui: &Ui,
    call: &CallContext,
    field: impl FnOnce() -> Option<Element>,
) {
    let is_letter = |keys: &str| keys.trim_start_matches("Shift+").chars().count() == 1;
    let presses_letter = args.action == Gesture::Press && args.value.as_deref().is_some_and(is_letter);
    if args.action != Gesture::Fill && !presses_letter {
        return;
    }
    call.remark(|| {
        let Entry { name, states, .. } = Entry::of(ui, &field()?);
        Some(match states.contains(&"password") {
            false => Remark::PlainField,
            true if presses_letter => {
                Remark::Unnamable("keys pressed in a password field are not kept".into())
            }
            true => Remark::PasswordField(name),
        })
    });
}

/// Each candidate is looked up as a replay would, and must lead to this element alone.
fn rename(ui: &Ui, element: &Element, given_frame: Option<&str>) -> Option<Renaming> {
    let Entry { role, frame: own_frame, .. } = Entry::of(ui, element);
    let (name, text) = (name_of(&ui.watch.profile(), element), text_of(element));
    let [name, text] = [&name, &text]
        .map(|words| Some(words.as_str()).filter(|words| (1..=LONGEST_NAME_BYTES).contains(&words.len())));
    let frames = [given_frame, Some(own_frame.as_deref().unwrap_or("top"))];
    let by_role =
        frames.map(|frame| Description { role: Some(&role), name, frame, ..Description::default() });
    let by_text = frames.map(|frame| Description { text, frame, ..Description::default() });
    if let Some(found) =
        by_role.into_iter().chain(by_text).find(|candidate| leads_to(ui, *candidate, element))
    {
        return Some(renaming(found, None));
    }
    frames.into_iter().find_map(|frame| {
        let css = selector_of(ui, element, frame)?;
        let doubt = format!("its control has no name of its own, so it is found by {css}");
        Some(renaming(Description { css: Some(&css), frame, ..Description::default() }, Some(doubt)))
    })
}

fn selector_of(ui: &Ui, element: &Element, frame: Option<&str>) -> Option<String> {
    NAMING_ATTRIBUTES.into_iter().find_map(|name| {
        let value = attribute(element, name).filter(|value| value.len() <= LONGEST_NAME_BYTES)?;
        let css = format!("[{name}=\"{}\"]", value.replace('\\', "\\\\").replace('"', "\\\""));
        leads_to(ui, Description { css: Some(&css), frame, ..Description::default() }, element).then_some(css)
    })
}

fn leads_to(ui: &Ui, description: Description<'_>, element: &Element) -> bool {
    let locator = description.locator().ok().flatten();
    locator.is_some_and(|locator| locator.find(ui).is_ok_and(|found| found == *element))
}

fn renaming(
    Description { role, name, text, css, frame, .. }: Description<'_>,
    doubt: Option<String>,
) -> Renaming {
    let args = [("role", role), ("name", name), ("text", text), ("css", css), ("frame", frame)];
    let args = args.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect();
    Renaming { args, is_cell_click: false, doubt }
}

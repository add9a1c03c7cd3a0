//! The events that a keyboard makes, and what a browser does after them, which it leaves out for synthetic ones.

use std::cell::RefCell;

use vtable_tools::Result;
use vtable_tools::host::Service;
use wasm_bindgen::JsCast;
use web_sys::{
    Element, EventInit, HtmlDocument, HtmlFormElement, HtmlInputElement, InputEventInit, KeyboardEventInit,
};

use super::Input;
use super::chord::{Chord, Key};
use super::events::{announce, bubbling, dispatch};
use super::focus::{self, focused};
use crate::dom::tree::is_text_field;
use crate::dom::{self, WeakElement, cast, invoke, is_read_only, matches, root_of, select, window_of};
use crate::js::thrown;

const BUTTON: &str = "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image])";
const SUBMIT: &str = "button:not([type=button], [type=reset]), input:is([type=submit], [type=image])";

thread_local! {
    /// The field that has been typed in since the last Enter.
    static EDITED: RefCell<WeakElement> = RefCell::default();
}

/// Returns false if a listener prevented the default.
fn fire(name: &str, key: &Key, held: &[Key]) -> Result<bool> {
    let holds = |modifier: &str| held.iter().any(|key| key.key == modifier);
    let char_code = if name == "keypress" { key.key.parse::<char>().map_or(13, u32::from) } else { 0 };
    let key_code = if char_code == 0 { key.key_code } else { char_code };
    let Some(target) = focused() else { return Ok(true) };
    let init: KeyboardEventInit = bubbling();
    init.set_view(window_of(&target).as_ref());
    init.set_key(&key.key);
    init.set_code(&key.code);
    init.set_key_code(key_code);
    init.set_which(key_code);
    init.set_char_code(char_code);
    init.set_shift_key(holds("Shift"));
    init.set_ctrl_key(holds("Control"));
    init.set_alt_key(holds("Alt"));
    init.set_meta_key(holds("Meta"));
    dispatch(&target, "KeyboardEvent", name, &init)
}

/// `execCommand` is the one way to edit as the browser does: at the caret, within `maxlength`, with undo, and past
/// the `value` setter by which React tells its own writes from the user's.
fn edit(input_type: &str, command: &str, text: Option<&str>) -> Result<()> {
    let Some(field) = focused().filter(|field| is_text_field(field) && !is_read_only(field)) else {
        return Ok(());
    };
    let init: InputEventInit = bubbling();
    init.set_input_type(input_type);
    init.set_data(text);
    if dispatch(&field, "InputEvent", "beforeinput", &init)? {
        EDITED.set(WeakElement::new(&field));
        exec_command(&field, command, text.unwrap_or_default())?;
    }
    Ok(())
}

pub fn type_at_caret(text: &str) -> Result<()> {
    edit("insertText", "insertText", Some(text))
}

fn exec_command(target: &Element, command: &str, value: &str) -> Result<()> {
    let Some(owner) = target.owner_document() else { return Ok(()) };
    owner
        .unchecked_ref::<HtmlDocument>()
        .exec_command_with_show_ui_and_value(command, false, value)
        .map(drop)
        .map_err(thrown)
}

fn click(element: &Element) -> Result<()> {
    invoke(element, "click", ()).map(drop)
}

fn enter(target: &Element) -> Result<()> {
    if matches(target, BUTTON) || matches(target, "a[href]") {
        click(target)
    } else if let Some(input) = cast::<HtmlInputElement>(target) {
        if EDITED.take().get().as_ref() == Some(target) {
            announce(target, "change")?;
        }
        input.form().map_or(Ok(()), |form| submit(&form))
    } else if matches(target, "textarea") {
        edit("insertLineBreak", "insertLineBreak", None)
    } else {
        edit("insertParagraph", "insertParagraph", None)
    }
}

/// HTML's implicit submission: by the form's first submit button, or without one if it has a single field.
fn submit(form: &HtmlFormElement) -> Result<()> {
    let Some(root) = root_of(form) else { return Ok(()) };
    // Buttons have the same `form` as inputs.
    let is_own =
        |control: &Element| control.unchecked_ref::<HtmlInputElement>().form().as_ref() == Some(form);
    let own = |selector| select(&root, selector).filter(is_own);
    match own(SUBMIT).next() {
        Some(button) => click(&button),
        None if own("input").filter(is_text_field).count() == 1 => form.request_submit().map_err(thrown),
        None => Ok(()),
    }
}

fn move_caret(target: &Element, chord: &Chord, direction: &str, step: &str) -> Result<()> {
    if is_text_field(target)
        && let Some(selection) = dom::selection_of(target)?
    {
        let how = if chord.holds("Shift") { "extend" } else { "move" };
        selection.modify(how, direction, step).map_err(thrown)?;
    }
    Ok(())
}

fn escape(target: &Element) -> Result<()> {
    let Some(dialog) = dom::ancestors(target).find(|element| matches(element, "dialog:modal")) else {
        return Ok(());
    };
    let init = EventInit::new();
    init.set_cancelable(true);
    if dispatch(&dialog, "Event", "cancel", &init)? {
        invoke(&dialog, "close", ())?;
    }
    Ok(())
}

fn follow_key_down(chord: &Chord) -> Result<()> {
    let Some(target) = focused() else { return Ok(()) };
    let is_command = chord.holds("Control") || chord.holds("Meta");
    match chord.key.key.as_str() {
        "a" if is_command => exec_command(&target, "selectAll", ""),
        "z" if is_command => edit("historyUndo", "undo", None),
        "Z" | "y" if is_command => edit("historyRedo", "redo", None),
        _ if chord.is_shortcut() => Ok(()),
        "Tab" => focus::step(&target, chord.holds("Shift")),
        "Escape" => escape(&target),
        "Backspace" => edit("deleteContentBackward", "delete", None),
        "Delete" => edit("deleteContentForward", "forwardDelete", None),
        "ArrowLeft" => move_caret(&target, chord, "left", "character"),
        "ArrowRight" => move_caret(&target, chord, "right", "character"),
        "ArrowUp" => move_caret(&target, chord, "backward", "line"),
        "ArrowDown" => move_caret(&target, chord, "forward", "line"),
        "Home" => move_caret(&target, chord, "backward", "lineboundary"),
        "End" => move_caret(&target, chord, "forward", "lineboundary"),
        "Enter" if fire("keypress", &chord.key, &chord.modifiers)? => enter(&target),
        text if chord.character().is_some() && fire("keypress", &chord.key, &chord.modifiers)? => {
            edit("insertText", "insertText", Some(text))
        }
        _ => Ok(()),
    }
}

impl Input {
    /// Presses "Enter", "a" or "Control+A" on whatever has the focus.
    pub async fn press(&self, keys: &str) -> Result<()> {
        let chord = Chord::parse(keys)?;
        if let Some(host) = &self.host {
            return host.ask(Service::Press([chord.modifiers, vec![chord.key]].concat())).await;
        }
        let mut held = Vec::new();
        for modifier in &chord.modifiers {
            held.push(modifier.clone());
            fire("keydown", modifier, &held)?;
        }
        let (pressed, has_default) = (focused(), fire("keydown", &chord.key, &held)?);
        if has_default {
            follow_key_down(&chord)?;
        }
        dom::wait::next_task().await;
        let toggle = pressed.filter(|pressed| {
            matches(pressed, BUTTON) || matches(pressed, "input:is([type=checkbox], [type=radio])")
        });
        let is_space = has_default && chord.character() == Some(' ');
        if fire("keyup", &chord.key, &held)?
            && is_space
            && let Some(toggle) = toggle.filter(focus::has_focus)
        {
            click(&toggle)?;
        }
        while let Some(modifier) = held.pop() {
            fire("keyup", &modifier, &held)?;
        }
        Ok(())
    }

    /// Puts text at the caret in one go, as an input method does.
    pub async fn insert_text(&self, text: &str) -> Result<()> {
        match &self.host {
            Some(host) => host.ask(Service::Insert(text.into())).await,
            None => type_at_caret(text),
        }
    }
}

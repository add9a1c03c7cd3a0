//! The events that a keyboard makes, and what a browser does after them, which it leaves out for made-up ones.

use std::cell::RefCell;

use vtable_tools::Result;
use vtable_tools::host::Service;

use super::Input;
use super::chord::{Chord, Key};
use super::focus::{self, focused};
use crate::dom::tree::is_text_field;
use crate::dom::{self, matches, window_of};
use crate::js::Js;
use crate::watch::roots::select;

const BUTTON: &str = "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image])";
const SUBMIT: &str = "button:not([type=button], [type=reset]), input:is([type=submit], [type=image])";

thread_local! {
    /// A `WeakRef` to the field that has been typed in since the last Enter.
    static EDITED: RefCell<Js> = RefCell::default();
}

/// Returns false if a listener prevented the default.
fn fire(name: &str, key: &Key, held: &[Key]) -> Result<bool> {
    let holds = |modifier: &str| held.iter().any(|key| key.key == modifier).into();
    let char_code = if name == "keypress" { key.key.parse::<char>().map_or(13, u32::from) } else { 0 };
    let key_code = if char_code == 0 { key.key_code } else { char_code };
    let target = focused();
    let init = Js::object([
        ("view", window_of(&target).into()),
        ("key", key.key.as_str().into()),
        ("code", key.code.as_str().into()),
        ("keyCode", key_code.into()),
        ("which", key_code.into()),
        ("charCode", char_code.into()),
        ("shiftKey", holds("Shift")),
        ("ctrlKey", holds("Control")),
        ("altKey", holds("Alt")),
        ("metaKey", holds("Meta")),
    ]);
    super::dispatch(&target, "KeyboardEvent", name, &init)
}

/// `execCommand` is the one way to edit as the browser does: at the caret, within `maxlength`, with undo, and past
/// the `value` setter by which React tells its own writes from the user's.
fn edit(input_type: &str, command: &str, text: Option<&str>) -> Result<()> {
    let field = focused();
    if !is_text_field(&field) || field.get("readOnly").is_truthy() {
        return Ok(());
    }
    let init = Js::object([("inputType", input_type.into()), ("data", text.into())]);
    if super::dispatch(&field, "InputEvent", "beforeinput", &init)? {
        EDITED.set(Js::global().get("WeakRef").construct((&field,))?);
        field.get("ownerDocument").call("execCommand", (command, false, text.unwrap_or_default()))?;
    }
    Ok(())
}

fn enter(target: &Js) -> Result<()> {
    if matches(target, BUTTON) || matches(target, "a[href]") {
        target.call("click", ()).map(drop)
    } else if matches(target, "input") {
        if EDITED.take().call_if_present("deref", ())? == *target {
            super::announce(target, "change")?;
        }
        submit(&target.get("form"))
    } else if matches(target, "textarea") {
        edit("insertLineBreak", "insertLineBreak", None)
    } else {
        edit("insertParagraph", "insertParagraph", None)
    }
}

/// HTML's implicit submission: by the form's first submit button, or without one if it has a single field.
fn submit(form: &Js) -> Result<()> {
    let root = form.call_if_present("getRootNode", ())?;
    let own = |selector| select(&root, selector).filter(|control| control.get("form") == *form);
    match own(SUBMIT).next() {
        Some(button) => button.call("click", ()).map(drop),
        None if own("input").filter(is_text_field).count() == 1 => form.call("requestSubmit", ()).map(drop),
        None => Ok(()),
    }
}

fn move_caret(target: &Js, chord: &Chord, direction: &str, step: &str) -> Result<()> {
    if is_text_field(target) {
        let how = if chord.holds("Shift") { "extend" } else { "move" };
        window_of(target).call("getSelection", ())?.call("modify", (how, direction, step))?;
    }
    Ok(())
}

fn escape(target: &Js) -> Result<()> {
    let Some(dialog) = dom::ancestors(target).find(|element| matches(element, "dialog:modal")) else {
        return Ok(());
    };
    let cancel =
        window_of(&dialog).get("Event").construct(("cancel", Js::object([("cancelable", true.into())])))?;
    if dialog.call("dispatchEvent", (cancel,))?.is_truthy() {
        dialog.call("close", ())?;
    }
    Ok(())
}

fn follow_key_down(chord: &Chord) -> Result<()> {
    let target = focused();
    let is_command = chord.holds("Control") || chord.holds("Meta");
    match chord.key.key.as_str() {
        "a" if is_command => target.get("ownerDocument").call("execCommand", ("selectAll",)).map(drop),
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
        let is_toggle =
            matches(&pressed, BUTTON) || matches(&pressed, "input:is([type=checkbox], [type=radio])");
        let is_space = has_default && chord.character() == Some(' ');
        if fire("keyup", &chord.key, &held)? && is_space && is_toggle && focused() == pressed {
            pressed.call("click", ())?;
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
            None => edit("insertText", "insertText", Some(text)),
        }
    }
}

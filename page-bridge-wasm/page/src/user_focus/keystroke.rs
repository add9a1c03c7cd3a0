//! What a real key, or text from an input method, asks for.

use vtable_tools::host::Service;

use crate::js::Js;

const MODIFIERS: [&str; 6] = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];

#[derive(PartialEq)]
pub enum Keystroke {
    Text(String),
    Backspace,
    /// An input method or a dead key has it, and the text comes later.
    Composing,
    Tab,
    /// Enter or Escape, which a dialog may hear wherever the focus is.
    Answer,
    /// A function key, or one with Control, Alt or Meta. It may be the browser's.
    Shortcut,
    Other,
}

impl Keystroke {
    /// Takes a `keydown` or a `beforeinput`. None for a modifier alone, and for the badge's shortcut.
    pub fn of(event: &Js) -> Option<Self> {
        let holds = |name| event.get(name).is_truthy();
        let Some(key) = event.get("key").string() else {
            return Some(match event.get("data").string() {
                _ if holds("isComposing") => Self::Composing,
                Some(text) => Self::Text(text),
                None => Self::Other,
            });
        };
        let is_alt_graph =
            event.call("getModifierState", ("AltGraph",)).is_ok_and(|is_held| is_held.is_truthy());
        let is_command = (holds("ctrlKey") || holds("metaKey") || holds("altKey")) && !is_alt_graph;
        Some(match key.as_str() {
            key if MODIFIERS.contains(&key) || holds("altKey") && holds("shiftKey") => return None,
            key if holds("isComposing") || matches!(key, "Process" | "Dead") => Self::Composing,
            "Enter" | "Escape" => Self::Answer,
            " " => Self::Text(key),
            key if is_command || key.len() > 1 && key.starts_with('F') => Self::Shortcut,
            "Tab" => Self::Tab,
            "Backspace" => Self::Backspace,
            single if single.chars().count() == 1 => Self::Text(key),
            _ => Self::Other,
        })
    }

    /// Whether it only changes text, and so is no reason for the focus to move.
    pub fn is_typing(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Backspace | Self::Composing)
    }
}

/// Whether a trusted event is one that the hosting browser makes for `service`.
pub fn is_made_by(service: &Service, event: &Js) -> bool {
    let (name, key) = (event.get("type").text(), event.get("key").string());
    match service {
        Service::Click { .. } | Service::Drag(..) => name == "pointerdown",
        Service::Press(keys) => {
            name != "pointerdown" && key.is_none_or(|key| keys.iter().any(|own| own.key == key))
        }
        Service::Insert(_) => name == "beforeinput",
        _ => false,
    }
}

//! Answers `alert`, `confirm` and `prompt` during an action. Left to the browser they would stop the page.

use std::rc::Weak;

use wasm_bindgen::JsValue;

use super::content::{Overlay, TEXT_CHARS, frame_name};
use super::hook::Hook;
use super::journal::Event;
use super::monitor::Monitor;
use super::overlay::Kind;
use crate::js::Js;

pub fn hook(window: &Js, monitor: &Weak<Monitor>) -> Vec<Hook> {
    let hook_one = |kind: Kind| {
        let (monitor, frame_window) = (monitor.clone(), window.clone());
        Hook::new(window, kind.as_str(), move |call| {
            let Some(monitor) = monitor.upgrade() else { return call.proceed() };
            let argument =
                |index: u32| call.args.at(index).present().map(|text| text.text()).unwrap_or_default();
            let accepted = monitor.accepts_dialogs();
            let overlay = Overlay {
                accepted: (kind != Kind::Alert).then_some(accepted),
                frame: frame_name(&frame_window.get("document.documentElement")),
                ..Overlay::new(kind, monitor.passwords().tidy(&argument(0), TEXT_CHARS))
            };
            monitor.journal.add(Event::Overlay { overlay });
            Ok(match kind {
                Kind::Confirm => accepted.into(),
                Kind::Prompt if accepted => argument(1).into(),
                Kind::Prompt => JsValue::NULL,
                _ => JsValue::UNDEFINED,
            })
        })
    };
    [Kind::Alert, Kind::Confirm, Kind::Prompt].into_iter().filter_map(hook_one).collect()
}

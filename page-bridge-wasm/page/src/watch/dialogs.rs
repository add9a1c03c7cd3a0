//! Answers `alert`, `confirm` and `prompt` during an action or a write. Left to the browser they would stop the page.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use bridge_engine::reply::Json;
use vtable_tools::Result;
use wasm_bindgen::JsValue;
use web_sys::Window;

use super::content::{Overlay, TEXT_CHARS, name_of_window};
use super::event_log::Event;
use super::hook::Hook;
use super::monitor::Monitor;
use super::overlay::Kind;
use crate::consent::Consent;
use crate::js::Js;

/// How many different dialogs a write reports.
const REPORTED: usize = 5;

/// Whether to accept a dialog, or `None` to leave it to the user.
type Policy = Rc<dyn Fn(&Monitor) -> Option<bool>>;
/// Whether a dialog that has been answered should go into the event log.
type Listener = Rc<dyn Fn(&Overlay) -> bool>;

pub fn hook_for_actions(window: &Window, monitor: &Weak<Monitor>) -> Vec<Hook> {
    hook(window, monitor, Rc::new(|monitor| Some(monitor.accepts_dialogs())), Rc::new(|_| true))
}

fn hook(window: &Window, monitor: &Weak<Monitor>, policy: Policy, listener: Listener) -> Vec<Hook> {
    let hook_one = |kind: Kind| {
        let (monitor, frame_window) = (monitor.clone(), window.clone());
        let (policy, listener) = (policy.clone(), listener.clone());
        Hook::new(&Js::of(window), kind.as_str(), move |call| {
            let Some(monitor) = monitor.upgrade() else { return call.proceed() };
            let Some(accepted) = policy(&monitor) else { return call.proceed() };
            let argument =
                |index: u32| call.args.at(index).present().map(|text| text.text()).unwrap_or_default();
            let overlay = Overlay {
                accepted: (kind != Kind::Alert).then_some(accepted),
                frame: name_of_window(&frame_window),
                ..Overlay::new(kind, monitor.passwords().redact(&argument(0), TEXT_CHARS))
            };
            if listener(&overlay) {
                monitor.event_log.add(Event::Overlay { overlay });
            }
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

/// The dialogs that the app's validators and listeners raise in answer to a write, often the same for each cell.
pub struct Dialogs {
    raised: Rc<RefCell<Vec<Overlay>>>,
    _hooks: Vec<Hook>,
}

impl Dialogs {
    pub(super) fn answer(monitor: &Rc<Monitor>, accepts: bool, consent: Rc<Consent>) -> Self {
        // A user who is being asked for approval is at the keyboard, and may be raising dialogs of their own.

        let policy: Policy = Rc::new(move |_| consent.questions().is_empty().then_some(accepts));
        let raised = Rc::<RefCell<Vec<Overlay>>>::default();
        let noted = raised.clone();
        let listener: Listener = Rc::new(move |overlay| {
            let mut noted = noted.borrow_mut();
            let is_news = noted.len() < REPORTED && !noted.contains(overlay);
            noted.extend(is_news.then(|| overlay.clone()));
            is_news
        });
        let (windows, monitor) = (monitor.windows(), Rc::downgrade(monitor));
        let hooks =
            windows.iter().flat_map(|window| hook(window, &monitor, policy.clone(), listener.clone()));
        Self { _hooks: hooks.collect(), raised }
    }

    /// Adds as many of them to a result as it has room for, or the last to a refusal, whose cause it likely tells.
    pub fn report(self, outcome: Result<Json>, max_bytes: usize) -> Result<Json> {
        let raised = self.raised.take();
        let Some(Overlay { kind, text, accepted, .. }) = raised.last() else { return outcome };
        let answer = if *accepted == Some(false) { ", which was dismissed" } else { "" };
        let result = outcome.map_err(|error| {
            let message = format!("{} The app raised {}(\"{text}\"){answer}.", error.message, kind.as_str());
            error.reworded(message)
        })?;
        Ok(result.with_list("overlays", &raised, max_bytes))
    }
}

//! Keeps the keyboard the user's. A call waits for a pause in their typing, only borrows the focus, and until they
//! next choose where it goes, keeps their keys from whatever it has focused or opened.

mod hint;
mod keystroke;
mod place;
mod routing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use vtable_tools::host::Service;
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use crate::call::CallContext;
use crate::dom::tree::is_text_field;
use crate::dom::{WeakElement, document, is_on_page, is_read_only, matches, wait};
use crate::input::{focus, type_at_caret};
use crate::js;
use crate::watch::event_log::Cursor;
use crate::watch::{Monitor, Watch};
use place::Place;
pub(crate) use routing::listen;

/// A gap between keys that counts as a pause in typing.
const PAUSE_MS: f64 = 1000.0;
const LONGEST_WAIT_MS: f64 = 3000.0;

#[derive(Clone, Copy, PartialEq)]
enum Device {
    Keyboard,
    Pointer,
}

#[derive(Default)]
struct State {
    last_key_at: Cell<Option<f64>>,
    composing_in: RefCell<WeakElement>,
    /// How the user put the focus where it is, if they did.
    chosen_by: Cell<Option<Device>>,
    /// Where the user's keys belong while the focus is borrowed.
    home: RefCell<Option<Place>>,
    /// While it is borrowed: the event log's cursor at the start. Overlays after that are the agent's.
    borrowed_since: Cell<Option<Cursor>>,
    /// What had the focus then.
    first_focus: RefCell<WeakElement>,
    /// What had it when the last call ended.
    last_focus: RefCell<WeakElement>,
    /// Where the agent last put the focus.
    agents_focus: RefCell<WeakElement>,
    /// What the user has typed for `home` while it could not have the focus.
    held_text: RefCell<String>,
    was_last_key_held: Cell<bool>,
    /// The user has tabbed in what the agent opened, and has typed no stray text since.
    is_navigating: Cell<bool>,
    /// The calls in progress, and those of them that are sending input.
    calls: Cell<u32>,
    actions: Cell<u32>,
    last_call_ended_at: Cell<f64>,
    /// What the hosting browser is doing for the agent. Its events are trusted, as the user's are.
    own_input: RefCell<Option<Service>>,
}

fn state() -> Rc<State> {
    thread_local!(static STATE: Rc<State> = Rc::default());
    STATE.with(Rc::clone)
}

fn remember_focus() -> WeakElement {
    focus::focused().as_ref().map(WeakElement::new).unwrap_or_default()
}

fn takes_text(element: &Element) -> bool {
    is_text_field(element) && !is_read_only(element)
}

impl State {
    fn has_typed_within(&self, milliseconds: f64) -> bool {
        self.last_key_at.get().is_some_and(|at| js::now() - at < milliseconds)
    }

    /// A field that is removed ends its composition without an event.
    fn is_composing(&self) -> bool {
        let field = self.composing_in.borrow().get();
        field.is_some_and(|field| focus::has_focus(&field))
    }

    fn is_typing(&self) -> bool {
        self.has_typed_within(PAUSE_MS) || self.is_composing()
    }

    fn home(&self) -> Option<Place> {
        self.home.borrow().clone().filter(|home| home.element().is_some())
    }

    /// Whether the focus is in a place that the user's keys belong to.
    fn is_users_place(&self) -> bool {
        focus::focused().is_some_and(|focused| match self.chosen_by.get() {
            Some(Device::Keyboard) => !matches(&focused, "body"),
            Some(Device::Pointer) => takes_text(&focused),
            None => self.home().is_some_and(|home| home.has_focus()),
        })
    }

    fn borrow_focus(&self, monitor: &Monitor) {
        // Taken anew each time, since the caret may have moved.
        if let Some(element) = focus::focused().filter(|_| self.is_users_place()) {
            self.home.replace(Some(Place::of(&element)));
        }
        let chosen_by = self.chosen_by.take();
        self.is_navigating.set(false);
        if self.borrowed_since.get().is_none() || chosen_by.is_some() {
            monitor.scan_overlays();
            self.borrowed_since.set(Some(monitor.event_log.latest()));
            self.first_focus.replace(remember_focus());
        }
    }

    /// Returns whether the user's place has the focus now.
    fn return_focus(&self) -> bool {
        let (Some(home), before) = (self.home(), focus::focused()) else { return false };
        let was_away = !home.has_focus();
        if !home.focus() {
            return false;
        }
        if let Some(before) = before.filter(|_| was_away) {
            self.agents_focus.replace(WeakElement::new(&before));
        }
        let text = self.held_text.take();
        if !text.is_empty() {
            type_at_caret(&text).ok();
        }
        true
    }

    /// The same, unless that would close a list or a cell's editor, or leave a dialog without the focus. Returns
    /// whether the focus has moved.
    fn return_focus_if_free(&self, monitor: &Monitor) -> bool {
        let Some(home) = self.home() else { return false };
        let was_away = !home.has_focus();
        let is_needed = || {
            monitor.scan_overlays();
            self.borrowed_since.get().is_some_and(|since| !monitor.opened_since(since).is_empty())
                || home.element().and_then(|home| monitor.grids.is_in_open_editor(&home)) == Some(false)
        };
        let must_stay = was_away && self.held_text.borrow().is_empty() && is_needed();
        !must_stay && self.return_focus() && was_away
    }
}

fn busy() -> Error {
    Code::Busy.error(
        "The user is typing, and this could take their focus. Nothing was changed; try again in a moment.",
    )
}

/// What a call may do to the focus.
#[derive(Clone, Copy, PartialEq)]
pub enum Disturbance {
    /// It clicks or types, or runs a tool of the page's. It waits for a pause in typing.
    Likely,
    /// Only the app's answer to it may move the focus. It waits only for a composition, which that would cut short.
    Possible,
}

/// Held for a call that may change the page.
pub struct BorrowedFocus {
    monitor: Rc<Monitor>,
    is_action: bool,
}

impl BorrowedFocus {
    pub async fn for_call(watch: &Watch, call: &CallContext, disturbance: Disturbance) -> Result<Self> {
        let state = state();
        let is_in_use =
            || if disturbance == Disturbance::Likely { state.is_typing() } else { state.is_composing() };
        if is_in_use() {
            let pause = wait::until(LONGEST_WAIT_MS, || (!is_in_use()).then_some(()));
            call.wait(async { pause.await.ok_or_else(busy) }).await?;
        }
        Self::new(watch, false)
    }

    /// For the input itself. It does not wait again, since the target would have to be found anew.
    pub(crate) fn for_action(watch: &Watch) -> Result<Self> {
        let state = state();
        if state.is_typing() {
            return Err(busy());
        }
        let borrowed = Self::new(watch, true)?;
        if state.home().and_then(|home| watch.grids.is_in_open_editor(&home.element()?)) == Some(true) {
            return Err(Code::Busy.error(
                "The user is typing in a cell, and this would end their edit. Nothing was changed; try again when they are done.",
            ));
        }
        Ok(borrowed)
    }

    fn new(watch: &Watch, is_action: bool) -> Result<Self> {
        let (monitor, state) = (watch.monitor()?, state());
        state.borrow_focus(&monitor);
        state.calls.update(|calls| calls + 1);
        state.actions.update(|actions| actions + u32::from(is_action));
        Ok(Self { monitor, is_action })
    }

    /// Gives the focus back now, where it can be. Returns whether it has moved.
    pub(crate) fn give_back(&self) -> bool {
        state().return_focus_if_free(&self.monitor)
    }
}

impl Drop for BorrowedFocus {
    fn drop(&mut self) {
        let state = state();
        state.calls.update(|calls| calls.saturating_sub(1));
        state.actions.update(|actions| actions.saturating_sub(self.is_action.into()));
        state.last_call_ended_at.set(js::now());
        if self.is_action && !state.is_users_place() {
            note_agents_focus();
        }
        if state.actions.get() == 0 {
            self.give_back();
        }
        state.last_focus.replace(remember_focus());
    }
}

/// For input by which the agent means to have the focus where it now is, even if that is the user's place too.
pub(crate) fn note_agents_focus() {
    state().agents_focus.replace(remember_focus());
}

/// Where the agent's keys go while the user has the focus: where it last put that, or else the body, to spare their text.
pub fn agents_focus() -> Option<Element> {
    let (state, focused) = (state(), focus::focused()?);
    let own = state.agents_focus.borrow().get().filter(is_on_page);
    let body = || Some(document().body().filter(|_| takes_text(&focused))?.into());
    own.or_else(body).filter(|_| state.is_users_place())
}

/// Marks the trusted events of a service as the agent's, until it is dropped.
pub(crate) struct OwnInput;

impl OwnInput {
    pub fn new(service: &Service) -> Self {
        state().own_input.replace(Some(service.clone()));
        Self
    }
}

impl Drop for OwnInput {
    fn drop(&mut self) {
        state().own_input.take();
    }
}

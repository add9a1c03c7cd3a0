//! Hears the user's keys before the app does, and decides where each one goes.

use std::rc::Weak;

use web_sys::{Element, Event, Window};

use super::keystroke::{Keystroke, is_made_by};
use super::place::Place;
use super::{Device, PAUSE_MS, State, hint, remember_focus, state, takes_text};
use crate::dom::tree::is_within;
use crate::dom::{as_element, is_badge, matches};
use crate::input::focus;
use crate::js::{self, Js, Listener};
use crate::watch::Monitor;
use crate::watch::overlay::Kind;

/// For this long after a key, more text is taken to be for the same field, even with a dialog in sight.
const SAME_TEXT_MS: f64 = 10_000.0;
/// For this long after a call, what opens while the user only types is still put down to it.
const LATE_ANSWER_MS: f64 = 30_000.0;
const EVENTS: [&str; 6] =
    ["keydown", "keyup", "beforeinput", "compositionstart", "compositionend", "pointerdown"];

pub fn listen(window: &Window, monitor: &Weak<Monitor>) -> Vec<Listener> {
    let listen = |name| {
        let monitor = monitor.clone();
        let hear = move |event: Event| {
            if let Some(monitor) = monitor.upgrade() {
                state().hear(name, &event, &monitor);
            }
        };
        Listener::capturing(window, name, hear).ok()
    };
    EVENTS.into_iter().filter_map(listen).collect()
}

enum Route {
    /// To what has the focus.
    Pass,
    /// To what the agent opened, in which the user moves on purpose.
    Navigate,
    /// To the user's place, which has just got the focus back.
    Returned,
    /// To the user's place, once that can have the focus.
    Later,
    Nowhere,
}

impl State {
    fn hear(&self, name: &str, event: &Event, monitor: &Monitor) {
        let details = Js::of(event);
        if name == "compositionend" && self.composing_in.take().get().is_some() {
            self.last_key_at.set(Some(js::now()));
        }
        let is_own = self.own_input.borrow().as_ref().is_some_and(|service| is_made_by(service, &details));
        if !event.is_trusted() || is_own || as_element(event.target()).is_some_and(|target| is_badge(&target))
        {
            return;
        }
        match name {
            "pointerdown" => self.choose(Device::Pointer),
            "compositionstart" => drop(self.composing_in.replace(remember_focus())),
            // A button is pressed when Space comes up.
            "keyup" if self.was_last_key_held.get() => swallow(event),
            "keydown" | "beforeinput" => {
                if let Some(keystroke) = Keystroke::of(&details) {
                    self.deliver(&keystroke, event, monitor);
                    // Or pressing Tab again and again would never make the pause that lets it through.
                    if keystroke != Keystroke::Tab || !self.was_last_key_held.get() {
                        self.last_key_at.set(Some(js::now()));
                    }
                }
            }
            _ => {}
        }
    }

    /// The focus is from now on where the user has put it.
    fn choose(&self, device: Device) {
        self.chosen_by.set(Some(device));
        self.home.take();
        self.held_text.take();
        self.is_navigating.set(false);
        self.was_last_key_held.set(false);
        if self.calls.get() == 0 {
            self.borrowed_since.take();
        }
    }

    fn deliver(&self, keystroke: &Keystroke, event: &Event, monitor: &Monitor) {
        let route = self.route(keystroke, monitor);
        self.was_last_key_held.set(matches!(route, Route::Later | Route::Nowhere));
        self.is_navigating.set(matches!(route, Route::Navigate));
        match (&route, keystroke) {
            (Route::Navigate, _) => return,
            (Route::Pass, _) => return self.note_passed(keystroke),
            (Route::Returned | Route::Later, Keystroke::Text(text)) => {
                self.held_text.borrow_mut().push_str(text)
            }
            (Route::Later, Keystroke::Backspace) => drop(self.held_text.borrow_mut().pop()),
            // Only the listeners of the wrong element miss it. What the browser does for it follows the focus.
            (Route::Returned, _) | (_, Keystroke::Shortcut) => return event.stop_immediate_propagation(),
            _ => {}
        }
        swallow(event);
        match route {
            // The browser drops a character when its key has moved the focus to another frame.
            Route::Returned => drop(self.return_focus()),
            _ if self.actions.get() == 0 => hint::show(),
            _ => {}
        }
    }

    fn note_passed(&self, keystroke: &Keystroke) {
        let is_recent = self.calls.get() > 0 || js::now() - self.last_call_ended_at.get() < LATE_ANSWER_MS;
        let is_borrowed = is_recent && self.borrowed_since.get().is_some();
        let focused = focus::focused().filter(|focused| is_borrowed && !matches(focused, "body"));
        match focused {
            // Only a call's input or the app's answer to it could now move the focus.
            Some(field) if keystroke.is_typing() && takes_text(&field) => {
                self.chosen_by.take();
                self.home.replace(Some(Place::of(&field)));
            }
            _ => self.choose(Device::Keyboard),
        }
    }

    fn route(&self, keystroke: &Keystroke, monitor: &Monitor) -> Route {
        let (Some(since), Some(focused)) = (self.borrowed_since.get(), focus::focused()) else {
            return Route::Pass;
        };
        monitor.scan_overlays();
        let opened = monitor.opened_since(since);
        let has_dialog = opened.iter().any(|overlay| overlay.kind != Kind::Dropdown);
        let is_in_overlay = opened.iter().any(|overlay| is_within(&focused, &overlay.element));
        let (home, is_acting) = (self.home(), self.actions.get() > 0);
        let is_home = home.as_ref().is_some_and(Place::has_focus);
        let is_for_home = home.is_some() && keystroke.is_typing();
        let is_on_purpose = match keystroke {
            Keystroke::Tab if !self.has_typed_within(PAUSE_MS) => true,
            // Letters on a button show that the Tab was meant for the next field of a form.
            Keystroke::Text(text) if text != " " && !takes_text(&focused) => false,
            _ => self.is_navigating.get(),
        };
        if is_on_purpose && !opened.is_empty() && !is_acting {
            Route::Navigate
        } else if is_home || self.chosen_by.get().is_some() && !is_in_overlay {
            match keystroke {
                Keystroke::Answer | Keystroke::Tab if has_dialog => Route::Nowhere,
                _ => Route::Pass,
            }
        } else if is_acting {
            // With the focus back, the rest of the agent's input would go into the user's text.
            if is_for_home { Route::Later } else { Route::Nowhere }
        } else if has_dialog {
            match is_for_home && self.has_typed_within(SAME_TEXT_MS) {
                true if self.return_focus() => Route::Returned,
                true => Route::Later,
                false => Route::Nowhere,
            }
        } else if self.is_users_doing(&focused) && !is_in_overlay {
            Route::Pass
        } else if self.return_focus() {
            Route::Returned
        } else if is_in_overlay || self.would_press(keystroke, &focused) {
            Route::Nowhere
        } else {
            Route::Pass
        }
    }

    /// A screen reader or a password manager moves the focus to a field with no key and no press.
    fn is_users_doing(&self, focused: &Element) -> bool {
        let left = self.last_focus.borrow().get();
        self.calls.get() == 0 && left.as_ref() != Some(focused) && takes_text(focused)
    }

    /// Whether the key would work a control that has the focus only because the agent pressed it.
    fn would_press(&self, keystroke: &Keystroke, focused: &Element) -> bool {
        let first = self.first_focus.borrow().get();
        matches!(keystroke, Keystroke::Text(_) | Keystroke::Answer)
            && first.as_ref() != Some(focused)
            && matches(
                focused,
                "button, a, summary, select, input, [role=button], [role=checkbox], [role=switch]",
            )
            && !takes_text(focused)
    }
}

fn swallow(event: &Event) {
    event.prevent_default();
    event.stop_immediate_propagation();
}

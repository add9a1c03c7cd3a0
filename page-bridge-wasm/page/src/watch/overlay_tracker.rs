//! Compares each scan of the open overlays with the last, and logs the changes.

use std::cell::RefCell;

use web_sys::{Element, Node};

use super::content::Overlay;
use super::event_log::{Cursor, Event};
use super::monitor::Monitor;
use super::overlay::{Kind, OpenOverlay, open_in};
use super::privacy::Passwords;
use crate::js;

/// For this long outside an action, what an overlay gains still counts as its opening.
const OPENING_MS: f64 = 1000.0;
/// Numbers that change this often are a countdown or a progress figure.
const TICK_MS: f64 = 1500.0;

struct TrackedOverlay {
    element: Element,
    /// A library that reuses a container replaces its content, perhaps with the same.
    content: Option<Node>,
    overlay: Overlay,
    cursor: Cursor,
    shown_at: f64,
    text_changed_at: Option<f64>,
}

#[derive(Default)]
pub struct OverlayTracker(RefCell<Vec<TrackedOverlay>>);

impl OverlayTracker {
    pub fn any_open(&self) -> bool {
        !self.0.borrow().is_empty()
    }

    pub fn opened_since(&self, cursor: Cursor) -> Vec<OpenOverlay> {
        let tracked = self.0.borrow();
        let opened = tracked.iter().filter(|own| own.cursor > cursor && !own.overlay.kind.is_transient());
        opened.map(|own| OpenOverlay { element: own.element.clone(), kind: own.overlay.kind }).collect()
    }

    /// `action_began` is the event log's cursor at the start of the action in progress.
    pub fn update(&self, monitor: &Monitor, action_began: Option<Cursor>) {
        let (roots, profile, event_log) = (&monitor.roots(), &monitor.profiles.current(), &monitor.event_log);
        let (mut before, now) = (self.0.take(), js::now());
        let passwords = Passwords::in_roots(roots, profile);
        let mut seen = Vec::new();
        for open in open_in(roots, profile, &*monitor.grids) {
            let overlay = Overlay::read(&open, profile, &passwords);
            // An empty live region is only the place where a message will appear.
            if overlay.kind.is_transient() && overlay.text.is_empty() {
                continue;
            }
            let known = before.extract_if(.., |known| known.element == open.element).next();
            let content = open.element.first_child();
            let mut next = TrackedOverlay {
                element: open.element,
                content,
                overlay,
                cursor: 0,
                shown_at: now,
                text_changed_at: None,
            };
            if let Some(known) = known {
                let is_opening =
                    action_began.map_or(now - known.shown_at < OPENING_MS, |began| known.cursor > began);
                next.text_changed_at =
                    if next.overlay.text == known.overlay.text { known.text_changed_at } else { Some(now) };
                if next.continues(&known, is_opening, now) {
                    if is_opening {
                        event_log.amend(known.cursor, |overlay| overlay.clone_from(&next.overlay));
                    }
                    seen.push(TrackedOverlay { cursor: known.cursor, shown_at: known.shown_at, ..next });
                    continue;
                }
                before.push(known);
            }
            next.cursor = event_log.add(Event::Overlay { overlay: next.overlay.clone() });
            seen.push(next);
        }
        before.iter().for_each(|closed| event_log.amend(closed.cursor, |overlay| overlay.gone = true));
        self.0.replace(seen);
    }
}

impl TrackedOverlay {
    /// Whether this is still the same showing, rather than a new one in the same element.
    fn continues(&self, known: &Self, is_opening: bool, now: f64) -> bool {
        let (new, old) = (&self.overlay, &known.overlay);
        let is_refilled = self.content != known.content;
        match new.kind {
            kind if kind.is_transient() && new.text == old.text => !is_refilled,
            kind if kind.is_transient() => {
                let words = |text: &str| text.replace(|char: char| char.is_ascii_digit(), "");
                words(&new.text) == words(&old.text)
                    && known.text_changed_at.is_some_and(|at| now - at < TICK_MS)
            }
            Kind::Dropdown => is_opening || !is_refilled,
            _ => is_opening || new.title == old.title,
        }
    }
}

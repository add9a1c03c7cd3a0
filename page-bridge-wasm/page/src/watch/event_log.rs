//! The latest events of each kind, in one order.

use std::cell::RefCell;
use std::collections::VecDeque;

use serde::Serialize;
use vtable_tools::catalog::watch::EventKind;
use vtable_tools::host::{Level, RequestEnding};
use vtable_tools::limits::EVENTS_PER_CLASS;

use super::content::Overlay;
use crate::js;
use crate::recovery::persistent::{self, Counter};

/// Counts events from 1.
pub type Cursor = usize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    Overlay { overlay: Overlay },
    Console(Logged),
    Network(Requested),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Logged {
    pub level: Level,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Requested {
    pub method: String,
    pub url: String,
    #[serde(flatten)]
    pub ending: RequestEnding,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

/// Events that share a ring.
#[derive(Clone, Copy, PartialEq)]
pub struct Class {
    pub kind: EventKind,
    /// For an overlay or a request, `Error` if it failed and else `Log`.
    level: Level,
}

impl Class {
    pub fn is_failure(self) -> bool {
        matches!(self.level, Level::Error | Level::Uncaught)
    }
}

impl Event {
    fn class(&self) -> Class {
        let (kind, level) = match self {
            Self::Overlay { .. } => (EventKind::Overlay, Level::Log),
            Self::Console(logged) => (EventKind::Console, logged.level),
            Self::Network(request) if request.ending.is_failure() => (EventKind::Network, Level::Error),
            Self::Network(_) => (EventKind::Network, Level::Log),
        };
        Class { kind, level }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub cursor: Cursor,
    /// By the page's clock.
    pub at: f64,
    pub event: Event,
}

struct Ring {
    class: Class,
    entries: VecDeque<Entry>,
    last_dropped: Cursor,
}

#[derive(Default)]
pub struct EventLog(RefCell<Vec<Ring>>);

// It outlives a event log, so that a cursor stays good when the page detaches and attaches again.
thread_local!(static CURSORS: Counter = Counter::default());

/// The events so far went with an instance that trapped.
pub fn note_events_lost() {
    persistent::set("lastLostEvent", EventLog::default().latest());
}

impl EventLog {
    pub fn latest(&self) -> Cursor {
        CURSORS.with(|cursors| cursors.last("events"))
    }

    pub fn add(&self, event: Event) -> Cursor {
        self.add_at(js::now(), event)
    }

    pub fn add_at(&self, at: f64, event: Event) -> Cursor {
        let cursor = CURSORS.with(|cursors| cursors.next("events"));
        let (class, mut rings) = (event.class(), self.0.borrow_mut());
        let entry = Entry { cursor, at, event };
        match rings.iter_mut().find(|ring| ring.class == class) {
            Some(ring) => {
                ring.entries.push_back(entry);
                if ring.entries.len() > EVENTS_PER_CLASS {
                    ring.last_dropped = ring.entries.pop_front().map_or(0, |entry| entry.cursor);
                }
            }
            None => rings.push(Ring { class, entries: [entry].into(), last_dropped: 0 }),
        }
        cursor
    }

    pub fn amend(&self, cursor: Cursor, change: impl FnOnce(&mut Overlay)) {
        let mut rings = self.0.borrow_mut();
        let mut entries = rings.iter_mut().flat_map(|ring| &mut ring.entries);
        if let Some(Entry { event: Event::Overlay { overlay }, .. }) =
            entries.find(|entry| entry.cursor == cursor)
        {
            change(overlay);
        }
    }

    /// In the order of their cursors.
    pub fn since(&self, cursor: Cursor, is_wanted: impl Fn(Class) -> bool) -> Vec<Entry> {
        let rings = self.0.borrow();
        let entries = rings.iter().filter(|ring| is_wanted(ring.class)).flat_map(|ring| &ring.entries);
        let mut entries: Vec<_> = entries.filter(|entry| entry.cursor > cursor).cloned().collect();
        entries.sort_by_key(|entry| entry.cursor);
        entries
    }

    pub fn has_dropped_since(&self, cursor: Cursor, is_wanted: impl Fn(Class) -> bool) -> bool {
        persistent::get("lastLostEvent").index().is_some_and(|lost| lost > cursor)
            || self.0.borrow().iter().any(|ring| is_wanted(ring.class) && ring.last_dropped > cursor)
    }

    pub fn overlays_since(&self, cursor: Cursor) -> Vec<Overlay> {
        let overlay = |entry: Entry| match entry.event {
            Event::Overlay { overlay } => Some(overlay),
            _ => None,
        };
        self.since(cursor, |class| class.kind == EventKind::Overlay).into_iter().filter_map(overlay).collect()
    }
}

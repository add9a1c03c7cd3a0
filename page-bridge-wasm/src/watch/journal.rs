//! The latest events of each kind, in one order.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use serde::Serialize;
use vtable_tools::catalog::watch::EventKind;

use super::content::Overlay;
use crate::js;

/// Each kind has its own room, so that a flood of warnings can't push out a toast.
const EVENTS_PER_KIND: usize = 200;

/// Counts events from 1.
pub type Cursor = usize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    Overlay { overlay: Overlay },
    Console(Logged),
    Network(FailedRequest),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warning,
    Error,
    Uncaught,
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
pub struct FailedRequest {
    pub method: String,
    pub url: String,
    #[serde(flatten)]
    pub failure: Failure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Failure {
    Status(usize),
    Error(&'static str),
}

impl Event {
    fn kind(&self) -> EventKind {
        match self {
            Self::Overlay { .. } => EventKind::Overlay,
            Self::Console(_) => EventKind::Console,
            Self::Network(_) => EventKind::Network,
        }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub cursor: Cursor,
    /// By the page's clock.
    pub at: f64,
    pub event: Event,
}

#[derive(Default)]
struct Ring {
    entries: VecDeque<Entry>,
    last_dropped: Cursor,
}

#[derive(Default)]
pub struct Journal {
    overlays: RefCell<Ring>,
    console: RefCell<Ring>,
    network: RefCell<Ring>,
}

// It outlives a journal, so that a cursor stays good when the page detaches and attaches again.
thread_local!(static LATEST: Cell<Cursor> = const { Cell::new(0) });

impl Journal {
    pub fn latest(&self) -> Cursor {
        LATEST.get()
    }

    pub fn add(&self, event: Event) -> Cursor {
        let (cursor, at) = (LATEST.get().saturating_add(1), js::now());
        LATEST.set(cursor);
        let mut ring = self.ring(event.kind()).borrow_mut();
        ring.entries.push_back(Entry { cursor, at, event });
        if ring.entries.len() > EVENTS_PER_KIND {
            ring.last_dropped = ring.entries.pop_front().map_or(0, |entry| entry.cursor);
        }
        cursor
    }

    pub fn amend(&self, cursor: Cursor, change: impl FnOnce(&mut Overlay)) {
        let mut ring = self.overlays.borrow_mut();
        if let Some(Entry { event: Event::Overlay { overlay }, .. }) =
            ring.entries.iter_mut().rfind(|entry| entry.cursor == cursor)
        {
            change(overlay);
        }
    }

    pub fn since(&self, kind: EventKind, cursor: Cursor) -> Vec<Entry> {
        self.ring(kind).borrow().entries.iter().filter(|entry| entry.cursor > cursor).cloned().collect()
    }

    pub fn has_dropped_since(&self, kind: EventKind, cursor: Cursor) -> bool {
        self.ring(kind).borrow().last_dropped > cursor
    }

    pub fn overlays_since(&self, cursor: Cursor) -> Vec<Overlay> {
        let overlay = |entry: Entry| match entry.event {
            Event::Overlay { overlay } => Some(overlay),
            _ => None,
        };
        self.since(EventKind::Overlay, cursor).into_iter().filter_map(overlay).collect()
    }

    fn ring(&self, kind: EventKind) -> &RefCell<Ring> {
        match kind {
            EventKind::Overlay => &self.overlays,
            EventKind::Console => &self.console,
            EventKind::Network => &self.network,
        }
    }
}

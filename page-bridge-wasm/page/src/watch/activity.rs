//! Tells the page's answer to an action from what the page would be doing anyway. A clock, a spinner or a poll
//! is recognised because it repeats, and from then on is ignored.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use js_sys::Map;
use web_sys::Node;

use super::event_log::Cursor;
use crate::js;

/// How many times one node may change before it counts as a clock.
const CHANGES_PER_NODE: f64 = 3.0;
/// How many times in a row the same request or timer is waited for.
const ROUNDS_PER_WORK: u32 = 2;
/// Work that starts this close together is one round.
const ROUND_MS: f64 = 10.0;

/// Something that the page has started and will come back to: a request, a short timer, a frame's load.
pub struct Work {
    label: String,
    is_done: Cell<bool>,
}

impl Work {
    pub fn new(label: String) -> Rc<Self> {
        Rc::new(Self { label, is_done: Cell::new(false) })
    }

    pub fn end(&self) {
        self.is_done.set(true);
    }
}

/// What has gone on since one action began.
pub struct Activity {
    pub began: Cursor,
    pub accepts_dialogs: bool,
    has_changed: Cell<bool>,
    /// Repeats are counted only while the action waits, since its own input repeats too.
    is_settling: Cell<bool>,
    changes_by_node: Map,
    /// By label: the rounds so far, and when the last began.
    rounds: RefCell<HashMap<String, (u32, f64)>>,
    awaited: RefCell<Vec<Rc<Work>>>,
    /// Work that has already cost the action its whole wait once.
    overdue: RefCell<Vec<Rc<Work>>>,
}

impl Activity {
    pub fn new(began: Cursor, accepts_dialogs: bool) -> Self {
        let (has_changed, is_settling, changes_by_node, rounds, awaited, overdue) = Default::default();
        Self { began, accepts_dialogs, has_changed, is_settling, changes_by_node, rounds, awaited, overdue }
    }

    pub fn set_settling(&self, is_settling: bool) {
        self.is_settling.set(is_settling);
        self.changes_by_node.clear();
        self.rounds.borrow_mut().clear();
    }

    /// Takes the targets of one batch of mutations.
    pub fn nodes_changed(&self, nodes: &[Node]) {
        let count = |node: &Node| self.changes_by_node.get(node).as_f64().unwrap_or(0.0);
        let counts: Vec<_> = nodes.iter().map(count).collect();
        for (node, count) in nodes.iter().zip(counts) {
            self.changes_by_node.set(node, &(count + 1.0).into());
            self.has_changed.set(self.has_changed.get() || count < CHANGES_PER_NODE);
        }
    }

    pub fn work_began(&self, work: &Rc<Work>) {
        let now = js::now();
        if self.is_settling.get() {
            let mut rounds = self.rounds.borrow_mut();
            let (count, began) = rounds.entry(work.label.clone()).or_insert((1, now));
            if now - *began > ROUND_MS {
                (*count, *began) = (count.saturating_add(1), now);
            }
            if *count > ROUNDS_PER_WORK {
                return;
            }
        }
        self.awaited.borrow_mut().push(work.clone());
    }

    /// Whether anything has changed, or been under way, since the last time that this was asked.
    pub fn was_busy(&self) -> bool {
        let mut awaited = self.awaited.borrow_mut();
        let had_work = !awaited.is_empty();
        awaited.retain(|work| !work.is_done.get());
        self.has_changed.take() || had_work
    }

    pub fn stop_awaiting(&self) {
        self.overdue.borrow_mut().append(&mut self.awaited.borrow_mut());
    }

    /// Names some work that was given up on and is still under way.
    pub fn overdue(&self) -> Option<String> {
        self.overdue.borrow().iter().find(|work| !work.is_done.get()).map(|work| work.label.clone())
    }
}

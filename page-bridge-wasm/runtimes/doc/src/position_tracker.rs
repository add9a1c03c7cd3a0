//! Keeps positions current as the document changes, whoever changes it.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::adapter::{Transaction, Version};
use super::positions::{Anchor, Splice};

/// How many transactions may arrive out of order.
const MAX_EARLY: usize = 16;

pub struct Marker {
    pub anchor: Anchor,
    /// None while it is gone.
    pub pos: Cell<Option<usize>>,
}

#[derive(Default)]
pub struct PositionTracker {
    markers: RefCell<Vec<Weak<Marker>>>,
    /// What the markers are right for.
    version: RefCell<Version>,
    /// An app's listener may dispatch a transaction, which then arrives before the one that it answers.
    early: RefCell<Vec<Transaction>>,
    captured: RefCell<Option<Vec<Splice>>>,
}

impl PositionTracker {
    pub fn mark(&self, anchor: Anchor, pos: usize) -> Rc<Marker> {
        let marker = Rc::new(Marker { anchor, pos: Cell::new(Some(pos)) });
        self.markers.borrow_mut().push(Rc::downgrade(&marker));
        marker
    }

    pub fn markers(&self) -> Vec<Rc<Marker>> {
        let markers = &mut *self.markers.borrow_mut();
        markers.retain(|marker| marker.strong_count() > 0);
        markers.iter().filter_map(Weak::upgrade).collect()
    }

    /// `now` is the editor's document.
    pub fn follow(&self, transactions: Vec<Transaction>, now: &Version) {
        let mut early = self.early.take();
        early.extend(transactions);
        while let Some(index) = early.iter().position(|one| self.is_at(&one.before)) {
            let Transaction { after, splices, .. } = early.remove(index);
            for marker in self.markers() {
                marker.pos.set(marker.pos.get().and_then(|pos| marker.anchor.follow(pos, &splices)));
            }
            self.captured.borrow_mut().iter_mut().for_each(|all| all.extend(&splices));
            self.version.replace(after);
        }
        let most = if early.is_empty() || self.is_at(now) { 0 } else { MAX_EARLY };
        early.drain(..early.len().saturating_sub(most));
        self.early.replace(early);
    }

    fn is_at(&self, version: &Version) -> bool {
        let own = self.version.borrow().clone();
        own == *version
    }

    /// An app can swap the editor's state with no transaction, and then every position is lost. Returns whether all
    /// that led to `now` was seen.
    pub fn catch_up(&self, now: &Version) -> bool {
        let is_current = self.is_at(now);
        if !is_current {
            self.markers().iter().for_each(|marker| marker.pos.set(None));
        }
        self.version.replace(now.clone());
        self.early.take();
        is_current
    }

    /// Starts to collect all that is done to the document.
    pub fn start_capture(&self) {
        self.captured.replace(Some(Vec::new()));
    }

    pub fn end_capture(&self) -> Vec<Splice> {
        self.captured.take().unwrap_or_default()
    }
}

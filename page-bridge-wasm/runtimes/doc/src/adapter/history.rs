//! The editor's own undo stack, and what it tells of the user.

use bridge_page::js::Js;

use super::{Editor, Version, steps};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// How many steps the user can undo, and how many redo.
#[derive(Clone, Copy)]
pub struct Depths {
    pub done: usize,
    pub undone: usize,
}

/// A transaction that the editor is about to show.
pub struct Upcoming {
    pub(super) transaction: Js,
    pub(super) before: Js,
    pub(super) after: Js,
}

/// Tells a transaction from others.
#[derive(PartialEq)]
pub struct TransactionId(pub(super) Js);

impl Upcoming {
    pub fn id(&self) -> TransactionId {
        TransactionId(self.transaction.clone())
    }

    /// With what the editor's plugins add.
    pub fn version(&self) -> Version {
        Version(self.after.get("doc"))
    }

    pub fn changes_document(&self) -> bool {
        self.before.get("doc") != self.after.get("doc")
    }

    /// Without theirs.
    pub fn own_splices(&self) -> usize {
        steps::splices(&self.transaction).len()
    }

    /// Before it and after it. None in an editor that does without prosemirror-history, as one with Yjs does.
    pub fn depths(&self) -> Option<(Depths, Depths)> {
        let of = |state: &Js| {
            let done = state.get("history$.done.eventCount").index()?;
            Some(Depths { done, undone: state.get("history$.undone.eventCount").index()? })
        };
        of(&self.before).zip(of(&self.after))
    }

    pub fn direction(&self) -> Option<Direction> {
        let is_redo = self.meta("history$")?.get("redo").is_truthy();
        Some(if is_redo { Direction::Redo } else { Direction::Undo })
    }

    /// Whether the app's `setContent` loads another text. Some apps call it to echo what the user types.
    pub fn loads_content(&self) -> bool {
        self.meta("preventUpdate").is_some()
            && self.before.get("doc.textContent") != self.after.get("doc.textContent")
    }

    fn meta(&self, name: &str) -> Option<Js> {
        self.transaction.call("getMeta", (name,)).ok()?.present()
    }
}

impl Editor {
    /// When the user last pressed a key in it or changed it, as `Date.now()` has it.
    pub fn last_input(&self) -> f64 {
        let changed = self.0.get("state.history$.prevTime").number().filter(|_| self.has_focus());
        self.last_key().max(changed.unwrap_or(0.0))
    }

    fn last_key(&self) -> f64 {
        self.0.get("view.input.lastKeyCodeTime").number().unwrap_or(0.0)
    }

    /// Whether it may hold work of the user's, by what it remembers from before the bridge listened to it.
    pub fn seems_edited(&self) -> bool {
        let done = self.0.get("state.history$.done");
        match done.get("eventCount").index() {
            Some(0) => false,
            Some(_) => self.last_key() > 0.0 || !ends_in_a_load(&done.get("items"), self.version().size()),
            None => self.last_key() > 0.0,
        }
    }
}

/// Whether the last step of an undo stack replaced the whole document, which now has `size`.
fn ends_in_a_load(items: &Js, mut size: usize) -> bool {
    for item in (0..items.len()).rev().filter_map(|index| items.call("get", (index,)).ok()) {
        let ranges: Vec<_> = item.get("map.ranges").items().filter_map(|number| number.index()).collect();
        for &[at, removed, added] in ranges.as_chunks().0 {
            if (at, added) == (0, size) {
                return true;
            }
            size = (size + removed).saturating_sub(added);
        }
        // Only the first item of a step has one.
        if item.get("selection").is_object() {
            break;
        }
    }
    false
}

//! The edits made through the bridge in this page load. A runtime takes part by handing over a [`Change`].

mod change;
mod preview;
#[cfg(test)]
mod tests;
mod tool;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

pub use change::{Change, Counts, Difference, Displayed, Place, Report, SAMPLE, What};
pub use preview::{Preview, ROWS_SHOWN, Row};
use serde::Serialize;
use vtable_tools::limits::{HISTORY_CHANGES, HISTORY_EDITS};
use vtable_tools::{Code, Result, clip};

use crate::mask::Mask;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Applied,
    Undone,
}

/// Who made an edit, when and how.
#[derive(Clone, Serialize)]
pub struct Origin {
    who: String,
    when: String,
    tool: &'static str,
    /// The SQL, or the text that was typed.
    input: String,
}

impl Origin {
    /// `when` is in ISO 8601.
    pub fn new(who: String, when: String, tool: &'static str, input: &str) -> Self {
        Self { who, when, tool, input: clip(input, 200).into_owned() }
    }
}

#[derive(Clone, Serialize)]
struct Entry {
    edit: String,
    state: State,
    #[serde(flatten)]
    origin: Origin,
    #[serde(flatten)]
    counts: Counts,
    /// As first made, for listing.
    #[serde(skip)]
    original: Rc<dyn Change>,
    /// The last thing done for this entry. Reverting it is an undo or a redo, as `state` says.
    #[serde(skip)]
    latest: Rc<dyn Change>,
    /// When `state` was last set, so that undo and redo walk back the way they came.
    #[serde(skip)]
    step: u64,
    /// The size of the mask when it was made.
    #[serde(skip)]
    mask: usize,
}

/// An edit, as the badge lists it.
pub struct Summary {
    pub edit: String,
    pub who: String,
    pub when: String,
    pub is_applied: bool,
    pub changes: usize,
    pub first: Option<Row>,
}

pub struct History {
    log: RefCell<Log>,
    mask: Mask,
    next_number: Box<dyn Fn() -> usize>,
}

#[derive(Default)]
struct Log {
    entries: VecDeque<Entry>,
    steps: u64,
}

impl History {
    /// `next_number` numbers the edits, and must never repeat itself in a page load.
    pub fn new(mask: Mask, next_number: impl Fn() -> usize + 'static) -> Self {
        Self { log: RefCell::default(), mask, next_number: Box::new(next_number) }
    }

    /// Returns the edit's id.
    pub fn record(&self, origin: Origin, change: Rc<dyn Change>) -> String {
        let edit = format!("e{}", (self.next_number)());
        let log = &mut *self.log.borrow_mut();
        log.steps += 1;
        let (counts, latest) = (change.counts(), change.clone());
        let entry = Entry {
            edit: edit.clone(),
            state: State::Applied,
            origin,
            counts,
            original: change,
            latest,
            step: log.steps,
            mask: self.mask.size(),
        };
        log.entries.push_back(entry);
        let size =
            |entries: &VecDeque<Entry>| entries.iter().map(|entry| entry.counts.changes()).sum::<usize>();
        while log.entries.len() > HISTORY_EDITS
            || (log.entries.len() > 1 && size(&log.entries) > HISTORY_CHANGES)
        {
            log.entries.pop_front();
        }
        edit
    }

    fn entry(&self, edit: &str) -> Result<Entry> {
        self.log.borrow().entries.iter().find(|entry| entry.edit == edit).cloned().ok_or_else(|| {
            Code::NotFound.error(format!(
                "This tab has no edit `{}`. It keeps its last {HISTORY_EDITS}, until it is reloaded; list them.",
                clip(edit, 40)
            ))
        })
    }

    /// The entry that an undo or a redo means.
    fn entry_to_revert(&self, edit: Option<&str>, to: State) -> Result<Entry> {
        let verb = if to == State::Undone { "undo" } else { "redo" };
        let latest = || {
            let log = self.log.borrow();
            let entry = log.entries.iter().filter(|entry| entry.state != to).max_by_key(|entry| entry.step);
            entry
                .cloned()
                .ok_or_else(|| Code::NotFound.error(format!("There is nothing to {verb} in this tab.")))
        };
        let entry = edit.map_or_else(latest, |edit| self.entry(edit))?;
        if entry.state == to {
            let state = if to == State::Undone { "already undone" } else { "in force" };
            return Err(Code::Conflict
                .error(format!("Edit {} is {state}, so there is nothing to {verb}.", entry.edit)));
        }
        Ok(entry)
    }

    /// Returns what it did to the page.
    fn revert(&self, entry: &Entry, to: State) -> Result<(Rc<dyn Change>, Report)> {
        let (latest, report) = entry.latest.revert()?;
        let log = &mut *self.log.borrow_mut();
        log.steps += 1;
        if let Some(kept) = log.entries.iter_mut().find(|kept| kept.edit == entry.edit) {
            (kept.state, kept.latest, kept.step) = (to, latest.clone(), log.steps);
        }
        Ok((latest, report))
    }

    /// The user's own undo, from the badge.
    pub fn undo(&self, edit: &str) -> Result<()> {
        self.revert(&self.entry_to_revert(Some(edit), State::Undone)?, State::Undone).map(drop)
    }

    /// Newest first.
    pub fn latest(&self, count: usize) -> Vec<Summary> {
        let entries: Vec<_> = self.log.borrow().entries.iter().rev().take(count).cloned().collect();
        let summary = |Entry { edit, state, origin, counts, original, .. }| Summary {
            edit,
            who: origin.who,
            when: origin.when,
            is_applied: state == State::Applied,
            changes: counts.changes(),
            first: original.differences(0, 1).pop().map(Row::from),
        };
        entries.into_iter().map(summary).collect()
    }
}

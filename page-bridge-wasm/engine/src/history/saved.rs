//! The part of the history that outlasts a reload: edits of grids' cells, by key and in plain values.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use vtable_tools::limits::SAVED_HISTORY_BYTES;
use vtable_tools::{Code, Result};

use super::{Change, Counts, Difference, Entry, History, Origin, Outcome, State};
use crate::Task;
use crate::edit::{KeyedChange, Patch};
use crate::run::Run;
use crate::table::FindTables;

const VERSION: u32 = 1;

/// Where the page keeps it.
pub trait Storage {
    /// What was saved by this page, and not by another in the same tab.
    fn load(&self) -> Option<String>;
    fn save(&self, json: &str);
}

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    /// Newest first.
    edits: Vec<T>,
}

#[derive(Serialize, Deserialize)]
struct SavedEntry<P> {
    edit: String,
    state: State,
    origin: Origin,
    counts: Counts,
    step: u64,
    mask: Vec<String>,
    /// The last thing done for it, which is the undo if it is undone. None if it is listed but can't be reverted.
    latest: Option<P>,
}

/// Stands for a change that had no form to outlast the reload.
struct Lost(Counts);

impl Change for Lost {
    fn counts(&self) -> Counts {
        self.0
    }

    fn differences(&self, _: usize, _: usize) -> Vec<Difference> {
        Vec::new()
    }

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Outcome::at_once(Err(Code::Unsupported.error(
            "That edit was made before the page was reloaded, and only small edits of a grid's cells outlast a reload. \
             Nothing was changed. To undo an earlier one, pass its id as `edit`.",
        )))
    }
}

impl Entry {
    fn to_json(&self, room: usize) -> Option<Rc<RawValue>> {
        let json = |latest: Option<&Patch>| {
            // Nobody will be left to see how it ends.
            let state = if self.state == State::Pending { State::Unknown } else { self.state };
            let (edit, origin, mask) = (self.edit.clone(), self.origin.clone(), self.mask.clone());
            let entry =
                SavedEntry { edit, state, origin, counts: self.counts, step: self.step, mask, latest };
            to_raw_value(&entry).ok().map(Rc::from)
        };
        let fits = |json: &Rc<RawValue>| json.get().len() <= room;
        let whole = self
            .json
            .get_or_init(|| json(self.latest.by_key().as_deref().filter(|patch| patch.can_be_saved())));
        whole.clone().filter(fits).or_else(|| json(None).filter(fits))
    }
}

impl History {
    /// Called after each change, and after the mask has grown: what is older than the mask is not kept.
    pub fn save(&self) {
        let (log, mut room) = (self.log.borrow(), SAVED_HISTORY_BYTES);
        if log.entries.is_empty() {
            return;
        }
        let kept = log.entries.iter().rev().filter(|entry| !self.is_masked(entry));
        let kept = kept.map_while(|entry| entry.to_json(room).inspect(|json| room -= json.get().len()));
        let kept: Vec<_> = kept.collect();
        if let Ok(json) = serde_json::to_string(&Saved {
            version: VERSION,
            edits: kept.iter().map(|json| &**json).collect(),
        }) {
            self.storage.save(&json);
        }
    }

    /// Takes over what an earlier load of the page has saved. What can't be read is passed over.
    pub fn restore(&self, find: &FindTables) {
        let saved =
            self.storage.load().and_then(|json| serde_json::from_str::<Saved<SavedEntry<Patch>>>(&json).ok());
        let log = &mut *self.log.borrow_mut();
        for saved in saved.filter(|saved| saved.version == VERSION).into_iter().flat_map(|saved| saved.edits)
        {
            let change = |patch: Option<Patch>| -> Rc<dyn Change> {
                match patch {
                    Some(patch) => Rc::new(KeyedChange { patch: Rc::new(patch), find: find.clone() }),
                    None => Rc::new(Lost(saved.counts)),
                }
            };
            let as_made =
                |patch: &Patch| if saved.state == State::Undone { patch.inverse() } else { patch.clone() };
            let original = change(saved.latest.as_ref().map(as_made));
            let entry = Entry::new(saved.edit, saved.origin, original, saved.mask);
            log.steps = log.steps.max(saved.step);
            log.entries.push_front(Entry {
                state: saved.state,
                latest: change(saved.latest),
                step: saved.step,
                ..entry
            });
        }
    }
}

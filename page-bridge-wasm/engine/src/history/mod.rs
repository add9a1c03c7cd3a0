//! The edits made through the bridge in this tab. A runtime takes part by handing over a [`Change`].

mod captions;
mod change;
mod preview;
mod report;
mod saved;
#[cfg(test)]
mod tests;
mod tool;
mod totals;

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

pub use captions::Captions;
pub use change::{Change, Counts, Difference, Displayed, Outcome, Place, SAMPLE, UserUndoListener, What};
pub use preview::{Action, Group, Preview, ROWS_SHOWN, Row, Subject};
pub use report::{Adjustment, Item, Key, Refusal, Report, Settlement, SideEffects};
pub use saved::Storage;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use vtable_tools::limits::{HISTORY_CHANGES, HISTORY_EDITS};
use vtable_tools::{Code, Result, clip};

use crate::Task;
use crate::mask::Mask;
use crate::reply::{Reply, first};
use crate::run::{Run, User};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Applied,
    Undone,
    /// The app has yet to keep or refuse it, or its undo or redo.
    Pending,
    /// It was pending, and the app has kept none of it.
    Rejected,
    /// It was pending when the page was reloaded.
    Unknown,
}

impl State {
    /// Whether an undo or a redo that leads `to` that state may mean an entry in this one.
    fn leads_to(self, to: Self) -> bool {
        match to {
            Self::Undone => matches!(self, Self::Applied | Self::Pending | Self::Unknown),
            _ => self == Self::Undone,
        }
    }
}

/// Who made an edit, when and how.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    who: String,
    when: String,
    tool: String,
    /// The SQL, or the text that was typed.
    input: String,
}

impl Origin {
    /// `when` is in ISO 8601.
    pub fn new(who: String, when: String, tool: &str, input: &str) -> Self {
        Self { who, when, tool: tool.into(), input: clip(input, 200).into_owned() }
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
    /// The first of the changes that the app refused after the call had been answered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rejected: Vec<Refusal>,
    /// As first made, for listing.
    #[serde(skip)]
    original: Rc<dyn Change>,
    /// The last thing done for this entry. Reverting it is an undo or a redo, as `state` says.
    #[serde(skip)]
    latest: Rc<dyn Change>,
    /// When `state` was last set, so that undo and redo walk back the way they came.
    #[serde(skip)]
    step: u64,
    /// The names that were masked when it was made.
    #[serde(skip)]
    mask: Vec<String>,
    /// As it is saved, until it changes.
    #[serde(skip)]
    json: OnceCell<Option<Rc<RawValue>>>,
    /// Of `original`, once the user has looked.
    #[serde(skip)]
    summary: Rc<OnceCell<Rc<[Group]>>>,
}

impl Entry {
    fn new(edit: String, origin: Origin, change: Rc<dyn Change>, mask: Vec<String>) -> Self {
        let (counts, original, (rejected, step, json, summary)) =
            (change.counts(), change.clone(), Default::default());
        Self {
            edit,
            state: State::Applied,
            origin,
            counts,
            rejected,
            original,
            latest: change,
            step,
            mask,
            json,
            summary,
        }
    }
}

/// An edit, as the badge lists it.
pub struct Summary {
    pub edit: String,
    pub who: String,
    pub when: String,
    pub state: State,
    pub counts: Counts,
    /// Empty if only the counts have outlasted a reload.
    pub groups: Rc<[Group]>,
}

pub struct History {
    log: RefCell<Log>,
    mask: Mask,
    storage: Box<dyn Storage>,
    next_number: Box<dyn Fn() -> usize>,
    spawn: Box<Spawn>,
}

/// Runs a task that nobody waits for.
pub type Spawn = dyn Fn(Task<'static, ()>);

#[derive(Default)]
struct Log {
    entries: VecDeque<Entry>,
    steps: u64,
}

impl History {
    /// `next_number` numbers the edits, and must never repeat itself in a page load.
    pub fn new(
        mask: Mask,
        storage: impl Storage + 'static,
        next_number: impl Fn() -> usize + 'static,
        spawn: impl Fn(Task<'static, ()>) + 'static,
    ) -> Rc<Self> {
        let (storage, next_number, spawn) = (Box::new(storage), Box::new(next_number), Box::new(spawn));
        Rc::new(Self { log: RefCell::default(), mask, storage, next_number, spawn })
    }

    /// Returns the edit's id. With `later`, it is pending until that says how it ended.
    pub fn record(
        self: &Rc<Self>,
        origin: Origin,
        change: Rc<dyn Change>,
        later: Option<Task<'static, Outcome>>,
    ) -> String {
        let edit = self.add(origin, change.clone());
        change.on_user_undo(self.user_undo_listener(edit.clone()));
        self.update(&edit, |entry| {
            entry.state = if later.is_some() { State::Pending } else { State::Applied }
        });
        if let Some(later) = later {
            let (history, edit) = (self.clone(), edit.clone());
            (self.spawn)(Box::pin(async move {
                let Outcome { change, report, .. } = later.await;
                history.amend(&edit, |entry| {
                    entry.rejected = first(&report.rejected, SAMPLE).to_vec();
                    entry.state = if change.is_some() { State::Applied } else { State::Rejected };
                    entry.counts = change.as_ref().map(|kept| kept.counts()).unwrap_or_default();
                    if let Some(kept) = change {
                        (entry.original, entry.latest, entry.summary) = (kept.clone(), kept, Rc::default());
                    }
                });
            }));
        }
        edit
    }

    fn user_undo_listener(self: &Rc<Self>, edit: String) -> UserUndoListener {
        let history = Rc::downgrade(self);
        Box::new(move |state, latest| {
            let Some(history) = history.upgrade() else { return };
            let (own, edit) = (history.clone(), edit.clone());
            // As a task, after which the badge is drawn again.
            (history.spawn)(Box::pin(async move {
                own.update(&edit, |entry| (entry.state, entry.latest) = (state, latest));
            }));
        })
    }

    fn add(&self, origin: Origin, change: Rc<dyn Change>) -> String {
        let log = &mut *self.log.borrow_mut();
        // Edits from before a reload keep their ids.
        let last =
            log.entries.iter().filter_map(|entry| entry.edit.get(1..)?.parse().ok()).max().unwrap_or(0);
        let number = std::iter::repeat_with(&self.next_number).find(|number| *number > last).unwrap_or(last);
        let edit = format!("e{number}");
        log.entries.push_back(Entry::new(edit.clone(), origin, change, self.mask.names()));
        let size =
            |entries: &VecDeque<Entry>| entries.iter().map(|entry| entry.counts.changes()).sum::<usize>();
        while log.entries.len() > HISTORY_EDITS
            || (log.entries.len() > 1 && size(&log.entries) > HISTORY_CHANGES)
        {
            log.entries.pop_front();
        }
        edit
    }

    /// Changes an entry, and makes it the latest.
    fn update(&self, edit: &str, change: impl FnOnce(&mut Entry)) {
        let step = {
            let mut log = self.log.borrow_mut();
            log.steps += 1;
            log.steps
        };
        self.amend(edit, |entry| {
            entry.step = step;
            change(entry);
        });
    }

    fn amend(&self, edit: &str, change: impl FnOnce(&mut Entry)) {
        if let Some(entry) = self.log.borrow_mut().entries.iter_mut().find(|entry| entry.edit == edit) {
            change(entry);
            entry.json.take();
        }
        self.save();
    }

    fn entry(&self, edit: &str) -> Result<Entry> {
        self.log.borrow().entries.iter().find(|entry| entry.edit == edit).cloned().ok_or_else(|| {
            Code::NotFound.error(format!(
                "This tab has no edit `{}`. It keeps its last {HISTORY_EDITS}; list them.",
                clip(edit, 40)
            ))
        })
    }

    /// The entry that an undo or a redo means.
    fn entry_to_revert(&self, edit: Option<&str>, to: State) -> Result<Entry> {
        let verb = if to == State::Undone { "undo" } else { "redo" };
        let latest = || {
            let log = self.log.borrow();
            let entry =
                log.entries.iter().filter(|entry| entry.state.leads_to(to)).max_by_key(|entry| entry.step);
            entry
                .cloned()
                .ok_or_else(|| Code::NotFound.error(format!("There is nothing to {verb} in this tab.")))
        };
        let entry = edit.map_or_else(latest, |edit| self.entry(edit))?;
        let state = match entry.state {
            State::Pending => {
                return Err(Code::Busy.error(format!(
                    "The app has not finished with edit {}. Nothing was changed. Try again once page_history no longer lists it as pending.",
                    entry.edit
                )));
            }
            state if state.leads_to(to) => return Ok(entry),
            State::Undone => "already undone",
            State::Rejected => "one that the app rejected",
            State::Applied | State::Unknown => "in force",
        };
        Err(Code::Conflict.error(format!("Edit {} is {state}, so there is nothing to {verb}.", entry.edit)))
    }

    /// Returns what it did to the page.
    async fn revert(self: &Rc<Self>, entry: Entry, to: State, run: &Run<'_>) -> Result<Outcome> {
        // Keeps the badge and other callers away meanwhile.
        self.amend(&entry.edit, |entry| entry.state = State::Pending);
        let reverted = entry.latest.revert(run).await;
        let mut outcome = reverted.inspect_err(|_| self.amend(&entry.edit, |own| own.state = entry.state))?;
        match outcome.later.take() {
            None => self.note_reverted(&entry, to, &mut outcome),
            Some(later) => {
                let history = self.clone();
                (self.spawn)(Box::pin(async move { history.note_reverted(&entry, to, &mut later.await) }));
            }
        }
        Ok(outcome)
    }

    /// The part of an edit that an undo has left in force becomes an edit of its own, which can be undone later.
    fn note_reverted(&self, entry: &Entry, to: State, outcome: &mut Outcome) {
        let Some(latest) = outcome.change.clone() else {
            return self.amend(&entry.edit, |own| own.state = entry.state);
        };
        self.update(&entry.edit, |own| (own.state, own.latest) = (to, latest));
        if let Some(rest) = outcome.unreverted.take().filter(|_| to == State::Undone) {
            let edit = self.add(entry.origin.clone(), rest);
            // What the caller chose to skip must not stand in the way of the next undo.
            let step = if outcome.report.skipped.is_empty() { entry.step } else { 0 };
            self.amend(&edit, |own| (own.step, own.mask) = (step, entry.mask.clone()));
            outcome.report.note(format!("The part that was not undone is now {edit}."));
        }
    }

    /// The user's own undo or redo, from the badge.
    pub async fn revert_for_user(self: &Rc<Self>, edit: &str, to: State, reply: &Reply) -> Result<()> {
        let entry = self.entry_to_revert(Some(edit), to)?;
        let outcome = self.revert(entry, to, &Run::new(&User, None, false)).await?;
        outcome.report.check_whole(None, reply)
    }

    /// What stands in the way of reverting an edit, if it is a value that someone has changed since.
    pub fn changed_since(&self, edit: &str) -> Option<Row> {
        self.entry(edit).ok()?.latest.changed_since()
    }

    pub fn is_undone(&self, edit: &str) -> bool {
        self.entry(edit).is_ok_and(|entry| entry.state == State::Undone)
    }

    pub fn count_in_force(&self) -> usize {
        self.log.borrow().entries.iter().filter(|entry| entry.state.leads_to(State::Undone)).count()
    }

    /// Newest first.
    pub fn summaries(&self) -> Vec<Summary> {
        let entries: Vec<_> = self.log.borrow().entries.iter().rev().cloned().collect();
        let summary = |Entry { edit, state, origin, counts, original, summary, .. }| {
            let groups = || Preview::of(original.all_differences(), &original.captions()).summary.into();
            let groups = summary.get_or_init(groups).clone();
            Summary { edit, who: origin.who, when: origin.when, state, counts, groups }
        };
        entries.into_iter().map(summary).collect()
    }
}

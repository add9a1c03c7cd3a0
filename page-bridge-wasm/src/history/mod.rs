//! The edits made through the bridge in this page load, and `page_history`. A runtime takes part by handing
//! over a [`Change`].

mod change;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

pub use change::{Change, Counts, Difference, Place, Report, SAMPLE, What};
use serde::Serialize;
use vtable_tools::catalog::page::{History as Args, HistoryAction};
use vtable_tools::limits::{HISTORY_CHANGES, HISTORY_EDITS};
use vtable_tools::wire::CallId;
use vtable_tools::{Code, Result, clip};

use crate::audit;
use crate::consent::{Proposal, ROWS_SHOWN, Row};
use crate::js::Js;
use crate::mask;
use crate::recovery::kept::Counter;
use crate::reply::{Json, Reply, first};
use crate::transfer::needs_hub;
use crate::turn::Turn;
use crate::value::Value;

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
    #[serde(skip)]
    audited: Option<CallId>,
}

impl Origin {
    pub fn now(turn: &Turn, tool: &'static str, input: &str) -> Self {
        let when = Js::global().get("Date").construct(()).and_then(|now| now.call("toISOString", ()));
        Self {
            who: turn.client.clone(),
            when: when.map(|when| when.text()).unwrap_or_default(),
            tool,
            input: clip(input, 200).into_owned(),
            audited: turn.audited,
        }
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

impl Entry {
    /// Its input, its values and its records' labels may all hold what has been masked since.
    fn is_masked(&self) -> bool {
        self.mask < mask::size()
    }

    fn for_agent(self) -> Result<Self> {
        if self.is_masked() {
            Err(mask::refusal(&format!("Edit {}, being older than the mask,", self.edit)))
        } else {
            Ok(self)
        }
    }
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

#[derive(Default)]
pub struct History(RefCell<Log>);

#[derive(Default)]
struct Log {
    entries: VecDeque<Entry>,
    edits: Counter,
    steps: u64,
}

impl History {
    /// Returns the edit's id.
    pub fn record(&self, origin: Origin, change: Rc<dyn Change>) -> String {
        let edit = format!("e{}", self.0.borrow().edits.next("edits"));
        origin.audited.inspect(|call| audit::report(*call, &edit, &*change));
        let log = &mut *self.0.borrow_mut();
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
            mask: mask::size(),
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

    pub fn handle(&self, args: &Args, audited: Option<CallId>, reply: &Reply) -> Result<Json> {
        let (edit, offset) = (args.edit.as_deref(), args.offset.map_or(0, |offset| offset.get()));
        match (args.action, edit) {
            (HistoryAction::Export, _) => Err(needs_hub()),
            _ if args.path.is_some() || args.overwrite => {
                Err(Code::BadArguments.error("`path` and `overwrite` are for export."))
            }
            (HistoryAction::List, None) => self.list(offset, reply),
            (HistoryAction::List, Some(edit)) => list_changes(&self.entry(edit)?.for_agent()?, offset, reply),
            (HistoryAction::Undo, _) => self.turn(edit, State::Undone, audited, reply),
            (HistoryAction::Redo, _) => self.turn(edit, State::Applied, audited, reply),
        }
    }

    fn entry(&self, edit: &str) -> Result<Entry> {
        self.0.borrow().entries.iter().find(|entry| entry.edit == edit).cloned().ok_or_else(|| {
            Code::NotFound.error(format!(
                "This tab has no edit `{}`. It keeps its last {HISTORY_EDITS}, until it is reloaded; list them.",
                clip(edit, 40)
            ))
        })
    }

    /// The entry that an undo or a redo means.
    fn turnable(&self, edit: Option<&str>, to: State) -> Result<Entry> {
        let verb = if to == State::Undone { "undo" } else { "redo" };
        let latest = || {
            let log = self.0.borrow();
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

    fn revert(&self, entry: &Entry, to: State, audited: Option<CallId>) -> Result<Report> {
        let (latest, report) = entry.latest.revert()?;
        audited.inspect(|call| audit::report(*call, &entry.edit, &*latest));
        let log = &mut *self.0.borrow_mut();
        log.steps += 1;
        if let Some(kept) = log.entries.iter_mut().find(|kept| kept.edit == entry.edit) {
            (kept.state, kept.latest, kept.step) = (to, latest, log.steps);
        }
        Ok(report)
    }

    fn turn(&self, edit: Option<&str>, to: State, audited: Option<CallId>, reply: &Reply) -> Result<Json> {
        #[derive(Serialize)]
        struct Head {
            edit: String,
            state: State,
        }
        let entry = self.turnable(edit, to)?.for_agent()?;
        self.revert(&entry, to, audited)?.reply(reply, &Head { edit: entry.edit, state: to })
    }

    /// The user's own undo, from the badge.
    pub fn undo(&self, edit: &str) -> Result<()> {
        self.revert(&self.turnable(Some(edit), State::Undone)?, State::Undone, None).map(drop)
    }

    /// What an undo or a redo would do.
    pub fn proposal(&self, args: &Args) -> Result<Proposal> {
        let to = match args.action {
            HistoryAction::Undo => State::Undone,
            HistoryAction::Redo => State::Applied,
            HistoryAction::List | HistoryAction::Export => return Err(needs_hub()),
        };
        let Entry { edit, latest, counts, .. } = self.turnable(args.edit.as_deref(), to)?.for_agent()?;
        let rows = latest
            .differences(0, ROWS_SHOWN)
            .into_iter()
            .map(|change| Row::from(change).reversed())
            .collect();
        Ok(Proposal {
            rows,
            changes: counts.changes(),
            values: vec![(edit, Value::Null)],
            ..Proposal::default()
        })
    }

    /// Newest first.
    pub fn latest(&self, count: usize) -> Vec<Summary> {
        let entries: Vec<_> = self.0.borrow().entries.iter().rev().take(count).cloned().collect();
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

    fn list(&self, offset: usize, reply: &Reply) -> Result<Json> {
        let (masked, entries): (Vec<_>, Vec<_>) =
            self.0.borrow().entries.iter().rev().cloned().partition(Entry::is_masked);
        let (masked, entries) =
            (Some(masked.len()).filter(|count| *count > 0), entries.get(offset..).unwrap_or_default());
        let samples: Vec<_> = entries.iter().map(|entry| entry.original.differences(0, 3)).collect();
        let edits: Vec<_> =
            entries.iter().zip(&samples).map(|(entry, changes)| Listed { entry, changes }).collect();
        #[derive(Serialize)]
        struct Body<'a> {
            /// How many edits are older than the mask.
            #[serde(skip_serializing_if = "Option::is_none")]
            masked: Option<usize>,
            edits: &'a [Listed<'a>],
        }
        reply.page((offset, edits.len(), false), |count| Body { masked, edits: first(&edits, count) })
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    changes: &'a [Difference],
}

fn list_changes(entry: &Entry, offset: usize, reply: &Reply) -> Result<Json> {
    const SHORTEST_DIFFERENCE: usize = 40;
    // More than can fit, so that the page is cut whenever there are more.
    let changes = entry.original.differences(offset, reply.max_bytes / SHORTEST_DIFFERENCE);
    reply.page((offset, changes.len(), false), |count| Listed { entry, changes: first(&changes, count) })
}

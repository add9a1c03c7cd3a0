//! The edits made through the bridge in this page load, and `page_history`. A runtime takes part by handing
//! over a [`Change`].

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use serde::Serialize;
use vtable_tools::catalog::page::{History as Args, HistoryAction};
use vtable_tools::limits::{HISTORY_CHANGES, HISTORY_EDITS};
use vtable_tools::wire::CallId;
use vtable_tools::{Code, Result, clip};

use crate::audit;
use crate::consent::{Proposal, ROWS_SHOWN, Row};
use crate::js::Js;
use crate::mask;
use crate::reply::{Json, Reply, first};
use crate::transfer::needs_hub;
use crate::turn::Turn;
use crate::value::Value;

/// How many changes a result shows unasked.
pub const SAMPLE: usize = 10;

/// One changed cell, or one record added or removed.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub table: String,
    #[serde(rename = "_row")]
    pub row: usize,
    /// The record's first column, which tells a reader more than `_row`.
    pub key: Value,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum What {
    Cell {
        field: String,
        before: Value,
        after: Value,
    },
    /// These two count the record and its descendants.
    Inserted {
        inserted: usize,
    },
    Deleted {
        deleted: usize,
    },
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub updated: usize,
    pub inserted: usize,
    pub deleted: usize,
    pub cells: usize,
}

impl Counts {
    pub fn changes(self) -> usize {
        self.cells + self.inserted + self.deleted
    }
}

/// What an edit, an undo or a redo did.
#[derive(Default)]
pub struct Report {
    pub counts: Counts,
    pub changes: Vec<Difference>,
    /// What the app's listeners changed in turn: how many cells, and a sample.
    pub side_effect_cells: usize,
    pub side_effects: Vec<Difference>,
    pub notes: Vec<String>,
}

impl Report {
    /// Never too large, because the change has been made by now: the samples give way.
    pub fn reply<H: Serialize>(&self, reply: &Reply, head: &H) -> Result<Json> {
        #[derive(Serialize)]
        struct Body<'a, H> {
            #[serde(flatten)]
            head: &'a H,
            #[serde(flatten)]
            counts: Counts,
            changes: &'a [Difference],
            #[serde(skip_serializing_if = "Option::is_none")]
            side_effects: Option<SideEffects<'a>>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
        }
        #[derive(Serialize)]
        struct SideEffects<'a> {
            cells: usize,
            changes: &'a [Difference],
        }
        reply.sample(SAMPLE + self.notes.len(), |count| {
            let shown = count.saturating_sub(self.notes.len());
            let side_effects =
                SideEffects { cells: self.side_effect_cells, changes: first(&self.side_effects, shown / 2) };
            Body {
                head,
                counts: self.counts,
                changes: first(&self.changes, shown),
                side_effects: (side_effects.cells > 0).then_some(side_effects),
                notes: first(&self.notes, count),
            }
        })
    }
}

/// Something done to the page that can be taken back.
pub trait Change {
    fn counts(&self) -> Counts;
    fn differences(&self, offset: usize, count: usize) -> Vec<Difference>;
    /// Takes it back, all or nothing, and returns the change that would do it again.
    fn revert(&self) -> Result<(Rc<dyn Change>, Report)>;
}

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
    edits: u64,
    steps: u64,
}

impl History {
    /// Returns the edit's id.
    pub fn record(&self, origin: Origin, change: Rc<dyn Change>) -> String {
        let edit = format!("e{}", self.0.borrow().edits + 1);
        origin.audited.inspect(|call| audit::report(*call, &edit, &*change));
        let log = &mut *self.0.borrow_mut();
        log.edits += 1;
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Moves a shared number from `before` to `after`.
    struct Step {
        number: Number,
        before: usize,
        after: usize,
    }

    impl Change for Step {
        fn counts(&self) -> Counts {
            Counts { cells: 1, ..Counts::default() }
        }

        fn differences(&self, _: usize, _: usize) -> Vec<Difference> {
            Vec::new()
        }

        fn revert(&self) -> Result<(Rc<dyn Change>, Report)> {
            if *self.number.borrow() != self.after {
                return Err(Code::Conflict.error("changed since"));
            }
            self.number.replace(self.before);
            Ok((
                Rc::new(Self { number: self.number.clone(), before: self.after, after: self.before }),
                Report::default(),
            ))
        }
    }

    type Number = Rc<RefCell<usize>>;

    fn counted_to(last: usize) -> (impl Fn(HistoryAction, Option<&str>) -> Option<Code>, Number) {
        let (history, number) = (History::default(), Rc::new(RefCell::new(last)));
        for before in 0..last {
            let origin = Origin {
                who: "test".into(),
                when: String::new(),
                tool: "count",
                input: String::new(),
                audited: None,
            };
            history.record(origin, Rc::new(Step { number: number.clone(), before, after: before + 1 }));
        }
        let reply = Reply { tab: "t".to_owned().try_into().unwrap(), max_bytes: 500 };
        let act = move |action, edit: Option<&str>| {
            history
                .handle(
                    &Args { action, edit: edit.map(Into::into), offset: None, path: None, overwrite: false },
                    None,
                    &reply,
                )
                .err()
                .map(|error| error.code)
        };
        (act, number)
    }

    #[test]
    fn undo_and_redo_retrace_their_steps() {
        let (act, number) = counted_to(2);
        use HistoryAction::{Redo, Undo};
        for (action, error, expected) in [
            (Redo, Some(Code::NotFound), 2),
            (Undo, None, 1),
            (Undo, None, 0),
            (Undo, Some(Code::NotFound), 0),
            (Redo, None, 1),
            (Redo, None, 2),
        ] {
            assert_eq!((act(action, None), *number.borrow()), (error, expected));
        }
    }

    #[test]
    fn a_refused_undo_stays_on_the_list() {
        let (act, number) = counted_to(2);
        assert_eq!(act(HistoryAction::Undo, Some("e1")), Some(Code::Conflict));
        assert_eq!(
            [act(HistoryAction::Undo, Some("e2")), act(HistoryAction::Undo, Some("e1"))],
            [None, None]
        );
        assert_eq!(*number.borrow(), 0);
    }

    #[test]
    fn the_oldest_edits_are_forgotten() {
        let (act, _) = counted_to(HISTORY_EDITS + 1);
        assert_eq!(
            [act(HistoryAction::List, Some("e1")), act(HistoryAction::List, Some("e2"))],
            [Some(Code::NotFound), None]
        );
    }
}

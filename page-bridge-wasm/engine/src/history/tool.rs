//! `page_history`: the history as an agent may see and use it.

use std::rc::Rc;

use serde::Serialize;
use vtable_tools::catalog::page::{History as Args, HistoryAction};
use vtable_tools::{Code, Result};

use super::{Change, Difference, Entry, History, Outcome, Preview, State};
use crate::files::needs_hub;
use crate::mask;
use crate::reply::{Json, Reply, first};
use crate::run::{Caller, Run};

impl History {
    /// `audit` is given the edit's id and what an undo or a redo changed.
    pub async fn handle(
        self: &Rc<Self>,
        args: &Args,
        caller: &dyn Caller,
        audit: &dyn Fn(&str, &dyn Change),
        reply: &Reply,
    ) -> Result<Json> {
        #[derive(Serialize)]
        struct Head {
            edit: String,
            state: State,
            /// Whose edit it was, since the latest may be another agent's.
            who: String,
        }
        let (edit, offset) = (args.edit.as_deref(), args.offset.map_or(0, |offset| offset.get()));
        let state = match (args.action, edit) {
            (HistoryAction::Export, _) => return Err(needs_hub()),
            _ if args.path.is_some() || args.overwrite => {
                return Err(Code::BadArguments.error("`path` and `overwrite` are for export."));
            }
            (HistoryAction::List, None) => return self.list(offset, reply),
            (HistoryAction::List, Some(edit)) => {
                return list_changes(&self.for_agent(self.entry(edit)?)?, offset, reply);
            }
            (HistoryAction::Undo, _) => State::Undone,
            (HistoryAction::Redo, _) => State::Applied,
        };
        let entry = self.for_agent(self.entry_to_revert(edit, state)?)?;
        let (edit, who) = (entry.edit.clone(), entry.origin.who.clone());
        let is_anothers = args.edit.is_none() && who != caller.name();
        let run = Run::new(caller, args.wait_ms, args.skip_conflicts);
        let Outcome { change, mut report, .. } = self.revert(entry, state, &run).await?;
        change.iter().for_each(|change| audit(&edit, &**change));
        if is_anothers {
            report.notes.insert(0, format!("{edit} was made by {who}, and not by you."));
        }
        report.check_whole(change.map(|_| edit.as_str()), reply)?;
        let state = if report.pending.is_empty() { state } else { State::Pending };
        report.reply(reply, &Head { edit, state, who })
    }

    /// The id of the edit that an undo or a redo means, and what it would do.
    pub fn preview(&self, args: &Args) -> Result<(String, Preview)> {
        let to = match args.action {
            HistoryAction::Undo => State::Undone,
            HistoryAction::Redo => State::Applied,
            HistoryAction::List | HistoryAction::Export => return Err(needs_hub()),
        };
        let Entry { edit, latest, .. } = self.for_agent(self.entry_to_revert(args.edit.as_deref(), to)?)?;
        Ok((edit, Preview::of(latest.all_differences().map(Difference::reversed), &latest.captions())))
    }

    /// Its input, its values and its records' labels may all hold what has been masked since.
    pub(super) fn is_masked(&self, entry: &Entry) -> bool {
        self.mask.is_set() && self.mask.names().iter().any(|name| !entry.mask.contains(name))
    }

    fn for_agent(&self, entry: Entry) -> Result<Entry> {
        if self.is_masked(&entry) {
            Err(mask::refusal(&format!("Edit {}, being older than the mask,", entry.edit)))
        } else {
            Ok(entry)
        }
    }

    fn list(&self, offset: usize, reply: &Reply) -> Result<Json> {
        let (masked, entries): (Vec<_>, Vec<_>) =
            self.log.borrow().entries.iter().rev().cloned().partition(|entry| self.is_masked(entry));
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

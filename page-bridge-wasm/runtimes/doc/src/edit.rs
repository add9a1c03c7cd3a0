//! Checks a planned change, has the user approve it, and dispatches it.

use std::rc::Rc;

use bridge_engine::history::{Change, Preview, Report, SAMPLE, What};
use bridge_engine::reply::{Json, Reply, json_len};
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Proposal};
use bridge_page::dom::wait::is_hidden;
use serde::Serialize;
use vtable_tools::document::Statistics;
use vtable_tools::{Code, Result};

use super::adapter::{Draft, Part};
use super::change::{Edit, Footprint, Recording, Restored, difference, real_regions};
use super::describe::describe;
use super::document::Document;
use super::grid::ragged_tables;
use super::text::plain;

/// What a result takes besides its warnings and samples.
const RESULT_BYTES: usize = 400;
const MAX_FLASHES: usize = 200;

/// A change that has not been dispatched.
pub struct Plan {
    document: Document,
    draft: Draft,
    pub import: Option<Import>,
}

pub struct Import {
    pub replaces_all: bool,
    pub statistics: Statistics,
    pub warnings: Vec<String>,
}

/// A writing call.
pub struct WriteCall<'a> {
    pub call: &'a CallContext,
    pub reply: &'a Reply,
    pub tool: &'static str,
    pub input: String,
}

impl WriteCall<'_> {
    pub async fn perform(&self, plan: impl Fn() -> Result<Plan>) -> Result<Json> {
        #[derive(Serialize)]
        struct Head {
            edit: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            statistics: Option<Statistics>,
            #[serde(skip_serializing_if = "Option::is_none")]
            warnings: Option<Vec<String>>,
        }
        consent::obtain(self.call, async || plan()?.proposal()).await?;
        let plan = plan()?;
        let (mut edit, mut report) = (None, Report::default());
        if plan.draft.version() != plan.document.version {
            plan.checked_root()?;
            self.call.may_commit()?;
            let (done, committed) = plan.commit(None, &Restored::new())?;
            (edit, report) = (Some(self.call.record(self.tool, &self.input, Rc::new(done))), committed);
        }
        // The change has been made, so the result must fit.
        let (import, room) = (plan.import.as_ref(), self.reply.max_bytes.saturating_sub(RESULT_BYTES));
        let warnings = import.map(|import| fitting(&import.warnings, room));
        report.reply(self.reply, &Head { edit, statistics: import.map(|import| import.statistics), warnings })
    }
}

/// As many as fit in `room` bytes of JSON.
fn fitting(warnings: &[String], mut room: usize) -> Vec<String> {
    let fits = |warning: &&String| room.checked_sub(json_len(warning) + 1).map(|rest| room = rest).is_some();
    let mut kept: Vec<_> = warnings.iter().filter(fits).cloned().collect();
    if kept.len() < warnings.len() {
        kept.push(format!("{} more did not fit in max_bytes.", warnings.len() - kept.len()));
    }
    kept
}

impl Plan {
    pub fn new(document: Document, draft: Draft) -> Self {
        Self { document, draft, import: None }
    }

    /// The tree that it would leave.
    pub fn checked_root(&self) -> Result<Part> {
        let root = self.draft.version().root(&self.document.schema)?;
        match ragged_tables(&root) > ragged_tables(&self.document.root) {
            true => {
                Err(Code::InvalidValue
                    .error("A table's rows would not be of one length. Nothing was changed."))
            }
            false => Ok(root),
        }
    }

    fn proposal(&self) -> Result<Proposal> {
        let (before, after) = (&self.document.root, self.checked_root()?);
        let regions = real_regions(&self.draft.splices(), &self.document.version, &self.draft.version());
        let all = describe(before, &after, &regions);
        let removed = all.iter().filter(|one| !matches!(one.what, What::Inserted { .. }));
        Ok(Proposal {
            values: removed.map(|one| (plain(one.part), Value::Null)).collect(),
            ..Preview::of(all.into_iter().map(|one| difference(one, None)), &[]).into()
        })
    }

    /// `reverses` is what it takes back, if it is an undo or a redo.
    pub fn commit(&self, reverses: Option<&Footprint>, restored: &Restored) -> Result<(Edit, Report)> {
        let (old, known) = (&self.document, &self.document.known);
        let (as_seen, is_all_seen) = (old.ids_as_seen(), known.seen.is_all_of(old));
        let planned = self.draft.splices();
        let moves_nothing = planned.iter().all(|splice| splice.removed == splice.added);
        let recording = Recording::start(old);
        let (outcome, step) = known.undo_stack.adding(|| self.draft.dispatch(moves_nothing));
        if known.editor.version() == old.version {
            known.tracker.end_capture();
            outcome?;
            return Err(Code::NotEditable.error("The app refused the change, or put the old content back."));
        }
        let mut recorded = recording
            .finish(old, planned.len(), restored)
            .map_err(|error| Code::OutcomeUnknown.error(format!("The change ran. {}", error.message)))?;
        let new = &recorded.new;
        for part in as_seen.iter().filter_map(|id| new.root.at(id.marker.pos.get()?)) {
            new.note_seen(part);
        }
        if is_all_seen || self.import.as_ref().is_some_and(|import| import.replaces_all) {
            known.seen.note_written(&new.version);
        }
        for start in recorded.starts.iter().take(if is_hidden() { 0 } else { MAX_FLASHES }) {
            known.editor.flash(*start).ok();
        }
        let side_effects = std::mem::take(&mut recorded.side_effects);
        let edit = recorded.into_edit(old, reverses);
        step.set(edit.footprint.clone()).ok();
        let notes = outcome.err().map(|error| format!("The change was made, and then: {}", error.message));
        let report = Report {
            counts: edit.counts(),
            changes: edit.differences(0, SAMPLE),
            side_effect_cells: side_effects.len(),
            side_effects,
            notes: notes.into_iter().collect(),
            ..Report::default()
        };
        Ok((edit, report))
    }
}

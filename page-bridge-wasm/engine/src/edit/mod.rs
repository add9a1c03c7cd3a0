//! An edit of grids: stage the SQL, plan and check the change, write it, let the app settle, and verify it by key.

mod apply;
mod by_page;
mod cells;
mod change;
mod check;
mod commit;
mod displayed;
mod identity;
#[cfg(test)]
mod model_test;
mod patch;
mod plan;
mod preview;
mod revert;
#[cfg(test)]
mod server_model_test;
mod side_effects;
mod snapshot;
mod structure;
#[cfg(test)]
mod tests;
mod typed;
mod validate;
mod verify;
mod view_keeping;

use std::collections::HashSet;
use std::rc::Rc;

pub(crate) use change::TableChange;
use change::Transaction;
use check::Matched;
use displayed::Side;
pub use identity::{Contents, contents};
pub use patch::{KeyedChange, Patch};
pub use typed::{TypedEdit, TypedOutcome, Typing};
pub use validate::check_editable;
use validate::{CellId, Pending};
pub(crate) use view_keeping::UsersView;
use vtable_tools::{Code, Result};

use crate::history::{Outcome, Preview, ROWS_SHOWN, Report, SAMPLE};
use crate::run::Run;
use crate::sql::Catalog;
use crate::table::{FindTables, Tables};

/// How many orders are put to async validators, each of which may ask a server.
const MAX_ROUNDS: usize = 3;

/// An edit that has passed every check that needs no waiting. Nothing is changed until [`Edit::commit`].
pub struct Edit {
    /// How many records the statements matched.
    pub matched: usize,
    transaction: Transaction,
    /// As they were when it was planned. None once it has waited, since the user may have worked meanwhile.
    tables: Option<Rc<dyn Tables>>,
    pending: Pending,
    matched_records: Matched,
    /// For an edit of a snapshot, what is to be done to the live table.
    patch: Option<Patch>,
    /// What the caller should know before it is made, and after.
    pub notes: Vec<String>,
}

/// What [`Edit::plan`] is asked for.
pub struct Request<'a> {
    pub sql: &'a str,
    /// How many records it must match.
    pub expected: Option<usize>,
    /// Whether the user will be asked before it is committed.
    pub needs_approval: bool,
}

impl Edit {
    /// `tables` must be the same that `catalog` opens.
    pub fn plan(
        request: &Request<'_>,
        catalog: &Catalog,
        tables: Rc<dyn Tables>,
        find: FindTables,
    ) -> Result<Self> {
        let staged = catalog.stage(request.sql)?;
        let matched = staged.iter().map(|(_, staged)| staged.matched()).sum();
        if let Some(expected) = request.expected.filter(|expected| *expected != matched) {
            let message = format!(
                "The statements match {matched} record(s), not the {expected} expected. Nothing was changed; dry_run shows which. {}",
                catalog.notes()?.join(" ")
            );
            return Err(Code::CountMismatch.error(message.trim_end()));
        }
        let (mut parts, mut pending, mut matched_records) =
            (Vec::new(), Pending::default(), Matched::default());
        let (mut patch, mut notes, table_count) = (None, Vec::new(), staged.len());
        for (name, staged) in &staged {
            let table = tables.table(name)?;
            let identity = plan::identity_for(&table, staged)?;
            let mut part = plan::plan(&table, staged, &identity)?;
            check::check(&table, &mut part, Some(&mut pending))?;
            displayed::note(&table, &mut part.cells, Side::Before);
            // The user is shown totals of all. For an agent, the rest are only listed once they are written.
            part.cells
                .chunks_mut(if request.needs_approval { usize::MAX } else { ROWS_SHOWN })
                .take(1)
                .for_each(|cells| displayed::note_simulated(&table, cells, Side::After));
            if pending.must_wait() || request.needs_approval {
                matched_records.remember(&table, staged, &identity)?;
            }
            notes.extend(structure::check_heard(&table, &part)?.into_iter().chain(table.plugin_note()));
            notes.extend(validate::note_on_opaque_editors(&table, &part.changed_fields(&table)));
            if let Some(snapshot) = table.snapshot() {
                patch = Some(snapshot::patch(&table, snapshot, &part, staged, table_count)?);
            }
            parts.push(part);
        }
        Ok(Self {
            matched,
            transaction: Transaction::new(find, parts),
            tables: Some(tables),
            pending,
            matched_records,
            patch,
            notes,
        })
    }

    /// Checks a change that was planned earlier.
    fn of(mut transaction: Transaction, asks_validators: bool) -> Result<Self> {
        let (tables, mut pending) = ((transaction.find)(), Pending::default());
        transaction.check(&*tables, asks_validators.then_some(&mut pending))?;
        let (matched, matched_records, patch, notes) = Default::default();
        Ok(Self { matched, transaction, tables: Some(tables), pending, matched_records, patch, notes })
    }

    pub fn changes_nothing(&self) -> bool {
        self.transaction.counts().changes() == 0
    }

    /// Whether the app's async validators have yet to answer.
    pub fn is_validating(&self) -> bool {
        self.pending.must_wait()
    }

    /// Awaits them, and refuses if a matched record has changed meanwhile.
    pub async fn await_validators(&mut self) -> Result<()> {
        self.tables = None;
        let mut first_error = None;
        for round in 1.. {
            let Some(refusal) = std::mem::take(&mut self.pending).finish().await else { break };
            let error = first_error.take().unwrap_or(refusal.error);
            if round == MAX_ROUNDS || !self.put_last(&refusal.cells) {
                return Err(error);
            }
            first_error = Some(error);
            self.transaction.check(&*(self.transaction.find)(), Some(&mut self.pending))?;
        }
        self.matched_records.check_unchanged("the app's validator ran")
    }

    /// Moves cells that were refused behind the others, which may be what they wait for. Returns whether any moved.
    fn put_last(&mut self, refused: &[CellId]) -> bool {
        let mut has_moved = false;
        for part in &mut self.transaction.parts {
            let last: Vec<_> = refused
                .iter()
                .rev()
                .filter(|(table, _)| *table == part.table)
                .map(|(_, index)| *index)
                .collect();
            let (moved, before) = (
                HashSet::<&usize>::from_iter(&last),
                part.order.clone().unwrap_or_else(|| (0..part.cells.len()).collect()),
            );
            let order: Vec<_> =
                before.iter().filter(|index| !moved.contains(index)).chain(&last).copied().collect();
            has_moved |= order != before;
            part.order = Some(order);
        }
        has_moved
    }

    /// What the user is asked to approve.
    pub fn preview(&self) -> Result<Preview> {
        self.transaction.preview(&*(self.transaction.find)())
    }

    /// Checks all again once the user has approved. The validators are asked again too, since what they allow may
    /// have changed, so [`Self::await_validators`] comes next.
    pub fn check_after_approval(&mut self) -> Result<()> {
        self.tables = None;
        self.matched_records.check_unchanged("the user was asked")?;
        self.transaction.check(&*(self.transaction.find)(), Some(&mut self.pending))
    }

    /// What it would change.
    pub fn dry_run(&self) -> Report {
        let (counts, changes) = (self.transaction.counts(), self.transaction.differences(0, SAMPLE));
        let unchecked = "The app's validators are asked, and each record is compared with the snapshot, only once its page is reached.";
        let notes = self.patch.iter().map(|_| unchecked.into()).collect();
        Report { counts, changes, notes, ..Report::default() }
    }

    /// Makes the change, and returns it as it turned out. The caller has the last word.
    pub async fn commit(mut self, run: &Run<'_>) -> Result<Outcome> {
        if self.is_validating() {
            return Err(
                Code::InvalidValue.error("The app's validator has not answered. Nothing was changed.")
            );
        }
        let tables = match self.tables {
            Some(tables) => tables,
            None => {
                let tables = (self.transaction.find)();
                self.transaction.check(&*tables, None)?;
                tables
            }
        };
        run.caller.may_continue()?;
        match self.patch {
            Some(patch) => {
                Box::pin(by_page::apply(patch, self.transaction.find, by_page::Purpose::Edit, run)).await
            }
            None => self.transaction.commit(tables, Vec::new(), run).await,
        }
    }
}

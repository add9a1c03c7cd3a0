//! An edit of grids: stage the SQL, plan and check the change, write it, and verify it in the app's own records.

mod apply;
mod cells;
mod change;
mod check;
mod identity;
#[cfg(test)]
mod model_test;
mod plan;
mod preview;
mod side_effects;
mod structure;
#[cfg(test)]
mod tests;
mod typed;
mod validate;

use std::rc::Rc;

use change::Transaction;
use check::Matched;
pub use identity::{Contents, contents};
pub use typed::{TypedEdit, TypedOutcome};
use validate::Pending;
pub use validate::check_editable;
use vtable_tools::{Code, Result};

use crate::history::{Change, Preview, Report, SAMPLE};
use crate::sql::Catalog;
use crate::table::Table;

/// The page's grids at one moment. Each is read at most once.
pub trait Tables {
    fn table(&self, name: &str) -> Result<Rc<Table>>;
}

/// Looks at the page's grids afresh. The history holds this and not a grid, so that it keeps no grid alive.
pub type FindTables = Rc<dyn Fn() -> Rc<dyn Tables>>;

/// An edit that has passed every check that needs no waiting. Nothing is changed until [`Edit::commit`].
pub struct Edit {
    /// How many records the statements matched.
    pub matched: usize,
    transaction: Transaction,
    /// As they were when it was planned. None once it has waited, since the user may have worked meanwhile.
    tables: Option<Rc<dyn Tables>>,
    pending: Pending,
    matched_records: Matched,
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
        for (name, staged) in &staged {
            let table = tables.table(name)?;
            let part = plan::plan(&table, staged)?;
            check::check(&table, &part, Some(&mut pending))?;
            if pending.must_wait() || request.needs_approval {
                matched_records.remember(&table, staged.updated.keys().chain(&staged.deleted).copied())?;
            }
            parts.push(part);
        }
        Ok(Self {
            matched,
            transaction: Transaction { find, parts },
            tables: Some(tables),
            pending,
            matched_records,
        })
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
        std::mem::take(&mut self.pending).finish().await?;
        self.matched_records.check_unchanged("the app's validator ran")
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
        Report { counts, changes, ..Report::default() }
    }

    /// Makes the change, all or nothing, and returns it as it turned out. `may_commit` has the last word.
    pub fn commit(self, may_commit: impl FnOnce() -> Result<()>) -> Result<(Rc<dyn Change>, Report)> {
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
        may_commit()?;
        let (done, report) = self.transaction.commit(&*tables)?;
        Ok((Rc::new(done), report))
    }
}

//! Undoes an edit of grids, or redoes it: in the records that it holds, or by key where the grid has let go of those.

use std::rc::Rc;

use vtable_tools::{Code, Result};

use super::change::{RecordChange, TableChange, Transaction};
use super::check::{cell_conflicts, check_additions, check_removals};
use super::verify::item;
use super::{KeyedChange, Patch, identity};
use crate::Task;
use crate::history::{Captions, Change, Counts, Difference, Outcome, Refusal, Row};
use crate::run::Run;
use crate::table::{Table, Tables};

impl Change for Transaction {
    fn counts(&self) -> Counts {
        self.counts()
    }

    fn differences(&self, offset: usize, count: usize) -> Vec<Difference> {
        self.differences(offset, count)
    }

    fn captions(&self) -> Vec<Captions> {
        self.captions.clone()
    }

    fn changed_since(&self) -> Option<Row> {
        self.first_changed_cell()
    }

    fn by_key(&self) -> Option<Rc<Patch>> {
        self.patch.clone()
    }

    fn revert<'a>(&'a self, run: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Box::pin(async move {
            let tables = (self.find)();
            if let Some(patch) = self.patch.clone().filter(|patch| self.is_out_of_reach(patch, &*tables)) {
                drop(tables);
                return KeyedChange { patch, find: self.find.clone() }.revert(run).await;
            }
            let (mut inverse, mut skipped) = (self.inverse(), Vec::new());
            let mut left = Self::new(self.find.clone(), Vec::new());
            for part in inverse.parts.iter_mut().filter(|_| run.keeps_going) {
                left.parts.push(take_conflicts(&*tables.table(&part.table)?, part, &mut skipped)?);
            }
            if let Some(first) = skipped.first().filter(|_| inverse.is_empty()) {
                return Err(identity::conflict(format!(
                    "Every change of the edit is in conflict. {}",
                    first.message
                )));
            }
            inverse.check(&*tables, None)?;
            let mut outcome = inverse.commit(tables, left.parts, run).await?;
            outcome.report.skipped = skipped;
            Ok(outcome)
        })
    }
}

impl Transaction {
    /// Whether the app has turned to a page without some of the records, for which it may have made its grid anew.
    fn is_out_of_reach(&self, patch: &Patch, tables: &dyn Tables) -> bool {
        let is_paged = || {
            patch
                .pages
                .iter()
                .any(|page| page.table.find(tables).is_ok_and(|table| table.position().is_some()))
        };
        let is_here = |part: &TableChange| {
            tables.table(&part.table).and_then(|table| identity::locate(&table, part.cell_targets())).is_ok()
        };
        is_paged() && !self.parts.iter().all(is_here)
    }
}

/// Takes out of `change` what would be refused as a conflict, and returns that.
fn take_conflicts(
    table: &Table,
    change: &mut TableChange,
    skipped: &mut Vec<Refusal>,
) -> Result<TableChange> {
    let conflicts = cell_conflicts(table, &change.cells)?;
    let cells = change.retain_cells(&conflicts.iter().map(Option::is_none).collect::<Vec<_>>());
    for (cell, message) in cells.iter().zip(conflicts.into_iter().flatten()) {
        skipped.push(Refusal { item: item(table, &cell.target, Some(&cell.field)), message });
    }
    let mut take = |records: &mut Vec<RecordChange>, check: fn(&Table, &[RecordChange]) -> Result<()>| {
        let is_in_conflict = |record: &mut RecordChange| {
            table.keep_alive();
            let conflict =
                check(table, std::slice::from_ref(record)).err().filter(|error| error.code == Code::Conflict);
            let message = conflict.map(|error| error.message.replace(identity::CONFLICT_ADVICE, ""));
            let refusal = message.map(|message| Refusal { item: item(table, &record.target, None), message });
            refusal.map(|refusal| skipped.push(refusal)).is_some()
        };
        records.extract_if(.., is_in_conflict).collect()
    };
    let (removed, added) =
        (take(&mut change.removed, check_removals), take(&mut change.added, check_additions));
    Ok(TableChange { cells, removed, added, ..TableChange::none_in(&change.table) })
}

//! What the agent has changed in each table's view, so that `reset` can put it back.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use bridge_engine::grid::{Aspect, Folds, Handle, Setting, Width};
use bridge_engine::table::Table;
use vtable_tools::Result;

use super::Outcome;
use crate::listing::Listing;

/// By table name.
#[derive(Default)]
pub struct ViewHistory(RefCell<HashMap<String, ViewChanges>>);

impl ViewHistory {
    /// Runs `change`, and notes whichever of the table's settings it leaves different.
    pub fn track<T>(
        &self,
        table: &Table,
        listing: &Listing,
        change: impl FnOnce(&mut ViewChanges) -> Result<T>,
    ) -> Result<T> {
        let (mut changes, before) = (self.take(&table.name, listing), settings(table));
        let result = change(&mut changes);
        for (before, after) in
            before.into_iter().zip(settings(table)).filter(|(before, after)| before != after)
        {
            let last = changes.settings.remove(&before.aspect);
            changes.settings.insert(before.aspect, Step::after(last, before, after));
        }
        self.0.borrow_mut().insert(table.name.clone(), changes);
        result
    }

    pub(super) fn take(&self, table: &str, listing: &Listing) -> ViewChanges {
        let mut all = self.0.borrow_mut();
        all.retain(|name, _| listing.grids.iter().any(|bound| bound.name == *name));
        all.remove(table).unwrap_or_default()
    }
}

/// None where the adapter has no view.
pub fn settings(table: &Table) -> Vec<Setting> {
    table.grid.view().map(|view| view.settings()).unwrap_or_default()
}

/// As the user had it, and as the agent left it.
struct Step<T> {
    found: T,
    left: T,
}

impl<T: PartialEq> Step<T> {
    /// If the user has changed it since the last step, theirs is now the state to go back to.
    fn after(last: Option<Self>, before: T, left: T) -> Self {
        Self { found: last.filter(|last| last.left == before).map_or(before, |last| last.found), left }
    }
}

#[derive(Default)]
pub struct ViewChanges {
    settings: BTreeMap<Aspect, Step<Setting>>,
    /// By column id.
    widths: Vec<(Handle, Step<Width>)>,
    /// Each moved field, with its lines, oldest first.
    moves: Vec<(String, Step<usize>)>,
    pub folds: Folds,
}

impl ViewChanges {
    pub fn note_width(&mut self, column: Handle, before: Width, after: Width) {
        let last =
            self.widths.iter().position(|(id, _)| *id == column).map(|index| self.widths.remove(index).1);
        self.widths.push((column, Step::after(last, before, after)));
    }

    pub fn note_move(&mut self, field: &str, from: usize, to: usize) {
        self.moves.push((field.into(), Step { found: from, left: to }));
    }

    /// Leaves alone whatever the user has changed since.
    pub(super) fn reset(self, table: &Table, outcome: &mut Outcome) -> Result<()> {
        let (view, Self { settings, widths, moves, folds }) = (table.view()?, self);
        let now = view.settings();
        let (mine, theirs): (Vec<_>, Vec<_>) =
            settings.into_values().partition(|step| now.contains(&step.left));
        outcome.notes.extend(theirs.iter().map(|step| {
            format!("The {} has been changed by someone else since, and stays.", step.left.aspect.name())
        }));
        // What decides which rows there are goes first, and positions among them last.
        let (rows, positions): (Vec<_>, Vec<_>) = mine
            .into_iter()
            .map(|step| step.found)
            .partition(|found| matches!(found.aspect, Aspect::Filter | Aspect::Sort));
        let restore = |settings: Vec<Setting>| -> Result<Vec<_>> {
            settings.iter().map(|setting| view.restore(setting).map(|()| setting.aspect.name())).collect()
        };

        let mut restored = restore(rows)?;
        if let Some(folds) = folds {
            view.restore_folds(&folds)?;
            restored.push("open nodes");
        }
        for (field, step) in moves.iter().rev() {
            if table.reopen()?.field(field).is_ok_and(|field| field.line() == Some(step.left)) {
                view.move_line(step.left, step.found)?;
                restored.push("column order");
            }
        }
        for (column, step) in widths {
            let col = (0..view.dimensions().cols).find(|col| view.column_id(*col) == column);
            if let Some(col) =
                col.filter(|col| view.width(*col).is_ok_and(|now| now.pixels == step.left.pixels))
            {
                view.set_width(col, step.found)?;
                restored.push("column widths");
            }
        }
        if view.clear_highlight()? {
            restored.push("highlight");
        }
        restored.extend(restore(positions)?);
        restored.dedup();
        outcome.restored = Some(restored);
        Ok(())
    }
}

//! What the agent has changed in each table's view, so that `reset` can put it back.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use bridge_engine::grid::{Aspect, Folds, GridView, Handle, Setting, Width};
use bridge_engine::table::Table;
use bridge_page::js::Js;
use vtable_tools::Result;

use super::Outcome;
use super::status::{RecordCounts, condition_of};
use crate::listing::{Bound, Listing};

/// By table name.
#[derive(Default)]
pub struct ViewHistory(RefCell<BTreeMap<String, ViewChanges>>);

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
        let is_sort_apps = std::mem::take(&mut changes.is_sort_apps);
        for (before, after) in before.into_iter().zip(settings(table)) {
            if before == after || is_sort_apps && before.aspect == Aspect::Sort {
                continue;
            }
            changes.is_rearranged |= arranges_rows(before.aspect);
            changes.superseded.remove(&before.aspect);
            let last = changes.settings.remove(&before.aspect);
            changes.settings.insert(before.aspect, Step::after(last, before, after));
        }
        self.0.borrow_mut().insert(table.name.clone(), changes);
        result
    }

    pub(super) fn reset(&self, table: &Table, listing: &Listing, outcome: &mut Outcome) -> Result<()> {
        let (changes, before) = (self.take(&table.name, listing), settings(table));
        let instance = changes.instance.clone();
        let result = changes.reset(table, outcome);
        let is_rearranged =
            settings(table).iter().any(|now| arranges_rows(now.aspect) && !before.contains(now));
        let none = ViewChanges { instance, is_rearranged, ..ViewChanges::default() };
        self.0.borrow_mut().insert(table.name.clone(), none);
        result
    }

    pub(super) fn note_grids(&self, listing: &Listing) {
        for bound in &listing.grids {
            let changes = self.take(&bound.name, listing);
            self.0.borrow_mut().insert(bound.name.clone(), changes);
        }
    }

    pub(super) fn visit(&self, mut visit: impl FnMut(&str, &mut ViewChanges)) {
        // Taken out, since a look at a grid may run the page's code.
        let mut all = self.0.take();
        all.iter_mut().for_each(|(table, changes)| visit(table, changes));
        self.0.borrow_mut().append(&mut all);
    }

    fn take(&self, table: &str, listing: &Listing) -> ViewChanges {
        let mut all = self.0.borrow_mut();
        all.retain(|name, _| listing.grids.iter().any(|bound| bound.name == *name));
        all.remove(table).unwrap_or_else(|| {
            let weak = |bound: &Bound| Js::global().get("WeakRef").construct((bound.grid.instance(),));
            let instance = listing.pick(Some(table)).and_then(weak).unwrap_or_default();
            ViewChanges { instance, ..ViewChanges::default() }
        })
    }
}

fn arranges_rows(aspect: Aspect) -> bool {
    matches!(aspect, Aspect::Filter | Aspect::Sort | Aspect::Page)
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
    /// A `WeakRef` to the grid's.
    instance: Js,
    settings: BTreeMap<Aspect, Step<Setting>>,
    /// Those that someone else was seen to have changed since, even if they have come back to the agent's.
    superseded: BTreeSet<Aspect>,
    /// By column id.
    widths: Vec<(Handle, Step<Width>)>,
    /// Each moved field, with its column id and its lines, oldest first.
    moves: Vec<(String, Handle, Step<usize>)>,
    pub folds: Folds,
    pub(super) has_highlight: bool,
    /// The app has taken the present step's sort over, so it is not the bridge's to put back.
    pub(super) is_sort_apps: bool,
    /// The page is still to be told of a new filter, sort or page.
    pub(super) is_rearranged: bool,
    /// The last counts, and the grid's sizes at the time.
    pub(super) counted: (Vec<usize>, RecordCounts),
}

impl ViewChanges {
    pub fn note_width(&mut self, column: Handle, before: Width, after: Width) {
        let last =
            self.widths.iter().position(|(id, _)| *id == column).map(|index| self.widths.remove(index).1);
        self.widths.push((column, Step::after(last, before, after)));
    }

    pub fn note_move(&mut self, field: &str, column: Handle, from: usize, to: usize) {
        self.moves.push((field.into(), column, Step { found: from, left: to }));
    }

    pub(super) fn instance(&self) -> Option<Js> {
        self.instance.call_if_present("deref", ()).ok()?.present()
    }

    /// The aspects that are as the agent left them, and not as the user had them.
    pub(super) fn held_aspects(&mut self, now: &[Setting]) -> Vec<Aspect> {
        let lost = self.settings.iter().filter(|(_, step)| !now.contains(&step.left));
        self.superseded.extend(lost.map(|(aspect, _)| *aspect));
        let changed = self.settings.iter().filter(|(_, step)| step.found != step.left);
        changed.map(|(aspect, _)| *aspect).filter(|aspect| !self.superseded.contains(aspect)).collect()
    }

    /// Whether a column is still as wide as the agent made it, or where the agent put it.
    pub(super) fn holds_columns(&self, view: &dyn GridView) -> bool {
        let is_resized = |(column, step): &(Handle, Step<Width>)| {
            step.found.pixels != step.left.pixels && col_as_left(view, column, step).is_some()
        };
        let is_moved = |(_, column, step): &(String, Handle, Step<usize>)| {
            step.found != step.left && view.column_id(step.left) == *column
        };
        self.widths.iter().any(is_resized) || self.moves.iter().any(is_moved)
    }

    /// Leaves alone whatever the user has changed since.
    fn reset(self, table: &Table, outcome: &mut Outcome) -> Result<()> {
        let (view, Self { settings, widths, moves, folds, .. }) = (table.view()?, self);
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
        // One that there is no note of, as after a trap.
        if condition_of(&table.arrangement()).is_some() {
            view.filter(None)?;
            restored.insert(0, Aspect::Filter.name());
        }
        if let Some(folds) = folds {
            view.restore_folds(&folds)?;
            restored.push("open nodes");
        }
        for (field, _, step) in moves.iter().rev() {
            if table.reopen()?.field(field).is_ok_and(|field| field.line() == Some(step.left)) {
                view.move_line(step.left, step.found)?;
                restored.push("column order");
            }
        }
        for (column, step) in widths {
            if let Some(col) = col_as_left(view, &column, &step) {
                view.set_width(col, step.found)?;
                restored.push("column widths");
            }
        }
        if view.clear_highlight()? {
            restored.push("highlight");
        }
        restored.extend(restore(positions)?);
        // The user may have turned to a page that only the agent's filter had.
        if let Some(paging) = table.arrangement().paging.filter(|paging| paging.page > paging.pages) {
            view.turn_to(paging.pages - 1)?;
        }
        restored.dedup();
        outcome.restored = Some(restored);
        Ok(())
    }
}

/// Where a column is, if it still has the width that the agent gave it.
fn col_as_left(view: &dyn GridView, column: &Handle, step: &Step<Width>) -> Option<usize> {
    let col = (0..view.dimensions().cols).find(|col| view.column_id(*col) == *column);
    col.filter(|col| view.width(*col).is_ok_and(|now| now.pixels == step.left.pixels))
}

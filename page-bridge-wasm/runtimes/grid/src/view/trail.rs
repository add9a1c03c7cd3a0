//! What the agent has changed in each table's view, so that `reset` can put it back.

use std::cell::RefCell;
use std::collections::HashMap;

use vtable_tools::Result;

use super::Outcome;
use crate::adapter::{ColumnId, Folds, Grid, Place, Setting};
use crate::table::Table;
use crate::tables::Listing;

#[derive(Default)]
pub struct Trails(RefCell<HashMap<String, Trail>>);

impl Trails {
    /// Runs `change`, and notes whichever of the table's settings it leaves different.
    pub fn changing<T>(
        &self,
        table: &Table,
        listing: &Listing,
        change: impl FnOnce(&mut Trail) -> Result<T>,
    ) -> Result<T> {
        let mut trail = self.take(&table.name, listing)?;
        let before = table.grid.settings();
        let result = change(&mut trail);
        trail.note(before, table.grid.settings());
        self.0.borrow_mut().insert(table.name.clone(), trail);
        result
    }

    pub(super) fn take(&self, table: &str, listing: &Listing) -> Result<Trail> {
        let mut trails = self.0.borrow_mut();
        trails.retain(|name, _| listing.tables.iter().any(|bound| bound.name == *name));
        trails.remove(table).map_or_else(Trail::new, Ok)
    }
}

/// As the user had it, and as the agent left it.
#[derive(Clone)]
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

pub struct Trail {
    /// Parallel to [`Grid::settings`].
    settings: [Option<Step<Setting>>; 5],
    widths: Vec<(ColumnId, Step<(f64, bool)>)>,
    /// Each moved field, with its lines, oldest first.
    moves: Vec<(String, Step<usize>)>,
    pub folds: Folds,
}

impl Trail {
    fn new() -> Result<Self> {
        Ok(Self { settings: Default::default(), widths: Vec::new(), moves: Vec::new(), folds: Folds::new()? })
    }

    fn note(&mut self, before: [Setting; 5], after: [Setting; 5]) {
        for ((step, before), after) in
            self.settings.iter_mut().zip(before).zip(after).filter(|((_, before), after)| before != after)
        {
            *step = Some(Step::after(step.take(), before, after));
        }
    }

    pub fn note_width(&mut self, column: ColumnId, before: (f64, bool), after: (f64, bool)) {
        let last =
            self.widths.iter().position(|(id, _)| *id == column).map(|index| self.widths.remove(index).1);
        self.widths.push((column, Step::after(last, before, after)));
    }

    pub fn note_move(&mut self, field: &str, from: usize, to: usize) {
        self.moves.push((field.into(), Step { found: from, left: to }));
    }

    /// Leaves alone whatever the user has changed since.
    pub(super) fn reset(self, table: &Table, outcome: &mut Outcome) -> Result<()> {
        let (grid, Self { settings, widths, moves, folds }) = (&table.grid, self);
        let mut restored = Vec::new();
        let (mine, theirs): (Vec<_>, Vec<_>) = settings
            .into_iter()
            .zip(grid.settings())
            .filter_map(|(step, now)| Some((step?, now)))
            .partition(|(step, now)| step.left == *now);
        outcome.notes.extend(theirs.iter().map(|(_, now)| {
            format!("The {} has been changed by someone else since, and stays.", now.name())
        }));
        // What decides which rows there are goes first, and positions among them last.
        let (rows, positions): (Vec<_>, Vec<_>) = mine
            .into_iter()
            .map(|(step, _)| step.found)
            .partition(|found| matches!(found.name(), "filter" | "sort"));

        rows.iter().try_for_each(|found| restore(grid, found, &mut restored))?;
        if !folds.is_empty() {
            grid.restore_folds(&folds)?;
            restored.push("open nodes");
        }
        for (field, step) in moves.iter().rev() {
            if line_of(&table.reopen()?, field) == Some(step.left) {
                grid.move_line(step.left, step.found)?;
                restored.push("column order");
            }
        }
        for (column, step) in widths {
            if let Some(col) =
                grid.col_of(&column).filter(|col| grid.width(*col).is_ok_and(|now| now.0 == step.left.0))
            {
                grid.set_width(col, step.found)?;
                restored.push("column widths");
            }
        }
        if grid.clear_highlight()? {
            restored.push("highlight");
        }
        positions.iter().try_for_each(|found| restore(grid, found, &mut restored))?;
        restored.dedup();
        outcome.restored = Some(restored);
        Ok(())
    }
}

fn restore(grid: &Grid, setting: &Setting, restored: &mut Vec<&'static str>) -> Result<()> {
    grid.apply(setting).map(|_| restored.push(setting.name()))
}

/// The `col` of a field, or its `row` in a transposed table.
pub fn line_of(table: &Table, field: &str) -> Option<usize> {
    table
        .field(field)
        .ok()?
        .columns
        .iter()
        .find_map(|column| if let Place::Line(line) = column.place { Some(line) } else { None })
}

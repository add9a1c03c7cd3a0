//! What the page and its user are told of the agent's changes to a view, and the user's way to put one back.

use std::rc::Rc;

use bridge_engine::grid::{Arrangement, Aspect, FilterRule, Grid, Paging};
use bridge_engine::table::{Environment, Table};
use bridge_grid::PageGrid;
use bridge_page::clock::keep_alive;
use bridge_page::mask;
use vtable_tools::Result;

use super::Outcome;
use super::changes::ViewChanges;
use crate::GridTools;
use crate::tables::PageTables;

/// A change of the agent's that still holds.
#[derive(Clone, Copy, PartialEq)]
pub enum ViewChange {
    Filtered,
    FilterRemoved,
    Sorted,
    SortRemoved,
    PageTurned,
    Highlighted,
    ColumnsChanged,
}

#[derive(Clone, Copy, Default)]
pub struct RecordCounts {
    /// Those that pass the filter.
    pub shown: usize,
    pub total: usize,
    pub hidden_ticks: usize,
}

pub struct ViewStatus {
    pub table: String,
    pub grid: Rc<dyn PageGrid>,
    /// The one that hides most comes first.
    pub changes: Vec<ViewChange>,
    /// The condition of the agent's filter.
    pub condition: Option<String>,
    pub counts: RecordCounts,
    pub paging: Option<Paging>,
    /// Whether the bridge has changed the filter, the sort or the page since the last status.
    pub is_rearranged: bool,
}

impl GridTools {
    /// Those of the tables where there is something to tell. It is quick enough to be asked several times a second.
    pub fn view_statuses(&self) -> Vec<ViewStatus> {
        let mut statuses = Vec::new();
        self.view_history.visit(|table, changes| {
            let grid = changes.instance().and_then(|instance| self.registry.grid_of(&instance));
            statuses.extend(grid.and_then(|grid| status_of(table, grid, changes)));
        });
        statuses
    }

    /// A filter outlasts a trap, which the note of it does not.
    pub fn recall_filters(&self) {
        self.view_history.note_grids(&self.registry.list());
    }

    /// Does for the user what `reset` does for the agent.
    pub fn restore_view(&self, name: &str) -> Result<()> {
        let tables = PageTables::new(&self.registry);
        let bound = tables.listing.pick(Some(name))?;
        let is_typing = || bound.grid.view().is_some_and(|view| view.typing_in().is_some());
        // Their text must be in its record before the rows move. If the app refuses it, the app says why.
        if is_typing() {
            bound.geometry()?.open_editor()?.map_or(Ok(()), |editor| editor.finish())?;
        }
        if is_typing() {
            return Ok(());
        }
        self.view_history.reset(&*tables.table(Some(name))?, &tables.listing, &mut Outcome::default())
    }
}

/// That of the agent's filter, if the grid has one.
pub fn condition_of(arrangement: &Arrangement) -> Option<String> {
    arrangement.filter.iter().find_map(|rule| match rule {
        FilterRule::Condition { r#where } => Some(r#where.to_text()),
        _ => None,
    })
}

fn status_of(table: &str, grid: Rc<dyn PageGrid>, own: &mut ViewChanges) -> Option<ViewStatus> {
    let (view, arrangement) = (grid.view()?, grid.arrangement());
    let condition = condition_of(&arrangement);
    let held = own.held_aspects(&view.settings());
    let candidates = [
        (ViewChange::Filtered, condition.is_some()),
        (ViewChange::FilterRemoved, held.contains(&Aspect::Filter) && arrangement.filter.is_empty()),
        (ViewChange::Sorted, held.contains(&Aspect::Sort) && !arrangement.sort.is_empty()),
        (ViewChange::SortRemoved, held.contains(&Aspect::Sort) && arrangement.sort.is_empty()),
        (ViewChange::PageTurned, held.contains(&Aspect::Page) && arrangement.paging.is_some()),
        (ViewChange::Highlighted, own.has_highlight),
        (ViewChange::ColumnsChanged, own.holds_columns(view)),
    ];
    let changes: Vec<_> =
        candidates.into_iter().filter_map(|(change, holds)| holds.then_some(change)).collect();
    let is_rearranged = std::mem::take(&mut own.is_rearranged);
    if changes.is_empty() && !is_rearranged {
        return None;
    }
    let sizes = view.sizes();
    if is_rearranged || own.counted.0 != sizes {
        own.counted = (sizes, count(table, grid.clone()).ok()?);
    }
    let (counts, paging) = (own.counted.1, arrangement.paging);
    Some(ViewStatus { table: table.into(), grid, changes, condition, counts, paging, is_rearranged })
}

fn count(name: &str, grid: Rc<dyn Grid>) -> Result<RecordCounts> {
    let table = Table::open_columns(name, &grid, &Environment::new(mask::of_page(), keep_alive))?;
    Ok(RecordCounts {
        shown: table.shown_count()?,
        total: table.records.count(),
        hidden_ticks: table.view()?.hidden_ticks()?,
    })
}

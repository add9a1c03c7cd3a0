//! What stands behind a grid: the app's server, and its ways of showing other rows. No grid library knows of these, so
//! the page works them out from what it sees.

use std::rc::Rc;

use vtable_tools::Result;

use crate::Task;
use crate::grid::{Extent, GridStructure, Record};
use crate::pages::Snapshot;
use crate::table::Table;

pub trait Backend {
    /// Whether the app has more rows than it has given the grid.
    fn extent(&self, table: &Table) -> Extent;

    /// Whether a server keeps the rows, so that a change to the grid's array alone would be lost.
    fn has_server(&self, table: &Table) -> bool;

    /// An edit of the table has made the app send a save.
    fn note_save(&self) {}

    /// The page's own functions for adding and removing records, if it gave any.
    fn structure(&self) -> Option<&dyn GridStructure> {
        None
    }

    /// None if there is no way to turn the app's pages.
    fn position(&self, table: &Table) -> Option<Position>;

    /// Asks the app for `page`, or for one on the way to it, and returns which. The rows come later. None if its
    /// pager goes no further that way. `from` is the page that is shown, if the caller knows.
    fn step_towards(&self, table: &Table, from: Option<usize>, page: usize) -> Result<Option<usize>>;

    /// Gets a page without showing it, if the page gave a function for that. Nothing is asked until it is awaited.
    fn fetch(&self, _page: usize) -> Option<Task<'_, Result<Fetched>>> {
        None
    }

    /// The table's latest snapshot.
    fn snapshot(&self, table: &Table) -> Option<Rc<Snapshot>>;
}

/// Pages count from 1.
#[derive(Clone, Copy, Default)]
pub struct Position {
    /// None where the app does not say.
    pub page: Option<usize>,
    pub pages: Option<usize>,
    /// Further pages may come into sight from the last of `pages`.
    pub may_have_more: bool,
    /// The pages can be turned only one by one.
    pub only_steps: bool,
}

pub struct Fetched {
    pub records: Vec<Record>,
    pub total: Option<usize>,
}

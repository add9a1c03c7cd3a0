//! The page's tables, and how one is found again later.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use vtable_tools::{Code, Result};

use super::Table;
use crate::settle::Observation;

/// The page's grids at one moment. Each is read at most once.
pub trait Tables {
    /// Those of the live grids.
    fn grid_names(&self) -> Vec<String>;

    fn table(&self, name: &str) -> Result<Rc<Table>>;

    /// Starts to follow what the app does.
    fn observe(&self) -> Result<Box<dyn Observation>>;
}

/// Looks at the page's grids afresh. The history holds this and not a grid, so that it keeps no grid alive.
pub type FindTables = Rc<dyn Fn() -> Rc<dyn Tables>>;

/// Names a table across a reload, or an app's making its grid anew, after which its number may be another.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TableRef {
    pub name: String,
    /// The fields that have a column, sorted.
    columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner_id: Option<String>,
}

impl TableRef {
    pub fn of(table: &Table) -> Self {
        let in_grid = table.fields.iter().filter(|field| field.is_in_grid());
        let mut columns: Vec<_> = in_grid.map(|field| field.name.clone()).collect();
        columns.sort();
        Self { name: table.name.clone(), columns, owner_id: table.grid.owner_id() }
    }

    pub fn fits(&self, table: &Table) -> bool {
        let other = Self::of(table);
        other.columns == self.columns && other.owner_id == self.owner_id
    }

    /// The table of that name if it has the same columns, or else the only one that has.
    pub fn find(&self, tables: &dyn Tables) -> Result<Rc<Table>> {
        let open = |name: &str| tables.table(name).ok().filter(|table| self.fits(table));
        let only_other = || {
            // The first letter tells the class, and an HTML table may well have a VTable's columns.
            let of_class = tables.grid_names().into_iter().filter(|name| name.get(..1) == self.name.get(..1));
            let mut alike = of_class.filter_map(|name| open(&name));
            alike.next().filter(|_| alike.next().is_none())
        };
        open(&self.name).or_else(only_other).ok_or_else(|| {
            let closed = if self.owner_id.is_some() { ", or its master's row may be closed" } else { "" };
            Code::NotFound.error(format!(
                "The page has no table `{}` as it was; the app may have replaced it{closed}.",
                self.name
            ))
        })
    }
}

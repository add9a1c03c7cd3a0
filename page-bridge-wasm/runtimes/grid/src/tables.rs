//! The page's tables for the length of one call. Each is read at most once, so a call sees one state of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::rc::Rc;

use bridge_engine::edit::{FindTables, Tables};
use bridge_engine::files::Transfer;
use bridge_engine::sql::{Catalog, Provider, Source};
use bridge_engine::table::{Environment, Table};
use bridge_page::clock::keep_alive;
use bridge_page::mask;
use vtable_tools::Result;

use crate::Registry;
use crate::declared_types::declared_for;
use crate::listing::{Bound, Listing};

pub fn environment() -> Environment {
    Environment { mask: mask::of_page(), clock: keep_alive, declared: Vec::new() }
}

/// What lets an edit, and its undo, look at the page again later.
pub fn finder(registry: &Rc<Registry>) -> FindTables {
    let registry = registry.clone();
    Rc::new(move || Rc::new(OpenGrids::of(Rc::new(registry.list()))))
}

pub struct PageTables {
    pub listing: Rc<Listing>,
    pub grids: Rc<OpenGrids>,
    /// These grids, and all else that SQL may name.
    pub catalog: Catalog,
}

impl PageTables {
    pub fn new(registry: &Registry) -> Self {
        Self::with_files(registry, None)
    }

    pub fn with_files(registry: &Registry, transfer: Option<&Rc<Transfer>>) -> Self {
        let listing = Rc::new(registry.list());
        let grids = Rc::new(OpenGrids::of(listing.clone()));
        Self { listing, catalog: (registry.make_catalog)(grids.clone(), transfer), grids }
    }

    /// The table called `name`, or the only one that the user can see.
    pub fn table(&self, name: Option<&str>) -> Result<Rc<Table>> {
        self.grids.table(&self.listing.pick(name)?.name)
    }

    /// The rows of `table` for which an SQL condition holds.
    pub fn rows_where(&self, table: &Table, condition: &str) -> Result<Vec<usize>> {
        let mut rows = BTreeSet::new();
        // The line break ends any comment in the condition.
        self.catalog.query(
            &format!("SELECT _row FROM {} WHERE ({condition}\n)", table.name),
            &mut |row| {
                let row = row.first().and_then(|row| row.to_text().parse::<usize>().ok());
                rows.extend(row.filter(|row| table.records.has(*row)));
                ControlFlow::Continue(())
            },
        )?;
        Ok(rows.into_iter().collect())
    }

    /// What could not be seen of the tables that were read, and what the files hold.
    pub fn notes(&self) -> Result<Vec<String>> {
        self.catalog.notes()
    }
}

pub struct OpenGrids {
    listing: Rc<Listing>,
    opened: RefCell<Vec<Rc<Table>>>,
}

impl OpenGrids {
    fn of(listing: Rc<Listing>) -> Self {
        Self { listing, opened: RefCell::default() }
    }
}

impl Tables for OpenGrids {
    fn table(&self, name: &str) -> Result<Rc<Table>> {
        let bound = self.listing.pick(Some(name))?;
        if let Some(opened) = self.opened.borrow().iter().find(|table| table.name == bound.name) {
            return Ok(opened.clone());
        }
        let declared = declared_for(&bound.names().collect::<Vec<_>>());
        let table =
            Rc::new(Table::open(&bound.name, &bound.data(), &Environment { declared, ..environment() })?);
        self.opened.borrow_mut().push(table.clone());
        Ok(table)
    }
}

impl Provider for OpenGrids {
    fn names(&self) -> Vec<String> {
        self.listing.grids.iter().flat_map(Bound::names).cloned().collect()
    }

    fn unseen(&self) -> &[String] {
        &self.listing.notes
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        Ok(self.table(name)?)
    }

    fn notes(&self) -> Result<Vec<String>> {
        let opened = self.opened.borrow().clone();
        Ok(opened.iter().map(|table| table.notes()).collect::<Result<Vec<_>>>()?.concat())
    }
}

//! The page's tables for the length of one call. Each is read at most once, so a call sees one state of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::rc::Rc;

use bridge_engine::files::Transfer;
use bridge_engine::sql::{Catalog, Provider, Source};
use vtable_tools::Result;

use super::table::Table;
use super::tables::{Bound, Listing, Tables};

pub struct Page {
    pub listing: Rc<Listing>,
    pub catalog: Catalog,
    grids: Rc<Grids>,
}

struct Grids {
    listing: Rc<Listing>,
    opened: RefCell<Vec<Rc<Table>>>,
}

impl Page {
    pub fn new(tables: &Tables) -> Self {
        Self::with_files(tables, None)
    }

    pub fn with_files(tables: &Tables, transfer: Option<&Rc<Transfer>>) -> Self {
        let listing = Rc::new(tables.list());
        let grids = Rc::new(Grids { listing: listing.clone(), opened: RefCell::default() });
        Self { listing, catalog: (tables.assemble)(grids.clone(), transfer), grids }
    }

    pub fn table(&self, name: Option<&str>) -> Result<Rc<Table>> {
        self.grids.table(name)
    }

    /// The rows of `table` for which an SQL condition holds.
    pub fn rows_where(&self, table: &Table, condition: &str) -> Result<Vec<usize>> {
        let mut rows = BTreeSet::new();
        // The line break ends any comment in the condition.
        self.catalog.query(
            &format!("SELECT _row FROM {} WHERE ({condition}\n)", table.name),
            &mut |row| {
                let row = row.first().and_then(|row| row.to_text().parse::<usize>().ok());
                rows.extend(row.filter(|row| table.records.present.get(*row) == Some(&true)));
                ControlFlow::Continue(())
            },
        )?;
        Ok(rows.into_iter().collect())
    }

    pub fn notes(&self) -> Result<Vec<String>> {
        self.catalog.notes()
    }
}

impl Grids {
    /// The table called `name`, or the only one that the user can see.
    pub fn table(&self, name: Option<&str>) -> Result<Rc<Table>> {
        let bound = self.listing.pick(name)?;
        if let Some(opened) = self.opened.borrow().iter().find(|table| table.name == bound.name) {
            return Ok(opened.clone());
        }
        let table = Rc::new(Table::open(&bound.name, &bound.found.grid)?);
        self.opened.borrow_mut().push(table.clone());
        Ok(table)
    }
}

impl Provider for Grids {
    fn names(&self) -> Vec<String> {
        self.listing.tables.iter().flat_map(Bound::names).cloned().collect()
    }

    fn unseen(&self) -> &[String] {
        &self.listing.notes
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        Ok(self.table(Some(name))?)
    }

    fn notes(&self) -> Result<Vec<String>> {
        let opened = self.opened.borrow().clone();
        Ok(opened.iter().map(|table| table.notes()).collect::<Result<Vec<_>>>()?.concat())
    }
}

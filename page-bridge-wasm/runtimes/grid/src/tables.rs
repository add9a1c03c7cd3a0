//! The page's tables for the length of one call. Each is read at most once, so a call sees one state of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::rc::Rc;

use bridge_engine::files::Transfer;
use bridge_engine::grid::Grid;
use bridge_engine::pages::snapshot_name;
use bridge_engine::reply::Reply;
use bridge_engine::settle::Observation;
use bridge_engine::sql::{Catalog, Provider, Source};
use bridge_engine::table::{Environment, FindTables, Table, Tables};
use bridge_page::clock::keep_alive;
use bridge_page::mask;
use vtable_tools::Result;

use crate::Registry;
use crate::appearance::GridAppearance;
use crate::backend::{Backends, Collected, PageBackend};
use crate::listing::{Bound, Listing};
use crate::table_options::TableOptions;

fn environment(options: &TableOptions) -> Environment {
    let (declared, key) = (options.types.clone(), options.key.clone());
    Environment { declared, key, ..Environment::new(mask::of_page(), keep_alive) }
}

/// What lets an edit, and its undo, look at the page again later.
pub fn finder(registry: &Rc<Registry>) -> FindTables {
    let registry = registry.clone();
    Rc::new(move || Rc::new(OpenGrids::of(&registry, None)))
}

pub struct PageTables {
    pub listing: Rc<Listing>,
    pub grids: Rc<OpenGrids>,
    /// These grids, and all else that SQL may name.
    pub catalog: Catalog,
}

impl PageTables {
    pub fn new(registry: &Registry) -> Self {
        Self::open(registry, None, None)
    }

    /// `reply` is told of each table that is opened and that the page holds only in part.
    pub fn for_call(registry: &Registry, transfer: Option<&Rc<Transfer>>, reply: &Reply) -> Self {
        Self::open(registry, transfer, Some(reply.clone()))
    }

    fn open(registry: &Registry, transfer: Option<&Rc<Transfer>>, reply: Option<Reply>) -> Self {
        let grids = Rc::new(OpenGrids::of(registry, reply));
        Self {
            listing: grids.listing.clone(),
            catalog: (registry.make_catalog)(grids.clone(), transfer),
            grids,
        }
    }

    /// The table called `name`, or the only one that the user can see.
    pub fn table(&self, name: Option<&str>) -> Result<Rc<Table>> {
        self.grids.table(name.map_or_else(|| self.listing.pick(None).map(|bound| &*bound.name), Ok)?)
    }

    /// A live grid for a quick read, as [`Table::open_columns`] gives it.
    pub fn columns_of(&self, name: Option<&str>) -> Result<Table> {
        let bound = self.listing.pick(name)?;
        let table = Table::open_columns(&bound.name, &bound.data(), &self.grids.environment_of(bound))?;
        self.grids.note_partial(&table);
        Ok(table)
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
    backends: Rc<Backends>,
    reply: Option<Reply>,
    opened: RefCell<Vec<Rc<Table>>>,
}

impl OpenGrids {
    fn of(registry: &Registry, reply: Option<Reply>) -> Self {
        Self {
            listing: Rc::new(registry.list()),
            backends: registry.backends.clone(),
            reply,
            opened: RefCell::default(),
        }
    }

    fn environment_of(&self, bound: &Bound) -> Environment {
        let options = TableOptions::of(bound.names());
        let own = Environment {
            appearance: Some(Rc::new(GridAppearance(bound.grid.clone()))),
            ..environment(&options)
        };
        // The page's pager, and what it fetches, are about the master.
        if bound.master.is_some() {
            return own;
        }
        let backend = PageBackend::new(&self.backends, &self.listing, bound, options.source.clone());
        Environment { backend: Some(Rc::new(backend)), ..own }
    }

    fn note_partial(&self, table: &Table) {
        if let Some((reply, partial)) = self.reply.as_ref().and_then(|reply| Some((reply, table.partial()?)))
        {
            reply.note_partial(partial);
        }
    }

    /// The snapshot of this name. A live table that the page has named so comes first.
    fn collected(&self, name: &str) -> Option<Collected> {
        let is_called =
            |own: &Collected| own.names.iter().any(|live| snapshot_name(live).eq_ignore_ascii_case(name));
        self.backends
            .collected()
            .into_iter()
            .find(is_called)
            .filter(|_| self.listing.pick(Some(name)).is_err())
    }

    fn open_once(
        &self,
        name: &str,
        grid: Rc<dyn Grid>,
        environment: impl FnOnce() -> Environment,
    ) -> Result<Rc<Table>> {
        if let Some(opened) = self.opened.borrow().iter().find(|table| table.name == name) {
            return Ok(opened.clone());
        }
        let table = Rc::new(Table::open(name, &grid, &environment())?);
        self.note_partial(&table);
        self.opened.borrow_mut().push(table.clone());
        Ok(table)
    }
}

impl Tables for OpenGrids {
    fn grid_names(&self) -> Vec<String> {
        self.listing.grids.iter().map(|bound| bound.name.clone()).collect()
    }

    fn table(&self, name: &str) -> Result<Rc<Table>> {
        if let Some(Collected { snapshot, names, .. }) = self.collected(name) {
            return self
                .open_once(&snapshot.name(), snapshot, || environment(&TableOptions::of(names.iter())));
        }
        let bound = self.listing.pick(Some(name))?;
        // So that the reply says how to join the two, and if the page holds only some of the masters.
        bound.master.as_ref().map(|master| self.table(master)).transpose()?;
        self.open_once(&bound.name, bound.data(), || self.environment_of(bound))
    }

    fn observe(&self) -> Result<Box<dyn Observation>> {
        self.backends.watch()?.observe_write()
    }
}

impl Provider for OpenGrids {
    fn names(&self) -> Vec<String> {
        let snapshots =
            self.backends.collected().into_iter().flat_map(|own| own.names).map(|live| snapshot_name(&live));
        self.listing.grids.iter().flat_map(Bound::names).cloned().chain(snapshots).collect()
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

//! The page's tables for the length of one call. Each is read at most once, so a call sees one state of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::rc::Rc;

use vtable_tools::Result;

use super::files::FileTable;
use super::table::Table;
use super::tables::{Bound, Listing, Tables};
use crate::sheet::{self, SheetTable};
use crate::sql::{Catalog, Session, Source};
use crate::transfer::Transfer;
use crate::turn::pulse;

pub struct Page {
    pub listing: Listing,
    files: Vec<Rc<FileTable>>,
    opened: RefCell<Vec<Rc<Table>>>,
    sheets: RefCell<Vec<Rc<SheetTable>>>,
}

impl Page {
    pub fn new(tables: &Tables) -> Self {
        Self {
            listing: tables.list(),
            files: Vec::new(),
            opened: RefCell::default(),
            sheets: RefCell::default(),
        }
    }

    pub fn with_files(self, transfer: Option<&Rc<Transfer>>) -> Self {
        Self { files: transfer.map(FileTable::all).unwrap_or_default(), ..self }
    }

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

    pub fn sql(&self) -> Session<'_> {
        Session::new(self, pulse)
    }

    /// The rows of `table` for which an SQL condition holds.
    pub fn rows_where(&self, table: &Table, condition: &str) -> Result<Vec<usize>> {
        let mut rows = BTreeSet::new();
        // The line break ends any comment in the condition.
        self.sql().query(&format!("SELECT _row FROM {} WHERE ({condition}\n)", table.name), &mut |row| {
            let row = row.first().and_then(|row| row.to_text().parse::<usize>().ok());
            rows.extend(row.filter(|row| table.records.present.get(*row) == Some(&true)));
            ControlFlow::Continue(())
        })?;
        Ok(rows.into_iter().collect())
    }

    /// What could not be seen of the tables that were read, and what the files hold.
    pub fn notes(&self) -> Result<Vec<String>> {
        let opened = self.opened.borrow().clone();
        let sheets = self.sheets.borrow().clone();
        let others =
            self.files.iter().map(|file| file.notes()).chain(sheets.iter().map(|sheet| sheet.notes()));
        Ok(opened
            .iter()
            .map(|table| table.notes())
            .chain(others.map(Ok))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }
}

impl Catalog for Page {
    fn names(&self) -> Box<dyn Iterator<Item = String> + '_> {
        let files = self.files.iter().map(|file| file.name().to_owned());
        // Last and lazily, since listing them asks the workbook about each one's protection.
        let sheets = std::iter::once_with(sheet::Listed::all).flatten().flat_map(sheet::Listed::names);
        Box::new(self.listing.tables.iter().flat_map(Bound::names).cloned().chain(files).chain(sheets))
    }

    fn unseen(&self) -> &[String] {
        &self.listing.notes
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        if let Some(file) = self.files.iter().find(|file| file.name() == name) {
            return Ok(file.clone());
        }
        let is_grid = self.listing.tables.iter().flat_map(Bound::names).any(|own| own == name);
        let Some(sheet) = (!is_grid).then(|| sheet::Listed::called(name)).flatten() else {
            return Ok(self.table(Some(name))?);
        };
        let sheet = Rc::new(sheet.open()?);
        self.sheets.borrow_mut().push(sheet.clone());
        Ok(sheet)
    }
}

//! The functions that a page gives for one table in `sources`.

use std::rc::Rc;

use bridge_engine::backend::Fetched;
use bridge_engine::grid::{
    Field, GridStructure, Inserted, Insertion, OnError, Record, Records, Removal, Restructuring, Stored,
    unsupported,
};
use bridge_grid::PageGrid;
use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::Backends;

pub struct Source {
    /// Undefined if the page gave none.
    pub functions: Js,
    pub grid: Rc<dyn PageGrid>,
    pub backends: Rc<Backends>,
}

impl Source {
    pub fn has(&self, function: &'static str) -> bool {
        self.functions.get(function).is_function()
    }

    pub fn has_pages(&self) -> bool {
        self.has("fetchPage") || self.has("goTo")
    }

    pub fn page(&self) -> Option<usize> {
        self.functions.call_if_present("page", ()).ok()?.index()
    }

    pub fn go_to(&self, page: usize) -> Result<()> {
        self.track("goTo", None, self.functions.call("goTo", (page,))?)
    }

    /// The page's `fetchPage`, or else the grid's.
    pub fn fetcher(&self) -> Option<Js> {
        Some(self.functions.get("fetchPage")).filter(Js::is_function).or_else(|| self.grid.page_fetcher())
    }

    pub async fn fetch(&self, fetcher: Js, page: usize) -> Result<Fetched> {
        let answer = fetcher.apply(&self.functions, (page,))?.settled().await?;
        let rows = if answer.is_array() {
            answer.clone()
        } else {
            answer.get("rows").or_else(|| answer.get("records"))
        };
        if !rows.is_array() {
            return Err(
                Code::PageError.error("The page's `fetchPage` must give an array, or { rows, total }.")
            );
        }
        let records = rows.items().filter(Js::is_object).map(|row| self.grid.record_of(row)).collect();
        Ok(Fetched { records, total: answer.get("total").index() })
    }

    pub fn track(&self, function: &str, record: Option<&Js>, returned: Js) -> Result<()> {
        self.backends.watch()?.monitor()?.traffic.track(
            &format!("The page's `{function}`"),
            record,
            returned,
        );
        Ok(())
    }

    fn send(&self, function: &'static str, record: &Record) -> Result<()> {
        let object = self.grid.object_of(record);
        self.track(function, Some(&object), self.functions.call(function, (&object,))?)
    }

    /// For the one of `insert` and `remove` that the page did not give.
    fn grids_own(&self) -> Result<&dyn GridStructure> {
        self.grid.writer().ok_or_else(|| unsupported(self.grid.library(), "edit"))?.structure()
    }
}

impl GridStructure for Source {
    fn is_heard(&self, records: &Records, change: Restructuring) -> Result<bool> {
        let function = if change == Restructuring::Insert { "insert" } else { "remove" };
        Ok(self.has(function) || self.grids_own()?.is_heard(records, change)?)
    }

    fn new_record(&self, values: &[(&Field, Stored)]) -> Result<Record> {
        self.grids_own()?.new_record(values)
    }

    fn insert(
        &self,
        records: &Records,
        insertions: &[Insertion],
        on_error: OnError,
        done: &mut dyn FnMut(usize, Inserted),
    ) -> Result<()> {
        if !self.has("insert") {
            return self.grids_own()?.insert(records, insertions, on_error, done);
        }
        insertions.iter().enumerate().try_for_each(|(index, Insertion { record, .. })| {
            let inserted = Inserted { record: record.clone(), made_child_list: false };
            on_error.handle(self.send("insert", record).map(|()| done(index, inserted)))
        })
    }

    fn remove(
        &self,
        records: &Records,
        removals: &[Removal],
        on_error: OnError,
        done: &mut dyn FnMut(usize),
    ) -> Result<()> {
        if !self.has("remove") {
            return self.grids_own()?.remove(records, removals, on_error, done);
        }
        let mut removals = removals.iter().enumerate();
        removals.try_for_each(|(index, gone)| {
            on_error.handle(self.send("remove", &records.get(gone.row)).map(|()| done(index)))
        })
    }
}

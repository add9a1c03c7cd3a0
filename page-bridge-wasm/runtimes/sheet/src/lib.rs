//! The `sheet` runtime. Only `adapter` knows Univer's API.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod adapter;
mod cell;
mod dates;
mod export;
mod find;
mod formula;
mod formula_snapshot;
mod import;
mod inferred;
mod input;
#[cfg(test)]
mod malformed;
mod manage;
mod number_format;
mod pick;
mod ranges;
mod read;
mod rows_cols;
mod set_values;
mod sheet_name;
mod shift_log;
mod structure;
mod table;
mod unformatted_dates;
mod values;
mod widening;

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::mask::refusal;
use bridge_engine::reply::{Json, Reply};
use bridge_engine::sql::{Provider, Source};
use bridge_page::call::CallContext;
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::catalog::sheet::SheetCall;
use vtable_tools::workbook::address;
use vtable_tools::{Code, Result};

use adapter::{Book, Sheet};
use shift_log::ShiftLog;
use table::SheetTable;

pub async fn handle(
    request: SheetCall,
    books: &Rc<Workbooks>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    match request {
        SheetCall::Read(args) => read::handle(&args, &open(books)?, books, reply).await,
        SheetCall::Find(args) => find::handle(&args, &open(books)?, reply),
        SheetCall::SetValues(args) => set_values::handle(&args, books, call, reply).await,
        SheetCall::EditRowsCols(args) => {
            structure::perform(
                "sheet_edit_rows_cols",
                |book| rows_cols::plan(&args, book),
                books,
                call,
                reply,
            )
            .await
        }
        SheetCall::ExportXlsx(_) => export::handle(books, call, reply).await,
        SheetCall::ImportXlsx(args) => import::handle(&args, books, call, reply).await,
        SheetCall::ManageSheets(args) => manage::handle(&args, books, call, reply).await,
    }
}

fn open(books: &Workbooks) -> Result<Book> {
    if adapter::is_masked() {
        return Err(refusal("The workbook"));
    }
    Book::active(books.options.univer().ok_or_else(|| {
        Code::NoRuntime
            .error("This page has handed over no workbook: attachBridge({ runtimes: { sheet: univerAPI } }).")
    })?)
}

/// What the page has set in `attachBridge`. It may change at any time.
pub trait Options {
    /// Univer's facade.
    fn univer(&self) -> Option<Js>;
    fn allows_network_formulas(&self) -> bool;
}

/// What lasts between calls.
pub struct Workbooks {
    options: Rc<dyn Options>,
    shift_logs: RefCell<Vec<(Book, Rc<ShiftLog>)>>,
}

impl Workbooks {
    pub fn new(options: Rc<dyn Options>) -> Self {
        Self { options, shift_logs: RefCell::default() }
    }

    /// The sheets as SQL tables, for one call.
    pub fn provider(self: &Rc<Self>) -> Rc<dyn Provider> {
        Rc::new(SheetTables { books: self.clone(), opened: RefCell::default() })
    }

    /// Each sheet with its name in SQL.
    fn tables(&self, book: &Book) -> Result<Vec<(String, Sheet)>> {
        // Each workbook's sheets in the order seen, so that a number is never reused, even after a trap.
        let books = persistent::get_or("sheets", || Js::of(js_sys::Map::new()));
        let seen = books.call("get", (&book.id,))?.or_else(|| Js::of(js_sys::Array::new()));
        books.call("set", (&book.id, &seen))?;
        let named = |sheet: Sheet| {
            let number = match seen.call("indexOf", (&sheet.id,))?.index() {
                Some(place) => place + 1,
                None => seen.call("push", (&sheet.id,))?.index().unwrap_or_default(),
            };
            Ok((format!("s{number}"), sheet))
        };
        book.sheets()?.into_iter().map(named).collect()
    }

    /// It is kept from a workbook's first edit on.
    fn shift_log(&self, book: &Book) -> Result<Rc<ShiftLog>> {
        let known = self.shift_logs.borrow().clone();
        if let Some((_, shift_log)) = known.into_iter().find(|(own, _)| own.is(book)) {
            return Ok(shift_log);
        }
        let shift_log = Rc::new(ShiftLog::default());
        let listener = shift_log.clone();
        book.listen(move |event| listener.add(event))?;
        self.shift_logs.borrow_mut().push((book.clone(), shift_log.clone()));
        Ok(shift_log)
    }
}

/// The sheets that the SQL of one call may name. No cell is read until its sheet is opened.
struct SheetTables {
    books: Rc<Workbooks>,
    opened: RefCell<Vec<Rc<SheetTable>>>,
}

impl SheetTables {
    /// Empty where the page has no workbook.
    fn all(&self) -> Vec<(String, Sheet)> {
        open(&self.books).and_then(|book| self.books.tables(&book)).unwrap_or_default()
    }
}

/// A sheet's number, and its own name unless that could be taken for a number.
fn sql_names((number, sheet): &(String, Sheet)) -> impl Iterator<Item = &String> {
    let is_numbered = |name: &&String| name.get(1..).is_some_and(|rest| rest.parse::<usize>().is_ok());
    [number].into_iter().chain(Some(&sheet.name).filter(|name| !is_numbered(name)))
}

impl Provider for SheetTables {
    fn names(&self) -> Vec<String> {
        self.all().iter().flat_map(sql_names).cloned().collect()
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        let found = self.all().into_iter().find(|listed| sql_names(listed).any(|own| own == name));
        let (number, sheet) =
            found.ok_or_else(|| Code::NotFound.error(format!("The workbook has no sheet {name}.")))?;
        let table = Rc::new(SheetTable::open(number, sheet)?);
        self.opened.borrow_mut().push(table.clone());
        Ok(table)
    }

    fn notes(&self) -> Result<Vec<String>> {
        Ok(self.opened.borrow().iter().flat_map(|table| table.notes()).collect())
    }
}

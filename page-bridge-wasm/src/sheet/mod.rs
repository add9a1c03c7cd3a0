//! The `sheet` runtime. Only `adapter` knows Univer's API.

mod adapter;
mod address;
mod cell;
mod dates;
mod export;
mod find;
mod formula;
mod journal;
#[cfg(test)]
mod malformed;
mod manage;
mod pick;
mod read;
mod rows_cols;
mod set_values;
mod structure;
mod survey;
mod table;
mod values;

use std::cell::RefCell;
use std::rc::Rc;

use adapter::{Book, Sheet};
use journal::Journal;
pub use table::SheetTable;
use vtable_tools::catalog::sheet::SheetCall;
use vtable_tools::{Code, Result};

use crate::bridge::Bridge;
use crate::js::Js;
use crate::recovery::kept;
use crate::reply::{Json, Reply};
use crate::sql::{Provider, Source};
use crate::turn::Turn;

pub async fn handle(call: SheetCall, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
    match call {
        SheetCall::Read(args) => read::handle(&args, &open(bridge)?, &bridge.sheets, reply).await,
        SheetCall::Find(args) => find::handle(&args, &open(bridge)?, reply),
        SheetCall::SetValues(args) => set_values::handle(&args, bridge, turn, reply).await,
        SheetCall::EditRowsCols(args) => {
            structure::perform(
                "sheet_edit_rows_cols",
                &|book| rows_cols::plan(&args, book),
                (bridge, turn, reply),
            )
            .await
        }
        SheetCall::ExportXlsx(_) => export::handle(bridge, turn, reply).await,
        SheetCall::ManageSheets(args) => manage::handle(&args, bridge, turn, reply).await,
    }
}

fn open(bridge: &Bridge) -> Result<Book> {
    Book::active(bridge.attachments.runtime("sheet").ok_or_else(|| {
        Code::NoRuntime
            .error("This page has handed over no workbook: attachBridge({ runtimes: { sheet: univerAPI } }).")
    })?)
}

/// What lasts between calls.
#[derive(Default)]
pub struct Memory {
    journals: RefCell<Vec<(Book, Rc<Journal>)>>,
}

impl Memory {
    /// Each sheet with its name in SQL.
    fn tables(&self, book: &Book) -> Result<Vec<(String, Sheet)>> {
        // Each workbook's sheets in the order seen, so that a number is never reused, even after a trap.
        let books = kept::get_or("sheets", || Js::of(js_sys::Map::new()));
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
    fn journal(&self, book: &Book) -> Result<Rc<Journal>> {
        let known = self.journals.borrow().clone();
        if let Some((_, journal)) = known.into_iter().find(|(own, _)| own.is(book)) {
            return Ok(journal);
        }
        let journal = Rc::new(Journal::default());
        let heard = journal.clone();
        book.listen(move |event| heard.add(event))?;
        self.journals.borrow_mut().push((book.clone(), journal.clone()));
        Ok(journal)
    }
}

/// The sheets that the SQL of one call may name. No cell is read until its sheet is opened.
#[derive(Default)]
pub struct SheetTables {
    opened: RefCell<Vec<Rc<SheetTable>>>,
}

impl SheetTables {
    /// Empty where the page has no workbook.
    fn all(&self) -> Vec<(String, Sheet)> {
        Bridge::of_page().and_then(|bridge| bridge.sheets.tables(&open(&bridge)?)).unwrap_or_default()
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

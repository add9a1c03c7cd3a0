//! A sheet of an .xls or .ods. Calamine gives these only whole, with a place for every empty cell, so their size is
//! checked first.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Data, Dimensions, Ods, OdsError, Reader, Xls, XlsError, XlsOptions};
use vtable_tools::Result;

use super::builder::SheetBuilder;
use super::{choose, has_password, ods, unreadable};
use crate::files::read::sheet::{Sheet, too_many};
use crate::limits::MAX_FILE_CELLS;

pub fn read_xls(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet<'static>> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_FILE_CELLS;
    let book = Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
        XlsError::Password => has_password(),
        XlsError::CellLimitExceeded { .. } => too_many(MAX_FILE_CELLS, "cells"),
        error => unreadable(error),
    })?;
    choose(book, wanted, |book, name| {
        let merges = book.merge_cells_by_sheet_name(name).map_err(unreadable)?;
        sheet(book, name, &merges)
    })
}

pub fn read_ods(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet<'static>> {
    let merges = ods::survey(bytes)?;
    let book = Ods::new(Cursor::new(bytes)).map_err(|error| match error {
        OdsError::Password => has_password(),
        error => unreadable(error),
    })?;
    choose(book, wanted, |book, name| sheet(book, name, merges.get(name).map_or(&[], Vec::as_slice)))
}

fn sheet<'a>(
    book: &mut impl Reader<Cursor<&'a [u8]>, Error: Display>,
    name: &str,
    merges: &[Dimensions],
) -> Result<Sheet<'static>> {
    let values = book.worksheet_range(name).map_err(unreadable)?;
    let formulas = book.worksheet_formula(name).map_err(unreadable)?;
    let (top, left) = formulas.start().unwrap_or_default();
    let formulas = formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32));
    let mut formulas: Vec<_> = formulas.collect();
    // A formula may give empty text. If all do, their writer saved no results.
    let is_empty =
        |value: &Data| matches!(value, Data::Empty) || matches!(value, Data::String(text) if text.is_empty());
    if !formulas.iter().all(|place| values.get_value(*place).is_none_or(is_empty)) {
        formulas.clear();
    }
    let (top, left) = values.start().unwrap_or_default();
    let (mut cells, mut formulas) = (SheetBuilder::default(), formulas.into_iter().peekable());
    for (row, column, value) in values.used_cells().filter(|(.., value)| !is_empty(value)) {
        let place = (top + row as u32, left + column as u32);
        while let Some(formula) = formulas.next_if(|formula| *formula < place) {
            cells.push(formula, Data::Empty, true)?;
        }
        cells.push(place, value.clone(), false)?;
    }
    formulas.try_for_each(|formula| cells.push(formula, Data::Empty, true))?;
    cells.finish(merges)
}

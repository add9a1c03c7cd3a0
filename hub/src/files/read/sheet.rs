//! The cells of a file before they have types, and the limits on them. Only filled cells are kept, so a far cell
//! costs no more than a near one.

use std::borrow::Cow;

use vtable_tools::limits::{MAX_FILE_BYTES, MAX_FILE_COLUMNS, MAX_FILE_ROWS};
use vtable_tools::{Code, Error, Result};

use crate::limits::MAX_FILE_CELLS;

/// Room for titles, a header and totals around a table of the most rows.
const SPARE_ROWS: usize = 100;
/// One cell goes to the page in one message.
const MAX_CELL_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
    Bool(bool),
    /// Such as `#DIV/0!`.
    Error(Box<str>),
    /// A formula that was saved without its result.
    Uncalculated,
}

impl Cell<'_> {
    pub fn written(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Number(number) => number.to_string().into(),
            Self::Bool(flag) => flag.to_string().into(),
            Self::Error(error) => Cow::Borrowed(error),
            Self::Uncalculated => "".into(),
        }
    }
}

#[derive(Debug)]
pub struct Row<'a> {
    pub line: usize,
    /// How many fields the line has, empty ones too, in a format that has fields.
    pub fields: Option<usize>,
    /// With their columns, in order.
    pub cells: Vec<(usize, Cell<'a>)>,
}

impl<'a> Row<'a> {
    pub fn cell(&self, column: usize) -> Option<&Cell<'a>> {
        self.cells.iter().find(|(other, _)| *other == column).map(|(_, cell)| cell)
    }
}

/// How much the way that a file is saved says of its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Typing {
    /// Text may stand for a number, a date or a boolean.
    #[default]
    Loose,
    /// So too, and the file may be from where the decimal mark is a comma.
    Semicolons,
    /// Each value has the type that it is meant to have.
    Exact,
}

#[derive(Debug, Default)]
pub struct Sheet<'a> {
    pub rows: Vec<Row<'a>>,
    pub typing: Typing,
    pub notes: Vec<String>,
    cells: usize,
    text_bytes: usize,
}

/// The table in a sheet.
#[derive(Debug)]
pub struct RawTable<'a> {
    pub lines: Vec<usize>,
    pub columns: Vec<RawColumn<'a>>,
    pub typing: Typing,
    pub notes: Vec<String>,
}

#[derive(Debug, Default)]
pub struct RawColumn<'a> {
    pub name: String,
    /// With their rows, in order.
    pub cells: Vec<(usize, Cell<'a>)>,
}

impl<'a> Sheet<'a> {
    pub fn new(typing: Typing) -> Self {
        Self { typing, ..Self::default() }
    }

    pub fn start_row(&mut self, line: usize, fields: Option<usize>) -> Result<()> {
        if self.rows.last().is_some_and(|row| row.cells.is_empty()) && self.typing != Typing::Exact {
            self.rows.pop();
        }
        if self.rows.len() >= MAX_FILE_ROWS + SPARE_ROWS {
            return Err(too_many(MAX_FILE_ROWS, "rows"));
        }
        let usual = self.rows.last().map_or(0, |row| row.cells.len());
        self.rows.push(Row { line, fields, cells: Vec::with_capacity(usual) });
        Ok(())
    }

    /// Adds a cell to the latest row.
    pub fn push(&mut self, column: usize, cell: Cell<'a>) -> Result<()> {
        self.put(self.rows.len().saturating_sub(1), column, cell).map(drop)
    }

    /// Fills a place in the row at `index`, and returns whether it did. Spaces alone leave it empty.
    pub fn put(&mut self, index: usize, column: usize, cell: Cell<'a>) -> Result<bool> {
        let length = match &cell {
            Cell::Text(text) if self.typing != Typing::Exact && text.trim().is_empty() => return Ok(false),
            Cell::Text(text) => text.len(),
            _ => 0,
        };
        let Some(row) = self.rows.get_mut(index) else { return Ok(false) };
        let Err(place) = row.cells.binary_search_by_key(&column, |(column, _)| *column) else {
            return Ok(false);
        };
        row.cells.insert(place, (column, cell));
        self.cells += 1;
        self.text_bytes += length;
        if length > MAX_CELL_BYTES {
            Err(Code::TooLarge.error(format!(
                "has a cell of over {} MiB on line {}.",
                MAX_CELL_BYTES >> 20,
                row.line
            )))
        } else if self.cells > MAX_FILE_CELLS {
            Err(too_many(MAX_FILE_CELLS, "cells"))
        } else if self.text_bytes > MAX_FILE_BYTES {
            Err(too_many(MAX_FILE_BYTES >> 20, "MiB of text"))
        } else if row.cells.len() > MAX_FILE_COLUMNS {
            Err(too_many(MAX_FILE_COLUMNS, "columns"))
        } else {
            Ok(true)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cells == 0
    }
}

/// Checks a table's size with its empty cells, which take room from here on.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    let limits = [
        (rows, MAX_FILE_ROWS, "rows"),
        (columns, MAX_FILE_COLUMNS, "columns"),
        (rows * columns, MAX_FILE_CELLS, "cells"),
    ];
    limits
        .into_iter()
        .try_for_each(|(count, most, what)| if count > most { Err(too_many(most, what)) } else { Ok(()) })
}

fn too_many(most: usize, what: &str) -> Error {
    Code::TooLarge.error(format!("has more than {most} {what}. Split it."))
}

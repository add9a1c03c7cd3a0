//! The cells of a file before they have types, and the limits on them. Only filled cells are kept, so a far cell
//! costs no more than a near one.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use vtable_tools::limits::{MAX_FILE_BYTES, MAX_FILE_COLUMNS, MAX_FILE_ROWS};
use vtable_tools::notation::date;
use vtable_tools::notation::number::Numeral;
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
    /// A formula that was saved without its result: with nothing, or with a 0 in its place.
    Uncalculated {
        is_zero: bool,
    },
}

impl Cell<'_> {
    pub fn written(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Number(number) => number.to_string().into(),
            Self::Bool(flag) => flag.to_string().into(),
            Self::Error(error) => Cow::Borrowed(error),
            Self::Uncalculated { is_zero } => if *is_zero { "0" } else { "" }.into(),
        }
    }

    /// Whether it is a number, or has the shape of one.
    pub fn is_numeral(&self) -> bool {
        match self {
            Self::Number(_) | Self::Uncalculated { is_zero: true } => true,
            Self::Text(text) => Numeral::of(text.trim()).is_some(),
            _ => false,
        }
    }

    /// Whether it is a number or a date, and so no label.
    pub fn is_value(&self) -> bool {
        self.is_numeral() || date::is_date(self.written().trim())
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
        self.place_of(column).ok().map(|place| &self.cells[place].1)
    }

    fn place_of(&self, column: usize) -> std::result::Result<usize, usize> {
        self.cells.binary_search_by_key(&column, |(column, _)| *column)
    }
}

/// Cells that are shown as one.
#[derive(Debug)]
pub struct Merge {
    pub lines: RangeInclusive<usize>,
    pub columns: RangeInclusive<usize>,
}

/// How much the way that a file is saved says of its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Typing {
    /// Text may stand for a number, a date or a boolean.
    #[default]
    Loose,
    /// So too, and its delimiter leaves the comma free to be the decimal mark.
    EitherMark,
    /// Each value has the type that it is meant to have.
    Exact,
}

#[derive(Debug, Default)]
pub struct Sheet<'a> {
    pub rows: Vec<Row<'a>>,
    pub typing: Typing,
    pub notes: Vec<String>,
    pub merges: Vec<Merge>,
    /// The lines that the file itself calls a table's totals.
    pub total_lines: Vec<usize>,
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
        let is_last = row.cells.last().is_none_or(|(last, _)| *last < column);
        let Err(place) = (if is_last { Err(row.cells.len()) } else { row.place_of(column) }) else {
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

    pub fn cell_mut(&mut self, line: usize, column: usize) -> Option<&mut Cell<'a>> {
        let index = self.rows.binary_search_by_key(&line, |row| row.line).ok()?;
        let row = &mut self.rows[index];
        row.place_of(column).ok().map(|place| &mut row.cells[place].1)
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

pub fn too_many(most: usize, what: &str) -> Error {
    Code::TooLarge.error(format!("has more than {most} {what}. Split it."))
}

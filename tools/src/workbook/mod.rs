//! A workbook as it travels between a page and the hub, which knows the file format. Rows and columns count from 0.

#![allow(missing_docs, reason = "most fields are as any spreadsheet has them")]

pub mod address;
pub mod formula;

use serde::{Deserialize, Serialize};

use self::address::{Area, Pos};
use crate::files::Scalar;
use crate::losses::Losses;

/// How much smaller a date's number is in a workbook that counts from 1904.
pub const DAYS_TO_1904: f64 = 1462.0;
/// The number format that is none.
pub const GENERAL: &str = "General";

/// A workbook that the hub has read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Imported {
    pub book: Workbook,
    pub losses: Losses,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Workbook {
    pub sheets: Vec<Sheet>,
    pub styles: Vec<Style>,
    /// Each with its formula or reference.
    pub names: Vec<(String, String)>,
    #[serde(default)]
    pub counts_from_1904: bool,
}

#[derive(Serialize)]
pub struct Statistics {
    pub sheets: usize,
    pub cells: usize,
    pub formulas: usize,
    pub merges: usize,
}

impl Workbook {
    /// Its own defined names, and those of its sheets.
    pub fn all_names(&self) -> impl Iterator<Item = &(String, String)> {
        self.names.iter().chain(self.sheets.iter().flat_map(|sheet| &sheet.names))
    }

    pub fn all_names_mut(&mut self) -> impl Iterator<Item = &mut (String, String)> {
        self.names.iter_mut().chain(self.sheets.iter_mut().flat_map(|sheet| &mut sheet.names))
    }

    pub fn statistics(&self) -> Statistics {
        let cells = || self.sheets.iter().flat_map(|sheet| &sheet.cells);
        Statistics {
            sheets: self.sheets.len(),
            cells: cells().filter(|cell| !cell.is_blank()).count(),
            formulas: cells().filter(|cell| cell.formula.is_some()).count(),
            merges: self.sheets.iter().map(|sheet| sheet.merges.len()).sum(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub cells: Vec<Cell>,
    /// First row, first column, last row and last column.
    pub merges: Vec<[usize; 4]>,
    pub layout: Layout,
    /// The defined names that hold only in this sheet.
    #[serde(default)]
    pub names: Vec<(String, String)>,
}

impl Sheet {
    /// The ranges of the array formulas that fill several cells.
    pub fn arrays(&self) -> Vec<Area> {
        self.cells.iter().map(Cell::filled).filter(|area| area.size() != (1, 1)).collect()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Cell {
    pub row: usize,
    pub col: usize,
    /// A formula's result, if it has one. A date is a number, with a format.
    pub value: Scalar,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// The last row and column that the formula's results fill, if it is an array formula.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spills_to: Option<[usize; 2]>,
    /// Its place in [`Workbook::styles`].
    pub style: usize,
}

impl Cell {
    pub fn pos(&self) -> Pos {
        Pos { row: self.row, col: self.col }
    }

    /// Itself, and the other cells of its array formula.
    pub fn filled(&self) -> Area {
        let [row, col] = self.spills_to.unwrap_or([self.row, self.col]);
        Area { first: self.pos(), last: Pos { row, col } }
    }

    /// Whether its value comes from its own formula, or from one of its sheet's `arrays`.
    pub fn is_result(&self, arrays: &[Area]) -> bool {
        self.formula.is_some() || arrays.iter().any(|area| area.holds(self.pos()))
    }

    /// Whether it has only a style.
    pub fn is_blank(&self) -> bool {
        self.formula.is_none() && self.value == Scalar::Null
    }
}

/// Colours are CSS colours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Style {
    pub number_format: Option<String>,
    pub font: Option<String>,
    pub points: Option<f64>,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strike: bool,
    pub color: Option<String>,
    pub fill: Option<String>,
    pub horizontal: Option<Align>,
    pub vertical: Option<Align>,
    pub wraps: bool,
    /// Top, right, bottom and left, each with its colour.
    pub borders: [Option<(Stroke, Option<String>)>; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Align {
    Start,
    Middle,
    End,
    Justify,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stroke {
    Thin,
    Medium,
    Thick,
    Dotted,
    Dashed,
    Double,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub rows: Vec<Line>,
    pub cols: Vec<Line>,
    pub col_pixels: Option<f64>,
    pub frozen_rows: usize,
    pub frozen_cols: usize,
}

/// A row or a column that has a size of its own, or is hidden.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub index: usize,
    pub pixels: Option<f64>,
    pub is_hidden: bool,
}

//! A workbook as it travels from a page to the hub, which makes the file. Rows and columns count from 0.

#![allow(missing_docs, reason = "most fields are as any spreadsheet has them")]

use serde::{Deserialize, Serialize};

use crate::files::Scalar;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Workbook {
    pub sheets: Vec<Sheet>,
    pub styles: Vec<Style>,
    /// Each with its formula or reference.
    pub names: Vec<(String, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub cells: Vec<Cell>,
    /// First row, first column, last row and last column.
    pub merges: Vec<[usize; 4]>,
    pub layout: Layout,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Cell {
    pub row: usize,
    pub col: usize,
    /// A formula's result, if it has one. A date is a number, with a format.
    pub value: Scalar,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// The last row and column that the formula's results fill, if it has several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spills_to: Option<[usize; 2]>,
    /// Its place in [`Workbook::styles`].
    pub style: usize,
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

#[derive(Debug, Serialize, Deserialize)]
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

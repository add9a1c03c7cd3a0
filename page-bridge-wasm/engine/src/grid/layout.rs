//! A grid as the user sees it, by `col` and `row`. Both the view and the geometry build on this.

use std::collections::BTreeSet;

use serde::Serialize;
use vtable_tools::{Code, Result};

use super::{GridColumn, Record, Records, Subset};
use crate::value::Value;

/// Grid coordinates, which count headers, row numbers and totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Cell {
    pub col: usize,
    pub row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Block {
    pub col: usize,
    pub row: usize,
    pub width: usize,
    pub height: usize,
}

impl Block {
    pub fn contains(self, at: Cell) -> bool {
        (self.col..self.col + self.width).contains(&at.col)
            && (self.row..self.row + self.height).contains(&at.row)
    }
}

/// How many lines stay in place at each side.
#[derive(Clone, Copy, Serialize, Default, PartialEq)]
pub struct Frozen {
    pub left: usize,
    pub right: usize,
    pub top: usize,
    pub bottom: usize,
}

/// The grid on its present page.
///
/// A *line* is the coordinate that a field has: its `col`, or its `row` in a transposed table. The other one, which a
/// record has, is called *along*.
#[derive(Clone, Copy, Default)]
pub struct Dimensions {
    pub cols: usize,
    pub rows: usize,
    pub header_rows: usize,
    pub header_cols: usize,
    pub frozen: Frozen,
    /// Whether records run along columns.
    pub is_transposed: bool,
    /// The along of the first record.
    pub body_start: usize,
}

impl Dimensions {
    /// Turns a pair for col and row into the pair for line and along, or back.
    pub fn orient<T>(self, (first, second): (T, T)) -> (T, T) {
        if self.is_transposed { (second, first) } else { (first, second) }
    }

    pub fn cell_at(self, line: usize, along: usize) -> Cell {
        let (col, row) = self.orient((line, along));
        Cell { col, row }
    }

    pub fn line_of(self, at: Cell) -> usize {
        self.orient((at.col, at.row)).0
    }

    /// How many alongs the fields' headers take.
    pub fn header_depth(self) -> usize {
        self.orient((self.header_cols, self.header_rows)).1
    }

    /// Refuses coordinates that a call gave outside the grid.
    pub fn check_inside(self, col: Option<usize>, row: Option<usize>) -> Result<()> {
        let Self { cols, rows, .. } = self;
        if col.is_some_and(|col| col >= cols) || row.is_some_and(|row| row >= rows) {
            return Err(Code::BadArguments
                .error(format!("The grid has {cols} cols and {rows} rows on this page, counted from 0.")));
        }
        Ok(())
    }
}

/// Enough for `vtable_read_cells`. The provided methods suit a grid with no selection, merges, groups or editors.
pub trait GridLayout {
    fn dimensions(&self) -> Dimensions;

    /// The cols and the rows in sight, frozen ones included.
    fn visible_lines(&self) -> Result<(BTreeSet<usize>, BTreeSet<usize>)>;

    /// The record that each cell shows.
    fn records_at(&self, cells: &[Cell]) -> Vec<Option<Record>>;

    /// The alongs of those of `records` that are on the present page.
    fn alongs_of(&self, records: Subset<'_>) -> Result<BTreeSet<usize>>;

    /// What the cells display, or what is `stored` behind that. Tools read them through [`crate::table::GridMask`].
    fn unmasked_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>>;

    fn selection(&self) -> Vec<Block> {
        Vec::new()
    }

    /// Those of `cells` that are part of a merged range, each with that range.
    fn merges(&self, _cells: &[Cell]) -> Result<Vec<(Cell, Block)>> {
        Ok(Vec::new())
    }

    /// The cell whose editor is open.
    fn typing_in(&self) -> Option<Cell> {
        None
    }

    /// Whether reading the cell would make a table that is loaded in part fetch its record.
    fn is_unloaded(&self, _at: Cell, _records: &Records) -> bool {
        false
    }

    fn is_group_title(&self, _at: Cell) -> bool {
        false
    }

    /// The line with this field, key or title, even if it shows no data.
    fn line_called(&self, _name: &str) -> Option<usize> {
        None
    }

    /// The title or key of a line that shows no field.
    fn name_of_line(&self, _line: usize) -> Option<String> {
        None
    }

    /// In a pivot table, the header titles that lead to the cell's column, or to its row.
    fn header_path(&self, _at: Cell, _of_column: bool) -> Vec<String> {
        Vec::new()
    }

    /// In a pivot table, the cell that shows an indicator of this record alone.
    fn indicator_cell(&self, _record: &Record, _column: &GridColumn) -> Result<Cell> {
        Err(Code::Unsupported.error("No cell of the pivot table shows it."))
    }

    fn record_at(&self, at: Cell) -> Option<Record> {
        self.records_at(&[at]).pop().flatten()
    }

    fn merge_at(&self, at: Cell) -> Result<Option<Block>> {
        Ok(self.merges(&[at])?.pop().map(|(_, block)| block))
    }

    /// The cell, or the merged range that it is part of.
    fn range_at(&self, at: Cell) -> Block {
        self.merge_at(at).ok().flatten().unwrap_or(Block { col: at.col, row: at.row, width: 1, height: 1 })
    }
}

//! What is at each `col` and `row`. The rows are the headers, the rows pinned to the top, the present page, and the
//! rows pinned to the bottom. The row of floating filters is not counted.

use std::collections::BTreeSet;
use std::ops::Range;

use bridge_engine::grid::{Block, Cell, Dimensions, Frozen, GridLayout, Record, Records, Subset};
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_records::{record, value_of};
use vtable_tools::Result;

use crate::columns::{group_titles, id_of};
use crate::{AgGrid, loops};

#[derive(Clone, Copy, PartialEq)]
pub enum Row {
    Header(usize),
    Top(usize),
    /// By its index over all pages.
    Body(usize),
    Bottom(usize),
}

pub struct RowPlan {
    pub headers: usize,
    pub top: usize,
    pub page: Range<usize>,
    pub bottom: usize,
}

impl RowPlan {
    pub fn body_start(&self) -> usize {
        self.headers + self.top
    }

    pub fn body_end(&self) -> usize {
        self.body_start() + self.page.len()
    }

    pub fn at(&self, row: usize) -> Row {
        match row {
            _ if row < self.headers => Row::Header(row),
            _ if row < self.body_start() => Row::Top(row - self.headers),
            _ if row < self.body_end() => Row::Body(self.page.start + row - self.body_start()),
            _ => Row::Bottom(row - self.body_end()),
        }
    }

    /// None for one on another page.
    pub fn number(&self, row: Row) -> Option<usize> {
        match row {
            Row::Header(level) => Some(level.min(self.headers - 1)),
            Row::Top(index) => Some(self.headers + index),
            Row::Body(index) => {
                self.page.contains(&index).then(|| self.body_start() + index - self.page.start)
            }
            Row::Bottom(index) => Some(self.body_end() + index),
        }
    }
}

impl Row {
    /// From anything with a `rowIndex` and a `rowPinned`.
    pub fn of(position: &Js) -> Option<Self> {
        let index = position.get("rowIndex").index()?;
        Some(match position.get("rowPinned").string().as_deref() {
            Some("top") => Self::Top(index),
            Some("bottom") => Self::Bottom(index),
            _ => Self::Body(index),
        })
    }
}

impl AgGrid {
    pub fn row_plan(&self) -> RowPlan {
        let count = |method| self.ask("pinnedRowModel", method).index().unwrap_or(0);
        let bound = |method| self.ask("pageBounds", method).index();
        let end = bound("getLastRow").map_or(0, |last| last + 1).min(self.displayed_count());
        RowPlan {
            headers: group_titles(&self.column_at(0)).len() + 1,
            top: count("getPinnedTopRowCount"),
            page: bound("getFirstRow").unwrap_or(0).min(end)..end,
            bottom: count("getPinnedBottomRowCount"),
        }
    }

    /// Over all pages.
    pub fn displayed_count(&self) -> usize {
        self.ask("rowModel", "getRowCount").index().unwrap_or(0)
    }

    /// It never makes the infinite row model fetch a block.
    pub fn node_in(&self, row: Row) -> Js {
        let node = match row {
            Row::Header(_) => return Js::UNDEFINED,
            Row::Top(index) => self.bean("pinnedRowModel").call("getPinnedTopRow", (index,)),
            Row::Bottom(index) => self.bean("pinnedRowModel").call("getPinnedBottomRow", (index,)),
            Row::Body(index) if self.is_infinite() => {
                self.bean("rowModel.infiniteCache").call("getRow", (index, true))
            }
            Row::Body(index) => self.bean("rowModel").call("getRow", (index,)),
        };
        node.unwrap_or_default()
    }

    pub fn node_at(&self, at: Cell) -> Js {
        self.node_in(self.row_plan().at(at.row))
    }

    pub fn node_at_position(&self, position: &Js) -> Js {
        Row::of(position).map(|row| self.node_in(row)).unwrap_or_default()
    }

    pub fn cell_at_position(&self, position: &Js) -> Option<Cell> {
        Some(Cell {
            col: self.col_of(&position.get("column"))?,
            row: self.row_plan().number(Row::of(position)?)?,
        })
    }

    /// The positions of the open editors.
    pub fn edited_cells(&self) -> impl Iterator<Item = Js> + use<> {
        let cells = if self.can_edit() { crate::ask(&self.api, "getEditingCells") } else { Js::UNDEFINED };
        cells.items().filter(|cell| cell.get("state").text() != "changed")
    }
}

impl GridLayout for AgGrid {
    fn dimensions(&self) -> Dimensions {
        let rows = self.row_plan();
        let (left, right) =
            (self.bean("visibleCols.leftCols").len(), self.bean("visibleCols.rightCols").len());
        Dimensions {
            cols: self.displayed_columns().len(),
            rows: rows.body_end() + rows.bottom,
            header_rows: rows.headers,
            frozen: Frozen { left, right, top: rows.body_start(), bottom: rows.bottom },
            body_start: rows.body_start(),
            ..Dimensions::default()
        }
    }

    fn visible_lines(&self) -> Result<(BTreeSet<usize>, BTreeSet<usize>)> {
        let viewport = self.viewport();
        Ok((viewport.cols_in_sight(), viewport.rows_in_sight()))
    }

    fn records_at(&self, cells: &[Cell]) -> Vec<Option<Record>> {
        let rows = self.row_plan();
        let in_row = |at: &Cell| match rows.at(at.row) {
            row @ Row::Body(_) => self.node_in(row).get("data").present().map(record),
            _ => None,
        };
        cells.iter().map(in_row).collect()
    }

    fn alongs_of(&self, records: Subset<'_>) -> Result<BTreeSet<usize>> {
        let rows = self.row_plan();
        Ok(self
            .row_indexes(records)?
            .into_iter()
            .filter_map(|index| rows.number(Row::Body(index?)))
            .collect())
    }

    fn unmasked_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        let (rows, beans, columns) = (self.row_plan(), self.beans(), self.displayed_columns());
        let value = |at: &Cell| match (columns.item(at.col), rows.at(at.row)) {
            (column, Row::Header(level)) => Ok(Value::Text(
                group_titles(&column).into_iter().nth(level).unwrap_or_else(|| self.title_of(&column)),
            )),
            (column, row) => {
                let nodes = Js::from_iter([self.node_in(row)]);
                // A number with no format of the app's stays a number.
                let is_formatted = !stored && self.has_format(&column);
                Ok(value_of(&loops::values(&beans, &column, &nodes, is_formatted)?.item(0)))
            }
        };
        cells.iter().map(value).collect()
    }

    fn selection(&self) -> Vec<Block> {
        self.selected_blocks()
    }

    /// Where a whole row is edited, it is the cell with the focus.
    fn typing_in(&self) -> Option<Cell> {
        let cells: Vec<_> = self.edited_cells().filter_map(|cell| self.cell_at_position(&cell)).collect();
        let first = *cells.first()?;
        Some(self.focused_cell().filter(|at| cells.contains(at)).unwrap_or(first))
    }

    fn is_unloaded(&self, at: Cell, _records: &Records) -> bool {
        matches!(self.row_plan().at(at.row), row @ Row::Body(_) if self.node_in(row).get("data").is_nullish())
    }

    fn line_called(&self, name: &str) -> Option<usize> {
        self.displayed_columns().items().position(|column| {
            [id_of(&column).text(), self.title_of(&column)].iter().any(|own| own.eq_ignore_ascii_case(name))
        })
    }

    fn name_of_line(&self, line: usize) -> Option<String> {
        self.column_at(line).present().map(|column| self.name_of(&column))
    }
}

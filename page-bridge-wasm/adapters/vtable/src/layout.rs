//! The grid as the user sees it, by `col` and `row`.

use std::collections::BTreeSet;

use bridge_engine::grid::{
    Block, Cell, Dimensions, Frozen, GridColumn, GridLayout, GridRead, Kind, Record, Records, Subset,
};
use bridge_engine::table::values_of_cells;
use bridge_engine::value::Value;
use bridge_grid::GridGeometry;
use bridge_page::js::Js;
use bridge_records::{array_of, encode, js_of, record, value_of};
use vtable_tools::Result;

use crate::columns::title_of;
use crate::loops::{ask_cells, spanning};
use crate::{VTable, block_from, cell_args, cell_from, is_group};

impl GridLayout for VTable {
    fn dimensions(&self) -> Dimensions {
        let ((cols, rows), (header_rows, header_cols)) = (self.size(), self.headers());
        let (frozen, is_transposed, body_start) = (self.frozen(), self.is_transposed(), self.body_start());
        Dimensions { cols, rows, header_rows, header_cols, frozen, is_transposed, body_start }
    }

    fn visible_lines(&self) -> Result<(BTreeSet<usize>, BTreeSet<usize>)> {
        let ((cols, rows), frozen) = (self.size(), self.frozen());
        let body = self.table.call("getBodyVisibleCellRange", ())?;
        let lines = |count: usize,
                     first: usize,
                     last: usize,
                     [start, end]: [&'static str; 2],
                     is_in_sight: &dyn Fn(usize) -> bool| {
            // VTable's range is a line off at either end in some versions.
            let ends = body.get(start).index().zip(body.get(end).index());
            let near = ends
                .into_iter()
                .flat_map(|(start, end)| start.saturating_sub(1)..end.saturating_add(2).min(count));
            let scrolled = near.filter(|line| is_in_sight(*line));
            (0..first)
                .chain(scrolled)
                .chain(count.saturating_sub(last)..count)
                .filter(|line| *line < count)
                .collect()
        };
        let places = |at: Cell| self.cell_rect(at).ok().zip(self.window_for(at).ok());
        let overlap = |start: f64, end: f64, from: f64, to: f64| end.min(to) - start.max(from) >= 1.0;
        let has_col = |col| {
            places(Cell { col, row: 0 })
                .is_some_and(|(cell, window)| overlap(cell.x, cell.right(), window.x, window.right()))
        };
        let has_row = |row| {
            places(Cell { col: 0, row })
                .is_some_and(|(cell, window)| overlap(cell.y, cell.bottom(), window.y, window.bottom()))
        };
        Ok((
            lines(cols, frozen.left, frozen.right, ["colStart", "colEnd"], &has_col),
            lines(rows, frozen.top, frozen.bottom, ["rowStart", "rowEnd"], &has_row),
        ))
    }

    fn records_at(&self, cells: &[Cell]) -> Vec<Option<Record>> {
        let objects = self.objects();
        cells.iter().map(|at| objects(*at).map(record)).collect()
    }

    fn alongs_of(&self, records: Subset<'_>) -> Result<BTreeSet<usize>> {
        Ok(self.on_page(&array_of(records)?)?.alongs())
    }

    fn unmasked_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        let nodes = self.source().get("groupAggregator").present().map(|_| self.nodes());
        let row_numbers =
            if stored && self.kind() != Kind::PivotChart { self.row_number_columns() } else { 0 };
        let special = |at: Cell| match nodes.as_ref().and_then(|nodes| nodes(at)).filter(is_group) {
            // VTable has no value for a group's title, which it draws across the row.
            Some(group) => Ok(Some(value_of(&group.get("vtableMergeName")))),
            // A row number's stored value counts from 0, which nobody sees.
            None if at.col < row_numbers => {
                Ok(Some(value_of(&self.table.call("getCellValue", cell_args(at))?)))
            }
            None => Ok(None),
        };
        values_of_cells(cells, special, |rest| {
            let method = if stored { "getCellOriginValue" } else { "getCellValue" };
            Ok(encode(&ask_cells(&self.table, method, rest)?)?.to_values())
        })
    }

    fn selection(&self) -> Vec<Block> {
        self.table.get("stateManager.select.ranges").items().filter_map(|range| block_from(&range)).collect()
    }

    fn merges(&self, cells: &[Cell]) -> Result<Vec<(Cell, Block)>> {
        let cells = self.mergeable(cells);
        let (ranges, places) = spanning(&ask_cells(&self.table, "getCellRange", &cells)?)?;
        let merge = |(range, place): (Js, usize)| Some((*cells.get(place)?, block_from(&range)?));
        Ok(ranges.items().zip(places).filter_map(merge).collect())
    }

    fn typing_in(&self) -> Option<Cell> {
        let editing = self.table.get("editorManager");
        match editing.get("editingEditor").is_truthy() {
            true => cell_from(&editing.get("editCell")),
            false => self.typing_in_details(),
        }
    }

    fn is_unloaded(&self, at: Cell, records: &Records) -> bool {
        let index = self.body_position()(at)
            .and_then(|position| self.source().call("getIndexKey", (position,)).ok()?.index());
        index.is_some_and(|index| !records.has(index))
    }

    fn is_group_title(&self, at: Cell) -> bool {
        self.nodes()(at).is_some_and(|node| is_group(&node))
    }

    fn line_called(&self, name: &str) -> Option<usize> {
        let is_called = |define: Js| {
            let names = [define.get("field").text(), define.get("key").text(), title_of(&define)];
            names.iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let index = self
            .layout_map()
            .get("columnObjects")
            .items()
            .position(|column| is_called(column.get("define")))?;
        Some(index + self.first_line())
    }

    fn name_of_line(&self, line: usize) -> Option<String> {
        let define = self
            .layout_map()
            .get("columnObjects")
            .items()
            .nth(line.checked_sub(self.first_line())?)?
            .get("define");
        Some(title_of(&define)).filter(|title| !title.is_empty()).or_else(|| define.get("key").string())
    }

    fn header_path(&self, at: Cell, of_column: bool) -> Vec<String> {
        let paths = self.table.call("getCellHeaderPaths", cell_args(at)).unwrap_or_default();
        let path = paths.get(if of_column { "colHeaderPaths" } else { "rowHeaderPaths" });
        path.items()
            .filter_map(|step| step.get("value").or_else(|| step.get("indicatorKey")).present())
            .map(|title| title.text())
            .collect()
    }

    fn indicator_cell(&self, record: &Record, column: &GridColumn) -> Result<Cell> {
        self.pivot_cell(&js_of(&record.0), column)
    }
}

impl VTable {
    pub fn frozen(&self) -> Frozen {
        Frozen {
            left: self.count("frozenColCount"),
            right: self.count("rightFrozenColCount"),
            top: self.count("frozenRowCount"),
            bottom: self.count("bottomFrozenRowCount"),
        }
    }

    /// How many rows and columns the headers take.
    pub fn headers(&self) -> (usize, usize) {
        (self.count("columnHeaderLevelCount"), self.count("rowHeaderLevelCount") + self.row_number_columns())
    }

    /// Those of `cells` that could be merged. In the body of a plain list, none is unless the app asks for it, in
    /// one of the ways that `getCellRange` knows. That is slow, and keeps an entry for each cell that it was asked about.
    fn mergeable(&self, cells: &[Cell]) -> Vec<Cell> {
        let layout = self.layout_map();
        let merges_body = self.kind() != Kind::List
            || self.is_transposed()
            || layout.get("rowHierarchyType").text() == "tree"
            || self.table.get("internalProps.customMergeCell").is_truthy()
            || !self.described_plugins().is_empty()
            || layout.get("columnObjects").items().any(|column| column.get("define.mergeCell").is_truthy());
        let header_rows = self.headers().0;
        cells.iter().copied().filter(|at| merges_body || at.row < header_rows).collect()
    }

    /// Finds the position in the body that a cell shows, unless it is a header or a total.
    fn body_position(&self) -> impl Fn(Cell) -> Option<usize> {
        let (is_transposed, start, layout, length) =
            (self.is_transposed(), self.body_start(), self.layout_map(), self.source().len());
        move |at| {
            let position = if is_transposed { at.col } else { at.row }.checked_sub(start)?;
            let is_total = layout.call("isAggregation", cell_args(at)).ok()?.is_truthy();
            (!is_total && position < length).then_some(position)
        }
    }

    /// Finds the node that a cell shows, for as long as the grid stays as it is.
    fn nodes(&self) -> impl Fn(Cell) -> Option<Js> {
        let (body_position, source) =
            ((!self.kind().is_pivot()).then(|| self.body_position()), self.source());
        move |at| source.call("get", (body_position.as_ref()?(at)?,)).ok()?.present()
    }

    /// The same for the app's records.
    fn objects(&self) -> impl Fn(Cell) -> Option<Js> {
        let nodes = self.nodes();
        move |at| nodes(at).filter(|node| !node.is_promise() && !is_group(node))
    }

    pub fn object_at(&self, at: Cell) -> Option<Js> {
        self.objects()(at)
    }
}

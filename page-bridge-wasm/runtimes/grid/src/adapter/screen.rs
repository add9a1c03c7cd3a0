//! The grid as the user sees it, by `col` and `row`.

use std::collections::BTreeSet;

use bridge_engine::value::Value;
use bridge_page::js::Js;
use vtable_tools::Result;

use super::{Block, Cell, Grid, Kind, encode, is_group, loops, value_of};

/// The value of each cell: `special`'s where it has one, and those of the rest from one call of `usual`.
pub fn values_of_cells(
    cells: &[Cell],
    special: &mut dyn FnMut(Cell) -> Result<Option<Value>>,
    usual: &dyn Fn(&[Cell]) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    let (mut known, mut rest) = (Vec::new(), Vec::with_capacity(cells.len()));
    for (index, &at) in cells.iter().enumerate() {
        match special(at)? {
            Some(value) => known.push((index, value)),
            None => rest.push(at),
        }
    }
    let mut values = usual(&rest)?;
    for (index, value) in known {
        values.insert(index, value);
    }
    Ok(values)
}

impl Grid {
    /// The columns and the rows in sight, frozen ones included.
    pub fn visible_lines(&self) -> Result<(BTreeSet<usize>, BTreeSet<usize>)> {
        let ((cols, rows), frozen) = (self.size(), self.frozen());
        let body = self.0.call("getBodyVisibleCellRange", ())?;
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

    pub fn selection(&self) -> Vec<Block> {
        self.0.get("stateManager.select.ranges").items().filter_map(|range| Block::from_js(&range)).collect()
    }

    /// Finds the position in the body that a cell shows, unless it is a header or a total.
    fn body_position(&self) -> impl Fn(Cell) -> Option<usize> {
        let (is_transposed, start, layout, length) =
            (self.is_transposed(), self.body_start(), self.layout(), self.source().len());
        move |at| {
            let position = if is_transposed { at.col } else { at.row }.checked_sub(start)?;
            let is_total = layout.call("isAggregation", at.args()).ok()?.is_truthy();
            (!is_total && position < length).then_some(position)
        }
    }

    /// Whether reading the cell would make a lazy source fetch. `loaded` is [`Grid::records`]' `present`.
    pub fn is_unloaded(&self, at: Cell, loaded: &[bool]) -> bool {
        let index = self.body_position()(at)
            .and_then(|position| self.source().call("getIndexKey", (position,)).ok()?.index());
        index.is_some_and(|index| loaded.get(index) != Some(&true))
    }

    /// Finds the node that a cell shows, for as long as the grid stays as it is.
    fn nodes(&self) -> impl Fn(Cell) -> Option<Js> {
        let (body_position, source) =
            ((!self.kind().is_pivot()).then(|| self.body_position()), self.source());
        move |at| source.call("get", (body_position.as_ref()?(at)?,)).ok()?.present()
    }

    /// The same for records.
    pub fn records_by_cell(&self) -> impl Fn(Cell) -> Option<Js> {
        let nodes = self.nodes();
        move |at| nodes(at).filter(|node| !node.is_promise() && !is_group(node))
    }

    /// The record that a cell shows.
    pub fn record_at(&self, at: Cell) -> Option<Js> {
        self.records_by_cell()(at)
    }

    pub(super) fn is_group_title(&self, at: Cell) -> bool {
        self.nodes()(at).is_some_and(|node| is_group(&node))
    }

    pub(super) fn cell_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        let nodes = self.source().get("groupAggregator").present().map(|_| self.nodes());
        let row_numbers =
            if stored && self.kind() != Kind::PivotChart { self.row_number_columns() } else { 0 };
        let mut special = |at: Cell| match nodes.as_ref().and_then(|nodes| nodes(at)).filter(is_group) {
            // VTable has no value for a group's title, which it draws across the row.
            Some(group) => Ok(Some(value_of(&group.get("vtableMergeName")))),
            // A row number's stored value counts from 0, which nobody sees.
            None if at.col < row_numbers => Ok(Some(value_of(&self.0.call("getCellValue", at.args())?))),
            None => Ok(None),
        };
        values_of_cells(cells, &mut special, &|rest| {
            let method = if stored { "getCellOriginValue" } else { "getCellValue" };
            let values = encode(&loops::ask_cells(&self.0, method, rest)?)?;
            Ok((0..rest.len()).map(|index| values.value(index)).collect())
        })
    }

    /// Those of `cells` that are part of a merged range, each with that range.
    pub fn merges(&self, cells: &[Cell]) -> Result<Vec<(Cell, Block)>> {
        let (ranges, places) = loops::spanning(&loops::ask_cells(&self.0, "getCellRange", cells)?)?;
        let merge = |(range, place): (Js, usize)| Some((*cells.get(place)?, Block::from_js(&range)?));
        Ok(ranges.items().zip(places).filter_map(merge).collect())
    }

    pub fn merge_at(&self, at: Cell) -> Result<Option<Block>> {
        Ok(self.merges(&[at])?.pop().map(|(_, block)| block))
    }
}

//! `doc_table_edit`, through the commands of the editor's table extension.

use std::ops::Range;

use bridge_page::clock::keep_alive;
use serde_json::Value;
use vtable_tools::catalog::doc::{TableAction, TableEdit};
use vtable_tools::{Block, Code, Error, Int, Result};

use super::adapter::{Draft, Part};
use super::document::Document;
use super::edit::Plan;
use super::grid::{Cell, Grid};
use super::xml;

/// Each new row or column has the editor go over the whole table.
const MAX_WORK: usize = 500_000;

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Rows,
    Cols,
}

impl Axis {
    fn of<T>(self, rows: T, cols: T) -> T {
        if self == Self::Rows { rows } else { cols }
    }
}

struct Table<'a> {
    document: &'a Document,
    draft: &'a Draft,
    pos: usize,
}

pub fn plan(args: &TableEdit, document: Document) -> Result<Plan> {
    let draft = Draft::new(&document.known.editor)?;
    let part = document.part(&args.node_id)?;
    if !part.kind.is_table() {
        let around = document.root.path_to(part.outer.start).filter(|outer| outer.kind.is_table()).last();
        let hint =
            around.map(|table| format!(" It is in table {}.", document.id_of(table))).unwrap_or_default();
        return Err(
            Code::BadArguments.error(format!("{} is a {}, not a table.{hint}", args.node_id, part.kind.name))
        );
    }
    let pos = document.part_as_seen(&args.node_id)?.outer.start;
    Table { document: &document, draft: &draft, pos }.edit(args)?;
    Ok(Plan::new(document, draft))
}

fn bad(message: &str) -> Error {
    Code::BadArguments.error(message)
}

impl Table<'_> {
    fn edit(&self, args: &TableEdit) -> Result<()> {
        use TableAction::*;
        let (row, col) = (args.row.map(Int::get), args.col.map(Int::get));
        let (rows, cols, values) = (args.rows.map(Int::get), args.cols.map(Int::get), args.values.as_ref());
        let block = values.map(|Block(rows)| (rows.len(), rows.first().map_or(0, Vec::len)));
        let size =
            (rows.or(block.map(|size| size.0)).unwrap_or(1), cols.or(block.map(|size| size.1)).unwrap_or(1));
        if block.is_some_and(|block| block != size) {
            return Err(bad("`rows` and `cols` must be the size of `values`. Leave them out."));
        }
        let (height, width) = self.with_grid(|grid| Ok((grid.height, grid.width)))?;
        let passes = if matches!(args.action, InsertRows | InsertCols) { size.0.max(size.1) } else { 1 };
        if passes.saturating_mul(height + size.0).saturating_mul(width + size.1) > MAX_WORK {
            return Err(Code::TooLarge.error("That is too much for one call on this table. Do it in parts."));
        }
        let corner = match (args.action, row, col, values) {
            (InsertRows, ..) if values.is_some() || (col, cols) == (None, None) => {
                (self.insert(Axis::Rows, row.unwrap_or(height), size.0)?, col.unwrap_or(0))
            }
            (InsertCols, ..) if values.is_some() || (row, rows) == (None, None) => {
                (row.unwrap_or(0), self.insert(Axis::Cols, col.unwrap_or(width), size.1)?)
            }
            (DeleteRows, Some(row), None, None) if cols.is_none() => {
                return self.delete(Axis::Rows, row..row + size.0);
            }
            (DeleteCols, None, Some(col), None) if rows.is_none() => {
                return self.delete(Axis::Cols, col..col + size.1);
            }
            (Merge, Some(row), Some(col), None) if size != (1, 1) => {
                return self.merge(row..row + size.0, col..col + size.1);
            }
            (Split, Some(row), Some(col), None) if size == (1, 1) => return self.split(row, col),
            (SetValues, Some(row), Some(col), Some(_)) => (row, col),
            (action, ..) => {
                return Err(bad(match action {
                    InsertRows => "insert_rows takes `row`, and `rows` or `values`.",
                    InsertCols => "insert_cols takes `col`, and `cols` or `values`.",
                    DeleteRows => "delete_rows needs `row`, and takes `rows`.",
                    DeleteCols => "delete_cols needs `col`, and takes `cols`.",
                    Merge => "merge needs `row` and `col`, and `rows` or `cols` above 1.",
                    Split => "split needs `row` and `col`, and nothing else.",
                    SetValues => "set_values needs `row`, `col` and `values`.",
                }));
            }
        };
        values.map_or(Ok(()), |values| self.with_grid(|grid| self.fill(grid, corner, values)))
    }

    /// With the table as the draft has it by now.
    fn with_grid<T>(&self, work: impl Fn(&Grid<'_>) -> Result<T>) -> Result<T> {
        keep_alive();
        let table = self.draft.version().part_at(self.pos, &self.document.schema)?;
        work(
            &Grid::of(&table)
                .ok_or_else(|| Code::Unsupported.error("The table's rows are not of one length."))?,
        )
    }

    fn run(&self, command: &'static str, from: &Cell<'_>, to: &Cell<'_>) -> Result<()> {
        self.draft.on_cells(command, from.part.outer.start, to.part.outer.start)
    }

    /// Returns `at`.
    fn insert(&self, axis: Axis, at: usize, count: usize) -> Result<usize> {
        let insert = |grid: &Grid<'_>| {
            let with = |edge: fn(&Range<usize>) -> usize| {
                grid.cells.iter().find(|cell| edge(axis.of(&cell.rows, &cell.cols)) == at)
            };
            match (with(|lines| lines.end), with(|lines| lines.start)) {
                (Some(cell), _) => self.run(axis.of("addRowAfter", "addColumnAfter"), cell, cell),
                (_, Some(cell)) => self.run(axis.of("addRowBefore", "addColumnBefore"), cell, cell),
                _ if at > axis.of(grid.height, grid.width) => Err(outside(grid)),
                _ => Err(merged_across()),
            }
        };
        (0..count).try_for_each(|_| self.with_grid(insert)).map(|()| at)
    }

    fn delete(&self, axis: Axis, lines: Range<usize>) -> Result<()> {
        self.with_grid(|grid| {
            let length = axis.of(grid.height, grid.width);
            if lines.end > length {
                return Err(outside(grid));
            } else if lines.len() == length {
                return Err(bad("That is the whole table. Remove it with doc_modify_nodes."));
            }
            // A command takes every line that its two cells reach.
            let with = |is_at_edge: &dyn Fn(&Range<usize>) -> bool| {
                let is_inside =
                    |own: &Range<usize>| lines.start <= own.start && own.end <= lines.end && is_at_edge(own);
                grid.cells
                    .iter()
                    .find(|cell| is_inside(axis.of(&cell.rows, &cell.cols)))
                    .ok_or_else(merged_across)
            };
            let (first, last) = (with(&|own| own.start == lines.start)?, with(&|own| own.end == lines.end)?);
            self.run(axis.of("deleteRow", "deleteColumn"), first, last)
        })
    }

    fn merge(&self, rows: Range<usize>, cols: Range<usize>) -> Result<()> {
        self.with_grid(|grid| {
            let corners = grid.at(rows.start, cols.start).zip(grid.at(rows.end - 1, cols.end - 1));
            let (first, last) = corners.ok_or_else(|| outside(grid))?;
            if (first.rows.start..last.rows.end, first.cols.start..last.cols.end)
                != (rows.clone(), cols.clone())
            {
                return Err(merged_across());
            }
            self.run("mergeCells", first, last)
        })
    }

    fn split(&self, row: usize, col: usize) -> Result<()> {
        self.with_grid(|grid| match grid.at(row, col).ok_or_else(|| outside(grid))? {
            cell if cell.rows.len() * cell.cols.len() == 1 => {
                Err(Code::InvalidValue.error("That cell is not merged."))
            }
            cell => self.run("splitCell", cell, cell),
        })
    }

    fn fill(&self, grid: &Grid<'_>, (top, left): (usize, usize), Block(values): &Block) -> Result<()> {
        // From the end, so that the positions of the others hold.
        for (down, row) in values.iter().enumerate().rev() {
            keep_alive();
            for (across, value) in row.iter().enumerate().rev() {
                let (row, col) = (top + down, left + across);
                let cell = grid.at(row, col).ok_or_else(|| outside(grid))?;
                let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
                match ((cell.rows.start, cell.cols.start) == (row, col), value) {
                    (true, Value::Null) => self.write(cell.part, "", (row, col))?,
                    (true, _) => self.write(cell.part, &text, (row, col))?,
                    (false, Value::Null) => {}
                    (false, _) => {
                        return Err(Code::InvalidValue
                            .error(format!("A merged cell covers row {row}, col {col}. Send null for it.")));
                    }
                }
            }
        }
        Ok(())
    }

    /// The cell keeps its first block's attributes, and the marks that all its text has.
    fn write(&self, cell: &Part, text: &str, (row, col): (usize, usize)) -> Result<()> {
        let is_plain =
            cell.children.iter().all(|block| block.kind.holds_text) && !cell.all().any(xml::is_placeholder);
        let block = cell.children.first().filter(|_| is_plain).ok_or_else(|| {
            Code::InvalidValue
                .error(format!("Row {row}, col {col} holds more than text. Change it with doc_replace_text."))
        })?;
        let texts = || cell.all().filter(|part| part.is_text());
        let mut marks = texts().next().map(|first| first.marks.clone()).unwrap_or_default();
        marks.retain(|mark| texts().all(|part| part.marks.contains(mark)));
        if cell.children.len() > 1 {
            self.draft.replace(&(block.outer.end..cell.inner.end), &[])?;
        }
        self.draft.replace(&block.inner, &self.document.schema.lines(text, &marks, &block.kind)?)
    }
}

fn outside(grid: &Grid<'_>) -> Error {
    bad(&format!(
        "That is outside the table, which has {} rows and {} columns, counted from 0.",
        grid.height, grid.width
    ))
}

fn merged_across() -> Error {
    Code::InvalidValue.error("A merged cell lies across that edge. Split it first.")
}

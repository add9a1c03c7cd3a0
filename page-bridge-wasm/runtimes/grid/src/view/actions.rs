//! Each action of `vtable_view`. All that can be refused is refused before the view changes.

use std::collections::{BTreeSet, HashSet};

use bridge_engine::value::Value;
use bridge_page::js::Js;
use vtable_tools::catalog::vtable::{Order, View, ViewAction};
use vtable_tools::{Code, Error, Result};

use super::Outcome;
use super::trail::{Trail, line_of};
use crate::adapter::{Block, Cell, Grid, GridColumn, Nodes, RecordSet, Setting};
use crate::table::Table;

/// Each range is a shape that VTable draws.
const MAX_SELECTED_RANGES: usize = 500;
const WIDTHS: std::ops::RangeInclusive<usize> = 10..=5000;

pub(super) struct Actor<'a> {
    pub args: &'a View,
    pub table: &'a Table,
    /// The rows that `where` matched.
    pub matched: Option<Vec<usize>>,
    pub trail: &'a mut Trail,
    pub outcome: &'a mut Outcome,
}

fn needs(what: &str) -> Error {
    Code::BadArguments.error(format!("This action needs {what}."))
}

impl<'a> Actor<'a> {
    pub fn act(mut self) -> Result<()> {
        match self.args.action {
            ViewAction::Sort => self.sort(),
            ViewAction::Filter => self.filter(),
            ViewAction::Page => self.page(),
            ViewAction::Scroll => self.scroll(),
            ViewAction::Select => self.select(),
            ViewAction::Highlight => self.highlight(),
            ViewAction::Expand => self.fold(true),
            ViewAction::Collapse => self.fold(false),
            ViewAction::Resize => self.resize(),
            ViewAction::MoveColumn => self.move_column(),
            // It ends the trail, where the others add to it.
            ViewAction::Reset => Ok(()),
        }
    }

    fn grid(&self) -> &'a Grid {
        &self.table.grid
    }

    fn column(&self) -> Result<Option<&'a GridColumn>> {
        let Some(field) = self.args.field.as_deref().map(|name| self.table.field(name)).transpose()? else {
            return Ok(None);
        };
        let column = field.columns.first().filter(|_| field.is_in_grid());
        column
            .map(Some)
            .ok_or_else(|| Code::NotFound.error(format!("The grid has no column for `{}`.", field.name)))
    }

    /// The `col` of `field`, or its `row` in a transposed table.
    fn line(&self) -> Result<Option<usize>> {
        let (Some(_), Some(field)) = (self.column()?, &self.args.field) else { return Ok(None) };
        line_of(self.table, field).map(Some).ok_or_else(by_position)
    }

    fn records(&self, rows: &[usize]) -> Js {
        rows.iter().map(|&row| self.table.records.get(row)).collect()
    }

    fn record_set(&self, rows: &[usize]) -> Result<RecordSet> {
        let mut key = self.table.id_field();
        if let Some(ids) = key.map(|id| self.table.stored(id)).transpose()? {
            let mut seen = HashSet::new();
            let is_fresh = |row| matches!(ids.value(row), id @ (Value::Number(_) | Value::Text(_)) if seen.insert(id.to_text()));
            key = key.filter(|_| (0..ids.len()).all(is_fresh));
        }
        RecordSet::new(&self.records(rows), key.map(|id| &id.accessor))
    }

    fn sort(&mut self) -> Result<()> {
        let key = match (self.column()?, self.args.order) {
            (_, Some(Order::None)) | (None, None) => None,
            (None, Some(_)) => return Err(needs("`field`")),
            (Some(column), Some(Order::Desc)) => Some((column, "desc")),
            (Some(column), Some(Order::Asc) | None) => Some((column, "asc")),
        };
        self.grid().apply(&self.grid().sorting(key)?).map(drop)
    }

    fn filter(&mut self) -> Result<()> {
        let setting = match self.matched.as_ref().zip(self.args.r#where.as_ref()) {
            Some((rows, condition)) => {
                // VTable hides all that is below a hidden node.
                let with_ancestors: BTreeSet<_> =
                    rows.iter().flat_map(|&row| self.table.records.ancestors(row).chain([row])).collect();
                self.record_set(&Vec::from_iter(with_ancestors))?.into_filter(condition)
            }
            None => Setting::Filter(Vec::new()),
        };
        let hidden_ticks = self.grid().apply(&setting)?;
        if hidden_ticks > 0 {
            self.outcome.notes.push(format!(
                "The filter hides {hidden_ticks} ticked record(s), which the app no longer counts as ticked. Their ticks come back \
                 when this tool shows them again."
            ));
        }
        self.grid().apply(&Setting::Page(0)).map(drop)
    }

    fn page(&mut self) -> Result<()> {
        let page = self.args.page.ok_or_else(|| needs("`page`"))?.get();
        let paging = self.grid().paging().ok_or_else(|| {
            Code::Unsupported.error(
                "The grid has no pages of its own. If the app pages on a server, use the app's controls.",
            )
        })?;
        if page > paging.pages {
            return Err(
                Code::BadArguments.error(format!("`page` is {page}, but the grid has {}.", paging.pages))
            );
        }
        self.grid().apply(&Setting::Page(page - 1)).map(drop)
    }

    /// Opens the nodes above the first of the matched records and turns to its page. Returns the `row` (the `col`,
    /// if transposed) of each that is then on the page.
    fn bring_up(&mut self, rows: &[usize]) -> Result<BTreeSet<usize>> {
        let (grid, records) = (self.grid(), self.records(rows));
        if grid.kind().is_pivot() {
            return Err(by_position());
        }
        let shown: Vec<_> =
            rows.iter().zip(grid.shown(&records)?).filter(|(_, shown)| *shown).map(|(row, _)| *row).collect();
        if shown.is_empty() {
            return Err(match rows.len() {
                0 => Code::NotFound.error("No record matches `where`."),
                count => Code::HiddenByFilter.error(format!(
                    "The grid's filter hides all {count} matching record(s). Clear the filter first."
                )),
            });
        }
        grid.set_open(&Nodes::Above(&records), true, &self.trail.folds)?;
        if grid.on_page(&records)?.lines().is_empty() {
            let order = grid.order(&self.table.records)?;
            let first =
                shown.iter().min_by_key(|&&row| order.get(row).copied().flatten().unwrap_or(usize::MAX));
            grid.apply(&Setting::Page(
                grid.page_of(&self.table.records.get(first.copied().unwrap_or_default()))?,
            ))?;
        }
        let lines = grid.on_page(&records)?.lines();
        if lines.len() < rows.len() {
            let (hidden, elsewhere) = (rows.len() - shown.len(), shown.len() - lines.len());
            self.outcome.notes.push(format!("Of the matching records, {hidden} are hidden by the filter and {elsewhere} are on other pages."));
        }
        Ok(lines)
    }

    /// `col` and `row`, or whichever of them `field` stands for.
    fn position(&self) -> Result<(Option<usize>, Option<usize>)> {
        let (cols, rows) = self.grid().size();
        let (col, row) = (self.args.col.map(|col| col.get()), self.args.row.map(|row| row.get()));
        if col.is_some_and(|col| col >= cols) || row.is_some_and(|row| row >= rows) {
            return Err(Code::BadArguments
                .error(format!("The grid has {cols} cols and {rows} rows on this page, counted from 0.")));
        }
        let line = self.line()?;
        let (own, along) = if self.grid().is_transposed() { (row, col) } else { (col, row) };
        if (own.is_some() && line.is_some()) || (along.is_some() && self.matched.is_some()) {
            return Err(Code::BadArguments
                .error("Name a place by `field` and `where`, or by `col` and `row`, but not both ways."));
        }
        Ok((own.or(line), along))
    }

    fn show(&mut self, line: Option<usize>, along: Option<usize>) -> Result<()> {
        let (col, row) = if self.grid().is_transposed() { (along, line) } else { (line, along) };
        self.outcome.at = Some(Cell { col: col.unwrap_or(0), row: row.unwrap_or(0) });
        self.grid().scroll_to(col, row)
    }

    fn scroll(&mut self) -> Result<()> {
        let (line, along) = self.position()?;
        let along = match self.matched.take() {
            Some(rows) => self.bring_up(&rows)?.first().copied(),
            None => along,
        };
        if line.is_none() && along.is_none() {
            Err(needs("`where`, `field`, `col` or `row`"))
        } else {
            self.show(line, along)
        }
    }

    fn select(&mut self) -> Result<()> {
        let (grid, (line, along)) = (self.grid(), self.position()?);
        let lengths = (self.args.width.map(|width| width.get()), self.args.height.map(|height| height.get()));
        let (line_length, along_length) = if grid.is_transposed() { (lengths.1, lengths.0) } else { lengths };
        let span = |start: Option<usize>, length: Option<usize>| {
            (start.unwrap_or(0), length.unwrap_or(if start.is_some() { 1 } else { i32::MAX as usize }))
        };
        let spans = match self.matched.take() {
            Some(rows) => {
                let lines = Vec::from_iter(self.bring_up(&rows)?);
                lines
                    .chunk_by(|one, next| one + 1 == *next)
                    .map(|run| span(run.first().copied(), Some(run.len())))
                    .collect()
            }
            None if line.is_none() && along.is_none() && lengths == (None, None) => Vec::new(),
            None => vec![span(along, along_length)],
        };
        if spans.len() > MAX_SELECTED_RANGES {
            self.outcome.notes.push(format!("Only the first {MAX_SELECTED_RANGES} separate ranges are selected; highlight has no such limit."));
        }
        let across = span(line, line_length);
        let block = |along: &(usize, usize)| {
            let (start, size) = (grid.cell_at(across.0, along.0), grid.cell_at(across.1, along.1));
            Block { col: start.col, row: start.row, width: size.col, height: size.row }
        };
        grid.apply(&Setting::Selection(spans.iter().take(MAX_SELECTED_RANGES).map(block).collect()))?;
        spans.first().map_or(Ok(()), |(first, _)| self.show(line, Some(*first).filter(|first| *first > 0)))
    }

    fn highlight(&mut self) -> Result<()> {
        let (grid, column) = (self.grid(), self.column()?);
        let Some(rows) = self.matched.take() else {
            return if column.is_some() { Err(needs("`where`")) } else { grid.clear_highlight().map(drop) };
        };
        grid.highlight(self.record_set(&rows)?, column)?;
        if grid.kind().is_pivot() || rows.is_empty() {
            return Ok(());
        }
        match self.bring_up(&rows) {
            Ok(lines) => {
                let (cols, rows) = grid.visible_lines()?;
                let in_sight = lines.intersection(if grid.is_transposed() { &cols } else { &rows }).next();
                self.show(self.line()?, in_sight.or(lines.first()).copied())
            }
            // They are highlighted all the same, for when the filter changes.
            Err(error) if error.code == Code::HiddenByFilter => {
                self.outcome.notes.push(error.message);
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn fold(&mut self, open: bool) -> Result<()> {
        let (grid, folds) = (self.grid(), &self.trail.folds);
        grid.check_can_fold()?;
        self.outcome.changed = Some(match self.matched.as_ref().map(|rows| self.records(rows)) {
            Some(records) if open => {
                grid.set_open(&Nodes::Above(&records), true, folds)?
                    + grid.set_open(&Nodes::At(&records), true, folds)?
            }
            Some(records) => grid.set_open(&Nodes::At(&records), false, folds)?,
            None => grid.set_open(&Nodes::All, open, folds)?,
        });
        Ok(())
    }

    fn resize(&mut self) -> Result<()> {
        let (grid, (line, along)) = (self.grid(), self.position()?);
        let col = if grid.is_transposed() { along } else { line }
            .ok_or_else(|| needs("`col`, or a `field` that runs down a column"))?;
        let width = self.args.width.map(|width| width.get()).filter(|width| WIDTHS.contains(width));
        let width = width
            .ok_or_else(|| needs(&format!("`width`, from {} to {} pixels", WIDTHS.start(), WIDTHS.end())))?;
        let before = grid.width(col)?;
        grid.set_width(col, (width as f64, true))?;
        let after = grid.width(col)?;
        self.trail.note_width(grid.column_id(col), before, after);
        self.outcome.width = Some(after.0);
        Ok(())
    }

    fn move_column(&mut self) -> Result<()> {
        if self.grid().kind().is_pivot() {
            return Err(Code::Unsupported
                .error("A pivot table's columns follow from its data; sort a dimension instead."));
        }
        let (Some(from), Some(field), Some(to)) = (self.line()?, &self.args.field, self.args.col) else {
            return Err(needs("`field`, and `col` for where it goes"));
        };
        if self.table.field_on(to.get()).is_none() {
            return Err(Code::BadArguments
                .error(format!("No field's column is at {}, so nothing can take its place.", to.get())));
        }
        self.grid().move_line(from, to.get())?;
        let now = line_of(&self.table.reopen()?, field).unwrap_or(from);
        self.trail.note_move(field, from, now);
        self.outcome.at = Some(self.grid().cell_at(now, 0));
        Ok(())
    }
}

fn by_position() -> Error {
    Code::Unsupported.error("In a pivot table a record or a field has no one row or column. Use `col` and `row`, from vtable_read_cells.")
}

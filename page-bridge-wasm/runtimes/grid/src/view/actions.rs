//! Each action of `vtable_view`. All that can be refused is refused before the view changes.

use std::collections::{BTreeSet, HashSet};

use bridge_engine::grid::{
    Block, Cell, Direction, Field, GridColumn, GridView, Nodes, RecordSet, Sorter, Subset, Width,
};
use bridge_engine::table::Table;
use bridge_engine::value::Value;
use vtable_tools::catalog::vtable::{Order, View, ViewAction};
use vtable_tools::{Code, Error, Int, Result};

use super::Outcome;
use super::changes::ViewChanges;

/// Each range is a shape that the grid draws.
const MAX_SELECTED_RANGES: usize = 500;
const WIDTHS: std::ops::RangeInclusive<usize> = 10..=5000;

pub(super) struct Actor<'a> {
    pub args: &'a View,
    pub table: &'a Table,
    pub view: &'a dyn GridView,
    /// The rows that `where` matched.
    pub matched: Option<Vec<usize>>,
    pub changes: &'a mut ViewChanges,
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
            // It ends the changes, where the others add to them.
            ViewAction::Reset => Ok(()),
        }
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
        self.table.field(field)?.line().map(Some).ok_or_else(by_position)
    }

    fn subset<'b>(&'b self, rows: &'b [usize]) -> Subset<'b> {
        Subset::Rows(&self.table.records, rows)
    }

    fn record_set<'b>(&'b self, rows: &'b [usize]) -> Result<RecordSet<'b>> {
        let mut key = self.table.id_field();
        if let Some(ids) = key.map(|id| self.table.stored(id)).transpose()? {
            let mut seen = HashSet::new();
            let is_fresh = |row| matches!(ids.value(row), id @ (Value::Number(_) | Value::Text(_)) if seen.insert(id.to_text()));
            key = key.filter(|_| (0..ids.len()).all(is_fresh));
        }
        Ok(RecordSet { records: self.subset(rows), key: key.map(|id| &id.accessor) })
    }

    fn sort(&mut self) -> Result<()> {
        let sorter = self.view.sort(match (self.column()?, self.args.order) {
            (_, Some(Order::None)) | (None, None) => None,
            (None, Some(_)) => return Err(needs("`field`")),
            (Some(column), Some(Order::Desc)) => Some((column, Direction::Descending)),
            (Some(column), Some(Order::Asc) | None) => Some((column, Direction::Ascending)),
        })?;
        if sorter == Sorter::App {
            self.changes.is_sort_apps = true;
            self.outcome.notes.push(
                "The app sorts by itself, and was told as by a click on the header. It may take a moment, or choose another \
                 order: check with vtable_meta, and sort again if need be. reset does not undo this."
                    .into(),
            );
        }
        Ok(())
    }

    fn filter(&mut self) -> Result<()> {
        // A tree hides all that is below a hidden node.
        let with_ancestors =
            self.matched.iter().flatten().flat_map(|&row| self.table.records.ancestors(row).chain([row]));
        let rows = Vec::from_iter(with_ancestors.collect::<BTreeSet<_>>());
        let only = self.args.r#where.as_deref().map(|condition| Ok((self.record_set(&rows)?, condition)));
        self.view.filter(only.transpose()?)?;
        let hidden_ticks = self.view.hidden_ticks()?;
        if hidden_ticks > 0 {
            self.outcome.notes.push(format!(
                "The filter hides {hidden_ticks} ticked record(s). The app may still act on them, or may leave them out. \
                 Clear the filter, which shows their ticks again, before an action on what is ticked."
            ));
        }
        self.view.turn_to(0)
    }

    fn page(&mut self) -> Result<()> {
        let page = self.args.page.ok_or_else(|| needs("`page`"))?.get();
        let paging = self.table.arrangement().paging.ok_or_else(|| {
            Code::Unsupported.error(
                "The grid has no pages of its own. If the app pages on a server, use the app's controls, or vtable_collect for all its rows.",
            )
        })?;
        if page > paging.pages {
            return Err(
                Code::BadArguments.error(format!("`page` is {page}, but the grid has {}.", paging.pages))
            );
        }
        self.view.turn_to(page - 1)
    }

    /// Opens the nodes above the matched records and turns to the first one's page. Returns the along of each that is
    /// then on the page.
    fn bring_into_page(&mut self, rows: &[usize]) -> Result<BTreeSet<usize>> {
        let (view, grid, records) = (self.view, &self.table.grid, Subset::Rows(&self.table.records, rows));
        if grid.kind().is_pivot() {
            return Err(by_position());
        }
        let shown: Vec<_> =
            rows.iter().zip(grid.shown(records)?).filter(|(_, shown)| *shown).map(|(row, _)| *row).collect();
        if shown.is_empty() {
            return Err(match rows.len() {
                0 => Code::NotFound.error("No record matches `where`."),
                count => Code::HiddenByFilter.error(format!(
                    "The grid's filter hides all {count} matching record(s). Clear the filter first."
                )),
            });
        }
        view.set_open(Nodes::Above(records), true, &mut self.changes.folds)?;
        if view.alongs_of(records)?.is_empty() {
            let order = grid.order(&self.table.records)?;
            let first =
                shown.iter().min_by_key(|&&row| order.get(row).copied().flatten().unwrap_or(usize::MAX));
            view.turn_to(view.page_of(&self.table.records.get(first.copied().unwrap_or_default()))?)?;
        }
        let alongs = view.alongs_of(records)?;
        if alongs.len() < rows.len() {
            let (hidden, elsewhere) = (rows.len() - shown.len(), shown.len() - alongs.len());
            self.outcome.notes.push(format!("Of the matching records, {hidden} are hidden by the filter and {elsewhere} are on other pages."));
        }
        Ok(alongs)
    }

    /// The line and the along that `col`, `row` and `field` give.
    fn position(&self) -> Result<(Option<usize>, Option<usize>)> {
        let (dimensions, col, row) =
            (self.view.dimensions(), self.args.col.map(Int::get), self.args.row.map(Int::get));
        dimensions.check_inside(col, row)?;
        let (line, (own, along)) = (self.line()?, dimensions.orient((col, row)));
        if (own.is_some() && line.is_some()) || (along.is_some() && self.matched.is_some()) {
            return Err(Code::BadArguments
                .error("Name a place by `field` and `where`, or by `col` and `row`, but not both ways."));
        }
        Ok((own.or(line), along))
    }

    fn show(&mut self, line: Option<usize>, along: Option<usize>) -> Result<()> {
        let (col, row) = self.view.dimensions().orient((line, along));
        self.outcome.at = Some(Cell { col: col.unwrap_or(0), row: row.unwrap_or(0) });
        self.view.scroll_to(col, row)
    }

    fn scroll(&mut self) -> Result<()> {
        let (line, along) = self.position()?;
        let along = match self.matched.take() {
            Some(rows) => self.bring_into_page(&rows)?.first().copied(),
            None => along,
        };
        if line.is_none() && along.is_none() {
            Err(needs("`where`, `field`, `col` or `row`"))
        } else {
            self.show(line, along)
        }
    }

    fn select(&mut self) -> Result<()> {
        if !self.view.can_select() {
            return Err(self.table.grid.unsupported("select cells in"));
        }
        let (dimensions, (line, along)) = (self.view.dimensions(), self.position()?);
        let lengths = (self.args.width.map(|width| width.get()), self.args.height.map(|height| height.get()));
        let (line_length, along_length) = dimensions.orient(lengths);
        let span = |start: Option<usize>, length: Option<usize>| {
            (start.unwrap_or(0), length.unwrap_or(if start.is_some() { 1 } else { i32::MAX as usize }))
        };
        let spans = match self.matched.take() {
            Some(rows) => {
                let lines = Vec::from_iter(self.bring_into_page(&rows)?);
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
            let (start, size) =
                (dimensions.cell_at(across.0, along.0), dimensions.cell_at(across.1, along.1));
            Block { col: start.col, row: start.row, width: size.col, height: size.row }
        };
        self.view.select(&spans.iter().take(MAX_SELECTED_RANGES).map(block).collect::<Vec<_>>())?;
        spans.first().map_or(Ok(()), |(first, _)| self.show(line, Some(*first).filter(|first| *first > 0)))
    }

    fn highlight(&mut self) -> Result<()> {
        let (view, column) = (self.view, self.column()?);
        let Some(rows) = self.matched.take() else {
            if column.is_some() {
                return Err(needs("`where`"));
            }
            self.changes.has_highlight = false;
            return view.clear_highlight().map(drop);
        };
        view.highlight(self.record_set(&rows)?, column)?;
        self.changes.has_highlight = !rows.is_empty();
        if self.table.grid.kind().is_pivot() || rows.is_empty() {
            return Ok(());
        }
        match self.bring_into_page(&rows) {
            Ok(lines) => {
                let (_, visible) = view.dimensions().orient(view.visible_lines()?);
                let in_sight = lines.intersection(&visible).next();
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
        if !self.view.can_fold() {
            return Err(
                Code::Unsupported.error("This table has no tree and no groups, so nothing opens or closes.")
            );
        }
        let mut set_open = |nodes| self.view.set_open(nodes, open, &mut self.changes.folds);
        self.outcome.changed =
            Some(match self.matched.as_ref().map(|rows| Subset::Rows(&self.table.records, rows)) {
                Some(records) if open => set_open(Nodes::Above(records))? + set_open(Nodes::At(records))?,
                Some(records) => set_open(Nodes::At(records))?,
                None => set_open(Nodes::All)?,
            });
        Ok(())
    }

    fn resize(&mut self) -> Result<()> {
        let (view, position) = (self.view, self.position()?);
        let col = view
            .dimensions()
            .orient(position)
            .0
            .ok_or_else(|| needs("`col`, or a `field` that runs down a column"))?;
        let width = self.args.width.map(|width| width.get()).filter(|width| WIDTHS.contains(width));
        let width = width
            .ok_or_else(|| needs(&format!("`width`, from {} to {} pixels", WIDTHS.start(), WIDTHS.end())))?;
        let before = view.width(col)?;
        view.set_width(col, Width { pixels: width as f64, is_manual: true })?;
        let after = view.width(col)?;
        self.changes.note_width(view.column_id(col), before, after);
        self.outcome.width = Some(after.pixels);
        Ok(())
    }

    fn move_column(&mut self) -> Result<()> {
        if self.table.grid.kind().is_pivot() {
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
        self.view.move_line(from, to.get())?;
        let now = self.table.reopen()?.field(field).ok().and_then(Field::line).unwrap_or(from);
        self.changes.note_move(field, self.view.column_id(now), from, now);
        self.outcome.at = Some(self.view.dimensions().cell_at(now, 0));
        Ok(())
    }
}

fn by_position() -> Error {
    Code::Unsupported.error("In a pivot table a record or a field has no one row or column. Use `col` and `row`, from vtable_read_cells.")
}

//! Which cell a call means, and getting it onto the user's screen.

use std::rc::Rc;

use bridge_engine::grid::{Cell, Field, Nodes, Place, Record, Subset};
use bridge_engine::mask;
use bridge_engine::table::Table;
use bridge_engine::value::Value;
use bridge_grid::GridGeometry;
use bridge_page::dom::geometry::{Point, Rect};
use vtable_tools::catalog::cell::CellAddress;
use vtable_tools::{Code, Error, Int, Result};

use crate::GridTools;
use crate::listing::Bound;
use crate::tables::PageTables;

/// The arguments that name a cell.
pub struct CellName<'a> {
    pub table: Option<&'a str>,
    pub col: Option<usize>,
    pub row: Option<usize>,
    pub field: Option<&'a str>,
    pub condition: Option<&'a str>,
}

impl<'a> CellName<'a> {
    pub fn of(cell: &'a CellAddress) -> Self {
        Self {
            table: cell.table.as_deref(),
            col: cell.col.map(Int::get),
            row: cell.row.map(Int::get),
            field: cell.field.as_deref(),
            condition: cell.r#where.as_deref(),
        }
    }
}

pub struct Target {
    pub bound: Bound,
    pub table: Rc<Table>,
    pub grid: Rc<dyn GridGeometry>,
    /// Its `col`, or its `row` in a transposed table.
    pub line: usize,
    /// The other coordinate, if the call gave that and not a record.
    along: Option<usize>,
    /// The row of the record that it shows.
    pub row: Option<usize>,
}

fn badly_named() -> Error {
    Code::BadArguments.error("Name the cell by `col` and `row`, or by `field` and `where`.")
}

impl Target {
    /// Refuses a masked cell.
    pub fn resolve(tables: &PageTables, name: &CellName<'_>) -> Result<Self> {
        let target = Self::named(tables, name)?;
        // A record's own cell is masked only if its header is.
        if target
            .table
            .mask
            .blocks_input(target.grid.dimensions().cell_at(target.line, target.along.unwrap_or(0)))
        {
            return Err(mask::refusal("That cell"));
        }
        Ok(target)
    }

    fn named(tables: &PageTables, name: &CellName<'_>) -> Result<Self> {
        let (bound, table) = (tables.listing.pick(name.table)?.clone(), tables.table(name.table)?);
        let grid = bound.geometry()?;
        let dimensions = grid.dimensions();
        dimensions.check_inside(name.col, name.row)?;
        let (line, along) = dimensions.orient((name.col, name.row));
        if line.is_some() == name.field.is_some() || (along.is_some() && name.condition.is_some()) {
            return Err(badly_named());
        }
        let row = name.condition.map(|condition| only_match(tables, &table, condition)).transpose()?;
        if let (true, Some(field)) = (grid.kind().is_pivot(), name.field) {
            let at = pivot_cell(&table, field, row)?;
            return Ok(Self { line: at.col, along: Some(at.row), row, bound, table, grid });
        }
        let line = line.map_or_else(|| line_named(&table, name.field.unwrap_or_default()), Ok)?;
        let header = dimensions.header_depth().checked_sub(1).filter(|_| name.field.is_some());
        let along = match row {
            Some(_) if grid.kind().is_pivot() => {
                return Err(
                    Code::BadArguments.error("In a pivot table, `where` goes with an indicator as `field`.")
                );
            }
            Some(_) => None,
            None => Some(along.or(header).ok_or_else(badly_named)?),
        };
        let at = along.map(|along| dimensions.cell_at(line, along)).filter(|at| !table.is_unloaded(*at));
        let shown = table.records.list.first_rows(at.and_then(|at| grid.record_at(at)).as_slice())?;
        Ok(Self { line, along, row: row.or(shown.into_iter().flatten().next()), bound, table, grid })
    }

    pub fn field(&self) -> Option<&Field> {
        self.table.field_on(self.line)
    }

    pub fn record(&self) -> Option<Record> {
        self.row.map(|row| self.table.records.get(row))
    }

    /// What its record stores for its field, or the state of its toggle.
    pub fn stored_value(&self) -> Result<Option<Value>> {
        let value = |(field, record)| Ok(self.grid.values(Subset::one(&record), field)?.get(0).value);
        self.field().zip(self.record()).map(value).transpose()
    }

    /// Its coordinates, unless its record is on another page, collapsed or filtered out.
    pub fn cell(&self) -> Result<Option<Cell>> {
        let along = match self.along {
            Some(along) => Some(along),
            None => self.grid.alongs_of(Subset::These(self.record().as_slice()))?.first().copied(),
        };
        Ok(along.map(|along| self.grid.dimensions().cell_at(self.line, along)))
    }

    /// Opens the nodes above the record, turns to its page and scrolls the grid. `vtable_view`'s reset undoes it.
    pub fn bring_into_sight(&self, tables: &PageTables, tools: &GridTools) -> Result<Cell> {
        let grid = &*self.grid;
        self.bound.check_visible()?;
        let is_own = |at: &Cell| tools.own_editor.borrow().as_ref() == Some(&(self.table.name.clone(), *at));
        if let Some(Cell { col, row }) = grid.typing_in().filter(|at| !is_own(at)) {
            return Err(Code::Busy.error(format!(
                "The user is typing at col {col}, row {row}. Try again when they are done."
            )));
        }
        tools.view_history.track(&self.table, &tables.listing, |changes| {
            if let (None, Some(record)) = (self.cell()?, self.record()) {
                if grid.shown(Subset::one(&record))? != [true] {
                    let record = self.table.describe(&record, self.row);
                    return Err(Code::HiddenByFilter
                        .error(format!("The grid's filter hides {record}. Clear it with vtable_view.")));
                }
                let view = if grid.has_only_text() { Err(changed()) } else { self.table.view() }?;
                // Its text would go to whichever record comes to stand in its cell.
                grid.open_editor()?.inspect(|editor| editor.cancel());
                view.set_open(Nodes::Above(Subset::one(&record)), true, &mut changes.folds)?;
                view.turn_to(view.page_of(&record)?)?;
            }
            let at = self.cell()?.ok_or_else(|| {
                Code::Unsupported.error(format!(
                    "{0} gives this record no row. The app may have added it without telling {0}.",
                    grid.library()
                ))
            })?;
            grid.scroll_near(at)?;
            // Heights that depend on content are only estimates until their rows are drawn.
            for _ in 0..4 {
                if !self.scroll_to(at, grid.cell_rect(at)?)? {
                    break;
                }
            }
            Ok(at)
        })
    }

    /// Scrolls as little as brings `area` of a cell clear of the frozen lines. Returns whether anything moved.
    pub fn scroll_to(&self, at: Cell, area: Rect) -> Result<bool> {
        let window = self.grid.window_for(at)?;
        // What is larger than the window is lined up with its start.
        let overhang = |start: f64, end: f64, from: f64, to: f64| (end - to).max(0.0).min(start - from);
        self.grid.scroll_by(Point {
            x: overhang(area.x, area.right(), window.x, window.right()),
            y: overhang(area.y, area.bottom(), window.y, window.bottom()),
        })
    }

    /// Where the cell is now, in a grid whose rows are counted from the first that it draws.
    pub fn follow(&self, at: Cell) -> Result<Cell> {
        let moved = self.record().filter(|_| self.grid.row_window().is_some());
        let along = moved.map(|record| self.grid.alongs_of(Subset::one(&record))).transpose()?;
        Ok(along.and_then(|own| own.first().copied()).map_or(at, |row| Cell { row, ..at }))
    }

    /// Refuses if the app has put another record in the cell since.
    pub fn confirm(&self, at: Cell) -> Result<()> {
        let grid = &self.grid;
        if grid.is_live()
            && (grid.kind().is_pivot() || self.row.is_none() || grid.record_at(at) == self.record())
        {
            return Ok(());
        }
        Err(changed())
    }
}

fn changed() -> Error {
    Code::Conflict.error("The grid changed before the cell could be pressed. Nothing was done; try again.")
}

fn only_match(tables: &PageTables, table: &Table, condition: &str) -> Result<usize> {
    match tables.rows_where(table, condition)?[..] {
        [row] => tables.catalog.check_doubts().map(|()| row),
        [] => Err(Code::NotFound.error(
            format!("No record of {} matches `where`. {}", table.name, tables.notes()?.join(" ")).trim_end(),
        )),
        ref rows => {
            let some: Vec<_> = rows
                .iter()
                .take(5)
                .map(|&row| format!("{} (_row {row})", table.label(&table.records.get(row))))
                .collect();
            Err(Code::Ambiguous.error(format!(
                "`where` must match one record, but matches {}, such as {}.",
                rows.len(),
                some.join(", ")
            )))
        }
    }
}

fn line_named(table: &Table, name: &str) -> Result<usize> {
    let layout = table.layout()?;
    match table.field(name).ok().and_then(Field::line).or_else(|| layout.line_called(name)) {
        Some(line) => Ok(line),
        None => {
            Err(Code::NotFound.error(format!("The grid has no column for `{}`.", table.field(name)?.name)))
        }
    }
}

fn pivot_cell(table: &Table, field: &str, row: Option<usize>) -> Result<Cell> {
    let by_position = |why: &str| {
        Code::Unsupported.error(format!("{why} Name the cell by `col` and `row`, from vtable_read_cells."))
    };
    let column = table.field(field)?.columns.iter().find(|column| column.place == Place::Indicator);
    let (Some(column), Some(row)) = (column, row) else {
        return Err(by_position("In a pivot table, only an indicator of one record has one cell."));
    };
    table
        .layout()?
        .indicator_cell(&table.records.get(row), column)
        .map_err(|error| by_position(&error.message))
}

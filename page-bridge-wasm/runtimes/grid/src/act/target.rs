//! Which cell a call means, and getting it onto the user's screen.

use std::rc::Rc;

use bridge_page::dom::geometry::{Mapping, Rect};
use bridge_page::js::Js;
use vtable_tools::catalog::cell::CellAddress;
use vtable_tools::{Code, Error, Int, Result};

use crate::GridTools;
use crate::adapter::{Cell, Grid, Nodes, Place, Setting, positions};
use crate::catalog::Page;
use crate::table::{Field, Table};
use crate::view::line_of;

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
    pub table: Rc<Table>,
    /// Its `col`, or its `row` in a transposed table.
    pub line: usize,
    /// The other coordinate, if the call gave that and not a record.
    along: Option<usize>,
    /// The row of the record that it shows.
    pub row: Option<usize>,
}

fn bad(message: &str) -> Error {
    Code::BadArguments.error(message)
}

impl Target {
    /// Refuses a masked cell.
    pub fn resolve(page: &Page, name: &CellName<'_>) -> Result<Self> {
        let target = Self::named(page, name)?;
        // A record's own cell is masked only if its header is.
        if target.table.veil.guards(target.grid().cell_at(target.line, target.along.unwrap_or(0))) {
            return Err(bridge_engine::mask::refusal("That cell"));
        }
        Ok(target)
    }

    fn named(page: &Page, name: &CellName<'_>) -> Result<Self> {
        let table = page.table(name.table)?;
        let (grid, (cols, rows)) = (&table.grid, table.grid.size());
        if name.col.is_some_and(|col| col >= cols) || name.row.is_some_and(|row| row >= rows) {
            return Err(bad(&format!(
                "The grid has {cols} cols and {rows} rows on this page, counted from 0."
            )));
        }
        let (line, along) = if grid.is_transposed() { (name.row, name.col) } else { (name.col, name.row) };
        if line.is_some() == name.field.is_some() || (along.is_some() && name.condition.is_some()) {
            return Err(bad("Name the cell by `col` and `row`, or by `field` and `where`."));
        }
        let row = name.condition.map(|condition| only_match(page, &table, condition)).transpose()?;
        if let (true, Some(field)) = (grid.kind().is_pivot(), name.field) {
            let at = pivot_cell(&table, field, row)?;
            return Ok(Self { line: at.col, along: Some(at.row), row, table });
        }
        let line = match (line, name.field) {
            (Some(line), _) => line,
            (None, field) => line_named(&table, field.unwrap_or_default())?,
        };
        let (header_rows, header_cols) = grid.headers();
        let header = if grid.is_transposed() { header_cols } else { header_rows }
            .checked_sub(1)
            .filter(|_| name.field.is_some());
        let along = match row {
            Some(_) if grid.kind().is_pivot() => {
                return Err(bad("In a pivot table, `where` goes with an indicator as `field`."));
            }
            Some(_) => None,
            None => Some(
                along
                    .or(header)
                    .ok_or_else(|| bad("Name the cell by `col` and `row`, or by `field` and `where`."))?,
            ),
        };
        let shown = along
            .map(|along| grid.cell_at(line, along))
            .filter(|at| !grid.is_lazy() || !grid.is_unloaded(*at, &table.records.present));
        let shown =
            positions(&table.records.nodes, &shown.and_then(|at| grid.record_at(at)).into_iter().collect())?;
        Ok(Self { line, along, row: row.or(shown.into_iter().flatten().next()), table })
    }

    pub fn grid(&self) -> &Grid {
        &self.table.grid
    }

    pub fn field(&self) -> Option<&Field> {
        self.table.field_on(self.line)
    }

    pub fn record(&self) -> Option<Js> {
        self.row.map(|row| self.table.records.get(row))
    }

    /// Its coordinates, unless its record is on another page, collapsed or filtered out.
    pub fn cell(&self) -> Result<Option<Cell>> {
        let along = match self.along {
            Some(along) => Some(along),
            None => self.grid().on_page(&self.record().into_iter().collect())?.lines().first().copied(),
        };
        Ok(along.map(|along| self.grid().cell_at(self.line, along)))
    }

    /// The cell's box in the top viewport, and the part of it that the grid's frozen rows and edges leave in sight.
    pub fn boxes(&self, at: Cell) -> Result<(Rect, Option<Rect>)> {
        let (grid, mapping) = (self.grid(), Mapping::of(&bridge_page::js::Js::of((&self.grid().canvas()).clone()).unchecked_into::<web_sys::Element>()));
        let own = grid.cell_rect(at)?;
        Ok((mapping.rect(own), own.intersection(grid.window_for(at)?).map(|part| mapping.rect(part))))
    }

    /// Opens the nodes above the record, turns to its page and scrolls the grid. `vtable_view`'s reset undoes it.
    pub fn bring_up(&self, page: &Page, tools: &GridTools) -> Result<Cell> {
        let grid = self.grid();
        if !page.listing.pick(Some(&self.table.name))?.found.visible {
            return Err(Code::Covered
                .error(format!("Table {} is not displayed. Open its tab or panel first.", self.table.name)));
        }
        if let Some(at) = grid
            .typing_in()
            .filter(|at| tools.cells.own_editor.borrow().as_ref() != Some(&(self.table.name.clone(), *at)))
        {
            return Err(Code::Busy.error(format!(
                "The user is typing at col {}, row {}. Try again when they are done.",
                at.col, at.row
            )));
        }
        tools.trails.changing(&self.table, &page.listing, |trail| {
            if let (None, Some(record)) = (self.cell()?, self.record()) {
                let records = Js::from_iter([&record]);
                if grid.shown(&records)? != [true] {
                    let record = self.table.describe(&record, self.row);
                    return Err(Code::HiddenByFilter
                        .error(format!("The grid's filter hides {record}. Clear it with vtable_view.")));
                }
                // Its text would go to whichever record comes to stand in its cell.
                grid.open_editor()?.inspect(|editor| editor.cancel());
                grid.set_open(&Nodes::Above(&records), true, &trail.folds)?;
                grid.apply(&Setting::Page(grid.page_of(&record)?))?;
            }
            let at = self.cell()?.ok_or_else(|| {
                Code::Unsupported.error(
                    "VTable gives this record no row. The app may have added it without telling VTable.",
                )
            })?;
            // Heights that depend on content are only estimates until their rows are drawn.
            for _ in 0..4 {
                if !grid.scroll_clear(at, grid.cell_rect(at)?)? {
                    break;
                }
            }
            Ok(at)
        })
    }

    /// Refuses if the app has put another record in the cell since.
    pub fn confirm(&self, at: Cell) -> Result<()> {
        let is_same = self.grid().is_live()
            && (self.grid().kind().is_pivot()
                || self.row.is_none()
                || self.grid().record_at(at) == self.record());
        if is_same {
            Ok(())
        } else {
            Err(Code::Conflict
                .error("The grid changed before the cell could be pressed. Nothing was done; try again."))
        }
    }
}

fn only_match(page: &Page, table: &Table, condition: &str) -> Result<usize> {
    match page.rows_where(table, condition)?[..] {
        [row] => Ok(row),
        [] => Err(Code::NotFound.error(
            format!("No record of {} matches `where`. {}", table.name, page.notes()?.join(" ")).trim_end(),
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
    match line_of(table, name).or_else(|| table.grid.line_called(name)) {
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
    let reach = table.grid.on_page(&Js::from_iter([table.records.get(row)]))?;
    reach.cell(0, column).map(|cell| cell.at()).map_err(|error| by_position(&error.message))
}

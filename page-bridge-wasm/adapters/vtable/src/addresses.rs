//! Gives records a `col` and `row`, even when they are on another page or under a collapsed parent.
//!
//! The app's editors, validators and listeners all find a record by its cell. So for the length of an [`Addresses`]
//! the grid's index is widened to one long page with the missing records after it. This is done in the data
//! source alone: `updatePagination` would wipe the checkboxes, and expanding a node would tell the app.

use std::cell::{Cell as Flag, OnceCell, RefCell};
use std::collections::BTreeSet;

use bridge_engine::grid::{Batch, Cell, DataCell, Field, GridColumn, GridRead, Place};
use bridge_page::js::Js;
use bridge_records::loops;
use vtable_tools::{Code, Result};

use crate::cell::ConfirmedCell;
use crate::cell_writer::CellWriter;
use crate::columns::define_of;
use crate::loops::{Mismatch, listed, mismatch, numbers_in_groups};
use crate::records::IndexKey;
use crate::{VTable, off_page};

/// The source's method for the row numbers of a table in groups.
const GROUP_ROW_NUMBER: &str = "getGroupSeriesNumber";

/// Must not be held across an await: the user would see the widened grid, and could change it.
pub struct Addresses<'a> {
    grid: &'a VTable,
    records: Js,
    /// Each record's position in the body.
    positions: Vec<Option<usize>>,
    widened: Option<Widened>,
    /// Something was drawn while rows stood for other records than they will afterwards.
    needs_repaint: Flag<bool>,
    /// [`VTable::body_start`] and whether the table is transposed, which each cell's confirmation checks.
    body: OnceCell<(usize, bool)>,
    pub writer: RefCell<CellWriter>,
    /// Lent to one validator after another.
    pub spare_input: Flag<Option<Js>>,
}

/// What to put back.
struct Widened {
    /// None in a pivot table.
    #[allow(dead_code, reason = "it lasts as long as this")]
    scope: Option<off_page::Scope>,
    source: Js,
    source_paging: Js,
    paging: Js,
    page: Js,
    per_page: Js,
    /// The view, and the longer copy that stands in for it.
    view: Option<(Js, Js)>,
    restore_row_numbers: Option<Box<dyn Fn() -> Result<()>>>,
}

impl VTable {
    /// Finds those of `records` that have a row now.
    pub fn on_page(&self, records: &Js) -> Result<Addresses<'_>> {
        let positions = if self.kind().is_pivot() { Vec::new() } else { self.body_positions(records)? };
        Ok(Addresses {
            grid: self,
            records: records.clone(),
            positions,
            widened: None,
            needs_repaint: Flag::new(false),
            body: OnceCell::new(),
            writer: RefCell::new(CellWriter::for_cells(records.len())),
            spare_input: Flag::default(),
        })
    }

    /// Finds all of `records`, including any that the filter hides or that are not in the table yet.
    pub fn reveal(&self, records: &Js) -> Result<Addresses<'_>> {
        let mut addresses = self.on_page(records)?;
        let present = loops::presence(records)?;
        let is_pivot = self.kind().is_pivot();
        let lacks_row = |positions: &[Option<usize>]| -> Vec<usize> {
            (0..positions.len())
                .filter(|&i| positions.get(i) == Some(&None) && present.get(i) == Some(&true))
                .collect()
        };
        let (source, paging) = (self.source(), self.table.get("pagination"));
        if if is_pivot { !paging.is_object() } else { lacks_row(&addresses.positions).is_empty() } {
            return Ok(addresses);
        }
        let page = (!is_pivot).then(|| self.page_shown());
        let widened = addresses.widened.insert(Widened {
            scope: None,
            source_paging: source.get("pagination"),
            page: paging.get("currentPage"),
            per_page: paging.get("perPageCount"),
            paging: paging.clone(),
            source: source.clone(),
            view: None,
            restore_row_numbers: None,
        });
        if source.get(GROUP_ROW_NUMBER).is_function() {
            let restore = source.override_property(GROUP_ROW_NUMBER, numbers_in_groups(&source)?.into())?;
            widened.restore_row_numbers = Some(Box::new(restore));
        }
        if paging.is_object() {
            // A list's own paging stays as it is, since a listener may work out a record's index from it.
            let long = if is_pivot { paging.clone() } else { Js::object([]) };
            long.set("currentPage", 0)?;
            long.set("perPageCount", i32::MAX)?;
            self.page_by(&long)?;
        }
        if let Some(page) = page {
            widened.scope = Some(self.enter_widened(page));
            addresses.positions = self.body_positions(records)?;
            let missing = lacks_row(&addresses.positions);
            let rows = source.get("_currentPagerIndexedData");
            let keys = if missing.is_empty() {
                Vec::new()
            } else {
                self.index_keys(&missing.iter().map(|&i| records.at(i)).collect())?
            };
            for (i, key) in missing.into_iter().zip(keys) {
                let key = match key {
                    Some(key) => key,
                    None => widened.append(&records.at(i))?,
                };
                if let Some(position) = addresses.positions.get_mut(i) {
                    *position = Some(rows.len());
                }
                rows.call("push", (key.to_js(),))?;
            }
        }
        self.recount()?;
        Ok(addresses)
    }

    fn body_positions(&self, records: &Js) -> Result<Vec<Option<usize>>> {
        listed(&self.view_roots()?, &self.source().get("_currentPagerIndexedData"), records)
    }

    pub fn page_by(&self, paging: &Js) -> Result<()> {
        if self.kind().is_pivot() {
            self.layout_map().call_if_present("clearHeaderPathCache", ())?;
            self.layout_map().call("setPagination", (paging,)).map(drop)
        } else {
            self.source().call("updatePagination", (paging,)).map(drop)
        }
    }

    pub fn recount(&self) -> Result<()> {
        self.layout_map().call("clearCellRangeMap", ())?;
        self.with_scene_cleared(|| self.table.call("refreshRowColCount", ()).map(drop))
    }

    /// Keeps VTable from moving frozen rows about in a scene that still shows the old ones.
    pub fn with_scene_cleared(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.table.get("scenegraph").with_property("clear", true, work)?
    }

    /// The first row of records, or the first column in a transposed table.
    pub fn body_start(&self) -> usize {
        let after_headers = self
            .layout_map()
            .call("getRecordStartRowByRecordIndex", (0,))
            .ok()
            .and_then(|start| start.index());
        after_headers.unwrap_or(0) + if self.is_transposed() { self.row_number_columns() } else { 0 }
    }

    pub fn cell_at(&self, line: usize, along: usize) -> Cell {
        if self.is_transposed() { Cell { col: along, row: line } } else { Cell { col: line, row: along } }
    }
}

impl Widened {
    /// Appends `record` to a copy of the view, which leaves the app's array alone.
    fn append(&mut self, record: &Js) -> Result<IndexKey> {
        let longer = match &self.view {
            Some((_, longer)) => longer.clone(),
            None => {
                let view = self.source.get("_source");
                let longer = view.call("slice", ())?;
                self.source.set("_source", &longer)?;
                self.view.insert((view, longer)).1.clone()
            }
        };
        let key = IndexKey(vec![longer.len()]);
        longer.call("push", (record,)).map(|_| key)
    }

    /// A listener may have given the table new records or options meanwhile; those stay.
    fn restore(&self, grid: &VTable) -> Result<()> {
        self.restore_row_numbers.as_ref().map_or(Ok(()), |restore| restore())?;
        if let Some((view, _)) =
            self.view.as_ref().filter(|(_, longer)| self.source.get("_source") == *longer)
        {
            self.source.set("_source", view)?;
        }
        if self.paging.is_object() && grid.kind().is_pivot() {
            self.paging.set("perPageCount", &self.per_page)?;
            self.paging.set("currentPage", &self.page)?;
        }
        let is_same_source = grid.source() == self.source && !self.paging.is_object();
        grid.page_by(&if is_same_source {
            self.source_paging.clone()
        } else {
            grid.table.get("pagination")
        })?;
        grid.recount()
    }
}

impl Addresses<'_> {
    pub fn has(&self, index: usize) -> bool {
        self.positions.get(index).is_some_and(Option::is_some)
    }

    /// The rows that the records are in, or their columns in a transposed table.
    pub fn alongs(&self) -> BTreeSet<usize> {
        let start = self.grid.body_start();
        self.positions.iter().flatten().map(|position| start + position).collect()
    }

    pub fn positions(&self) -> &[Option<usize>] {
        &self.positions
    }

    pub fn repaint_afterwards(&self) {
        self.needs_repaint.set(true);
    }

    pub fn is_widened(&self) -> bool {
        self.widened.is_some()
    }

    /// Each record's cell in one column, unconfirmed.
    pub fn cells_along(&self, line: usize) -> impl Iterator<Item = Option<Cell>> {
        self.positions.iter().map(move |position| position.map(|position| self.body_cell(line, position)))
    }

    fn body_cell(&self, line: usize, position: usize) -> Cell {
        match *self.body.get_or_init(|| (self.grid.body_start(), self.grid.is_transposed())) {
            (start, true) => Cell { col: start + position, row: line },
            (start, false) => Cell { col: line, row: start + position },
        }
    }

    /// The cell of the `index`th record in `column`.
    pub fn confirmed_cell<'a>(&'a self, index: usize, column: &'a GridColumn) -> Result<ConfirmedCell<'a>> {
        let (grid, record) = (self.grid, self.records.item(index));
        let at = match column.place {
            Place::Line(line) => {
                let position = self.positions.get(index).copied().flatten().ok_or_else(moved)?;
                let at = self.body_cell(line, position);
                grid.confirm(at, &record, column)?;
                at
            }
            Place::Indicator => grid.pivot_cell(&record, column)?,
            Place::Hidden => return Err(Code::NotEditable.error("The column is hidden.")),
            Place::Dimension => {
                return Err(Code::NotEditable
                    .error("It is a dimension of a pivot table; only indicators can be edited."));
            }
        };
        Ok(ConfirmedCell {
            grid,
            column,
            record,
            at,
            addresses: self,
            is_repeated: false,
            editor: OnceCell::new(),
        })
    }
}

impl Batch for Addresses<'_> {
    fn cell<'a>(
        &'a self,
        index: usize,
        field: &'a Field,
        column: &'a GridColumn,
    ) -> Result<Box<dyn DataCell + 'a>> {
        Ok(Box::new(ConfirmedCell {
            is_repeated: field.columns.len() > 1,
            ..self.confirmed_cell(index, column)?
        }))
    }
}

impl Drop for Addresses<'_> {
    fn drop(&mut self) {
        // While its cells still stand for the same records.
        self.writer.take();
        if !self.grid.is_live() {
            return;
        }
        if let Some(Err(error)) = self.widened.as_ref().map(|widened| widened.restore(self.grid)) {
            bridge_page::js::warn(&format!("the grid's view could not be put back. {}", error.message));
        }
        if self.needs_repaint.get() {
            self.grid.repaint();
        }
    }
}

impl VTable {
    fn confirm(&self, at: Cell, record: &Js, column: &GridColumn) -> Result<()> {
        match mismatch(&self.table, at, record, &define_of(column))? {
            None => Ok(()),
            Some(Mismatch::Total) => Err(Code::Unsupported
                .error("VTable draws a total over this record, as it does with several total rows on top.")),
            Some(Mismatch::Record) if self.is_transposed() && self.row_number_columns() > 0 => {
                Err(Code::Unsupported.error(
                    "In a transposed table with row numbers, VTable shows one record in a cell and tells the app's \
                     listeners of the next. Turn the row numbers off to edit it.",
                ))
            }
            Some(Mismatch::Record | Mismatch::Column) => Err(moved()),
        }
    }
}

fn moved() -> vtable_tools::Error {
    Code::Unsupported.error("VTable does not show this record's field in the cell where it should be.")
}

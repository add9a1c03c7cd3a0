//! The grid by `col` and `row`: one row of titles, and under it the records of the present page.

use std::collections::BTreeSet;

use bridge_engine::grid::{Cell, Dimensions, GridLayout, GridRead, Record, Subset};
use bridge_engine::value::Value;
use bridge_page::dom::geometry::rect_of;
use bridge_page::js::Js;
use bridge_records::{array_of, loops, record};
use vtable_tools::Result;

use crate::AdaptedGrid;
use crate::columns::changed;

pub const HEADER_ROWS: usize = 1;

/// None in the header.
pub fn record_in(page: &Js, row: usize) -> Option<Js> {
    page.item(row.checked_sub(HEADER_ROWS)?).present()
}

impl AdaptedGrid {
    pub fn page_records(&self) -> Result<Js> {
        if self.adapter.has("onPage") {
            return self.picked_by("onPage");
        }
        let shown = self.shown_records()?;
        let Some(paging) = self.own_paging() else { return Ok(shown) };
        let end_of = |page: usize| page.saturating_mul(paging.per_page);
        shown.call("slice", (end_of(paging.page - 1), end_of(paging.page)))
    }
}

impl GridLayout for AdaptedGrid {
    fn dimensions(&self) -> Dimensions {
        Dimensions {
            cols: self.lines().len(),
            rows: HEADER_ROWS + self.page_records().unwrap_or_default().len(),
            header_rows: HEADER_ROWS,
            body_start: HEADER_ROWS,
            ..Dimensions::default()
        }
    }

    /// All the columns, and all the page's rows unless the adapter has their elements.
    fn visible_lines(&self) -> Result<(BTreeSet<usize>, BTreeSet<usize>)> {
        let (columns, page, window) = (self.lines(), self.page_records()?, rect_of(&self.element));
        let mut rows = BTreeSet::from_iter(0..HEADER_ROWS);
        for (row, record) in (HEADER_ROWS..).zip(page.items()) {
            let is_in_sight = match columns.first().filter(|_| self.adapter.has("cell")) {
                Some(first) => self
                    .element_of(&record, first)?
                    .map(|cell| rect_of(&cell))
                    .is_some_and(|cell| cell.bottom() > window.y && cell.y < window.bottom()),
                None => true,
            };
            rows.extend(is_in_sight.then_some(row));
        }
        Ok(((0..columns.len()).collect(), rows))
    }

    fn records_at(&self, cells: &[Cell]) -> Vec<Option<Record>> {
        let page = self.page_records().unwrap_or_default();
        cells.iter().map(|at| record_in(&page, at.row).map(record)).collect()
    }

    fn alongs_of(&self, records: Subset<'_>) -> Result<BTreeSet<usize>> {
        let places = loops::positions(&self.page_records()?, &array_of(records)?)?;
        Ok(places.into_iter().flatten().map(|place| place + HEADER_ROWS).collect())
    }

    fn unmasked_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        let (columns, page) = (self.lines(), self.page_records()?);
        let value = |at: &Cell| {
            let column = &columns.get(at.col).ok_or_else(changed)?.described;
            let accessor = column.format.as_ref().filter(|_| !stored).unwrap_or(&column.accessor);
            match record_in(&page, at.row) {
                Some(object) => Ok(self.value(&record(object), accessor)?.value),
                None if at.row < HEADER_ROWS => Ok(Value::Text(column.title.clone())),
                None => Ok(Value::Null),
            }
        };
        cells.iter().map(value).collect()
    }

    fn typing_in(&self) -> Option<Cell> {
        let open = self.editing().ok()??;
        let col = self.lines().iter().position(|column| column.field == open.get("field").string())?;
        let rows = self.alongs_of(Subset::one(&record(open.get("record")))).ok()?;
        Some(Cell { col, row: *rows.first()? })
    }
}

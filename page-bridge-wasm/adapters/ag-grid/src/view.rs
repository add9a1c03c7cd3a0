//! The view step. Each change names the source that the same change by a user has, since apps tell them apart by that.

use bridge_engine::grid::{
    Aspect, Block, Direction, GridColumn, GridView, Handle, Record, RecordSet, Setting, Sorter, Subset, Width,
};
use bridge_page::dom::geometry::Point;
use bridge_page::js::Js;
use bridge_records::{array_of, js_of};
use vtable_tools::{Code, Result};

use crate::layout::Row;
use crate::{AgGrid, ask};

#[derive(PartialEq)]
pub struct Sorted {
    pub column: Js,
    /// `asc` or `desc`.
    pub direction: String,
    /// Since version 35 a sort may be by absolute value.
    sort_type: Js,
}

impl GridView for AgGrid {
    fn settings(&self) -> Vec<Setting> {
        let states = [
            (Aspect::Filter, Handle::new(self.filter_state())),
            (Aspect::Sort, Handle::new(self.sorted_columns())),
            (Aspect::Page, Handle::new(self.paging().map_or(0, |paging| paging.page - 1))),
            (Aspect::Selection, Handle::new(self.selection_state())),
            (Aspect::Scroll, Handle::new(self.scroll_position())),
        ];
        states.into_iter().map(|(aspect, state)| Setting { aspect, state }).collect()
    }

    fn restore(&self, Setting { aspect, state }: &Setting) -> Result<()> {
        let outcome = match aspect {
            Aspect::Filter => state.get().map(|filter| self.set_filter_state(filter)),
            Aspect::Sort => state.get::<Vec<Sorted>>().map(|sort| self.set_sort(sort)),
            Aspect::Page => state.get().map(|page| self.turn_to(*page)),
            Aspect::Selection => state.get().map(|selection| self.set_selection(selection)),
            Aspect::Scroll => state.get::<Point>().map(|position| self.set_scroll_position(*position)),
        };
        outcome.unwrap_or(Ok(()))
    }

    fn sort(&self, key: Option<(&GridColumn, Direction)>) -> Result<Sorter> {
        let sorted = key.map(|(column, direction)| Sorted {
            column: js_of(&column.definition),
            direction: if direction == Direction::Ascending { "asc" } else { "desc" }.into(),
            sort_type: Js::of("default"),
        });
        if sorted.as_ref().is_some_and(|own| !ask(&own.column, "isSortable").is_truthy()) {
            return Err(Code::Unsupported
                .error("The app does not let this column be sorted. ORDER BY in a query can."));
        }
        self.set_sort(sorted.as_slice()).map(|()| Sorter::Grid)
    }

    fn filter(&self, only: Option<(RecordSet<'_>, &str)>) -> Result<()> {
        self.show_only(only)
    }

    fn hidden_ticks(&self) -> Result<usize> {
        Ok(self.selected_indexes()?.iter().filter(|index| index.is_none()).count())
    }

    fn sizes(&self) -> Vec<usize> {
        vec![self.displayed_count(), self.nodes().map_or(0, |nodes| nodes.len())]
    }

    fn watch_filter(&self, on_reload: Box<dyn Fn()>) -> Result<()> {
        self.on_filter_miss(on_reload)
    }

    fn extend_filter(&self, records: Subset<'_>) -> Result<()> {
        self.add_to_filter(array_of(records)?)
    }

    fn turn_to(&self, page: usize) -> Result<()> {
        self.paging().map_or(Ok(()), |_| self.bean("pagination").call("goToPage", (page,)).map(drop))
    }

    fn page_of(&self, record: &Record) -> Result<usize> {
        let index = self.row_indexes(Subset::one(record))?.pop().flatten().unwrap_or(0);
        Ok(self.paging().and_then(|paging| index.checked_div(paging.per_page)).unwrap_or(0))
    }

    fn select(&self, blocks: &[Block]) -> Result<()> {
        self.select_blocks(blocks)
    }

    fn scroll_to(&self, col: Option<usize>, row: Option<usize>) -> Result<()> {
        let (scroller, plan) = (self.scroller(), self.row_plan());
        if let Some(column) = col.and_then(|col| self.column_at(col).present()) {
            scroller.call("ensureColumnVisible", (column,))?;
        }
        let nearest = row
            .filter(|_| !plan.page.is_empty())
            .map(|row| row.clamp(plan.body_start(), plan.body_end() - 1));
        if let Some(Row::Body(index)) = nearest.map(|row| plan.at(row)) {
            scroller.call("ensureIndexVisible", (index, "top"))?;
        }
        Ok(())
    }

    fn highlight(&self, records: RecordSet<'_>, column: Option<&GridColumn>) -> Result<()> {
        self.colour(records, column)
    }

    fn clear_highlight(&self) -> Result<bool> {
        self.remove_colour()
    }

    fn column_id(&self, col: usize) -> Handle {
        Handle::new(self.column_at(col))
    }

    fn width(&self, col: usize) -> Result<Width> {
        let column = self.column_at(col);
        let pixels = column.call("getActualWidth", ())?.number().unwrap_or(0.0);
        Ok(Width { pixels, is_manual: !column.get("flex").is_truthy() })
    }

    fn set_width(&self, col: usize, width: Width) -> Result<()> {
        let column = self.column_at(col);
        if !ask(&column, "isResizable").is_truthy() {
            return Err(Code::Unsupported.error("The app does not let this column be resized."));
        }
        let change = Js::object([("key", (&column).into()), ("newWidth", width.pixels.into())]);
        self.api.call("setColumnWidths", (Js::from_iter([change]), true, "uiColumnResized"))?;
        let flex = column.get("colDef.flex").or_else(|| column.get("colDef.initialFlex"));
        if width.is_manual { Ok(()) } else { column.set("flex", flex.or_else(|| Js::NULL)) }
    }

    fn move_line(&self, from: usize, to: usize) -> Result<()> {
        let (column, other) = (self.column_at(from), self.column_at(to));
        let is_fixed =
            ["colDef.suppressMovable", "colDef.lockPosition"].map(|path| column.get(path).is_truthy());
        if self.is_on("suppressMovableColumns") || is_fixed.contains(&true) {
            return Err(Code::Unsupported.error("The app does not let this column be moved."));
        }
        if ask(&column, "getPinned") != ask(&other, "getPinned") {
            return Err(Code::Unsupported.error("A column can't be moved in or out of the pinned ones."));
        }
        let place = self.all_columns().call("indexOf", (other,))?;
        self.bean("colMoves").call("moveColumns", (Js::from_iter([&column]), place, "uiColumnMoved"))?;
        match self.column_at(to) == column {
            true => Ok(()),
            false => Err(Code::Unsupported.error("The app keeps its columns from standing in that order.")),
        }
    }
}

impl AgGrid {
    /// The first decides most.
    pub fn sorted_columns(&self) -> Vec<Sorted> {
        let sorted = |option: Js| Sorted {
            column: option.get("column"),
            direction: option.get("sort").text(),
            sort_type: option.get("type").or_else(|| Js::of("default")),
        };
        self.ask("sortSvc", "getSortOptions").items().map(sorted).collect()
    }

    fn set_sort(&self, wanted: &[Sorted]) -> Result<()> {
        let set = |Sorted { column, direction, sort_type }: &Sorted, is_on: bool, keeps_others: bool| {
            let direction = if is_on { Js::of(direction) } else { Js::NULL };
            let sort = match column.get("getSortDef").is_function() {
                true => Js::object([("direction", direction.into()), ("type", sort_type.into())]),
                false => direction,
            };
            self.bean("sortSvc")
                .call("setSortForColumn", (column, sort, keeps_others, "uiColumnSorted"))
                .map(drop)
        };
        wanted.iter().enumerate().try_for_each(|(place, sorted)| set(sorted, true, place > 0))?;
        // With `alwaysMultiSort` the others stay.
        let mut others = self.sorted_columns();
        others.retain(|other| wanted.iter().all(|own| own.column != other.column));
        others.iter().try_for_each(|other| set(other, false, true))
    }
}

//! Which cells have a checkbox, a switch or a radio, where a function gives each cell its type.

use bridge_engine::grid::{Cell, GridColumn, Toggle};
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;

use crate::VTable;
use crate::loops::{ask_cells, has_ticks};

/// How many of a column's first cells are asked, and how many more from all over the page.
const SAMPLED_CELLS: usize = 50;

pub fn cell_type_of(define: &Js) -> Js {
    define.get("cellType").or_else(|| define.get("columnType"))
}

pub fn toggle_from(cell_type: &Js) -> Option<Toggle> {
    match cell_type.string()?.as_str() {
        "checkbox" => Some(Toggle::Checkbox),
        "switch" => Some(Toggle::Switch),
        "radio" => Some(Toggle::Radio),
        _ => None,
    }
}

impl VTable {
    /// The control that some cell of a column has. Once one was seen, the column keeps it on every page.
    pub fn toggle_among_cells(&self, define: &Js, line: usize) -> Option<Toggle> {
        let seen = Js::of(persistent::weak_map("cellTypes"));
        if let Some(toggle) = toggle_from(&seen.call("get", (define,)).ok()?) {
            return Some(toggle);
        }
        let rows = self.source().len();
        // Asking a lazy source would make it fetch.
        let far = (0..if self.is_lazy() { 0 } else { rows }).rev().step_by(rows / SAMPLED_CELLS + 1);
        let start = self.body_start();
        let cells =
            (0..rows.min(SAMPLED_CELLS)).chain(far).map(|position| self.cell_at(line, start + position));
        let types = ask_cells(&self.table, "getCellType", &Vec::from_iter(cells)).ok()?;
        // A control outside the sample has a state once it has been drawn.
        let (field, states) = (define.get("field"), self.table.get("stateManager"));
        let cell_type = (types.items().find(|cell_type| toggle_from(cell_type).is_some()))
            .or_else(|| states.get("radioState").has(&field).then(|| Js::of("radio")))
            .or_else(|| has_ticks(&states.get("checkedState"), &field).then(|| Js::of("checkbox")))?;
        seen.call("set", (define, &cell_type)).ok();
        toggle_from(&cell_type)
    }

    /// The control that each of `records` has in `column`.
    pub fn toggles_of(&self, records: &Js, column: &GridColumn) -> Result<Vec<Option<Toggle>>> {
        let Some(line) = column.place.line().filter(|_| column.is_mixed) else {
            return Ok(vec![column.toggle; records.len()]);
        };
        let addresses = self.reveal(records)?;
        let cells: Vec<Option<Cell>> = addresses.cells_along(line).collect();
        let mut types =
            ask_cells(&self.table, "getCellType", &Vec::from_iter(cells.iter().flatten().copied()))?.items();
        Ok(cells.iter().map(|at| at.and_then(|_| toggle_from(&types.next()?))).collect())
    }
}

//! A cell's editor while it is open.

use bridge_engine::grid::Cell;
use bridge_grid::OpenEditor;
use bridge_page::dom::tree::{closest, is_within};
use vtable_tools::Result;
use web_sys::Element;

use crate::AgGrid;

/// An editor, or its list, that lies over the grid. An app marks its own with the last.
const POPUPS: &str = ".ag-popup-editor, .ag-select-list, .ag-custom-component-popup";

pub struct CellEditor {
    pub grid: AgGrid,
    pub at: Cell,
}

impl CellEditor {
    fn stop(&self, is_cancelled: bool) -> Result<()> {
        if self.is_open() { self.grid.api.call("stopEditing", (is_cancelled,)).map(drop) } else { Ok(()) }
    }
}

impl OpenEditor for CellEditor {
    fn is_open(&self) -> bool {
        self.grid.edited_cells().any(|cell| self.grid.cell_at_position(&cell) == Some(self.at))
    }

    fn is_validating(&self) -> bool {
        false
    }

    fn owns(&self, element: &Element) -> bool {
        closest(element, POPUPS).is_some()
            || self.grid.element_at(self.at).is_some_and(|cell| is_within(element, &cell))
    }

    fn finish(&self) -> Result<()> {
        self.stop(false)
    }

    fn cancel(&self) {
        self.stop(true).ok();
    }
}

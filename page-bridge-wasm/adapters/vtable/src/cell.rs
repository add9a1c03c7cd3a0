//! Writes one cell through VTable, so that it redraws, totals and tells the app as it does for a user.

use std::cell::OnceCell;

use bridge_engine::grid::{Cell, DataCell, GridColumn, Place, Stored, Toggle, Verdict};
use bridge_page::js::Js;
use bridge_records::{Access, original};
use vtable_tools::{Code, Result};

use crate::addresses::Addresses;
use crate::cell_types::toggle_from;
use crate::cell_writer::Store;
use crate::columns::define_of;
use crate::editor::Editor;
use crate::plugins::Formula;
use crate::toggles::is_on_or_off;
use crate::{VTable, cell_args};

/// An address that shows this record's value for this column, as VTable has just confirmed.
pub struct ConfirmedCell<'a> {
    pub grid: &'a VTable,
    pub column: &'a GridColumn,
    pub record: Js,
    pub at: Cell,
    pub addresses: &'a Addresses<'a>,
    /// Whether other columns show the same field.
    pub is_repeated: bool,
    /// Asked for once, since that runs the app's code.
    pub editor: OnceCell<Result<Option<Editor>>>,
}

impl DataCell for ConfirmedCell<'_> {
    fn check_editable(&self) -> Result<()> {
        self.editor().map(drop)
    }

    fn has_validator(&self) -> bool {
        self.editor().is_ok_and(|editor| editor.is_some_and(|editor| editor.may_refuse))
    }

    fn validate(&self, value: &Stored) -> Result<Verdict> {
        match self.editor()? {
            Some(editor) if editor.may_refuse => self.verdict(&editor, &original(value)),
            Some(_) => Ok(Verdict::Accepted),
            None if is_on_or_off(&value.value) => Ok(Verdict::Accepted),
            None => Err(Code::InvalidValue.error("The control takes 1 or 0.")),
        }
    }

    fn write(&self, value: &Stored) -> Result<()> {
        // VTable redraws only the cell that it was given, and caches which equal values are merged.
        if self.is_repeated
            || self.addresses.is_widened()
            || define_of(self.column).get("mergeCell").is_truthy()
        {
            self.addresses.repaint_afterwards();
        }
        let formula = self.grid.sheet().zip(Formula::of(value));
        let value = formula.map_or_else(|| Ok(original(value)), |(sheet, formula)| sheet.text_of(formula))?;
        match (self.toggle()?, self.column.place) {
            (Some(toggle), _) => self.write_toggle(toggle, value.is_truthy()),
            (None, Place::Indicator) => self.write_indicator(&value),
            (None, _) => self.write_field(value),
        }
    }
}

impl ConfirmedCell<'_> {
    /// The control that this very cell has.
    pub fn toggle(&self) -> Result<Option<Toggle>> {
        match self.column.is_mixed {
            true => Ok(toggle_from(&self.grid.table.call("getCellType", cell_args(self.at))?)),
            false => Ok(self.column.toggle),
        }
    }

    fn editor(&self) -> Result<Option<Editor>> {
        self.editor.get_or_init(|| self.find_editor()).clone()
    }

    fn write_indicator(&self, value: &Js) -> Result<()> {
        self.grid.table.call("changeCellValue", (self.at.col, self.at.row, value))?;
        if *value == Js::UNDEFINED { self.column.accessor.store(&self.record, value) } else { Ok(()) }
    }

    fn write_field(&self, value: Js) -> Result<()> {
        let store = Store { accessor: self.column.accessor.clone(), record: self.record.clone(), value };
        let line = self.column.place.line().unwrap_or_default();
        self.addresses.writer.borrow_mut().write(self.grid, line, self.at, store)
    }
}

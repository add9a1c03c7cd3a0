//! Writes one cell through VTable, so that it redraws, totals and tells the app as it does for a user.

use std::cell::{Cell as Slot, OnceCell};
use std::rc::Rc;

use bridge_engine::grid::{Accessor, Cell, DataCell, GridColumn, Place, Stored, Toggle, Verdict};
use bridge_page::js::Js;
use bridge_records::{Access, original, value_of};
use js_sys::Array;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use crate::addresses::Addresses;
use crate::cell_types::toggle_from;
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

    fn validate(&self, value: &Stored) -> Result<Verdict> {
        match self.editor()? {
            Some(editor) => self.verdict(&editor, &original(value)),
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
            (None, _) => self.write_field(&value),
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

    /// Replaces the data source's own store during `changeCellValue`, to look at the record before any
    /// listener can, and to do the store where VTable would get it wrong.
    fn write_field(&self, value: &Js) -> Result<()> {
        let store = Rc::new(Store {
            source: self.grid.source(),
            accessor: self.column.accessor.clone(),
            record: self.record.clone(),
            value: value.clone(),
            restore_method: Slot::new(None),
            outcome: Slot::new(None),
        });
        let replacement = store.clone();
        let replacement =
            Closure::<dyn Fn(_, _, _, _, _, _)>::new(move |_: JsValue, index, field, col, row, table| {
                replacement.outcome.set(Some(replacement.run([index, field, col, row, table])));
            });
        store.restore_method.set(Some(Box::new(
            store.source.override_property("changeFieldValue", replacement.as_ref().clone())?,
        )));
        let changed = self.grid.table.call("changeCellValue", (self.at.col, self.at.row, value));
        store.restore_method()?;
        changed.and(
            store
                .outcome
                .take()
                .unwrap_or_else(|| Err(Code::PageError.error("VTable did not store the value."))),
        )
    }
}

type Undo = Box<dyn Fn() -> Result<()>>;

struct Store {
    source: Js,
    accessor: Accessor,
    record: Js,
    value: Js,
    restore_method: Slot<Option<Undo>>,
    outcome: Slot<Option<Result<()>>>,
}

impl Store {
    fn restore_method(&self) -> Result<()> {
        self.restore_method.take().map_or(Ok(()), |restore_method| restore_method())
    }

    fn run(&self, [index, field, col, row, table]: [JsValue; 5]) -> Result<()> {
        let Self { source, accessor, record, value, .. } = self;
        // Listeners that write cells of their own must meet the real method.
        self.restore_method()?;
        let before = accessor.get(record)?;
        // Until 1.26.8 VTable takes a path for a key. It also turns "007" into 7, and can't remove a key.
        let is_plain_key = accessor.keys_in(record).len() == 1 && field.is_truthy() && !field.is_object();
        if is_plain_key
            && *value != Js::UNDEFINED
            && value.string().is_none_or(|text| text.parse::<f64>().is_err())
        {
            source.call(
                "changeFieldValue",
                [value.into(), index, field, col, row, table].iter().collect::<Array>(),
            )?;
        } else {
            source.call_if_present(
                "cacheBeforeChangedRecord",
                (source.call("getIndexKey", (index,))?, table),
            )?;
            accessor.store(record, value)?;
        }
        let stored = value_of(&accessor.get(record)?);
        if stored == value_of(value) {
            return Ok(());
        }
        // With the old value back, VTable sees no change and tells no one.
        accessor.store(record, &before)?;
        Err(Code::PageError
            .error(format!("The record held {stored} after it was given {}.", value_of(value))))
    }
}

//! Writes one cell through VTable, so that it redraws, totals and tells the app as it does for a user.

use std::cell::Cell;
use std::rc::Rc;

use bridge_page::js::Js;
use js_sys::Array;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use super::{Accessor, DataCell, Place, value_of};

impl DataCell<'_> {
    pub fn write(&self, value: &Js) -> Result<()> {
        // VTable caches which equal values are merged.
        if self.reach.is_widened() || self.column.define.get("mergeCell").is_truthy() {
            self.reach.repaint_afterwards();
        }
        match (self.column.toggle, self.column.place) {
            (Some(toggle), _) => self.write_toggle(toggle, value.is_truthy()),
            (None, Place::Indicator) => self.write_indicator(value),
            (None, _) => self.write_field(value),
        }
    }

    /// Stands in for the data source's own store during `changeCellValue`, to look at the record before any
    /// listener can, and to do the store where VTable would get it wrong.
    fn write_field(&self, value: &Js) -> Result<()> {
        let store = Rc::new(Store {
            source: self.grid.source(),
            accessor: self.column.accessor.clone(),
            record: self.record.clone(),
            value: value.clone(),
            step_aside: Cell::new(None),
            outcome: Cell::new(None),
        });
        let stand_in = store.clone();
        let stand_in =
            Closure::<dyn Fn(_, _, _, _, _, _)>::new(move |_: JsValue, index, field, col, row, table| {
                stand_in.outcome.set(Some(stand_in.run([index, field, col, row, table])));
            });
        store
            .step_aside
            .set(Some(Box::new(store.source.override_property("changeFieldValue", stand_in.as_ref().clone())?)));
        let changed = self.grid.0.call("changeCellValue", (self.at.col, self.at.row, value));
        store.step_aside()?;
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
    step_aside: Cell<Option<Undo>>,
    outcome: Cell<Option<Result<()>>>,
}

impl Store {
    fn step_aside(&self) -> Result<()> {
        self.step_aside.take().map_or(Ok(()), |step_aside| step_aside())
    }

    fn run(&self, [index, field, col, row, table]: [JsValue; 5]) -> Result<()> {
        let Self { source, accessor, record, value, .. } = self;
        // Listeners that write cells of their own must meet the real method.
        self.step_aside()?;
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

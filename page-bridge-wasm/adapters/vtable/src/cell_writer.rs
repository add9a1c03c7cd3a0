//! Calls `changeCellValue` for the cells of one batch. It stands in for the data source's own store meanwhile, to look
//! at the record before any listener can, and to do the store where VTable would get it wrong.

use std::cell::Cell as Slot;
use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::grid::{Accessor, Cell};
use bridge_page::js::{Js, thrown};
use bridge_page::watch::hook::{Hook, Invocation};
use bridge_records::{Access, value_of};
use vtable_tools::{Code, Result};
use wasm_bindgen::JsValue;

use crate::VTable;
use crate::deferred_layout::DeferredLayout;

/// Up to this many cells are laid out one by one, as a user's edits are.
const FEW_CELLS: usize = 4;

#[derive(Default)]
pub struct CellWriter {
    /// With the source that it is on. A listener may give the table another.
    hook: Option<(Js, Hook)>,
    current: Rc<Current>,
    is_long: bool,
    /// By line, whether putting the layout off is of use.
    defers: BTreeMap<usize, bool>,
    layout: Option<DeferredLayout>,
}

#[derive(Default)]
struct Current {
    /// Taken as VTable stores it, so that listeners which write cells of their own meet the real method.
    store: Slot<Option<Store>>,
    outcome: Slot<Option<Result<()>>>,
}

pub struct Store {
    pub accessor: Accessor,
    pub record: Js,
    pub value: Js,
}

impl CellWriter {
    pub fn for_cells(count: usize) -> Self {
        Self { is_long: count > FEW_CELLS, ..Self::default() }
    }

    pub fn write(&mut self, grid: &VTable, line: usize, at: Cell, store: Store) -> Result<()> {
        self.stand_in(grid.source())?;
        let value = store.value.clone();
        self.current.store.set(Some(store));
        let change = || grid.table.call("changeCellValue", (at.col, at.row, value)).map(drop);
        let defers =
            self.is_long && *self.defers.entry(line).or_insert_with(|| DeferredLayout::is_of_use(grid, at));
        let changed = match defers {
            true => self.layout.get_or_insert_with(|| DeferredLayout::begin(grid)).around(at, change),
            false => change(),
        };
        self.current.store.take();
        let stored = self.current.outcome.take();
        changed.and(stored.unwrap_or_else(|| Err(not_stored())))
    }

    fn stand_in(&mut self, source: Js) -> Result<()> {
        if self.hook.as_ref().is_some_and(|(own, _)| *own == source) {
            return Ok(());
        }
        let current = self.current.clone();
        let hook = Hook::new(&source, "changeFieldValue", move |call| {
            let Some(store) = current.store.take() else { return call.proceed() };
            current.outcome.set(Some(store.run(call)));
            Ok(JsValue::UNDEFINED)
        });
        self.hook = Some((source, hook.ok_or_else(not_stored)?));
        Ok(())
    }
}

fn not_stored() -> vtable_tools::Error {
    Code::PageError.error("VTable did not store the value.")
}

impl Store {
    /// `call` is of `changeFieldValue(value, index, field, col, row, table)`.
    fn run(&self, call: &Invocation) -> Result<()> {
        let Self { accessor, record, value } = self;
        let (before, wanted, field) = (accessor.get(record)?, value_of(value), call.args.item(2));
        // Until 1.26.8 VTable takes a path for a key. It also turns "007" into 7, and can't remove a key.
        let is_plain_key = accessor.keys_in(record).len() == 1 && field.is_truthy() && !field.is_object();
        if is_plain_key
            && *value != Js::UNDEFINED
            && value.string().is_none_or(|text| text.parse::<f64>().is_err())
        {
            call.args.put(0, value)?;
            call.proceed().map_err(thrown)?;
        } else {
            let key = call.this.call("getIndexKey", (call.args.item(1),))?;
            call.this.call_if_present("cacheBeforeChangedRecord", (key, call.args.item(5)))?;
            accessor.store(record, value)?;
        }
        let stored = value_of(&accessor.get(record)?);
        if stored == wanted {
            return Ok(());
        }
        // With the old value back, VTable sees no change and tells no one.
        accessor.store(record, &before)?;
        Err(Code::PageError.error(format!("The record held {stored} after it was given {wanted}.")))
    }
}

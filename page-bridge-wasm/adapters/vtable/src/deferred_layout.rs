//! After each write, VTable adds up the column's totals and measures its width again, over all rows. For many writes
//! to one column, this has that done once, after the last. A listener that reads a total meanwhile gets the right one.

use std::cell::{Cell as Slot, RefCell};
use std::collections::BTreeMap;
use std::iter::successors;
use std::rc::Rc;

use bridge_engine::grid::{Cell, GridRead};
use bridge_page::js::Js;
use bridge_page::watch::hook::Hook;
use vtable_tools::Result;
use wasm_bindgen::JsValue;

use crate::{VTable, as_list, cell_args};

/// The columns that the user has resized, which VTable does not measure.
const RESIZED: &str = "_widthResizedColMap";

type Restore = Box<dyn Fn() -> Result<()>>;

pub struct DeferredLayout {
    grid: VTable,
    state: Rc<State>,
    hooks: Vec<Hook>,
    /// By line.
    last_cells: BTreeMap<usize, Cell>,
}

#[derive(Default)]
struct State {
    /// Set from the start of a write until the app hears of it. What the app then does is not deferred.
    restore_resized: RefCell<Option<Restore>>,
    totals: RefCell<Vec<Total>>,
}

/// One of VTable's aggregators, which adds up again when it is next read.
struct Total {
    aggregator: Js,
    is_stale: Rc<Slot<bool>>,
    _hook: Option<Hook>,
}

impl Total {
    fn of(aggregator: Js) -> Self {
        let is_stale = Rc::new(Slot::new(true));
        let was_stale = is_stale.clone();
        let hook = Hook::new(&aggregator, "value", move |call| {
            if was_stale.take() {
                call.this.call("recalculate", ()).ok();
            }
            call.proceed()
        });
        Self { aggregator, is_stale, _hook: hook }
    }
}

impl State {
    fn is_deferring(&self) -> bool {
        self.restore_resized.borrow().is_some()
    }

    fn stop_deferring(&self) {
        self.restore_resized.take().map(|restore| restore());
    }

    fn mark_stale(&self, aggregator: Js) {
        aggregator.call_if_present("clearCacheValue", ()).ok();
        let totals = &mut *self.totals.borrow_mut();
        match totals.iter().find(|total| total.aggregator == aggregator) {
            Some(total) => total.is_stale.set(true),
            None => totals.push(Total::of(aggregator)),
        }
    }
}

impl DeferredLayout {
    /// Whether a write to this cell makes VTable go over other rows.
    pub fn is_of_use(grid: &VTable, at: Cell) -> bool {
        let table = &grid.table;
        grid.layout_map().call("getAggregatorsByCell", cell_args(at)).is_ok_and(|totals| totals.is_truthy())
            || table.call("getColWidthDefined", (at.col,)).is_ok_and(|width| width.text() == "auto")
            || table.get("widthMode").text() != "standard"
            || table.get("heightMode").text() == "adaptive"
            || ["autoFillWidth", "autoFillHeight"].into_iter().any(|option| table.get(option).is_truthy())
    }

    pub fn begin(grid: &VTable) -> Self {
        let state = Rc::<State>::default();
        let [of_totals, of_heights, of_events] = [(); 3].map(|()| state.clone());
        let totals = Hook::new(&grid.layout_map(), "getAggregatorsByCell", move |call| {
            if !of_totals.is_deferring() {
                return call.proceed();
            }
            as_list(Js::of(call.proceed()?)).items().for_each(|aggregator| of_totals.mark_stale(aggregator));
            Ok(JsValue::UNDEFINED)
        });
        let heights = Hook::new(&grid.table.get("scenegraph"), "recalculateRowHeights", move |call| {
            if of_heights.is_deferring() { Ok(JsValue::UNDEFINED) } else { call.proceed() }
        });
        let events = Hook::new(&grid.table, "fireListeners", move |call| {
            of_events.stop_deferring();
            call.proceed()
        });
        let hooks = [totals, heights, events].into_iter().flatten().collect();
        Self { grid: grid.clone(), state, hooks, last_cells: BTreeMap::new() }
    }

    pub fn around(&mut self, at: Cell, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let (settings, is_transposed) = (self.grid.table.get("internalProps"), self.grid.is_transposed());
        let resized = Js::global().get("Set").construct((settings.get(RESIZED),))?;
        // A transposed table's column is one record, and quick to measure. Any entry keeps VTable from measuring all.
        resized.call("add", (if is_transposed { Js::NULL } else { Js::of(at.col) },))?;
        let restore = settings.override_property(RESIZED, resized.into())?;
        self.state.restore_resized.replace(Some(Box::new(restore)));
        self.last_cells.insert(if is_transposed { at.row } else { at.col }, at);
        let outcome = write();
        self.state.stop_deferring();
        outcome
    }

    /// A listener may have given the table other records or columns.
    fn is_in_body(&self, at: Cell) -> bool {
        let (cols, rows) = self.grid.size();
        at.col < cols
            && at.row < rows
            && self.grid.table.call("isHeader", cell_args(at)).is_ok_and(|is| !is.is_truthy())
    }

    /// VTable has no method for just this. So it gets one more write, which stores nothing and tells no one.
    fn lay_out(&self, at: Cell) -> Result<()> {
        let table = &self.grid.table;
        let _store = Hook::new(&self.grid.source(), "changeFieldValue", |_| Ok(JsValue::UNDEFINED));
        // Old versions tell even of a value that is the same.
        let _events = Hook::new(table, "fireListeners", |call| {
            let is_change = call.args.item(0).text().starts_with("change_cell_value");
            if is_change { Ok(JsValue::UNDEFINED) } else { call.proceed() }
        });
        // VTable's own, and not what a plugin, the app or a subclass has put over it.
        let prototype =
            |object: &Js| Js::global().get("Object").call("getPrototypeOf", (object,)).ok()?.present();
        let methods = successors(prototype(table), prototype).map(|own| own.get("changeCellValue"));
        let change = methods.take_while(Js::is_function).last().unwrap_or_default();
        change.apply(table, (at.col, at.row, table.call("getCellOriginValue", cell_args(at))?)).map(drop)
    }
}

impl Drop for DeferredLayout {
    fn drop(&mut self) {
        self.hooks.clear();
        let aggregators: Vec<_> =
            self.state.totals.take().into_iter().map(|total| total.aggregator).collect();
        if !self.grid.is_live() {
            return;
        }
        let (cells, gone): (Vec<_>, Vec<_>) = self.last_cells.values().partition(|at| self.is_in_body(**at));
        let mut unreached = aggregators.iter().filter(|_| !gone.is_empty());
        let outcome = (unreached.try_for_each(|aggregator| aggregator.call("recalculate", ()).map(drop)))
            .and(cells.into_iter().try_for_each(|at: Cell| self.lay_out(at)));
        if let Err(error) = outcome {
            bridge_page::js::warn(&format!("VTable could not lay the grid out again. {}", error.message));
        }
    }
}

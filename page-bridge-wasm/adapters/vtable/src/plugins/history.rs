//! `HistoryPlugin`, which undoes an edit by its `col` and `row`. That holds because it first undoes each later sort and
//! filter of the user's, so the bridge's own must be steps of that history too.

use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use bridge_page::watch::hook::Hook;
use vtable_tools::Result;

use super::{FILTER, HISTORY};
use crate::VTable;

/// A step of type `filter` is replayed by the plugin that it names. The bridge answers to this name.
const REPLAYER: &str = "vtable-bridge";

impl VTable {
    /// Runs a sort, a filter or a page turn, which the user's Ctrl+Z will take back before any earlier edit.
    pub fn as_history_step<T>(&self, rearrange: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(history) = self.plugin(HISTORY) else { return rearrange() };
        let before = self.row_order();
        let outcome = self.outside_history(rearrange)?;
        let (after, has_steps) =
            (self.row_order(), history.get("undoStack").len() + history.get("redoStack").len() > 0);
        if has_steps && !before.is_same(&after) {
            // vtable-sheet copies each step, so a step can hold only the numbers of the two.
            let orders = self.recorded_orders()?;
            let first = orders.len();
            orders.call("push", (before.0, after.0))?;
            let step = [
                ("type", "filter".into()),
                ("pluginId", REPLAYER.into()),
                ("oldSnapshot", first.into()),
                ("newSnapshot", (first + 1).into()),
            ];
            history.call_if_present("recordExternalCommand", (Js::object(step),))?;
        }
        Ok(outcome)
    }

    /// Runs it with no step, and tells the plugin how things stand afterwards.
    pub fn outside_history<T>(&self, rearrange: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(history) = self.plugin(HISTORY) else { return rearrange() };
        let outcome = history.with_property("isReplaying", true, rearrange)?;
        let sort =
            history.call_if_present("normalizeSortState", (self.table.get("internalProps.sortState"),))?;
        history.set("lastKnownSortState", sort)?;
        if let Some(filter) = self.plugin(FILTER) {
            history.set("filterSnapshotCache", filter.call_if_present("getFilterSnapshot", ())?)?;
        }
        outcome
    }

    fn row_order(&self) -> RowOrder {
        let key = |(field, order): (Js, Js)| Js::from_iter([field, order]);
        RowOrder(Js::object([
            ("rules", self.filter_rules().items().collect::<Js>().into()),
            ("sort", self.sort_state().into_iter().map(key).collect::<Js>().into()),
            ("isSortApplied", self.is_sort_applied().into()),
            ("page", self.count("pagination.currentPage").into()),
        ]))
    }

    fn return_to(&self, order: &RowOrder) -> Result<()> {
        let now = self.row_order();
        if order.rules() != now.rules() {
            self.filter_by(&order.rules())?;
        }
        if order.sort() != now.sort() {
            self.sort_by(&order.sort(), order.0.get("isSortApplied").is_truthy())?;
        }
        self.show_page(order.0.get("page").index().unwrap_or(0))
    }

    /// The array of them, which lasts as long as the table.
    fn recorded_orders(&self) -> Result<Js> {
        thread_local!(static INSTANCE: Js = Js::object([]));
        let (instance, all) = (INSTANCE.with(Js::clone), Js::of(persistent::weak_map("historyOrders")));
        let manager = self.table.get("pluginManager");
        let recorded = all.call("get", (&manager,))?.or_else(|| Js::object([]));
        // After a trap the orders are still there, but the hook is dead.
        if recorded.get("instance") != instance {
            recorded.set("instance", instance)?;
            recorded.set("orders", recorded.get("orders").or_else(|| Js::from_iter(None::<Js>)))?;
            all.call("set", (&manager, &recorded))?;
            Hook::permanent(&manager, "getPlugin", |call| match call.args.item(0).text() == REPLAYER {
                true => Ok(replayer(call.this.get("table")).into()),
                false => call.proceed(),
            });
        }
        Ok(recorded.get("orders"))
    }
}

/// Stands in for a plugin, for one step.
fn replayer(table: Js) -> Js {
    let replay = wasm_bindgen::closure::Closure::once_into_js(move |number: usize| {
        let Some(grid) = VTable::new(&table) else { return };
        let order = grid.recorded_orders().map(|orders| RowOrder(orders.item(number)));
        if let Err(error) = order.and_then(|order| grid.outside_history(|| grid.return_to(&order))) {
            bridge_page::js::warn(&format!("the grid's view could not be put back. {}", error.message));
        }
    });
    Js::object([("applyFilterSnapshot", replay)])
}

/// All that the bridge changes of which record is in which row.
struct RowOrder(Js);

impl RowOrder {
    fn rules(&self) -> Vec<Js> {
        self.0.get("rules").items().collect()
    }

    fn sort(&self) -> Vec<(Js, Js)> {
        self.0.get("sort").items().map(|key| (key.item(0), key.item(1))).collect()
    }

    fn is_same(&self, other: &Self) -> bool {
        self.rules() == other.rules()
            && self.sort() == other.sort()
            && self.0.get("page") == other.0.get("page")
    }
}

//! Tells the app of a changed view by the events that VTable sends when the user makes the change. Its methods send
//! none of them, and it has none for a filter or a page.

use bridge_engine::grid::{Cell, GridLayout, Sorter};
use bridge_page::js::{self, Js};
use vtable_tools::Result;

use crate::{VTable, cell_to_js};

/// Listeners look for modifier keys in the DOM event behind VTable's.
fn dom_event() -> Js {
    Js::global().get("PointerEvent").construct(("pointerup",)).unwrap_or_default()
}

impl VTable {
    /// Returns the listeners' answers. As after a user's change, one that throws takes nothing back.
    fn fire(&self, name: &str, event: Js) -> Js {
        self.table.call("fireListeners", (name, event)).unwrap_or_else(|error| {
            js::warn(&format!("a listener for {name} failed. {}", error.message));
            Js::UNDEFINED
        })
    }

    /// Runs `sort`, which sorts by `keys`, unless a listener answers false: that is how an app says that it sorts.
    pub fn announcing_sort(&self, keys: &[(Js, Js)], sort: impl FnOnce() -> Result<()>) -> Result<Sorter> {
        let mut changes = self.sort_state();
        // With one key at a time, a click on another header ends the last key without a word.
        let replaces = !keys.is_empty() && !self.table.get("internalProps.multipleSort").is_truthy();
        changes.retain(|(field, _)| !replaces && keys.iter().all(|(kept, _)| kept != field));
        changes.iter_mut().for_each(|(_, order)| *order = Js::of("normal"));
        changes.extend_from_slice(keys);
        let event = |field: &Js, order: Js| {
            Js::object([("field", field.into()), ("order", order.into()), ("event", dom_event().into())])
        };
        // MasterDetailPlugin hears these too, and with no row open has nothing to move.
        self.keeping_details_open(|| {
            let mut is_apps = false;
            for (field, order) in changes.iter().filter(|(field, _)| self.has_sort_icon(field)) {
                is_apps |= self
                    .fire("sort_click", event(field, order.clone()))
                    .items()
                    .any(|answer| answer == Js::of(false));
            }
            if !is_apps {
                sort()?;
            }
            for (field, _) in &changes {
                let now = self.sort_state().into_iter().find(|(own, _)| own == field);
                self.fire("after_sort", event(field, now.map(|(_, order)| order).unwrap_or_default()));
            }
            Ok(if is_apps { Sorter::App } else { Sorter::Grid })
        })
    }

    /// An app does not expect a click where there is no icon, and might ask its server for a sort that it lacks.
    fn has_sort_icon(&self, field: &Js) -> bool {
        self.layout_map().get("headerObjects").items().any(|header| {
            header.get("field") == *field
                && (header.get("define.sort").is_truthy() || header.get("define.showSort").is_truthy())
        })
    }

    pub fn announce_selection(&self, had_any: bool) {
        let ranges = self.table.get("stateManager.select.ranges");
        if let Some(end) = ranges.items().next_back().map(|last| last.get("end")) {
            let event =
                [("ranges", ranges.into()), ("col", end.get("col").into()), ("row", end.get("row").into())];
            self.fire("selected_cell", Js::object(event));
        } else if had_any {
            self.fire("selected_clear", Js::object([]));
        }
    }

    pub fn announce_width(&self, col: usize) -> Result<()> {
        let widths = (0..self.dimensions().cols).map(|col| self.table.call("getColWidth", (col,)));
        let widths = widths.collect::<Result<Js>>()?;
        self.fire("resize_column_end", Js::object([("col", col.into()), ("colWidths", widths.into())]));
        Ok(())
    }

    pub fn announce_move(&self, source: Cell, target: Cell) {
        let event = [
            ("source", cell_to_js(source).into()),
            ("target", cell_to_js(target).into()),
            ("movingColumnOrRow", if self.is_transposed() { "row" } else { "column" }.into()),
            ("event", dom_event().into()),
        ];
        self.fire("change_header_position", Js::object(event));
    }

    /// For each of these nodes that has a row, by its cell on `line`.
    pub fn announce_folds(&self, nodes: &[Js], line: usize) -> Result<()> {
        const EVENT: &str = "tree_hierarchy_state_change";
        // MasterDetailPlugin would take it for a click on a row of its own.
        if nodes.is_empty() || !self.has_listener(EVENT) || self.master_plugin().is_some() {
            return Ok(());
        }
        let cells: Vec<_> = self.on_page(&nodes.iter().collect())?.cells_along(line).collect();
        let mut shown: Vec<_> =
            cells.into_iter().zip(nodes).filter_map(|(at, node)| Some((at?, node))).collect();
        // From the bottom, since a listener may add rows under its node.
        shown.sort_by_key(|(at, _)| std::cmp::Reverse((at.row, at.col)));
        for (at, node) in shown {
            let (event, state) = (cell_to_js(at), node.get("hierarchyState"));
            if state.text() == "expand" {
                event.set("originData", node)?;
            }
            event.set("hierarchyState", state)?;
            self.fire(EVENT, event);
        }
        Ok(())
    }
}

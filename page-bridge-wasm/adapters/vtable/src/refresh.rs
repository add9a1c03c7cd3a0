//! Brings the grid in step with records that were added, removed or regrouped.

use bridge_engine::grid::{Cell, GridRead, Kind};
use bridge_page::js::Js;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use crate::{VTable, cell_args};

impl VTable {
    /// Filters, groups, sorts and totals again, with the same rules, ticks, open groups and scroll position.
    pub fn refresh(&self) -> Result<()> {
        self.refilter(&self.filter_rules(), || Ok(()))
    }

    /// Runs `change_records`, then derives the view with `rules`.
    pub fn refilter(&self, rules: &Js, change_records: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.kind().is_pivot() {
            let settings = self.table.get("internalProps");
            settings.set("dataConfig", settings.get("dataConfig").or_else(|| Js::object([])))?;
            return self.keeping_scroll(|| self.table.call("updateFilterRules", (rules,)).map(drop));
        }
        self.keeping_details_open(|| self.refilter_list(rules, change_records))
    }

    fn refilter_list(&self, rules: &Js, change_records: impl FnOnce() -> Result<()>) -> Result<()> {
        let (source, sort) = (self.source(), self.applied_sort());
        let counts_records = self.table.get("pagination.totalCount") == source.get("sourceLength");
        self.keeping_ticks(|| {
            change_records()?;
            // The records as they were before any edit, filed by index.
            let originals = source.get("beforeChangedRecordsMap");
            if originals.is_array() {
                originals.set("length", 0)
            } else {
                originals.call_if_present("clear", ()).map(drop)
            }?;
            if *rules != self.filter_rules() {
                source.call_if_present("clearForceVisibleRecords", ())?;
            }
            self.keeping_groups_open(|| source.call("updateFilterRulesForSorted", (rules,)).map(drop))?;
            if counts_records {
                self.table.get("pagination").set("totalCount", source.get("sourceLength"))?;
            }
            self.reorder_by(&sort)
        })?;
        self.repaint();
        self.table.get("internalProps.emptyTip").call_if_present("resetVisible", ())?;
        Ok(())
    }

    /// Lists the rows again, by the open nodes and the sort. VTable's own ways leave a tree's children out when
    /// it is paged, and reuse an earlier order whatever has been edited since.
    pub fn reorder(&self) -> Result<()> {
        self.reorder_by(&self.applied_sort())
    }

    /// `keys` are fields and orders.
    pub fn reorder_by(&self, keys: &[(Js, Js)]) -> Result<()> {
        let source = self.source();
        source.get("sortedIndexMap").call("clear", ())?;
        if self.kind() != Kind::List {
            source.call("initTreeHierarchyState", ())?;
        }
        let keys = keys.iter().map(|(field, order)| {
            let own = self.table.call("_getSortFuncFromHeaderOption", (Js::UNDEFINED, field))?;
            // A list has a comparison of its own to fall back on, but a tree's children have none.
            let compare = own.or_else(|| {
                if self.kind() == Kind::List {
                    Js::UNDEFINED
                } else {
                    Js::of(Closure::<dyn Fn(_, _, _) -> i32>::new(compare).into_js_value())
                }
            });
            Ok(Js::object([("field", field.into()), ("order", order.into()), ("orderFn", compare.into())]))
        });
        let keys = keys.collect::<Result<Js>>()?;
        if keys.len() > 0 || source.get("lastSortStates").len() > 0 {
            self.with_scene_cleared(|| source.call("sort", (keys,)).map(drop))?;
        }
        source.call("updatePagerData", ())?;
        self.recount()
    }

    /// The data is right whether or not VTable can draw it, which old versions can't on an empty page.
    pub fn repaint(&self) {
        if let Err(error) = self.rebuild_scene() {
            bridge_page::js::warn(&format!("VTable could not redraw the grid. {}", error.message));
        }
    }

    fn rebuild_scene(&self) -> Result<()> {
        let (table, scene) = (&self.table, self.table.get("scenegraph"));
        let resized = Js::global()
            .get("Array")
            .call("from", (table.get("internalProps._heightResizedRowMap").or_else(|| Js::object([])),))?;
        let heights = resized
            .items()
            .map(|row| Ok((table.call("getRowHeight", (&row,))?, row)))
            .collect::<Result<Vec<_>>>()?;
        self.keeping_scroll(|| {
            table.get("internalProps").set("useOneRowHeightFillAll", false)?;
            self.layout_map().call("clearCellRangeMap", ())?;
            scene.call("clearCells", ())?;
            table.call_if_present("clearCellStyleCache", ())?;
            scene.call("createSceneGraph", ())?;
            heights
                .iter()
                .try_for_each(|(height, row)| table.call_if_present("setRowHeight", (row, height)).map(drop))
        })?;
        table.get("listTreeStickCellPlugin").call_if_present("updateGroupTitle", ())?;
        scene.call_if_present("recreateAllSelectRangeComponents", ())?;
        scene.call("updateNextFrame", ()).map(drop)
    }

    pub fn redraw(&self, at: Cell) -> Result<()> {
        let scene = self.table.get("scenegraph");
        scene.call("updateCellContent", cell_args(at))?;
        scene.call("updateNextFrame", ()).map(drop)
    }

    fn keeping_scroll(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let before = ["scrollTop", "scrollLeft"].map(|axis| (axis, self.table.get(axis)));
        work()?;
        before
            .iter()
            .filter(|(axis, at)| self.table.get(axis) != *at)
            .try_for_each(|(axis, at)| self.table.set(axis, at))
    }
}

/// VTable's default order.
fn compare(one: JsValue, other: JsValue, order: JsValue) -> i32 {
    let is_after = if order == "desc" { one.lt(&other) } else { one.gt(&other) };
    if one == other {
        0
    } else if is_after {
        1
    } else {
        -1
    }
}

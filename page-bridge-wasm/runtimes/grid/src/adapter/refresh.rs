//! Brings the grid in step with records that were added, removed or regrouped.
//!
//! VTable's `addRecords` and `deleteRecords` are not used. Under a filter they change only a copy; under a sort
//! they take other indexes and can't put a record back in its place; under `groupBy` they throw or do nothing.
//! So the app's own array is changed, the view is derived from it again, and the app is sent VTable's events.

use bridge_page::js::Js;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use super::records::IndexKey;
use super::settings::as_list;
use super::{Cell, Grid, Kind};

impl Grid {
    /// Refuses where records can't be added or removed soundly.
    pub fn check_structure_may_change(&self) -> Result<()> {
        let own = self.source().get("dataSourceObj");
        let why = if self.kind().is_pivot() {
            "a pivot table gives its user no way to, and its app no event"
        } else if self.is_lazy() {
            "they come from a function of the app's, which has nowhere to keep the change"
        } else if self.is_gantt_task_list() {
            "the Gantt chart's timeline would not follow its task list"
        } else if own.get("added").is_function() || own.get("deleted").is_function() {
            "the app's data source keeps a store of its own"
        } else if self.0.get("options.customMergeCell").len() > 0
            && self.0.get("options.customMergeCell").is_array()
        {
            "its merged cells are fixed to positions, and would come to cover other records"
        } else {
            return Ok(());
        };
        Err(Code::Unsupported.error(format!("Records can't be added to or removed from this table: {why}.")))
    }

    /// Filters, groups, sorts and totals again, with the same rules, ticks, open groups and scroll position.
    pub fn refresh(&self) -> Result<()> {
        self.refilter(&self.filter_rules(), || Ok(())).map(drop)
    }

    /// Runs `change_records`, then derives the view with `rules`. Returns how many ticked records it hides.
    pub fn refilter(&self, rules: &Js, change_records: impl FnOnce() -> Result<()>) -> Result<usize> {
        if self.kind().is_pivot() {
            let settings = self.0.get("internalProps");
            settings.set("dataConfig", settings.get("dataConfig").or_else(|| Js::object([])))?;
            return self.keeping_scroll(|| self.0.call("updateFilterRules", (rules,)).map(drop)).map(|()| 0);
        }
        let source = self.source();
        let counts_records = self.0.get("pagination.totalCount") == source.get("sourceLength");
        let hidden = self.keeping_ticks(|| {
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
                self.0.get("pagination").set("totalCount", source.get("sourceLength"))?;
            }
            self.reorder()
        })?;
        self.repaint();
        self.0.get("internalProps.emptyTip").call_if_present("resetVisible", ())?;
        Ok(hidden)
    }

    /// Lists the rows again, by the open nodes and the sort. VTable's own ways leave a tree's children out when
    /// it is paged, and reuse an earlier order whatever has been edited since.
    pub(super) fn reorder(&self) -> Result<()> {
        let source = self.source();
        source.get("sortedIndexMap").call("clear", ())?;
        if self.kind() != Kind::List {
            source.call("initTreeHierarchyState", ())?;
        }
        let keys = as_list(self.0.get("internalProps.sortState")).items();
        let keys = keys
            .filter(|key| key.get("order").is_truthy() && key.get("order").text().to_lowercase() != "normal")
            .map(|key| {
                let own = self.0.call("_getSortFuncFromHeaderOption", (Js::UNDEFINED, key.get("field")))?;
                // A list has a comparison of its own to fall back on, but a tree's children have none.
                let compare = own.or_else(|| {
                    if self.kind() == Kind::List {
                        Js::UNDEFINED
                    } else {
                        Js::of(Closure::<dyn Fn(_, _, _) -> i32>::new(compare).into_js_value())
                    }
                });
                Ok(Js::object([
                    ("field", key.get("field").into()),
                    ("order", key.get("order").into()),
                    ("orderFn", compare.into()),
                ]))
            });
        let keys = keys.collect::<Result<Js>>()?;
        if keys.len() > 0 || source.get("lastSortStates").len() > 0 {
            self.off_scene(|| source.call("sort", (keys,)).map(drop))?;
        }
        source.call("updatePagerData", ())?;
        self.recount()
    }

    /// Takes from a record the array that the bridge gave it for children, and what VTable derived from that.
    pub fn drop_children(&self, record: &Js) -> Result<()> {
        ["children", "filteredChildren", "hierarchyState"].iter().try_for_each(|key| record.delete(*key))
    }

    /// The data is right whether or not VTable can draw it, which old versions can't on an empty page.
    pub(super) fn repaint(&self) {
        if let Err(error) = self.rebuild_scene() {
            bridge_page::js::warn(&format!("VTable could not redraw the grid. {}", error.message));
        }
    }

    fn rebuild_scene(&self) -> Result<()> {
        let (table, scene) = (&self.0, self.0.get("scenegraph"));
        let resized = Js::global()
            .get("Array")
            .call("from", (table.get("internalProps._heightResizedRowMap").or_else(|| Js::object([])),))?;
        let heights = resized
            .items()
            .map(|row| Ok((table.call("getRowHeight", (&row,))?, row)))
            .collect::<Result<Vec<_>>>()?;
        self.keeping_scroll(|| {
            table.get("internalProps").set("useOneRowHeightFillAll", false)?;
            self.layout().call("clearCellRangeMap", ())?;
            scene.call("clearCells", ())?;
            table.call_if_present("clearCellStyleCache", ())?;
            scene.call("createSceneGraph", ())?;
            heights
                .iter()
                .try_for_each(|(height, row)| table.call_if_present("setRowHeight", (row, height)).map(drop))
        })?;
        scene.call_if_present("recreateAllSelectRangeComponents", ())?;
        scene.call("updateNextFrame", ()).map(drop)
    }

    pub(super) fn redraw(&self, at: Cell) -> Result<()> {
        let scene = self.0.get("scenegraph");
        scene.call("updateCellContent", at.args())?;
        scene.call("updateNextFrame", ()).map(drop)
    }

    fn keeping_scroll(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let before = ["scrollTop", "scrollLeft"].map(|axis| (axis, self.0.get(axis)));
        work()?;
        before
            .iter()
            .filter(|(axis, at)| self.0.get(axis) != *at)
            .try_for_each(|(axis, at)| self.0.set(axis, at))
    }

    /// Tells the app of records that were at these paths in its own array.
    pub fn announce_removed(&self, records: &Js, paths: Vec<Vec<usize>>) -> Result<()> {
        let paths: Js = paths.into_iter().map(|path| IndexKey(path).to_js()).collect();
        let event = [
            ("records", records.into()),
            ("recordIndexs", paths.into()),
            ("rowIndexs", Js::from_iter::<[Js; 0]>([]).into()),
            ("deletedCount", records.len().into()),
        ];
        self.0.call("fireListeners", ("delete_record", Js::object(event))).map(drop)
    }

    /// Tells the app of adjacent records, the first of which is now at this path in its own array.
    pub fn announce_added(&self, records: &Js, path: Vec<usize>) -> Result<()> {
        let event = [
            ("records", records.into()),
            ("recordIndex", IndexKey(path).to_js().into()),
            ("recordCount", records.len().into()),
        ];
        self.0.call("fireListeners", ("add_record", Js::object(event))).map(drop)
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

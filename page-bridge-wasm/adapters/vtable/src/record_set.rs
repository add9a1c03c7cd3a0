//! Filters and highlights that stay with their records through any later sort, filter or page turn.

use bridge_engine::grid::{Accessor, Cell, GridColumn, GridRead, RecordSet};
use bridge_page::js::Js;
use bridge_page::recovery::until_trap;
use bridge_records::{array_of, loops};
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use crate::columns::define_of;
use crate::{VTable, cell_args};

const HIGHLIGHT: &str = "#ffe58f";
const STYLE_HOOK: &str = "getCustomCellStyle";

/// A [`RecordSet`] that the page can hold.
pub struct Members {
    members: Js,
    /// With a key, the members are its values, so that the set outlasts an app that copies its records.
    key: Option<String>,
}

impl Members {
    pub fn of(RecordSet { records, key }: RecordSet<'_>) -> Result<Self> {
        let (records, key) = (array_of(records)?, key.and_then(Accessor::name));
        let members = match &key {
            Some(key) => Js::global().get("Set").construct((loops::read(&records, &Js::of(key))?,)),
            None => Js::global().get("WeakSet").construct((records,)),
        };
        Ok(Self { members: members?, key })
    }

    fn has(&self, record: &Js) -> bool {
        let member = self.key.as_ref().map_or_else(|| record.clone(), |key| record.at(key));
        self.members.call("has", (member,)).is_ok_and(|has| has.is_truthy())
    }

    /// `condition` is kept on the rule for describing the filter.
    pub fn into_filter_rule(self, condition: &str) -> Result<Js> {
        let set = Js::object([("members", (&self.members).into()), ("key", self.key.as_deref().into())]);
        let passes = loops::member_test(&self.members, self.key.as_deref(), &set)?;
        Ok(Js::object([
            ("filterFunc", passes.into()),
            ("sqlCondition", condition.into()),
            ("recordSet", set.into()),
        ]))
    }
}

impl VTable {
    /// What stands behind the filter that [`Members::into_filter_rule`] made, if that is still the grid's.
    fn filtered_set(&self) -> Option<Js> {
        self.filter_rules().item(0).get("recordSet").present()
    }

    pub fn on_filter_miss(&self, listener: Box<dyn Fn()>) -> Result<()> {
        let listener =
            until_trap(&Closure::wrap(listener).into_js_value(), &Js::global().get("Function.prototype"));
        self.filtered_set().map_or(Ok(()), |set| set.set("onMiss", listener))
    }

    pub fn add_to_filter(&self, records: &Js) -> Result<()> {
        let Some(set) = self.filtered_set() else { return Ok(()) };
        let (members, key) = (set.get("members"), set.get("key").present());
        let all = key.map_or_else(|| Ok(records.clone()), |key| loops::read(records, &key))?;
        let new: Vec<_> = all
            .items()
            .filter(|member| members.call("has", (member,)).is_ok_and(|has| !has.is_truthy()))
            .collect();
        new.iter().try_for_each(|member| members.call("add", (member,)).map(drop))?;
        if new.is_empty() { Ok(()) } else { self.refresh() }
    }

    /// Colours these records, in one column or all. VTable's own custom styles stick to positions.
    pub fn colour(&self, records: Members, column: Option<&GridColumn>) -> Result<()> {
        let styles = self.table.get("customCellStylePlugin");
        if !styles.get(STYLE_HOOK).is_function() {
            return Err(Code::Unsupported.error("This build of VTable has no custom cell styles."));
        }
        styles.delete(STYLE_HOOK)?;
        let (own_style, define) = (styles.get(STYLE_HOOK), column.map(define_of));
        // The table will hold the closure, which must not hold the table in turn.
        let table = Js::global().get("WeakRef").construct((&self.table,))?;
        let style = move |col: usize, row: usize| -> Result<Js> {
            let (Some(grid), at) = (Self::new(&table.call("deref", ())?), Cell { col, row }) else {
                return Ok(Js::UNDEFINED);
            };
            let own = own_style.apply(&grid.table.get("customCellStylePlugin"), cell_args(at))?;
            let is_in_column = || {
                define.as_ref().is_none_or(|define| {
                    grid.table.call("getBodyColumnDefine", cell_args(at)).is_ok_and(|own| own == *define)
                })
            };
            if !(grid.records_behind(at).any(|record| records.has(&record)) && is_in_column()) {
                return Ok(own);
            }
            Js::global()
                .get("Object")
                .call("assign", (Js::object([]), own, Js::object([("bgColor", HIGHLIGHT.into())])))
        };
        let style = Closure::<dyn Fn(usize, usize) -> JsValue>::new(move |col, row| {
            style(col, row).unwrap_or_default().into()
        });
        styles.set(STYLE_HOOK, until_trap(&style.into_js_value(), &styles.get(STYLE_HOOK)))?;
        self.repaint();
        Ok(())
    }

    /// Returns whether there was one.
    pub fn remove_colour(&self) -> Result<bool> {
        let styles = self.table.get("customCellStylePlugin");
        if !styles.keys().iter().any(|key| key == STYLE_HOOK) {
            return Ok(false);
        }
        styles.delete(STYLE_HOOK)?;
        self.repaint();
        Ok(true)
    }

    fn records_behind(&self, at: Cell) -> impl Iterator<Item = Js> + use<> {
        let behind = match self.kind().is_pivot() {
            true => self.table.call("getCellOriginRecord", cell_args(at)).unwrap_or_default(),
            false => self.object_at(at).into_iter().collect(),
        };
        behind.items()
    }
}

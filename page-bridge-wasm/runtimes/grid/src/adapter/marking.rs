//! Filters and highlights that stay with their records through any later sort, filter or page turn.

use bridge_page::js::Js;
use bridge_page::recovery::until_trap;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use super::{Accessor, Cell, Grid, GridColumn, Setting};

const HIGHLIGHT: &str = "#ffe58f";
const STYLE_HOOK: &str = "getCustomCellStyle";

/// Some of a table's records.
#[derive(Clone)]
pub struct RecordSet {
    members: Js,
    /// With a key, the members are its values, so that the set outlasts an app that copies its records.
    key: Option<String>,
}

impl RecordSet {
    /// `key` must be unique among all the table's records.
    pub fn new(records: &Js, key: Option<&Accessor>) -> Result<Self> {
        let key = key.and_then(Accessor::name);
        let members = match &key {
            Some(key) => Js::global().get("Set").construct((super::loops::read(
                records,
                &Js::of(key),
                &Js::UNDEFINED,
            )?,)),
            None => Js::global().get("WeakSet").construct((records,)),
        };
        Ok(Self { members: members?, key })
    }

    fn has(&self, record: &Js) -> bool {
        let member = self.key.as_ref().map_or_else(|| record.clone(), |key| record.at(key));
        self.members.call("has", (member,)).is_ok_and(|has| has.is_truthy())
    }

    /// `condition` is kept on the rule for describing the filter.
    pub fn into_filter(self, condition: &str) -> Setting {
        let passes = super::loops::member_test(&self.members, self.key.as_deref()).unwrap_or_default();
        Setting::Filter(vec![Js::object([("filterFunc", passes.into()), ("sqlCondition", condition.into())])])
    }
}

impl Grid {
    /// Colours these records, in one column or all. VTable's own custom styles stick to positions.
    pub fn highlight(&self, records: RecordSet, column: Option<&GridColumn>) -> Result<()> {
        let styles = self.0.get("customCellStylePlugin");
        if !styles.get(STYLE_HOOK).is_function() {
            return Err(Code::Unsupported.error("This build of VTable has no custom cell styles."));
        }
        styles.delete(STYLE_HOOK)?;
        let (own_style, define) = (styles.get(STYLE_HOOK), column.map(|column| column.define.clone()));
        // The table will hold the closure, which must not hold the table in turn.
        let table = Js::global().get("WeakRef").construct((&self.0,))?;
        let style = move |col: usize, row: usize| -> Result<Js> {
            let (grid, at) = (Self(table.call("deref", ())?), Cell { col, row });
            let own = own_style.apply(&grid.0.get("customCellStylePlugin"), at.args())?;
            let is_in_column = || {
                define.as_ref().is_none_or(|define| {
                    grid.0.call("getBodyColumnDefine", at.args()).is_ok_and(|own| own == *define)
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
    pub fn clear_highlight(&self) -> Result<bool> {
        let styles = self.0.get("customCellStylePlugin");
        if !styles.keys().iter().any(|key| key == STYLE_HOOK) {
            return Ok(false);
        }
        styles.delete(STYLE_HOOK)?;
        self.repaint();
        Ok(true)
    }

    fn records_behind(&self, at: Cell) -> impl Iterator<Item = Js> + use<> {
        let behind = match self.kind().is_pivot() {
            true => self.0.call("getCellOriginRecord", at.args()).unwrap_or_default(),
            false => self.record_at(at).into_iter().collect(),
        };
        behind.items()
    }
}

//! The only code that calls AG Grid.
//!
//! Its public API is split into modules that an app may leave out, and then logs errors and does nothing. So this works
//! on the services behind that API, which AG Grid calls beans. A record is a row node's `data`.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod cell;
mod columns;
mod discover;
mod editor;
mod filter;
mod geometry;
mod layout;
mod loops;
mod mask;
mod open_editor;
mod read;
mod selection;
mod structure;
mod view;
mod viewport;
mod write;

use std::cell::OnceCell;
use std::rc::Rc;

use bridge_engine::grid::{Grid, GridLayout, GridView, GridWrite, MaskedParts, Record, Subset};
use bridge_grid::{GridGeometry, PageGrid};
use bridge_page::js::Js;
use bridge_records::array_of;
pub use discover::AgGridLibrary;
use vtable_tools::{Code, Result};
use web_sys::Element;

const NAME: &str = "AG Grid";

#[derive(Clone)]
struct AgGrid {
    api: Js,
    /// The `.ag-root-wrapper`.
    surface: Element,
    /// A grid that was handed over with no columns shows them only once it has some.
    beans: OnceCell<Js>,
}

impl Grid for AgGrid {
    fn writer(&self) -> Option<&dyn GridWrite> {
        self.if_usable().map(|grid| grid as _)
    }

    fn layout(&self) -> Option<&dyn GridLayout> {
        self.if_usable().map(|grid| grid as _)
    }

    fn view(&self) -> Option<&dyn GridView> {
        self.if_usable().map(|grid| grid as _)
    }
}

impl PageGrid for AgGrid {
    fn instance(&self) -> &Js {
        &self.api
    }

    fn surface(&self) -> &Element {
        &self.surface
    }

    fn record_of(&self, object: Js) -> Record {
        bridge_records::record(object)
    }

    fn object_of(&self, record: &Record) -> Js {
        bridge_records::js_of(&record.0)
    }

    fn geometry(self: Rc<Self>) -> Result<Rc<dyn GridGeometry>> {
        self.check_readable()?;
        match self.if_usable() {
            None => Err(Code::NotFound.error("The grid has no columns yet.")),
            Some(_) if self.is_on("enableRtl") => Err(self.unsupported("point at right-to-left cells in")),
            Some(_) => Ok(self),
        }
    }

    /// Scrolling loads all rows, unless the grid drops earlier blocks or stops at its page's end.
    fn page_fetcher(&self) -> Option<Js> {
        let is_needed = self.is_infinite() && (self.is_on("maxBlocksInCache") || self.is_on("pagination"));
        let cache = self.bean("rowModel.infiniteCache.params").present().filter(|_| is_needed)?;
        loops::block_fetcher(&self.beans(), &cache).ok()
    }

    fn masked_selectors(&self, parts: &MaskedParts) -> Option<Vec<String>> {
        Some(self.selectors_of_masked(parts))
    }
}

impl AgGrid {
    fn beans(&self) -> Js {
        let search = || discover::beans_on(&self.surface).map(|found| self.beans.get_or_init(|| found));
        self.beans.get().or_else(search).cloned().unwrap_or_default()
    }

    fn bean(&self, path: &'static str) -> Js {
        self.beans().get(path)
    }

    /// What a method with no arguments returns. Undefined where the app has left its module out.
    fn ask(&self, bean: &'static str, method: &'static str) -> Js {
        ask(&self.bean(bean), method)
    }

    fn option(&self, name: &str) -> Js {
        self.bean("gos").call("get", (name,)).unwrap_or_default()
    }

    fn is_on(&self, option: &str) -> bool {
        self.option(option).is_truthy()
    }

    fn has_module(&self, name: &str) -> bool {
        self.bean("gos").call("isModuleRegistered", (name,)).is_ok_and(|has| has.is_truthy())
    }

    fn is_infinite(&self) -> bool {
        self.option("rowModelType").text() == "infinite"
    }

    /// Whether a wrapper, such as React's, gives it its rows.
    fn is_in_framework(&self) -> bool {
        self.bean("frameworkOverrides.frameworkName").text() != "javascript"
    }

    fn if_usable(&self) -> Option<&Self> {
        Some(self).filter(|_| self.beans().is_object() && self.check_readable().is_ok())
    }

    /// Refuses what has rows other than one for each record, or values that are not in the records.
    fn check_readable(&self) -> Result<()> {
        let has = |path| self.bean(path).len() > 0;
        let model = self.option("rowModelType").text();
        let cause = match () {
            () if self.beans().is_nullish() => return Ok(()),
            () if self.bean("valueSvc").is_nullish() => "is older than version 33".into(),
            () if !["clientSide", "infinite"].contains(&&*model) => format!("uses the {model} row model"),
            () if self.is_on("treeData") => "shows tree data".into(),
            () if self.is_on("masterDetail") => "has detail rows".into(),
            () if self.bean("colModel.pivotMode").is_truthy() => "is pivoted".into(),
            () if has("rowGroupColsSvc.columns") => "groups its rows".into(),
            () if self.bean("formula.active").is_truthy() => "has formulas".into(),
            () => return Ok(()),
        };
        Err(Code::Unsupported.error(format!(
            "This AG Grid {cause}, which the bridge can't read. ui_snapshot shows the rows that are drawn."
        )))
    }

    /// The node of each record. One that the grid does not have gets a stand-in.
    fn nodes_of(&self, records: Subset<'_>) -> Result<Js> {
        let (model, records) = (self.bean("rowModel"), array_of(records)?);
        if model.is_nullish() { Ok(records) } else { loops::nodes_of(&model, &records) }
    }

    fn node_of(&self, record: &Record) -> Result<Js> {
        Ok(self.nodes_of(Subset::one(record))?.item(0))
    }

    /// Each record's index among the displayed rows of all pages.
    fn row_indexes(&self, records: Subset<'_>) -> Result<Vec<Option<usize>>> {
        loops::row_indexes(&self.bean("rowModel"), &self.nodes_of(records)?)
    }
}

fn ask(object: &Js, method: &'static str) -> Js {
    object.call_if_present(method, ()).unwrap_or_default()
}

/// A copy of `base` with the properties of `more`.
fn merged(base: &Js, more: &Js) -> Result<Js> {
    Js::global().get("Object").call("assign", (Js::object([]), base, more))
}

fn attribute_selector(name: &str, value: &Js) -> String {
    format!("[{name}=\"{}\"]", Js::global().get("CSS").call("escape", (value,)).unwrap_or_default().text())
}

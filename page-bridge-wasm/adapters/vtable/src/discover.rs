//! Finds the page's tables by their canvases.

use std::rc::Rc;

use bridge_grid::{Class, Library, Naming, PageGrid};
use bridge_page::dom::scopes::Scope;
use bridge_page::dom::{select, window_of};
use bridge_page::js::Js;
use js_sys::WeakMap;
use web_sys::Element;

use crate::{NAME, VTable, owners, probe};

/// The input that VTable puts beside its canvas. Unlike the `vtable` class, it is there for an app's own canvas too.
const FOCUS_CONTROL: &str = ":scope > .input-container > .table-focus-control";

#[derive(Default)]
pub struct VTableLibrary {
    /// Canvas to instance, or to false: the search on old versions is too invasive to repeat.
    owners: WeakMap,
}

impl Library for VTableLibrary {
    fn naming(&self) -> Naming {
        Naming { name: NAME, class: Class::VTable, surfaces: "canvas(es)" }
    }

    fn surfaces(&self, scope: &Scope) -> Vec<Element> {
        let is_vtables = |canvas: &Element| {
            Js::of(canvas).has("__vtable__")
                || canvas.parent_node().is_some_and(|parent| select(&parent, FOCUS_CONTROL).next().is_some())
        };
        // The renderer puts a canvas over the table's for each further layer, such as TableSeriesNumber's.
        scope.select("canvas:not([id^=visactor_layer_])").filter(is_vtables).collect()
    }

    fn grid_on(&self, canvas: &Element) -> Option<Rc<dyn PageGrid>> {
        // Set from version 1.26 on.
        if let Some(instance) = Js::of(canvas).get("__vtable__").present() {
            return self.grid_of(&instance);
        }
        let known = Js::of(self.owners.get(canvas));
        if known == Js::of(false) {
            return None;
        }
        // An app's own canvas can outlive one table and be given to the next.
        let search = || owners::find(&Js::of(canvas)).or_else(|| probe::find(canvas).ok()?);
        let grid = VTable::new(&known).or_else(search);
        self.owners.set(canvas, grid.as_ref().map_or(&Js::of(false), |grid| &grid.table).raw());
        Some(Rc::new(grid?))
    }

    fn grids_sharing(&self, canvas: &Element) -> Vec<Rc<dyn PageGrid>> {
        VTable::all_on(canvas).into_iter().map(|grid| Rc::new(grid) as _).collect()
    }

    fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>> {
        Some(Rc::new(VTable::new(instance)?))
    }

    /// VTable goes on making the cells out of sight long after a scroll, and clears its flags after a press. A minifier
    /// leaves the properties' names alone.
    fn is_own_timer(&self, callback: &Js, delay: f64) -> bool {
        [(16.0, ".isProgressing"), (0.0, ".isTouchdown")]
            .into_iter()
            .any(|(own, property)| delay == own && callback.text().contains(property))
    }
}

impl VTable {
    /// From the list that VTable keeps since 1.26. A canvas's `__vtable__` is only the last table that was given it, and
    /// goes when that one does.
    pub fn all_on(canvas: &Element) -> Vec<Self> {
        // A parent's script can also draw a table into a frame.
        let mut windows = vec![Js::of(window_of(canvas)), Js::global()];
        windows.dedup();
        let (tables, canvas) =
            (windows.iter().flat_map(|window| window.get("__vtable__.list").items()), Js::of(canvas));
        tables
            .filter(|table| table.get("internalProps.canvas") == canvas)
            .filter_map(|table| Self::new(&table))
            .collect()
    }

    /// `value` if it is the table that draws on `canvas`.
    pub fn drawing_on(canvas: &Js, value: &Js) -> Option<Self> {
        Self::new(value).filter(|grid| Js::of(&grid.canvas) == *canvas)
    }
}

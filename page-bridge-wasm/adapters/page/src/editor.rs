//! The editor that is open in a cell.

use bridge_grid::OpenEditor;
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{self, as_element};
use bridge_page::js::Js;
use vtable_tools::Result;
use web_sys::Element;

use crate::AdaptedGrid;

impl AdaptedGrid {
    /// `{ record, field, cancel }`, while an editor is open.
    pub fn editing(&self) -> Result<Option<Js>> {
        let open = if self.adapter.has("editing") { self.ask("editing", ())?.present() } else { None };
        let fits = |open: &Js| {
            open.get("record").is_object()
                && open.get("field").string().is_some()
                && open.get("cancel").is_function()
        };
        if open.iter().all(fits) {
            return Ok(open);
        }
        Err(self.adapter.fault("editing", "return { record, field, cancel }, or null"))
    }
}

pub struct Editor {
    pub grid: AdaptedGrid,
    /// What `editing` gave.
    pub open: Js,
}

impl OpenEditor for Editor {
    fn is_open(&self) -> bool {
        let now = self.grid.editing().ok().flatten();
        now.is_some_and(|now| ["record", "field"].into_iter().all(|key| now.get(key) == self.open.get(key)))
    }

    fn is_validating(&self) -> bool {
        false
    }

    fn owns(&self, element: &Element) -> bool {
        let column = self.grid.lines().into_iter().find(|own| own.field == self.open.get("field").string());
        let cell = column.and_then(|column| self.grid.element_of(&self.open.get("record"), &column).ok()?);
        cell.is_some_and(|cell| is_within(element, &cell))
    }

    fn finish(&self) -> Result<()> {
        let focused = as_element(Js::of(dom::root_of(&self.grid.element)).get("activeElement"));
        let own = focused.filter(|focused| self.is_open() && is_within(focused, &self.grid.element));
        own.map_or(Ok(()), |control| dom::invoke(&control, "blur", ()).map(drop))
    }

    fn cancel(&self) {
        if self.is_open() {
            self.open.call("cancel", ()).ok();
        }
    }
}

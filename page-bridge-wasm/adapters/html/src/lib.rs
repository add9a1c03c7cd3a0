//! HTML tables and ARIA grids, to read and to click in. They have no records but the text of their cells, and a
//! framework may give a row's element to another record at any time. So a record is an element with what it showed.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod cells;
mod changes;
mod contents;
mod discover;
mod geometry;
mod layout;
mod markup;
mod mask;
mod notes;
mod read;
mod scrolling;
mod structure;
mod titles;
mod unreadable;

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::grid::{Grid, GridLayout, Handle, Record, RowWindow};
use bridge_grid::{GridGeometry, PageGrid};
use bridge_page::dom::matches;
use bridge_page::js::Js;
use changes::Changes;
use contents::Reading;
pub use discover::HtmlLibrary;
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

const NAME: &str = "HTML";

/// A reading, and what tells whether it still holds.
type Followed = (Changes, Rc<Reading>);

/// Nothing is read until it is asked for.
#[derive(Clone)]
struct HtmlTable {
    surface: Element,
    instance: Js,
    latest: Rc<RefCell<Option<Followed>>>,
}

impl HtmlTable {
    fn new(surface: &Element) -> Self {
        Self { surface: surface.clone(), instance: Js::of(surface), latest: Rc::default() }
    }

    /// The table as it is now.
    fn reading(&self) -> Rc<Reading> {
        let latest = self.latest.take().filter(|(changes, _)| changes.are_none());
        let (changes, reading) =
            latest.unwrap_or_else(|| (Changes::follow(&self.surface), Rc::new(Reading::of(&self.surface))));
        self.latest.replace(Some((changes, reading.clone())));
        reading
    }
}

impl Grid for HtmlTable {
    fn layout(&self) -> Option<&dyn GridLayout> {
        Some(self)
    }

    fn row_window(&self) -> Option<&dyn RowWindow> {
        self.reading().scrolling().is_some().then_some(self)
    }

    fn unsupported(&self, action: &str) -> Error {
        Code::Unsupported.error(format!(
            "The bridge can't {action} an HTML table, which has only text. Use the app's own controls: vtable_cell_click \
             presses a row's button or checkbox (`field`, `where`, `target`) and a header's sort, and ui_interact fills a \
             field or turns the page. vtable_query reads, filters and sorts it."
        ))
    }
}

impl PageGrid for HtmlTable {
    fn instance(&self) -> &Js {
        &self.instance
    }

    fn surface(&self) -> &Element {
        &self.surface
    }

    fn record_of(&self, object: Js) -> Record {
        Record(Handle::new(object))
    }

    fn object_of(&self, Record(handle): &Record) -> Js {
        handle.get().cloned().unwrap_or_default()
    }

    fn geometry(self: Rc<Self>) -> Result<Rc<dyn GridGeometry>> {
        Ok(self)
    }

    fn has_pager(&self, pager: &Element) -> bool {
        let is_beside =
            matches(pager, markup::OWN_PAGER) && pager.parent_element() == self.surface.parent_element();
        let footer = markup::closest(pager, markup::PAGER_HOLDERS);
        is_beside || footer.is_some_and(|footer| markup::is_own(&self.surface, &footer))
    }
}

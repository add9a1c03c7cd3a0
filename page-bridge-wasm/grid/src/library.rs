//! How the bridge comes by a library's grids.

use std::rc::Rc;

use bridge_engine::backend::Position;
use bridge_engine::grid::{Grid, MaskedParts, Record};
use bridge_page::dom::scopes::Scope;
use bridge_page::js::Js;
use vtable_tools::Result;
use web_sys::Element;

use crate::GridGeometry;

/// The classes of table, in the order in which they are meant by a call that names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    VTable,
    /// Any other library's.
    Grid,
    /// It has no records but the text of its cells.
    Html,
}

impl Class {
    /// What its tables' numbers follow: `t` for `t1`. Files have `f`, and sheets `s`.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::VTable => "t",
            Self::Grid => "g",
            Self::Html => "h",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Naming {
    /// The library's, for messages.
    pub name: &'static str,
    pub class: Class,
    /// What messages call its surfaces, such as `canvas(es)`.
    pub surfaces: &'static str,
}

/// An adapter, as the shell lists it.
pub trait Library {
    fn naming(&self) -> Naming;

    /// The elements in `scope` that show one of its grids. Each heartbeat asks, so this must not disturb the page.
    fn surfaces(&self, scope: &Scope) -> Vec<Element>;

    /// The grid that one of those shows, if it can be found.
    fn grid_on(&self, surface: &Element) -> Option<Rc<dyn PageGrid>>;

    /// All the grids on a surface, oldest first, where the library lets several share one and can list them.
    fn grids_sharing(&self, _surface: &Element) -> Vec<Rc<dyn PageGrid>> {
        Vec::new()
    }

    /// Whether `scope` may have one of its grids. Each heartbeat asks.
    fn seems_in(&self, scope: &Scope) -> bool {
        !self.surfaces(scope).is_empty()
    }

    /// The grids that need no search, wherever they are, and why any could not be had.
    fn listed(&self) -> Vec<Result<Rc<dyn PageGrid>>> {
        Vec::new()
    }

    /// The grid for a value in `attachBridge`'s `tables`, if that is a live instance of this library's.
    fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>>;

    /// The elements in `scope` that seem to show some grid of which it can read nothing. Only `vtable_meta` asks.
    fn unreadable(&self, _scope: &Scope) -> Vec<Element> {
        Vec::new()
    }

    /// Whether a timer only serves the library, as one that draws more of a grid does, so that an action need not wait for it.
    fn is_own_timer(&self, _callback: &Js, _delay: f64) -> bool {
        false
    }
}

/// A grid in a page.
pub trait PageGrid: Grid {
    /// The library's own object, which tells this grid from every other.
    fn instance(&self) -> &Js;

    /// The element that shows its cells.
    fn surface(&self) -> &Element;

    /// The record for an object like those that the app gives the grid.
    fn record_of(&self, object: Js) -> Record;

    fn object_of(&self, record: &Record) -> Js;

    fn geometry(self: Rc<Self>) -> Result<Rc<dyn GridGeometry>> {
        Err(self.unsupported("point at the cells of"))
    }

    /// Whether the markup shows that this pager turns its pages.
    fn has_pager(&self, _pager: &Element) -> bool {
        false
    }

    /// Which of a server's pages it holds, if the grid itself fetches them.
    fn server_position(&self) -> Option<Position> {
        None
    }

    /// Has it fetch another of those, counted from 1. It may return a promise.
    fn load_server_page(&self, _page: usize) -> Result<Js> {
        Err(self.unsupported("turn the pages of"))
    }

    /// A function like a page's own `fetchPage`, where the grid has one and would not come to hold all rows by itself.
    fn page_fetcher(&self) -> Option<Js> {
        None
    }

    /// For a grid whose cells are elements: CSS selectors of those that show `parts`, which then count as masked
    /// regions. None for one that is drawn on a canvas.
    fn masked_selectors(&self, _parts: &MaskedParts) -> Option<Vec<String>> {
        None
    }

    /// None unless its rows open to show other records.
    fn details(&self) -> Option<Details> {
        None
    }
}

/// The grids that belong to a master.
pub struct Details {
    /// The details of every record, whose `_parent` is the master's `_row`.
    pub all: Rc<dyn PageGrid>,
    /// The grid in each open row, with the end of its name, which no other record's details ever have.
    pub open: Vec<(String, Rc<dyn PageGrid>)>,
}

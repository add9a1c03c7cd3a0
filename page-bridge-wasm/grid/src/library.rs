//! How the bridge comes by a library's grids.

use std::rc::Rc;

use bridge_engine::grid::{Grid, Record};
use bridge_page::dom::scopes::Scope;
use bridge_page::js::Js;
use web_sys::Element;

use crate::GridGeometry;

#[derive(Clone, Copy)]
pub struct Naming {
    /// The library's, for messages.
    pub name: &'static str,
    /// What its tables' numbers follow: `t` for `t1`. Files have `f`, and sheets `s`.
    pub prefix: &'static str,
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

    /// The grid for a value in `attachBridge`'s `tables`, if that is a live instance of this library's.
    fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>>;

    /// Whether a timer only draws more of a grid, so that an action need not wait for it.
    fn is_drawing_timer(&self, _callback: &Js, _delay: f64) -> bool {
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

    fn geometry(self: Rc<Self>) -> Option<Rc<dyn GridGeometry>> {
        None
    }
}

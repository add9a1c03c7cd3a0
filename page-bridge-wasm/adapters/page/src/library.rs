//! The adapters that are attached now, and their grids.

use std::rc::Rc;

use bridge_grid::{Class, Library, Naming, PageGrid};
use bridge_page::dom::scopes::Scope;
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;
use web_sys::Element;

use crate::{AdaptedGrid, Adapter};

/// All the page's adapters, as one library.
pub struct PageAdapters;

/// A `Map` from each attachment's id to its adapters. It outlasts a trap.
fn by_attachment() -> Js {
    persistent::get_or("gridAdapters", || Js::global().get("Map").construct(()).unwrap_or_default())
}

impl PageAdapters {
    pub fn attach(attachment: u32, adapters: &[Adapter]) {
        let objects: Js = adapters.iter().map(|adapter| &adapter.object).collect();
        by_attachment().call("set", (attachment, objects)).ok();
    }

    pub fn detach(attachment: u32) {
        by_attachment().call("delete", (attachment,)).ok();
    }
}

/// Newest attachment first, since a component may mount again before it has unmounted.
fn attached() -> Vec<Adapter> {
    let entries = Js::global().get("Array").call("from", (by_attachment(),)).unwrap_or_default();
    entries.items().rev().flat_map(|entry| entry.item(1).items()).map(Adapter::of).collect()
}

impl Adapter {
    fn instances(&self) -> Result<Vec<Js>> {
        Ok(self.objects("grids", &self.call("grids", ())?)?.items().collect())
    }

    fn grid(&self, instance: Js) -> Result<Rc<dyn PageGrid>> {
        let element = self.element("element", self.call("element", (&instance,))?)?;
        Ok(Rc::new(AdaptedGrid { adapter: self.clone(), instance, element }))
    }

    fn lists(&self, instance: &Js) -> bool {
        self.instances().is_ok_and(|all| all.contains(instance))
    }
}

impl AdaptedGrid {
    pub fn is_attached(&self) -> bool {
        attached().iter().any(|own| own.object == self.adapter.object) && self.adapter.lists(&self.instance)
    }
}

impl Library for PageAdapters {
    fn naming(&self) -> Naming {
        Naming { name: "adapted grid", class: Class::Grid, surfaces: "element(s)" }
    }

    fn surfaces(&self, _: &Scope) -> Vec<Element> {
        Vec::new()
    }

    fn grid_on(&self, _: &Element) -> Option<Rc<dyn PageGrid>> {
        None
    }

    fn seems_in(&self, _: &Scope) -> bool {
        !attached().is_empty()
    }

    fn listed(&self) -> Vec<Result<Rc<dyn PageGrid>>> {
        let grids_of = |adapter: &Adapter| match adapter.instances() {
            Ok(instances) => instances.into_iter().map(|instance| adapter.grid(instance)).collect(),
            Err(error) => vec![Err(error)],
        };
        attached().iter().flat_map(grids_of).collect()
    }

    fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>> {
        attached().iter().find(|adapter| adapter.lists(instance))?.grid(instance.clone()).ok()
    }
}

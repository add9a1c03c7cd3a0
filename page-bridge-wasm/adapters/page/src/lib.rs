//! The grid traits over an adapter that the page gives in `grids`. `package/adapter.d.ts` declares what one is.
//!
//! An adapter is the page's code, so each of its answers is checked, and a fault names it and its method.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod adapter;
mod baseline;
mod columns;
mod editor;
mod geometry;
mod layout;
mod library;
mod mask;
mod read;
mod state;
mod view;
mod write;

use std::rc::Rc;

pub use adapter::Adapter;
use bridge_engine::backend::Position;
use bridge_engine::grid::{Grid, GridLayout, GridView, GridWrite, MaskedParts, Record};
use bridge_grid::{GridGeometry, PageGrid};
use bridge_page::js::{Arguments, Js};
pub use library::PageAdapters;
use vtable_tools::Result;
use web_sys::Element;

/// One of an adapter's grids.
#[derive(Clone)]
struct AdaptedGrid {
    adapter: Adapter,
    instance: Js,
    element: Element,
}

impl AdaptedGrid {
    /// Calls a method of the adapter's with this grid before `args`.
    fn ask(&self, method: &'static str, args: impl Arguments) -> Result<Js> {
        let args = args.into_array();
        args.unshift(self.instance.raw());
        self.adapter.call(method, args)
    }

    /// Refuses if the adapter lacks the method. `action` completes "can't …".
    fn require(&self, method: &'static str, action: &str) -> Result<()> {
        if self.adapter.has(method) { Ok(()) } else { Err(self.unsupported(action)) }
    }
}

impl Grid for AdaptedGrid {
    fn writer(&self) -> Option<&dyn GridWrite> {
        self.adapter.has("write").then_some(self)
    }

    fn layout(&self) -> Option<&dyn GridLayout> {
        ["view", "cell", "editing"].into_iter().any(|method| self.adapter.has(method)).then_some(self)
    }

    fn view(&self) -> Option<&dyn GridView> {
        self.adapter.has("view").then_some(self)
    }
}

impl PageGrid for AdaptedGrid {
    fn instance(&self) -> &Js {
        &self.instance
    }

    fn surface(&self) -> &Element {
        &self.element
    }

    fn record_of(&self, object: Js) -> Record {
        bridge_records::record(object)
    }

    fn object_of(&self, record: &Record) -> Js {
        bridge_records::js_of(&record.0)
    }

    fn geometry(self: Rc<Self>) -> Result<Rc<dyn GridGeometry>> {
        self.require("cell", "point at the cells of").map(|()| self as _)
    }

    fn masked_selectors(&self, parts: &MaskedParts) -> Option<Vec<String>> {
        self.selectors_of(parts)
    }

    fn server_position(&self) -> Option<Position> {
        let paging = self.state().ok()?.paging.filter(|_| self.adapter.has("turnTo") && self.is_partial())?;
        Some(Position { page: Some(paging.page), pages: Some(paging.pages), ..Position::default() })
    }

    fn load_server_page(&self, page: usize) -> Result<Js> {
        self.change("turnTo", (page,), "turn the pages of")
    }
}

//! The `ui` runtime: the page around the tables.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod entry;
mod events;
mod interact;
mod layer;
mod locator;
mod naming;
mod page_text;
mod proposal;
mod refs;
mod region;
mod replay;
mod roles;
mod snapshot;
mod text;
mod upload;
mod wait;

use std::ops::ControlFlow;
use std::rc::Rc;

use bridge_engine::reply::{Json, Reply};
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::Proposal;
use bridge_page::dom::geometry::Point;
use bridge_page::watch::Watch;
use vtable_tools::Result;
use vtable_tools::catalog::ui::UiCall;
use vtable_tools::catalog::watch::WatchCall;
use web_sys::Element;

use locator::Description;
pub use proposal::proposal;
use refs::Refs;
pub use replay::without_refs;

/// What these tools need to know of the page's tables.
pub trait Tables {
    /// Whether the page seems to have a grid.
    fn has_grid(&self) -> bool;
    /// A line for each grid whose element `is_listed`.
    fn describe(&self, is_listed: &dyn Fn(&Element) -> bool) -> Vec<String>;
    /// The name and the element of each grid that is no plain HTML.
    fn surfaces(&self) -> Vec<(String, Element)>;
    /// Fails unless a point still means what it did in that `vtable_analysis`.
    fn recheck_point(&self, analysis_id: &str, point: Point) -> Result<()>;
    /// What the user is asked to approve for input at such a point.
    fn proposal_at(&self, analysis_id: &str, point: Point) -> Result<Proposal>;
    /// Runs a query over the page's whole SQL catalog. Returns the doubts about it.
    fn query(&self, sql: &str, on_row: &mut dyn FnMut(Vec<Value>) -> ControlFlow<()>) -> Result<Vec<String>>;
}

pub struct Ui {
    watch: Rc<Watch>,
    tables: Box<dyn Tables>,
    refs: Refs,
}

impl Ui {
    pub fn new(watch: Rc<Watch>, tables: impl Tables + 'static) -> Self {
        Self { watch, tables: Box::new(tables), refs: Refs::default() }
    }

    pub async fn handle(&self, request: UiCall, call: &CallContext, reply: &Reply) -> Result<Json> {
        match request {
            UiCall::Snapshot(args) => snapshot::handle(&args, self, reply),
            UiCall::Interact(args) => interact::handle(&args, self, call, reply).await,
        }
    }

    pub async fn handle_watch(&self, request: WatchCall, call: &CallContext, reply: &Reply) -> Result<Json> {
        match request {
            WatchCall::Wait(args) => wait::handle(&args, self, call, reply).await,
            WatchCall::Events(args) => events::handle(&args, &*self.watch.monitor()?, reply),
        }
    }

    /// The one element that a selector or a ref names. None if neither is given.
    pub fn find(&self, css: Option<&str>, r#ref: Option<&str>) -> Result<Option<Element>> {
        let locator = Description { css, r#ref, ..Description::default() }.locator()?;
        locator.map(|locator| locator.find(self)).transpose()
    }
}

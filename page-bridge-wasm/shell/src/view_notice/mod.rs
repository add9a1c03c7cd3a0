//! Tells the page, and its user, what an agent has done to a grid's view: by `onView`, and by a notice at the grid
//! with a button that puts the view back.

mod layer;
mod placement;
mod wording;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_grid_tools::{ViewChange, ViewStatus};
use bridge_page::js::{self, Js};
use bridge_page::recovery::persistent;
use wasm_bindgen_futures::spawn_local;

use crate::badge;
use crate::bridge::{Bridge, notify};
use layer::Layer;

/// No event tells that the app has replaced a filter, or moved or covered a grid.
const CHECK_EVERY_MS: f64 = 250.0;
const HAS_NOTICES: &str = "hasViewNotices";

#[derive(Default)]
pub struct ViewNotices {
    layer: RefCell<Option<Rc<Layer>>>,
    is_checking: Cell<bool>,
    /// How many things are under way that the notices must be inert for, and hidden for.
    suspensions: Cell<(u32, u32)>,
}

impl ViewNotices {
    /// Starts or ends a time in which they are hidden, or else inert.
    pub fn suspend(&self, is_hidden: bool, is_starting: bool) {
        let (mut inert, mut hidden) = self.suspensions.get();
        let count = if is_hidden { &mut hidden } else { &mut inert };
        *count = count.saturating_add_signed(if is_starting { 1 } else { -1 });
        self.suspensions.set((inert, hidden));
        self.layer().inspect(|layer| layer.suspend(inert > 0, hidden > 0));
    }

    fn layer(&self) -> Option<Rc<Layer>> {
        self.layer.borrow().clone()
    }
}

/// Lasts for a call, and then tells what it did to the views.
pub struct CallGuard<'a> {
    bridge: &'a Bridge,
    is_suspending: bool,
}

impl<'a> CallGuard<'a> {
    pub fn new(bridge: &'a Bridge, sends_input: bool) -> Self {
        // The hub announces its trusted input only where a badge can be.
        let is_suspending = sends_input && !badge::can_be_shown();
        if is_suspending {
            bridge.view_notices.suspend(false, true);
        }
        Self { bridge, is_suspending }
    }
}

impl Drop for CallGuard<'_> {
    fn drop(&mut self) {
        if self.is_suspending {
            self.bridge.view_notices.suspend(false, false);
        }
        refresh(self.bridge);
    }
}

/// Takes over from an instance that has trapped.
pub fn resume(bridge: &Bridge) {
    if persistent::get(HAS_NOTICES).is_truthy() {
        bridge.grids.recall_filters();
        refresh(bridge);
    }
}

fn refresh(bridge: &Bridge) {
    let (notices, mut statuses) = (&bridge.view_notices, bridge.grids.view_statuses());
    for status in statuses.iter().filter(|status| status.is_rearranged) {
        for attachment in bridge.attachments.all() {
            notify(&attachment.on_view, (view_event(status),));
        }
    }
    statuses.retain(|status| !status.changes.is_empty());
    let known = notices.layer();
    if known.is_none() && statuses.is_empty() {
        return;
    }
    let shown = known.map_or_else(|| Layer::new(restore).map(Rc::new), Ok).and_then(|layer| {
        let (inert, hidden) = notices.suspensions.get();
        layer.suspend(inert > 0, hidden > 0);
        layer.show(&statuses).map(|()| layer)
    });
    let layer =
        shown.inspect_err(|error| js::warn(&format!("a notice could not be drawn. {}", error.message)));
    notices.layer.replace(layer.ok().filter(|layer| !layer.is_empty()));
    persistent::set(HAS_NOTICES, notices.layer().is_some());
    if notices.layer().is_some() && !notices.is_checking.replace(true) {
        spawn_local(async {
            js::sleep(CHECK_EVERY_MS).await;
            let Ok(bridge) = Bridge::of_page() else { return };
            bridge.view_notices.is_checking.set(false);
            refresh(&bridge);
        });
    }
}

fn restore(table: &str) {
    let Ok(bridge) = Bridge::of_page() else { return };
    if let Err(error) = bridge.grids.restore_view(table) {
        js::warn(&format!("the grid's view could not be put back. {}", error.message));
    }
    refresh(&bridge);
}

/// The package's `ViewEvent`.
fn view_event(status: &ViewStatus) -> Js {
    let is_replaced =
        |change: &ViewChange| matches!(change, ViewChange::Filtered | ViewChange::FilterRemoved);
    Js::object([
        ("table", status.table.as_str().into()),
        ("instance", status.grid.instance().into()),
        ("filterReplaced", status.changes.iter().any(is_replaced).into()),
        ("where", status.condition.as_deref().into()),
        ("shown", status.counts.shown.into()),
        ("total", status.counts.total.into()),
        ("page", status.paging.as_ref().map(|paging| paging.page).into()),
    ])
}

//! The only code that touches VTable, so that a new version changes one place.
//!
//! VTable's methods each take a different kind of index, check no bounds, and fail silently on a wrong address.
//! So records are known here by object identity, and a write goes only to an address that VTable has just confirmed
//! to show that record's field.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod addresses;
mod announce;
mod arrangement;
mod cell;
mod cell_types;
mod cell_writer;
mod clipping;
mod columns;
mod deferred_layout;
mod discover;
mod editor;
mod events;
mod flash;
mod folding;
mod geometry;
mod layout;
mod loops;
mod mask;
mod off_page;
mod open_editor;
mod owners;
mod pivot;
mod pivot_records;
mod plugins;
mod probe;
mod read;
mod record_set;
mod records;
mod refresh;
mod shapes;
mod structure;
mod toggles;
mod view;
mod view_events;
mod viewport;
mod write;

use std::rc::Rc;

use bridge_engine::grid::{Block, Cell, Grid, GridLayout, GridRead, GridView, GridWrite, Record};
use bridge_grid::{Details, GridGeometry, PageGrid};
use bridge_page::dom::as_element;
use bridge_page::js::Js;
pub use discover::VTableLibrary;
use vtable_tools::Result;
use web_sys::Element;

const NAME: &str = "VTable";

/// A VTable instance.
#[derive(Clone)]
struct VTable {
    table: Js,
    /// Held apart, since the instance forgets it when it is released.
    canvas: Element,
}

impl Grid for VTable {
    fn writer(&self) -> Option<&dyn GridWrite> {
        Some(self)
    }

    fn layout(&self) -> Option<&dyn GridLayout> {
        Some(self)
    }

    fn view(&self) -> Option<&dyn GridView> {
        Some(self)
    }
}

impl PageGrid for VTable {
    fn instance(&self) -> &Js {
        &self.table
    }

    fn surface(&self) -> &Element {
        &self.canvas
    }

    fn record_of(&self, object: Js) -> Record {
        bridge_records::record(object)
    }

    fn object_of(&self, record: &Record) -> Js {
        bridge_records::js_of(&record.0)
    }

    fn geometry(self: Rc<Self>) -> Result<Rc<dyn GridGeometry>> {
        self.check_upright().map(|()| self as _)
    }

    fn details(&self) -> Option<Details> {
        let all = Rc::new(plugins::AllDetails { plugin: self.master_plugin()?, master: self.clone() });
        let open = self.named_details().unwrap_or_default();
        Some(Details { all, open: open.into_iter().map(|(end, table)| (end, Rc::new(table) as _)).collect() })
    }
}

impl VTable {
    /// `value` if it is a live table, or a Gantt chart's task list if it is that.
    fn new(value: &Js) -> Option<Self> {
        let table = value.get("taskListTableInstance").or_else(|| value.clone());
        // Vue wraps what it is given in a proxy, which would make one table look like two.
        let table = Some(table.get("__v_raw").or_else(|| table.clone()))
            .filter(|table| table.get("isPivotTable").is_function())?;
        Some(Self { canvas: as_element(table.get("internalProps.canvas"))?, table }).filter(Self::is_live)
    }

    /// Whether records run along columns.
    fn is_transposed(&self) -> bool {
        self.table.get("transpose").is_truthy()
    }

    /// Whether records come from a function of the app's, and not from an array.
    fn is_lazy(&self) -> bool {
        !self.kind().is_pivot() && !self.source().get("dataSourceObj.records").is_array()
    }

    /// The chart puts its timeline beside the list, in the same container.
    fn is_gantt_task_list(&self) -> bool {
        let container = self.table.get("internalProps.element.parentElement");
        container
            .call("querySelector", (":scope > .vtable-gantt",))
            .is_ok_and(|timeline| timeline.is_object())
    }

    /// Columns and rows.
    fn size(&self) -> (usize, usize) {
        (self.count("colCount"), self.count("rowCount"))
    }

    fn has_listener(&self, event: &str) -> bool {
        self.table.call("hasListeners", (event,)).is_ok_and(|has| has.is_truthy())
    }

    /// A master has a tree's icons, but its details are not among its rows.
    fn has_nested_records(&self) -> bool {
        self.layout_map().get("rowHierarchyType").string().as_deref() == Some("tree")
            && self.master_plugin().is_none()
    }

    fn count(&self, path: &'static str) -> usize {
        self.table.get(path).index().unwrap_or(0)
    }

    fn layout_map(&self) -> Js {
        self.table.get("internalProps.layoutMap")
    }

    fn source(&self) -> Js {
        self.table.get("internalProps.dataSource")
    }
}

fn cell_args(at: Cell) -> (usize, usize) {
    (at.col, at.row)
}

fn cell_to_js(at: Cell) -> Js {
    Js::object([("col", at.col.into()), ("row", at.row.into())])
}

fn cell_from(cell: &Js) -> Option<Cell> {
    Some(Cell { col: cell.get("col").index()?, row: cell.get("row").index()? })
}

/// A range dragged upwards or leftwards ends before it starts.
fn block_from(range: &Js) -> Option<Block> {
    let (start, end) = (cell_from(&range.get("start"))?, cell_from(&range.get("end"))?);
    Some(Block {
        col: start.col.min(end.col),
        row: start.row.min(end.row),
        width: start.col.abs_diff(end.col).saturating_add(1),
        height: start.row.abs_diff(end.row).saturating_add(1),
    })
}

/// Many of VTable's options take one item or an array.
fn as_list(value: Js) -> Js {
    if value.is_array() { value } else { value.present().into_iter().collect() }
}

/// Whether a node of the view is a group's title, and not a record.
fn is_group(node: &Js) -> bool {
    node.get("vtableMerge").is_truthy()
}

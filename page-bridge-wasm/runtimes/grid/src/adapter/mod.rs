//! The only code that touches VTable, so that a new version changes one place.
//!
//! VTable's methods each take a different kind of index, check no bounds, and fail silently on a wrong address.
//! So records are known here by object identity, and a write takes only a [`DataCell`]: an address that VTable
//! has just confirmed to show that record's field.

mod arrange;
mod canvas;
mod columns;
mod discover;
mod editor;
mod encoding;
mod flash;
mod folding;
mod hearing;
mod loops;
mod marking;
mod marks;
mod owners;
mod pivot;
mod probe;
mod reach;
mod records;
mod refresh;
mod screen;
mod sequence;
mod settings;
mod snapshot;
mod sweeps;
mod toggles;
mod veil;
mod write;

use bridge_page::js::Js;
use serde::Serialize;

pub use arrange::{ColumnId, Setting};
pub use canvas::is_fill_in_timer;
pub use columns::{Accessor, GridColumn, Place};
pub use discover::{Discovery, Found};
pub use editor::{Editability, Editor, EditorInfo, Verdict};
pub use encoding::{encode, holds_masked, to_js, types_of, value_of};
pub use folding::{Folds, Nodes};
pub use hearing::{Hearing, OpenEditor, SHAPE_CLICKED};
pub use loops::positions;
pub use marking::RecordSet;
pub use marks::{Mark, MarkKind, Style};
pub use reach::{DataCell, Reach};
pub use records::{Hold, Records};
pub use screen::values_of_cells;
pub use settings::{FilterRule, Frozen, Paging, SortKey};
pub use sweeps::{Snapshot, differences, sift, sift_records};
pub use toggles::Toggle;
pub use veil::Veil;

/// A VTable instance.
#[derive(Clone, PartialEq)]
pub struct Grid(Js);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    List,
    Tree,
    Grouped,
    Pivot,
    PivotChart,
}

impl Kind {
    pub fn is_pivot(self) -> bool {
        matches!(self, Self::Pivot | Self::PivotChart)
    }
}

/// VTable's grid coordinates, which count headers, row numbers and totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Cell {
    pub col: usize,
    pub row: usize,
}

impl Cell {
    fn args(self) -> (usize, usize) {
        (self.col, self.row)
    }

    fn from_js(cell: &Js) -> Option<Self> {
        Some(Self { col: cell.get("col").index()?, row: cell.get("row").index()? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Block {
    pub col: usize,
    pub row: usize,
    pub width: usize,
    pub height: usize,
}

impl Block {
    /// A range dragged upwards or leftwards ends before it starts.
    fn from_js(range: &Js) -> Option<Self> {
        let (start, end) = (Cell::from_js(&range.get("start"))?, Cell::from_js(&range.get("end"))?);
        Some(Self {
            col: start.col.min(end.col),
            row: start.row.min(end.row),
            width: start.col.abs_diff(end.col).saturating_add(1),
            height: start.row.abs_diff(end.row).saturating_add(1),
        })
    }
}

/// Whether a node of the view is a group's title, and not a record.
fn is_group(node: &Js) -> bool {
    node.get("vtableMerge").is_truthy()
}

impl Grid {
    /// `value` if it is a live table, or a Gantt chart's task list if it is that.
    pub fn new(value: &Js) -> Option<Self> {
        let table = value.get("taskListTableInstance").or_else(|| value.clone());
        // Vue wraps what it is given in a proxy, which would make one table look like two.
        let grid = Self(table.get("__v_raw").or_else(|| table.clone()));
        (grid.0.get("isPivotTable").is_function() && grid.is_live()).then_some(grid)
    }

    pub fn is_live(&self) -> bool {
        !self.0.get("isReleased").is_truthy() && self.layout().is_object() && !self.has_lost_its_frame()
    }

    /// What tells this table from every other. VTable's own ids can collide.
    pub fn identity(&self) -> &Js {
        &self.0
    }

    pub fn kind(&self) -> Kind {
        let is = |method| self.0.call(method, ()).is_ok_and(|answer| answer.is_truthy());
        if is("isPivotChart") {
            Kind::PivotChart
        } else if is("isPivotTable") {
            Kind::Pivot
        } else if !self.group_fields().is_empty() {
            Kind::Grouped
        } else if self.has_nested_records() {
            Kind::Tree
        } else {
            Kind::List
        }
    }

    /// Whether records run along columns.
    pub fn is_transposed(&self) -> bool {
        self.0.get("transpose").is_truthy()
    }

    /// Whether records come from a function of the app's, and not from an array.
    pub fn is_lazy(&self) -> bool {
        !self.kind().is_pivot() && !self.source().get("dataSourceObj.records").is_array()
    }

    /// The chart puts its timeline beside the list, in the same container.
    pub fn is_gantt_task_list(&self) -> bool {
        let container = self.0.get("internalProps.element.parentElement");
        container
            .call("querySelector", (":scope > .vtable-gantt",))
            .is_ok_and(|timeline| timeline.is_object())
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        (self.count("colCount"), self.count("rowCount"))
    }

    fn has_nested_records(&self) -> bool {
        self.layout().get("rowHierarchyType").string().as_deref() == Some("tree")
    }

    fn count(&self, path: &'static str) -> usize {
        self.0.get(path).index().unwrap_or(0)
    }

    fn layout(&self) -> Js {
        self.0.get("internalProps.layoutMap")
    }

    fn source(&self) -> Js {
        self.0.get("internalProps.dataSource")
    }
}

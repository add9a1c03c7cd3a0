//! One record's cell: whether the user could edit it, and a write with the events of a user's edit.
//!
//! A write goes to a row node and not to a position, so no sort, filter or page can misdirect it. AG Grid gives the
//! app its events in a later task.

use std::cell::{Cell, RefCell};

use bridge_engine::grid::{Batch, DataCell, Field, GridColumn, Purpose, Record, Stored, Verdict};
use bridge_page::js::Js;
use bridge_records::{Access, is_read_only, js_of, original};
use vtable_tools::{Code, Result};

use crate::editor::Editor;
use crate::{AgGrid, loops, merged};

const RENDERS_WITHIN_MS: u32 = 1000;

pub struct Rows<'a> {
    grid: &'a AgGrid,
    records: Vec<Record>,
    purpose: Purpose,
    /// The node that is being written, where a user edits a whole row at a time.
    open_row: RefCell<Option<Js>>,
    awaits_render: Cell<bool>,
}

impl<'a> Rows<'a> {
    pub fn new(grid: &'a AgGrid, records: &[Record], purpose: Purpose) -> Self {
        Self {
            grid,
            records: records.to_vec(),
            purpose,
            open_row: RefCell::default(),
            awaits_render: Cell::new(false),
        }
    }

    /// A framework may take any number of frames to bring the app's new state to the grid, with no timer or request to
    /// show that it is at work. The engine waits for timers, so one runs meanwhile.
    fn await_render(&self) -> Result<()> {
        match self.grid.is_in_framework() && !self.awaits_render.replace(true) {
            true => loops::timer_until_rows(&self.grid.beans(), RENDERS_WITHIN_MS),
            false => Ok(()),
        }
    }

    /// Ends the edit of the last row, and begins that of `next`.
    fn move_to_row(&self, next: Option<&Js>) -> Result<()> {
        let last = self.open_row.replace(next.cloned());
        if last.as_ref() == next {
            return Ok(());
        }
        let endings = last.iter().flat_map(|node| [("rowValueChanged", node), ("rowEditingStopped", node)]);
        let mut events = endings.chain(next.map(|node| ("rowEditingStarted", node)));
        events.try_for_each(|(name, node)| self.grid.send(&row_event(name, node)))
    }
}

impl Drop for Rows<'_> {
    fn drop(&mut self) {
        self.move_to_row(None).ok();
    }
}

impl Batch for Rows<'_> {
    fn cell<'a>(
        &'a self,
        index: usize,
        _: &'a Field,
        column: &'a GridColumn,
    ) -> Result<Box<dyn DataCell + 'a>> {
        let node = self.records.get(index).map(|record| self.grid.node_of(record)).transpose()?;
        let node = node.filter(|node| self.purpose == Purpose::Check || !node.get("isStandIn").is_truthy());
        let node = node.ok_or_else(|| Code::Conflict.error("The grid no longer has the record."))?;
        let own = js_of(&column.definition);
        if !self.grid.all_columns().call("includes", (&own,))?.is_truthy() {
            return Err(Code::Conflict.error("The app has replaced the grid's columns."));
        }
        Ok(Box::new(NodeCell { rows: self, node, column: own, described: column }))
    }
}

struct NodeCell<'a> {
    rows: &'a Rows<'a>,
    node: Js,
    column: Js,
    described: &'a GridColumn,
}

impl DataCell for NodeCell<'_> {
    fn check_editable(&self) -> Result<()> {
        let Self { rows: Rows { grid, .. }, node, column, described } = self;
        grid.editor_at(column, node)?;
        if crate::ask(&grid.bean("editSvc"), "isBatchEditing").is_truthy() {
            return Err(Code::Busy.error("The app is collecting a batch of the user's edits."));
        }
        if grid.edits_whole_rows() && grid.edited_cells().any(|at| grid.node_at_position(&at) == *node) {
            return Err(Code::Busy.error("The user is editing this row."));
        }
        if grid.is_on("readOnlyEdit") || column.get("colDef.valueSetter").is_truthy() {
            return Ok(());
        }
        // AG Grid would report a change here, and store nothing.
        let (holder, key) = described.accessor.holder(&node.get("data"))?;
        match is_read_only(&holder, key) {
            true => Err(Code::NotEditable.error(format!("The app has made `{key}` read-only or frozen."))),
            false => Ok(()),
        }
    }

    fn validate(&self, value: &Stored) -> Result<Verdict> {
        self.rows.grid.editor_at(&self.column, &self.node)?.validate(&original(value))
    }

    fn write(&self, value: &Stored) -> Result<()> {
        let (grid, node, new) = (self.rows.grid, &self.node, original(value));
        self.rows.move_to_row(Some(node).filter(|_| grid.edits_whole_rows()))?;
        let old = grid.value_in(&self.column, node)?;
        grid.send(&self.event("cellEditingStarted", Js::object([("value", (&old).into())]))?)?;
        let change = Js::object([
            ("oldValue", old.into()),
            ("newValue", (&new).into()),
            ("value", (&new).into()),
            ("source", "edit".into()),
        ]);
        let outcome = if grid.is_on("readOnlyEdit") { self.request(&change) } else { self.set(&new) };
        if grid.is_on("readOnlyEdit") || outcome == Ok(false) {
            self.rows.await_render()?;
        }
        change.set("valueChanged", outcome == Ok(true))?;
        grid.send(&self.event("cellEditingStopped", change)?)?;
        outcome.map(drop)
    }
}

impl NodeCell<'_> {
    fn event(&self, name: &str, details: Js) -> Result<Js> {
        let column =
            Js::object([("column", (&self.column).into()), ("colDef", self.column.get("colDef").into())]);
        merged(&merged(&row_event(name, &self.node), &column)?, &details)
    }

    /// Apps copy `event.data` to make the next record. With an id the node stays that record's, so a second request
    /// can start from what the app made of the first, as a user's would.
    fn request(&self, change: &Js) -> Result<bool> {
        let (grid, event) = (self.rows.grid, self.event("cellEditRequest", change.clone())?);
        let can_follow = grid.is_on("getRowId") && !grid.is_infinite();
        grid.send(&if can_follow { loops::following_node(&event)? } else { event }).map(|()| true)
    }

    /// `committing` is how AG Grid keeps its own write from going to an editor that is open.
    fn set(&self, value: &Js) -> Result<bool> {
        let set = || self.node.call("setDataValue", (&self.column, value, "edit"));
        Ok(self.rows.grid.bean("editSvc").with_property("committing", true, set)??.is_truthy())
    }
}

fn row_event(name: &str, node: &Js) -> Js {
    Js::object([
        ("type", name.into()),
        ("node", node.into()),
        ("data", node.get("data").into()),
        ("rowIndex", node.get("rowIndex").into()),
        ("rowPinned", node.get("rowPinned").into()),
        ("event", Js::NULL.into()),
    ])
}

impl AgGrid {
    fn send(&self, event: &Js) -> Result<()> {
        self.bean("eventSvc").call("dispatchEvent", (event,)).map(drop)
    }

    pub fn value_in(&self, column: &Js, node: &Js) -> Result<Js> {
        Ok(loops::values(&self.beans(), column, &Js::from_iter([node]), false)?.item(0))
    }

    /// The editor that the user would get. It refuses where they would get none.
    pub fn editor_at(&self, column: &Js, node: &Js) -> Result<Editor<'_>> {
        let refuse = |why: &str| Err(Code::NotEditable.error(why));
        let rule = column.get("colDef.editable");
        let is_full_width = || {
            let test = self.bean("gos").call("getCallback", ("isFullWidthRow",))?.present();
            test.map_or(Ok(Js::UNDEFINED), |test| {
                test.apply(&Js::UNDEFINED, (Js::object([("rowNode", node.into())]),))
            })
        };
        if !rule.is_truthy() {
            refuse("The column is not editable.")
        } else if !self.can_edit() {
            refuse("The app has registered none of AG Grid's editor modules.")
        } else if self.col_of(column).is_none() {
            refuse("The column is hidden, so the user could not edit it either.")
        } else if !column.call("isColumnFunc", (node, rule))?.is_truthy() || is_full_width()?.is_truthy() {
            refuse("The app does not let this record's cell be edited.")
        } else {
            let editor = Editor::of(self, column, node)?;
            editor.check_registered().map(|()| editor)
        }
    }
}

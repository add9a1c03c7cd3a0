//! The second step of an adapter: what may be edited, the app's validators, and writing.
//!
//! A write only hands a value to the app, which may keep it, alter it or refuse it, at once or later. So nothing here
//! reports an outcome: the engine finds each record again afterwards, and reads it back through [`super::GridRead`].

use std::pin::Pin;

use vtable_tools::{Code, Result};

use super::baseline::PlainBaseline;
use super::{Baseline, Field, GridColumn, GridRead, Record, Records, Stored};
use crate::value::Value;

/// What a column allows, for describing it. Each edit asks again, cell by cell.
#[derive(Default)]
pub struct Editability {
    pub editable: bool,
    /// The app decides for each record.
    pub per_record: bool,
    pub options: Option<Vec<Value>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The batch must have a cell for every record, even for one that is filtered out or not added yet.
    Check,
    /// It must have one for the first. The engine asks for another batch from the first cell that it lacks.
    Write,
}

/// What to do when one of the app's listeners throws.
#[derive(Clone, Copy, PartialEq)]
pub enum OnError {
    Stop,
    /// For a rollback, which must get as far as it can.
    Continue,
}

impl OnError {
    pub fn handle(self, outcome: Result<()>) -> Result<()> {
        if self == Self::Stop { outcome } else { Ok(()) }
    }
}

pub trait GridWrite: GridRead {
    fn editability(&self, column: &GridColumn) -> Editability;

    /// Whether the app takes a new value for a column that it computes.
    fn can_set_computed(&self, _column: &GridColumn) -> bool {
        false
    }

    /// `value` in the type of `example`, if that is one that a [`Value`] does not show, such as a BigInt.
    fn to_stored_like(&self, _value: &Value, _example: &Stored) -> Option<Result<Stored>> {
        None
    }

    /// Whether its editor may have limits that [`DataCell::validate`] can't know of. An edit's reply then says so.
    fn has_opaque_editor(&self, _column: &GridColumn) -> bool {
        false
    }

    /// The cells of `records`, wherever those are. The engine never holds a batch across an await.
    fn batch(&self, records: &[Record], purpose: Purpose) -> Result<Box<dyn Batch + '_>>;

    /// The indexes of `records`, in the order in which they should be written.
    fn write_order(&self, records: &[Record]) -> Result<Vec<usize>> {
        Ok((0..records.len()).collect())
    }

    /// Whether a write to these fields moves records to other cells.
    fn is_rearranged_by(&self, _fields: &[&Field]) -> bool {
        false
    }

    /// Called once an edit's cells are written, to bring totals and groups up to date.
    fn finish_writing(&self, _fields: &[&Field]) -> Result<()> {
        Ok(())
    }

    /// A record that was written since this was last asked, and that a listener can't have found by the address that it
    /// was given.
    fn take_unfound(&self) -> Option<Record> {
        None
    }

    /// Turns a toggle back on in records whose tick the grid has lost. The app, which never knew, is told nothing.
    fn restore_ticks(&self, _records: &[Record], _column: &GridColumn) -> Result<()> {
        Ok(())
    }

    /// Shows the user which cells were just changed.
    fn flash(&self, _cells: &[(&Record, &GridColumn)]) -> Result<()> {
        Ok(())
    }

    /// Notes what `fields` hold in `records` and then in `added`. The provided way is right, but slow on large tables.
    fn baseline(&self, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Box<dyn Baseline>> {
        Ok(Box::new(PlainBaseline::new(self, records, added, fields)?))
    }

    /// Refuses, with the reason, where records can't be added or removed soundly.
    fn structure(&self) -> Result<&dyn GridStructure> {
        Err(Code::Unsupported
            .error(format!("Records can't be added to or removed from a grid of {}.", self.library())))
    }
}

pub trait Batch {
    /// The cell of the batch's `index`th record in one of the field's columns. A listener may have moved the record
    /// since the batch was made, so this must fail unless the grid confirms the address now.
    fn cell<'a>(
        &'a self,
        index: usize,
        field: &'a Field,
        column: &'a GridColumn,
    ) -> Result<Box<dyn DataCell + 'a>>;
}

/// A cell that the grid has just confirmed to show one record's field. Nothing else can be written to.
pub trait DataCell {
    /// Refuses, with `not_editable`, a cell that the user could not edit.
    fn check_editable(&self) -> Result<()>;

    /// False if [`Self::validate`] runs none of the app's code, and so can't look at other cells.
    fn has_validator(&self) -> bool {
        true
    }

    /// What the cell's editor says of `value`. It changes nothing, and sends the app no event.
    fn validate(&self, value: &Stored) -> Result<Verdict>;

    /// Hands `value` to the app, with the events that a user's edit would send.
    fn write(&self, value: &Stored) -> Result<()>;
}

pub enum Verdict {
    Accepted,
    Refused,
    /// The editor offers only these.
    NotAmong(Vec<Value>),
    /// An async validator, which will say whether it accepts.
    Pending(Pin<Box<dyn Future<Output = Result<bool>>>>),
}

/// Adding and removing records. Either may fail half way, so each reports its items, by index, as they are done.
pub trait GridStructure {
    /// Whether the app will be told of such a change. It refuses one that can't be made in these records.
    fn is_heard(&self, _records: &Records, _change: Restructuring) -> Result<bool> {
        Ok(true)
    }

    /// A record that is not in the grid yet.
    fn new_record(&self, values: &[(&Field, Stored)]) -> Result<Record>;

    fn insert(
        &self,
        records: &Records,
        insertions: &[Insertion],
        on_error: OnError,
        done: &mut dyn FnMut(usize, Inserted),
    ) -> Result<()>;

    /// `removals` are in the order of their rows, and none lies under another.
    fn remove(
        &self,
        records: &Records,
        removals: &[Removal],
        on_error: OnError,
        done: &mut dyn FnMut(usize),
    ) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Restructuring {
    Insert,
    Remove,
}

pub struct Insertion {
    pub record: Record,
    /// The parent's row.
    pub parent: Option<usize>,
    /// Its place among its siblings once all are inserted. Past the last means after it.
    pub index: usize,
}

pub struct Inserted {
    /// As the app holds it, which may be a proxy of what it was given.
    pub record: Record,
    /// The parent had no list of children, and was given one.
    pub made_child_list: bool,
}

/// A record, with its descendants.
pub struct Removal {
    pub row: usize,
    /// As [`Inserted`] said. If so, the list goes when it is empty again.
    pub made_child_list: bool,
}

//! The write step.

use bridge_engine::grid::{
    Baseline, Batch, DataCell, Editability, Field, GridColumn, GridWrite, Place, Purpose, Record, Records,
    Stored, Verdict,
};
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_records::{js_of, loops, original, stored, to_big_int, value_of};
use vtable_tools::{Code, Result, clip};

use crate::baseline::FollowingBaseline;
use crate::columns::{self, Column};
use crate::{AdaptedGrid, Adapter};

const MESSAGE_CHARS: usize = 200;

impl Column {
    pub fn editability(&self) -> Editability {
        let (editable, options) = (self.object.get("editable"), self.object.get("options").present());
        Editability {
            editable: editable.is_truthy() && self.field.is_some() && self.described.place != Place::Hidden,
            per_record: editable.is_function(),
            options: options.map(|options| options.items().map(|option| value_of(&option)).collect()),
        }
    }
}

impl AdaptedGrid {
    pub fn is_editable(&self, column: &Column, record: &Js) -> Result<bool> {
        let Editability { editable, per_record, .. } = column.editability();
        if !editable || !per_record {
            return Ok(editable);
        }
        let answer = self.ask_column(column, "editable", (record,))?;
        answer.raw().as_bool().ok_or_else(|| self.adapter.fault("editable", "return true or false"))
    }
}

impl GridWrite for AdaptedGrid {
    fn editability(&self, column: &GridColumn) -> Editability {
        columns::find(&self.lines(), column).map(Column::editability).unwrap_or_default()
    }

    fn to_stored_like(&self, value: &Value, example: &Stored) -> Option<Result<Stored>> {
        original(example).raw().is_bigint().then(|| to_big_int(value).map(stored))
    }

    fn batch(&self, records: &[Record], purpose: Purpose) -> Result<Box<dyn Batch + '_>> {
        // In copies, a write that went astray could not be seen.
        if !loops::differences(&self.list("records")?, &self.list("records")?)?.is_empty() {
            return Err(self.adapter.fault("records", "return the same objects until the app changes them"));
        }
        let records = records.iter().map(|record| js_of(&record.0)).collect();
        Ok(Box::new(Cells { grid: self, columns: self.declared_columns()?, records, purpose }))
    }

    fn baseline(&self, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Box<dyn Baseline>> {
        Ok(Box::new(FollowingBaseline::new(self, records, added, fields)?))
    }
}

struct Cells<'a> {
    grid: &'a AdaptedGrid,
    columns: Vec<Column>,
    records: Vec<Js>,
    purpose: Purpose,
}

impl Batch for Cells<'_> {
    fn cell<'a>(
        &'a self,
        index: usize,
        _: &'a Field,
        column: &'a GridColumn,
    ) -> Result<Box<dyn DataCell + 'a>> {
        let gone = || Code::Conflict.error("The app has replaced the record meanwhile.");
        let record = self.records.get(index).ok_or_else(gone)?;
        if self.purpose == Purpose::Write
            && !self.grid.ask("records", ())?.call("includes", (record,))?.is_truthy()
        {
            return Err(gone());
        }
        Ok(Box::new(RecordCell { grid: self.grid, column: columns::find(&self.columns, column)?, record }))
    }
}

struct RecordCell<'a> {
    grid: &'a AdaptedGrid,
    column: &'a Column,
    record: &'a Js,
}

impl DataCell for RecordCell<'_> {
    fn check_editable(&self) -> Result<()> {
        let is_editable = self.grid.is_editable(self.column, self.record)?;
        is_editable
            .then_some(())
            .ok_or_else(|| Code::NotEditable.error("The app does not let its user edit it."))
    }

    fn validate(&self, value: &Stored) -> Result<Verdict> {
        let lacks = |options: &Vec<Value>| options.iter().all(|own| own.to_text() != value.value.to_text());
        if let Some(options) = self.column.editability().options.filter(lacks) {
            return Ok(Verdict::NotAmong(options));
        }
        if !self.column.object.get("validate").is_function() {
            return Ok(Verdict::Accepted);
        }
        let answer = self.grid.ask_column(self.column, "validate", (self.record, original(value)))?;
        let adapter = self.grid.adapter.clone();
        if !answer.is_promise() {
            return Ok(if accepts(&adapter, &answer)? { Verdict::Accepted } else { Verdict::Refused });
        }
        Ok(Verdict::Pending(Box::pin(async move {
            accepts(&adapter, &answer.settled().await.map_err(|error| adapter.failure("validate", &error))?)
        })))
    }

    fn write(&self, value: &Stored) -> Result<()> {
        self.grid.ask("write", (self.record, &self.column.object, original(value))).map(drop)
    }
}

/// A refusal that has a reason is an error.
fn accepts(adapter: &Adapter, answer: &Js) -> Result<bool> {
    match answer.string() {
        // The reason may quote a masked value.
        Some(_) if bridge_page::mask::of_page().is_set() => Ok(false),
        Some(reason) => Err(Code::InvalidValue.error(format!(
            "The app's validator refuses it: {}.",
            clip(reason.trim_end_matches('.'), MESSAGE_CHARS)
        ))),
        None => {
            answer.raw().as_bool().ok_or_else(|| adapter.fault("validate", "return true, false or a reason"))
        }
    }
}

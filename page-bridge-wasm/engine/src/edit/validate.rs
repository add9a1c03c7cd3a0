//! Asks the app's editors whether a user could put each value in its cell.

use std::pin::Pin;

use vtable_tools::{Code, Error, Result};

use super::change::CellChange;
use super::plan::about;
use crate::grid::{Batch, DataCell, Field, Purpose, Record, Stored, Verdict};
use crate::table::Table;
use crate::value::Value;

const LISTED_OPTIONS: usize = 20;

/// The answers of async validators, still to come.
#[derive(Default)]
pub struct Pending(Vec<Answer>);

type Answer = Pin<Box<dyn Future<Output = Result<()>>>>;

impl Pending {
    pub fn must_wait(&self) -> bool {
        !self.0.is_empty()
    }

    pub async fn finish(self) -> Result<()> {
        for answer in self.0 {
            answer.await?;
        }
        Ok(())
    }

    /// `record` names the cell's record, should the answer be a refusal that comes later.
    fn ask(
        &mut self,
        cell: &dyn DataCell,
        field: &Field,
        value: &Stored,
        record: impl Fn() -> String,
    ) -> Result<()> {
        match cell.validate(value)? {
            Verdict::Accepted => Ok(()),
            Verdict::Refused => Err(refused(&value.value)),
            Verdict::NotAmong(options) => {
                let options: Vec<_> = options.iter().take(LISTED_OPTIONS).map(Value::to_string).collect();
                let (value, options) = (&value.value, options.join(", "));
                Err(Code::InvalidValue
                    .error(format!("{value} is not among the editor's options: {options}.")))
            }
            Verdict::Pending(accepts) => {
                let (value, field, record) = (value.value.clone(), field.name.clone(), record());
                self.0.push(Box::pin(async move {
                    let verdict = accepts
                        .await
                        .and_then(|accepts| accepts.then_some(()).ok_or_else(|| refused(&value)));
                    verdict.map_err(|error| about(error, &field, &record))
                }));
                Ok(())
            }
        }
    }
}

fn refused(value: &Value) -> Error {
    Code::InvalidValue.error(format!("The app's validator refuses {value}."))
}

/// `records` goes with `cells`.
pub fn check_cells(
    table: &Table,
    cells: &[CellChange],
    records: &[Record],
    mut validators: Option<&mut Pending>,
) -> Result<()> {
    let batch = table.writer()?.batch(records, Purpose::Check)?;
    for (index, change) in cells.iter().enumerate().filter(|(_, change)| !change.is_implied) {
        let (field, record) = (table.field(&change.field)?, || change.target.describe(table));
        let checked = editable_cell(&*batch, index, field).and_then(|cell| {
            validators
                .as_deref_mut()
                .map_or(Ok(()), |pending| pending.ask(&*cell, field, &change.after, record))
        });
        checked.map_err(|error| about(error, &change.field, &record()))?;
        table.keep_alive();
    }
    Ok(())
}

pub fn check_new_records(
    table: &Table,
    records: &[Record],
    mut validators: Option<&mut Pending>,
) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    let batch = table.writer()?.batch(records, Purpose::Check)?;
    for (index, record) in records.iter().enumerate() {
        for field in table.fields.iter().filter(|field| field.is_in_grid() && field.is_data()) {
            let (value, described) = (table.value(record, field)?, || table.describe(record, None));
            let checked = editable_cell(&*batch, index, field).and_then(|cell| {
                validators
                    .as_deref_mut()
                    .map_or(Ok(()), |pending| pending.ask(&*cell, field, &value, described))
            });
            match checked {
                // A new record needs its id and the like, although nobody may change them afterwards.
                Err(error) if error.code != Code::NotEditable => {
                    return Err(about(error, &field.name, &described()));
                }
                _ => table.keep_alive(),
            }
        }
    }
    Ok(())
}

/// Refuses a cell that the user could not edit.
pub fn check_editable(table: &Table, row: usize, field: &Field) -> Result<()> {
    let record = table.records.get(row);
    let batch = table.writer()?.batch(std::slice::from_ref(&record), Purpose::Check)?;
    let cell = editable_cell(&*batch, 0, field).map(drop);
    cell.map_err(|error| about(error, &field.name, &table.describe(&record, Some(row))))
}

/// The cell in the first of a field's columns in which the user could edit the batch's `index`th record.
pub fn editable_cell<'a>(
    batch: &'a dyn Batch,
    index: usize,
    field: &'a Field,
) -> Result<Box<dyn DataCell + 'a>> {
    let mut first_refusal = None;
    for column in &field.columns {
        match batch.cell(index, field, column).and_then(|cell| cell.check_editable().map(|()| cell)) {
            Ok(cell) => return Ok(cell),
            Err(refusal) => drop(first_refusal.get_or_insert(refusal)),
        }
    }
    Err(first_refusal.unwrap_or_else(|| Code::NotEditable.error("The grid no longer has a column for it.")))
}

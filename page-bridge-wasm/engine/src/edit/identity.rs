//! Finds a record again after its position has changed, or after the app has replaced it with a copy.

use std::collections::HashMap;

use vtable_tools::{Code, Error, Result};

use crate::grid::{Field, Record};
use crate::table::Table;
use crate::value::Value;

/// A record, and where it was last seen.
#[derive(Clone)]
pub struct RecordRef {
    pub record: Record,
    pub row: usize,
    /// How many rows the table had then.
    pub rows: usize,
    /// For showing it to the caller.
    pub label: Value,
}

impl RecordRef {
    pub fn new(table: &Table, row: usize) -> Self {
        let record = table.records.get(row);
        Self { label: table.label(&record), record, row, rows: table.records.rows() }
    }

    /// Moves to the object that stands for the record now, if it was found.
    pub fn follow(&mut self, table: &Table, row: Option<usize>) {
        if let Some(row) = row {
            (self.record, self.row, self.rows) = (table.records.get(row), row, table.records.rows());
        }
    }

    pub fn describe(&self, table: &Table) -> String {
        table.describe(&self.record, Some(self.row))
    }
}

/// The row of each record now. One that the grid no longer has is found only where no other could be meant: a record
/// alone has the same id, and most of its other fields agree; or an exact copy is in the same place.
pub fn find<'a>(
    table: &Table,
    wanted: impl Iterator<Item = &'a RecordRef> + Clone,
) -> Result<Vec<Option<usize>>> {
    let mut rows =
        table.records.rows_of(&wanted.clone().map(|old| (&old.record, old.row)).collect::<Vec<_>>())?;
    if rows.iter().all(Option::is_some) {
        return Ok(rows);
    }
    let id = table.id_field();
    let key = id.or(table.label_field());
    let by_key = key.map(|key| rows_by_value(table, key)).transpose()?.unwrap_or_default();
    for (row, old) in rows.iter_mut().zip(wanted).filter(|(row, _)| row.is_none()) {
        // A first column need not be an id, so it is trusted only while no record has come or gone.
        let is_same_size = old.rows == table.records.rows();
        let value = key.map(|key| table.value(&old.record, key)).transpose()?.unwrap_or_default().value;
        let keyed = by_key.get(&value.to_text()).copied().flatten().filter(|_| id.is_some() || is_same_size);
        let agreement = |row: usize| agreement(table, &old.record, &table.records.get(row));
        let has_same_key =
            |row| key.is_some_and(|key| agree_in(table, key, &old.record, &table.records.get(row)));
        *row = keyed
            .filter(|&row| has_same_key(row) && agreement(row) > 0.5)
            .or_else(|| (is_same_size && agreement(old.row) == 1.0).then_some(old.row));
    }
    Ok(rows)
}

/// The same for records that must all still be there.
pub fn locate<'a>(table: &Table, wanted: impl Iterator<Item = &'a RecordRef> + Clone) -> Result<Vec<usize>> {
    let gone = |old: &RecordRef| conflict(format!("The table no longer has {}.", old.describe(table)));
    find(table, wanted.clone())?
        .into_iter()
        .zip(wanted)
        .map(|(row, old)| row.ok_or_else(|| gone(old)))
        .collect()
}

/// The objects that stand for those records now.
pub fn current<'a>(
    table: &Table,
    wanted: impl Iterator<Item = &'a RecordRef> + Clone,
) -> Result<Vec<Record>> {
    Ok(locate(table, wanted)?.into_iter().map(|row| table.records.get(row)).collect())
}

pub fn conflict(what: String) -> Error {
    Code::Conflict.error(format!("{what} Nothing was changed; read it again."))
}

/// The row that has each value, or `None` where several have.
fn rows_by_value(table: &Table, field: &Field) -> Result<HashMap<String, Option<usize>>> {
    let (column, mut rows) = (table.stored(field)?, HashMap::new());
    for (row, value) in
        (0..column.len()).map(|row| (row, column.value(row))).filter(|(_, value)| *value != Value::Null)
    {
        rows.entry(value.to_text()).and_modify(|only| *only = None).or_insert(Some(row));
    }
    Ok(rows)
}

fn agree_in(table: &Table, field: &Field, one: &Record, other: &Record) -> bool {
    matches!((table.value(one, field), table.value(other, field)), (Ok(one), Ok(other)) if one.value == other.value)
}

fn stored_fields(table: &Table) -> impl Iterator<Item = &Field> {
    table.fields.iter().filter(|field| !field.accessor.is_computed())
}

/// The share of stored fields in which two records agree.
fn agreement(table: &Table, one: &Record, other: &Record) -> f64 {
    let agreeing = stored_fields(table).filter(|field| agree_in(table, field, one, other)).count();
    agreeing as f64 / stored_fields(table).count().max(1) as f64
}

/// The stored values of a record by field, to notice later that it has changed.
pub type Contents = Vec<(String, Value)>;

pub fn contents(table: &Table, record: &Record) -> Result<Contents> {
    let values =
        stored_fields(table).map(|field| Ok((field.name.clone(), table.value(record, field)?.value)));
    values.filter(|entry| !matches!(entry, Ok((_, Value::Null)))).collect()
}

/// Those of a record and each of its descendants.
pub fn subtree_contents(table: &Table, row: usize) -> Result<Vec<Contents>> {
    table.records.subtree(row).map(|row| contents(table, &table.records.get(row))).collect()
}

/// In whatever order the fields stand.
pub fn are_same(one: &Contents, other: &Contents) -> bool {
    one.len() == other.len() && one.iter().all(|entry| other.contains(entry))
}

//! Keeps hold of a record while its position changes, and across an app that replaces records with copies.

use std::collections::HashMap;

use bridge_engine::value::Value;
use bridge_page::js::Js;
use vtable_tools::Result;

use crate::adapter::{Accessor, value_of};
use crate::table::{Field, Table};

#[derive(Clone)]
pub struct Pin {
    pub record: Js,
    /// Where it was last seen, and among how many rows.
    pub row: usize,
    pub rows: usize,
    /// For showing it to the caller.
    pub label: Value,
}

impl Pin {
    pub fn new(table: &Table, row: usize) -> Self {
        let record = table.records.get(row);
        Self { label: table.label(&record), record, row, rows: table.records.len() }
    }

    /// Moves to the object that stands for the record now, if it was found.
    pub fn follow(&mut self, table: &Table, row: Option<usize>) {
        if let Some(row) = row {
            (self.record, self.row, self.rows) = (table.records.get(row), row, table.records.len());
        }
    }

    pub fn describe(&self, table: &Table) -> String {
        table.describe(&self.record, Some(self.row))
    }
}

/// The row of each pinned record now. A record whose object is gone is found only where no other could be meant:
/// it alone has the same id, and most of its other fields agree; or it is an exact copy in the same place.
pub fn find<'a>(table: &Table, pins: impl Iterator<Item = &'a Pin> + Clone) -> Result<Vec<Option<usize>>> {
    let mut rows =
        table.records.rows_of(&pins.clone().map(|pin| (&pin.record, pin.row)).collect::<Vec<_>>())?;
    if rows.iter().all(Option::is_some) {
        return Ok(rows);
    }
    let id = table.id_field();
    let key = id.or(table.label_field());
    let by_key = key.map(|key| rows_by_value(table, key)).transpose()?.unwrap_or_default();
    for (row, pin) in rows.iter_mut().zip(pins).filter(|(row, _)| row.is_none()) {
        // A first column need not be an id, so it is trusted only while no record has come or gone.
        let is_same_size = pin.rows == table.records.len();
        let value = key.map(|key| key.accessor.get(&pin.record)).transpose()?.unwrap_or_default();
        let keyed = by_key
            .get(&value_of(&value).to_text())
            .copied()
            .flatten()
            .filter(|_| id.is_some() || is_same_size);
        let agreement = |row: usize| agreement(table, &pin.record, &table.records.get(row));
        *row = keyed
            .filter(|&row| {
                key.is_some_and(|key| same(&key.accessor, &pin.record, &table.records.get(row)))
                    && agreement(row) > 0.5
            })
            .or_else(|| (is_same_size && agreement(pin.row) == 1.0).then_some(pin.row));
    }
    Ok(rows)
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

fn same(accessor: &Accessor, one: &Js, other: &Js) -> bool {
    matches!((accessor.get(one), accessor.get(other)), (Ok(one), Ok(other)) if value_of(&one) == value_of(&other))
}

/// The share of stored fields in which two records agree.
fn agreement(table: &Table, one: &Js, other: &Js) -> f64 {
    let stored: Vec<_> = table.fields.iter().filter(|field| field.accessor.name().is_some()).collect();
    stored.iter().filter(|field| same(&field.accessor, one, other)).count() as f64
        / stored.len().max(1) as f64
}

/// The stored values of a record by field, to notice later that it has changed.
pub type Contents = Vec<(String, Value)>;

pub fn contents(table: &Table, record: &Js) -> Result<Contents> {
    let stored = table.fields.iter().filter(|field| field.accessor.name().is_some());
    let values = stored.map(|field| Ok((field.name.clone(), value_of(&field.accessor.get(record)?))));
    values.filter(|entry| !matches!(entry, Ok((_, Value::Null)))).collect()
}

/// In whatever order the fields stand.
pub fn are_same(one: &Contents, other: &Contents) -> bool {
    one.len() == other.len() && one.iter().all(|entry| other.contains(entry))
}

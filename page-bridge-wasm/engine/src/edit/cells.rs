//! Writes changed cells one by one, and reads them back. A listener may sort, filter or replace the records after any
//! write, so each address is confirmed just before its own, and all are looked up again when one has moved.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use vtable_tools::{Code, Result};

use super::change::{CellChange, TableChange};
use super::identity;
use super::validate::editable_cell;
use crate::grid::{Batch, DataCell, Field, OnError, Purpose, Record, Stored, Subset};
use crate::table::Table;

/// Notes in `done` each cell that it has begun.
pub fn write(
    table: &Table,
    change: &TableChange,
    done: &mut Vec<CellChange>,
    on_error: OnError,
) -> Result<()> {
    let writer = table.writer()?;
    let any_order = || writer.write_order(&identity::current(table, change.cell_targets())?);
    let order = change.order.clone().map_or_else(any_order, Ok)?;
    let queue: Vec<_> = order.iter().filter_map(|&index| change.cells.get(index)).collect();

    let (mut rest, mut reopened) = (&queue[..], None);
    while !rest.is_empty() {
        let table = reopened.as_ref().unwrap_or(table);
        let written = write_batch(table, rest, done, on_error)?;
        rest = rest.get(written..).unwrap_or_default();
        reopened = if rest.is_empty() { None } else { Some(table.reopen()?) };
    }
    let mut as_asked: Vec<_> = order.into_iter().zip(done.drain(..)).collect();
    as_asked.sort_by_key(|(index, _)| *index);
    done.extend(as_asked.into_iter().map(|(_, cell)| cell));
    Ok(())
}

/// Writes as many of `cells` as one batch serves, and at least one.
fn write_batch(
    table: &Table,
    cells: &[&CellChange],
    done: &mut Vec<CellChange>,
    on_error: OnError,
) -> Result<usize> {
    let records = identity::current(table, cells.iter().map(|cell| &cell.target))?;
    let batch = table.writer()?.batch(&records, Purpose::Write)?;
    for (index, (change, record)) in cells.iter().zip(records).enumerate() {
        let field = table.field(&change.field)?;
        let cell = match cell_to_write(&*batch, index, field) {
            Ok(cell) => cell,
            Err(_) if index > 0 => return Ok(index),
            Err(error) => return Err(error),
        };
        // Some grids tell the app even of a write that changes nothing.
        let is_needed = field.toggle().is_some() || table.value(&record, field)?.value != change.after.value;
        let mut change = CellChange::clone(change);
        change.target.record = record;
        let outcome = if is_needed { cell.write(&change.after) } else { Ok(()) };
        let outcome = outcome.map_err(|error| {
            let record = change.target.describe(table);
            error.code.error(format!("Setting `{}` of {record} failed. {}", change.field, error.message))
        });
        done.push(change);
        on_error.handle(outcome)?;
        table.keep_alive();
    }
    Ok(cells.len())
}

/// An earlier write may have locked the record. The edit was checked as a whole, so it still goes through.
fn cell_to_write<'a>(batch: &'a dyn Batch, index: usize, field: &'a Field) -> Result<Box<dyn DataCell + 'a>> {
    let editable = (field.columns.len() > 1).then(|| editable_cell(batch, index, field).ok()).flatten();
    match (editable, field.columns.first()) {
        (Some(cell), _) => Ok(cell),
        (None, Some(column)) => batch.cell(index, field, column),
        (None, None) => {
            Err(Code::Conflict.error(format!("The grid no longer has a column for `{}`.", field.name)))
        }
    }
}

/// The value that each changed cell holds now. `records` goes with `cells`.
pub fn current_values(table: &Table, cells: &[CellChange], records: &[Record]) -> Result<Vec<Stored>> {
    let (mut by_field, mut values) = (BTreeMap::new(), Vec::new());
    for (index, cell) in cells.iter().enumerate() {
        let of_field = match by_field.entry(&cell.field) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                unknown.insert(table.grid.values(Subset::These(records), table.field(&cell.field)?)?)
            }
        };
        values.push(of_field.get(index));
    }
    Ok(values)
}

/// The same after the write. A tick can't be read once the edit has moved its record out of the filter, and is taken
/// as written.
pub fn read_back(table: &Table, cells: &[CellChange], records: &[Record]) -> Result<Vec<Stored>> {
    let is_toggle = |cell: &CellChange| table.field(&cell.field).is_ok_and(|field| field.toggle().is_some());
    let mut values = current_values(table, cells, records)?;
    if cells.iter().any(is_toggle) {
        for ((cell, value), shown) in
            cells.iter().zip(&mut values).zip(table.grid.shown(Subset::These(records))?)
        {
            if !shown && is_toggle(cell) {
                *value = cell.after.clone();
            }
        }
    }
    Ok(values)
}

pub fn flash(table: &Table, cells: &[CellChange]) -> Result<()> {
    let shown = cells.iter().flat_map(|cell| {
        let columns = table.field(&cell.field).into_iter().flat_map(|field| &field.columns);
        columns.map(move |column| (&cell.target.record, column))
    });
    table.writer()?.flash(&shown.collect::<Vec<_>>())
}

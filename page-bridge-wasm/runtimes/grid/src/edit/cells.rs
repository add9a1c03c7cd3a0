//! Writes changed cells one by one. A listener may sort, filter or replace the records after any of them, so
//! each address is confirmed just before its write, and all are looked up again when one has moved.

use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::apply::OnError;
use super::change::CellChange;
use super::check::{editable_cell, locate};
use crate::adapter::{DataCell, Reach, value_of};
use crate::table::{Field, Table};

pub fn write(
    table: &Table,
    cells: &[CellChange],
    done: &mut Vec<CellChange>,
    on_error: OnError,
) -> Result<()> {
    // Records on the user's page go first, in the grid as it stands, for apps that work a record out from their
    // own page number.
    let on_page = table.grid.on_page(&records_of(table, &cells.iter().collect::<Vec<_>>())?)?;
    let mut order: Vec<_> = (0..cells.len()).collect();
    order.sort_by_cached_key(|&index| !on_page.has(index));
    let queue: Vec<_> = order.iter().filter_map(|&index| cells.get(index)).collect();

    let (mut rest, mut reopened) = (&queue[..], None);
    while !rest.is_empty() {
        let table = reopened.as_ref().unwrap_or(table);
        let written = write_run(table, rest, done, on_error)?;
        rest = rest.get(written..).unwrap_or_default();
        reopened = if rest.is_empty() { None } else { Some(table.reopen()?) };
    }
    let mut as_asked: Vec<_> = order.into_iter().zip(done.drain(..)).collect();
    as_asked.sort_by_key(|(index, _)| *index);
    done.extend(as_asked.into_iter().map(|(_, cell)| cell));
    let changed = table.fields.iter().filter(|field| cells.iter().any(|cell| cell.field == field.name));
    changed.filter_map(Field::toggle).try_for_each(|column| table.grid.sum_up_ticks(column))
}

fn records_of(table: &Table, cells: &[&CellChange]) -> Result<Js> {
    Ok(locate(table, cells.iter().map(|cell| &cell.pin))?
        .into_iter()
        .map(|row| table.records.get(row))
        .collect())
}

/// Writes as many of `cells` as one look-up serves, and at least one.
fn write_run(
    table: &Table,
    cells: &[&CellChange],
    done: &mut Vec<CellChange>,
    on_error: OnError,
) -> Result<usize> {
    let records = records_of(table, cells)?;
    let reach = table.grid.on_page(&records)?;
    let reach = if reach.has(0) { reach } else { table.grid.reveal(&records)? };
    for (index, (change, record)) in cells.iter().zip(records.items()).enumerate() {
        let field = table.field(&change.field)?;
        let cell = match cell_to_write(&reach, index, field) {
            Ok(cell) => cell,
            Err(_) if index > 0 => return Ok(index),
            Err(error) => return Err(error),
        };
        if field.columns.len() > 1 {
            // VTable redraws only the cell that it was given.
            reach.repaint_afterwards();
        }
        let mut change = CellChange::clone(change);
        change.pin.record = record;
        // Old versions tell the app even of a write that changes nothing.
        let is_needed = field.toggle().is_some()
            || value_of(&field.accessor.get(&change.pin.record)?) != value_of(&change.after);
        let outcome = if is_needed { cell.write(&change.after) } else { Ok(()) };
        let outcome = outcome.map_err(|error| {
            error.code.error(format!(
                "Setting `{}` of {} failed. {}",
                change.field,
                change.pin.describe(table),
                error.message
            ))
        });
        done.push(change);
        on_error.handle(outcome)?;
        keep_alive();
    }
    Ok(cells.len())
}

/// An earlier write may have locked the record. The edit was checked as a whole, so it still goes through.
fn cell_to_write<'a>(reach: &'a Reach<'a>, index: usize, field: &'a Field) -> Result<DataCell<'a>> {
    let editable = (field.columns.len() > 1).then(|| editable_cell(reach, index, field).ok()).flatten();
    match (editable, field.columns.first()) {
        (Some((cell, _)), _) => Ok(cell),
        (None, Some(column)) => reach.cell(index, column),
        (None, None) => {
            Err(Code::Conflict.error(format!("The grid no longer has a column for `{}`.", field.name)))
        }
    }
}

pub fn flash(table: &Table, cells: &[CellChange]) -> Result<()> {
    let shown = cells.iter().flat_map(|cell| {
        table
            .field(&cell.field)
            .into_iter()
            .flat_map(|field| &field.columns)
            .map(move |column| (&cell.pin.record, column))
    });
    let (records, columns): (Vec<_>, Vec<_>) = shown.unzip();
    table.grid.flash(&records.into_iter().collect(), &columns)
}

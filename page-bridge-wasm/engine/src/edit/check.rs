//! Decides whether a change may be made now, without touching the page or sending the app an event.

use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use super::cells::current_values;
use super::change::{CellChange, RecordChange, TableChange, Transaction};
use super::identity::{self, Contents, RecordRef, are_same, conflict, locate, subtree_contents};
use super::structure;
use super::validate::{Pending, check_values};
use crate::grid::{Field, Record, Stored, Subset};
use crate::sql::Staged;
use crate::table::{Identity, SqlColumn, Table, Tables};
use crate::value::Value;

/// The matched records as they were, because the user is free to work while an edit waits.
#[derive(Default)]
pub struct Matched(Vec<(Rc<Table>, Vec<Remembered>)>);

type Remembered = (RecordRef, Contents);

impl Matched {
    /// Of a record that is updated, only the fields that the SQL used count: a live feed may change the others.
    pub fn remember(&mut self, table: &Rc<Table>, staged: &Staged, identity: &Rc<Identity>) -> Result<()> {
        let (used, writer) = (used_fields(table, staged), table.writer()?);
        let is_editable =
            |field: &&Field| field.columns.iter().any(|column| writer.editability(column).editable);
        let editable = table.fields.iter().filter(|field| field.is_data()).filter(is_editable);
        let of_deleted =
            if staged.deleted.is_empty() { Vec::new() } else { editable.chain(used.clone()).collect() };
        let rows = staged
            .updated
            .keys()
            .map(|row| (row, &used))
            .chain(staged.deleted.iter().map(|row| (row, &of_deleted)));
        let remembered = |(&row, fields): (&usize, &Vec<&Field>)| {
            Ok((RecordRef::new(table, row, identity), values_in(table, &table.records.get(row), fields)?))
        };
        self.0.push((table.clone(), rows.map(remembered).collect::<Result<_>>()?));
        Ok(())
    }

    pub fn check_unchanged(&self, meanwhile: &str) -> Result<()> {
        for (table, remembered) in &self.0 {
            let table = table.reopen()?;
            let records = identity::current(&table, remembered.iter().map(|(target, _)| target))?;
            for ((target, before), record) in remembered.iter().zip(records) {
                if first_difference(&table, &record, before).is_some() {
                    return Err(conflict(format!(
                        "Someone changed {} while {meanwhile}.",
                        target.describe(&table)
                    )));
                }
            }
        }
        Ok(())
    }
}

/// The stored fields that an edit's SQL has read or written. A computed value or a displayed text may depend on any.
pub fn used_fields<'a>(table: &'a Table, staged: &Staged) -> Vec<&'a Field> {
    let (columns, mut used) =
        (staged.types.keys().filter_map(|&column| table.sql_column(column)), Vec::new());
    for column in columns {
        match column {
            SqlColumn::Stored(field) if field.is_data() => used.push(field),
            SqlColumn::Stored(field) if field.toggle().is_some() => {}
            SqlColumn::Hidden(_) => {}
            _ => return table.fields.iter().filter(|field| field.is_data()).collect(),
        }
    }
    used
}

pub fn values_in(table: &Table, record: &Record, fields: &[&Field]) -> Result<Contents> {
    fields.iter().map(|field| Ok((field.name.clone(), table.value(record, field)?.value))).collect()
}

/// A sentence on the first of `expected` that the record no longer holds.
pub fn first_difference(table: &Table, record: &Record, expected: &Contents) -> Option<String> {
    expected.iter().find_map(|(name, expected)| {
        let now = table.field(name).and_then(|field| table.value(record, field)).unwrap_or_default().value;
        (now != *expected).then(|| changed(name, &table.describe(record, None), &now, expected))
    })
}

fn changed(field: &str, record: &str, now: &Value, expected: &Value) -> String {
    format!("`{field}` of {record} is now {now}, not {expected}.")
}

/// For each cell, why it is not as it was left, if it is not.
pub fn cell_conflicts(table: &Table, cells: &[CellChange]) -> Result<Vec<Option<String>>> {
    let rows = identity::find(table, cells.iter().map(|cell| &cell.target))?;
    let record = |(cell, row): (&CellChange, &Option<usize>)| {
        row.map_or(cell.target.record.clone(), |row| table.records.get(row))
    };
    let values = current_values(table, cells, &cells.iter().zip(&rows).map(record).collect::<Vec<_>>())?;
    let conflict = |((cell, row), now): ((&CellChange, Option<usize>), Stored)| match row {
        None => Some(format!("The table no longer has {}.", cell.target.describe(table))),
        Some(_) if now.value == cell.before.value => None,
        Some(_) => Some(changed(&cell.field, &cell.target.describe(table), &now.value, &cell.before.value)),
    };
    Ok(cells.iter().zip(rows).zip(values).map(conflict).collect())
}

impl Transaction {
    pub fn check(&mut self, tables: &dyn Tables, mut validators: Option<&mut Pending>) -> Result<()> {
        self.parts
            .iter_mut()
            .try_for_each(|part| check(&*tables.table(&part.table)?, part, validators.as_deref_mut()))
    }
}

/// With `validators`, the values themselves are also put to the app. Without, they were accepted earlier.
pub fn check(table: &Table, change: &mut TableChange, validators: Option<&mut Pending>) -> Result<()> {
    let records = identity::current(table, change.cell_targets())?;
    check_cells_are_as_left(table, &change.cells, &records)?;
    check_removals(table, &change.removed)?;
    check_additions(table, &change.added)?;
    structure::check_heard(table, change)?;
    check_nobody_is_typing(table, change, &records)?;
    check_values(table, change, &records, validators)
}

fn check_cells_are_as_left(table: &Table, cells: &[CellChange], records: &[Record]) -> Result<()> {
    let (values, shown) = (current_values(table, cells, records)?, table.grid.shown(Subset::These(records))?);
    for ((cell, now), shown) in cells.iter().zip(values).zip(shown) {
        let (now, expected) = (&now.value, &cell.before.value);
        if now != expected {
            return Err(conflict(changed(&cell.field, &cell.target.describe(table), now, expected)));
        }
        if !shown {
            return Err(hidden(&cell.target.describe(table)));
        }
    }
    Ok(())
}

fn hidden(record: &str) -> Error {
    Code::HiddenByFilter.error(format!(
        "The grid's filter hides {record}. Nothing was changed. Clear the filter, or keep to records with _shown = 1."
    ))
}

pub fn check_removals(table: &Table, removed: &[RecordChange]) -> Result<()> {
    if removed.is_empty() {
        return Ok(());
    }
    let (rows, writer) = (locate(table, removed.iter().map(|gone| &gone.target))?, table.writer()?);
    let is_editable = |field: &&Field| field.columns.iter().any(|column| writer.editability(column).editable);
    let editable: Vec<_> = table.fields.iter().filter(is_editable).map(|field| &field.name).collect();
    // The app may work out further fields later, as when it next renders. No user can have set those.
    let is_unchanged = |(mut now, before): (Contents, &Contents)| {
        now.retain(|(name, _)| editable.contains(&name) || before.iter().any(|(own, _)| own == name));
        are_same(&now, before)
    };
    let mut must_be_shown = Vec::new();
    for (gone, row) in removed.iter().zip(rows) {
        // Taking back one's own insert needs no sight of it.
        let Some(last) = &gone.last_state else {
            must_be_shown.extend(table.records.subtree(row));
            continue;
        };
        let now = subtree_contents(table, row)?;
        if now.len() != gone.size || !now.into_iter().zip(&last.contents).all(is_unchanged) {
            return Err(conflict(format!(
                "Someone has changed {} since it was added.",
                gone.target.describe(table)
            )));
        }
    }
    let shown = table.grid.shown(Subset::Rows(&table.records, &must_be_shown))?;
    let first_hidden = must_be_shown.iter().zip(shown).find(|(_, shown)| !shown);
    first_hidden.map_or(Ok(()), |(&row, _)| Err(hidden(&table.describe(&table.records.get(row), Some(row)))))
}

pub fn check_additions(table: &Table, added: &[RecordChange]) -> Result<()> {
    locate(table, added.iter().filter_map(|new| new.parent.as_ref()))?;
    let returning: Vec<_> =
        added.iter().filter_map(|new| Some((&new.target, new.last_state.as_ref()?))).collect();
    let rows = structure::find_again(table, returning.iter().map(|(target, _)| *target))?;
    if let Some(((target, _), _)) = returning.iter().zip(rows).find(|(_, row)| row.is_some()) {
        return Err(conflict(format!("The table has {} again.", target.describe(table))));
    }
    let source = || table.grid.source_id(&table.records);
    let is_other_data =
        returning.first().filter(|(_, last)| last.source != source()).is_some_and(|(target, _)| {
            target
                .identity
                .search(table)
                .is_same_data(None)
                .map_or(table.records.rows() > 0, |is_same| !is_same)
        });
    if is_other_data {
        return Err(conflict(format!("The app has loaded other records into {} since.", table.name)));
    }
    Ok(())
}

/// An open editor writes to its `col` and `row` when it closes, whichever record is there by then.
fn check_nobody_is_typing(table: &Table, change: &TableChange, records: &[Record]) -> Result<()> {
    let Some(layout) = table.grid.layout() else { return Ok(()) };
    let Some(at) = layout.typing_in() else { return Ok(()) };
    let (record, field) = (layout.record_at(at), table.field_on(layout.dimensions().line_of(at)));
    let is_that_cell = |(cell, changed): (&CellChange, &Record)| {
        Some(changed) == record.as_ref() && field.is_some_and(|field| field.name == cell.field)
    };
    if change.moves_records()
        || table.writer()?.is_rearranged_by(&change.changed_fields(table))
        || change.cells.iter().zip(records).any(is_that_cell)
    {
        return Err(Code::Busy.error(format!(
            "The user is typing in {} at col {}, row {}, and this would disturb it. Nothing was changed; try again when they are done.",
            table.name, at.col, at.row
        )));
    }
    Ok(())
}

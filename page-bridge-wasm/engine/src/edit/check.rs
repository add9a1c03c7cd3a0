//! Decides whether a change may be made now, without touching the page or sending the app an event.

use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use super::Tables;
use super::cells::current_values;
use super::change::{CellChange, RecordChange, TableChange, Transaction};
use super::identity::{self, Contents, RecordRef, are_same, conflict, contents, locate, subtree_contents};
use super::validate::{Pending, check_values};
use crate::grid::{Field, Record, Subset};
use crate::table::Table;

/// The matched records as they were, because the user is free to work while an edit waits.
#[derive(Default)]
pub struct Matched(Vec<(Rc<Table>, Vec<Remembered>)>);

type Remembered = (RecordRef, Contents);

impl Matched {
    pub fn remember(&mut self, table: &Rc<Table>, rows: impl Iterator<Item = usize>) -> Result<()> {
        let remembered = |row| Ok((RecordRef::new(table, row), contents(table, &table.records.get(row))?));
        self.0.push((table.clone(), rows.map(remembered).collect::<Result<_>>()?));
        Ok(())
    }

    pub fn check_unchanged(&self, meanwhile: &str) -> Result<()> {
        for (table, remembered) in &self.0 {
            let table = table.reopen()?;
            let records = identity::current(&table, remembered.iter().map(|(target, _)| target))?;
            for ((target, before), record) in remembered.iter().zip(records) {
                if !are_same(&contents(&table, &record)?, before) {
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
    check_nobody_is_typing(table, change, &records)?;
    check_values(table, change, &records, validators)
}

fn check_cells_are_as_left(table: &Table, cells: &[CellChange], records: &[Record]) -> Result<()> {
    let (values, shown) = (current_values(table, cells, records)?, table.grid.shown(Subset::These(records))?);
    for ((cell, now), shown) in cells.iter().zip(values).zip(shown) {
        let (now, expected) = (&now.value, &cell.before.value);
        if now != expected {
            let record = cell.target.describe(table);
            return Err(conflict(format!("`{}` of {record} is now {now}, not {expected}.", cell.field)));
        }
        if !shown {
            return Err(hidden(table, &cell.target));
        }
    }
    Ok(())
}

fn hidden(table: &Table, target: &RecordRef) -> Error {
    Code::HiddenByFilter.error(format!(
        "The grid's filter hides {}. Nothing was changed. Clear the filter, or keep to records with _shown = 1.",
        target.describe(table)
    ))
}

fn check_removals(table: &Table, removed: &[RecordChange]) -> Result<()> {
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
    first_hidden.map_or(Ok(()), |(&row, _)| Err(hidden(table, &RecordRef::new(table, row))))
}

fn check_additions(table: &Table, added: &[RecordChange]) -> Result<()> {
    locate(table, added.iter().filter_map(|new| new.parent.as_ref()))?;
    let returning: Vec<_> =
        added.iter().filter_map(|new| Some((&new.target, new.last_state.as_ref()?))).collect();
    // With another number of rows, only the record itself or its id can be found, and not a twin in its place.
    let targets: Vec<_> =
        returning.iter().map(|&(target, _)| RecordRef { rows: usize::MAX, ..target.clone() }).collect();
    if let Some((target, _)) =
        targets.iter().zip(identity::find(table, targets.iter())?).find(|(_, row)| row.is_some())
    {
        return Err(conflict(format!("The table has {} again.", target.describe(table))));
    }
    let source_replaced = returning.iter().filter(|(_, last)| last.source != table.records.source);
    let neighbours: Option<Vec<_>> = source_replaced.map(|(_, last)| last.neighbour.as_ref()).collect();
    let is_other_data = match neighbours {
        Some(neighbours) => identity::find(table, neighbours.into_iter())?.contains(&None),
        None => table.records.rows() > 0,
    };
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

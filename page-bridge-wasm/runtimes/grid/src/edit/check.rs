//! Decides whether a change may be made now, without touching the page or sending the app an event.

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::{Code, Error, Result};

use super::change::{CellChange, Placed, TableChange, Transaction};
use super::pin::{self, Contents, Pin, contents};
use super::plan::about;
use crate::adapter::{DataCell, Editor, Reach, Verdict, value_of};
use crate::catalog::Page;
use crate::table::{Field, Table};

const LISTED_OPTIONS: usize = 20;

/// The answers of async validators, still to come.
#[derive(Default)]
pub struct Pending {
    verdicts: Vec<(Verdict, Value, String, String)>,
}

impl Pending {
    pub fn must_wait(&self) -> bool {
        !self.verdicts.is_empty()
    }

    pub async fn finish(self) -> Result<()> {
        for (verdict, value, field, record) in self.verdicts {
            verdict
                .settled()
                .await
                .and_then(|verdict| judge(&verdict, &value))
                .map_err(|error| about(error, &field, &record))?;
        }
        Ok(())
    }
}

type Remembered = (Pin, Contents);

/// The matched records as they were, because the user is free to work while an edit waits.
#[derive(Default)]
pub struct Matched(Vec<(Rc<Table>, Vec<Remembered>)>);

impl Matched {
    pub fn remember(&mut self, table: &Rc<Table>, rows: impl Iterator<Item = usize>) -> Result<()> {
        let remembered = |row| Ok((Pin::new(table, row), contents(table, &table.records.get(row))?));
        self.0.push((table.clone(), rows.map(remembered).collect::<Result<_>>()?));
        Ok(())
    }

    pub fn check_unchanged(&self, meanwhile: &str) -> Result<()> {
        for (table, records) in &self.0 {
            let table = table.reopen()?;
            for ((pin, before), row) in
                records.iter().zip(locate(&table, records.iter().map(|(pin, _)| pin))?)
            {
                if !pin::are_same(&contents(&table, &table.records.get(row))?, before) {
                    return Err(conflict(format!(
                        "Someone changed {} while {meanwhile}.",
                        pin.describe(&table)
                    )));
                }
            }
        }
        Ok(())
    }
}

fn judge(verdict: &Verdict, value: &Value) -> Result<()> {
    if verdict.accepts() {
        Ok(())
    } else {
        Err(Code::InvalidValue.error(format!("The app's validator refuses {value}.")))
    }
}

fn conflict(what: String) -> Error {
    Code::Conflict.error(format!("{what} Nothing was changed; read it again."))
}

/// The row of each pinned record, all of which must still be there.
pub fn locate<'a>(table: &Table, pins: impl Iterator<Item = &'a Pin> + Clone) -> Result<Vec<usize>> {
    let rows = pin::find(table, pins.clone())?.into_iter().zip(pins);
    rows.map(|(row, pin)| {
        row.ok_or_else(|| conflict(format!("The table no longer has {}.", pin.describe(table))))
    })
    .collect()
}

impl Transaction {
    /// Checks a change whose values were accepted earlier.
    pub fn check(&self, page: &Page) -> Result<()> {
        self.parts.iter().try_for_each(|part| check(&*page.table(Some(&part.table))?, part, None))
    }
}

/// With `validators`, the values themselves are also put to the app.
pub fn check(table: &Table, change: &TableChange, mut validators: Option<&mut Pending>) -> Result<()> {
    let records = locate(table, change.cells.iter().map(|cell| &cell.pin))?
        .into_iter()
        .map(|row| table.records.get(row))
        .collect();
    check_cells_are_as_left(table, &change.cells, &records)?;
    check_removals(table, &change.removed)?;
    check_additions(table, &change.added)?;
    check_nobody_is_typing(table, change, &records)?;

    let mut ask =
        |reach: &Reach<'_>, index: usize, field: &Field, value: &Js, record: &dyn Fn() -> String| {
            let (cell, editor) = editable_cell(reach, index, field)?;
            let (Some(editor), Some(pending)) = (editor, validators.as_deref_mut()) else { return Ok(()) };
            // A new record's empty cell is not a choice from the list.
            if let Some(options) = cell.options_without(&editor, value)?.filter(|_| *value != Js::UNDEFINED) {
                let options: Vec<_> = options.iter().take(LISTED_OPTIONS).map(Value::to_string).collect();
                return Err(Code::InvalidValue.error(format!(
                    "{} is not among the editor's options: {}.",
                    value_of(value),
                    options.join(", ")
                )));
            }
            let verdict = cell.validate(&editor, value)?;
            if !verdict.is_pending() {
                return judge(&verdict, &value_of(value));
            }
            pending.verdicts.push((verdict, value_of(value), field.name.clone(), record()));
            Ok(())
        };

    let reach = table.grid.reveal(&records)?;
    for (index, cell) in change.cells.iter().enumerate().filter(|(_, cell)| !cell.is_implied) {
        let record = || cell.pin.describe(table);
        ask(&reach, index, table.field(&cell.field)?, &cell.after, &record)
            .map_err(|error| about(error, &cell.field, &record()))?;
        keep_alive();
    }
    drop(reach);

    let new_records: Js = change
        .added
        .iter()
        .filter(|placed| placed.trace.is_none())
        .map(|placed| &placed.pin.record)
        .collect();
    let reach = table.grid.reveal(&new_records)?;
    for (index, record) in new_records.items().enumerate() {
        for field in table
            .fields
            .iter()
            .filter(|field| field.is_in_grid() && !field.is_computed() && field.toggle().is_none())
        {
            let described = || table.describe(&record, None);
            match ask(&reach, index, field, &field.accessor.get(&record)?, &described) {
                // A new record needs its id and the like, although nobody may change them afterwards.
                Err(error) if error.code != Code::NotEditable => {
                    return Err(about(error, &field.name, &described()));
                }
                _ => keep_alive(),
            };
        }
    }
    Ok(())
}

/// Refuses a cell that the user could not edit.
pub fn check_editable(table: &Table, row: usize, field: &Field) -> Result<()> {
    let record = table.records.get(row);
    let reach = table.grid.reveal(&Js::from_iter([&record]))?;
    editable_cell(&reach, 0, field)
        .map(drop)
        .map_err(|error| about(error, &field.name, &table.describe(&record, Some(row))))
}

/// The first of a field's columns in which the user could edit this record.
pub fn editable_cell<'a>(
    reach: &'a Reach<'a>,
    index: usize,
    field: &'a Field,
) -> Result<(DataCell<'a>, Option<Editor>)> {
    let mut first_refusal = None;
    for column in &field.columns {
        match reach.cell(index, column).and_then(|cell| Ok((cell.editor()?, cell))) {
            Ok((editor, cell)) => return Ok((cell, editor)),
            Err(refusal) => drop(first_refusal.get_or_insert(refusal)),
        }
    }
    Err(first_refusal.unwrap_or_else(|| Code::NotEditable.error("The grid no longer has a column for it.")))
}

/// The value that each changed cell holds now. `records` goes with `cells`.
pub fn current_values(table: &Table, cells: &[CellChange], records: &Js) -> Result<Vec<Js>> {
    let mut by_field = BTreeMap::<String, Js>::new();
    let value = |(index, cell): (usize, &CellChange)| {
        Ok(crate::cached(&mut by_field, &cell.field, &|| table.values(table.field(&cell.field)?, records))?
            .item(index))
    };
    cells.iter().enumerate().map(value).collect()
}

fn check_cells_are_as_left(table: &Table, cells: &[CellChange], records: &Js) -> Result<()> {
    for ((cell, now), shown) in
        cells.iter().zip(current_values(table, cells, records)?).zip(table.grid.shown(records)?)
    {
        let (now, expected) = (value_of(&now), value_of(&cell.before));
        if now != expected {
            return Err(conflict(format!(
                "`{}` of {} is now {now}, not {expected}.",
                cell.field,
                cell.pin.describe(table)
            )));
        }
        if !shown {
            return Err(hidden(table, &cell.pin));
        }
    }
    Ok(())
}

fn hidden(table: &Table, pin: &Pin) -> Error {
    Code::HiddenByFilter.error(format!(
        "The grid's filter hides {}. Nothing was changed. Clear the filter, or keep to records with _shown = 1.",
        pin.describe(table)
    ))
}

fn check_removals(table: &Table, removed: &[Placed]) -> Result<()> {
    let rows = locate(table, removed.iter().map(|placed| &placed.pin))?;
    let family = |row: usize| [row].into_iter().chain(table.records.descendants(row));
    let is_editable =
        |field: &&Field| field.columns.iter().any(|column| table.grid.editability(column).editable);
    let editable: Vec<_> = table
        .fields
        .iter()
        .filter(|_| !removed.is_empty())
        .filter(is_editable)
        .map(|field| field.name.as_str())
        .collect();
    for (placed, &row) in removed.iter().zip(&rows) {
        let Some(trace) = &placed.trace else { continue };
        let unchanged = family(row).zip(&trace.contents).map(|(row, before)| {
            // The app may work out further fields later, as when it next renders. No user can have set those.
            let is_users = |name: &str| editable.contains(&name) || before.iter().any(|(own, _)| own == name);
            let mut now = contents(table, &table.records.get(row))?;
            now.retain(|(name, _)| is_users(name));
            Ok(pin::are_same(&now, before))
        });
        if family(row).count() != placed.size || unchanged.collect::<Result<Vec<_>>>()?.contains(&false) {
            return Err(conflict(format!(
                "Someone has changed {} since it was added.",
                placed.pin.describe(table)
            )));
        }
    }
    // Taking back one's own insert needs no sight of it.
    let rows: Vec<_> = removed
        .iter()
        .zip(rows)
        .filter(|(placed, _)| placed.trace.is_none())
        .flat_map(|(_, row)| family(row))
        .collect();
    let shown = table.grid.shown(&rows.iter().map(|&row| table.records.get(row)).collect())?;
    rows.iter()
        .zip(shown)
        .find(|(_, shown)| !shown)
        .map_or(Ok(()), |(&row, _)| Err(hidden(table, &Pin::new(table, row))))
}

fn check_additions(table: &Table, added: &[Placed]) -> Result<()> {
    locate(table, added.iter().filter_map(|placed| placed.parent.as_ref()))?;
    let returning: Vec<_> =
        added.iter().filter_map(|placed| Some((placed, placed.trace.as_ref()?))).collect();
    // With another number of rows, only the record itself or its id can be found, and not a twin in its place.
    let pins: Vec<_> =
        returning.iter().map(|(placed, _)| Pin { rows: usize::MAX, ..placed.pin.clone() }).collect();
    if let Some((pin, _)) = pins.iter().zip(pin::find(table, pins.iter())?).find(|(_, row)| row.is_some()) {
        return Err(conflict(format!("The table has {} again.", pin.describe(table))));
    }
    let moved_house = returning.iter().filter(|(_, trace)| trace.roots != table.records.roots);
    let neighbours: Vec<_> = moved_house.map(|(_, trace)| trace.neighbour.as_ref()).collect();
    let is_other_data = match neighbours.iter().copied().collect::<Option<Vec<_>>>() {
        Some(neighbours) => pin::find(table, neighbours.into_iter())?.contains(&None),
        None => table.records.len() > 0,
    };
    if is_other_data {
        Err(conflict(format!("The app has loaded other records into {} since.", table.name)))
    } else {
        Ok(())
    }
}

/// An open editor writes to its `col` and `row` when it closes, whichever record is there by then.
fn check_nobody_is_typing(table: &Table, change: &TableChange, records: &Js) -> Result<()> {
    let Some(at) = table.grid.typing_in() else { return Ok(()) };
    let (record, field) =
        (table.grid.record_at(at), table.field_on(if table.grid.is_transposed() { at.row } else { at.col }));
    let is_that_cell = |(cell, changed): (&CellChange, Js)| {
        Some(changed) == record && field.is_some_and(|field| field.name == cell.field)
    };
    if change.moves_records()
        || super::apply::regroups(table, change)
        || change.cells.iter().zip(records.items()).any(is_that_cell)
    {
        return Err(Code::Busy.error(format!(
            "The user is typing in {} at col {}, row {}, and this would disturb it. Nothing was changed; try again when they are done.",
            table.name, at.col, at.row
        )));
    }
    Ok(())
}

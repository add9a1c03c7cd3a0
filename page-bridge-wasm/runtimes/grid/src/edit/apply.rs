//! Applies a checked change, verifies it in the app's own records, and rolls back if either fails. There is no
//! await in here, so nothing can come between but the app's own listeners.

use bridge_engine::history::{Change, Report, SAMPLE};
use bridge_page::js::Js;
use vtable_tools::{Code, Error, Result};

use super::change::{CellChange, TableChange, Transaction};
use super::check::current_values;
use super::watch::Watch;
use super::{cells, pin, structure};
use crate::adapter::value_of;
use crate::catalog::Page;
use crate::table::Table;

/// What to do when one of the app's listeners throws.
#[derive(Clone, Copy, PartialEq)]
pub enum OnError {
    Stop,
    /// For a rollback, which must get as far as it can.
    GoOn,
}

impl OnError {
    pub fn handle(self, outcome: Result<()>) -> Result<()> {
        if self == Self::Stop { outcome } else { Ok(()) }
    }
}

impl Transaction {
    /// Returns the change as it turned out, for the history.
    pub fn commit(&self, page: &Page) -> Result<(Self, Report)> {
        let tables =
            self.parts.iter().map(|part| page.table(Some(&part.table))).collect::<Result<Vec<_>>>()?;
        let (mut done, mut report) =
            (Self { tables: self.tables.clone(), parts: Vec::new() }, Report::default());
        for (index, (part, table)) in self.parts.iter().zip(&tables).enumerate() {
            let mut part_done = TableChange::none_in(&part.table);
            // Listeners on an earlier table may have changed this one.
            let outcome = match index {
                0 => commit(table, part, &mut part_done, &mut report),
                _ => table.reopen().and_then(|table| commit(&table, part, &mut part_done, &mut report)),
            };
            done.parts.push(part_done);
            if let Err(error) = outcome {
                let undone: Vec<_> = done
                    .parts
                    .iter()
                    .zip(&tables)
                    .rev()
                    .map(|(part, table)| roll_back(table, part))
                    .collect();
                return Err(explain(&error, undone.into_iter().find_map(Result::err)));
            }
        }
        (report.counts, report.changes) = (done.counts(), done.differences(0, SAMPLE));
        Ok((done, report))
    }
}

fn explain(error: &Error, rollback_failure: Option<Error>) -> Error {
    match rollback_failure {
        None => error.code.error(format!("{} The edit was rolled back.", error.message)),
        Some(failure) => Code::OutcomeUnknown.error(format!(
            "{} Rolling back failed too, so read the table before going on. {}",
            error.message, failure.message
        )),
    }
}

fn commit(table: &Table, change: &TableChange, done: &mut TableChange, report: &mut Report) -> Result<()> {
    let watch = Watch::start(table, change)?;
    let after = apply(table, change, done, OnError::Stop)?;
    verify(&after, done, report)?;
    watch.finish(&after, change, done, report)?;
    structure::trace(&after, done)?;
    cells::flash(&after, &done.cells).ok();
    Ok(())
}

/// Notes in `done` all that it has begun. Returns the table as it is afterwards.
fn apply(table: &Table, change: &TableChange, done: &mut TableChange, on_error: OnError) -> Result<Table> {
    cells::write(table, &change.cells, &mut done.cells, on_error)?;
    if regroups(table, change) {
        table.grid.refresh()?;
    }
    if !change.removed.is_empty() {
        structure::remove(&table.reopen()?, &change.removed, &mut done.removed, on_error)?;
    }
    if !change.added.is_empty() {
        structure::add(&table.reopen()?, &change.added, &mut done.added, on_error)?;
    }
    if change.moves_records() { table.reopen() } else { table.reopen_known() }
}

/// Whether the groups, or a pivot table's totals, must be worked out again.
pub fn regroups(table: &Table, change: &TableChange) -> bool {
    let groups = table.grid.group_fields();
    let is_group = |name: &str| {
        table.field(name).is_ok_and(|field| field.accessor.name().is_some_and(|name| groups.contains(&name)))
    };
    let is_pivot = table.grid.kind().is_pivot();
    (is_pivot || !groups.is_empty()) && change.cells.iter().any(|cell| is_pivot || is_group(&cell.field))
}

/// A listener that puts the old value back has refused the edit. One that stores a third has adjusted it, and
/// the history must hold what is really there.
fn verify(table: &Table, done: &mut TableChange, report: &mut Report) -> Result<()> {
    let rows = pin::find(table, done.cells.iter().map(|cell| &cell.pin))?;
    for (cell, row) in done.cells.iter_mut().zip(&rows) {
        cell.pin.follow(table, *row);
    }
    let records: Js = done.cells.iter().map(|cell| &cell.pin.record).collect();
    let values = values_after(table, &done.cells, &records)?;
    for (cell, now) in done.cells.iter_mut().zip(values) {
        if value_of(&now) == value_of(&cell.before) {
            let (value, record) = (value_of(&cell.after), cell.pin.describe(table));
            return Err(Code::InvalidValue
                .error(format!("The app did not keep {value} in `{}` of {record}.", cell.field)));
        }
        cell.after = now;
    }
    if rows.contains(&None) {
        report.notes.push(format!("The app took some of the changed records out of {} in turn.", table.name));
    }
    structure::verify(table, done, report)
}

/// A tick can't be read back once the edit has moved its record out of the filter, and is taken as written.
fn values_after(table: &Table, cells: &[CellChange], records: &Js) -> Result<Vec<Js>> {
    let is_toggle = |cell: &CellChange| table.field(&cell.field).is_ok_and(|field| field.toggle().is_some());
    let shown = if cells.iter().any(is_toggle) { table.grid.shown(records)? } else { Vec::new() };
    let values = cells.iter().zip(current_values(table, cells, records)?).enumerate();
    Ok(values
        .map(
            |(index, (cell, now))| {
                if shown.get(index) == Some(&false) && is_toggle(cell) { cell.after.clone() } else { now }
            },
        )
        .collect())
}

fn roll_back(table: &Table, done: &TableChange) -> Result<()> {
    let (table, inverse) = (table.reopen()?, done.inverse());
    let after = apply(&table, &inverse, &mut TableChange::none_in(&table.name), OnError::GoOn)?;
    let rows = super::check::locate(&after, inverse.cells.iter().map(|cell| &cell.pin))?;
    let values =
        values_after(&after, &inverse.cells, &rows.into_iter().map(|row| after.records.get(row)).collect())?;
    match inverse.cells.iter().zip(values).find(|(cell, now)| value_of(now) != value_of(&cell.after)) {
        Some((cell, now)) => Err(Code::PageError.error(format!(
            "`{}` of {} is {}.",
            cell.field,
            cell.pin.describe(&after),
            value_of(&now)
        ))),
        None => structure::verify(&after, &mut inverse.clone(), &mut Report::default()),
    }
}

//! Applies a checked change, verifies it in the app's own records, and rolls back if either fails. There is no
//! await in here, so nothing can come between but the app's own listeners.

use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use super::change::{TableChange, Transaction, records_of};
use super::displayed::{self, Side};
use super::side_effects::SideEffects;
use super::{Tables, cells, identity, structure};
use crate::grid::OnError;
use crate::history::{Change, Report, SAMPLE};
use crate::table::Table;

impl Transaction {
    /// Returns the change as it turned out, for the history.
    pub fn commit(&self, tables: &dyn Tables) -> Result<(Self, Report)> {
        let tables = self.parts.iter().map(|part| tables.table(&part.table)).collect::<Result<Vec<_>>>()?;
        let (mut done, mut report) = (Self { find: self.find.clone(), parts: Vec::new() }, Report::default());
        for (index, (part, table)) in self.parts.iter().zip(&tables).enumerate() {
            let mut part_done = TableChange::none_in(&part.table);
            // Listeners on an earlier table may have changed this one.
            let table = if index == 0 { Ok(table.clone()) } else { table.reopen().map(Rc::new) };
            let outcome = table
                .and_then(|table| Written::write(table, part, &mut part_done))
                .and_then(|written| written.verify(&mut part_done, &mut report));
            done.parts.push(part_done);
            if let Err(error) = outcome {
                let parts = done.parts.iter().zip(&tables).rev();
                let failures: Vec<_> =
                    parts.filter_map(|(part, table)| roll_back(table, part).err()).collect();
                return Err(explain(&error, failures.first()));
            }
        }
        (report.counts, report.changes) = (done.counts(), done.differences(0, SAMPLE));
        Ok((done, report))
    }
}

fn explain(error: &Error, rollback_failure: Option<&Error>) -> Error {
    match rollback_failure {
        None => error.code.error(format!("{} The edit was rolled back.", error.message)),
        Some(failure) => Code::OutcomeUnknown.error(format!(
            "{} Rolling back failed too, so read the table before going on. {}",
            error.message, failure.message
        )),
    }
}

/// A change that has been handed to the app, and whose outcome is not known yet. It holds no address, so it can be
/// verified however much later.
pub struct Written<'a> {
    table: Rc<Table>,
    change: &'a TableChange,
    side_effects: SideEffects,
}

impl<'a> Written<'a> {
    /// Notes in `done` all that it has begun.
    pub fn write(table: Rc<Table>, change: &'a TableChange, done: &mut TableChange) -> Result<Self> {
        let side_effects = SideEffects::watch(table.clone(), change)?;
        apply(&table, change, done, OnError::Stop)?;
        Ok(Self { table, change, side_effects })
    }

    /// Finds each record again, and leaves in `done` what the app has really stored.
    pub fn verify(self, done: &mut TableChange, report: &mut Report) -> Result<()> {
        let after = reopen_after(&self.table, self.change)?;
        verify_cells(&after, done, report)?;
        structure::verify(&after, done, report)?;
        self.side_effects.finish(&after, self.change, done, report)?;
        structure::note_last_states(&after, done)?;
        cells::flash(&after, &done.cells).ok();
        Ok(())
    }
}

fn apply(table: &Table, change: &TableChange, done: &mut TableChange, on_error: OnError) -> Result<()> {
    cells::write(table, change, &mut done.cells, on_error)?;
    done.order.clone_from(&change.order);
    if !change.removed.is_empty() {
        structure::remove(&table.reopen()?, &change.removed, &mut done.removed, on_error)?;
    }
    if !change.added.is_empty() {
        structure::add(&table.reopen()?, &change.added, &mut done.added, on_error)?;
    }
    Ok(())
}

fn reopen_after(table: &Table, change: &TableChange) -> Result<Table> {
    if change.moves_records() { table.reopen() } else { table.reopen_known() }
}

/// A listener that puts the old value back has refused the edit. One that stores a third has adjusted it, and
/// the history must hold what is really there.
fn verify_cells(table: &Table, done: &mut TableChange, report: &mut Report) -> Result<()> {
    let rows = identity::find(table, done.cell_targets())?;
    for (cell, row) in done.cells.iter_mut().zip(&rows) {
        cell.target.follow(table, *row);
    }
    let values = cells::read_back(table, &done.cells, &records_of(done.cell_targets()))?;
    for (cell, now) in done.cells.iter_mut().zip(values) {
        if now.value == cell.before.value {
            let (value, record) = (&cell.after.value, cell.target.describe(table));
            return Err(Code::InvalidValue
                .error(format!("The app did not keep {value} in `{}` of {record}.", cell.field)));
        }
        cell.after = now;
    }
    displayed::note(table, &mut done.cells, Side::After);
    if rows.contains(&None) {
        report.notes.push(format!("The app took some of the changed records out of {} in turn.", table.name));
    }
    Ok(())
}

fn roll_back(table: &Table, done: &TableChange) -> Result<()> {
    let (table, mut inverse) = (table.reopen()?, done.inverse());
    apply(&table, &inverse, &mut TableChange::none_in(&table.name), OnError::Continue)?;
    let after = reopen_after(&table, &inverse)?;
    let values =
        cells::read_back(&after, &inverse.cells, &identity::current(&after, inverse.cell_targets())?)?;
    if let Some((cell, now)) =
        inverse.cells.iter().zip(values).find(|(cell, now)| now.value != cell.after.value)
    {
        let record = cell.target.describe(&after);
        return Err(Code::PageError.error(format!("`{}` of {record} is {}.", cell.field, now.value)));
    }
    structure::verify(&after, &mut inverse, &mut Report::default())
}

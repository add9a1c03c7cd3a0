//! Hands a checked change to the app, and takes it back if the app throws on the way.

use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use super::change::{TableChange, records_of};
use super::side_effects::SideEffects;
use super::view_keeping::UsersView;
use super::{cells, identity, structure};
use crate::grid::OnError;
use crate::history::{Report, Row};
use crate::run::Run;
use crate::settle::{Fate, Settling};
use crate::table::Table;

/// How many of the cells that a rollback leaves changed its message names.
const NAMED: usize = 5;

/// One table's part of a change that has been handed to the app. It holds no address, so it can be verified however
/// much later.
pub struct Written {
    /// As it was before.
    pub table: Rc<Table>,
    pub asked: TableChange,
    /// All that has been begun.
    pub done: TableChange,
    /// The place of its first cell among the writes of the whole change.
    pub first_write: usize,
    /// A listener put an old value back before the write had returned.
    pub is_refused_at_once: bool,
    /// These two are looked at once, for the reply.
    pub side_effects: Option<SideEffects>,
    pub view: Option<UsersView>,
}

impl Written {
    /// Notes how things stand before anything is written.
    pub fn prepare(table: Rc<Table>, asked: TableChange, first_write: usize) -> Result<Self> {
        Ok(Self {
            side_effects: Some(SideEffects::watch(table.clone(), &asked)?),
            view: Some(UsersView::of(&table, &asked)?),
            done: TableChange { order: asked.order.clone(), ..TableChange::none_in(&asked.table) },
            is_refused_at_once: false,
            table,
            asked,
            first_write,
        })
    }

    /// Writes the cells with no await between them. A listener may read a cell's address late, so whatever moves rows
    /// waits until the app has settled.
    pub async fn write(&mut self, settling: &mut Settling, run: &Run<'_>) -> Result<()> {
        let (table, fields) = (&*self.table, self.asked.changed_fields(&self.table));
        cells::write(table, &self.asked, &mut self.done.cells, OnError::Stop)?;
        let values = cells::read_back(table, &self.done.cells, &records_of(self.done.cell_targets()))?;
        self.is_refused_at_once =
            self.done.cells.iter().zip(values).any(|(cell, now)| now.value == cell.before.value);
        if !fields.is_empty() && (self.asked.moves_records() || table.writer()?.is_rearranged_by(&fields)) {
            settling.wait(run).await;
        }
        table.writer()?.finish_writing(&fields)?;
        restructure(table, &self.asked, &mut self.done, OnError::Stop)
    }

    /// Returns the change that takes it back.
    fn roll_back(&self) -> Result<TableChange> {
        let (table, inverse, mut done) = (self.table.reopen()?, self.done.inverse(), TableChange::default());
        cells::write(&table, &inverse, &mut done.cells, OnError::Continue)?;
        table.writer()?.finish_writing(&inverse.changed_fields(&table))?;
        restructure(&table, &inverse, &mut done, OnError::Continue).map(|()| inverse)
    }

    /// Refuses unless all is back. What the app's listeners have left changed goes into `report`.
    fn check_rolled_back(&mut self, inverse: &TableChange, report: &mut Report) -> Result<()> {
        let after = self.table.reopen()?;
        let records = identity::current(&after, inverse.cell_targets())?;
        let values = cells::read_back(&after, &inverse.cells, &records)?;
        if let Some((cell, now)) =
            inverse.cells.iter().zip(values).find(|(cell, now)| now.value != cell.after.value)
        {
            let record = cell.target.describe(&after);
            return Err(Code::PageError.error(format!("`{}` of {record} is {}.", cell.field, now.value)));
        }
        let stayed = structure::find_again(&after, inverse.removed.iter().map(|gone| &gone.target))?;
        if stayed.iter().any(Option::is_some)
            || structure::find_added(&after, &inverse.added)?.contains(&None)
        {
            return Err(Code::PageError.error("Not all records are back as they were."));
        }
        let mut expected = TableChange { cells: inverse.cells.clone(), ..TableChange::default() };
        expected.cells.iter_mut().zip(records).for_each(|(cell, record)| cell.target.record = record);
        let side_effects = self.side_effects.take();
        side_effects.map_or(Ok(()), |own| own.finish(&after, &self.done, &expected, report).map(drop))
    }
}

fn restructure(table: &Table, change: &TableChange, done: &mut TableChange, on_error: OnError) -> Result<()> {
    if !change.removed.is_empty() {
        structure::remove(&table.reopen()?, &change.removed, &mut done.removed, on_error)?;
    }
    if !change.added.is_empty() {
        structure::add(&table.reopen()?, &change.added, &mut done.added, on_error)?;
    }
    Ok(())
}

/// Takes back all that was begun, and adds to `cause` how that went.
pub async fn roll_back(
    written: &mut [Written],
    cause: Error,
    settling: &mut Settling,
    run: &Run<'_>,
) -> Error {
    let inverses: Vec<_> = written.iter().rev().map(Written::roll_back).collect();
    let (is_settled, mut report) = (settling.wait(run).await, Report::default());
    let checks = written
        .iter_mut()
        .rev()
        .zip(inverses)
        .map(|(part, inverse)| part.check_rolled_back(&inverse?, &mut report));
    let failure = checks.collect::<Vec<_>>().into_iter().find_map(Result::err).map(|failure| failure.message);
    let refused_save = || {
        (0..written.iter().map(|part| part.asked.len()).sum()).find_map(|write| {
            match settling.saves.fate(write) {
                Fate::Refused { failure, .. } => Some(failure),
                _ => None,
            }
        })
    };
    let unsettled =
        || (!is_settled).then(|| format!("The app still waits for {}.", settling.pending().join(", ")));
    if let Some(failure) = failure.or_else(refused_save).or_else(unsettled) {
        return Code::OutcomeUnknown.error(format!(
            "{} Rolling back failed too, so read the table before going on. {}",
            cause.message,
            failure.trim_end_matches(identity::CONFLICT_ADVICE)
        ));
    }
    if report.side_effect_cells == 0 {
        return cause.code.error(format!("{} The edit was rolled back.", cause.message));
    }
    let named = report.side_effects.iter().take(NAMED).cloned().map(Row::from).map(|row| {
        format!(
            "`{}` of {} from {} to {}",
            row.field,
            row.place,
            row.before.unwrap_or_default(),
            row.after.unwrap_or_default()
        )
    });
    let error = cause.code.error(format!(
        "{} The edit's own changes were rolled back, but the app's listeners changed {} other cell(s), which stay changed: {}.",
        cause.message,
        report.side_effect_cells,
        named.collect::<Vec<_>>().join("; ")
    ));
    Error {
        details: Some(Box::new(serde_json::json!({ "side_effects": report.side_effects(usize::MAX) }))),
        ..error
    }
}

//! Asks the app's editors whether a user could put each value in its cell. A validator may look at other cells, so each
//! is asked with the edit's earlier cells simulated, and one that refuses is asked again after the others.

use std::pin::Pin;

use vtable_tools::{Code, Error, Result};

use super::change::{CellChange, TableChange, records_of};
use super::plan::about;
use crate::grid::{Batch, DataCell, Field, Purpose, Record, Simulation, Stored, Verdict};
use crate::table::Table;
use crate::value::Value;

const LISTED_OPTIONS: usize = 20;
/// How often the validators may be asked in the search for an order: so many times for each cell, and so many besides.
const QUESTIONS: (usize, usize) = (8, 20_000);

/// The answers of async validators, still to come.
#[derive(Default)]
pub struct Pending(Vec<(Option<CellId>, Answer)>);

/// A table, and an index among its changed cells.
pub type CellId = (String, usize);
type Answer = Pin<Box<dyn Future<Output = Result<()>>>>;

pub struct Refusal {
    /// The first.
    pub error: Error,
    /// Those that were refused, if another order could help.
    pub cells: Vec<CellId>,
}

impl Pending {
    pub fn must_wait(&self) -> bool {
        !self.0.is_empty()
    }

    pub async fn finish(self) -> Option<Refusal> {
        let mut refusal = None;
        for (cell, answer) in self.0 {
            match (answer.await, cell) {
                (Ok(()), _) => {}
                (Err(error), Some(cell)) if error.code == Code::InvalidValue => {
                    refusal.get_or_insert(Refusal { error, cells: Vec::new() }).cells.push(cell)
                }
                (Err(error), _) => return Some(refusal.unwrap_or(Refusal { error, cells: Vec::new() })),
            }
        }
        refusal
    }
}

/// Returns the answer of an async validator. `record` names the cell's record, should it be a refusal.
fn ask(
    cell: &dyn DataCell,
    field: &Field,
    value: &Stored,
    record: impl Fn() -> String,
) -> Result<Option<Answer>> {
    let refused = |value: &Value| Code::InvalidValue.error(format!("The app's validator refuses {value}."));
    let error = match cell.validate(value) {
        Ok(Verdict::Accepted) => return Ok(None),
        Ok(Verdict::Pending(accepts)) => {
            let (value, field, record) = (value.value.clone(), field.name.clone(), record());
            return Ok(Some(Box::pin(async move {
                let verdict =
                    accepts.await.and_then(|accepts| accepts.then_some(()).ok_or_else(|| refused(&value)));
                verdict.map_err(|error| about(error, &field, &record))
            })));
        }
        Ok(Verdict::Refused) => refused(&value.value),
        Ok(Verdict::NotAmong(options)) => {
            let options: Vec<_> = options.iter().take(LISTED_OPTIONS).map(Value::to_string).collect();
            Code::InvalidValue.error(format!(
                "{} is not among the editor's options: {}.",
                value.value,
                options.join(", ")
            ))
        }
        Err(error) => error,
    };
    Err(about(error, &field.name, &record()))
}

/// One changed cell, which the user could edit.
struct Question<'a> {
    index: usize,
    change: &'a CellChange,
    record: &'a Record,
    field: &'a Field,
    cell: Box<dyn DataCell + 'a>,
}

/// `records` goes with the change's cells. With `pending`, the validators are asked too, and the order that they accept
/// is left in `change`.
pub fn check_values(
    table: &Table,
    change: &mut TableChange,
    records: &[Record],
    pending: Option<&mut Pending>,
) -> Result<()> {
    let mut simulation = Simulation::on(&*table.grid);
    let batch = table.writer()?.batch(records, Purpose::Check)?;
    let mut questions = Vec::new();
    for index in change.order.clone().unwrap_or_else(|| (0..records.len()).collect()) {
        let Some((change, record)) =
            change.cells.get(index).zip(records.get(index)).filter(|(change, _)| !change.is_implied)
        else {
            continue;
        };
        let field = table.field(&change.field)?;
        let cell = editable_cell(&*batch, index, field)
            .map_err(|error| about(error, &change.field, &change.target.describe(table)))?;
        questions.push(Question { index, change, record, field, cell });
        table.keep_alive();
    }
    let Some(pending) = pending else { return Ok(()) };
    let is_looked_at =
        !change.added.is_empty() || questions.iter().any(|question| question.cell.has_validator());
    let accepted = find_order(table, questions.iter().collect(), &mut simulation, is_looked_at)?;
    drop(questions);
    drop(batch);
    let order: Vec<_> = accepted.iter().map(|(index, _)| *index).collect();
    change.order = (!order.is_sorted()).then_some(order);
    pending.0.extend(
        accepted
            .into_iter()
            .filter_map(|(index, answer)| Some((Some((change.table.clone(), index)), answer?))),
    );
    let new: Vec<_> = change.added.iter().filter(|added| added.last_state.is_none()).collect();
    check_new_records(table, &records_of(new.iter().map(|added| &added.target)), pending, &mut simulation)
}

/// The cells' indexes in an order that the validators accept. It leaves them all in `simulation`, if any validator
/// will look at that.
fn find_order<'a>(
    table: &'a Table,
    mut questions: Vec<&Question<'_>>,
    simulation: &mut Simulation<'a>,
    is_looked_at: bool,
) -> Result<Vec<(usize, Option<Answer>)>> {
    let (mut budget, mut first_error, mut has_restarted) =
        (QUESTIONS.0 * questions.len() + QUESTIONS.1, None, false);
    let mut accepted = Vec::new();
    while !questions.is_empty() {
        let (asked, mut error) = (std::mem::take(&mut questions), None);
        budget = budget.checked_sub(asked.len()).ok_or_else(|| {
            Code::InvalidValue.error("The app's validators take these values only in some order, if at all, and none was found. Nothing was changed. Edit fewer records at a time.")
        })?;
        for &question in &asked {
            match ask(&*question.cell, question.field, &question.change.after, || {
                question.change.target.describe(table)
            }) {
                Ok(answer) => {
                    if is_looked_at {
                        simulation.set(question.record, question.field, &question.change.after);
                    }
                    accepted.push((question, answer));
                }
                Err(refusal) if refusal.code == Code::InvalidValue => {
                    error.get_or_insert(refusal);
                    questions.push(question);
                }
                Err(failure) => return Err(failure),
            }
            table.keep_alive();
        }
        match error.filter(|_| questions.len() == asked.len()) {
            // A chain, as in `n = n + 1` on unique numbers, comes undone from its other end.
            None => questions.reverse(),
            Some(error) if accepted.is_empty() || has_restarted => return Err(first_error.unwrap_or(error)),
            // An accepted cell may be what stands in their way.
            Some(error) => {
                (first_error, has_restarted, *simulation) = (Some(error), true, Simulation::on(&*table.grid));
                questions.extend(accepted.drain(..).map(|(question, _)| question));
            }
        }
    }
    Ok(accepted.into_iter().map(|(question, answer)| (question.index, answer)).collect())
}

fn check_new_records(
    table: &Table,
    records: &[Record],
    pending: &mut Pending,
    simulation: &mut Simulation<'_>,
) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    let batch = table.writer()?.batch(records, Purpose::Check)?;
    for (index, record) in records.iter().enumerate() {
        for field in table.fields.iter().filter(|field| field.is_in_grid() && field.is_data()) {
            let described = || table.describe(record, None);
            match editable_cell(&*batch, index, field) {
                Ok(cell) => pending.0.extend(
                    ask(&*cell, field, &table.value(record, field)?, described)?.map(|answer| (None, answer)),
                ),
                // A new record needs its id and the like, although nobody may change them afterwards.
                Err(error) if error.code == Code::NotEditable => {}
                Err(error) => return Err(about(error, &field.name, &described())),
            }
            table.keep_alive();
        }
        simulation.add(&table.records, record);
    }
    Ok(())
}

/// Refuses a cell that the user could not edit.
pub fn check_editable(table: &Table, row: usize, field: &Field) -> Result<()> {
    let record = table.records.get(row);
    let batch = table.writer()?.batch(std::slice::from_ref(&record), Purpose::Check)?;
    let cell = editable_cell(&*batch, 0, field).map(drop);
    cell.map_err(|error| about(error, &field.name, &table.describe(&record, Some(row))))
}

/// The cell in the first of a field's columns in which the user could edit the batch's `index`th record.
pub fn editable_cell<'a>(
    batch: &'a dyn Batch,
    index: usize,
    field: &'a Field,
) -> Result<Box<dyn DataCell + 'a>> {
    let mut first_refusal = None;
    for column in &field.columns {
        match batch.cell(index, field, column).and_then(|cell| cell.check_editable().map(|()| cell)) {
            Ok(cell) => return Ok(cell),
            Err(refusal) => drop(first_refusal.get_or_insert(refusal)),
        }
    }
    Err(first_refusal.unwrap_or_else(|| Code::NotEditable.error("The grid no longer has a column for it.")))
}

pub fn note_on_opaque_editors(table: &Table, fields: &[&Field]) -> Option<String> {
    let writer = table.grid.writer()?;
    let opaque =
        fields.iter().filter(|field| field.columns.iter().any(|column| writer.has_opaque_editor(column)));
    let names: Vec<_> = opaque.map(|field| format!("`{}`", field.name)).collect();
    (!names.is_empty()).then(|| {
        format!(
            "The app has its own editor for {}, and any limits in that editor's code were not checked. \
             vtable_cell_type goes through it.",
            names.join(", ")
        )
    })
}

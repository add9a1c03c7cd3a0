//! Turns staged rows into a change to records, refusing what the table's shape and types rule out.

use std::collections::BTreeMap;

use bridge_engine::sql::{Cells, Staged};
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::{Code, Error, Result};

use super::change::{CellChange, Placed, TableChange};
use super::pin::Pin;
use crate::adapter::{Kind, holds_masked, positions, to_js, value_of};
use crate::table::{Field, Hidden, SqlColumn, Table};

pub fn plan(table: &Table, staged: &Staged) -> Result<TableChange> {
    let mut planner = Planner { table, staged, values: BTreeMap::<String, Js>::new() };
    let mut change = TableChange::none_in(&table.name);
    for (&row, cells) in &staged.updated {
        change.cells.extend(planner.update(row, cells)?);
        keep_alive();
    }
    planner.clear_other_radios(&mut change.cells)?;
    refuse_shared_records(
        table,
        change.cells.iter().map(|cell| cell.pin.row).chain(staged.deleted.iter().copied()),
    )?;
    if !staged.deleted.is_empty() || !staged.inserted.is_empty() {
        table.grid.check_structure_may_change()?;
        let mut columns =
            table.fields.iter().flat_map(|field| &field.columns).filter(|column| column.toggle.is_none());
        if !columns.any(|column| table.grid.editability(column).editable) {
            return Err(Code::NotEditable.error(format!(
                "{} has no editor at all, so its records can't be added or removed.",
                table.name
            )));
        }
        change.removed = planner.deletions()?;
        change.added = planner.insertions()?;
    }
    Ok(change)
}

/// Rows made with `Array(n).fill(record)` are one object, so none can be changed alone.
fn refuse_shared_records(table: &Table, rows: impl Iterator<Item = usize>) -> Result<()> {
    let (nodes, records) = (&table.records.nodes, rows.map(|row| table.records.get(row)).collect());
    let from_end = positions(&nodes.call("slice", ())?.call("reverse", ())?, &records)?;
    let mut places = positions(nodes, &records)?
        .into_iter()
        .zip(from_end)
        .filter_map(|(first, from_end)| Some((first?, table.records.len() - 1 - from_end?)));
    places.find(|(first, last)| first != last).map_or(Ok(()), |(first, last)| {
        Err(Code::Unsupported.error(format!("The app uses one object for _row {first} and _row {last} of {}, so neither can be changed alone.", table.name)))
    })
}

/// Says which cell a refusal is about.
pub fn about(error: Error, field: &str, record: &str) -> Error {
    error.code.error(format!("Can't set `{field}` of {record}. {} Nothing was changed.", error.message))
}

struct Planner<'a> {
    table: &'a Table,
    staged: &'a Staged,
    /// The app's values, by field name.
    values: BTreeMap<String, Js>,
}

impl<'a> Planner<'a> {
    fn stored(&mut self, field: &'a Field) -> Result<Js> {
        crate::cached(&mut self.values, &field.name, &|| self.table.values(field, &self.table.records.nodes))
    }

    fn field(&self, column: usize) -> Result<&'a Field> {
        let why = match self.table.sql_column(column) {
            Some(SqlColumn::Stored(field)) => return Ok(field),
            Some(SqlColumn::Text(field)) => {
                format!("`{0}$text` is only how `{0}` is displayed. Set `{0}`.", field.name)
            }
            _ => "Columns such as _row, _shown, _order, _parent and _depth can't be set.".into(),
        };
        Err(Code::NotEditable.error(why))
    }

    /// The app's value for `after`, if the field takes it.
    fn admit(&self, column: usize, field: &Field, before: &Value, after: &Value) -> Result<Js> {
        if field.is_computed() {
            return Err(Code::NotEditable.error("The app computes this field."));
        }
        if !field.is_in_grid() {
            return Err(Code::NotEditable
                .error("The grid has no column for it, so the user could not edit it either."));
        }
        let refusal = match field.toggle() {
            Some(_) => {
                (![0.0, 1.0].map(Value::Number).contains(after)).then(|| "the control takes 1 or 0".into())
            }
            None => self.staged.types.get(&column).and_then(|types| types.refusal(before, after)),
        };
        if let Some(why) = refusal {
            return Err(Code::InvalidValue.error(format!("{after} is refused: {why}.")));
        }
        match to_js(after)? {
            value if holds_masked(&value) => Err(bridge_engine::mask::refusal("A part of this value")),
            value => Ok(self.table.grid.adopt(value)),
        }
    }

    fn update(&mut self, row: usize, cells: &Cells) -> Result<Vec<CellChange>> {
        let (pin, mut changes) = (Pin::new(self.table, row), Vec::new());
        for (&column, after) in cells {
            let field = self.field(column)?;
            let before = match field.key() {
                Some(_) => field.accessor.get(&pin.record)?,
                None => self.stored(field)?.at(row),
            };
            if value_of(&before) != *after {
                let after = self.admit(column, field, &value_of(&before), after);
                let after = after.map_err(|error| about(error, &field.name, &pin.describe(self.table)))?;
                changes.push(CellChange {
                    pin: pin.clone(),
                    field: field.name.clone(),
                    before,
                    after,
                    is_implied: false,
                });
            }
        }
        changes.retain(|change| value_of(&change.before) != value_of(&change.after));
        Ok(changes)
    }

    /// Choosing a radio clears the one that was chosen, which undo must know of.
    fn clear_other_radios(&mut self, cells: &mut Vec<CellChange>) -> Result<()> {
        for field in self
            .table
            .fields
            .iter()
            .filter(|field| field.toggle().is_some_and(|column| column.is_exclusive()))
        {
            let changed: Vec<_> = cells
                .iter()
                .filter(|cell| cell.field == field.name)
                .map(|cell| (cell.pin.row, cell.after.is_truthy()))
                .collect();
            if changed.is_empty() {
                continue;
            }
            if changed.iter().filter(|(_, chosen)| *chosen).count() != 1 {
                return Err(Code::InvalidValue
                    .error(format!("`{}` is a radio column: set exactly one record to 1.", field.name)));
            }
            let was_chosen = positions(&self.stored(field)?, &Js::from_iter([1]))?.into_iter().flatten();
            for row in was_chosen.filter(|row| {
                changed.iter().all(|(changed, _)| changed != row) && !self.staged.deleted.contains(row)
            }) {
                cells.push(CellChange {
                    pin: Pin::new(self.table, row),
                    field: field.name.clone(),
                    before: Js::of(1),
                    after: Js::of(0),
                    is_implied: false,
                });
            }
        }
        cells.sort_by_key(|cell| cell.pin.row);
        Ok(())
    }

    fn deletions(&self) -> Result<Vec<Placed>> {
        let (records, deleted) = (&self.table.records, &self.staged.deleted);
        let topmost = deleted
            .iter()
            .filter(|&&row| !records.parent(row).is_some_and(|parent| deleted.contains(&parent)));
        let place = |&row: &usize| {
            let pin = Pin::new(self.table, row);
            let unmatched = records.descendants(row).filter(|below| !deleted.contains(below)).count();
            if unmatched > 0 {
                return Err(Code::CountMismatch.error(format!(
                    "Deleting {} would take along {unmatched} descendant(s) that the statement does not match. Match them too.",
                    pin.describe(self.table)
                )));
            }
            let parent = records.parent(row).map(|parent| Pin::new(self.table, parent));
            Ok(Placed {
                pin,
                size: 1 + records.descendants(row).count(),
                parent,
                index: 0,
                is_first_child_ever: false,
                trace: None,
            })
        };
        topmost.map(place).collect()
    }

    fn insertions(&self) -> Result<Vec<Placed>> {
        let rows = self.table.records.len();
        let mut added = Vec::new();
        for (row, cells) in (rows..).zip(&self.staged.inserted) {
            let record = if self.table.grid.has_array_records() {
                Js::from_iter::<[Js; 0]>([])
            } else {
                Js::object([])
            };
            let mut parent = None;
            for (&column, value) in cells {
                if let Some(SqlColumn::Hidden(Hidden::Parent)) = self.table.sql_column(column) {
                    parent = Some(self.parent(value)?);
                    continue;
                }
                let field = self.field(column)?;
                let stored = self
                    .admit(column, field, &Value::Null, value)
                    .map_err(|error| about(error, &field.name, "a new record"))?;
                // A control starts from a boolean in its record.
                field.accessor.fill(
                    &record,
                    &if field.toggle().is_some() { Js::of(stored.is_truthy()) } else { stored },
                )?;
            }
            let record = self.table.grid.adopt(record);
            let pin = Pin { label: self.table.label(&record), record, row, rows };
            added.push(Placed {
                pin,
                size: 1,
                parent,
                index: usize::MAX,
                is_first_child_ever: false,
                trace: None,
            });
        }
        self.refuse_repeated_ids(&added)?;
        Ok(added)
    }

    fn parent(&self, value: &Value) -> Result<Pin> {
        let records = &self.table.records;
        let row = value
            .to_text()
            .parse()
            .ok()
            .filter(|row| *row < records.len() && !self.staged.deleted.contains(row));
        match row {
            _ if self.table.grid.kind() != Kind::Tree => {
                Err(Code::NotEditable.error("Only a tree's records have a `_parent`."))
            }
            Some(row) if records.get(row).get("children") == Js::of(true) => Err(Code::Unsupported
                .error("The app has not loaded that record's children yet. Expand it first.")),
            Some(row) => Ok(Pin::new(self.table, row)),
            None => Err(Code::InvalidValue.error(format!(
                "`_parent` must be the _row of a record that was there before the edit, not {value}."
            ))),
        }
    }

    /// An id that has been unique so far is how the app, and undo, tell records apart.
    fn refuse_repeated_ids(&self, added: &[Placed]) -> Result<()> {
        let Some(id) = self.table.id_field().filter(|_| !added.is_empty()) else { return Ok(()) };
        let stored = self.table.stored(id)?;
        let kept: Vec<_> = (0..stored.len())
            .filter(|row| !self.staged.deleted.contains(row))
            .map(|row| stored.value(row).to_text())
            .collect();
        let mut ids: std::collections::HashSet<_> = kept.iter().cloned().collect();
        if ids.len() < kept.len() {
            return Ok(());
        }
        for value in added.iter().map(|placed| id.accessor.get(&placed.pin.record)) {
            let value = value_of(&value?);
            if value != Value::Null && !ids.insert(value.to_text()) {
                return Err(Code::InvalidValue.error(format!(
                    "A record with {} = {value} exists already. Nothing was changed.",
                    id.name
                )));
            }
        }
        Ok(())
    }
}

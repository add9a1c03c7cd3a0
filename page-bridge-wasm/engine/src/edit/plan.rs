//! Turns staged rows into a change to records, refusing what the table's shape and types rule out.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use super::change::{CellChange, RecordChange, TableChange};
use super::identity::RecordRef;
use crate::grid::{Field, GridStructure, GridWrite, Kind, Stored, Subset, Values};
use crate::sql::{Cells, Staged};
use crate::table::{Hidden, Identity, Labels, SqlColumn, Table};
use crate::value::Value;

const OFF: Value = Value::Number(0.0);
const ON: Value = Value::Number(1.0);

/// How the records are told apart while `staged` is made.
pub fn identity_for(table: &Table, staged: &Staged) -> Result<Rc<Identity>> {
    let written: HashSet<_> = staged.updated.values().flat_map(|cells| cells.keys()).collect();
    let changing: Vec<_> =
        written.into_iter().filter_map(|&column| Some(&*table.fields.get(column)?.name)).collect();
    let identity = Identity::of(table, &changing)?;
    Ok(Rc::new(match staged.deleted.is_empty() {
        true => identity,
        false => identity.witnessed_in(table, &|row| staged.deleted.contains(&row)),
    }))
}

pub fn plan(table: &Table, staged: &Staged, identity: &Rc<Identity>) -> Result<TableChange> {
    let writer = table.writer()?;
    let mut planner = Planner {
        table,
        writer,
        staged,
        identity,
        values: BTreeMap::new(),
        examples: BTreeMap::new(),
        labels: BTreeMap::new(),
    };
    let mut change = TableChange::none_in(&table.name);
    for (&row, cells) in &staged.updated {
        change.cells.extend(planner.update(row, cells)?);
        table.keep_alive();
    }
    planner.clear_other_radios(&mut change.cells)?;
    refuse_shared_records(
        table,
        change.cell_targets().map(|target| target.row).chain(staged.deleted.iter().copied()),
    )?;
    if !staged.deleted.is_empty() || !staged.inserted.is_empty() {
        let structure = super::structure::of(table)?;
        let mut columns =
            table.fields.iter().flat_map(|field| &field.columns).filter(|column| column.toggle.is_none());
        if !columns.any(|column| writer.editability(column).editable) {
            return Err(Code::NotEditable.error(format!(
                "{} has no editor at all, so its records can't be added or removed.",
                table.name
            )));
        }
        change.removed = planner.deletions()?;
        change.added = planner.insertions(structure)?;
    }
    Ok(change)
}

/// Rows made with `Array(n).fill(record)` are one object, so none can be changed alone.
fn refuse_shared_records(table: &Table, rows: impl Iterator<Item = usize>) -> Result<()> {
    let records: Vec<_> = rows.map(|row| table.records.get(row)).collect();
    match table.records.list.first_repeat(&records)? {
        Some([first, last]) => Err(Code::Unsupported.error(format!(
            "The app uses one object for _row {first} and _row {last} of {}, so neither can be changed alone.",
            table.name
        ))),
        None => Ok(()),
    }
}

/// Says which cell a refusal is about.
pub fn about(error: Error, field: &str, record: &str) -> Error {
    error.code.error(format!("Can't set `{field}` of {record}. {} Nothing was changed.", error.message))
}

struct Planner<'a> {
    table: &'a Table,
    writer: &'a dyn GridWrite,
    staged: &'a Staged,
    identity: &'a Rc<Identity>,
    /// By field name, for the fields that can't be read from one record alone.
    values: BTreeMap<&'a str, Box<dyn Values>>,
    /// By column: a value that it holds, and its labels if it is one of codes.
    examples: BTreeMap<usize, Stored>,
    labels: BTreeMap<usize, Option<Labels>>,
}

impl<'a> Planner<'a> {
    fn values(&mut self, field: &'a Field) -> Result<&dyn Values> {
        Ok(match self.values.entry(&field.name) {
            Entry::Occupied(known) => &**known.into_mut(),
            Entry::Vacant(unknown) => &**unknown.insert(self.table.values(field)?),
        })
    }

    fn field(&self, column: usize) -> Result<&'a Field> {
        let why = match self.table.sql_column(column) {
            Some(SqlColumn::Stored(field)) => return Ok(field),
            Some(SqlColumn::Text(field)) => {
                format!("`{0}$text` is only how `{0}` is displayed. Set `{0}`.", field.name)
            }
            _ => "Columns such as _row, _shown, _order, _parent, _depth and FIELD$color can't be set.".into(),
        };
        Err(Code::NotEditable.error(why))
    }

    /// `after` as the app stores it, if the field takes it.
    fn admit(&mut self, column: usize, field: &'a Field, before: &Stored, after: &Value) -> Result<Stored> {
        if field.is_computed() && !field.columns.iter().any(|own| self.writer.can_set_computed(own)) {
            return Err(Code::NotEditable.error("The app computes this field."));
        }
        if !field.is_in_grid() {
            return Err(Code::NotEditable
                .error("The grid has no column for it, so the user could not edit it either."));
        }
        if !after.to_text().is_empty() {
            let example =
                if before.value.to_text().is_empty() { &self.example(column, field)? } else { before };
            if let Some(stored) = self.writer.to_stored_like(after, example) {
                return self.labelled(column, field, stored?);
            }
        }
        if let (Value::Text(text), Some(labels)) = (after, self.labels(column, field)?)
            && let Some((code, _)) = labels
                .known
                .iter()
                .find(|(_, label)| label == text)
                .filter(|_| labels.known.iter().all(|(code, _)| code != after))
        {
            return Err(Code::InvalidValue
                .error(format!("{after} is a label, and the column stores codes. Write {code}.")));
        }
        let refusal = match field.toggle() {
            // Only the cell knows whether it has the control.
            Some(column) if column.is_mixed => None,
            Some(_) => (![OFF, ON].contains(after)).then(|| "the control takes 1 or 0".into()),
            None => self.staged.types.get(&column).and_then(|types| types.refusal(&before.value, after)),
        };
        match refusal {
            Some(why) => Err(Code::InvalidValue.error(format!("{after} is refused: {why}."))),
            None => self.labelled(column, field, self.writer.to_stored(after)?),
        }
    }

    fn example(&mut self, column: usize, field: &'a Field) -> Result<Stored> {
        if !self.examples.contains_key(&column) {
            let values = self.values(field)?;
            let all = values.column()?;
            let row = (0..all.len()).find(|row| !all.value(*row).to_text().is_empty());
            let example = row.map(|row| values.get(row)).unwrap_or_default();
            self.examples.insert(column, example);
        }
        Ok(self.examples.get(&column).cloned().unwrap_or_default())
    }

    fn labels(&mut self, column: usize, field: &Field) -> Result<Option<&Labels>> {
        let labels = match self.labels.entry(column) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                // An editor's own list of options is checked later, and has the last word.
                let is_open = field.is_formatted()
                    && field.columns.iter().all(|own| self.writer.editability(own).options.is_none());
                unknown.insert(if is_open {
                    self.table.labels(field, &self.table.sample(field)?)?
                } else {
                    None
                })
            }
        };
        Ok(labels.as_ref())
    }

    /// Refuses a code that the app has no label for.
    fn labelled(&mut self, column: usize, field: &Field, value: Stored) -> Result<Stored> {
        let table = self.table;
        match self.labels(column, field)?.filter(|labels| table.lacks_label(field, labels, &value)) {
            Some(labels) => Err(Code::InvalidValue.error(format!(
                "The app has no label for {}. {}",
                value.value,
                labels.listing()
            ))),
            None => Ok(value),
        }
    }

    fn update(&mut self, row: usize, cells: &Cells) -> Result<Vec<CellChange>> {
        let (target, mut changes) = (RecordRef::new(self.table, row, self.identity), Vec::new());
        for (&column, after) in cells {
            let field = self.field(column)?;
            let before = match field.key() {
                Some(_) => self.table.value(&target.record, field)?,
                None => self.values(field)?.get(row),
            };
            if before.value != *after {
                let after = self.admit(column, field, &before, after);
                let after = after.map_err(|error| about(error, &field.name, &target.describe(self.table)))?;
                let (target, field) = (target.clone(), field.name.clone());
                changes.push(CellChange::new(target, field, before, after));
            }
        }
        // Two texts can stand for the same date.
        changes.retain(|change| change.before.value != change.after.value);
        Ok(changes)
    }

    /// Choosing a radio clears the one that was chosen, which undo must know of.
    fn clear_other_radios(&mut self, cells: &mut Vec<CellChange>) -> Result<()> {
        for field in
            self.table.fields.iter().filter(|field| field.toggle().is_some_and(|column| column.is_exclusive))
        {
            let changed: Vec<_> = cells.iter().filter(|cell| cell.field == field.name).collect();
            if changed.is_empty() {
                continue;
            }
            if changed.iter().filter(|cell| cell.after.value == ON).count() != 1 {
                return Err(Code::InvalidValue
                    .error(format!("`{}` is a radio column: set exactly one record to 1.", field.name)));
            }
            let states = self.values(field)?.column()?;
            let is_left_alone = |row: &usize| {
                changed.iter().all(|cell| cell.target.row != *row) && !self.staged.deleted.contains(row)
            };
            if let Some(row) = (0..states.len()).find(|&row| states.value(row) == ON).filter(is_left_alone) {
                let (before, after) = (self.writer.to_stored(&ON)?, self.writer.to_stored(&OFF)?);
                cells.push(CellChange::new(
                    RecordRef::new(self.table, row, self.identity),
                    field.name.clone(),
                    before,
                    after,
                ));
            }
        }
        cells.sort_by_key(|cell| cell.target.row);
        Ok(())
    }

    fn deletions(&self) -> Result<Vec<RecordChange>> {
        let (records, deleted) = (&self.table.records, &self.staged.deleted);
        let topmost = deleted
            .iter()
            .filter(|&&row| !records.parent(row).is_some_and(|parent| deleted.contains(&parent)));
        let deletion = |&row: &usize| {
            let target = RecordRef::new(self.table, row, self.identity);
            let unmatched = records.descendants(row).filter(|below| !deleted.contains(below)).count();
            if unmatched > 0 {
                return Err(Code::CountMismatch.error(format!(
                    "Deleting {} would take along {unmatched} descendant(s) that the statement does not match. Match them too.",
                    target.describe(self.table)
                )));
            }
            let parent = records.parent(row).map(|parent| RecordRef::new(self.table, parent, self.identity));
            let size = records.subtree(row).count();
            Ok(RecordChange {
                target,
                size,
                parent,
                index: 0,
                made_child_list: false,
                last_state: None,
                write: 0,
            })
        };
        topmost.map(deletion).collect()
    }

    fn insertions(&mut self, structure: &dyn GridStructure) -> Result<Vec<RecordChange>> {
        let (rows, mut added) = (self.table.records.rows(), Vec::new());
        for (row, cells) in (rows..).zip(&self.staged.inserted) {
            let (mut parent, mut values) = (None, Vec::new());
            for (&column, value) in cells {
                if let Some(SqlColumn::Hidden(Hidden::Parent)) = self.table.sql_column(column) {
                    parent = Some(self.parent(value)?);
                    continue;
                }
                let field = self.field(column)?;
                let stored = self.admit(column, field, &Stored::default(), value);
                values.push((field, stored.map_err(|error| about(error, &field.name, "a new record"))?));
            }
            let record = structure.new_record(&values)?;
            let target = RecordRef {
                label: self.table.label(&record),
                record,
                row,
                rows,
                identity: self.identity.clone(),
            };
            added.push(RecordChange {
                target,
                size: 1,
                parent,
                index: usize::MAX,
                made_child_list: false,
                last_state: None,
                write: 0,
            });
        }
        self.refuse_repeated_ids(&added)?;
        Ok(added)
    }

    fn parent(&self, value: &Value) -> Result<RecordRef> {
        let (grid, records) = (&self.table.grid, &self.table.records);
        if grid.kind() != Kind::Tree {
            return Err(Code::NotEditable.error("Only a tree's records have a `_parent`."));
        }
        match value
            .to_text()
            .parse()
            .ok()
            .filter(|row| *row < records.rows() && !self.staged.deleted.contains(row))
        {
            Some(row) if grid.has_unloaded_children(Subset::Rows(records, &[row]))? => Err(Code::Unsupported
                .error("The app has not loaded that record's children yet. Expand it first.")),
            Some(row) => Ok(RecordRef::new(self.table, row, self.identity)),
            None => Err(Code::InvalidValue.error(format!(
                "`_parent` must be the _row of a record that was there before the edit, not {value}."
            ))),
        }
    }

    /// An id that has been unique so far is how the app, and undo, tell records apart.
    fn refuse_repeated_ids(&self, added: &[RecordChange]) -> Result<()> {
        let Some(id) = self.table.id_field().filter(|_| !added.is_empty()) else { return Ok(()) };
        let (stored, mut ids) = (self.table.stored(id)?, HashSet::new());
        let mut kept = (0..stored.len()).filter(|row| !self.staged.deleted.contains(row));
        if !kept.all(|row| ids.insert(stored.value(row).to_text())) {
            return Ok(());
        }
        for new in added {
            let value = self.table.value(&new.target.record, id)?.value;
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

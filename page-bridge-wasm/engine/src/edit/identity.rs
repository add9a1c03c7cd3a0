//! Finds a record again after its position has changed, or after the app has replaced it with a copy.

use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use crate::grid::{Field, Record};
use crate::history::Key;
use crate::table::{CopySearch, Identity, Signature, Table};
use crate::value::Value;

/// A record, and where it was last seen.
#[derive(Clone)]
pub struct RecordRef {
    pub record: Record,
    pub row: usize,
    /// How many rows the table had then.
    pub rows: usize,
    /// For showing it to the caller.
    pub label: Value,
    /// How a copy of it is recognised.
    pub identity: Rc<Identity>,
}

impl RecordRef {
    pub fn new(table: &Table, row: usize, identity: &Rc<Identity>) -> Self {
        let record = table.records.get(row);
        Self {
            label: table.label(&record),
            record,
            row,
            rows: table.records.rows(),
            identity: identity.clone(),
        }
    }

    /// Moves to the object that stands for the record now, if it was found.
    pub fn follow(&mut self, table: &Table, row: Option<usize>) {
        if let Some(row) = row {
            (self.record, self.row, self.rows) = (table.records.get(row), row, table.records.rows());
        }
    }

    pub fn describe(&self, table: &Table) -> String {
        table.describe(&self.record, Some(self.row))
    }

    pub fn signature(&self, table: &Table) -> Signature {
        Signature { rows: self.rows, ..self.identity.signature(table, &self.record, self.row) }
    }

    fn key_values(&self, table: &Table) -> Option<Vec<(String, Value)>> {
        let part = |name: &String| {
            Some((name.clone(), table.value(&self.record, table.field(name).ok()?).ok()?.value))
        };
        let parts: Vec<_> = self.identity.apps_key()?.iter().map(part).collect::<Option<_>>()?;
        Some(parts).filter(|parts| parts.iter().all(|(_, value)| *value != Value::Null))
    }

    /// Its label, as in a list of changes, unless that does not tell the records apart and its key does.
    pub fn key(&self, table: &Table) -> Key {
        let is_enough = self.identity.key().is_none_or(|key| key.len() == 1)
            && table
                .label_field()
                .is_some_and(|label| self.identity.fields().any(|name| *name == label.name));
        let values =
            || Some(self.key_values(table)?.into_iter().map(|(_, value)| value.brief()).collect::<Vec<_>>());
        match (!is_enough).then(values).flatten() {
            Some(values) if values.len() > 1 => Key::Several(values),
            values => Key::One(values.into_iter().flatten().next().unwrap_or_else(|| self.label.clone())),
        }
    }

    /// What a request would know it by. A new record may have no key yet.
    pub fn key_in_requests(&self, table: &Table) -> Rc<[(String, String)]> {
        let first = || {
            let filled = stored_fields(table)
                .map(|field| Some((field.name.clone(), table.value(&self.record, field).ok()?.value)));
            filled.flatten().filter(|(_, value)| *value != Value::Null).take(1).collect()
        };
        self.key_values(table)
            .unwrap_or_else(first)
            .into_iter()
            .map(|(name, value)| (name, value.to_text()))
            .collect()
    }
}

/// The row of each record now. One that the grid no longer has is found only where no other could be meant.
pub fn find<'a>(
    table: &Table,
    wanted: impl Iterator<Item = &'a RecordRef> + Clone,
) -> Result<Vec<Option<usize>>> {
    find_by(table, wanted, |search, old| search.row_of(old))
}

/// The same, even if what all the table's records had in common has changed.
pub fn find_in_any_scope<'a>(
    table: &Table,
    wanted: impl Iterator<Item = &'a RecordRef> + Clone,
) -> Result<Vec<Option<usize>>> {
    find_by(table, wanted, |search, old| search.row_in_any_scope(old))
}

fn find_by<'a>(
    table: &Table,
    wanted: impl Iterator<Item = &'a RecordRef> + Clone,
    row_of: fn(&CopySearch<'_>, &Signature) -> Option<usize>,
) -> Result<Vec<Option<usize>>> {
    let mut rows =
        table.records.rows_of(&wanted.clone().map(|old| (&old.record, old.row)).collect::<Vec<_>>())?;
    let mut missing: Vec<_> = rows.iter_mut().zip(wanted).filter(|(row, _)| row.is_none()).collect();
    for alike in missing.chunk_by_mut(|(_, one), (_, next)| Rc::ptr_eq(&one.identity, &next.identity)) {
        let Some(&(_, first)) = alike.first() else { continue };
        let search = first.identity.search(table);
        for (row, old) in alike {
            **row = row_of(&search, &old.signature(table));
        }
    }
    Ok(rows)
}

/// The same for records that must all still be there.
pub fn locate<'a>(table: &Table, wanted: impl Iterator<Item = &'a RecordRef> + Clone) -> Result<Vec<usize>> {
    let gone = |old: &RecordRef| conflict(format!("The table no longer has {}.", old.describe(table)));
    find(table, wanted.clone())?
        .into_iter()
        .zip(wanted)
        .map(|(row, old)| row.ok_or_else(|| gone(old)))
        .collect()
}

/// The objects that stand for those records now.
pub fn current<'a>(
    table: &Table,
    wanted: impl Iterator<Item = &'a RecordRef> + Clone,
) -> Result<Vec<Record>> {
    Ok(locate(table, wanted)?.into_iter().map(|row| table.records.get(row)).collect())
}

pub const CONFLICT_ADVICE: &str = " Nothing was changed; read it again.";

pub fn conflict(what: String) -> Error {
    Code::Conflict.error(what + CONFLICT_ADVICE)
}

fn stored_fields(table: &Table) -> impl Iterator<Item = &Field> {
    table.fields.iter().filter(|field| !field.accessor.is_computed())
}

/// The stored values of a record by field, to notice later that it has changed.
pub type Contents = Vec<(String, Value)>;

pub fn contents(table: &Table, record: &Record) -> Result<Contents> {
    let values =
        stored_fields(table).map(|field| Ok((field.name.clone(), table.value(record, field)?.value)));
    values.filter(|entry| !matches!(entry, Ok((_, Value::Null)))).collect()
}

/// Those of a record and each of its descendants.
pub fn subtree_contents(table: &Table, row: usize) -> Result<Vec<Contents>> {
    table.records.subtree(row).map(|row| contents(table, &table.records.get(row))).collect()
}

/// In whatever order the fields stand.
pub fn are_same(one: &Contents, other: &Contents) -> bool {
    one.len() == other.len() && one.iter().all(|entry| other.contains(entry))
}

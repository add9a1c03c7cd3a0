//! Makes a table's fields from the grid's columns and the records' keys, and names them for SQL.

use crate::grid::{Accessor, Field, GridColumn};
use crate::sql::Names;

/// Columns that show the same value make one field.
pub fn of_columns(columns: impl Iterator<Item = GridColumn>) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for column in columns {
        let is_plain = |field: &&mut Field| field.toggle().is_none() && column.toggle.is_none();
        match fields.iter_mut().filter(is_plain).find(|field| field.accessor == column.accessor) {
            Some(field) => field.columns.push(column),
            None => fields.push(Field {
                name: String::new(),
                accessor: column.accessor.clone(),
                columns: vec![column],
            }),
        }
    }
    fields
}

pub fn add_without_columns(fields: &mut Vec<Field>, accessors: impl Iterator<Item = Accessor>) {
    let others: Vec<_> =
        accessors.filter(|other| fields.iter().all(|field| field.accessor != *other)).collect();
    fields.extend(others.into_iter().map(|accessor| Field {
        name: String::new(),
        accessor,
        columns: Vec::new(),
    }));
}

/// Real fields choose first, so that a checkbox or a computed column never takes a name from one.
pub fn name_all(fields: &mut [Field], mut names: Names) {
    let mut by_precedence: Vec<_> = fields.iter_mut().collect();
    by_precedence.sort_by_cached_key(|field| {
        // Not by position, which would swap `ID` and `id` when the user drags a column.
        (field.is_computed(), field.toggle().is_some(), field.columns.is_empty(), field.accessor.name())
    });
    for field in by_precedence {
        let own = |column: &GridColumn| {
            column.key.clone().or_else(|| Some(column.title.clone()).filter(|title| !title.is_empty()))
        };
        let wanted = field.accessor.name().or_else(|| field.columns.first().and_then(own));
        field.name = names.claim(wanted.as_deref().unwrap_or("computed"));
    }
}

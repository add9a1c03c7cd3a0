//! The fields of a table, and their names in SQL.

use bridge_engine::sql::Names;

use super::adapter::{Accessor, Grid, GridColumn, Place, Veil};

pub struct Field {
    /// In SQL.
    pub name: String,
    pub accessor: Accessor,
    /// The grid's columns for it: several if it is repeated, none if only the records have it.
    pub columns: Vec<GridColumn>,
}

impl Field {
    /// Its column, if it is a checkbox, a switch or a radio.
    pub fn toggle(&self) -> Option<&GridColumn> {
        self.columns.first().filter(|column| column.toggle.is_some())
    }

    /// What the user knows it by.
    pub fn title(&self) -> String {
        self.columns
            .iter()
            .map(|column| &column.title)
            .find(|title| !title.is_empty())
            .unwrap_or(&self.name)
            .clone()
    }

    /// The key under which records store it.
    pub fn key(&self) -> Option<&str> {
        if let (Accessor::Key(key), None) = (&self.accessor, self.toggle()) { Some(key) } else { None }
    }

    /// The same, unless it may be a path.
    pub fn plain_key(&self) -> Option<&str> {
        self.key().filter(|key| !key.contains('.'))
    }

    pub fn is_in_grid(&self) -> bool {
        self.columns.iter().any(|column| column.place != Place::Hidden)
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.accessor, Accessor::Computed(_)) && self.toggle().is_none()
    }
}

/// Columns that show the same value make one field.
pub fn grid_fields(grid: &Grid, veil: &Veil) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for column in grid.columns().into_iter().filter(|column| !veil.hides_column(column)) {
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

/// Real fields choose first, so that a checkbox or a computed column never takes a name from one.
pub fn name_fields(fields: &mut [Field], mut names: Names) {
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

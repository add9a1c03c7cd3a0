//! The fields of a table: one for each value that its records have, however many columns show it.

use super::{Accessor, GridColumn, Place};

#[derive(Clone)]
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
        let mut titles = self.columns.iter().map(|column| &column.title);
        titles.find(|title| !title.is_empty()).unwrap_or(&self.name).clone()
    }

    /// The key under which records store it.
    pub fn key(&self) -> Option<&str> {
        if let (Accessor::Key(key), None) = (&self.accessor, self.toggle()) { Some(key) } else { None }
    }

    /// The same, unless it may be a path.
    pub fn plain_key(&self) -> Option<&str> {
        self.key().filter(|key| !key.contains('.'))
    }

    /// Its first `col`, or `row` in a transposed table.
    pub fn line(&self) -> Option<usize> {
        self.columns.iter().find_map(|column| column.place.line())
    }

    /// Whether it may display something other than its value.
    pub fn is_formatted(&self) -> bool {
        self.toggle().is_none() && self.columns.first().is_some_and(GridColumn::is_formatted)
    }

    pub fn is_in_grid(&self) -> bool {
        self.columns.iter().any(|column| column.place != Place::Hidden)
    }

    pub fn is_computed(&self) -> bool {
        self.accessor.is_computed() && self.toggle().is_none()
    }

    /// Whether the records themselves hold it.
    pub fn is_data(&self) -> bool {
        self.toggle().is_none() && !self.is_computed()
    }
}

//! What the user calls a table and its fields. It is kept with an edit, since the grid may be gone when that is shown.

use serde::{Deserialize, Serialize};

use crate::table::Table;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Captions {
    /// Its name in SQL.
    pub(super) table: String,
    pub(super) title: String,
    /// Each field's name and title.
    fields: Vec<(String, String)>,
}

impl Captions {
    pub fn of<'a>(table: &Table, fields: impl Iterator<Item = &'a str>) -> Self {
        let mut titled: Vec<(String, String)> = Vec::new();
        for name in fields {
            if titled.iter().all(|(known, _)| known != name) {
                titled.push((
                    name.into(),
                    table.field(name).map_or_else(|_| name.into(), |field| field.title()),
                ));
            }
        }
        Self { table: table.name.clone(), title: table.title(), fields: titled }
    }

    /// The same for a table that has the same columns, as a snapshot's source does.
    pub fn for_table(self, name: &str) -> Self {
        Self { table: name.into(), ..self }
    }

    pub(super) fn title_of(&self, field: &str) -> Option<&String> {
        self.fields.iter().find(|(name, _)| name == field).map(|(_, title)| title)
    }
}

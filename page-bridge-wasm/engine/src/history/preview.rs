//! A change as the table that a person is shown.

use super::{Difference, Place, What};
use crate::value::Value;

pub const ROWS_SHOWN: usize = 200;

#[derive(Default)]
pub struct Preview {
    /// The first [`ROWS_SHOWN`] changes.
    pub rows: Vec<Row>,
    pub changes: usize,
}

/// One line of a before-and-after table. A side is None where the thing does not exist.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub place: String,
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Row {
    pub fn reversed(self) -> Self {
        Self { before: self.after, after: self.before, ..self }
    }
}

impl From<Difference> for Row {
    fn from(Difference { place, what }: Difference) -> Self {
        let (place, name) = match place {
            Place::Record { table, key, .. } => (format!("{table} · {}", key.to_text()), key.to_text()),
            Place::Cells { sheet, range: Some(range) } => (format!("{sheet}!{range}"), range),
            Place::Cells { sheet: name, .. } | Place::Node { r#type: name, .. } => (name.clone(), name),
        };
        let content = |value: Option<Value>| Some(value.map_or(name, |value| value.to_text()));
        let (field, before, after) = match what {
            What::Changed { field, before, after, displayed } => {
                let [before, after] = displayed.beside(&before, &after).map(Some);
                (field, before, after)
            }
            What::Inserted { after, .. } => (None, None, content(after)),
            What::Deleted { before, .. } => (None, content(before), None),
        };
        Self { place, field: field.unwrap_or_default(), before, after }
    }
}

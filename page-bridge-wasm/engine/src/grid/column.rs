//! A grid's columns, and how each finds its value in a record.

use serde::Serialize;

use super::Handle;

/// Where a value is in a record.
#[derive(Clone, PartialEq)]
pub enum Accessor {
    /// A key; failing that, if it has dots, a path.
    Key(String),
    Path(Vec<String>),
    /// A function of the app's.
    Computed(Handle),
}

impl Accessor {
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Key(key) => Some(key.clone()),
            Self::Path(keys) => Some(keys.join(".")),
            Self::Computed(_) => None,
        }
    }

    pub fn is_computed(&self) -> bool {
        matches!(self, Self::Computed(_))
    }
}

/// Where a column is in the grid.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Its `col`, or its `row` in a transposed table.
    Line(usize),
    Hidden,
    /// In a pivot table's headers.
    Dimension,
    /// In a pivot table's body.
    Indicator,
}

impl Place {
    pub fn line(self) -> Option<usize> {
        if let Self::Line(line) = self { Some(line) } else { None }
    }
}

/// A control whose state the grid keeps outside the records. It reads and is written as 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Toggle {
    Checkbox,
    Switch,
    Radio,
}

#[derive(Clone)]
pub struct GridColumn {
    pub accessor: Accessor,
    /// What is displayed, if that is not the stored value.
    pub format: Option<Accessor>,
    /// A name for a column whose accessor has none.
    pub key: Option<String>,
    pub title: String,
    /// The titles above it in a multi-level header.
    pub group: Vec<String>,
    pub place: Place,
    pub toggle: Option<Toggle>,
    /// Whether turning its toggle on in one record turns it off in the others.
    pub is_exclusive: bool,
    /// Whether only some records may have its toggle. The others have their values, as in any column.
    pub is_mixed: bool,
    /// The library's own definition of it.
    pub definition: Handle,
}

impl GridColumn {
    /// One that shows its value as it is stored, and has no title.
    pub fn new(accessor: Accessor, place: Place, definition: Handle) -> Self {
        let (format, key, title, group, toggle, is_exclusive, is_mixed) = Default::default();
        Self { accessor, format, key, title, group, place, toggle, is_exclusive, is_mixed, definition }
    }

    pub fn is_formatted(&self) -> bool {
        self.format.as_ref().is_some_and(|format| *format != self.accessor)
    }
}

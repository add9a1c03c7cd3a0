//! A grid's column definitions, and how each finds its value in a record.

use bridge_page::js::{Js, repeated};
use js_sys::Int32Array;
use vtable_tools::{Code, Result};

use super::{Cell, Grid, Toggle, loops};

/// Where a value is in a record.
#[derive(Clone, PartialEq)]
pub enum Accessor {
    /// A key; failing that, if it has dots, a path.
    Key(String),
    Path(Vec<String>),
    Computed(Js),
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
    pub(super) define: Js,
}

impl Accessor {
    pub(super) fn from_js(field: &Js) -> Option<Self> {
        if field.is_function() {
            Some(Self::Computed(field.clone()))
        } else if field.is_array() {
            Some(Self::Path(field.items().map(|key| key.text()).collect()))
        } else if field.is_object() {
            Self::from_js(&field.get("get"))
        } else {
            field.clone().present().map(|key| key.text()).filter(|key| !key.is_empty()).map(Self::Key)
        }
    }

    fn to_js(&self) -> Js {
        match self {
            Self::Key(key) => Js::of(repeated(key)),
            Self::Path(keys) => keys.iter().collect(),
            Self::Computed(function) => function.clone(),
        }
    }

    pub fn name(&self) -> Option<String> {
        match self {
            Self::Key(key) => Some(key.clone()),
            Self::Path(keys) => Some(keys.join(".")),
            Self::Computed(_) => None,
        }
    }

    /// The value in one record. A computed one gets no cell.
    pub fn get(&self, record: &Js) -> Result<Js> {
        loops::read_one(record, self.to_js())
    }

    /// The keys that lead from `record` to the value.
    pub(super) fn keys_in(&self, record: &Js) -> Vec<&str> {
        match self {
            Self::Key(key) if key.contains('.') && !record.has(key) => key.split('.').collect(),
            Self::Key(key) => vec![key],
            Self::Path(keys) => keys.iter().map(String::as_str).collect(),
            Self::Computed(_) => Vec::new(),
        }
    }

    /// Stores `value`, or removes the key if it is undefined.
    pub(super) fn store(&self, record: &Js, value: &Js) -> Result<()> {
        let (holder, key) = self.holder(record)?;
        if *value == Js::UNDEFINED && !holder.is_array() {
            holder.delete(key)
        } else {
            holder.put(key, value)
        }
    }

    /// The object that holds the value, and its key there.
    pub fn holder(&self, record: &Js) -> Result<(Js, &str)> {
        let keys = self.keys_in(record);
        let (key, parents) =
            keys.split_last().ok_or_else(|| Code::NotEditable.error("The app computes this field."))?;
        let holder = parents.iter().fold(record.clone(), |holder, key| holder.at(*key));
        if !holder.is_object() {
            return Err(Code::NotEditable
                .error(format!("The record has no `{}` to hold `{key}`.", parents.join("."))));
        }
        Ok((holder, key))
    }

    /// Stores `value` in a record that is being made, with the objects on the way to it.
    pub fn fill(&self, record: &Js, value: &Js) -> Result<()> {
        let mut holder = record.clone();
        for key in self.keys_in(record).split_last().map_or(&[][..], |(_, parents)| parents) {
            if !holder.at(*key).is_object() {
                holder.put(*key, Js::object([]))?;
            }
            holder = holder.at(*key);
        }
        self.store(record, value)
    }
}

impl Grid {
    /// The columns that show a field, in screen order, then the hidden ones.
    pub fn columns(&self) -> Vec<GridColumn> {
        if self.kind().is_pivot() {
            return self.pivot_columns();
        }
        let mut leaves = Vec::new();
        collect_leaves(&self.0.get("internalProps.columns"), &[], &mut leaves);
        let first_line = if self.is_transposed() { 0 } else { self.row_number_columns() };
        let mut columns: Vec<_> = self.row_tick_column().into_iter().collect();
        for (index, define) in
            self.layout().get("columnObjects").items().map(|column| column.get("define")).enumerate()
        {
            let group = leaves.iter().position(|(leaf, _)| *leaf == define).map(|at| leaves.remove(at).1);
            columns.extend(self.column(
                define,
                group.unwrap_or_default(),
                Place::Line(first_line + index),
                Some(index),
            ));
        }
        columns.extend(
            leaves.into_iter().filter_map(|(define, group)| self.column(define, group, Place::Hidden, None)),
        );
        columns
    }

    fn column(
        &self,
        define: Js,
        group: Vec<String>,
        place: Place,
        index: Option<usize>,
    ) -> Option<GridColumn> {
        let toggle = Toggle::of(&define.get("cellType").or_else(|| define.get("columnType")));
        let format = Accessor::from_js(&define.get("fieldFormat"));
        let accessor = Accessor::from_js(&define.get("field"))
            // With no field, a column of records that are arrays shows the element at its own position.
            .or_else(|| {
                index.filter(|_| self.has_array_records()).map(|index| Accessor::Key(index.to_string()))
            })
            .or_else(|| format.clone())
            .or_else(|| toggle.map(|_| Accessor::Key(UNNAMED_TICKS.into())))?;
        let key = define.get("key").or_else(|| define.get("fieldKey")).string();
        Some(GridColumn { accessor, format, key, title: title_of(&define), group, place, toggle, define })
    }

    /// Apps often turn the row numbers into checkboxes, for picking rows.
    fn row_tick_column(&self) -> Option<GridColumn> {
        let define = self.layout().get("leftRowSeriesNumberColumn").at(0).get("define");
        let toggle = Toggle::of(&define.get("cellType")).filter(|_| !self.is_transposed())?;
        let (accessor, title) = (Accessor::Key(UNNAMED_TICKS.into()), title_of(&define));
        Some(GridColumn {
            accessor,
            format: None,
            key: None,
            title,
            group: Vec::new(),
            place: Place::Line(0),
            toggle: Some(toggle),
            define,
        })
    }

    pub(super) fn row_number_columns(&self) -> usize {
        self.count("internalProps.layoutMap.leftRowSeriesNumberColumnCount")
    }

    pub fn has_array_records(&self) -> bool {
        self.source().get("dataSourceObj.records").at(0).is_array()
    }

    /// Reads `accessor` in each of `records`. A function that asks for its cell gets one in `column` that leads
    /// to its record, wherever that record is.
    pub fn read(&self, records: &Js, accessor: &Accessor, column: Option<&GridColumn>) -> Result<Js> {
        let (Accessor::Computed(function), Some(Place::Line(line))) =
            (accessor, column.map(|column| column.place))
        else {
            return loops::read(records, &accessor.to_js(), &Js::UNDEFINED);
        };
        if function.len() == 1 {
            return loops::read(records, function, &Js::UNDEFINED);
        }
        let reach = self.reveal(records)?;
        let cells: Vec<_> =
            reach.cells_along(line).map(|cell| cell.unwrap_or(Cell { col: 0, row: 0 })).collect();
        let axis = |of: fn(&Cell) -> usize| {
            Int32Array::from(&cells.iter().map(|cell| of(cell) as i32).collect::<Vec<_>>()[..])
        };
        let cells = Js::object([
            ("table", (&self.0).into()),
            ("cols", axis(|cell| cell.col).into()),
            ("rows", axis(|cell| cell.row).into()),
        ]);
        loops::read(records, function, &cells)
    }
}

/// The name of a checkbox column that has no field.
const UNNAMED_TICKS: &str = "_checked";

fn collect_leaves(defines: &Js, group: &[String], leaves: &mut Vec<(Js, Vec<String>)>) {
    for define in defines.items() {
        match define.get("columns") {
            below if below.len() > 0 => {
                collect_leaves(&below, &[group, &[title_of(&define)]].concat(), leaves)
            }
            _ => leaves.push((define, group.to_vec())),
        }
    }
}

pub(super) fn title_of(define: &Js) -> String {
    let title = define.get("title").or_else(|| define.get("caption"));
    let title = if title.is_function() { title.apply(&Js::UNDEFINED, ()).unwrap_or_default() } else { title };
    title.present().map(|title| title.text()).unwrap_or_default()
}

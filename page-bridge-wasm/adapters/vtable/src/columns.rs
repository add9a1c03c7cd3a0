//! A list's column definitions, and reading a column's values as VTable does.

use bridge_engine::grid::{Accessor, GridColumn, Handle, Place, Toggle};
use bridge_page::js::Js;
use bridge_records::{Access, js_of, loops};
use vtable_tools::Result;

use crate::VTable;
use crate::cell_types::{cell_type_of, toggle_from};
use crate::plugins::COLUMN_SERIES;

pub fn accessor_from(field: &Js) -> Option<Accessor> {
    if field.is_function() {
        Some(Accessor::Computed(Handle::new(field.clone())))
    } else if field.is_array() {
        Some(Accessor::Path(field.items().map(|key| key.text()).collect()))
    } else if field.is_object() {
        accessor_from(&field.get("get"))
    } else {
        field.clone().present().map(|key| key.text()).filter(|key| !key.is_empty()).map(Accessor::Key)
    }
}

/// The object in the table's options that defines the column.
pub fn define_of(column: &GridColumn) -> Js {
    js_of(&column.definition)
}

pub fn new_column(accessor: Accessor, place: Place, toggle: Option<Toggle>, define: Js) -> GridColumn {
    let is_exclusive =
        toggle == Some(Toggle::Radio) && define.get("radioCheckType").string().as_deref() != Some("cell");
    GridColumn {
        title: title_of(&define),
        toggle,
        is_exclusive,
        ..GridColumn::new(accessor, place, Handle::new(define))
    }
}

impl VTable {
    /// The columns that show a field, in screen order, then the hidden ones.
    pub fn list_columns(&self) -> Vec<GridColumn> {
        let mut leaves = Vec::new();
        collect_leaves(&self.table.get("internalProps.columns"), &[], &mut leaves);
        let first_line = self.first_line();
        let mut columns: Vec<_> = self.row_tick_column().into_iter().collect();
        for (index, define) in
            self.layout_map().get("columnObjects").items().map(|column| column.get("define")).enumerate()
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
        let cell_type = cell_type_of(&define);
        let among_cells = place
            .line()
            .filter(|_| cell_type.is_function())
            .and_then(|line| self.toggle_among_cells(&define, line));
        let (toggle, is_mixed) = (toggle_from(&cell_type).or(among_cells), among_cells.is_some());
        let format = accessor_from(&define.get("fieldFormat"));
        let accessor = accessor_from(&define.get("field"))
            // With no field, a column of records that are arrays shows the element at its own position.
            .or_else(|| {
                index
                    .filter(|_| self.has_array_records() || self.plugin(COLUMN_SERIES).is_some())
                    .map(|index| Accessor::Key(index.to_string()))
            })
            .or_else(|| format.clone())
            .or_else(|| toggle.map(|_| Accessor::Key(UNNAMED_TICKS.into())))?;
        let key = define.get("key").or_else(|| define.get("fieldKey")).string();
        Some(GridColumn { format, key, group, is_mixed, ..new_column(accessor, place, toggle, define) })
    }

    /// Apps often turn the row numbers into checkboxes, for picking rows.
    fn row_tick_column(&self) -> Option<GridColumn> {
        let define = self.layout_map().get("leftRowSeriesNumberColumn").at(0).get("define");
        let toggle = toggle_from(&define.get("cellType")).filter(|_| !self.is_transposed())?;
        Some(new_column(Accessor::Key(UNNAMED_TICKS.into()), Place::Line(0), Some(toggle), define))
    }

    pub fn row_number_columns(&self) -> usize {
        self.count("internalProps.layoutMap.leftRowSeriesNumberColumnCount")
    }

    /// The line of the first of the app's columns.
    pub fn first_line(&self) -> usize {
        if self.is_transposed() { 0 } else { self.row_number_columns() }
    }

    pub fn has_array_records(&self) -> bool {
        match self.source().get("dataSourceObj.records").at(0).present() {
            Some(first) => first.is_array(),
            None => self.table.get("options.addRecordRule").text() == "Array",
        }
    }

    /// The first line that shows a field.
    pub fn line_of(&self, accessor: &Accessor) -> Option<usize> {
        let shows = |column: Js| accessor_from(&column.get("define.field")).as_ref() == Some(accessor);
        Some(self.layout_map().get("columnObjects").items().position(shows)? + self.first_line())
    }

    /// Reads `accessor` in each of `records`. A function that asks for its cell gets one in `column` that leads
    /// to its record, wherever that record is.
    pub fn read(&self, records: &Js, accessor: &Accessor, column: Option<&GridColumn>) -> Result<Js> {
        let (Accessor::Computed(function), Some(Place::Line(line))) =
            (accessor, column.map(|column| column.place))
        else {
            return loops::read(records, &accessor.to_js());
        };
        let function = js_of(function);
        if function.len() == 1 {
            return loops::read(records, &function);
        }
        let addresses = self.reveal(records)?;
        let cells =
            addresses.cells_along(line).map(|cell| cell.map_or((0, 0), |at| (at.col as i32, at.row as i32)));
        let (cols, rows): (Vec<_>, Vec<_>) = cells.unzip();
        loops::read_in_cells(records, &function, &self.table, &cols, &rows)
    }
}

/// The name of a checkbox column that has no field.
const UNNAMED_TICKS: &str = "_checked";

/// Each column that has none under it, with the titles above it.
pub fn collect_leaves(defines: &Js, group: &[String], leaves: &mut Vec<(Js, Vec<String>)>) {
    for define in defines.items() {
        match define.get("columns") {
            below if below.len() > 0 => {
                collect_leaves(&below, &[group, &[title_of(&define)]].concat(), leaves)
            }
            _ => leaves.push((define, group.to_vec())),
        }
    }
}

pub fn title_of(define: &Js) -> String {
    let title = define.get("title").or_else(|| define.get("caption"));
    let title = if title.is_function() { title.apply(&Js::UNDEFINED, ()).unwrap_or_default() } else { title };
    title.present().map(|title| title.text()).unwrap_or_default()
}

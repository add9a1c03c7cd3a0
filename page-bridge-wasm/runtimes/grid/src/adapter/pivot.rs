//! Pivot tables: their source records, and the one cell that shows a record's indicator.

use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::columns::title_of;
use super::{Accessor, Cell, DataCell, Grid, GridColumn, Kind, Place, value_of};

impl Grid {
    pub(super) fn pivot_records(&self) -> Result<Js> {
        let records =
            self.0.get("dataset.records").or_else(|| self.0.get("records")).or_else(|| Js::object([]));
        // A pivot chart may keep one array for each indicator.
        if records.is_array() {
            Ok(records)
        } else {
            Js::global().get("Object").call("values", (records,))?.call("flat", ())
        }
    }

    pub(super) fn pivot_columns(&self) -> Vec<GridColumn> {
        let lists = [
            ("options.rows", "dimensionKey", Place::Dimension),
            ("options.columns", "dimensionKey", Place::Dimension),
            ("options.indicators", "indicatorKey", Place::Indicator),
        ];
        let columns = lists.into_iter().flat_map(|(list, key, place)| {
            self.0.get(list).items().filter_map(move |define| {
                let accessor = Accessor::Key(define.string().or_else(|| define.get(key).string())?);
                Some(GridColumn {
                    accessor,
                    format: None,
                    key: None,
                    title: title_of(&define),
                    group: Vec::new(),
                    place,
                    toggle: None,
                    define,
                })
            })
        });
        columns.collect()
    }

    pub(super) fn pivot_shown(&self, records: &Js) -> Result<Vec<bool>> {
        let (dataset, is_filtered) = (self.0.get("dataset"), self.filter_rules().len() > 0);
        records
            .items()
            .map(|record| Ok(!is_filtered || dataset.call("filterRecord", (record,))?.is_truthy()))
            .collect()
    }

    /// Finds the cell by the record's dimensions, and accepts it only if that record alone lies behind it.
    pub(super) fn pivot_cell(&self, record: &Js, column: &GridColumn) -> Result<Cell> {
        let refuse = |why: String| Err(Code::NotEditable.error(why));
        if self.kind() == Kind::PivotChart {
            return refuse("A pivot chart has no editors.".into());
        }
        let indicator = column.accessor.name().unwrap_or_default();
        let (cols, rows) = self.size();
        let (first_col, first_row) = (
            self.count("rowHeaderLevelCount") + self.row_number_columns(),
            self.count("columnHeaderLevelCount"),
        );
        // Of the lines whose headers agree with the record, the one with the most of them is not a total.
        let agreement = |at: Cell, side: &'static str| {
            let path = self.0.call("getCellHeaderPaths", at.args()).ok()?.get(side);
            let agrees = |step: Js| match step.get("indicatorKey").string() {
                Some(key) => key == indicator,
                None => {
                    step.get("virtual").is_truthy()
                        || record.at(step.get("dimensionKey")).text() == step.get("value").text()
                }
            };
            path.items().all(agrees).then(|| (path.len(), at))
        };
        let col = (first_col..cols)
            .filter_map(|col| agreement(Cell { col, row: first_row }, "colHeaderPaths"))
            .max();
        let row = (first_row..rows)
            .filter_map(|row| agreement(Cell { col: first_col, row }, "rowHeaderPaths"))
            .max();
        let Some(at) = col.zip(row).map(|((_, col), (_, row))| Cell { col: col.col, row: row.row }) else {
            return refuse("No cell of the pivot table shows it.".into());
        };
        let behind = self.0.call("getCellOriginRecord", at.args())?;
        let behind = if behind.is_array() { behind } else { behind.present().into_iter().collect() };
        if behind.len() > 1 {
            return refuse(format!(
                "{} records lie behind its cell in the pivot table, and VTable would change only the display.",
                behind.len()
            ));
        }
        let is_shown = self.layout().call("getIndicatorKey", at.args())?.text() == indicator
            && value_of(&self.0.call("getCellOriginValue", at.args())?)
                == value_of(&column.accessor.get(record)?);
        if behind.at(0) == *record && is_shown {
            Ok(at)
        } else {
            refuse("No cell of the pivot table shows this value as it is stored.".into())
        }
    }

    /// The header titles that lead to a column or a row of a pivot table.
    pub fn header_path(&self, at: Cell, of_column: bool) -> Vec<String> {
        let paths = self.0.call("getCellHeaderPaths", at.args()).unwrap_or_default();
        let path = paths.get(if of_column { "colHeaderPaths" } else { "rowHeaderPaths" });
        path.items()
            .filter_map(|step| step.get("value").or_else(|| step.get("indicatorKey")).present())
            .map(|title| title.text())
            .collect()
    }
}

impl DataCell<'_> {
    pub(super) fn write_indicator(&self, value: &Js) -> Result<()> {
        self.grid.0.call("changeCellValue", (self.at.col, self.at.row, value))?;
        if *value == Js::UNDEFINED { self.column.accessor.store(&self.record, value) } else { Ok(()) }
    }
}

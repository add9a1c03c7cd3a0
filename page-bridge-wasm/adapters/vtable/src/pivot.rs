//! Pivot tables: their source records, and the one cell that shows a record's indicator.

use bridge_engine::grid::{Accessor, Cell, GridColumn, GridRead, Kind, Place};
use bridge_page::js::Js;
use bridge_records::{Access, value_of};
use vtable_tools::{Code, Result};

use crate::columns::new_column;
use crate::{VTable, cell_args};

impl VTable {
    pub fn pivot_columns(&self) -> Vec<GridColumn> {
        let lists = [
            ("options.rows", "dimensionKey", Place::Dimension),
            ("options.columns", "dimensionKey", Place::Dimension),
            ("options.indicators", "indicatorKey", Place::Indicator),
        ];
        let columns = lists.into_iter().flat_map(|(list, key, place)| {
            self.table.get(list).items().filter_map(move |define| {
                let key = define.string().or_else(|| define.get(key).string())?;
                let accessor = match place {
                    Place::Indicator => self.indicator_accessor(key.clone()),
                    _ => Accessor::Key(key.clone()),
                };
                Some(GridColumn { key: Some(key), ..new_column(accessor, place, None, define) })
            })
        });
        columns.collect()
    }

    pub fn pivot_shown(&self, records: &Js) -> Result<Vec<bool>> {
        let (dataset, is_filtered) = (self.table.get("dataset"), self.filter_rules().len() > 0);
        records
            .items()
            .map(|record| {
                Ok(!is_filtered
                    || record.is_nullish()
                    || dataset.call("filterRecord", (record,))?.is_truthy())
            })
            .collect()
    }

    /// Finds the cell by the record's dimensions, and accepts it only if that record alone lies behind it.
    pub fn pivot_cell(&self, record: &Js, column: &GridColumn) -> Result<Cell> {
        let refuse = |why: String| Err(Code::NotEditable.error(why));
        if self.kind() == Kind::PivotChart {
            return refuse("A pivot chart has no editors.".into());
        }
        let indicator = column.key.clone().unwrap_or_default();
        let (cols, rows) = self.size();
        let (first_col, first_row) = (
            self.count("rowHeaderLevelCount") + self.row_number_columns(),
            self.count("columnHeaderLevelCount"),
        );
        // Of the lines whose headers agree with the record, the one with the most of them is not a total.
        let agreement = |at: Cell, side: &'static str| {
            let path = self.table.call("getCellHeaderPaths", cell_args(at)).ok()?.get(side);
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
        let behind = self.table.call("getCellOriginRecord", cell_args(at))?;
        let behind = if behind.is_array() { behind } else { behind.present().into_iter().collect() };
        if behind.len() > 1 {
            return refuse(format!(
                "{} records lie behind its cell in the pivot table, and VTable would change only the display.",
                behind.len()
            ));
        }
        let is_shown = self.layout_map().call("getIndicatorKey", cell_args(at))?.text() == indicator
            && value_of(&self.table.call("getCellOriginValue", cell_args(at))?)
                == value_of(&column.accessor.get(record)?);
        if behind.at(0) == *record && is_shown {
            Ok(at)
        } else {
            refuse("No cell of the pivot table shows this value as it is stored.".into())
        }
    }
}

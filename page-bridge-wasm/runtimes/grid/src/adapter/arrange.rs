//! Changes what the user sees: sort, filter, page, scroll, selection, column order and widths.

use std::collections::BTreeSet;

use bridge_page::js::Js;
use vtable_tools::{Code, Result};
use wasm_bindgen::JsValue;

use super::settings::as_list;
use super::{Accessor, Block, Cell, Grid, GridColumn, Place};

/// A part of the view that can be noted and put back.
#[derive(Clone, PartialEq)]
pub enum Setting {
    Filter(Vec<Js>),
    /// Each key's field and order.
    Sort(Vec<(Js, Js)>),
    PivotSort(Vec<Js>),
    Page(usize),
    Selection(Vec<Block>),
    /// Top and left.
    Scroll([Js; 2]),
}

impl Setting {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Filter(_) => "filter",
            Self::Sort(_) | Self::PivotSort(_) => "sort",
            Self::Page(_) => "page",
            Self::Selection(_) => "selection",
            Self::Scroll(_) => "scroll",
        }
    }
}

/// A column as a thing that has a width and a place. It stays the same when the column is moved.
#[derive(Clone, PartialEq)]
pub struct ColumnId(Js);

fn unsupported(why: &str) -> vtable_tools::Error {
    Code::Unsupported.error(why)
}

impl Grid {
    /// In the order in which they must be put back.
    pub fn settings(&self) -> [Setting; 5] {
        let sort = match self.kind().is_pivot() {
            true => Setting::PivotSort(self.0.get("internalProps.dataConfig.sortRules").items().collect()),
            false => {
                let keys = as_list(self.0.get("internalProps.sortState"))
                    .items()
                    .map(|key| (key.get("field"), key.get("order")));
                Setting::Sort(keys.filter(|(_, order)| order.text().to_lowercase() != "normal").collect())
            }
        };
        [
            Setting::Filter(self.filter_rules().items().collect()),
            sort,
            Setting::Page(self.count("pagination.currentPage")),
            Setting::Selection(self.selection()),
            Setting::Scroll([self.0.get("scrollTop"), self.0.get("scrollLeft")]),
        ]
    }

    /// Returns how many ticked records it hides.
    pub fn apply(&self, setting: &Setting) -> Result<usize> {
        match setting {
            Setting::Filter(_) if self.is_lazy() => {
                return Err(unsupported("VTable can't filter records that are loaded on demand."));
            }
            Setting::Filter(_) if self.is_gantt_task_list() => {
                return Err(unsupported(
                    "A Gantt chart's timeline would not follow a filter on its task list.",
                ));
            }
            Setting::Filter(rules) => return self.refilter(&rules.iter().collect(), || Ok(())),
            Setting::Sort(keys) => self.sort(keys)?,
            Setting::PivotSort(rules) => {
                drop(self.0.call("updateSortRules", (rules.iter().collect::<Js>(),))?)
            }
            Setting::Page(page) => self.turn_to(*page)?,
            Setting::Selection(blocks) => self.select(blocks)?,
            Setting::Scroll([top, left]) => {
                self.0.set("scrollTop", top).and_then(|()| self.0.set("scrollLeft", left))?
            }
        }
        Ok(0)
    }

    /// The setting that sorts by `column` alone, or not at all.
    pub fn sorting(&self, key: Option<(&GridColumn, &str)>) -> Result<Setting> {
        let Some((column, order)) = key else {
            return Ok(if self.kind().is_pivot() {
                Setting::PivotSort(Vec::new())
            } else {
                Setting::Sort(Vec::new())
            });
        };
        match column.place {
            Place::Dimension => {
                let rule = Js::object([
                    ("sortField", column.accessor.name().into()),
                    ("sortType", order.to_uppercase().into()),
                ]);
                Ok(Setting::PivotSort(vec![rule]))
            }
            Place::Indicator => Err(unsupported(
                "A pivot table is sorted by one of its dimensions; an indicator has many columns.",
            )),
            Place::Line(_) if column.toggle.is_some() => {
                Err(unsupported("VTable would sort by the records' own values, not by what is ticked."))
            }
            Place::Line(_)
                if column.define.get("sort") != Js::of(false) && !column.define.get("field").is_nullish() =>
            {
                Ok(Setting::Sort(vec![(column.define.get("field"), Js::of(order))]))
            }
            _ => Err(unsupported(
                "The app does not let the grid sort by this column. Use ORDER BY in a query.",
            )),
        }
    }

    fn sort(&self, keys: &[(Js, Js)]) -> Result<()> {
        if self.is_lazy() {
            return Err(unsupported("Sorting would make VTable fetch every record that is not loaded."));
        }
        if self.is_gantt_task_list() {
            return Err(unsupported("A Gantt chart's timeline would not follow a sort of its task list."));
        }
        let state = |field: &Js, order: JsValue| Js::object([("field", field.into()), ("order", order)]);
        // Old versions can't be given no sort, only the present one turned off.
        let states: Vec<_> = match keys {
            [] => as_list(self.0.get("internalProps.sortState"))
                .items()
                .map(|key| state(&key.get("field"), "normal".into()))
                .collect(),
            keys => keys.iter().map(|(field, order)| state(field, order.into())).collect(),
        };
        let states = match &states[..] {
            [] => return Ok(()),
            [only] if !self.0.get("internalProps.multipleSort").is_truthy() => only.clone(),
            several => several.iter().collect(),
        };
        self.0.call("updateSortState", (states, false))?;
        self.reorder().map(|()| self.repaint())
    }

    /// Not by `updatePagination`, which wipes the checkboxes.
    fn turn_to(&self, page: usize) -> Result<()> {
        let paging = self.0.get("pagination");
        if paging.is_object() && page != self.count("pagination.currentPage") {
            paging.set("currentPage", page)?;
            self.page_by(&paging)?;
            self.recount()?;
            self.repaint();
        }
        Ok(())
    }

    fn select(&self, blocks: &[Block]) -> Result<()> {
        let (cols, rows) = self.size();
        let corner = |col: usize, row: usize| {
            Js::object([("col", col.min(cols - 1).into()), ("row", row.min(rows - 1).into())]).into()
        };
        let range = |block: &Block| {
            Js::object([
                ("start", corner(block.col, block.row)),
                (
                    "end",
                    corner(
                        block.col.saturating_add(block.width - 1),
                        block.row.saturating_add(block.height - 1),
                    ),
                ),
            ])
        };
        self.0.call("clearSelected", ())?;
        let ranges: Js =
            blocks.iter().filter(|block| block.col < cols && block.row < rows).map(range).collect();
        self.0.call("selectCells", (ranges,)).map(drop)
    }

    /// Scrolls only along an axis on which the cell is not in plain sight.
    pub fn scroll_to(&self, col: Option<usize>, row: Option<usize>) -> Result<()> {
        let (cols, rows) = self.visible_lines()?;
        // The lines at the edges may be cut off.
        let is_clear = |lines: &BTreeSet<usize>, line: usize| {
            [line.saturating_sub(1), line, line + 1].iter().all(|line| lines.contains(line))
        };
        let target = Js::object([
            ("col", col.filter(|col| !is_clear(&cols, *col)).into()),
            ("row", row.filter(|row| !is_clear(&rows, *row)).into()),
        ]);
        self.0.call("scrollToCell", (target,)).map(drop)
    }

    /// The page, from 0, of a record that passes the filter and has no collapsed ancestor.
    pub fn page_of(&self, record: &Js) -> Result<usize> {
        let Some(paging) = self.paging() else { return Ok(0) };
        let root =
            self.index_keys(&Js::from_iter([record]))?.pop().flatten().and_then(|key| key.0.first().copied());
        let roots = self.source().get("currentIndexedData").items().filter_map(|key| key.index());
        Ok(roots.take_while(|other| Some(*other) != root).count() / paging.per_page)
    }

    pub fn column_id(&self, col: usize) -> ColumnId {
        let define =
            self.layout().get("columnObjects").at(col.wrapping_sub(self.row_number_columns())).get("define");
        ColumnId(if self.kind().is_pivot() || self.is_transposed() || define.is_nullish() {
            Js::of(col)
        } else {
            define
        })
    }

    pub fn col_of(&self, id: &ColumnId) -> Option<usize> {
        (0..self.size().0).find(|col| self.column_id(*col) == *id)
    }

    /// The width, and whether it was set by hand, which keeps VTable from working it out again.
    pub fn width(&self, col: usize) -> Result<(f64, bool)> {
        let by_hand = self.0.get("internalProps._widthResizedColMap").call("has", (col,))?.is_truthy();
        Ok((self.0.call("getColWidth", (col,))?.number().unwrap_or_default(), by_hand))
    }

    pub fn set_width(&self, col: usize, (width, by_hand): (f64, bool)) -> Result<()> {
        self.0.call("setColWidth", (col, width))?;
        if !by_hand {
            self.0.get("internalProps._widthResizedColMap").call("delete", (col,))?;
        }
        self.0.get("scenegraph").call("updateNextFrame", ()).map(drop)
    }

    /// Moves a column as dragging its header would.
    pub fn move_line(&self, from: usize, to: usize) -> Result<()> {
        let is_by_position = |column: &GridColumn| {
            matches!(column.accessor, Accessor::Key(_))
                && column.toggle.is_none()
                && column.define.get("field").is_nullish()
        };
        if self.0.get("options.dragOrder.maintainArrayDataOrder").is_truthy()
            || self.columns().iter().any(is_by_position)
        {
            return Err(unsupported(
                "These columns are tied to positions in the records, so moving one would change the data or mislabel it.",
            ));
        }
        let (header_rows, header_cols) = self.headers();
        let header = if self.is_transposed() { header_cols } else { header_rows }.saturating_sub(1);
        let address = |at: Cell| Js::object([("col", at.col.into()), ("row", at.row.into())]);
        if from != to
            && !self
                .0
                .call(
                    "_moveHeaderPosition",
                    (address(self.cell_at(from, header)), address(self.cell_at(to, header))),
                )?
                .is_truthy()
        {
            return Err(unsupported(
                "VTable does not allow this move: a column needs a header, and stays under its parent header.",
            ));
        }
        self.0.get("internalProps._colRangeWidthsMap").call_if_present("clear", ())?;
        self.repaint();
        Ok(())
    }
}

//! The view step: sort, filter, page, scroll, selection, column order and widths.

use std::collections::BTreeSet;

use bridge_engine::grid::{
    Accessor, Aspect, Block, Direction, Folds, GridColumn, GridLayout, GridRead, GridView, Handle, Kind,
    Nodes, Place, Record, RecordSet, Setting, Sorter, Subset, Width,
};
use bridge_page::js::Js;
use bridge_records::array_of;
use vtable_tools::{Code, Error, Result};
use wasm_bindgen::JsValue;

use crate::columns::define_of;
use crate::folding::FirstStates;
use crate::record_set::Members;
use crate::{VTable, as_list, cell_to_js};

/// What a [`Setting`] holds.
#[derive(PartialEq)]
enum State {
    Filter(Vec<Js>),
    /// Each key's field and order, and whether VTable has sorted by them or only shows them.
    Sort(Vec<(Js, Js)>, bool),
    PivotSort(Vec<Js>),
    Page(usize),
    Selection(Vec<Block>),
    /// Top and left.
    Scroll([Js; 2]),
}

fn unsupported(why: &str) -> Error {
    Code::Unsupported.error(why)
}

impl GridView for VTable {
    fn settings(&self) -> Vec<Setting> {
        let sort = if self.kind().is_pivot() {
            State::PivotSort(self.table.get("internalProps.dataConfig.sortRules").items().collect())
        } else {
            State::Sort(self.sort_state(), self.is_sort_applied())
        };
        let states = [
            (Aspect::Filter, State::Filter(self.filter_rules().items().collect())),
            (Aspect::Sort, sort),
            (Aspect::Page, State::Page(self.count("pagination.currentPage"))),
            (Aspect::Selection, State::Selection(self.selection())),
            (Aspect::Scroll, State::Scroll([self.table.get("scrollTop"), self.table.get("scrollLeft")])),
        ];
        states.into_iter().map(|(aspect, state)| Setting { aspect, state: Handle::new(state) }).collect()
    }

    fn restore(&self, setting: &Setting) -> Result<()> {
        let put_back = || self.put_back(setting);
        self.as_history_step(|| match setting.state.get() {
            Some(State::Sort(keys, _)) => self.announcing_sort(keys, put_back).map(drop),
            _ => put_back(),
        })
    }

    fn restore_wiped(&self, setting: &Setting) -> Result<()> {
        self.outside_history(|| self.put_back(setting))
    }

    fn sort(&self, key: Option<(&GridColumn, Direction)>) -> Result<Sorter> {
        let Some((column, direction)) = key else {
            return if self.kind().is_pivot() {
                self.sort_pivot_by(&[]).map(|()| Sorter::Grid)
            } else {
                self.sort_list(&[])
            };
        };
        let (define, order) =
            (define_of(column), if direction == Direction::Ascending { "asc" } else { "desc" });
        match column.place {
            Place::Dimension => {
                let (field, order) = (column.accessor.name().into(), order.to_uppercase().into());
                self.sort_pivot_by(&[Js::object([("sortField", field), ("sortType", order)])])
                    .map(|()| Sorter::Grid)
            }
            Place::Indicator => Err(unsupported(
                "A pivot table is sorted by one of its dimensions; an indicator has many columns.",
            )),
            Place::Line(_) if column.toggle.is_some() => {
                Err(unsupported("VTable would sort by the records' own values, not by what is ticked."))
            }
            Place::Line(_) if define.get("sort") != Js::of(false) && !define.get("field").is_nullish() => {
                self.sort_list(&[(define.get("field"), Js::of(order))])
            }
            _ => Err(unsupported(
                "The app does not let the grid sort by this column. Use ORDER BY in a query.",
            )),
        }
    }

    fn filter(&self, only: Option<(RecordSet<'_>, &str)>) -> Result<()> {
        let rule = only.map(|(records, condition)| Members::of(records)?.into_filter_rule(condition));
        self.as_history_step(|| self.filter_by(rule.transpose()?.as_slice()))
    }

    fn hidden_ticks(&self) -> Result<usize> {
        self.hidden_tick_count()
    }

    fn sizes(&self) -> Vec<usize> {
        let all = self.source().get("dataSourceObj.records").or_else(|| self.table.get("records"));
        vec![all.len(), self.count("internalProps.dataSource.sourceLength"), self.size().1]
    }

    fn watch_filter(&self, on_reload: Box<dyn Fn()>) -> Result<()> {
        self.on_filter_miss(on_reload)
    }

    fn extend_filter(&self, records: Subset<'_>) -> Result<()> {
        self.add_to_filter(&array_of(records)?)
    }

    fn turn_to(&self, page: usize) -> Result<()> {
        self.as_history_step(|| self.show_page(page))
    }

    fn page_of(&self, record: &Record) -> Result<usize> {
        let Some(paging) = self.paging() else { return Ok(0) };
        let root = self
            .index_keys(&array_of(Subset::one(record))?)?
            .pop()
            .flatten()
            .and_then(|key| key.0.first().copied());
        let roots = self.source().get("currentIndexedData").items().filter_map(|key| key.index());
        Ok(roots.take_while(|other| Some(*other) != root).count() / paging.per_page)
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
        let had_any = !self.selection().is_empty();
        self.table.call("clearSelected", ())?;
        let ranges: Js =
            blocks.iter().filter(|block| block.col < cols && block.row < rows).map(range).collect();
        self.table.call("selectCells", (ranges,)).map(|_| self.announce_selection(had_any))
    }

    /// Scrolls only along an axis on which the cell is not in plain sight.
    fn scroll_to(&self, col: Option<usize>, row: Option<usize>) -> Result<()> {
        let (cols, rows) = self.visible_lines()?;
        // The lines at the edges may be cut off.
        let is_clear = |lines: &BTreeSet<usize>, line: usize| {
            [line.saturating_sub(1), line, line + 1].iter().all(|line| lines.contains(line))
        };
        let target = Js::object([
            ("col", col.filter(|col| !is_clear(&cols, *col)).into()),
            ("row", row.filter(|row| !is_clear(&rows, *row)).into()),
        ]);
        self.table.call("scrollToCell", (target,))?;
        row.map_or(Ok(()), |row| self.scroll_clear_of_titles(row))
    }

    fn highlight(&self, records: RecordSet<'_>, column: Option<&GridColumn>) -> Result<()> {
        self.colour(Members::of(records)?, column)
    }

    fn clear_highlight(&self) -> Result<bool> {
        self.remove_colour()
    }

    fn column_id(&self, col: usize) -> Handle {
        let define = self
            .layout_map()
            .get("columnObjects")
            .at(col.wrapping_sub(self.row_number_columns()))
            .get("define");
        if self.kind().is_pivot() || self.is_transposed() || define.is_nullish() {
            Handle::new(col)
        } else {
            Handle::new(define)
        }
    }

    fn width(&self, col: usize) -> Result<Width> {
        let is_manual = self.table.get("internalProps._widthResizedColMap").call("has", (col,))?.is_truthy();
        Ok(Width { pixels: self.table.call("getColWidth", (col,))?.number().unwrap_or_default(), is_manual })
    }

    fn set_width(&self, col: usize, width: Width) -> Result<()> {
        self.table.call("setColWidth", (col, width.pixels))?;
        if !width.is_manual {
            self.table.get("internalProps._widthResizedColMap").call("delete", (col,))?;
        }
        self.table.get("scenegraph").call("updateNextFrame", ())?;
        self.announce_width(col)
    }

    fn move_line(&self, from: usize, to: usize) -> Result<()> {
        self.check_not_calendar()?;
        let is_by_position = |column: &GridColumn| {
            matches!(column.accessor, Accessor::Key(_))
                && column.toggle.is_none()
                && define_of(column).get("field").is_nullish()
        };
        if self.table.get("options.dragOrder.maintainArrayDataOrder").is_truthy()
            || self.columns().iter().any(is_by_position)
        {
            return Err(unsupported(
                "These columns are tied to positions in the records, so moving one would change the data or mislabel it.",
            ));
        }
        let header = self.dimensions().header_depth().saturating_sub(1);
        if from != to
            && !self
                .table
                .call(
                    "_moveHeaderPosition",
                    (cell_to_js(self.cell_at(from, header)), cell_to_js(self.cell_at(to, header))),
                )?
                .is_truthy()
        {
            return Err(unsupported(
                "VTable does not allow this move: a column needs a header, and stays under its parent header.",
            ));
        }
        self.table.get("internalProps._colRangeWidthsMap").call_if_present("clear", ())?;
        self.repaint();
        if from != to {
            self.announce_move(self.cell_at(from, header), self.cell_at(to, header));
        }
        Ok(())
    }

    fn can_fold(&self) -> bool {
        match self.kind() {
            Kind::Tree | Kind::Grouped => true,
            Kind::Pivot | Kind::PivotChart => {
                self.layout_map().get("rowHierarchyType").text().contains("tree")
            }
            Kind::List => self.master_plugin().is_some(),
        }
    }

    fn set_open(&self, nodes: Nodes<'_>, open: bool, folds: &mut Folds) -> Result<usize> {
        let states = folds.as_ref().and_then(Handle::get).cloned().map_or_else(FirstStates::new, Ok)?;
        let changed = self.fold_nodes(nodes, open, &states);
        *folds = (!states.is_empty()).then(|| Handle::new(states));
        changed
    }

    fn restore_folds(&self, folds: &Handle) -> Result<()> {
        folds.get().map_or(Ok(()), |states| self.fold_back(states))
    }
}

impl VTable {
    fn put_back(&self, setting: &Setting) -> Result<()> {
        match setting.state.get().ok_or_else(|| unsupported("The setting is not one of this table's."))? {
            State::Filter(rules) => self.filter_by(rules),
            State::Sort(keys, is_applied) => self.sort_by(keys, *is_applied),
            State::PivotSort(rules) => self.sort_pivot_by(rules),
            State::Page(page) => self.show_page(*page),
            State::Selection(blocks) => self.select(blocks),
            State::Scroll([top, left]) => {
                self.table.set("scrollTop", top).and_then(|()| self.table.set("scrollLeft", left))
            }
        }
    }

    /// Not by `updatePagination`, which wipes the checkboxes.
    pub fn show_page(&self, page: usize) -> Result<()> {
        let paging = self.table.get("pagination");
        if !paging.is_object() || page == self.count("pagination.currentPage") {
            return Ok(());
        }
        self.keeping_details_open(|| {
            paging.set("currentPage", page)?;
            self.page_by(&paging)?;
            self.recount().map(|()| self.repaint())
        })
    }

    pub fn filter_by(&self, rules: &[Js]) -> Result<()> {
        self.check_not_calendar()?;
        if self.is_lazy() {
            return Err(unsupported("VTable can't filter records that are loaded on demand."));
        }
        if self.is_gantt_task_list() {
            return Err(unsupported("A Gantt chart's timeline would not follow a filter on its task list."));
        }
        let rules = rules.iter().collect();
        if self.kind().is_pivot() {
            self.align_filter_plugin(&rules)?;
        }
        self.refilter(&rules, || self.align_filter_plugin(&rules))
    }

    fn sort_pivot_by(&self, rules: &[Js]) -> Result<()> {
        self.table.call("updateSortRules", (rules.iter().collect::<Js>(),)).map(drop)
    }

    fn sort_list(&self, keys: &[(Js, Js)]) -> Result<Sorter> {
        self.check_sortable()?;
        self.as_history_step(|| self.announcing_sort(keys, || self.sort_by(keys, true)))
    }

    fn check_sortable(&self) -> Result<()> {
        self.check_not_calendar()?;
        if self.is_lazy() {
            return Err(unsupported("Sorting would make VTable fetch every record that is not loaded."));
        }
        if self.is_gantt_task_list() {
            return Err(unsupported("A Gantt chart's timeline would not follow a sort of its task list."));
        }
        Ok(())
    }

    /// Unless it `is_applied`, only the headers show it.
    pub fn sort_by(&self, keys: &[(Js, Js)], is_applied: bool) -> Result<()> {
        self.check_sortable()?;
        let state = |field: &Js, order: JsValue| Js::object([("field", field.into()), ("order", order)]);
        // Old versions can't be given no sort, only the present one turned off.
        let states: Vec<_> = match keys {
            [] => as_list(self.table.get("internalProps.sortState"))
                .items()
                .map(|key| state(&key.get("field"), "normal".into()))
                .collect(),
            keys => keys.iter().map(|(field, order)| state(field, order.into())).collect(),
        };
        let states = match &states[..] {
            [] => return Ok(()),
            [only] if !self.table.get("internalProps.multipleSort").is_truthy() => only.clone(),
            several => several.iter().collect(),
        };
        self.keeping_details_open(|| {
            self.table.call("updateSortState", (states, false))?;
            self.reorder_by(if is_applied { keys } else { &[] }).map(|()| self.repaint())
        })
    }
}

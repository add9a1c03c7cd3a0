//! Selected rows, and the cell with the focus. Ranges of cells are a part of AG Grid Enterprise.

use std::collections::BTreeSet;

use bridge_engine::grid::{Block, Cell, GridLayout};
use bridge_page::js::Js;
use bridge_records::loops::{positions, read};
use vtable_tools::{Code, Result};

use crate::layout::Row;
use crate::{AgGrid, loops};

#[derive(PartialEq)]
pub struct Selection {
    nodes: Vec<Js>,
    /// A row, and a column.
    focus: Option<(Row, Js)>,
}

impl AgGrid {
    fn selected_nodes(&self) -> Js {
        self.ask("selectionSvc", "getSelectedNodes").or_else(|| Js::from_iter::<[Js; 0]>([]))
    }

    /// The index of each selected row, unless the filter hides it.
    pub fn selected_indexes(&self) -> Result<Vec<Option<usize>>> {
        loops::row_indexes(&self.bean("rowModel"), &self.selected_nodes())
    }

    pub fn focused_cell(&self) -> Option<Cell> {
        let header = self.bean("focusSvc.focusedHeader");
        let in_header = || {
            let row = self.row_plan().number(Row::Header(header.get("headerRowIndex").index()?))?;
            Some(Cell { col: self.col_of(&header.get("column"))?, row })
        };
        self.cell_at_position(&self.ask("focusSvc", "getFocusedCell")).or_else(in_header)
    }

    pub fn selected_blocks(&self) -> Vec<Block> {
        let (plan, width) = (self.row_plan(), self.displayed_columns().len());
        let indexes = self.selected_indexes().unwrap_or_default().into_iter().flatten();
        let rows = Vec::from_iter(
            indexes.filter_map(|index| plan.number(Row::Body(index))).collect::<BTreeSet<_>>(),
        );
        let runs = rows.chunk_by(|one, next| one + 1 == *next);
        let runs =
            runs.filter_map(|run| Some(Block { col: 0, row: *run.first()?, width, height: run.len() }));
        let focus = self.focused_cell().map(|at| self.range_at(at));
        runs.chain(focus).collect()
    }

    pub fn selection_state(&self) -> Selection {
        let focus = self.ask("focusSvc", "getFocusedCell");
        Selection {
            nodes: self.selected_nodes().items().collect(),
            focus: Row::of(&focus).map(|row| (row, focus.get("column"))),
        }
    }

    pub fn set_selection(&self, wanted: &Selection) -> Result<()> {
        let (now, nodes) = (self.selected_nodes(), wanted.nodes.iter().collect::<Js>());
        // The app may have dropped some of them since.
        let nodes = loops::nodes_of(&self.bean("rowModel"), &read(&nodes, &Js::of("data"))?)?;
        let nodes: Js =
            nodes.items().filter(|node| node.is_object() && !node.get("isStandIn").is_truthy()).collect();
        for (these, others, is_selected) in [(&now, &nodes, false), (&nodes, &now, true)] {
            let changing = these.items().zip(positions(others, these)?).filter(|(_, place)| place.is_none());
            let params = Js::object([
                ("nodes", changing.map(|(node, _)| node).collect::<Js>().into()),
                ("newValue", is_selected.into()),
                ("source", "rowClicked".into()),
            ]);
            if params.get("nodes").len() > 0 {
                self.bean("selectionSvc").call("setNodesSelected", (params,))?;
            }
        }
        let focus = self.bean("focusSvc");
        match &wanted.focus {
            own if *own == self.selection_state().focus => Ok(()),
            None => focus.call("clearFocusedCell", ()).map(drop),
            Some((row, column)) => {
                let node = self.node_in(*row);
                let position = Js::object([
                    ("rowIndex", node.get("rowIndex").into()),
                    ("rowPinned", node.get("rowPinned").into()),
                    ("column", column.into()),
                ]);
                node.present().map_or(Ok(()), |_| focus.call("setFocusedCell", (position,)).map(drop))
            }
        }
    }

    pub fn select_blocks(&self, blocks: &[Block]) -> Result<()> {
        let (plan, cols) = (self.row_plan(), self.displayed_columns().len());
        let refuse =
            |why: &str| Err(Code::Unsupported.error(format!("{why} highlight can mark any records.")));
        if let [Block { col, row, width: 1, height: 1 }] = *blocks
            && row >= plan.headers
        {
            let focus = Some((plan.at(row), self.column_at(col)));
            return self.set_selection(&Selection { focus, ..self.selection_state() });
        }
        let in_body = |block: &Block| {
            block.row.max(plan.body_start())..block.row.saturating_add(block.height).min(plan.body_end())
        };
        let nodes: Vec<_> = blocks.iter().flat_map(in_body).map(|row| self.node_in(plan.at(row))).collect();
        let option = self.option("rowSelection");
        let mode = option
            .get("mode")
            .or_else(|| option.clone())
            .string()
            .filter(|_| self.has_module("RowSelection"));
        match mode.as_deref() {
            _ if blocks.iter().any(|block| block.col > 0 || block.width < cols) => {
                refuse("This grid selects whole rows or one cell, and no other range.")
            }
            None if !blocks.is_empty() => refuse("The app does not let rows be selected."),
            Some("single" | "singleRow") if nodes.len() > 1 => {
                refuse("The app lets only one row be selected.")
            }
            _ if nodes
                .iter()
                .any(|node| node.get("data").is_nullish() || !node.get("selectable").is_truthy()) =>
            {
                refuse("Some of these rows are not loaded, or the app does not let them be selected.")
            }
            _ => self.set_selection(&Selection { nodes, focus: None }),
        }
    }
}

//! Opens and closes the nodes of a tree, the groups of a grouped table, and a pivot table's row headers.

use std::collections::HashSet;

use bridge_engine::grid::{Cell, GridLayout, GridRead, Kind, Nodes, Records};
use bridge_page::js::Js;
use bridge_records::{JsRecords, array_of, loops};
use vtable_tools::Result;

use crate::{VTable, cell_args, is_group};

/// A `Map` from each node that was opened or closed to whether it was open at first. Group titles and pivot
/// headers are made anew all the time, so those go by their path of names.
#[derive(Clone, PartialEq)]
pub struct FirstStates(Js);

impl FirstStates {
    pub fn new() -> Result<Self> {
        Js::global().get("Map").construct(()).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.get("size").is_truthy()
    }

    pub fn note(&self, node: &Js, was_open: bool) -> Result<()> {
        if self.first_state(node).is_none() { self.0.call("set", (node, was_open)).map(drop) } else { Ok(()) }
    }

    fn first_state(&self, node: &Js) -> Option<bool> {
        self.0.call("get", (node,)).ok()?.raw().as_bool()
    }
}

fn state_name(open: bool) -> &'static str {
    if open { "expand" } else { "collapse" }
}

fn name_of(view: &Records, row: usize) -> Js {
    let title = |row: usize| format!("{:?}", view.node(row).get("vtableMergeName").text());
    match view.node(row) {
        group if is_group(&group) => {
            Js::of([row].into_iter().chain(view.ancestors(row)).map(title).collect::<String>())
        }
        record => record,
    }
}

impl VTable {
    /// Runs `regroup`, after which each group is a new object that knows nothing of having been open.
    pub fn keeping_groups_open(&self, regroup: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.kind() != Kind::Grouped {
            return regroup();
        }
        let groups = |view: Records| {
            (0..view.rows())
                .filter_map(move |row| Some((Some(view.node(row)).filter(is_group)?, name_of(&view, row))))
        };
        let states = FirstStates::new()?;
        groups(self.view_records()?).try_for_each(|(group, name)| {
            states.note(&name, group.get("hierarchyState").text() == state_name(true))
        })?;
        regroup()?;
        groups(self.view_records()?).try_for_each(|(group, name)| {
            states.first_state(&name).map_or(Ok(()), |open| group.set("hierarchyState", state_name(open)))
        })
    }

    /// Returns how many nodes it changed.
    pub fn fold_nodes(&self, nodes: Nodes<'_>, open: bool, folds: &FirstStates) -> Result<usize> {
        let records = match nodes {
            Nodes::All => None,
            Nodes::Above(records) | Nodes::At(records) => Some(array_of(records)?),
        };
        if self.kind().is_pivot() {
            let is_wanted =
                |at| records.as_ref().is_none_or(|records| self.pivot_header_leads_to(at, records));
            return self.fold_pivot(folds, &|at, _| is_wanted(at).then_some(open));
        }
        if self.master_plugin().is_none() || matches!(nodes, Nodes::Above(_)) {
            return self.fold_list(nodes, records, open, folds);
        }
        // Closing a row leaves its group open.
        let groups =
            if open || records.is_none() { self.fold_list(nodes, records.clone(), open, folds)? } else { 0 };
        let chosen = records.map(|records| Js::global().get("Set").construct((records,))).transpose()?;
        let is_chosen = |record: &Js| {
            chosen
                .as_ref()
                .is_none_or(|chosen| chosen.call("has", (record,)).is_ok_and(|has| has.is_truthy()))
        };
        Ok(groups + self.fold_details(folds, &|record| is_chosen(record).then_some(open))?)
    }

    /// `records` are those of `nodes`.
    fn fold_list(
        &self,
        nodes: Nodes<'_>,
        records: Option<Js>,
        open: bool,
        folds: &FirstStates,
    ) -> Result<usize> {
        if self.kind() == Kind::List {
            return Ok(0);
        }
        let Some(records) = records else { return self.fold(folds, &|_, _| Some(open)) };
        let (view, mut chosen) = (self.view_records()?, HashSet::new());
        for row in loops::positions(&view.nodes(), &records)?.into_iter().flatten() {
            match nodes {
                Nodes::Above(_) => chosen.extend(view.ancestors(row)),
                _ if self.kind() == Kind::Grouped => chosen.extend(view.parent(row)),
                _ => chosen.extend([row]),
            }
        }
        self.fold(folds, &|row, _| chosen.contains(&row).then_some(open))
    }

    pub fn fold_back(&self, folds: &FirstStates) -> Result<()> {
        self.fold_details(&FirstStates::new()?, &|record| folds.first_state(record))?;
        match self.kind() {
            Kind::List => Ok(()),
            kind if kind.is_pivot() => {
                self.fold_pivot(&FirstStates::new()?, &|_, node| folds.first_state(node)).map(drop)
            }
            _ => self.fold(&FirstStates::new()?, &|_, node| folds.first_state(node)).map(drop),
        }
    }

    /// `wanted` gets a node's row in the view and its name in [`FirstStates`].
    fn fold(&self, folds: &FirstStates, wanted: &dyn Fn(usize, &Js) -> Option<bool>) -> Result<usize> {
        let (view, mut changed, mut to_fetch) = (self.view_records()?, 0, Vec::new());
        let (is_master, mut toggled) = (self.master_plugin().is_some(), Vec::new());
        for (row, children) in loops::read(&view.nodes(), &Js::of("children"))?.items().enumerate() {
            if children.len() == 0 && children != Js::of(true) {
                continue;
            }
            let node = view.node(row);
            if is_master && !is_group(&node) {
                continue;
            }
            let name = name_of(&view, row);
            let is_open = node.get("hierarchyState").text() == state_name(true);
            if wanted(row, &name) == Some(!is_open) {
                folds.note(&name, is_open)?;
                if children.is_array() {
                    node.set("hierarchyState", state_name(!is_open))?;
                    toggled.push(node);
                } else {
                    to_fetch.push(node);
                }
                changed += 1;
            }
        }
        if changed > 0 {
            self.keeping_details_open(|| self.reorder().map(|()| self.repaint()))?;
        }
        let tree_line = self
            .layout_map()
            .get("columnObjects")
            .items()
            .position(|column| column.get("define.tree").is_truthy());
        let line = self.row_number_columns() + tree_line.unwrap_or(0);
        self.announce_folds(&toggled, line)?;
        // The app fetches these children when it hears of the node being opened.
        for node in to_fetch {
            let at = self.on_page(&Js::from_iter([node]))?.cells_along(line).next().flatten();
            match at {
                Some(at) => drop(self.table.call("toggleHierarchyState", cell_args(at))?),
                None => changed -= 1,
            }
        }
        Ok(changed)
    }

    fn fold_pivot(&self, folds: &FirstStates, wanted: &dyn Fn(Cell, &Js) -> Option<bool>) -> Result<usize> {
        let (mut row, mut changed) = (self.headers().0, 0);
        // Opening a header adds rows below it, which are then visited too.
        while row < self.size().1 {
            for at in (self.row_number_columns()..self.headers().1).map(|col| Cell { col, row }) {
                let state = self.table.call("getHierarchyState", cell_args(at))?.text();
                let (is_open, name) =
                    (state == state_name(true), Js::of(format!("{:?}", self.header_path(at, false))));
                if state == state_name(is_open) && wanted(at, &name) == Some(!is_open) {
                    folds.note(&name, is_open)?;
                    self.table.call("toggleHierarchyState", cell_args(at))?;
                    changed += 1;
                }
            }
            row += 1;
        }
        Ok(changed)
    }

    fn pivot_header_leads_to(&self, at: Cell, records: &Js) -> bool {
        let path =
            self.table.call("getCellHeaderPaths", cell_args(at)).unwrap_or_default().get("rowHeaderPaths");
        let steps: Vec<_> =
            path.items().map(|step| (step.get("dimensionKey"), step.get("value").text())).collect();
        records.items().any(|record| steps.iter().all(|(key, value)| record.at(key).text() == *value))
    }
}

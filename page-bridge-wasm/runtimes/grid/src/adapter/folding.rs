//! Opens and closes the nodes of a tree, the groups of a grouped table, and a pivot table's row headers.

use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::{Cell, Grid, Kind, Records, is_group, loops};

/// Which nodes to open or close.
pub enum Nodes<'a> {
    All,
    /// Those that must be open for these records to be seen.
    Above(&'a Js),
    /// These records, or the innermost groups that hold them.
    At(&'a Js),
}

/// A `Map` from each node that was opened or closed to whether it was open at first. Group titles and pivot
/// headers are made anew all the time, so those go by their path of names.
#[derive(Clone)]
pub struct Folds(Js);

impl Folds {
    pub fn new() -> Result<Self> {
        Js::global().get("Map").construct(()).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.get("size").is_truthy()
    }

    fn note(&self, node: &Js, was_open: bool) -> Result<()> {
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
    let title = |row: usize| format!("{:?}", view.get(row).get("vtableMergeName").text());
    match view.get(row) {
        group if is_group(&group) => {
            Js::of([row].into_iter().chain(view.ancestors(row)).map(title).collect::<String>())
        }
        record => record,
    }
}

impl Grid {
    /// Runs `regroup`, after which each group is a new object that knows nothing of having been open.
    pub(super) fn keeping_groups_open(&self, regroup: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.kind() != Kind::Grouped {
            return regroup();
        }
        let groups = |view: Records| {
            (0..view.len())
                .filter_map(move |row| Some((Some(view.get(row)).filter(is_group)?, name_of(&view, row))))
        };
        let states = Folds::new()?;
        groups(self.view()?).try_for_each(|(group, name)| {
            states.note(&name, group.get("hierarchyState").text() == state_name(true))
        })?;
        regroup()?;
        groups(self.view()?).try_for_each(|(group, name)| {
            states.first_state(&name).map_or(Ok(()), |open| group.set("hierarchyState", state_name(open)))
        })
    }

    /// Returns how many nodes it changed.
    pub fn set_open(&self, nodes: &Nodes<'_>, open: bool, folds: &Folds) -> Result<usize> {
        if self.kind().is_pivot() {
            return self.fold_pivot(folds, &|at, _| self.pivot_header_is_among(at, nodes).then_some(open));
        }
        if self.kind() == Kind::List {
            return Ok(0);
        }
        let view = self.view()?;
        let mut chosen = vec![matches!(nodes, Nodes::All); view.len()];
        if let Nodes::Above(records) | Nodes::At(records) = nodes {
            for row in loops::positions(&view.nodes, records)?.into_iter().flatten() {
                let rows: Vec<_> = match nodes {
                    Nodes::Above(_) => view.ancestors(row).collect(),
                    _ if self.kind() == Kind::Grouped => view.parent(row).into_iter().collect(),
                    _ => vec![row],
                };
                rows.into_iter()
                    .for_each(|row| chosen.get_mut(row).into_iter().for_each(|chosen| *chosen = true));
            }
        }
        self.fold(folds, &|row, _| (chosen.get(row) == Some(&true)).then_some(open))
    }

    pub fn restore_folds(&self, folds: &Folds) -> Result<()> {
        match self.kind() {
            Kind::List => Ok(()),
            kind if kind.is_pivot() => {
                self.fold_pivot(&Folds::new()?, &|_, node| folds.first_state(node)).map(drop)
            }
            _ => self.fold(&Folds::new()?, &|_, node| folds.first_state(node)).map(drop),
        }
    }

    pub fn check_can_fold(&self) -> Result<()> {
        let is_pivot_tree =
            self.kind().is_pivot() && self.layout().get("rowHierarchyType").text().contains("tree");
        match self.kind() {
            Kind::Tree | Kind::Grouped => Ok(()),
            _ if is_pivot_tree => Ok(()),
            _ => {
                Err(Code::Unsupported
                    .error("This table has no tree and no groups, so nothing opens or closes."))
            }
        }
    }

    /// `wanted` gets a node's row in the view and its name in [`Folds`].
    fn fold(&self, folds: &Folds, wanted: &dyn Fn(usize, &Js) -> Option<bool>) -> Result<usize> {
        let (view, mut changed, mut to_fetch) = (self.view()?, 0, Vec::new());
        for (row, children) in
            loops::read(&view.nodes, &Js::of("children"), &Js::UNDEFINED)?.items().enumerate()
        {
            if children.len() == 0 && children != Js::of(true) {
                continue;
            }
            let node = view.get(row);
            let name = name_of(&view, row);
            let is_open = node.get("hierarchyState").text() == state_name(true);
            if wanted(row, &name) == Some(!is_open) {
                folds.note(&name, is_open)?;
                if children.is_array() {
                    node.set("hierarchyState", state_name(!is_open))?
                } else {
                    to_fetch.push(node)
                }
                changed += 1;
            }
        }
        if changed > 0 {
            self.reorder()?;
            self.repaint();
        }
        // The app fetches these children when it hears of the node being opened.
        let tree_line = self
            .layout()
            .get("columnObjects")
            .items()
            .position(|column| column.get("define.tree").is_truthy());
        for node in to_fetch {
            let at = self
                .on_page(&Js::from_iter([node]))?
                .cells_along(self.row_number_columns() + tree_line.unwrap_or(0))
                .next()
                .flatten();
            match at {
                Some(at) => drop(self.0.call("toggleHierarchyState", at.args())?),
                None => changed -= 1,
            }
        }
        Ok(changed)
    }

    fn fold_pivot(&self, folds: &Folds, wanted: &dyn Fn(Cell, &Js) -> Option<bool>) -> Result<usize> {
        let (mut row, mut changed) = (self.headers().0, 0);
        // Opening a header adds rows below it, which are then visited too.
        while row < self.size().1 {
            for at in (self.row_number_columns()..self.headers().1).map(|col| Cell { col, row }) {
                let state = self.0.call("getHierarchyState", at.args())?.text();
                let (is_open, name) =
                    (state == state_name(true), Js::of(format!("{:?}", self.header_path(at, false))));
                if state == state_name(is_open) && wanted(at, &name) == Some(!is_open) {
                    folds.note(&name, is_open)?;
                    self.0.call("toggleHierarchyState", at.args())?;
                    changed += 1;
                }
            }
            row += 1;
        }
        Ok(changed)
    }

    fn pivot_header_is_among(&self, at: Cell, nodes: &Nodes<'_>) -> bool {
        let (Nodes::Above(records) | Nodes::At(records)) = nodes else { return true };
        let path = self.0.call("getCellHeaderPaths", at.args()).unwrap_or_default().get("rowHeaderPaths");
        let steps: Vec<_> =
            path.items().map(|step| (step.get("dimensionKey"), step.get("value").text())).collect();
        records.items().any(|record| steps.iter().all(|(key, value)| record.at(key).text() == *value))
    }
}

//! The app's own records, and where each stands in the grid's view of them.
//!
//! `table.records` is not the app's array: it is a copy under a filter, and group titles under `groupBy`.

use bridge_page::js::Js;
use vtable_tools::Result;

use super::{Grid, Kind, loops};

/// The most records read from a source that makes them on demand.
const MAX_LAZY_RECORDS: usize = 2_000_000;

/// The source records at one moment, depth first. A row is an index into `nodes`.
#[derive(Clone)]
pub struct Records {
    /// The array that holds the top level.
    pub roots: Js,
    /// With holes where a lazy source has loaded nothing.
    pub nodes: Js,
    pub present: Vec<bool>,
    /// Empty unless records are nested.
    parents: Vec<Option<usize>>,
}

/// Whether [`Records`] must stay as they are when the app changes its array.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    Copy,
    InPlace,
}

impl Records {
    fn new(roots: Js, child_keys: &[&str], hold: Hold) -> Result<Self> {
        let (nodes, parents) = if child_keys.is_empty() {
            (if hold == Hold::Copy { roots.call("slice", ())? } else { roots.clone() }, Vec::new())
        } else {
            loops::flatten(&roots, child_keys)?
        };
        Ok(Self { present: loops::presence(&nodes)?, roots, nodes, parents })
    }

    pub fn len(&self) -> usize {
        self.present.len()
    }

    pub fn count(&self) -> usize {
        self.present.iter().filter(|present| **present).count()
    }

    pub fn get(&self, row: usize) -> Js {
        self.nodes.item(row)
    }

    /// The row of each record, given the row where it is likely to be.
    pub fn rows_of(&self, guesses: &[(&Js, usize)]) -> Result<Vec<Option<usize>>> {
        if guesses.iter().all(|(record, row)| record.is_nullish() || self.get(*row) == **record) {
            return Ok(guesses.iter().map(|(record, row)| (!record.is_nullish()).then_some(*row)).collect());
        }
        loops::positions(&self.nodes, &guesses.iter().map(|(record, _)| *record).collect())
    }

    pub fn parent(&self, row: usize) -> Option<usize> {
        self.parents.get(row).copied().flatten()
    }

    pub fn ancestors(&self, row: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(row), |&row| self.parent(row))
    }

    /// The rows below `row`, which follow it directly.
    pub fn descendants(&self, row: usize) -> impl Iterator<Item = usize> {
        (row + 1..self.len()).take_while(move |&below| self.parent(below).is_some_and(|parent| parent >= row))
    }

    /// Each row's position among its siblings.
    pub fn sibling_indexes(&self) -> Vec<usize> {
        let mut counts = vec![0; self.len() + 1];
        let next = |row| {
            counts
                .get_mut(self.parent(row).map_or(0, |parent| parent + 1))
                .map_or(0, |count| std::mem::replace(count, *count + 1))
        };
        (0..self.len()).map(next).collect()
    }

    /// The keys that records have, without those that VTable adds to them.
    pub fn keys(&self, limit: usize) -> Result<Vec<String>> {
        let is_vtables = |key: &str| {
            key.trim_start_matches('_').starts_with("vtable")
                || matches!(key, "hierarchyState" | "filteredChildren")
                || (key == "children" && !self.parents.is_empty())
        };
        Ok(loops::keys(&self.nodes, limit)?.into_iter().filter(|key| !is_vtables(key)).collect())
    }

    /// Whether some node has children that the app has yet to fetch.
    pub fn has_unloaded_children(&self) -> Result<bool> {
        let children = || loops::read(&self.nodes, &Js::of("children"), &Js::UNDEFINED);
        Ok(!self.parents.is_empty()
            && loops::positions(&children()?, &Js::from_iter([true]))?.iter().any(Option::is_some))
    }
}

/// How VTable names a node of its view: its index at each level.
pub(super) struct IndexKey(pub Vec<usize>);

impl IndexKey {
    /// VTable wants a bare number for a root.
    pub fn to_js(&self) -> Js {
        match self.0.as_slice() {
            [root] => Js::of(*root),
            path => path.iter().copied().collect(),
        }
    }
}

impl Grid {
    pub fn records(&self) -> Result<Records> {
        self.records_held(Hold::Copy)
    }

    pub fn records_held(&self, hold: Hold) -> Result<Records> {
        if self.kind().is_pivot() {
            Records::new(self.pivot_records()?, &[], hold)
        } else if self.is_lazy() {
            Records::new(self.view_roots()?, &[], hold)
        } else {
            Records::new(
                self.source().get("dataSourceObj.records"),
                if self.has_nested_records() { &["children"] } else { &[] },
                hold,
            )
        }
    }

    /// How many records a lazy source says it has.
    pub fn promised_records(&self) -> Option<usize> {
        self.is_lazy().then(|| self.count("internalProps.dataSource.sourceLength"))
    }

    /// The top level of what passes the filter, which index keys lead into.
    pub(super) fn view_roots(&self) -> Result<Js> {
        match self.promised_records() {
            Some(length) => loops::loaded(&self.source(), length.min(MAX_LAZY_RECORDS)),
            None => Ok(self.source().get("_source")),
        }
    }

    /// All that passes the filter, collapsed or not, with group titles.
    pub(super) fn view(&self) -> Result<Records> {
        Records::new(
            self.view_roots()?,
            if self.kind() == Kind::List { &[] } else { &["filteredChildren", "children"] },
            Hold::Copy,
        )
    }

    pub(super) fn index_keys(&self, records: &Js) -> Result<Vec<Option<IndexKey>>> {
        let view = self.view()?;
        let indexes = view.sibling_indexes();
        let key = |row: usize| {
            let mut path: Vec<_> = [row]
                .into_iter()
                .chain(view.ancestors(row))
                .filter_map(|row| indexes.get(row).copied())
                .collect();
            path.reverse();
            IndexKey(path)
        };
        Ok(loops::positions(&view.nodes, records)?.into_iter().map(|row| row.map(key)).collect())
    }

    /// For each of `records`, whether it passes the filter.
    pub fn shown(&self, records: &Js) -> Result<Vec<bool>> {
        if self.kind().is_pivot() {
            self.pivot_shown(records)
        } else if self.is_lazy() {
            Ok(vec![true; records.len()])
        } else {
            let nodes = if self.kind() == Kind::List { self.view_roots()? } else { self.view()?.nodes };
            Ok(loops::positions(&nodes, records)?.iter().map(Option::is_some).collect())
        }
    }

    /// For each row, its place among the records on screen, over all pages.
    pub fn order(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        let mut order = vec![None; records.len()];
        if self.kind().is_pivot() {
            return Ok(order);
        }
        let is_lazy = self.is_lazy();
        let roots = if is_lazy { records.nodes.clone() } else { self.view_roots()? };
        let on_screen = loops::positions(
            &records.nodes,
            &loops::follow(&roots, &self.source().get("currentIndexedData"))?,
        )?;
        // A group title takes no place, but a record that is not loaded does.
        for (place, row) in on_screen.into_iter().filter(|row| is_lazy || row.is_some()).enumerate() {
            if let Some(slot) = row.and_then(|row| order.get_mut(row)) {
                *slot = Some(place);
            }
        }
        Ok(order)
    }
}

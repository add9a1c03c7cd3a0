//! VTable's view of the app's records, and the index keys by which it names them.
//!
//! `table.records` is not the app's array: it is a copy under a filter, and group titles under `groupBy`.

use bridge_engine::grid::{Extent, GridRead, Hold, Kind, Records};
use bridge_page::js::Js;
use bridge_records::loops::{any_positions, positions};
use bridge_records::{JsRecords, read_records};
use vtable_tools::Result;

use crate::VTable;
use crate::loops::loaded;

/// The most records read from a source that makes them on demand.
const MAX_LAZY_RECORDS: usize = 2_000_000;

/// How VTable names a node: its index at each level.
pub struct IndexKey(pub Vec<usize>);

impl IndexKey {
    /// `indexes` are [`Records::sibling_indexes`].
    pub fn of(records: &Records, indexes: &[usize], row: usize) -> Self {
        let mut path: Vec<_> = [row]
            .into_iter()
            .chain(records.ancestors(row))
            .filter_map(|row| indexes.get(row).copied())
            .collect();
        path.reverse();
        Self(path)
    }

    /// VTable wants a bare number for a root.
    pub fn to_js(&self) -> Js {
        match self.0.as_slice() {
            [root] => Js::of(*root),
            path => path.iter().copied().collect(),
        }
    }
}

impl VTable {
    /// How many records a lazy source says it has.
    pub fn promised_records(&self) -> Option<usize> {
        self.is_lazy().then(|| self.count("internalProps.dataSource.sourceLength"))
    }

    /// The top level of what passes the filter, which index keys lead into.
    pub fn view_roots(&self) -> Result<Js> {
        match self.promised_records() {
            Some(length) => loaded(&self.source(), length.min(MAX_LAZY_RECORDS)),
            None => Ok(self.source().get("_source")),
        }
    }

    /// All that passes the filter, collapsed or not, with group titles.
    pub fn view_records(&self) -> Result<Records> {
        let child_keys: &[_] =
            if self.kind() == Kind::List { &[] } else { &["filteredChildren", "children"] };
        read_records(self.view_roots()?, child_keys, Hold::Copy, Extent::Whole)
    }

    pub fn index_keys(&self, records: &Js) -> Result<Vec<Option<IndexKey>>> {
        let view = self.view_records()?;
        let indexes = view.sibling_indexes();
        let key = |row: Option<usize>| Some(IndexKey::of(&view, &indexes, row?));
        Ok(positions(&view.nodes(), records)?.into_iter().map(key).collect())
    }

    /// For each of an array of records, whether it passes the filter.
    pub fn passing_filter(&self, records: &Js) -> Result<Vec<bool>> {
        if self.kind().is_pivot() {
            self.pivot_shown(records)
        } else if self.is_lazy() {
            Ok(vec![true; records.len()])
        } else {
            let nodes =
                if self.kind() == Kind::List { self.view_roots()? } else { self.view_records()?.nodes() };
            Ok(any_positions(&nodes, records)?.iter().map(Option::is_some).collect())
        }
    }
}

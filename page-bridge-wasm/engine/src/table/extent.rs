//! How much of a table the page holds, and what a reply says of the rest.

use std::rc::Rc;

use vtable_tools::Partial;

use super::Table;
use crate::backend::{Backend, Position};
use crate::grid::Extent;
use crate::pages::snapshot_name;

impl Table {
    pub fn backend(&self) -> Option<&Rc<dyn Backend>> {
        self.environment.backend.as_ref()
    }

    /// What the grid knows, or else what the page around it shows.
    pub fn extent(&self) -> Extent {
        *self.extent.get_or_init(|| match (self.records.extent, self.backend()) {
            (Extent::Whole, Some(backend)) => backend.extent(self),
            (extent, _) => extent,
        })
    }

    /// None if the page holds all of it.
    pub fn partial(&self) -> Option<Partial> {
        let Extent::Part { total } = self.extent() else { return None };
        let loaded = self.records.count();
        // A tree's total counts its top level.
        let is_part = total.is_none_or(|total| total > self.top_level_count());
        is_part.then(|| Partial { table: self.name.clone(), loaded, total })
    }

    pub fn top_level_count(&self) -> usize {
        self.records.count() - self.records.parents.iter().flatten().count()
    }

    /// None unless the app has other pages that the bridge can turn to.
    pub fn position(&self) -> Option<Position> {
        self.backend().filter(|_| self.partial().is_some())?.position(self)
    }

    pub fn has_server(&self) -> bool {
        self.backend().is_some_and(|backend| backend.has_server(self))
    }

    pub fn partial_note(&self) -> Option<String> {
        let Partial { table, loaded, total } = self.partial()?;
        let of_total = total.map(|total| format!(" of {total}")).unwrap_or_default();
        let (cause, all) = match self.records.extent {
            _ if self.snapshot().is_some() => {
                return Some(format!("{table} has only {loaded} rows{of_total}."));
            }
            Extent::Whole => ("has more rows than the page holds", snapshot_name(&table)),
            Extent::Part { .. } => ("loads records on demand", snapshot_name(&table)),
        };
        // With no pager that it can turn, collecting can only try scrolling.
        let advice = match self.records.extent == Extent::Whole && self.position().is_none() {
            true => format!(
                "Try vtable_collect, for {all}; if that falls short, turn the app's pages with ui_interact."
            ),
            false => format!("vtable_collect gets all, as {all}."),
        };
        Some(format!("{table} {cause}. This covers only the {loaded} loaded rows{of_total}. {advice}"))
    }
}

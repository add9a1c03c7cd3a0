//! The order in which a user would meet the records, turning every page and opening every row.

use vtable_tools::Result;

use super::{Grid, Records, loops};

pub struct Sequence {
    /// The rows that pass the filter.
    pub rows: Vec<usize>,
    /// Whether some lie under a collapsed row.
    pub has_collapsed: bool,
}

impl Grid {
    pub fn sequence(&self, records: &Records) -> Result<Sequence> {
        if self.kind().is_pivot() || self.is_lazy() {
            let (shown, order) = (self.shown(&records.nodes)?, self.order(records)?);
            let is_shown =
                |row: &usize| shown.get(*row) == Some(&true) && records.present.get(*row) == Some(&true);
            let mut rows: Vec<_> = (0..records.len()).filter(is_shown).collect();
            rows.sort_by_cached_key(|&row| order.get(row).copied().flatten());
            return Ok(Sequence { rows, has_collapsed: false });
        }
        // The view has the group titles too, which give the records of a collapsed group their place.
        let view = self.view()?;
        let places = self.order(&view)?;
        let place = |node: usize| places.get(node).copied().flatten();
        let mut nodes: Vec<_> = (0..view.len()).collect();
        // The view is depth first and the sort is stable, so what is folded away follows the row that hides it.
        nodes.sort_by_cached_key(|&node| {
            place(node).or_else(|| view.ancestors(node).find_map(place)).unwrap_or(usize::MAX)
        });
        let rows = loops::positions(&records.nodes, &view.nodes)?;
        let row = |node: usize| rows.get(node).copied().flatten();
        Ok(Sequence {
            has_collapsed: nodes.iter().any(|&node| place(node).is_none() && row(node).is_some()),
            rows: nodes.into_iter().filter_map(row).collect(),
        })
    }
}

//! `FilterPlugin`, whose icons and menus show a state of its own, from which it makes the table's filter rules.

use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;

use super::FILTER;
use crate::VTable;

impl VTable {
    /// Comes before `rules` replace the table's. The plugin's filters go with the rules that it made, and come back
    /// with them.
    pub fn align_filter_plugin(&self, rules: &Js) -> Result<()> {
        let Some(plugin) = self.plugin(FILTER) else { return Ok(()) };
        // By the first of the rules that each was behind.
        let snapshots = Js::of(persistent::weak_map("filterSnapshots"));
        let is_filtering = plugin.get("filterStateManager").call("getActiveFilterFields", ())?.len() > 0;
        if let Some(rule) = self.filter_rules().item(0).present().filter(|_| is_filtering) {
            snapshots.call("set", (rule, plugin.call_if_present("getFilterSnapshot", ())?))?;
        }
        let snapshot = snapshots.call("get", (rules.item(0),))?;
        if is_filtering || snapshot.is_object() {
            plugin.call_if_present("applyFilterSnapshot", (snapshot,))?;
        }
        Ok(())
    }
}

//! How the grid is sorted, filtered, grouped and paged.

use bridge_engine::grid::{FilterRule, GridRead, Paging, SortKey};
use bridge_page::js::Js;
use bridge_records::value_of;

use crate::{VTable, as_list};

fn field_name(field: &Js) -> String {
    if field.is_array() {
        field.items().map(|key| key.text()).collect::<Vec<_>>().join(".")
    } else {
        field.text()
    }
}

/// The field and the order of each of VTable's sort states that sorts.
fn in_use(states: Js) -> Vec<(Js, Js)> {
    let keys = as_list(states).items().map(|key| (key.get("field"), key.get("order")));
    keys.filter(|(_, order)| order.is_truthy() && order.text().to_lowercase() != "normal").collect()
}

impl VTable {
    /// The sort that a list's headers show.
    pub fn sort_state(&self) -> Vec<(Js, Js)> {
        in_use(self.table.get("internalProps.sortState"))
    }

    /// The one that VTable has carried out. Where a server sorts, the app only has the headers show its order.
    pub fn applied_sort(&self) -> Vec<(Js, Js)> {
        in_use(self.source().get("lastSortStates"))
    }

    pub fn is_sort_applied(&self) -> bool {
        !self.applied_sort().is_empty()
    }

    pub fn sort_keys(&self) -> Vec<SortKey> {
        let (keys, field, order) = match self.kind().is_pivot() {
            true => ("internalProps.dataConfig.sortRules", "sortField", "sortType"),
            false => ("internalProps.sortState", "field", "order"),
        };
        let key = |key: Js| SortKey {
            field: field_name(&key.get(field)),
            order: key.get(order).text().to_lowercase(),
        };
        as_list(self.table.get(keys))
            .items()
            .map(key)
            .filter(|key| matches!(key.order.as_str(), "asc" | "desc"))
            .collect()
    }

    pub fn filter_rules(&self) -> Js {
        let config = if self.kind().is_pivot() {
            self.table.get("internalProps.dataConfig")
        } else {
            self.source().get("dataConfig")
        };
        config.get("filterRules")
    }

    pub fn described_filter(&self) -> Vec<FilterRule> {
        let rule = |rule: Js| match (rule.get("filterKey").present(), rule.get("sqlCondition").present()) {
            (Some(field), _) => FilterRule::values(
                field_name(&field),
                rule.get("filteredValues").items().map(|value| value_of(&value)),
            ),
            (None, Some(condition)) => FilterRule::Condition { r#where: value_of(&condition) },
            (None, None) => FilterRule::Function { function: true },
        };
        self.filter_rules().items().map(rule).collect()
    }

    pub fn group_fields(&self) -> Vec<String> {
        self.source().get("dataConfig.groupByRules").items().map(|field| field_name(&field)).collect()
    }

    /// Pages hold top-level rows: a node's descendants stay on its page.
    pub fn paging(&self) -> Option<Paging> {
        let per_page = self.table.get("pagination.perPageCount").index().filter(|count| *count > 0)?;
        let rows = self.count(if self.kind().is_pivot() {
            "pagination.totalCount"
        } else {
            "internalProps.dataSource.sourceLength"
        });
        Some(Paging {
            page: self.count("pagination.currentPage").saturating_add(1),
            pages: rows.div_ceil(per_page).max(1),
            per_page,
        })
    }
}

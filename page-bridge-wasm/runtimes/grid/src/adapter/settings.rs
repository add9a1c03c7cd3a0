//! How the grid is sorted, filtered, grouped, paged and frozen.

use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_page::mask;
use serde::Serialize;

use super::{Grid, value_of};

/// The most values of a filter rule that are listed.
const LISTED_VALUES: usize = 20;

#[derive(Serialize)]
pub struct SortKey {
    pub field: String,
    pub order: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum FilterRule {
    Values {
        field: String,
        values: Vec<Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        values_in_all: Option<usize>,
    },
    Masked {
        field: String,
        masked: bool,
    },
    /// Set by `vtable_view`.
    Condition {
        r#where: Value,
    },
    /// Only `_shown` can tell what it lets through.
    Function {
        function: bool,
    },
}

#[derive(Serialize)]
pub struct Paging {
    /// From 1, as people count pages.
    pub page: usize,
    pub pages: usize,
    pub per_page: usize,
}

#[derive(Serialize, Default, PartialEq)]
pub struct Frozen {
    pub left: usize,
    pub right: usize,
    pub top: usize,
    pub bottom: usize,
}

pub(super) fn as_list(value: Js) -> Js {
    if value.is_array() { value } else { value.present().into_iter().collect() }
}

fn field_name(field: &Js) -> String {
    if field.is_array() {
        field.items().map(|key| key.text()).collect::<Vec<_>>().join(".")
    } else {
        field.text()
    }
}

impl Grid {
    pub fn sort_keys(&self) -> Vec<SortKey> {
        let (keys, field, order) = match self.kind().is_pivot() {
            true => ("internalProps.dataConfig.sortRules", "sortField", "sortType"),
            false => ("internalProps.sortState", "field", "order"),
        };
        let key = |key: Js| SortKey {
            field: field_name(&key.get(field)),
            order: key.get(order).text().to_lowercase(),
        };
        as_list(self.0.get(keys))
            .items()
            .map(key)
            .filter(|key| matches!(key.order.as_str(), "asc" | "desc"))
            .collect()
    }

    pub fn filter_rules(&self) -> Js {
        let config = if self.kind().is_pivot() {
            self.0.get("internalProps.dataConfig")
        } else {
            self.source().get("dataConfig")
        };
        config.get("filterRules")
    }

    pub fn filter(&self) -> Vec<FilterRule> {
        // A condition may be older than the mask.
        let is_clear =
            |sql: &Js| !mask::of_page().last_keys().iter().any(|key| sql.text().to_lowercase().contains(key));
        let rule = |rule: Js| match (rule.get("filterKey").present(), rule.get("filteredValues")) {
            (Some(field), _) if mask::of_page().covers(&field_name(&field)) => {
                FilterRule::Masked { field: field_name(&field), masked: true }
            }
            (Some(field), values) => FilterRule::Values {
                field: field.text(),
                values: values.items().take(LISTED_VALUES).map(|value| value_of(&value).brief()).collect(),
                values_in_all: Some(values.len()).filter(|count| *count > LISTED_VALUES),
            },
            (None, _) => match rule.get("sqlCondition").present().filter(is_clear) {
                Some(condition) => FilterRule::Condition { r#where: value_of(&condition).brief() },
                None => FilterRule::Function { function: true },
            },
        };
        self.filter_rules().items().map(rule).collect()
    }

    pub fn group_fields(&self) -> Vec<String> {
        self.source().get("dataConfig.groupByRules").items().map(|field| field_name(&field)).collect()
    }

    /// Pages hold top-level rows: a node's descendants stay on its page.
    pub fn paging(&self) -> Option<Paging> {
        let per_page = self.0.get("pagination.perPageCount").index().filter(|count| *count > 0)?;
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

    pub fn frozen(&self) -> Frozen {
        Frozen {
            left: self.count("frozenColCount"),
            right: self.count("rightFrozenColCount"),
            top: self.count("frozenRowCount"),
            bottom: self.count("bottomFrozenRowCount"),
        }
    }

    /// How many rows and columns the headers take.
    pub fn headers(&self) -> (usize, usize) {
        (self.count("columnHeaderLevelCount"), self.count("rowHeaderLevelCount") + self.row_number_columns())
    }
}

//! How a grid is grouped, sorted, filtered and paged, in the form that results give it.

use std::fmt;

use serde::Serialize;

use crate::value::Value;

#[derive(Default)]
pub struct Arrangement {
    pub group_by: Vec<String>,
    pub sort: Vec<SortKey>,
    pub filter: Vec<FilterRule>,
    pub paging: Option<Paging>,
    /// Whether it is the task list of a Gantt chart.
    pub is_gantt: bool,
}

#[derive(PartialEq, Serialize)]
pub struct SortKey {
    pub field: String,
    /// `asc` or `desc`.
    pub order: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum FilterRule {
    Values {
        field: String,
        values: Vec<Value>,
        /// Where there are more than are listed.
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

impl FilterRule {
    /// The most values of a rule that are listed.
    const LISTED_VALUES: usize = 20;

    pub fn values(field: String, values: impl ExactSizeIterator<Item = Value>) -> Self {
        let values_in_all = Some(values.len()).filter(|count| *count > Self::LISTED_VALUES);
        let values = values.take(Self::LISTED_VALUES).map(|value| value.brief()).collect();
        Self::Values { field, values, values_in_all }
    }
}

/// For a message.
impl fmt::Display for FilterRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Values { field, values, values_in_all } => {
                let values = values.iter().map(Value::to_string).chain(values_in_all.map(|_| "…".into()));
                write!(f, "{field} IN ({})", Vec::from_iter(values).join(", "))
            }
            Self::Masked { field, .. } => write!(f, "a rule on the masked field {field}"),
            Self::Condition { r#where } => f.write_str(&r#where.to_text()),
            Self::Function { .. } => f.write_str("a function of the app's"),
        }
    }
}

#[derive(Serialize)]
pub struct Paging {
    /// From 1, as people count pages.
    pub page: usize,
    pub pages: usize,
    pub per_page: usize,
}

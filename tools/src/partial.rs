//! How a result says that it covers only a part of a table.

use serde::{Deserialize, Serialize};

/// An item of a result's `partial`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partial {
    /// The table's name.
    pub table: String,
    /// How many of its records the result covers.
    pub loaded: usize,
    /// How many there are in all, if that is known.
    pub total: Option<usize>,
}

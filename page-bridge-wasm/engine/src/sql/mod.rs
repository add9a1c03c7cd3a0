//! SQLite over tables that live elsewhere. Plain Rust: the page comes in through [`Provider`] and [`Source`].
//!
//! The SQL is compiled once to learn which tables and columns it uses. Only those are read, and it is then
//! translated for their types, and run. So no page code runs inside SQLite, and nothing outlives the call.

mod catalog;
mod column;
mod conversion;
mod doubts;
mod explain;
mod functions;
mod hash_index;
mod keywords;
mod lookup;
mod match_check;
mod names;
mod order;
mod sandbox;
mod scan;
mod session;
mod staging;
mod summary;
#[cfg(test)]
mod tests;
mod texts;
mod translate;
mod vtab;

pub use catalog::{Catalog, Provider};
pub use column::Column;
pub use names::{Names, TEXT_SUFFIX};
pub use staging::{Cells, Staged};
pub use texts::{Dictionary, Remote, Texts};
use vtable_tools::{Error, Result};

use crate::types::{ColumnType, Hints};

/// The hidden column that holds a row's position. It needs no loading.
pub const POSITION: &str = "_row";
/// The hidden column in which a file or a sheet has a row's own number.
pub const LINE: &str = "_line";

#[derive(Clone, Debug)]
pub struct ColumnDef {
    pub name: String,
    /// Left out of `SELECT *`.
    pub hidden: bool,
}

/// A table, as it is at one moment.
pub trait Source {
    /// The same whichever alias it was opened by.
    fn name(&self) -> &str;
    /// Comes before [`Self::columns`], so that it can add columns that are only there for SQL that names them.
    fn prepare_for(&self, _sql: &str) {}
    fn columns(&self) -> Vec<ColumnDef>;
    /// For each position, whether a record is there.
    fn present(&self) -> Vec<bool>;
    fn load(&self, column: usize) -> Result<Column>;
    /// The same for several, which may be quicker than one by one.
    fn load_all(&self, columns: &[usize]) -> Result<Vec<Column>> {
        columns.iter().map(|&column| self.load(column)).collect()
    }
    /// A sentence on each column, loaded since this was last asked, whose NULLs stand for what is not known.
    fn take_gaps(&self) -> Vec<String> {
        Vec::new()
    }
    /// What the `values` of a column mean.
    fn column_type(&self, _column: usize, name: &str, values: &Column) -> ColumnType {
        ColumnType::infer(values, Hints { name, ..Hints::default() })
    }
    /// Whether the column may display something other than its values.
    fn is_formatted(&self, _column: usize) -> bool {
        false
    }
    /// A sentence on the columns that it keeps from SQL, if it keeps any.
    fn withheld(&self) -> Option<String> {
        None
    }
    /// Why no statement may write to it, if none may.
    fn write_refusal(&self) -> Option<Error> {
        None
    }
}

/// `name` as it must be written in SQL.
pub fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii();
    let is_word = name.starts_with(|c: char| !c.is_ascii_digit() && c != '$') && name.chars().all(is_plain);
    if is_word { name.into() } else { always_quoted(name) }
}

pub fn always_quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

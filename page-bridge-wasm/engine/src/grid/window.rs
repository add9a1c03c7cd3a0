//! A grid that has only the rows that it draws, and draws others as it is scrolled.

use super::Record;

/// Offsets are pixels from the top of all rows.
pub trait RowWindow {
    fn offset(&self) -> f64;

    /// The rows for it are drawn later.
    fn scroll_to(&self, offset: f64);

    /// Whether no room is kept for undrawn rows above those that are drawn.
    fn has_first_row(&self) -> bool;

    /// The same below them.
    fn has_last_row(&self) -> bool;

    /// Where a record was when it was read.
    fn offset_of(&self, record: &Record) -> f64;

    /// Whether two readings could be of one record, which may have been drawn anew in between.
    fn are_alike(&self, one: &Record, other: &Record) -> bool;
}

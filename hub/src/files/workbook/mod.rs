//! Whole workbooks with their formulas, formats and layout, to and from an .xlsx.

mod read;
mod write;

pub use self::read::{read, to_json};
pub use self::write::write;

pub const READ_FORMATS: &[(&str, ())] = &[(".xlsx", ()), (".xlsm", ())];

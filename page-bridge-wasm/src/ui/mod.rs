//! The `ui` runtime: the page around the tables.

pub mod controls;
pub mod reach;
mod select;
pub mod wording;

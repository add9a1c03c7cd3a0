//! The half of a grid's adapter that needs the DOM: finding the library's grids in a page, and their geometry. The
//! other half is declared in `bridge_engine::grid`.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod content;
mod geometry;
mod library;

pub use content::{Cue, EditorInfo, EditorKind, Evidence, Part, PartKind, Style};
pub use geometry::{ClipPredictor, EventLog, GridGeometry, OpenEditor, Selectors, Tooltip};
pub use library::{Class, Details, Library, Naming, PageGrid};

//! Keeps the mask where a grid's values reach the rest of the page: its editors and tooltips, input aimed at its
//! surface, and pictures.

mod drawing;
mod guard;
mod picture_cover;

use bridge_engine::grid::MaskedParts;
use bridge_engine::table::GridMask;
pub use drawing::MaskedGrid;
pub use picture_cover::PictureCover;
use vtable_tools::Result;

use crate::listing::Bound;

/// The page's mask on what a grid shows now.
fn in_sight(bound: &Bound) -> Result<GridMask> {
    GridMask::in_sight(&bound.data(), &bridge_page::mask::of_page())
}

/// The selectors of a grid's masked elements. None if it is a canvas.
fn masked_selectors(bound: &Bound) -> Option<Vec<String>> {
    // Spares a canvas the look at its records.
    bound.grid.masked_selectors(&MaskedParts::default())?;
    let unknown = |_| MaskedParts { is_whole: true, ..MaskedParts::default() };
    bound.grid.masked_selectors(&in_sight(bound).map_or_else(unknown, |mask| mask.parts))
}

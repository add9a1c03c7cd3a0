//! Keeps the mask where a grid's values reach the rest of the page: its editors and tooltips, input aimed at its
//! surface, and pictures.

mod drawing;
mod guard;
mod picture_cover;

use bridge_engine::table::GridMask;
pub use drawing::MaskedGrid;
pub use picture_cover::PictureCover;
use vtable_tools::Result;

use crate::listing::Bound;

/// The page's mask on what a grid shows now.
fn in_sight(bound: &Bound) -> Result<GridMask> {
    GridMask::in_sight(&bound.data(), &bridge_page::mask::of_page())
}

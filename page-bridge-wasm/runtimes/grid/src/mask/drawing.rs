//! Where a grid's masked cells are on its surface, and a drawing in which they are painted over.

use std::rc::Rc;

use bridge_engine::table::GridMask;
use bridge_grid::GridGeometry;
use bridge_page::dom::geometry::Rect;
use bridge_page::js::thrown;
use bridge_page::mask::COVER_COLOUR;
use bridge_page::picture::context_of;
use vtable_tools::Result;
use web_sys::HtmlCanvasElement;

use crate::listing::Bound;

pub struct MaskedGrid {
    pub grid: Rc<dyn GridGeometry>,
    mask: GridMask,
}

impl MaskedGrid {
    pub fn of(bound: &Bound) -> Result<Self> {
        Ok(Self { grid: bound.geometry()?, mask: super::in_sight(bound)? })
    }

    /// The masked parts of the surface, in its own pixels.
    pub fn areas(&self, with_headers: bool) -> Result<Vec<Rect>> {
        let (grid, all, dimensions) = (&self.grid, self.grid.surface_rect(), self.grid.dimensions());
        // A group's title can stick to the top, over other rows.
        if self.mask.parts.is_whole || (self.mask.parts.has_masked_groups && !with_headers) {
            return Ok(vec![all]);
        }
        let headers = dimensions
            .header_depth()
            .min(dimensions.orient((dimensions.frozen.left, dimensions.frozen.top)).1);
        let mut areas = Vec::new();
        for line in self.mask.lines() {
            let at = dimensions.cell_at(line, headers.saturating_sub(1));
            let (cell, window) = (grid.cell_rect(at)?, grid.window_for(at)?);
            let start = |header_end: f64| if with_headers || headers == 0 { 0.0 } else { header_end };
            let (strip, window) = if dimensions.is_transposed {
                (
                    Rect::between(start(cell.right()), cell.y, all.right(), cell.bottom()),
                    Rect { x: 0.0, width: all.width, ..window },
                )
            } else {
                (
                    Rect::between(cell.x, start(cell.bottom()), cell.right(), all.bottom()),
                    Rect { y: 0.0, height: all.height, ..window },
                )
            };
            areas.extend(strip.intersection(window));
        }
        Ok(areas)
    }

    /// A new canvas with the grid on it, and how many of its pixels there are to each of the grid's own.
    #[expect(clippy::disallowed_methods, reason = "this is where the mask is applied")]
    pub fn draw(&self) -> Result<(HtmlCanvasElement, f64)> {
        let canvas = self.grid.unmasked_drawing()?;
        let (density, context) =
            (f64::from(canvas.width()) / self.grid.surface_rect().width, context_of(&canvas)?);
        for area in self.areas(false)? {
            context.reset_transform().map_err(thrown)?;
            context.set_global_alpha(1.0);
            context.set_fill_style_str(COVER_COLOUR);
            let (left, top) = ((area.x * density).floor(), (area.y * density).floor());
            let (right, bottom) = ((area.right() * density).ceil(), (area.bottom() * density).ceil());
            context.fill_rect(left, top, right - left, bottom - top);
        }
        Ok((canvas, density))
    }
}

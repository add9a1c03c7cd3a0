//! A drawing of the grid as it is now.

use bridge_page::dom::geometry::Rect;
use bridge_page::js::Js;
use vtable_tools::Result;

use super::{Cell, Grid};

impl Grid {
    /// The whole canvas, in its own pixels.
    pub fn canvas_rect(&self) -> Rect {
        let side = |path| self.0.get(path).number().unwrap_or(0.0);
        Rect::between(0.0, 0.0, side("scenegraph.stage.viewWidth"), side("scenegraph.stage.viewHeight"))
    }

    /// Draws on a new canvas, as `exportImg` does. The page's own is only redrawn in an animation frame, so in a
    /// hidden tab it is stale. `exportCellImg` is no use here: it scrolls, and hides the scroll bars.
    pub(super) fn draw_afresh(&self) -> Result<Js> {
        self.0.get("scenegraph.stage").call("toCanvas", ())
    }

    /// Whether VTable has yet to make a cell that is in sight within `area`.
    pub fn has_undrawn_cells(&self, area: Rect) -> Result<bool> {
        let (cols, rows) = self.visible_lines()?;
        let is_within = |at| {
            let shown = self.cell_rect(at).ok().zip(self.window_for(at).ok());
            shown.and_then(|(cell, window)| cell.intersection(window)?.intersection(area)).is_some()
        };
        let mut cells = rows.iter().flat_map(|&row| cols.iter().map(move |&col| Cell { col, row }));
        Ok(cells.any(|at| !self.is_drawn(at) && is_within(at)))
    }
}

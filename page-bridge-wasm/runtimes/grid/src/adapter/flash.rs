//! Shows the user which cells were just changed. It is drawn over the canvas, so VTable's state is untouched.

use bridge_page::dom::geometry::Rect;
use bridge_page::js::Js;
use vtable_tools::Result;

use super::{Grid, GridColumn, Place};

const FLASH_MS: u32 = 1200;

impl Grid {
    /// Flashes the cells in sight that show a record of `records` in the column that goes with it.
    pub fn flash(&self, records: &Js, columns: &[&GridColumn]) -> Result<()> {
        let (document, container) =
            (self.0.get("internalProps.canvas.ownerDocument"), self.0.get("internalProps.element"));
        // Animations don't finish in a hidden tab, and would pile up.
        if document.get("hidden").is_truthy() || !container.is_object() {
            return Ok(());
        }
        let ((cols, rows), reach, start) = (self.visible_lines()?, self.on_page(records)?, self.body_start());
        let layer = document.call("createElement", ("div",))?;
        layer.set("className", "vtable-bridge-flash")?;
        layer.get("style").set("cssText", "position:absolute;inset:0;overflow:hidden;pointer-events:none")?;
        for (position, column) in reach.positions().iter().zip(columns) {
            let (Some(position), Place::Line(line)) = (position, column.place) else { continue };
            let at = self.cell_at(line, start + position);
            if cols.contains(&at.col) && rows.contains(&at.row) {
                let (Rect { x, y, width, height }, mark) =
                    (self.cell_rect(at)?, document.call("createElement", ("div",))?);
                let edges = format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px");
                mark.get("style")
                    .set("cssText", format!("position:absolute;background:rgb(255 196 0/45%);{edges}"))?;
                layer.call("append", (mark,))?;
            }
        }
        if layer.get("firstChild").is_nullish() {
            return Ok(());
        }
        container.call("append", (&layer,))?;
        let fade =
            layer.call("animate", (Js::object([("opacity", Js::from_iter([1, 1, 0]).into())]), FLASH_MS))?;
        // A Rust closure would keep the table alive if its frame were removed before the end.
        fade.set("onfinish", layer.get("remove").call("bind", (&layer,))?)
    }
}

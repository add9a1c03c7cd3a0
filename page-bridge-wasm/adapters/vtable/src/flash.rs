//! Shows the user which cells were just changed. It is drawn over the canvas, so VTable's state is untouched.

use bridge_engine::grid::{GridColumn, GridLayout, Record};
use bridge_grid::GridGeometry;
use bridge_page::dom::geometry::Rect;
use bridge_page::dom::{as_element, create_styled, invoke};
use bridge_page::js::{Js, thrown};
use bridge_records::js_of;
use vtable_tools::Result;

use crate::VTable;

const FLASH_MS: u32 = 1200;

impl VTable {
    pub fn flash_in_sight(&self, cells: &[(&Record, &GridColumn)]) -> Result<()> {
        // Animations don't finish in a hidden tab, and would pile up.
        let document = self.canvas.owner_document().filter(|document| !document.hidden());
        let (Some(document), Some(container)) =
            (document, as_element(self.table.get("internalProps.element")))
        else {
            return Ok(());
        };
        let ((cols, rows), dimensions) = (self.visible_lines()?, self.dimensions());
        let addresses = self.on_page(&cells.iter().map(|(record, _)| js_of(&record.0)).collect())?;
        let layer =
            create_styled(&document, "position:absolute;inset:0;overflow:hidden;pointer-events:none")?;
        layer.set_class_name("vtable-bridge-flash");
        for (position, (_, column)) in addresses.positions().iter().zip(cells) {
            let (Some(position), Some(line)) = (position, column.place.line()) else { continue };
            let at = dimensions.cell_at(line, dimensions.body_start + position);
            if cols.contains(&at.col) && rows.contains(&at.row) {
                let Rect { x, y, width, height } = self.cell_rect(at)?;
                let edges = format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px");
                let mark = create_styled(
                    &document,
                    &format!("position:absolute;background:rgb(255 196 0/45%);{edges}"),
                )?;
                layer.append_child(&mark).map_err(thrown)?;
            }
        }
        if !layer.has_child_nodes() {
            return Ok(());
        }
        container.append_child(&layer).map_err(thrown)?;
        let fade = invoke(
            &layer,
            "animate",
            (Js::object([("opacity", Js::from_iter([1, 1, 0]).into())]), FLASH_MS),
        )?;
        // A Rust closure would keep the table alive if its frame were removed before the end.
        fade.set("onfinish", Js::of(&layer).get("remove").call("bind", (&layer,))?)
    }
}

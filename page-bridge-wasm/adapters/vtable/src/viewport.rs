//! What else limits the part of the canvas in which a cell is seen: titles that stick to the top, and a canvas that
//! is shared with other tables.

use bridge_engine::grid::Cell;
use bridge_grid::GridGeometry;
use bridge_page::dom::geometry::{Point, Rect};
use bridge_page::dom::{as_element, invoke};
use bridge_page::js::{Js, thrown};
use vtable_tools::{Code, Result};
use wasm_bindgen::JsCast;
use web_sys::HtmlCanvasElement;

use crate::VTable;
use crate::shapes::rect_from;

/// How far apart VTable puts the titles that stick, whatever the height of their rows.
const STUCK_TITLE_PITCH: f64 = 40.0;

impl VTable {
    /// How much the titles of `enableTreeStickCell` cover of the body, above `row`.
    pub fn stuck_titles_height(&self, row: usize) -> f64 {
        let stuck = self.table.get("listTreeStickCellPlugin");
        let is_drawn = |title: &Js| stuck.get("showedTitleRows").items().any(|own| own == *title);
        let titles = stuck.get("titleRows").items().enumerate();
        let bottom = |(place, title): (usize, Js)| {
            let height = self.table.call("getRowHeight", (title,)).ok()?.number()?;
            Some(place as f64 * STUCK_TITLE_PITCH + height)
        };
        let others = titles.filter(|(_, title)| is_drawn(title) && title.index() != Some(row));
        others.filter_map(bottom).fold(0.0, f64::max)
    }

    /// Comes after `scrollToCell`, which leaves the row under them. Each scroll may bring other titles.
    pub fn scroll_clear_of_titles(&self, row: usize) -> Result<()> {
        let at = Cell { col: 0, row };
        while self.stuck_titles_height(row) > 0.0 {
            let hidden = self.window_for(at)?.y - self.cell_rect(at)?.y;
            if hidden < 1.0 || !self.scroll_own_by(Point { x: 0.0, y: -hidden })? {
                break;
            }
        }
        Ok(())
    }

    /// The table's part of a canvas that it was given.
    pub fn view_box(&self) -> Option<Rect> {
        rect_from(&self.table.get("options.viewBox"))
    }

    /// Where on the canvas the coordinates of the table's shapes start.
    pub fn origin(&self) -> Point {
        self.view_box().map_or(Point { x: 0.0, y: 0.0 }, |own| own.at(0.0, 0.0))
    }

    /// A rectangle in those coordinates.
    pub fn on_canvas(&self, rect: Rect) -> Rect {
        let origin = self.origin();
        Rect { x: rect.x + origin.x, y: rect.y + origin.y, ..rect }
    }

    /// The part of the canvas in which a master shows its details.
    pub fn details_window(&self) -> Result<Rect> {
        let frozen = self.frozen();
        self.window_for(Cell { col: frozen.left, row: frozen.top })
    }

    /// The whole canvas with this table alone on it. A master's details are added unless the page has a mask, which is
    /// painted over one table at a time.
    pub fn drawing(&self) -> Result<HtmlCanvasElement> {
        let own = self.stage_drawing()?;
        let details: Vec<_> =
            self.detail_tables().filter(|_| !bridge_page::mask::of_page().is_set()).collect();
        if self.view_box().is_none() && details.is_empty() {
            return Ok(own);
        }
        let all = self.surface_rect();
        let density = f64::from(own.width()) / self.view_box().unwrap_or(all).width;
        let whole: HtmlCanvasElement = own.clone_node().map_err(thrown)?.unchecked_into();
        whole.set_width((all.width * density).round() as u32);
        whole.set_height((all.height * density).round() as u32);
        let context = invoke(&whole, "getContext", ("2d",))?;
        let place = |drawing: &HtmlCanvasElement, at: Point| {
            context.call("drawImage", (drawing, at.x * density, at.y * density)).map(drop)
        };
        place(&own, self.origin())?;
        if !details.is_empty() {
            let Rect { x, y, width, height } = self.details_window()?;
            context.call("rect", (x * density, y * density, width * density, height * density))?;
            context.call("clip", ())?;
        }
        details.iter().try_for_each(|detail| place(&detail.stage_drawing()?, detail.origin()))?;
        Ok(whole)
    }

    fn stage_drawing(&self) -> Result<HtmlCanvasElement> {
        let canvas = as_element(self.table.get("scenegraph.stage").call("toCanvas", ())?);
        canvas
            .map(JsCast::unchecked_into)
            .ok_or_else(|| Code::PageError.error("VTable could not draw the grid."))
    }
}

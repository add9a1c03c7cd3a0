//! Where cells are on the canvas, in its own pixels, and scrolling one clear of the frozen parts.

use bridge_page::dom::geometry::{Point, Rect};
use bridge_page::js::Js;
use vtable_tools::Result;

use super::columns::title_of;
use super::{Block, Cell, Grid};

pub(super) fn rect_from(bounds: &Js) -> Option<Rect> {
    let side = |name| bounds.get(name).number();
    Some(Rect::between(side("x1")?, side("y1")?, side("x2")?, side("y2")?))
        .filter(|rect| rect.width > 0.0 && rect.height > 0.0)
}

/// Whether a timer only has VTable make more of the cells out of sight, which goes on long after a scroll. A minifier
/// leaves the property's name alone.
pub fn is_fill_in_timer(callback: &Js, delay: f64) -> bool {
    delay == 16.0 && callback.text().contains(".isProgressing")
}

impl Block {
    pub fn contains(self, at: Cell) -> bool {
        (self.col..self.col + self.width).contains(&at.col)
            && (self.row..self.row + self.height).contains(&at.row)
    }
}

impl Grid {
    pub fn canvas(&self) -> Js {
        self.0.get("internalProps.canvas")
    }

    /// The positioned element around the canvas, which editors and menus are put in.
    pub fn element(&self) -> Js {
        self.0.get("internalProps.element")
    }

    /// The `col` (the `row`, if transposed) with this field, key or title, even if it shows no data.
    pub fn line_called(&self, name: &str) -> Option<usize> {
        let is_called = |define: Js| {
            [define.get("field").text(), define.get("key").text(), title_of(&define)]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        let index =
            self.layout().get("columnObjects").items().position(|column| is_called(column.get("define")))?;
        Some(index + if self.is_transposed() { 0 } else { self.row_number_columns() })
    }

    /// The title or key of a column that shows no field.
    pub fn name_of_line(&self, line: usize) -> Option<String> {
        let index = line.checked_sub(if self.is_transposed() { 0 } else { self.row_number_columns() })?;
        let define = self.layout().get("columnObjects").items().nth(index)?.get("define");
        Some(title_of(&define)).filter(|title| !title.is_empty()).or_else(|| define.get("key").string())
    }

    /// The cell, or the merged range that it is part of.
    pub fn extent(&self, at: Cell) -> Block {
        self.merge_at(at).ok().flatten().unwrap_or(Block { col: at.col, row: at.row, width: 1, height: 1 })
    }

    pub fn cell_rect(&self, at: Cell) -> Result<Rect> {
        let mut rect =
            rect_from(&self.0.call("getCellRelativeRect", at.args())?.get("bounds")).unwrap_or_default();
        // In the frozen corners on the right and at the bottom, VTable answers as if nothing were frozen.
        let ((cols, rows), frozen) = (self.size(), self.frozen());
        let to_end = |method, from: usize, count: usize| {
            self.0.call(method, (from, count - 1)).map(|size| size.number().unwrap_or(0.0))
        };
        if (cols.saturating_sub(frozen.right)..cols).contains(&at.col) {
            rect.x = self.drawn_area()?.right() - to_end("getColsWidth", at.col, cols)?;
        }
        if (rows.saturating_sub(frozen.bottom)..rows).contains(&at.row) {
            rect.y = self.drawn_area()?.bottom() - to_end("getRowsHeight", at.row, rows)?;
        }
        Ok(rect)
    }

    fn drawn_area(&self) -> Result<Rect> {
        Ok(rect_from(&self.0.call("getDrawRange", ())?.get("bounds")).unwrap_or_default())
    }

    /// The part of the canvas in which this cell can be seen: frozen rows and columns lie over the rest.
    pub fn window_for(&self, at: Cell) -> Result<Rect> {
        let ((cols, rows), frozen) = (self.size(), self.frozen());
        let measure = |method| self.0.call(method, ()).map(|size| size.number().unwrap_or(0.0));
        let all = self.drawn_area()?;
        let mut edges = [all.x, all.y, all.right(), all.bottom()];
        if (frozen.left..cols.saturating_sub(frozen.right)).contains(&at.col) {
            edges[0] += measure("getFrozenColsWidth")?;
            edges[2] -= measure("getRightFrozenColsWidth")?;
        }
        if (frozen.top..rows.saturating_sub(frozen.bottom)).contains(&at.row) {
            edges[1] += measure("getFrozenRowsHeight")?;
            edges[3] -= measure("getBottomFrozenRowsHeight")?;
        }
        let [left, top, right, bottom] = edges;
        Ok(Rect::between(left, top, right, bottom))
    }

    /// Scrolls as little as brings `part` of a cell into its window. Returns whether anything moved.
    pub fn scroll_clear(&self, at: Cell, part: Rect) -> Result<bool> {
        let window = self.window_for(at)?;
        // What is larger than the window is lined up with its start.
        let overhang = |start: f64, end: f64, from: f64, to: f64| (end - to).max(0.0).min(start - from);
        let mut has_moved = false;
        for (axis, by) in [
            ("scrollLeft", overhang(part.x, part.right(), window.x, window.right())),
            ("scrollTop", overhang(part.y, part.bottom(), window.y, window.bottom())),
        ] {
            let before = self.0.get(axis);
            if by.abs() >= 1.0 {
                self.0.set(axis, before.number().unwrap_or(0.0) + by)?;
                has_moved |= self.0.get(axis) != before;
            }
        }
        Ok(has_moved)
    }

    /// The cell's shapes, once VTable has made them. It does that in the background after a long scroll.
    pub(super) fn drawn_cell(&self, at: Cell) -> Option<Js> {
        let cell = self.0.get("scenegraph").call("getCell", at.args()).ok()?;
        (cell.get("role").text() == "cell" && !cell.get("needUpdate").is_truthy()).then_some(cell)
    }

    pub fn is_drawn(&self, at: Cell) -> bool {
        self.drawn_cell(at).is_some()
    }

    /// Whether VTable is still making the cells beyond the first screen. Each batch closes any open menu.
    pub fn is_filling_in(&self) -> bool {
        self.0.get("scenegraph.proxy.isProgressing").is_truthy()
    }

    /// The shape that VTable would find under a pointer, and those that it lies in.
    pub(super) fn shapes_at(&self, point: Point) -> impl Iterator<Item = Js> + use<> {
        let picked = self.0.get("scenegraph.stage").call("pick", (point.x, point.y)).unwrap_or_default();
        std::iter::successors(picked.get("graphic").or_else(|| picked.get("group")).present(), |shape| {
            shape.get("parent").present()
        })
    }

    /// What VTable itself draws over the cell at this point, if anything.
    pub fn drawn_over(&self, at: Cell, point: Point) -> Option<String> {
        self.shapes_at(point).find_map(|shape| {
            match Cell::from_js(&shape).filter(|_| shape.get("role").text() == "cell") {
                Some(other) => (!self.extent(at).contains(other))
                    .then(|| format!("the cell at col {}, row {}", other.col, other.row)),
                None => (shape.get("name").text() == "scrollbar").then(|| "the grid's scroll bar".into()),
            }
        })
    }

    /// Two single clicks in quick succession would otherwise count as a double click.
    pub fn forget_last_click(&self) -> Result<()> {
        self.0
            .get("eventManager.gesture")
            .present()
            .map_or(Ok(()), |gesture| gesture.set("lastTapTime", -1e9))
    }

    pub fn close_menu(&self) {
        self.0.get("stateManager").call_if_present("hideMenu", ()).ok();
    }
}

//! Where rows and columns are on the surface. AG Grid makes elements only for the cells near the viewport, so the
//! places of the rest are worked out from its widths and heights.

use std::collections::BTreeSet;

use bridge_elements::rect_in;
use bridge_engine::grid::Cell;
use bridge_page::dom::geometry::{Point, Rect};
use bridge_page::dom::{as_element, select};
use bridge_page::js::Js;
use vtable_tools::Result;
use web_sys::Element;

use crate::columns::{groups_above, id_of};
use crate::layout::{Row, RowPlan};
use crate::{AgGrid, ask, attribute_selector};

/// The first is that of version 36.
const SCROLLER: &str = ".ag-grid-viewport, .ag-body-viewport";

pub struct Viewport<'a> {
    grid: &'a AgGrid,
    rows: RowPlan,
    /// All the cells, without the panels around them.
    whole: Rect,
    /// The part that scrolls both ways.
    centre: Rect,
    headers_end: f64,
    /// Where scrollbars take no room, the horizontal one lies over the last row in sight.
    body_end: f64,
    scroll: Point,
}

/// A start and an end along one axis.
type Span = (f64, f64);

fn pixels(value: Js) -> f64 {
    value.number().unwrap_or(0.0)
}

/// That of a cell's controller.
pub fn element_of(cell: &Js) -> Option<Element> {
    as_element(cell.get("eGui")).filter(|element| element.is_connected())
}

impl AgGrid {
    pub fn scroller(&self) -> Js {
        self.ask("ctrlsSvc", "getScrollFeature")
    }

    pub fn scroll_position(&self) -> Point {
        let scroller = self.scroller();
        Point {
            x: pixels(ask(&scroller, "getHScrollPosition").get("left")),
            // The grid's own note of it is a frame old.
            y: pixels(Js::of(select(&self.surface, SCROLLER).next()).get("scrollTop")),
        }
    }

    pub fn set_scroll_position(&self, to: Point) -> Result<()> {
        let (scroller, from) = (self.scroller(), self.scroll_position());
        if to.x != from.x {
            scroller.call("setHorizontalScrollPosition", (to.x.max(0.0),))?;
        }
        if to.y != from.y {
            scroller.call("setVerticalScrollPosition", (to.y.max(0.0),))?;
            // Rows' heights may be estimates until then.
            self.bean("rowRenderer").call("redraw", (Js::object([("afterScroll", true.into())]),))?;
            self.bean("animationFrameSvc").call_if_present("flushAllFrames", ())?;
        }
        Ok(())
    }

    pub fn viewport(&self) -> Viewport<'_> {
        let part = |selector| select(&self.surface, selector).next();
        let rect =
            |part: &Option<Element>| part.as_ref().map(|own| rect_in(&self.surface, own)).unwrap_or_default();
        let width =
            |side| self.bean(side).items().map(|column| pixels(ask(&column, "getActualWidth"))).sum::<f64>();
        let (scroller, root) = (part(SCROLLER), rect(&part(".ag-root")));
        let whole = Rect { width: scroller.map_or(0.0, |own| own.client_width().into()), ..root };
        let headers_end = rect(&part(".ag-header")).bottom().max(whole.y);
        let range = ask(&self.scroller(), "getVScrollPosition");
        let top = headers_end + pixels(self.ask("pinnedRowModel", "getPinnedTopTotalHeight"));
        let centre = Rect::between(
            whole.x + width("visibleCols.leftCols"),
            top,
            whole.right() - width("visibleCols.rightCols"),
            top + pixels(range.get("bottom")) - pixels(range.get("top")),
        );
        let scrollbar = rect(&part(".ag-body-horizontal-scroll"));
        let body_end =
            if scrollbar.height > 0.0 { centre.bottom().min(scrollbar.y) } else { centre.bottom() };
        Viewport {
            grid: self,
            body_end,
            rows: self.row_plan(),
            whole,
            centre,
            headers_end,
            scroll: self.scroll_position(),
        }
    }

    /// None while the grid has not made it.
    pub fn element_at(&self, at: Cell) -> Option<Element> {
        let column = self.column_at(at.col).present()?;
        let Row::Header(level) = self.row_plan().at(at.row) else {
            let lists = (Js::from_iter([self.node_at(at).present()?]), Js::from_iter([column]));
            return self
                .bean("rowRenderer")
                .call("getCellCtrls", lists)
                .ok()?
                .items()
                .find_map(|own| element_of(&own));
        };
        let group = groups_above(&column, "getParent").into_iter().nth(level);
        let (kind, id) = match group.filter(|group| !ask(group, "isPadding").is_truthy()) {
            Some(group) => (".ag-header-group-cell", ask(&group, "getUniqueId")),
            None => (".ag-header-cell:not(.ag-floating-filter)", id_of(&column)),
        };
        select(&self.surface, &format!("{kind}{}", attribute_selector("col-id", &id))).next()
    }
}

impl Viewport<'_> {
    /// A column's span, and the one in which it can be seen.
    fn across(&self, col: usize) -> (Span, Span) {
        let (column, Self { whole, centre, .. }) = (self.grid.column_at(col), self);
        let (window, scrolled) = match ask(&column, "getPinned").string().as_deref() {
            Some("left") => ((whole.x, centre.x), 0.0),
            Some("right") => ((centre.right(), whole.right()), 0.0),
            _ => ((centre.x, centre.right()), self.scroll.x),
        };
        let section = self.grid.displayed_columns().items().take(col);
        let before = section.filter(|other| ask(other, "getPinned") == ask(&column, "getPinned"));
        let start =
            window.0 - scrolled + before.map(|other| pixels(ask(&other, "getActualWidth"))).sum::<f64>();
        ((start, start + pixels(ask(&column, "getActualWidth"))), window)
    }

    /// The same for a row.
    fn down(&self, row: usize) -> (Span, Span) {
        let (row, Self { grid, whole, centre, headers_end, .. }) = (self.rows.at(row), self);
        let (bounds, window, scrolled) = match row {
            Row::Header(level) => {
                let height = (headers_end - whole.y) / self.rows.headers as f64;
                let start = whole.y + height * level as f64;
                return ((start, start + height), (whole.y, *headers_end));
            }
            Row::Top(_) => (grid.node_in(row), (*headers_end, centre.y), 0.0),
            Row::Bottom(_) => (grid.node_in(row), (centre.bottom(), whole.bottom()), 0.0),
            Row::Body(index) => {
                let bounds = grid.bean("rowModel").call("getRowBounds", (index,)).unwrap_or_default();
                (bounds, (centre.y, self.body_end), self.first_pixel())
            }
        };
        let start = window.0 + pixels(bounds.get("rowTop")) - scrolled;
        ((start, start + pixels(bounds.get("rowHeight"))), window)
    }

    /// Where the top of the viewport is among the rows of all pages. Rows taller in all than a browser allows are
    /// shifted as the grid scrolls.
    fn first_pixel(&self) -> f64 {
        self.scroll.y
            + pixels(self.grid.ask("pageBounds", "getPixelOffset"))
            + pixels(self.grid.bean("rowContainerHeight.divStretchOffset"))
    }

    /// The cell's rectangle, and the one in which it can be seen.
    pub fn place(&self, at: Cell) -> (Rect, Rect) {
        let ((across, across_window), (down, down_window)) = (self.across(at.col), self.down(at.row));
        let rect = |across: Span, down: Span| Rect::between(across.0, down.0, across.1, down.1);
        (rect(across, down), rect(across_window, down_window))
    }

    pub fn cols_in_sight(&self) -> BTreeSet<usize> {
        (0..self.grid.displayed_columns().len()).filter(|col| overlap(self.across(*col))).collect()
    }

    pub fn rows_in_sight(&self) -> BTreeSet<usize> {
        let rows = &self.rows;
        let index = self.grid.bean("rowModel").call("getRowIndexAtPixel", (self.first_pixel(),));
        let first =
            index.ok().and_then(|index| rows.number(Row::Body(index.index()?))).unwrap_or(rows.body_start());
        let body = (first..rows.body_end()).take_while(|row| self.down(*row).0.0 < self.centre.bottom());
        let body = body.filter(|row| overlap(self.down(*row)));
        (0..rows.body_start()).chain(body).chain(rows.body_end()..rows.body_end() + rows.bottom).collect()
    }
}

fn overlap((span, window): (Span, Span)) -> bool {
    span.0 < window.1 && span.1 > window.0
}

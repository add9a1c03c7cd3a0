//! The geometry step.

use bridge_elements::{ClickLog, fingerprint, is_clipped, lands_on, part, parts_of, rect_in, style_of};
use bridge_engine::grid::{Block, Cell, GridLayout};
use bridge_grid::{EditorInfo, EventLog, GridGeometry, OpenEditor, Part, PartKind, Style};
use bridge_page::dom::geometry::{Mapping, Point, Rect, hit};
use bridge_page::dom::tree::{closest, is_within};
use bridge_page::dom::{describe, html, inner_text, invoke, is_shown, select};
use bridge_page::js::Js;
use vtable_tools::{Code, Result};
use web_sys::Element;

use crate::columns::id_of;
use crate::open_editor::CellEditor;
use crate::{AgGrid, ask};

/// The controls in a column's header.
const HEADER_PARTS: [(&str, PartKind); 3] = [
    (".ag-header-cell-filter-button, .ag-header-cell-menu-button", PartKind::Menu),
    (".ag-header-select-all", PartKind::Checkbox),
    (".ag-header-cell-sortable .ag-header-cell-text", PartKind::Sort),
];

impl GridGeometry for AgGrid {
    fn container(&self) -> Element {
        self.surface.clone()
    }

    fn surface_rect(&self) -> Rect {
        let surface = html(&self.surface);
        Rect::between(0.0, 0.0, surface.offset_width().into(), surface.offset_height().into())
    }

    fn cell_rect(&self, at: Cell) -> Result<Rect> {
        let drawn = self.element_at(at).filter(|cell| !is_moving(cell));
        Ok(drawn.map_or_else(|| self.viewport().place(at).0, |cell| rect_in(&self.surface, &cell)))
    }

    fn window_for(&self, at: Cell) -> Result<Rect> {
        Ok(self.viewport().place(at).1)
    }

    fn scroll_by(&self, offset: Point) -> Result<bool> {
        let from = self.scroll_position();
        // A border, or a part of a pixel, is not worth a scroll.
        let step = |by: f64| if by.abs() <= 1.0 { 0.0 } else { by.round() };
        self.set_scroll_position(Point { x: from.x + step(offset.x), y: from.y + step(offset.y) })?;
        Ok(self.scroll_position() != from)
    }

    fn listen(&self, cells: Block, part: Option<&Part>) -> Result<Box<dyn EventLog>> {
        let (grid, at) = (self.clone(), Cell { col: cells.col, row: cells.row });
        let is_in_cell =
            move |target: &Element| grid.element_at(at).is_some_and(|cell| is_within(target, &cell));
        Ok(Box::new(ClickLog::start(&self.surface, is_in_cell, part)?))
    }

    fn is_drawn(&self, at: Cell) -> bool {
        // Renderers fill their cells some frames later.
        self.ask("animationFrameSvc", "isQueueEmpty") != Js::of(false)
            && self.element_at(at).is_some_and(|cell| !is_moving(&cell))
    }

    fn parts(&self, at: Cell) -> Vec<Part> {
        let Some(cell) = self.element_at(at) else { return Vec::new() };
        let controls = |(selector, kind): (&'static str, PartKind)| {
            select(&cell, selector).filter(is_shown).map(move |control| part(&self.surface, &control, kind))
        };
        let own: Vec<_> = HEADER_PARTS.into_iter().flat_map(controls).collect();
        if own.is_empty() { parts_of(&self.surface, &cell) } else { own }
    }

    fn lands_on(&self, part: &Part, point: Point) -> bool {
        lands_on(&self.surface, part, point)
    }

    fn drawn_over(&self, at: Cell, point: Point) -> Option<String> {
        let top = hit(Mapping::of(&self.surface).point(point))?.element;
        self.element_at(at).is_none_or(|cell| !is_within(&top, &cell)).then(|| describe(&top))
    }

    fn is_clipped(&self, at: Cell) -> Option<bool> {
        self.element_at(at).map(|cell| is_clipped(&cell))
    }

    fn custom_text(&self, at: Cell) -> Option<String> {
        let definition = self.column_at(at.col).get("colDef");
        let has_renderer =
            definition.get("cellRenderer").is_truthy() || definition.get("cellRendererSelector").is_truthy();
        let text = inner_text(&self.element_at(at).filter(|_| has_renderer)?);
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn fingerprint(&self, at: Cell) -> String {
        self.element_at(at).map(|cell| fingerprint(&cell)).unwrap_or_default()
    }

    fn style(&self, at: Cell) -> Option<Style> {
        self.element_at(at).map(|cell| style_of(&cell))
    }

    fn editor_info(&self, at: Cell) -> Option<EditorInfo> {
        self.editor_at(&self.column_at(at.col), &self.node_at(at).present()?).ok().map(|editor| editor.info())
    }

    fn check_typing(&self) -> Result<()> {
        match self.is_on("enableCellExpressions") {
            true => {
                Err(Code::Unsupported.error("This grid may run typed text as JavaScript. Use vtable_edit."))
            }
            false => Ok(()),
        }
    }

    fn clicks_to_edit(&self) -> Option<u32> {
        let clicks = if self.is_on("singleClickEdit") { 1 } else { 2 };
        Some(clicks).filter(|_| !self.is_on("suppressClickEdit"))
    }

    fn start_editing(&self, at: Cell) -> Result<()> {
        let node = self.node_at(at);
        let position = Js::object([
            ("rowIndex", node.get("rowIndex").into()),
            ("rowPinned", node.get("rowPinned").into()),
            ("colKey", id_of(&self.column_at(at.col)).into()),
        ]);
        self.api.call("startEditingCell", (position,)).map(drop)
    }

    fn open_editor(&self) -> Result<Option<Box<dyn OpenEditor>>> {
        Ok(self.typing_in().map(|at| Box::new(CellEditor { grid: self.clone(), at }) as _))
    }
}

/// Rows and columns slide to their new places, through those of others.
fn is_moving(cell: &Element) -> bool {
    let animations = |element: Element| invoke(&element, "getAnimations", ()).unwrap_or_default().items();
    let mut all = closest(cell, ".ag-row").into_iter().chain([cell.clone()]).flat_map(animations);
    all.any(|own| {
        ["transform", "top", "left"].contains(&&*own.get("transitionProperty").text())
            && ask(&own.get("effect"), "getComputedTiming").get("progress").number().is_some()
    })
}

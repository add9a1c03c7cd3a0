//! The geometry step: where cells are on the canvas, and what is drawn in them.

use bridge_engine::grid::{Block, Cell, GridLayout, Subset};
use bridge_grid::{
    ClipPredictor, EditorInfo, EventLog, GridGeometry, OpenEditor, Part, Selectors, Style, Tooltip,
};
use bridge_page::dom::as_element;
use bridge_page::dom::geometry::{Point, Rect};
use bridge_page::js::Js;
use bridge_records::{array_of, value_of};
use vtable_tools::Result;
use web_sys::{Element, HtmlCanvasElement};

use crate::clipping::TextRuler;
use crate::events::Subscriptions;
use crate::open_editor::WatchedEditor;
use crate::shapes::{children, own_text, rect_from, shapes, text_in};
use crate::{VTable, as_list, cell_args, cell_from};

impl GridGeometry for VTable {
    fn container(&self) -> Element {
        as_element(self.table.get("internalProps.element")).unwrap_or_else(|| self.canvas.clone())
    }

    fn surface_rect(&self) -> Rect {
        let side = |path| self.table.get(path).number().unwrap_or(0.0);
        let (width, height) = match self.view_box() {
            Some(_) => ("internalProps.canvas.offsetWidth", "internalProps.canvas.offsetHeight"),
            None => ("scenegraph.stage.viewWidth", "scenegraph.stage.viewHeight"),
        };
        Rect::between(0.0, 0.0, side(width), side(height))
    }

    fn cell_rect(&self, at: Cell) -> Result<Rect> {
        let mut rect = rect_from(&self.table.call("getCellRelativeRect", cell_args(at))?.get("bounds"))
            .unwrap_or_default();
        // In the frozen corners on the right and at the bottom, VTable answers as if nothing were frozen.
        let ((cols, rows), frozen) = (self.size(), self.frozen());
        let to_end = |method, from: usize, count: usize| {
            self.table.call(method, (from, count - 1)).map(|size| size.number().unwrap_or(0.0))
        };
        if (cols.saturating_sub(frozen.right)..cols).contains(&at.col) {
            rect.x = self.drawn_area()?.right() - to_end("getColsWidth", at.col, cols)?;
        }
        if (rows.saturating_sub(frozen.bottom)..rows).contains(&at.row) {
            rect.y = self.drawn_area()?.bottom() - to_end("getRowsHeight", at.row, rows)?;
        }
        Ok(Rect { height: self.closed_height(at.row).unwrap_or(rect.height), ..rect })
    }

    fn window_for(&self, at: Cell) -> Result<Rect> {
        let ((cols, rows), frozen) = (self.size(), self.frozen());
        let measure = |method| self.table.call(method, ()).map(|size| size.number().unwrap_or(0.0));
        let all = self.drawn_area()?;
        let mut edges = [all.x, all.y, all.right(), all.bottom()];
        if (frozen.left..cols.saturating_sub(frozen.right)).contains(&at.col) {
            edges[0] += measure("getFrozenColsWidth")?;
            edges[2] -= measure("getRightFrozenColsWidth")?;
        }
        if (frozen.top..rows.saturating_sub(frozen.bottom)).contains(&at.row) {
            edges[1] += measure("getFrozenRowsHeight")? + self.stuck_titles_height(at.row);
            edges[3] -= measure("getBottomFrozenRowsHeight")?;
        }
        let [left, top, right, bottom] = edges;
        Ok(Rect::between(left, top, right, bottom))
    }

    fn scroll_by(&self, offset: Point) -> Result<bool> {
        self.check_at_rest()?;
        // Details must first be in sight in their master. The caller then measures again.
        if let Some((master, own)) = self.master().zip(self.view_box()) {
            let window = master.details_window()?;
            let y = (own.bottom() - window.bottom()).max(0.0).min(own.y - window.y);
            if master.scroll_by(Point { x: 0.0, y })? {
                return Ok(true);
            }
        }
        self.scroll_own_by(offset)
    }

    fn listen(&self, cells: Block, part: Option<&Part>) -> Result<Box<dyn EventLog>> {
        Ok(Box::new(Subscriptions::new(&self.table, cells, part)?))
    }

    fn is_drawn(&self, at: Cell) -> bool {
        self.drawn_cell(at).is_some()
    }

    fn is_drawing(&self) -> bool {
        self.table.get("scenegraph.proxy.isProgressing").is_truthy()
    }

    fn parts(&self, at: Cell) -> Vec<Part> {
        self.parts_in(at)
    }

    fn lands_on(&self, part: &Part, point: Point) -> bool {
        self.press_lands_on(part, point)
    }

    fn is_clipped(&self, at: Cell) -> Option<bool> {
        let cell = self.drawn_cell(at)?;
        Some(shapes(&cell).iter().any(|shape| own_text(shape).is_some() && shape.get("cliped").is_truthy()))
    }

    fn clip_predictor(&self, line: usize) -> Option<ClipPredictor<'_>> {
        let ruler = TextRuler::of(self, line)?;
        Some(Box::new(move |at| ruler.would_clip(at)))
    }

    fn is_drawn_by_app(&self, line: usize) -> bool {
        let define = self.define_on(line);
        let own =
            [define.get("customLayout"), define.get("customRender"), self.table.get("options.customRender")];
        own.iter().any(Js::is_truthy)
    }

    fn formula(&self, at: Cell) -> Option<String> {
        self.sheet()?.formula_at(at).ok()?.string()
    }

    fn custom_text(&self, at: Cell) -> Option<String> {
        let layout =
            children(&self.drawn_cell(at)?).find(|shape| shape.get("name").text() == "custom-container")?;
        Some(text_in(&layout)).filter(|text| !text.is_empty())
    }

    fn fingerprint(&self, at: Cell) -> String {
        let describe = |shape: &Js| {
            format!("{} {}", own_text(shape).unwrap_or_default(), shape.get("attribute.checked").text())
        };
        self.drawn_cell(at).map(|cell| shapes(&cell).iter().map(describe).collect()).unwrap_or_default()
    }

    fn style(&self, at: Cell) -> Option<Style> {
        let style = self.table.call("getCellStyle", cell_args(at)).ok()?;
        let get = |name| value_of(&style.get(name)).brief();
        Some(Style {
            color: get("color"),
            background: get("bgColor"),
            font_size: get("fontSize"),
            font_weight: get("fontWeight"),
            align: get("textAlign"),
        })
    }

    fn editor_info(&self, at: Cell) -> Option<EditorInfo> {
        self.describe_editor(at)
    }

    fn look_off_page(
        &self,
        records: Subset<'_>,
        line: usize,
        look: &mut dyn FnMut(usize, Cell) -> Result<()>,
    ) -> Result<()> {
        // These styles belong to a `col` and `row`, whichever record is there.
        let mut arranged = self.table.get("customCellStylePlugin.customCellStyleArrangement").items();
        if arranged.any(|arrangement| arrangement.get("customStyleId").is_truthy()) {
            return Ok(());
        }
        let addresses = self.reveal(&array_of(records)?)?;
        addresses
            .cells_along(line)
            .enumerate()
            .try_for_each(|(index, at)| at.map_or(Ok(()), |at| look(index, at)))
    }

    fn drawn_over(&self, at: Cell, point: Point) -> Option<String> {
        if self
            .master()
            .is_some_and(|master| !master.details_window().is_ok_and(|window| window.contains(point)))
        {
            return Some("the edge of its master".into());
        }
        self.shapes_at(point).find_map(|shape| {
            match cell_from(&shape).filter(|_| shape.get("role").text() == "cell") {
                Some(other) => (!self.range_at(at).contains(other))
                    .then(|| format!("the cell at col {}, row {}", other.col, other.row)),
                None => (shape.get("name").text() == "scrollbar").then(|| "the grid's scroll bar".into()),
            }
        })
    }

    fn forget_last_click(&self) -> Result<()> {
        self.table
            .get("eventManager.gesture")
            .present()
            .map_or(Ok(()), |gesture| gesture.set("lastTapTime", -1e9))
    }

    fn close_menu(&self) {
        self.table.get("stateManager").call_if_present("hideMenu", ()).ok();
    }

    fn selectors(&self) -> Selectors {
        Selectors {
            menu_item: Some(
                ".vtable__menu-element--shown .vtable__menu-element__item, .vtable-context-menu-item",
            ),
            internal_input: Some(".table-focus-control"),
        }
    }

    fn clicks_to_edit(&self) -> Option<u32> {
        let triggers = as_list(self.table.get("options.editCellTrigger").or_else(|| Js::of("doubleclick")));
        let is_trigger = |name: &str| triggers.items().any(|trigger| trigger.text() == name);
        [("click", 1), ("doubleclick", 2)]
            .into_iter()
            .find(|(name, _)| is_trigger(name))
            .map(|(_, count)| count)
    }

    fn start_editing(&self, at: Cell) -> Result<()> {
        self.table.call("startEditCell", cell_args(at)).map(drop)
    }

    fn open_editor(&self) -> Result<Option<Box<dyn OpenEditor>>> {
        Ok(WatchedEditor::of(&self.table)?.map(|editor| Box::new(editor) as _))
    }

    fn tooltips(&self) -> Vec<Tooltip> {
        let handler = self.table.get("internalProps.tooltipHandler");
        let (instances, cell) =
            (handler.get("_tooltipInstances"), cell_from(&handler.get("_attachInfo.range.start")));
        let tooltip = |key: &String| {
            let part = |name| as_element(instances.at(key).get("_tooltipElement").get(name));
            Some(Tooltip { root: part("_rootElement")?, message: part("_messageElement")?, cell })
        };
        instances.keys().iter().filter_map(tooltip).collect()
    }

    /// As `exportImg` does. The page's own canvas is only redrawn in an animation frame, so in a hidden tab it is
    /// stale. `exportCellImg` is no use here: it scrolls, and hides the scroll bars.
    fn unmasked_drawing(&self) -> Result<HtmlCanvasElement> {
        self.drawing()
    }
}

impl VTable {
    /// The app's definition of a list's column.
    pub fn define_on(&self, line: usize) -> Js {
        let index = line.checked_sub(self.first_line());
        index
            .map(|index| self.layout_map().get("columnObjects").item(index).get("define"))
            .unwrap_or_default()
    }

    fn drawn_area(&self) -> Result<Rect> {
        Ok(self.on_canvas(rect_from(&self.table.call("getDrawRange", ())?.get("bounds")).unwrap_or_default()))
    }

    /// Returns whether anything moved.
    pub fn scroll_own_by(&self, offset: Point) -> Result<bool> {
        let mut has_moved = false;
        for (axis, by) in
            [("scrollLeft", offset.x), ("scrollTop", offset.y)].into_iter().filter(|(_, by)| by.abs() >= 1.0)
        {
            let before = self.table.get(axis);
            self.table.set(axis, before.number().unwrap_or(0.0) + by)?;
            has_moved |= self.table.get(axis) != before;
        }
        Ok(has_moved)
    }
}

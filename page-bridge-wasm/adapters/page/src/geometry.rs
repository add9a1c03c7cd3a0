//! The last step, over the element that the adapter gives for each cell.

use bridge_elements::{ClickLog, fingerprint, is_clipped, lands_on, parts_of, rect_in, style_of};
use bridge_engine::grid::{Block, Cell, GridRead};
use bridge_grid::{EditorInfo, EditorKind, EventLog, GridGeometry, OpenEditor, Part, Style};
use bridge_page::dom::geometry::{Mapping, Point, Rect, hit};
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{self, text_property};
use bridge_page::js::Js;
use bridge_records::{original, record};
use vtable_tools::Result;
use web_sys::Element;

use crate::AdaptedGrid;
use crate::columns::{Column, changed};
use crate::editor::Editor;
use crate::layout::record_in;

impl AdaptedGrid {
    /// None unless it is drawn. A null `record` means the header.
    pub fn element_of(&self, record: &Js, column: &Column) -> Result<Option<Element>> {
        let Some(answer) = self.ask("cell", (record, &column.object))?.present() else { return Ok(None) };
        let cell = self.adapter.element("cell", answer)?;
        Ok(is_within(&cell, &self.element).then_some(cell))
    }

    /// The record, or null in the header, and the column.
    fn address(&self, at: Cell) -> Result<(Js, Column)> {
        let column = self.lines().into_iter().nth(at.col).ok_or_else(changed)?;
        Ok((record_in(&self.page_records()?, at.row).unwrap_or(Js::NULL), column))
    }

    fn element_at(&self, at: Cell) -> Result<Option<Element>> {
        let (record, column) = self.address(at)?;
        self.element_of(&record, &column)
    }

    fn drawn(&self, at: Cell) -> Option<Element> {
        self.element_at(at).ok()?
    }

    /// Refuses if the record's cells show other values than its own, where a press could delete the wrong one. Only
    /// a column with no `text` is known to show its value.
    fn check_shows(&self, object: &Js) -> Result<()> {
        let squeezed = |text: String| text.split_whitespace().collect::<String>();
        for column in self.lines().iter().filter(|column| column.text.is_none() && !object.is_nullish()) {
            let value = original(&self.value(&record(object.clone()), &column.described.accessor)?);
            let is_plain = value.string().is_some() || value.number().is_some();
            let has_control = |cell: &Element| dom::select(cell, "input, textarea, select").next().is_some();
            let cell = self.element_of(object, column)?.filter(|cell| is_plain && !has_control(cell));
            let text = cell.and_then(|cell| text_property(&cell, "textContent")).map(squeezed);
            if text.is_some_and(|text| !text.is_empty() && !text.contains(&squeezed(value.text()))) {
                let title = &column.described.title;
                let rule = format!(
                    "return the cell of the record that it is given, but the one under \"{title}\" shows something else. Nothing was pressed. A column that formats its value needs `text`"
                );
                return Err(self.adapter.fault("cell", &rule));
            }
        }
        Ok(())
    }
}

impl GridGeometry for AdaptedGrid {
    fn container(&self) -> Element {
        self.element.clone()
    }

    fn surface_rect(&self) -> Rect {
        rect_in(&self.element, &self.element)
    }

    fn cell_rect(&self, at: Cell) -> Result<Rect> {
        Ok(self.element_at(at)?.map(|cell| rect_in(&self.element, &cell)).unwrap_or_default())
    }

    fn window_for(&self, _: Cell) -> Result<Rect> {
        Ok(self.surface_rect())
    }

    fn scroll_near(&self, at: Cell) -> Result<()> {
        self.bring_to_sight(Some(at.col), Some(at.row))
    }

    fn scroll_by(&self, _: Point) -> Result<bool> {
        Ok(false)
    }

    fn listen(&self, Block { col, row, .. }: Block, part: Option<&Part>) -> Result<Box<dyn EventLog>> {
        let (grid, (record, column)) = (self.clone(), self.address(Cell { col, row })?);
        self.check_shows(&record)?;
        let is_in_cell = move |target: &Element| {
            grid.element_of(&record, &column).ok().flatten().is_some_and(|cell| is_within(target, &cell))
        };
        Ok(Box::new(ClickLog::start(&self.element, is_in_cell, part)?))
    }

    fn is_drawn(&self, at: Cell) -> bool {
        self.drawn(at).is_some()
    }

    fn parts(&self, at: Cell) -> Vec<Part> {
        self.drawn(at).map(|cell| parts_of(&self.element, &cell)).unwrap_or_default()
    }

    fn lands_on(&self, part: &Part, point: Point) -> bool {
        lands_on(&self.element, part, point)
    }

    fn drawn_over(&self, at: Cell, point: Point) -> Option<String> {
        let top = hit(Mapping::of(&self.element).point(point))?.element;
        let is_own = self.drawn(at).is_some_and(|cell| is_within(&top, &cell));
        (!is_own).then(|| "another part of the grid".into())
    }

    fn is_clipped(&self, at: Cell) -> Option<bool> {
        self.drawn(at).as_ref().map(is_clipped)
    }

    fn fingerprint(&self, at: Cell) -> String {
        self.drawn(at).as_ref().map(fingerprint).unwrap_or_default()
    }

    fn style(&self, at: Cell) -> Option<Style> {
        self.drawn(at).as_ref().map(style_of)
    }

    fn editor_info(&self, at: Cell) -> Option<EditorInfo> {
        let (record, column) = self.address(at).ok()?;
        let options = column.editability().options;
        let kind = if options.is_some() { EditorKind::List } else { EditorKind::Custom };
        (record.is_object() && self.is_editable(&column, &record).ok()?)
            .then_some(EditorInfo { kind, options })
    }

    fn check_typing(&self) -> Result<()> {
        self.require("editing", "type in")
    }

    fn clicks_to_edit(&self) -> Option<u32> {
        (!self.adapter.has("openEditor")).then_some(2)
    }

    fn start_editing(&self, at: Cell) -> Result<()> {
        let (record, column) = self.address(at)?;
        if self.adapter.has("openEditor") {
            self.ask("openEditor", (record, column.object))?;
        }
        Ok(())
    }

    fn open_editor(&self) -> Result<Option<Box<dyn OpenEditor>>> {
        Ok(self.editing()?.map(|open| Box::new(Editor { grid: self.clone(), open }) as _))
    }
}

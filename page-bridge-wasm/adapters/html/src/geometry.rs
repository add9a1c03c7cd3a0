//! Where a table's cells are, and what can be pressed in them.

use std::cell::Cell as Flag;
use std::rc::Rc;

use bridge_elements::{ClickLog, fingerprint, is_clipped, lands_on, part, parts_of, rect_in, style_of};
use bridge_engine::grid::{Block, Cell, GridLayout, Subset};
use bridge_grid::{EventLog, Evidence, GridGeometry, Part, PartKind, Style};
use bridge_page::dom::geometry::{Mapping, Point, Rect, hit, rect_of};
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{ancestors, as_element, describe, invoke, is_shown, matches, select, style};
use bridge_page::js::{Js, Listener};
use bridge_page::mask::regions;
use vtable_tools::{Code, Result};
use web_sys::Element;

use crate::HtmlTable;
use crate::markup::{CELLS, SORT_CONTROL, SORTABLE, WHEEL_SCROLLER, closest, is_own};

impl HtmlTable {
    fn element_at(&self, at: Cell) -> Option<Rc<Element>> {
        self.reading().structure.cell(at).cloned()
    }

    fn cell(&self, at: Cell) -> Result<Rc<Element>> {
        self.element_at(at).ok_or_else(|| {
            Code::NotFound.error(format!("The table has no cell at col {}, row {}.", at.col, at.row))
        })
    }

    fn sort_part(&self, header: &Element) -> Option<Part> {
        let is_marked = matches(header, SORTABLE) || select(header, SORTABLE).next().is_some();
        let control = select(header, SORT_CONTROL).find(is_shown).filter(|_| is_marked);
        let own = part(&self.surface, control.as_ref().unwrap_or(header), PartKind::Sort);
        // The rest of the header is left for a plain click.
        let area = match control {
            Some(_) => own.area,
            None => Rect { width: own.area.width / 2.0, ..own.area },
        };
        (is_marked || style(header, "cursor") == "pointer").then_some(Part {
            label: String::new(),
            area,
            ..own
        })
    }
}

/// Stops the click if the app has given its row to another record since the row was last looked at.
struct GuardedClick {
    log: ClickLog,
    was_stopped: Rc<Flag<bool>>,
    _guard: Listener,
}

impl EventLog for GuardedClick {
    fn heard(&self) -> Vec<Evidence> {
        if self.was_stopped.get() { Vec::new() } else { self.log.heard() }
    }

    fn was_stopped(&self) -> bool {
        self.was_stopped.get()
    }
}

impl GridGeometry for HtmlTable {
    fn container(&self) -> Element {
        self.surface.clone()
    }

    fn surface_rect(&self) -> Rect {
        rect_in(&self.surface, &self.surface)
    }

    fn cell_rect(&self, at: Cell) -> Result<Rect> {
        Ok(rect_in(&self.surface, &*self.cell(at)?))
    }

    /// What clips or covers it is found by the hit test, and by [`Self::drawn_over`].
    fn window_for(&self, at: Cell) -> Result<Rect> {
        let (cell, all) = (self.cell_rect(at)?, self.surface_rect());
        Ok(if style(&self.surface, "overflow") == "visible" && matches(&self.surface, "table") {
            cell
        } else {
            all
        })
    }

    fn scroll_by(&self, _: Point) -> Result<bool> {
        Ok(false)
    }

    fn reveal(&self, at: Cell, part: Option<&Part>, alignment: &str) -> Result<bool> {
        let cell = self.cell(at)?;
        let target = part.and_then(|part| part.shape.get::<Element>()).unwrap_or(&cell);
        let mover = closest(&cell, WHEEL_SCROLLER).filter(|mover| is_own(&self.surface, mover));
        // Scrolled sideways in any other way, its body would slide away under its header.
        let holders = ancestors(target).take_while(|own| mover.is_some() && *own != self.surface).map(Js::of);
        let lefts: Vec<_> = holders.map(|own| (own.get("scrollLeft"), own)).collect();
        let options =
            [("block", alignment.into()), ("inline", alignment.into()), ("behavior", "instant".into())];
        invoke(target, "scrollIntoView", (Js::object(options),))?;
        lefts.into_iter().try_for_each(|(left, own)| own.set("scrollLeft", left))?;
        if let Some(mover) = mover.filter(|_| style(&cell, "position") != "sticky") {
            let distance = rect_of(target).at(0.5, 0.5).x - rect_of(&mover).at(0.5, 0.5).x;
            let wheel = Js::object([("deltaX", distance.into()), ("cancelable", true.into())]);
            invoke(&mover, "dispatchEvent", (Js::global().get("WheelEvent").construct(("wheel", wheel))?,))?;
        }
        Ok(true)
    }

    fn listen(&self, cells: Block, part: Option<&Part>) -> Result<Box<dyn EventLog>> {
        let at = Cell { col: cells.col, row: cells.row };
        let (table, record, cell) = (self.clone(), self.record_at(at), self.cell(at)?);
        let (was_stopped, is_first) = (Rc::new(Flag::new(false)), Flag::new(true));
        let stopped = was_stopped.clone();
        let guard = Listener::capturing(&self.surface, "click", move |event| {
            // What follows the first click may well find the row changed, by that click.
            let (Some(record), true) = (&record, is_first.replace(false)) else { return };
            let row = table.alongs_of(Subset::one(record)).ok().and_then(|rows| rows.first().copied());
            let cell = row.and_then(|row| table.element_at(Cell { row, ..at }));
            let target = as_element(Js::of(&event).get("target"));
            if !cell.zip(target).is_some_and(|(cell, target)| is_within(&target, &cell)) {
                stopped.set(true);
                event.stop_immediate_propagation();
                event.prevent_default();
            }
        })?;
        let log = ClickLog::start(&self.surface, move |target| is_within(target, &cell), part)?;
        Ok(Box::new(GuardedClick { log, was_stopped, _guard: guard }))
    }

    fn parts(&self, at: Cell) -> Vec<Part> {
        let Some(cell) = self.element_at(at) else { return Vec::new() };
        let sort = (at.row < self.dimensions().header_rows).then(|| self.sort_part(&cell)).flatten();
        let control = sort.as_ref().and_then(|sort| sort.shape.get::<Element>()).filter(|own| **own != *cell);
        // What is in a nested table belongs to that table's records.
        let is_own = |shape: &Element| {
            closest(shape, CELLS).as_ref() == Some(&*cell)
                && control.is_none_or(|sort| !is_within(shape, sort) && !is_within(sort, shape))
        };
        let mut parts = parts_of(&self.surface, &cell);
        parts.retain(|part| part.shape.get().is_some_and(is_own));
        parts.into_iter().chain(sort).collect()
    }

    fn lands_on(&self, part: &Part, point: Point) -> bool {
        lands_on(&self.surface, part, point)
    }

    fn drawn_over(&self, at: Cell, point: Point) -> Option<String> {
        let (cell, met) = (self.element_at(at)?, hit(Mapping::of(&self.surface).point(point))?.element);
        let is_own = bridge_page::dom::tree::closest(&met, CELLS).as_ref() == Some(&*cell);
        (!is_own || regions::is_masked(&met)).then(|| describe(&met))
    }

    fn is_clipped(&self, at: Cell) -> Option<bool> {
        self.element_at(at).filter(|cell| !regions::is_masked(cell)).map(|cell| is_clipped(&cell))
    }

    fn fingerprint(&self, at: Cell) -> String {
        self.element_at(at).map(|cell| fingerprint(&cell)).unwrap_or_default()
    }

    fn style(&self, at: Cell) -> Option<Style> {
        self.element_at(at).filter(|cell| !regions::is_masked(cell)).map(|cell| style_of(&cell))
    }
}

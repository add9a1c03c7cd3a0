//! The page's mask as it falls on one grid. A cell's value and a drawing of the grid can be had only through it.

use std::collections::BTreeSet;

use bridge_engine::value::Value;
use bridge_page::dom::geometry::Rect;
use bridge_page::js::Js;
use bridge_page::mask;
use vtable_tools::{Result, clip};

use super::columns::title_of;
use super::{Accessor, Cell, Grid, GridColumn, Kind, Place, loops};

const COVER_COLOUR: &str = "#8a8f98";
/// The settings of a pivot table that say which fields it shows, and the keys in them that lead to those names.
const PIVOT_SETTINGS: [&str; 7] = [
    "options.rows",
    "options.columns",
    "options.indicators",
    "options.rowTree",
    "options.columnTree",
    "internalProps.dataConfig.aggregationRules",
    "internalProps.dataConfig.calculatedFieldRules",
];
const PIVOT_KEYS: [&str; 5] = ["dimensionKey", "indicatorKey", "field", "dependIndicatorKeys", "children"];

pub struct Veil {
    grid: Grid,
    /// The definitions of the masked columns.
    defines: Vec<Js>,
    /// Their `col`s, or their `row`s in a transposed table.
    lines: Vec<usize>,
    /// The fields that a pivot table derives from masked ones.
    derived: Vec<String>,
    has_masked_groups: bool,
    /// Any cell of a pivot table may sum up, or be headed by, a field that it uses.
    is_whole: bool,
}

impl Grid {
    /// The app's functions are tried on `records`, to learn whether they read a masked field.
    pub fn veil(&self, records: &Js) -> Result<Veil> {
        let (defines, lines, derived, has_masked_groups, is_whole) = Default::default();
        let mut veil = Veil { grid: self.clone(), defines, lines, derived, has_masked_groups, is_whole };
        if !mask::of_page().is_set() {
            return Ok(veil);
        }
        if self.kind().is_pivot() {
            let rules = self.0.get("internalProps.dataConfig.derivedFieldRules").items();
            veil.derived = rules
                .filter(|rule| reads_masked(&rule.get("derivedFunc"), records))
                .map(|rule| rule.get("fieldName").text())
                .collect();
            // A chart's specification can name a field anywhere.
            veil.is_whole = match self.kind() {
                Kind::PivotChart => loops::keys(records, u32::MAX as usize)?,
                _ => Vec::new(),
            }
            .iter()
            .chain(&self.pivot_names())
            .any(|name| veil.hides_field(name));
            return Ok(veil);
        }
        let mut shown: Vec<_> =
            self.columns().into_iter().map(|own| (own.define, own.place, Some(own.accessor))).collect();
        // A column that draws a layout of the app's own may have no field.
        let first_line = if self.is_transposed() { 0 } else { self.row_number_columns() };
        for (line, column) in (first_line..).zip(self.layout().get("columnObjects").items()) {
            if shown.iter().all(|(_, place, _)| *place != Place::Line(line)) {
                shown.push((column.get("define"), Place::Line(line), None));
            }
        }
        for (define, place, accessor) in shown {
            let is_masked = |accessor: Accessor| match accessor {
                Accessor::Computed(function) => reads_masked(&function, records),
                stored => stored.name().is_some_and(|name| mask::of_page().covers(&name)),
            };
            let others = ["key", "fieldKey", "fieldFormat"].map(|name| Accessor::from_js(&define.get(name)));
            if accessor.into_iter().chain(others.into_iter().flatten()).any(is_masked) {
                veil.lines.extend(if let Place::Line(line) = place { Some(line) } else { None });
                veil.defines.push(define);
            }
        }
        veil.has_masked_groups = self.group_fields().iter().any(|field| mask::of_page().covers(field));
        Ok(veil)
    }

    /// Holds for what is drawn now, and costs little however many records there are.
    pub fn veil_in_sight(&self) -> Result<Veil> {
        if !mask::of_page().is_set() || self.kind().is_pivot() {
            return self.veil(&self.pivot_records().unwrap_or_default());
        }
        let (cols, rows) = self.visible_lines()?;
        let alongs = if self.is_transposed() { cols } else { rows };
        // A record at either end may show by less than a pixel.
        let cells = alongs.into_iter().flat_map(|along| [along.saturating_sub(1), along, along + 1]);
        let cells = cells.map(|along| self.cell_at(0, along)).chain(self.typing_in());
        self.veil(&cells.filter_map(|at| self.record_at(at)).collect())
    }

    fn pivot_names(&self) -> Vec<String> {
        let (mut names, mut pending) = (Vec::new(), PIVOT_SETTINGS.map(|path| self.0.get(path)).to_vec());
        while let Some(setting) = pending.pop() {
            if setting.is_array() {
                pending.extend(setting.items());
            } else if setting.is_object() {
                pending.extend(PIVOT_KEYS.map(|key| setting.get(key)));
            }
            names.extend(setting.string());
        }
        names
    }

    /// The elements in which VTable shows a cell's full text. They keep it after they close.
    fn tooltips(&self) -> Vec<Js> {
        let instances = self.0.get("internalProps.tooltipHandler._tooltipInstances");
        instances.keys().iter().filter_map(|key| instances.at(key).get("_tooltipElement").present()).collect()
    }
}

/// One that throws, as it does if it asks the table for a value, may have been about to.
fn reads_masked(function: &Js, records: &Js) -> bool {
    function.is_function()
        && !loops::paths_read(records, function)
            .is_ok_and(|paths| !paths.iter().any(|path| mask::of_page().covers(path)))
}

impl Veil {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && !self.has_masked_groups && !self.is_whole
    }

    pub fn hides_field(&self, name: &str) -> bool {
        mask::of_page().covers(name) || self.derived.iter().any(|derived| derived == name)
    }

    pub fn hides_column(&self, column: &GridColumn) -> bool {
        self.defines.contains(&column.define)
            || column.accessor.name().is_some_and(|name| self.hides_field(&name))
    }

    /// The masked columns, each by its field if that is the cause, or else by its title.
    fn column_names(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|define| {
            let field = Accessor::from_js(&define.get("field")).and_then(|field| field.name());
            field
                .filter(|name| mask::of_page().covers(name))
                .unwrap_or_else(|| format!("the column \"{}\"", title_of(define)))
        })
    }

    /// Tells the caller what it can't see of a table whose records have these masked keys. Objects may have more.
    pub fn note(&self, table: &str, keys: &[String]) -> Option<String> {
        let mut names: BTreeSet<_> = self.column_names().chain(keys.iter().cloned()).collect();
        names.extend(self.is_whole.then(|| "every cell of the pivot grid".into()));
        let names = Vec::from_iter(names).join(", ");
        mask::of_page().is_set().then(|| match names.as_str() {
            "" => {
                format!(
                    "The page masks keys named {} in any JSON of {table}.",
                    mask::of_page().last_keys().join(", ")
                )
            }
            names => {
                format!("Masked by the page in {table}, and closed to every tool: {}.", clip(names, 300))
            }
        })
    }

    /// Whether a cell is out of bounds for input. A header is too, since a press on it sorts.
    pub fn guards(&self, at: Cell) -> bool {
        self.is_whole
            || self.lines.contains(if self.grid.is_transposed() { &at.row } else { &at.col })
            || (self.has_masked_groups && self.grid.is_group_title(at))
    }

    /// Whether what a cell shows is masked.
    pub fn covers(&self, at: Cell) -> bool {
        let is_header = || {
            let (rows, cols) = self.grid.headers();
            if self.grid.is_transposed() { at.col < cols } else { at.row < rows }
        };
        self.guards(at) && (self.is_whole || !is_header())
    }

    pub fn cell_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        if !mask::of_page().is_set() {
            return self.grid.cell_values(cells, stored);
        }
        let mut stand_in =
            |at| Ok(self.covers(at).then(|| Value::Text(bridge_engine::mask::PLACEHOLDER.into())));
        super::values_of_cells(cells, &mut stand_in, &|clear| self.grid.cell_values(clear, stored))
    }

    pub fn cell_value(&self, at: Cell, stored: bool) -> Result<Value> {
        Ok(self.cell_values(&[at], stored)?.pop().unwrap_or_default())
    }

    pub fn is_being_edited(&self) -> bool {
        self.grid.typing_in().is_some_and(|at| self.guards(at))
    }

    pub fn is_selected(&self) -> bool {
        self.grid.selection().iter().any(|block| {
            let (start, count) =
                if self.grid.is_transposed() { (block.row, block.height) } else { (block.col, block.width) };
            self.is_whole
                || self.has_masked_groups
                || self.lines.iter().any(|line| (start..start.saturating_add(count)).contains(line))
        })
    }

    /// Those that are not known to be about a cell in the clear.
    fn masked_tooltips(&self) -> Vec<Js> {
        let bound = self.grid.0.get("internalProps.tooltipHandler._attachInfo.range.start");
        let is_clear = self.is_empty() || Cell::from_js(&bound).is_some_and(|at| !self.covers(at));
        if is_clear { Vec::new() } else { self.grid.tooltips() }
    }

    pub fn hides_tooltip(&self, element: &Js) -> bool {
        self.masked_tooltips().iter().any(|tooltip| tooltip.get("_rootElement") == *element)
    }

    /// VTable fills one in again whenever it shows it.
    pub fn empty_tooltips(&self) -> Result<()> {
        let messages = self.masked_tooltips().into_iter().map(|tooltip| tooltip.get("_messageElement"));
        messages
            .filter(|message| message.get("textContent").is_truthy())
            .try_for_each(|own| own.set("textContent", ""))
    }

    /// The masked parts of the canvas, in its own pixels.
    pub fn areas(&self, with_headers: bool) -> Result<Vec<Rect>> {
        let (grid, all) = (&self.grid, self.grid.canvas_rect());
        // A group's title can stick to the top, over other rows.
        if self.is_whole || (self.has_masked_groups && !with_headers) {
            return Ok(vec![all]);
        }
        let ((header_rows, header_cols), frozen) = (grid.headers(), grid.frozen());
        let headers =
            if grid.is_transposed() { header_cols.min(frozen.left) } else { header_rows.min(frozen.top) };
        let mut areas = Vec::new();
        for &line in &self.lines {
            let at = grid.cell_at(line, headers.saturating_sub(1));
            let (cell, window) = (grid.cell_rect(at)?, grid.window_for(at)?);
            let start = |header_end: f64| if with_headers || headers == 0 { 0.0 } else { header_end };
            let (strip, window) = if grid.is_transposed() {
                (
                    Rect::between(start(cell.right()), cell.y, all.right(), cell.bottom()),
                    Rect { x: 0.0, width: all.width, ..window },
                )
            } else {
                (
                    Rect::between(cell.x, start(cell.bottom()), cell.right(), all.bottom()),
                    Rect { y: 0.0, height: all.height, ..window },
                )
            };
            areas.extend(strip.intersection(window));
        }
        Ok(areas)
    }

    /// A new canvas with the grid on it, and the masked parts painted over.
    pub fn draw(&self) -> Result<Js> {
        let canvas = self.grid.draw_afresh()?;
        let density = canvas.get("width").number().unwrap_or(0.0) / self.grid.canvas_rect().width;
        let context = canvas.call("getContext", ("2d",))?;
        for area in self.areas(false)? {
            context.call("resetTransform", ())?;
            context.set("globalAlpha", 1)?;
            context.set("fillStyle", COVER_COLOUR)?;
            let (left, top) = ((area.x * density).floor(), (area.y * density).floor());
            let (right, bottom) = ((area.right() * density).ceil(), (area.bottom() * density).ceil());
            context.call("fillRect", (left, top, right - left, bottom - top))?;
        }
        Ok(canvas)
    }
}

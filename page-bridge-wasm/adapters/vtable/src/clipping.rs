//! Works out whether a text would be cut off in a cell that VTable has not drawn. The drawn cells of its column show how
//! much room there is, and a copy of one's text shape does the measuring.

use bridge_engine::grid::{Cell, GridLayout, GridRead, Kind};
use bridge_grid::GridGeometry;
use bridge_page::js::Js;

use crate::shapes::shapes;
use crate::{VTable, cell_args};

/// In pixels, more than a tree's icon takes.
const WIDEST_ICON: f64 = 48.0;
const FONT: [&str; 5] = ["fontFamily", "fontSize", "fontWeight", "fontStyle", "fontVariant"];

/// The least and the most width that a text may have, in a cell that is not indented.
type Room = (f64, f64);

pub struct TextRuler<'a> {
    grid: &'a VTable,
    /// For each level of a tree. 0 in other columns.
    indent: f64,
    shape: Js,
    padding: String,
    plain: Room,
    /// In a cell with an icon that expands or collapses.
    beside_icon: Room,
}

impl<'a> TextRuler<'a> {
    /// None unless the cells on `line` hold plain text, and some are drawn.
    pub fn of(grid: &'a VTable, line: usize) -> Option<Self> {
        let (define, dimensions) = (grid.define_on(line), grid.dimensions());
        let is_text =
            define.get("cellType").present().is_none_or(|own| matches!(&*own.text(), "text" | "link"));
        let varies = define.get("icon").is_function() || define.get("mergeCell").is_truthy();
        if !is_text || varies || dimensions.is_transposed || grid.is_drawn_by_app(line) {
            return None;
        }
        let is_tree = grid.kind() == Kind::Tree && define.get("tree").is_truthy();
        let indent = grid.layout_map().get("hierarchyIndent").number().filter(|_| is_tree).unwrap_or(0.0);
        let (mut example, mut plain, mut beside_icon) = (None, None::<Room>, None);
        let cells = grid.visible_lines().ok()?.1.into_iter().map(|row| Cell { col: line, row });
        for at in cells.filter(|at| grid.object_at(*at).is_some()) {
            let Some((shape, width)) = drawn_text(grid, at) else { continue };
            let width = width + indent * depth(grid, at);
            let room = if is_tree && has_icon(grid, at) { &mut beside_icon } else { &mut plain };
            *room = Some(room.map_or((width, width), |(least, most)| (least.min(width), most.max(width))));
            example = Some((shape, at));
        }
        let is_aligned = !is_tree || grid.layout_map().get("hierarchyTextStartAlignment").is_truthy();
        let icon = if is_aligned { 0.0 } else { WIDEST_ICON };
        let (shape, at) = example?;
        Some(Self {
            grid,
            indent,
            shape: shape.call("clone", ()).ok()?,
            padding: grid.table.call("getCellStyle", cell_args(at)).ok()?.get("padding").text(),
            plain: plain.or(beside_icon.map(|(least, most)| (least, most + icon)))?,
            beside_icon: beside_icon.or(plain.map(|(least, most)| (least - icon, most)))?,
        })
    }

    pub fn would_clip(&self, at: Cell) -> Option<bool> {
        let grid = self.grid;
        let Some(text) =
            grid.table.call("getCellValue", cell_args(at)).ok()?.present().map(|value| value.text())
        else {
            return Some(false);
        };
        let style = grid.table.call("getCellStyle", cell_args(at)).ok()?;
        let is_unlike = style.get("autoWrapText").is_truthy() || style.get("padding").text() != self.padding;
        if is_unlike || text.contains('\n') || grid.merge_at(at).ok()?.is_some() {
            return None;
        }
        let (mut room, attributes) = (self.plain, Js::object([("text", text.into())]));
        if self.indent > 0.0 || self.beside_icon != self.plain {
            let ((least, most), indent) = (
                if has_icon(grid, at) { self.beside_icon } else { self.plain },
                self.indent * depth(grid, at),
            );
            room = (least - indent, most - indent);
        }
        FONT.into_iter().try_for_each(|name| attributes.set(name, style.get(name))).ok()?;
        let is_cut_at = |width: f64| {
            attributes.set("maxLineWidth", width).ok()?;
            self.shape.call("setAttributes", (&attributes,)).ok()?;
            Some(self.shape.get("cliped").is_truthy())
        };
        match is_cut_at(room.0)? {
            true if room.0 < room.1 => is_cut_at(room.1).filter(|is_cut| *is_cut),
            is_cut => Some(is_cut),
        }
    }
}

/// The shape of a drawn cell's text, and the width that it may have.
fn drawn_text(grid: &VTable, at: Cell) -> Option<(Js, f64)> {
    let is_text = |shape: &Js| shape.get("type").text() == "text" && shape.get("name").text() == "text";
    let shape = shapes(&grid.drawn_cell(at)?).into_iter().find(is_text)?;
    let width = shape.get("attribute.maxLineWidth").number().filter(|width| width.is_finite())?;
    grid.merge_at(at).ok()?.is_none().then_some((shape, width))
}

fn depth(grid: &VTable, at: Cell) -> f64 {
    let key =
        grid.source().call("getIndexKey", (at.row.saturating_sub(grid.body_start()),)).unwrap_or_default();
    if key.is_array() { key.len().saturating_sub(1) as f64 } else { 0.0 }
}

fn has_icon(grid: &VTable, at: Cell) -> bool {
    let children = grid.object_at(at).unwrap_or_default().get("children");
    children == Js::of(true) || (children.is_array() && children.len() > 0)
}

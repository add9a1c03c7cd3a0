//! The widths of columns, and of the text in them. All are in pixels.

use bridge_page::js::Js;
use vtable_tools::Result;
use vtable_tools::workbook::Style;

use super::{Sheet, range};
use crate::address::{Axis, Lines};

/// Univer's defaults.
const FONT: &str = "Arial";
const POINTS: f64 = 11.0;
/// A cell's, on both sides together.
const PADDING: f64 = 4.0;

pub struct TextMeasurer(Js);

impl TextMeasurer {
    pub fn new() -> Result<Self> {
        let canvas = Js::global().get("document").call("createElement", ("canvas",))?;
        canvas.call("getContext", ("2d",)).map(Self)
    }

    /// How wide a column must be for `text`.
    pub fn needed_width(&self, text: &str, style: &Style) -> Result<f64> {
        let families = style.font.as_deref().unwrap_or(FONT).split(',');
        let families: Vec<_> =
            families.map(|one| format!("\"{}\"", one.trim_matches([' ', '"', '\'']))).collect();
        let weight = if style.bold { "bold" } else { "normal" };
        self.0
            .set("font", format!("{weight} {}pt {}", style.points.unwrap_or(POINTS), families.join(",")))?;
        Ok(self.0.call("measureText", (text,))?.get("width").number().unwrap_or(0.0).ceil() + PADDING)
    }
}

impl Sheet {
    pub fn col_width(&self, col: usize) -> Option<f64> {
        self.model.call("getColumnWidth", (col,)).ok()?.number()
    }

    /// The mutation that gives a column its width.
    pub fn setting_width(&self, col: usize, width: f64) -> Result<Js> {
        let mut column = Lines { axis: Axis::Cols, at: col, count: 1 }.area();
        column.last.row = self.length(Axis::Rows)?.saturating_sub(1);
        let ranges = Js::from_iter([range(column)]);
        let params = Js::object([
            ("subUnitId", (&self.id).into()),
            ("ranges", ranges.into()),
            ("colWidth", width.into()),
        ]);
        self.book.mutation("sheet.mutation.set-worksheet-col-width", params)
    }
}

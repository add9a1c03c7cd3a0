//! How a sheet looks.

use bridge_page::js::Js;
use vtable_tools::Result;
use vtable_tools::workbook::{Align, Layout, Line, Stroke, Style};

use super::{Sheet, sparse};
use crate::address::Pos;

/// From Univer's `BorderStyleTypes`.
fn stroke(number: usize) -> Option<Stroke> {
    Some(match number {
        0 => return None,
        1 | 2 => Stroke::Thin,
        3 => Stroke::Dotted,
        7 => Stroke::Double,
        8 => Stroke::Medium,
        13 => Stroke::Thick,
        _ => Stroke::Dashed,
    })
}

impl Sheet {
    pub(super) fn composed_style(&self, pos: Pos) -> Result<Js> {
        self.model.call("getComposedCellStyle", (pos.row, pos.col))
    }

    /// A cell's own, over its row's, its column's and the sheet's.
    pub fn style(&self, pos: Pos) -> Result<Style> {
        const WRAP: usize = 3;
        let style = self.composed_style(pos)?;
        let (text, flag) = (|path| style.get(path).string(), |path| style.get(path).is_truthy());
        let align = |path| {
            [Align::Start, Align::Middle, Align::End, Align::Justify]
                .get(style.get(path).index()?.checked_sub(1)?)
                .copied()
        };
        let border = |path| {
            let side = style.get(path);
            Some((stroke(side.get("s").index()?)?, side.get("cl.rgb").string()))
        };
        Ok(Style {
            number_format: text("n.pattern"),
            font: text("ff"),
            points: style.get("fs").number(),
            bold: flag("bl"),
            italic: flag("it"),
            underline: flag("ul.s"),
            strike: flag("st.s"),
            color: text("cl.rgb"),
            fill: text("bg.rgb"),
            horizontal: align("ht"),
            vertical: align("vt"),
            wraps: style.get("tb").index() == Some(WRAP),
            borders: ["bd.t", "bd.r", "bd.b", "bd.l"].map(border),
        })
    }

    pub fn layout(&self) -> Result<Layout> {
        let config = self.model.call("getConfig", ())?;
        let lines = |list, size| {
            let lines = sparse(&config.get(list)).map(|(index, line)| Line {
                index,
                pixels: line.get(size).number(),
                is_hidden: line.get("hd").is_truthy(),
            });
            lines.filter(|line| line.is_hidden || line.pixels.is_some()).collect()
        };
        Ok(Layout {
            rows: lines("rowData", "h"),
            cols: lines("columnData", "w"),
            col_pixels: config.get("defaultColumnWidth").number(),
            frozen_rows: config.get("freeze.ySplit").index().unwrap_or(0),
            frozen_cols: config.get("freeze.xSplit").index().unwrap_or(0),
        })
    }
}

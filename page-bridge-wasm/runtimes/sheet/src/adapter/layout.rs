//! How a sheet looks.

use bridge_page::js::Js;
use vtable_tools::Result;
use vtable_tools::workbook::{Align, Layout, Line, Stroke, Style};
use wasm_bindgen::JsValue;

use super::{Sheet, sparse};
use crate::address::Pos;

/// Univer's `BorderStyleTypes`. Its others are thin or dashed.
const STROKES: [(Stroke, usize); 6] = [
    (Stroke::Thin, 1),
    (Stroke::Dotted, 3),
    (Stroke::Dashed, 4),
    (Stroke::Double, 7),
    (Stroke::Medium, 8),
    (Stroke::Thick, 13),
];
const HAIR: usize = 2;
/// Univer numbers them from 1.
const ALIGNMENTS: [Align; 4] = [Align::Start, Align::Middle, Align::End, Align::Justify];
/// Of its `WrapStrategy`.
const WRAP: usize = 3;
const SIDES: [&str; 4] = ["t", "r", "b", "l"];

fn stroke(number: usize) -> Option<Stroke> {
    let listed = STROKES.iter().find(|(_, own)| *own == number).map(|(stroke, _)| *stroke);
    (number > 0).then(|| listed.unwrap_or(if number == HAIR { Stroke::Thin } else { Stroke::Dashed }))
}

pub fn read_style(style: &Js) -> Style {
    let (text, flag) = (|path| style.get(path).string(), |path| style.get(path).is_truthy());
    let align = |path| ALIGNMENTS.get(style.get(path).index()?.checked_sub(1)?).copied();
    let border = |name| {
        let side = style.get("bd").get(name);
        Some((stroke(side.get("s").index()?)?, side.get("cl.rgb").string()))
    };
    Style {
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
        borders: SIDES.map(border),
    }
}

/// The inverse of [`read_style`].
pub fn stored_style(style: &Style) -> Result<Js> {
    let within = |name, value: JsValue| Js::object([(name, value)]);
    let color = |css: &str| within("rgb", css.into());
    let align = |align| ALIGNMENTS.iter().position(|own| *own == align).map(|place| Js::of(place + 1));
    let borders = Js::object([]);
    for (name, (stroke, css)) in
        SIDES.into_iter().zip(&style.borders).filter_map(|(name, side)| Some((name, side.as_ref()?)))
    {
        let number = STROKES.iter().find(|(own, _)| own == stroke).map(|(_, number)| *number);
        borders.set(
            name,
            Js::object([("s", number.into()), ("cl", color(css.as_deref().unwrap_or("#000000")).into())]),
        )?;
    }
    let stored = Js::object([]);
    for (name, value) in [
        ("n", style.number_format.as_ref().map(|pattern| within("pattern", pattern.into()))),
        ("ff", style.font.as_ref().map(Js::of)),
        ("fs", style.points.map(Js::of)),
        ("bl", style.bold.then(|| Js::of(1))),
        ("it", style.italic.then(|| Js::of(1))),
        ("ul", style.underline.then(|| within("s", 1.into()))),
        ("st", style.strike.then(|| within("s", 1.into()))),
        ("cl", style.color.as_deref().map(color)),
        ("bg", style.fill.as_deref().map(color)),
        ("ht", style.horizontal.and_then(align)),
        ("vt", style.vertical.and_then(align)),
        ("tb", style.wraps.then(|| Js::of(WRAP))),
        ("bd", style.borders.iter().any(Option::is_some).then_some(borders)),
    ] {
        value.into_iter().try_for_each(|value| stored.set(name, value))?;
    }
    Ok(stored)
}

impl Sheet {
    pub(super) fn composed_style(&self, pos: Pos) -> Result<Js> {
        self.model.call("getComposedCellStyle", (pos.row, pos.col))
    }

    /// A cell's own, over its row's, its column's and the sheet's.
    pub fn style(&self, pos: Pos) -> Result<Style> {
        Ok(read_style(&self.composed_style(pos)?))
    }

    pub fn layout(&self) -> Result<Layout> {
        let config = self.model.call("getConfig", ())?;
        let col_pixels = config.get("defaultColumnWidth").number();
        let lines = |list, size, default: Option<f64>| {
            let lines = sparse(&config.get(list)).map(|(index, line)| Line {
                index,
                pixels: line.get(size).number().filter(|pixels| Some(*pixels) != default),
                is_hidden: line.get("hd").is_truthy(),
            });
            lines.filter(|line| line.is_hidden || line.pixels.is_some()).collect()
        };
        Ok(Layout {
            rows: lines("rowData", "h", None),
            cols: lines("columnData", "w", col_pixels),
            col_pixels,
            frozen_rows: config.get("freeze.ySplit").index().unwrap_or(0),
            frozen_cols: config.get("freeze.xSplit").index().unwrap_or(0),
        })
    }
}

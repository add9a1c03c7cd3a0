//! A sheet's merges, sizes, hidden lines and frozen panes.

use vtable_tools::losses::Losses;
use vtable_tools::workbook::address::{Area, Pos};
use vtable_tools::workbook::{Cell, Layout, Line};

use super::cells::FARTHEST;
use super::style::Styles;
use super::{is_on, number};
use crate::files::docx::Element;

/// A column's width is in digits of the default font.
const DIGIT_PIXELS: f64 = 7.0;
const POINT_PIXELS: f64 = 4.0 / 3.0;
/// Excel's, where the file gives none.
const DEFAULT_COL_PIXELS: f64 = 64.0;
/// A row that fits itself to its content needs a height only where it is taller than a line of text.
const ONE_LINE_PIXELS: f64 = 24.0;
/// Files give sizes and merges up to the edge of Excel's grid. This many lines past the last cell keep theirs.
const MARGIN: Pos = Pos { row: 1_000, col: 26 };
/// Each is compared with all before it, here and in Univer.
const MAX_MERGES: usize = 10_000;

pub fn read(
    sheet: &Element,
    rows: &[(usize, &Element)],
    cells: &[Cell],
    styles: &Styles,
    losses: &mut Losses,
) -> (Vec<[usize; 4]>, Layout) {
    let used = Area::around(cells.iter().map(Cell::pos)).map_or(FARTHEST.first, |area| area.last);
    let last = Pos {
        row: (used.row + MARGIN.row).min(FARTHEST.last.row),
        col: (used.col + MARGIN.col).min(FARTHEST.last.col),
    };
    let mut line = |index, element: &Element, pixels, style: Option<usize>| {
        if number::<u8>(element, "outlineLevel").is_some_and(|level| level > 0) {
            losses.note("Rows and columns lost their grouping");
        }
        if style.is_some_and(|style| styles.matters_when_empty(style)) {
            losses.note("The formats of whole rows and columns were left out of their empty cells");
        }
        let is_hidden = is_on(element, "hidden") || pixels == Some(0.0);
        let pixels = Option::filter(pixels, |pixels| *pixels > 0.0);
        (is_hidden || pixels.is_some()).then_some(Line { index, pixels, is_hidden })
    };
    let mut layout = Layout { col_pixels: Some(DEFAULT_COL_PIXELS), ..Layout::default() };
    for &(index, row) in rows.iter().filter(|(index, _)| *index <= last.row) {
        let pixels = size(row, "ht", POINT_PIXELS)
            .filter(|pixels| is_on(row, "customHeight") || *pixels > ONE_LINE_PIXELS);
        layout.rows.extend(line(index, row, pixels, number(row, "s").filter(|_| is_on(row, "customFormat"))));
    }
    let mut next = 0;
    for cols in sheet.all("cols").flat_map(|list| list.all("col")) {
        let bound = |name| number::<usize>(cols, name).unwrap_or(0);
        for index in bound("min").saturating_sub(1).max(next)..bound("max").min(last.col + 1) {
            layout.cols.extend(line(index, cols, size(cols, "width", DIGIT_PIXELS), number(cols, "style")));
            next = index + 1;
        }
    }
    let default =
        sheet.child("sheetFormatPr").and_then(|format| size(format, "defaultColWidth", DIGIT_PIXELS));
    layout.col_pixels = default.filter(|pixels| *pixels > 0.0).or(layout.col_pixels);
    let pane = sheet.child("sheetViews").and_then(|views| views.child("sheetView")?.child("pane"));
    if let Some(pane) =
        pane.filter(|pane| pane.attribute("state").is_some_and(|state| state.starts_with("frozen")))
    {
        let frozen = |name, most: usize| (number::<f64>(pane, name).unwrap_or(0.0) as usize).min(most);
        (layout.frozen_rows, layout.frozen_cols) = (frozen("ySplit", last.row), frozen("xSplit", last.col));
    }
    (merges(sheet, last, losses), layout)
}

/// In pixels.
fn size(element: &Element, attribute: &str, unit: f64) -> Option<f64> {
    number::<f64>(element, attribute)
        .filter(|size| (0.0..=1000.0).contains(size))
        .map(|size| (size * unit).round())
}

fn merges(sheet: &Element, edge: Pos, losses: &mut Losses) -> Vec<[usize; 4]> {
    let listed = sheet.all("mergeCells").flat_map(|list| list.all("mergeCell"));
    let mut kept = Vec::<Area>::new();
    for Area { first, last } in listed.filter_map(|merge| Area::parse(merge.attribute("ref")?)) {
        let area = Area { first, last: Pos { row: last.row.min(edge.row), col: last.col.min(edge.col) } };
        if !area.holds(first) || kept.len() == MAX_MERGES || kept.iter().any(|other| other.intersects(area)) {
            losses.note("Merges that overlap, lie far from any cell or are too many were left out");
        } else if area.size() != (1, 1) {
            kept.push(area);
        }
    }
    kept.into_iter().map(Area::corners).collect()
}

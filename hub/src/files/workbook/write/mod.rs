//! A workbook with its formulas, formats and layout, as an .xlsx. The page is not trusted to have kept to any limit.

mod amend;
mod formula;
mod style;

use std::fmt::Display;

use rust_xlsxwriter::{Format, Formula, Worksheet, XlsxError};
use vtable_tools::files::Scalar;
use vtable_tools::losses::Losses;
use vtable_tools::workbook::formula::qualifier;
use vtable_tools::workbook::{Cell, Layout, Sheet, Statistics, Workbook};
use vtable_tools::{Code, Result, clip};

use self::amend::{TEXT_MARK, amended};
use crate::files::write::File;

type Written<T = ()> = std::result::Result<T, XlsxError>;

/// The writer visits each cell of a merge or a spill, so a few bytes could stand for hours of work.
const MAX_COVERED_CELLS: usize = 5_000_000;
/// The results that are errors, and not text.
const ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

pub fn write(book: &Workbook) -> Result<(File, Statistics)> {
    if covered_cells(book) > MAX_COVERED_CELLS {
        return Err(
            Code::TooLarge.error("The merged ranges cover over 5,000,000 cells, so nothing was saved.")
        );
    }
    let failed = |what: &str, error: &dyn Display| {
        Code::BadFile.error(format!("{what} can't be written as .xlsx, so nothing was saved: {error}"))
    };
    let (mut file, mut losses) = (rust_xlsxwriter::Workbook::new(), Losses::default());
    let formats: Vec<_> = book.styles.iter().map(|own| style::format(own, &mut losses)).collect();
    let shown = book.sheets.iter().position(|sheet| !sheet.is_hidden);
    for (index, sheet) in book.sheets.iter().enumerate() {
        let target = file.add_worksheet().set_active(shown == Some(index));
        fill(target, sheet, &formats)
            .map_err(|error| failed(&format!("Sheet {}", clip(&sheet.name, 40)), &error))?;
    }
    let local = book
        .sheets
        .iter()
        .flat_map(|sheet| sheet.names.iter().map(|(name, formula)| (qualifier(&sheet.name) + name, formula)));
    for (name, formula) in book.names.iter().map(|(name, formula)| (name.clone(), formula)).chain(local) {
        if file.define_name(name, &formula::stored(formula)).is_err() {
            losses.note("Defined names that Excel does not allow were left out");
        }
    }
    let bytes = file.save_to_buffer().map_err(|error| failed("The workbook", &error))?;
    let bytes = amended(&bytes, book.counts_from_1904).map_err(|error| failed("The workbook", &error))?;
    Ok((File { bytes, warnings: losses.warnings() }, book.statistics()))
}

fn covered_cells(book: &Workbook) -> usize {
    let spill = |cell: &Cell| cell.spills_to.map(|[row, col]| [cell.row, cell.col, row, col]);
    let ranges =
        book.sheets.iter().flat_map(|sheet| sheet.cells.iter().filter_map(spill).chain(sheet.merges.clone()));
    let length = |first: usize, last| first.abs_diff(last).saturating_add(1);
    let sizes =
        ranges.map(|[top, left, bottom, right]| length(top, bottom).saturating_mul(length(left, right)));
    sizes.fold(0, usize::saturating_add)
}

fn at(row: usize, col: usize) -> Written<(u32, u16)> {
    row.try_into().ok().zip(col.try_into().ok()).ok_or(XlsxError::RowColumnLimitError)
}

fn fill(target: &mut Worksheet, sheet: &Sheet, formats: &[Format]) -> Written {
    let plain = Format::new();
    target.set_name(&sheet.name)?.set_hidden(sheet.is_hidden);
    // First, because merging blanks the cells.
    for &[top, left, bottom, right] in sheet.merges.iter().filter(|merge| merge[..2] != merge[2..]) {
        let ((top, left), (bottom, right)) = (at(top, left)?, at(bottom, right)?);
        target.merge_range(top, left, bottom, right, "", &plain)?;
    }
    for cell in &sheet.cells {
        write_cell(target, cell, formats.get(cell.style).unwrap_or(&plain))?;
    }
    let cols = sheet.cells.iter().map(|cell| cell.col).max();
    lay_out(target, &sheet.layout, cols.unwrap_or(0))
}

fn write_cell(target: &mut Worksheet, cell: &Cell, format: &Format) -> Written {
    let (row, col) = at(cell.row, cell.col)?;
    let Some(formula) = &cell.formula else {
        return match &cell.value {
            Scalar::Null => target.write_blank(row, col, format),
            Scalar::Bool(flag) => target.write_boolean_with_format(row, col, *flag, format),
            Scalar::Number(number) => target.write_number_with_format(row, col, *number, format),
            Scalar::Text(text) => target.write_string_with_format(row, col, text, format),
        }
        .map(drop);
    };
    let result = match &cell.value {
        Scalar::Bool(flag) => flag.to_string().to_uppercase(),
        Scalar::Number(number) => number.to_string(),
        Scalar::Text(text) if ERRORS.contains(&text.as_str()) => text.clone(),
        Scalar::Text(text) => format!("{TEXT_MARK}{text}"),
        Scalar::Null => TEXT_MARK.into(),
    };
    let formula = Formula::new(formula::stored(formula)).set_result(result);
    match cell.spills_to {
        Some([bottom, right]) => {
            let (bottom, right) = at(bottom, right)?;
            target.write_dynamic_array_formula_with_format(row, col, bottom, right, formula, format)
        }
        None => target.write_formula_with_format(row, col, formula, format),
    }
    .map(drop)
}

fn lay_out(target: &mut Worksheet, layout: &Layout, last_col: usize) -> Written {
    if let Some(pixels) = layout.col_pixels {
        target.set_column_range_width_pixels(0, at(0, last_col)?.1, pixels as u32)?;
    }
    for line in &layout.rows {
        let (row, _) = at(line.index, 0)?;
        line.pixels.map(|pixels| target.set_row_height_pixels(row, pixels as u32).map(drop)).transpose()?;
        line.is_hidden.then(|| target.set_row_hidden(row).map(drop)).transpose()?;
    }
    for line in &layout.cols {
        let (_, col) = at(0, line.index)?;
        line.pixels.map(|pixels| target.set_column_width_pixels(col, pixels as u32).map(drop)).transpose()?;
        line.is_hidden.then(|| target.set_column_hidden(col).map(drop)).transpose()?;
    }
    let (rows, cols) = at(layout.frozen_rows, layout.frozen_cols)?;
    target.set_freeze_panes(rows, cols).map(drop)
}

//! A workbook of one sheet. Text is written as strings, so none of it is ever a formula.

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use vtable_tools::files::Scalar;
use vtable_tools::limits::MAX_FILE_ROWS;
use vtable_tools::{Code, Error, Result};

use super::{File, Row, place};

const EXCEL_ROWS: usize = 1 << 20;
const EXCEL_COLUMNS: usize = 1 << 14;
const _: () = assert!(MAX_FILE_ROWS < EXCEL_ROWS, "the header and every row must fit in one sheet");

/// How many rows choose the columns' widths.
const SAMPLE: u32 = 200;
const MIN_WIDTH: usize = 8;
const MAX_WIDTH: usize = 60;

pub fn write(columns: &[String], rows: impl Iterator<Item = Result<Row>>) -> Result<File> {
    if columns.len() > EXCEL_COLUMNS {
        return Err(failed(XlsxError::RowColumnLimitError));
    }
    let mut workbook = Workbook::new();
    // Each finished row goes to a nameless temporary file.
    let sheet = workbook.add_worksheet_with_constant_memory().map_err(failed)?;
    let bold = Format::new().set_bold();
    for (col, name) in (0..).zip(columns) {
        sheet.write_string_with_format(0, col, name, &bold).map_err(|error| refused(error, 0, name))?;
    }
    let mut widths: Vec<_> = columns.iter().map(|name| text_width(name)).collect();
    for (row, values) in (1..).zip(rows) {
        for ((col, value), (name, width)) in (0..).zip(values?).zip(columns.iter().zip(&mut widths)) {
            if row <= SAMPLE {
                *width = value_width(&value).max(*width);
            }
            write_cell(sheet, row, col, value).map_err(|error| refused(error, row, name))?;
        }
    }
    for (col, width) in (0..).zip(widths) {
        sheet.set_column_width(col, (width + 2).clamp(MIN_WIDTH, MAX_WIDTH) as f64).map_err(failed)?;
    }
    sheet.set_freeze_panes(1, 0).map_err(failed)?;
    Ok(File { bytes: workbook.save_to_buffer().map_err(failed)?, warnings: Vec::new() })
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    col: u16,
    value: Scalar,
) -> std::result::Result<(), XlsxError> {
    match value {
        Scalar::Null => Ok(()),
        Scalar::Bool(flag) => sheet.write_boolean(row, col, flag).map(drop),
        Scalar::Number(number) => sheet.write_number(row, col, number).map(drop),
        Scalar::Text(text) => sheet.write_string(row, col, text).map(drop),
    }
}

fn value_width(value: &Scalar) -> usize {
    match value {
        Scalar::Text(text) => text_width(text),
        Scalar::Number(number) => number.to_string().len(),
        Scalar::Null | Scalar::Bool(_) => 0,
    }
}

/// Roughly: the scripts of East Asia are twice as wide.
fn text_width(text: &str) -> usize {
    text.chars().map(|c| if c >= '\u{2E80}' { 2 } else { 1 }).sum()
}

fn refused(error: XlsxError, row: u32, column: &str) -> Error {
    match error {
        XlsxError::MaxStringLengthExceeded => Code::TooLarge.error(format!(
            "The text in {} is over the 32,767 characters that Excel allows, so nothing was saved. Use .csv or \
             .json, or cut it with substr().",
            place(row as usize + 1, column)
        )),
        error => failed(error),
    }
}

fn failed(error: XlsxError) -> Error {
    Code::BadFile.error(format!("The workbook could not be made, so nothing was saved: {error}"))
}

//! A workbook of one sheet. Text is written as strings, so none of it is ever a formula.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use vtable_tools::files::{OutputFormats, Scalar};
use vtable_tools::limits::MAX_FILE_ROWS;
use vtable_tools::{Code, Error, Result};

use super::{File, Row, malformed_output, place};

const EXCEL_ROWS: usize = 1 << 20;
const EXCEL_COLUMNS: usize = 1 << 14;
const _: () = assert!(MAX_FILE_ROWS < EXCEL_ROWS, "the header and every row must fit in one sheet");

/// How many rows choose the columns' widths.
const SAMPLE: u32 = 200;
const MIN_WIDTH: usize = 8;
const MAX_WIDTH: usize = 60;

/// Up to here a sheet is made in memory, and needs no room on any disk but the folder's.
const MAX_CELLS_IN_MEMORY: usize = 500_000;

pub fn write(
    columns: &[String],
    formats: &OutputFormats,
    count: usize,
    rows: impl Iterator<Item = Result<Row>>,
) -> Result<File> {
    if columns.len() > EXCEL_COLUMNS {
        return Err(failed(XlsxError::RowColumnLimitError));
    }
    let mut workbook = Workbook::new();
    if count * columns.len() <= MAX_CELLS_IN_MEMORY {
        fill(workbook.add_worksheet(), columns, formats, rows)?;
        return saved(workbook);
    }
    // Each finished row goes to a nameless temporary file. The writer panics if that fails, with the system's error.
    let spilled = catch_unwind(AssertUnwindSafe(|| {
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(|error| match error {
            XlsxError::TempFileError(_, cause) => no_temporary_file(&cause),
            error => failed(error),
        })?;
        fill(sheet, columns, formats, rows)?;
        saved(workbook)
    }));
    spilled.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map_or("", String::as_str);
        let code =
            message.split_once("Os { code: ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
        Err(code.map_or_else(
            || failed(message),
            |code| no_temporary_file(&std::io::Error::from_raw_os_error(code)),
        ))
    })
}

fn saved(mut workbook: Workbook) -> Result<File> {
    Ok(File { bytes: workbook.save_to_buffer().map_err(failed)?, warnings: Vec::new() })
}

fn fill(
    sheet: &mut Worksheet,
    columns: &[String],
    formats: &OutputFormats,
    rows: impl Iterator<Item = Result<Row>>,
) -> Result<()> {
    let bold = Format::new().set_bold();
    for (col, name) in (0..).zip(columns) {
        sheet.write_string_with_format(0, col, name, &bold).map_err(|error| refused(error, 0, name))?;
    }
    let mut widths: Vec<_> = columns.iter().map(|name| text_width(name)).collect();
    for column in &formats.columns {
        let width = widths.get_mut(column.index).ok_or_else(|| malformed_output("a format for no column"))?;
        *width = column.width.min(MAX_WIDTH).max(*width);
    }
    let codes: Vec<_> = formats.codes.iter().map(|code| Format::new().set_num_format(code)).collect();
    let mut row_formats = vec![None; columns.len()];
    for (row, values) in (1..).zip(rows) {
        let mut values = values?;
        for (column, code) in formats.columns.iter().zip(values.drain(columns.len()..)) {
            row_formats[column.index] =
                if let Scalar::Number(code) = code { codes.get(code as usize) } else { None };
        }
        for ((col, value), (name, width)) in (0..).zip(values).zip(columns.iter().zip(&mut widths)) {
            let format = row_formats[usize::from(col)];
            if row <= SAMPLE && format.is_none() {
                *width = value_width(&value).max(*width);
            }
            write_cell(sheet, row, col, value, format).map_err(|error| refused(error, row, name))?;
        }
    }
    for (col, width) in (0..).zip(widths) {
        sheet.set_column_width(col, (width + 2).clamp(MIN_WIDTH, MAX_WIDTH) as f64).map_err(failed)?;
    }
    sheet.set_freeze_panes(1, 0).map(drop).map_err(failed)
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    col: u16,
    value: Scalar,
    format: Option<&Format>,
) -> std::result::Result<(), XlsxError> {
    match value {
        Scalar::Null => Ok(()),
        Scalar::Bool(flag) => sheet.write_boolean(row, col, flag).map(drop),
        Scalar::Number(number) => match format {
            Some(format) => sheet.write_number_with_format(row, col, number, format).map(drop),
            None => sheet.write_number(row, col, number).map(drop),
        },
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

fn no_temporary_file(cause: &std::io::Error) -> Error {
    Code::BadPath.error(format!(
        "A large workbook is made in {}, which can't be written: {cause}. Nothing was saved. Make room there, or use \
         .csv, which needs none.",
        std::env::temp_dir().display()
    ))
}

fn failed(error: impl std::fmt::Display) -> Error {
    Code::BadFile.error(format!("The workbook could not be made, so nothing was saved: {error}"))
}

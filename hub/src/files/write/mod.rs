//! The rows that a page sent, to the bytes of a file. The page is not trusted to have kept to any shape or limit.

mod csv;
mod json;
#[cfg(test)]
mod tests;
mod xlsx;

use std::fmt::Display;

use serde_json::value::RawValue;
use vtable_tools::files::{OutputFormats, OutputPart, Scalar};
use vtable_tools::limits::MAX_FILE_ROWS;
use vtable_tools::{Code, Error, Result, clip};

pub use self::csv::{BOM, needs_quotes};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Csv,
    Xlsx,
    Json,
}

pub const FORMATS: &[(&str, Format)] =
    &[(".csv", Format::Csv), (".xlsx", Format::Xlsx), (".json", Format::Json)];

#[derive(Debug)]
pub struct File {
    pub bytes: Vec<u8>,
    /// What the format changed, or a reader of it will.
    pub warnings: Vec<String>,
}

type Row = Vec<Scalar>;

/// `parts` are the header and then the rows, of which the page says that there are `count`.
pub fn table(parts: &[Box<RawValue>], count: usize, format: Format) -> Result<File> {
    if count > MAX_FILE_ROWS {
        return Err(Code::TooLarge.error(format!("A file may have at most {MAX_FILE_ROWS} rows.")));
    }
    let mut parts = parts
        .iter()
        .map(|part| serde_json::from_str::<OutputPart<Vec<Row>>>(part.get()).map_err(malformed_output))
        .peekable();
    let Some(OutputPart::Columns(columns)) = parts.next().transpose()? else {
        return Err(malformed_output("no header"));
    };
    let formats =
        match parts.next_if(|part| matches!((part, format), (Ok(OutputPart::Formats(_)), Format::Xlsx))) {
            Some(Ok(OutputPart::Formats(formats))) => formats,
            _ => OutputFormats::default(),
        };
    let (width, mut seen) = (columns.len() + formats.columns.len(), 0);
    // One part is parsed at a time, so the rows never take more memory than their text.
    let mut rows = parts.flat_map(|part| match part {
        Ok(OutputPart::Rows(rows))
            if rows.iter().all(|row| row.len() == width) && seen + rows.len() <= count =>
        {
            seen += rows.len();
            rows.into_iter().map(Ok).collect()
        }
        Ok(_) => vec![Err(malformed_output("rows that do not fit the header or their count"))],
        Err(error) => vec![Err(error)],
    });
    let file = match format {
        Format::Csv => csv::write(&columns, &mut rows),
        Format::Xlsx => xlsx::write(&columns, &formats, count, &mut rows),
        Format::Json => json::write(&columns, &mut rows),
    }?;
    if seen == count { Ok(file) } else { Err(malformed_output(format!("{seen} rows of {count}"))) }
}

pub fn malformed_output(cause: impl Display) -> Error {
    Code::PageError
        .error(format!("The page sent no whole content ({cause}), so nothing was saved. Reload the page."))
}

/// Names a cell by the row that a spreadsheet shows it in.
fn place(row: usize, column: &str) -> String {
    format!("row {row} of `{}`", clip(column, 40))
}

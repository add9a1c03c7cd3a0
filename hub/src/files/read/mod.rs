//! Bytes to a typed table. A format's reader gives the cells of a [`sheet::Sheet`], `layout` finds the table among
//! them, and `column` types each column. An error's message is to follow the file's name.

mod column;
mod delimited;
mod header;
mod hints;
mod json;
mod layout;
mod records;
mod sheet;
#[cfg(test)]
mod tests;
mod totals;
mod workbook;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use vtable_tools::{Code, Result, clip};

use self::column::Column;
pub use self::hints::Hints;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    /// With tabs, as a spreadsheet saves it, or else like a CSV.
    Txt,
    /// Its content tells which kind, since apps often give one the extension of another.
    Workbook,
    Json,
}

pub const FORMATS: &[(&str, Format)] = &[
    (".csv", Format::Csv),
    (".tsv", Format::Tsv),
    (".txt", Format::Txt),
    (".xlsx", Format::Workbook),
    (".xlsm", Format::Workbook),
    (".xls", Format::Workbook),
    (".ods", Format::Workbook),
    (".json", Format::Json),
];

#[derive(Debug)]
pub struct Table {
    /// Each row's line in the file, from 1.
    pub lines: Vec<usize>,
    pub columns: Vec<Column>,
    /// What was passed over.
    pub notes: Vec<String>,
}

/// Splits `counts.xlsx#March`.
pub fn split_sheet(name: &str) -> (&str, Option<&str>) {
    let lower = name.to_ascii_lowercase();
    let workbooks = FORMATS.iter().filter(|(_, format)| *format == Format::Workbook);
    match workbooks.filter_map(|(end, _)| Some(lower.find(&format!("{end}#"))? + end.len())).min() {
        Some(hash) => (&name[..hash], Some(&name[hash + 1..])),
        None => (name, None),
    }
}

pub fn encoding(label: Option<&str>) -> Result<&'static Encoding> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Code::BadArguments.error(format!(
            "`encoding` must be a name such as gbk, big5, shift_jis, windows-1252 or utf-16le, not {:?}.",
            clip(label, 40)
        ))
    })
}

pub fn table(
    bytes: &[u8],
    format: Format,
    encoding: &'static Encoding,
    sheet: Option<&str>,
    hints: &Hints,
) -> Result<Table> {
    match format {
        Format::Workbook => column::typed(layout::find(workbook::read(bytes, sheet)?, hints)?, hints),
        Format::Json => column::typed(json::read(&text(bytes, encoding)?, hints)?, hints),
        Format::Csv | Format::Tsv | Format::Txt => {
            let has_bom = bytes.starts_with(super::write::BOM.as_bytes());
            column::typed(delimited::read(&text(bytes, encoding)?, format, has_bom, hints)?, hints)
        }
    }
}

fn text<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>> {
    let (text, used, is_malformed) = encoding.decode(bytes);
    // No table holds a NUL, and a file in another encoding or format is full of them.
    if is_malformed || text.contains('\0') {
        let line = text.split(['\u{FFFD}', '\0']).next().unwrap_or_default().matches('\n').count() + 1;
        return Err(Code::BadFile.error(format!(
            "is not {} text (see line {line}). Pass its `encoding`, such as gbk, windows-1252 or utf-16le, or save \
             it as UTF-8.",
            used.name()
        )));
    }
    Ok(text)
}

/// A value from a file, for a message.
fn quote(text: &str) -> String {
    format!("'{}'", clip(text, 40).replace(char::is_control, " "))
}

/// "line 4" or "line 4 and 2 more", for a message.
fn lines(first: usize, count: usize) -> String {
    if count > 1 { format!("line {first} and {} more", count - 1) } else { format!("line {first}") }
}

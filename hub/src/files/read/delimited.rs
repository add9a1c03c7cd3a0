//! Text whose fields are separated by commas, tabs or the like.

use std::cmp::Reverse;

use vtable_tools::Result;

use super::hints::Header;
use super::records::{Field, Records};
use super::sheet::{Cell, RawTable, Sheet, Typing};
use super::{Format, Hints, layout};
use crate::files::formula;
use crate::files::write::needs_quotes;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many records choose the delimiter.
const SAMPLE: usize = 50;

pub fn read<'a>(text: &'a str, format: Format, has_bom: bool, hints: &Hints) -> Result<RawTable<'a>> {
    if has_bom
        && format == Format::Csv
        && let Some(sheet) = as_exported(text)
    {
        return layout::under_first_row(sheet, hints);
    }
    let declared = declared_delimiter(text);
    // What is above a named header need not be a table at all.
    let first_line = match &hints.header {
        Some(Header::Lines(lines)) => *lines.start(),
        _ => 1 + usize::from(declared.is_some()),
    };
    let records = |delimiter| Records::new(text, delimiter).starting_at(first_line);
    let delimiter = declared.unwrap_or_else(|| {
        let likely =
            DELIMITERS.into_iter().min_by_key(|&one| Reverse(agreement(records(one)))).unwrap_or(b',');
        let cuts_all = || {
            agreement(records(likely))
                .is_some_and(|(count, _)| count > 1 && count == records(likely).take(SAMPLE).count())
        };
        // A .tsv has another delimiter only if every line bears that out.
        if format == Format::Csv
            || (agreement(records(b'\t')).is_none() && (format == Format::Txt || cuts_all()))
        {
            likely
        } else {
            b'\t'
        }
    });
    let mut sheet = Sheet::new(if delimiter == b',' { Typing::Loose } else { Typing::EitherMark });
    for record in records(delimiter) {
        let (line, fields) = record?;
        sheet.start_row(line, Some(fields.len()))?;
        for (column, field) in fields.into_iter().enumerate() {
            sheet.push(column, Cell::Text(field.text))?;
        }
    }
    layout::find(sheet, hints)
}

/// Reads a file in the form that `write::csv` gives it, where quotes and only quotes make a value text. No
/// spreadsheet saves that form: it has both a bare field and one that is quoted without need.
fn as_exported(text: &str) -> Option<Sheet<'_>> {
    let mut sheet = Sheet::new(Typing::Exact);
    let (mut has_bare, mut has_needless_quotes, mut width) = (false, false, None);
    for record in Records::new(text, b',') {
        let (line, fields) = record.ok()?;
        let is_header = width.is_none();
        if *width.get_or_insert(fields.len()) != fields.len() {
            return None;
        }
        sheet.start_row(line, None).ok()?;
        for (column, Field { text, is_quoted }) in fields.into_iter().enumerate() {
            has_bare |= !is_quoted && !text.is_empty();
            has_needless_quotes |= is_quoted && !needs_quotes(&text);
            let cell = match &*text {
                _ if is_quoted && text.starts_with('\'') => {
                    Cell::Text(formula::restore(&text).to_owned().into())
                }
                _ if is_quoted || is_header => Cell::Text(text),
                "" => continue,
                "true" | "false" => Cell::Bool(text == "true"),
                number => Cell::Number(serde_json::from_str(number).ok()?),
            };
            sheet.push(column, cell).ok()?;
        }
    }
    (has_bare && has_needless_quotes && text.ends_with("\r\n")).then_some(sheet)
}

/// From a first line such as `sep=;`.
fn declared_delimiter(text: &str) -> Option<u8> {
    match text.split(['\r', '\n']).next()?.trim_matches('"').as_bytes() {
        [name @ .., b'=', delimiter] if name.eq_ignore_ascii_case(b"sep") => Some(*delimiter),
        _ => None,
    }
}

/// How many of the first records have one same number of fields, and that number.
fn agreement(records: Records<'_>) -> Option<(usize, usize)> {
    let widths: Vec<_> = records.take(SAMPLE).map_while(Result::ok).map(|(_, fields)| fields.len()).collect();
    let count = |width| widths.iter().filter(|other| **other == width).count();
    let agreeing = widths.iter().filter(|width| **width > 1).map(|&width| (count(width), width)).max();
    // A lone `;` in a list of names makes no table.
    agreeing.filter(|(count, _)| *count >= widths.len().min(2))
}

//! CSV and TSV.

use std::borrow::Cow;
use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};
use vtable_tools::{Code, Error, Result};

use super::sheet::{Cell, RawTable, Sheet, Typing};
use super::{Format, layout, quote};
use crate::files::formula;
use crate::files::write::needs_quotes;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many records choose the delimiter.
const SAMPLE: usize = 50;

struct Field<'a> {
    text: Cow<'a, str>,
    is_quoted: bool,
}

pub fn read(text: &str, format: Format, has_bom: bool) -> Result<RawTable<'_>> {
    if has_bom
        && format == Format::Csv
        && let Some(sheet) = as_exported(text)
    {
        return layout::under_first_row(sheet);
    }
    let declared = declared_delimiter(text);
    let delimiter =
        declared.unwrap_or_else(|| if format == Format::Tsv { b'\t' } else { likely_delimiter(text) });
    let mut sheet = Sheet::new(if delimiter == b';' { Typing::Semicolons } else { Typing::Loose });
    let start = if declared.is_some() { text.find(['\r', '\n']).unwrap_or(text.len()) } else { 0 };
    for record in Records::new(&text[start..], delimiter) {
        let (line, fields) = record?;
        sheet.start_row(line, Some(fields.len()))?;
        for (column, field) in fields.into_iter().enumerate() {
            sheet.push(column, Cell::Text(field.text))?;
        }
    }
    layout::find(sheet)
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

/// The one that cuts the most records into one same number of fields.
fn likely_delimiter(text: &str) -> u8 {
    let agreement = |delimiter: u8| {
        let records = Records::new(text, delimiter).take(SAMPLE).map_while(Result::ok);
        let widths: Vec<_> = records.map(|(_, fields)| fields.len()).collect();
        let count = |width| widths.iter().filter(|other| **other == width).count();
        let agreeing = widths.iter().filter(|width| **width > 1).map(|&width| (count(width), width)).max();
        // A lone `;` in a list of names makes no table.
        agreeing.filter(|(count, _)| *count >= widths.len().min(2))
    };
    DELIMITERS.into_iter().min_by_key(|&delimiter| Reverse(agreement(delimiter))).unwrap_or(b',')
}

/// The records of a text, each with its line. The csv crate accepts any quoting and does not say what it saw, so
/// each field is compared with the text that it came from.
struct Records<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    record: StringRecord,
    /// Where the last record began, and on which line.
    start: usize,
    line: usize,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { text, reader, record: StringRecord::new(), start: 0, line: 1 }
    }

    fn fields(&self) -> Result<Vec<Field<'a>>> {
        let mut rest = &self.text[self.start..];
        let field = |parsed: &str| {
            let (field, length) = locate(rest, parsed).ok_or_else(|| self.stray_quote(rest))?;
            rest = rest.get(length + 1..).unwrap_or_default();
            Ok(field)
        };
        self.record.iter().map(field).collect()
    }

    fn stray_quote(&self, rest: &str) -> Error {
        Code::BadFile.error(format!(
            "has a quote that does not enclose a whole field, on line {} at {}. Put the field in double quotes, \
             with no space before them, and double each quote inside it.",
            self.line,
            quote(rest.lines().next().unwrap_or_default())
        ))
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<(usize, Vec<Field<'a>>)>;

    fn next(&mut self) -> Option<Self::Item> {
        let end_of_last = self.reader.position().byte() as usize;
        match self.reader.read_record(&mut self.record) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => return Some(Err(Code::BadFile.error(format!("can't be read: {error}.")))),
        }
        let start =
            self.text.len() - self.text[end_of_last..].trim_start_matches(['\r', '\n', '\u{FEFF}']).len();
        // The crate's own count of lines is off after an empty line or a CR.
        let passed = &self.text[self.start..start];
        self.line += passed.matches('\n').count().max(passed.matches('\r').count());
        self.start = start;
        Some(self.fields().map(|fields| (self.line, fields)))
    }
}

/// The field that the parser gave as `parsed`, and its length at the start of `source`; `None` if it is ill-formed.
fn locate<'a>(source: &'a str, parsed: &str) -> Option<(Field<'a>, usize)> {
    let Some(inside) = source.strip_prefix('"') else {
        let bare = source.get(..parsed.len())?;
        // After a space, the parser takes quotes for text.
        let field = match bare.trim().strip_prefix('"') {
            Some(inside) => Field { text: unescape(inside.strip_suffix('"')?), is_quoted: true },
            None => Field { text: bare.into(), is_quoted: false },
        };
        return Some((field, bare.len()));
    };
    let mut length = inside.find('"')?;
    while inside[length + 1..].starts_with('"') {
        length += 2 + inside[length + 2..].find('"')?;
    }
    let text = unescape(&inside[..length]);
    let padding = parsed.strip_prefix(&*text).filter(|padding| padding.trim().is_empty())?.len();
    Some((Field { text, is_quoted: true }, length + 2 + padding))
}

fn unescape(quoted: &str) -> Cow<'_, str> {
    if quoted.contains('"') { quoted.replace("\"\"", "\"").into() } else { quoted.into() }
}

//! CSV that a spreadsheet opens safely and `read::delimited` reads back exactly: text is always quoted, and nothing
//! else is. The csv crate can't write that, as it chooses quotes by a field's look and not by its type.

use std::borrow::Cow;

use vtable_tools::Result;
use vtable_tools::files::Scalar;

use super::{File, Row, place};
use crate::files::formula::neutralise;

/// Without it, Excel reads a CSV in the system's legacy encoding.
pub const BOM: &str = "\u{FEFF}";
/// Excel keeps this many digits of a number.
const EXCEL_DIGITS: usize = 15;

/// How many cells something happened to, and where it first did.
#[derive(Default)]
struct Cells(Option<(usize, String)>);

impl Cells {
    fn add(&mut self, row: usize, column: &str) {
        self.0.get_or_insert_with(|| (0, place(row, column))).0 += 1;
    }

    fn warning(self, what: &str) -> Option<String> {
        self.0.map(|(count, first)| format!("{count} cell(s), first in {first}, {what}"))
    }
}

pub fn write(columns: &[String], rows: impl Iterator<Item = Result<Row>>) -> Result<File> {
    let (mut neutralised, mut codes) = (Cells::default(), Cells::default());
    let mut quoted = |text: &str, row: usize, column: &str| {
        let safe = neutralise(text);
        if matches!(safe, Cow::Owned(_)) {
            neutralised.add(row, column);
        }
        format!("\"{}\"", safe.replace('"', "\"\""))
    };
    let (mut body, mut has_bare, mut has_needless_quotes) = (String::new(), false, false);
    for (line, row) in (2..).zip(rows) {
        let mut fields = Vec::with_capacity(columns.len());
        for (value, column) in row?.iter().zip(columns) {
            fields.push(match value {
                // An empty line would be no row.
                Scalar::Null if columns.len() == 1 => "\"\"".into(),
                Scalar::Null => String::new(),
                Scalar::Text(text) => {
                    has_needless_quotes |= !needs_quotes(text);
                    if is_fragile_code(text) {
                        codes.add(line, column);
                    }
                    quoted(text, line, column)
                }
                Scalar::Bool(_) | Scalar::Number(_) => {
                    has_bare = true;
                    serde_json::to_string(value).expect("scalars serialize")
                }
            });
        }
        body.push_str(&fields.join(","));
        body.push_str("\r\n");
    }
    // The reader knows this form by a bare field beside a needlessly quoted one. The header supplies what is lacking.
    let title = |(index, name): (usize, &String)| {
        let is_word =
            name.starts_with(|c: char| c.is_alphanumeric() || c == '_') && !name.contains([';', '\t']);
        let stays_bare = !has_bare && (has_needless_quotes || index > 0) && is_word && !needs_quotes(name);
        if stays_bare { name.clone() } else { quoted(name, 1, name) }
    };
    let header: Vec<_> = columns.iter().enumerate().map(title).collect();
    body.insert_str(0, &format!("{BOM}{}\r\n", header.join(",")));
    let warnings = [
        neutralised
            .warning("could have run as a formula, so an apostrophe was put in front. An .xlsx needs none."),
        codes.warning(
            "hold codes whose zeros or last digits Excel drops when it opens a CSV. An .xlsx keeps them.",
        ),
    ];
    Ok(File { bytes: body.into_bytes(), warnings: warnings.into_iter().flatten().collect() })
}

pub fn needs_quotes(text: &str) -> bool {
    text.contains([',', '"', '\r', '\n'])
}

fn is_fragile_code(text: &str) -> bool {
    (text.len() > EXCEL_DIGITS || (text.len() > 1 && text.starts_with('0')))
        && text.bytes().all(|byte| byte.is_ascii_digit())
}

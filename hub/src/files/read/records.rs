//! Cuts delimited text into fields. The csv crate would not do: it accepts any quoting without a word, does not say
//! which fields were quoted, and takes a quote after a space for text.

use std::borrow::Cow;

use vtable_tools::{Code, Result};

use super::quote;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

pub struct Field<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

/// The records of a text, each with its line.
pub struct Records<'a> {
    rest: &'a str,
    delimiter: char,
    /// The line on which `rest` begins.
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        Self { rest: text.trim_start_matches('\u{FEFF}'), delimiter: delimiter.into(), line: 1 }
    }

    pub fn starting_at(mut self, line: usize) -> Self {
        while self.line < line && !self.rest.is_empty() {
            self.rest = self.rest.trim_start_matches(|c| !LINE_ENDS.contains(&c));
            self.pass_line_end();
        }
        self
    }

    fn pass_line_end(&mut self) -> bool {
        // A CRLF that went through Windows' text mode has two CRs.
        let after = ["\r\r\n", "\r\n", "\n", "\r"].iter().find_map(|end| self.rest.strip_prefix(end));
        after.inspect(|after| (self.rest, self.line) = (after, self.line + 1)).is_some()
    }

    fn fields(&mut self) -> Result<Vec<Field<'a>>> {
        let mut fields = Vec::new();
        loop {
            let field = self.field().ok_or_else(|| {
                Code::BadFile.error(format!(
                    "has a quote that does not enclose a whole field, on line {} at {}. Put the field in double \
                     quotes, and double each quote inside it.",
                    self.line,
                    quote(self.rest.split(LINE_ENDS).next().unwrap_or_default())
                ))
            })?;
            fields.push(field);
            let Some(rest) = self.rest.strip_prefix(self.delimiter) else { return Ok(fields) };
            self.rest = rest;
        }
    }

    /// Passes the next field, unless it is ill-formed. Spaces may stand around its quotes.
    fn field(&mut self) -> Option<Field<'a>> {
        let delimiter = self.delimiter;
        let is_end = |c: char| c == delimiter || LINE_ENDS.contains(&c);
        let is_padding = |c: char| c.is_whitespace() && !is_end(c);
        let Some(inside) = self.rest.trim_start_matches(is_padding).strip_prefix('"') else {
            let (bare, rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
            self.rest = rest;
            return Some(Field { text: bare.into(), is_quoted: false });
        };
        let mut length = inside.find('"')?;
        while inside[length + 1..].starts_with('"') {
            length += 2 + inside[length + 2..].find('"')?;
        }
        let (text, rest) = (&inside[..length], inside[length + 1..].trim_start_matches(is_padding));
        self.rest = Some(rest).filter(|rest| rest.is_empty() || rest.starts_with(is_end))?;
        self.line += text.matches('\n').count().max(text.matches('\r').count());
        let text = if text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() };
        Some(Field { text, is_quoted: true })
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<(usize, Vec<Field<'a>>)>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.pass_line_end() {}
        let line = Some(self.line).filter(|_| !self.rest.is_empty())?;
        Some(self.fields().map(|fields| (line, fields)).inspect_err(|_| self.rest = ""))
    }
}

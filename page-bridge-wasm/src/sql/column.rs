//! One column of a table, copied out of the page for the length of a call.

use rusqlite::types::ValueRef;

use crate::compact::SortOn;
use crate::value::{MAX_SAFE_INTEGER, Tag, Types, Value, is_whole};

#[derive(Debug, Default)]
pub struct Column {
    tags: Vec<Tag>,
    /// A number, 1 or 0, or an index into `spans`, as the tag says.
    numbers: Vec<f64>,
    text: String,
    spans: Vec<(usize, usize)>,
    /// As loaded: staged values don't change what the column accepts.
    types: Types,
    /// Numbers reach SQLite as reals, so that 10 beside 10.5 does not divide as an integer. In a column that
    /// also has booleans, this is what tells 0 from false.
    real: bool,
}

impl Column {
    /// From the arrays that `encode` in `js/records.js` fills: `text` is the strings, each followed by
    /// one separator, and `lengths` counts their UTF-16 units.
    pub fn decode(tags: &[u8], numbers: Vec<f64>, text: String, lengths: &[u32]) -> Self {
        let (mut start, is_ascii) = (0, text.is_ascii());
        let mut spans = Vec::with_capacity(lengths.len());
        for &units in lengths {
            let bytes = if is_ascii {
                units as usize
            } else {
                bytes_of(text.get(start..).unwrap_or_default(), units)
            };
            spans.push((start, start + bytes));
            start += bytes + 1;
        }
        let tags = tags.iter().map(|&code| Tag::from_code(code)).collect();
        Self { tags, numbers, text, spans, ..Self::default() }.profiled()
    }

    fn profiled(mut self) -> Self {
        self.types = self.tags.iter().copied().collect();
        self.real = self.types.has(Tag::Bool) || !self.numbers.iter().all(|&number| is_whole(number));
        self
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn types(&self) -> Types {
        self.types
    }

    /// The declared type gives SQLite's usual comparisons: `qty = '5'` and `code = 7` both match.
    pub fn declared_type(&self) -> &'static str {
        match self.types.only() {
            Some(Tag::Number) if self.real => "REAL",
            Some(Tag::Number) => "INTEGER",
            Some(Tag::Bool) => BOOLEAN,
            Some(_) => "TEXT",
            None if self.types.has(Tag::Bool) => BOOLEAN_OR_OTHER,
            None => "BLOB",
        }
    }

    fn cell(&self, row: usize) -> (Tag, f64) {
        (self.tags.get(row).copied().unwrap_or(Tag::Null), self.numbers.get(row).copied().unwrap_or_default())
    }

    fn string(&self, code: f64) -> &str {
        self.spans.get(code as usize).and_then(|&(start, end)| self.text.get(start..end)).unwrap_or_default()
    }

    pub fn value(&self, row: usize) -> Value {
        match self.cell(row) {
            (Tag::Null | Tag::Unloaded, _) => Value::Null,
            (Tag::Bool, flag) => Value::Bool(flag != 0.0),
            (Tag::Number, number) => Value::Number(number),
            (Tag::Blank, _) => Value::Text(String::new()),
            (Tag::Text, code) => Value::Text(self.string(code).into()),
            (Tag::Date, code) => Value::Date(self.string(code).into()),
            (Tag::Json, code) => Value::Json(self.string(code).into()),
        }
    }

    pub fn sql_value(&self, row: usize) -> ValueRef<'_> {
        match self.cell(row) {
            (Tag::Null | Tag::Unloaded, _) => ValueRef::Null,
            (Tag::Number, number) if self.real => ValueRef::Real(number),
            (Tag::Bool | Tag::Number, number) => ValueRef::Integer(number as i64),
            (Tag::Blank, _) => ValueRef::Text(b""),
            (Tag::Text | Tag::Date | Tag::Json, code) => ValueRef::Text(self.string(code).as_bytes()),
        }
    }

    /// For each row, a number that orders it as SQLite would: nulls, then numbers, then text by its bytes. Equal
    /// values get the same, and none is above the last of the pair.
    pub fn ranks(&self, rows: usize) -> (Vec<usize>, usize) {
        // Adding zero turns -0 into 0.
        let number =
            |row| matches!(self.cell(row).0, Tag::Bool | Tag::Number).then(|| self.cell(row).1 + 0.0);
        let mut numbers: Vec<_> = (0..rows).filter_map(number).collect();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.dedup();
        let mut texts: Vec<_> = (0..self.spans.len()).map(|code| (self.string(code as f64), code)).collect();
        texts.sort_on(|(text, _)| *text);
        let blank = numbers.len() + 1;
        let (mut of_code, mut last) = (vec![0; texts.len()], ("", blank));
        for (text, code) in texts {
            last = (text, last.1 + usize::from(text != last.0));
            of_code.get_mut(code).into_iter().for_each(|rank| *rank = last.1);
        }
        let rank = |row| match self.cell(row) {
            (Tag::Null | Tag::Unloaded, _) => 0,
            (Tag::Bool | Tag::Number, own) => numbers.partition_point(|number| *number <= own),
            (Tag::Blank, _) => blank,
            (Tag::Text | Tag::Date | Tag::Json, code) => of_code.get(code as usize).copied().unwrap_or(blank),
        };
        ((0..rows).map(rank).collect(), last.1)
    }

    /// The rows whose text, in lower case, contains `needle`.
    pub fn rows_containing<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = usize> {
        let in_string: Vec<_> = (0..self.spans.len())
            .map(|code| self.string(code as f64).to_lowercase().contains(needle))
            .collect();
        let may_be_in_number = needle.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '-'));
        (0..self.len()).filter(move |&row| match self.cell(row) {
            (Tag::Text | Tag::Date | Tag::Json, code) => in_string.get(code as usize) == Some(&true),
            (Tag::Number, _) if !may_be_in_number => false,
            _ => self.value(row).to_text().contains(needle),
        })
    }

    /// What an SQL value means in this cell. SQLite has no booleans, dates or objects, so the cell's present
    /// type decides, or the column's when the cell is empty.
    pub fn interpret(&self, row: usize, value: ValueRef<'_>) -> Result<Value, &'static str> {
        let expected = match self.cell(row).0 {
            Tag::Null | Tag::Blank | Tag::Unloaded => self.types.only(),
            tag => Some(tag),
        };
        Ok(match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(flag @ (0 | 1)) if expected == Some(Tag::Bool) => Value::Bool(flag == 1),
            ValueRef::Integer(number) if number.unsigned_abs() > MAX_SAFE_INTEGER as u64 => {
                return Err("JavaScript can't hold a whole number this large");
            }
            ValueRef::Integer(number) => Value::Number(number as f64),
            ValueRef::Real(number) if number.is_finite() => Value::Number(number),
            ValueRef::Real(_) => return Err("the number is infinite"),
            ValueRef::Blob(_) => return Err("a blob can't be stored"),
            ValueRef::Text(bytes) => {
                let text = String::from_utf8(bytes.into()).map_err(|_| "the text is not valid UTF-8")?;
                match expected {
                    Some(Tag::Date) if !text.is_empty() => Value::Date(text),
                    Some(Tag::Json) if text.starts_with(['[', '{']) => Value::Json(text),
                    _ => Value::Text(text),
                }
            }
        })
    }

    /// Overwrites a row, or grows the column to hold it.
    pub fn set(&mut self, row: usize, value: &Value) {
        let number = match value {
            Value::Null => 0.0,
            Value::Bool(flag) => f64::from(*flag),
            Value::Number(number) => *number,
            Value::Text(text) | Value::Date(text) | Value::Json(text) => {
                self.spans.push((self.text.len(), self.text.len() + text.len()));
                self.text.push_str(text);
                (self.spans.len() - 1) as f64
            }
        };
        self.real |= !is_whole(number);
        let len = self.len().max(row + 1);
        self.tags.resize(len, Tag::Null);
        self.numbers.resize(len, 0.0);
        if let (Some(tag), Some(slot)) = (self.tags.get_mut(row), self.numbers.get_mut(row)) {
            (*tag, *slot) = (value.tag(), number);
        }
    }
}

/// The length of the first `units` UTF-16 units of `text`.
fn bytes_of(text: &str, units: u32) -> usize {
    let mut left = units as usize;
    let is_past = |c: char| {
        let is_past = left == 0;
        left = left.saturating_sub(c.len_utf16());
        is_past
    };
    text.find(is_past).unwrap_or(text.len())
}

/// Declared types whose integers are booleans, so that a result can show them as such.
pub const BOOLEAN: &str = "BOOLEAN";
pub const BOOLEAN_OR_OTHER: &str = "BOOLEAN_OR_BLOB";

impl FromIterator<Value> for Column {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut column = Self::default();
        for (row, value) in values.into_iter().enumerate() {
            column.set(row, &value);
        }
        column.profiled()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_split_by_utf16_length() {
        let column =
            Column::decode(&[3, 3, 6, 3], vec![1.0, 0.0, 0.0, 2.0], "仓😀,a,b,c,".into(), &[3, 3, 1]);
        let values: Vec<_> = (0..4).map(|row| column.value(row).to_text()).collect();
        assert_eq!(values, ["a,b", "仓😀", "", "c"]);
    }
}

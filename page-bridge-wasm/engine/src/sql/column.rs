//! One column of a table, as it was read for the length of a call.

use rusqlite::types::ValueRef;
use rustc_hash::FxHashMap;

use super::texts::{Terminated, Texts, put};
use crate::types::decimal;
use crate::value::{MAX_SAFE_INTEGER, Tag, Types, Value, is_whole};

#[derive(Default)]
pub struct Column {
    tags: Vec<Tag>,
    /// A number, or 1 or 0, as the tag says. It may end before the rows do.
    numbers: Vec<f64>,
    texts: Texts,
    /// As loaded: staged values don't change what the column accepts.
    types: Types,
    /// Numbers reach SQLite as reals, so that 10 beside 10.5 does not divide as an integer. In a column that
    /// also has booleans, this is what tells 0 from false.
    real: bool,
}

impl Column {
    pub fn new(tags: Vec<Tag>, numbers: Vec<f64>, texts: Texts) -> Self {
        Self { tags, numbers, texts, ..Self::default() }.profiled()
    }

    fn profiled(mut self) -> Self {
        self.types = Types::of(&self.tags);
        self.real = self.types.has(Tag::Bool) || !self.numbers.iter().all(|&number| is_whole(number));
        self
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    pub fn types(&self) -> Types {
        self.types
    }

    /// NULLs aside.
    pub fn has_only_numbers(&self) -> bool {
        self.types.only() == Some(Tag::Number) && !self.types.has(Tag::Blank)
    }

    pub fn is_real(&self) -> bool {
        self.real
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

    #[inline]
    fn tag(&self, row: usize) -> Tag {
        self.tags.get(row).map_or(Tag::Null, |tag| *tag)
    }

    #[inline]
    fn number(&self, row: usize) -> f64 {
        self.numbers.get(row).map_or(0.0, |number| *number)
    }

    #[inline]
    pub fn number_in(&self, row: usize) -> Option<f64> {
        (self.tag(row) == Tag::Number).then(|| self.number(row))
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        matches!(self.tag(row), Tag::Null | Tag::Unloaded)
    }

    /// Every row's value. It copies the strings all at once.
    pub fn to_values(&self) -> Vec<Value> {
        self.texts.all();
        (0..self.len()).map(|row| self.value(row)).collect()
    }

    pub fn value(&self, row: usize) -> Value {
        let text = || String::from_utf8_lossy(self.texts.get(row)).into_owned();
        match self.tag(row) {
            Tag::Null | Tag::Unloaded => Value::Null,
            Tag::Bool => Value::Bool(self.number(row) != 0.0),
            Tag::Number => Value::Number(self.number(row)),
            Tag::Blank => Value::Text(String::new()),
            Tag::Text => Value::Text(text()),
            Tag::Date => Value::Date(text()),
            Tag::Json => Value::Json(text()),
        }
    }

    #[inline]
    pub fn sql_value(&self, row: usize) -> ValueRef<'_> {
        match self.tag(row) {
            Tag::Null | Tag::Unloaded => ValueRef::Null,
            Tag::Number if self.real => ValueRef::Real(self.number(row)),
            Tag::Bool | Tag::Number => ValueRef::Integer(self.number(row) as i64),
            Tag::Blank => ValueRef::Text(b""),
            Tag::Text | Tag::Date | Tag::Json => ValueRef::Text(self.texts.get(row)),
        }
    }

    /// None if the row holds no text, or the texts have not been copied.
    #[inline]
    pub fn terminated_text(&self, row: usize) -> Option<Terminated<'_>> {
        matches!(self.tag(row), Tag::Text | Tag::Date | Tag::Json)
            .then(|| self.texts.if_copied()?.terminated(row))?
    }

    pub fn has_copied_texts(&self) -> bool {
        self.texts.if_copied().is_some()
    }

    /// Each number, with its row.
    pub fn numbers(&self) -> impl Iterator<Item = (usize, f64)> {
        let rows = self.numbers.iter().zip(&self.tags).enumerate();
        rows.filter(|(_, (_, tag))| **tag == Tag::Number).map(|(row, (number, _))| (row, *number))
    }

    /// Its texts, each with how many rows have it. One may be listed twice.
    pub fn text_counts(&self) -> impl Iterator<Item = (&str, usize)> {
        let all = self.texts.all();
        let mut counts = vec![0; all.strings().count()];
        for row in (0..self.len()).filter(|row| matches!(self.tag(*row), Tag::Text | Tag::Date | Tag::Json)) {
            counts.get_mut(all.code(row)).into_iter().for_each(|count| *count += 1);
        }
        all.strings().zip(counts).filter(|(_, count)| *count > 0)
    }

    /// The most decimals among its numbers, if that is a few.
    pub fn scale(&self) -> Option<u8> {
        // A real counts as having one, since it does not divide as a whole number.
        if self.real {
            decimal::scale_of(self.numbers.iter().copied()).map(|scale| scale.max(1))
        } else {
            Some(0)
        }
    }

    /// Has the processor fetch these rows' values side by side. Met one by one and out of order, each is a wait.
    pub fn prefetch(&self, rows: &[usize]) {
        let mut sum = rows.iter().fold(0, |sum, &row| sum ^ self.tag(row) as usize);
        if !self.numbers.is_empty() {
            sum = rows.iter().fold(sum, |sum, &row| sum ^ self.number(row).to_bits() as usize);
        }
        if let Some(all) = self.texts.if_copied() {
            sum = rows.iter().fold(sum, |sum, &row| sum ^ all.code(row));
        }
        std::hint::black_box(sum);
    }

    /// The rows that hold `text`, if the column has no numbers and there is a quick way to find them.
    pub fn rows_with(&self, text: &str) -> Option<Vec<usize>> {
        self.numbers.is_empty().then(|| self.texts.rows_with(text))?
    }

    /// For each of `rows`, a number that orders it as SQLite would: nulls, then numbers, then text by its bytes. Equal
    /// values get the same, and none is above the last of the pair.
    pub fn ranks(&self, rows: &[usize]) -> (Vec<usize>, usize) {
        // Adding zero turns -0 into 0.
        let number = |row| matches!(self.tag(row), Tag::Bool | Tag::Number).then(|| self.number(row) + 0.0);
        let mut numbers: Vec<_> = rows.iter().copied().filter_map(number).collect();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.dedup();
        let all = self.texts.all();
        let mut texts: Vec<_> = all.strings().zip(0..).collect();
        texts.sort_by_key(|(text, _)| *text);
        let blank = numbers.len() + 1;
        let (mut of_code, mut last) = (vec![0; texts.len()], ("", blank));
        for (text, code) in texts {
            last = (text, last.1 + usize::from(text != last.0));
            of_code.get_mut::<usize>(code).into_iter().for_each(|rank| *rank = last.1);
        }
        let rank = |&row: &usize| match self.tag(row) {
            Tag::Null | Tag::Unloaded => 0,
            Tag::Bool | Tag::Number => numbers.partition_point(|number| *number <= self.number(row)),
            Tag::Blank => blank,
            Tag::Text | Tag::Date | Tag::Json => of_code.get(all.code(row)).map_or(blank, |rank| *rank),
        };
        (rows.iter().map(rank).collect(), last.1)
    }

    /// A function that gives two rows the same code only if they hold the same value.
    pub fn codes(&self) -> impl FnMut(usize) -> (u8, u64) {
        let all = self.texts.all();
        // A dictionary may list a text many times.
        let (mut by_text, mut by_code) = (FxHashMap::default(), vec![None; all.strings().count()]);
        move |row| {
            let code = match self.tag(row) {
                Tag::Bool | Tag::Number => self.number(row).to_bits(),
                Tag::Text | Tag::Date | Tag::Json => by_code.get_mut(all.code(row)).map_or(0, |code| {
                    *code.get_or_insert_with(|| *by_text.entry(self.texts.get(row)).or_insert(row as u64))
                }),
                Tag::Null | Tag::Unloaded | Tag::Blank => 0,
            };
            (self.tag(row) as u8, code)
        }
    }

    /// The rows whose text, in lower case, contains `needle`.
    pub fn rows_containing<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = usize> {
        let all = self.texts.all();
        let in_string: Vec<_> = all.strings().map(|text| text.to_lowercase().contains(needle)).collect();
        let may_be_in_number = needle.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '-'));
        (0..self.len()).filter(move |&row| match self.tag(row) {
            Tag::Text | Tag::Date | Tag::Json => in_string.get(all.code(row)) == Some(&true),
            Tag::Number if !may_be_in_number => false,
            _ => self.value(row).to_text().contains(needle),
        })
    }

    /// What an SQL value means in this cell. SQLite has no booleans, dates or objects, so the cell's present
    /// type decides, or the column's when the cell is empty.
    pub fn interpret(&self, row: usize, value: ValueRef<'_>) -> Result<Value, &'static str> {
        let expected = match self.tag(row) {
            Tag::Null | Tag::Blank | Tag::Unloaded => self.types.only(),
            tag => Some(tag),
        };
        Ok(match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(flag @ (0 | 1)) if expected == Some(Tag::Bool) => Value::Bool(flag == 1),
            ValueRef::Integer(number) if number.unsigned_abs() > MAX_SAFE_INTEGER as u64 => {
                // That is how a large BigInt, or a long id, reads.
                let digits = self.types.has(Tag::Text).then(|| Value::Text(number.to_string()));
                digits
                    .ok_or("JavaScript can't hold a whole number this large. For a BigInt, CAST it AS TEXT")?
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
        put(&mut self.tags, row, value.tag(), Tag::Null);
        let number = match value {
            Value::Null => return,
            Value::Bool(flag) => f64::from(*flag),
            Value::Number(number) => *number,
            Value::Text(text) | Value::Date(text) | Value::Json(text) => return self.texts.set(row, text),
        };
        self.real |= !is_whole(number);
        put(&mut self.numbers, row, number, 0.0);
    }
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

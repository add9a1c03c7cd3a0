//! Finds the rows that may equal a value, which keeps a join from being quadratic: SQLite builds no automatic
//! index on a virtual table.
//!
//! SQLite tests each row of a [`Lookup`] again, so it may give too many rows but never too few. A comparison may turn
//! text into a number or the reverse, so both readings are filed and both are looked up.

use std::cell::OnceCell;
use std::rc::Rc;

use rusqlite::types::ValueRef;

use super::Column;
use super::conversion::{Conversion, Misfit, Offsets, Target};
use super::hash_index::{Chain, HashIndex, Key, key_of};
use crate::types::{ColumnType, UtcOffset, Zone, decimal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Search {
    pub column: usize,
    /// Also by meaning, in any letter case, and without spaces at the ends.
    pub is_loose: bool,
}

pub struct Lookup {
    index: HashIndex,
    has_numbers: bool,
    has_numeric_text: bool,
    is_loose: bool,
}

impl Lookup {
    pub fn new(column: &Column) -> Self {
        let (mut entries, mut has_numbers, mut has_numeric_text) =
            (Vec::with_capacity(column.len()), false, false);
        for row in 0..column.len() {
            let value = column.sql_value(row);
            if let Some(number) = as_number(value) {
                let is_text = matches!(value, ValueRef::Text(_));
                has_numeric_text |= is_text;
                has_numbers |= !is_text;
                entries.push((number_key(number), row));
            }
            if let ValueRef::Text(text) = value {
                entries.push((key_of(text), row));
            }
        }
        Self { index: HashIndex::new(&entries), has_numbers, has_numeric_text, is_loose: false }
    }

    /// With no `column_type`, nothing has asked what the values mean.
    pub fn loose(column: &Column, column_type: Option<&Rc<ColumnType>>, utc_offset: UtcOffset) -> Self {
        let conversions = column_type.into_iter().flat_map(|own| {
            let targets = if own.date().is_some() {
                &[Target::Date(Zone::Utc), Target::Date(Zone::Local)][..]
            } else {
                &[Target::Number]
            };
            targets.iter().map(|target| Conversion::new(String::new(), own.clone(), *target, Misfit::Null))
        });
        let (conversions, mut offsets, mut entries) =
            (conversions.collect::<Vec<_>>(), Offsets::new(utc_offset), Vec::new());
        for row in 0..column.len() {
            let mut file = |value: ValueRef<'_>| {
                entries.extend(loose_keys(value).into_iter().flatten().map(|key| (key, row)))
            };
            file(column.sql_value(row));
            conversions.iter().for_each(|conversion| {
                file((&conversion.apply(column.sql_value(row), &mut offsets).0).into())
            });
        }
        Self { index: HashIndex::new(&entries), has_numbers: true, has_numeric_text: true, is_loose: true }
    }

    /// `None` if every row must be tried.
    pub fn candidates(&self, value: ValueRef<'_>) -> Option<Candidates<'_>> {
        let filed = |key: Option<Key>| key.map(|key| self.index.chain_of(key)).unwrap_or_default();
        let found = |[text, number]: [Option<Key>; 2]| Candidates([filed(text), filed(number)]);
        if self.is_loose {
            return Some(found(loose_keys(value)));
        }
        let text = value.as_bytes().ok().filter(|_| matches!(value, ValueRef::Text(_)));
        let number = (text.is_none() || self.has_numbers).then(|| as_number(value)).flatten();
        let crosses_types = text.is_some() || self.has_numeric_text;
        // SQLite and Rust may round differently between text and a fraction or a very large number.
        if crosses_types && number.is_some_and(|number| number.fract() != 0.0 || number.abs() >= 1e15) {
            return None;
        }
        Some(found([text.map(key_of), number.map(number_key)]))
    }
}

/// The same without a [`Lookup`], where no comparison can turn one type into another.
pub fn scan(column: &Column, value: ValueRef<'_>) -> Option<Vec<usize>> {
    let number = as_number(value);
    let is_text = matches!(value, ValueRef::Text(_));
    if let Some(rows) =
        value.as_str().ok().filter(|_| number.is_none()).and_then(|text| column.rows_with(text))
    {
        return Some(rows);
    }
    let may_equal = |row: &usize| match column.sql_value(*row) {
        ValueRef::Null => false,
        own @ ValueRef::Text(_) => !is_text || own == value,
        ValueRef::Integer(own) => is_text || Some(own as f64) == number,
        own => is_text || as_number(own) == number,
    };
    (!is_text || number.is_none()).then(|| (0..column.len()).filter(may_equal).collect())
}

/// The rows filed under a value's text and under its number.
pub struct Candidates<'a>([Chain<'a>; 2]);

impl Candidates<'_> {
    pub fn count(&self) -> usize {
        self.0.iter().map(Chain::count).sum()
    }

    /// In source order. `rows` must be empty.
    pub fn add_to(self, rows: &mut Vec<usize>) {
        self.0.iter().for_each(|chain| rows.extend(chain.rows()));
        // Each half is in order by itself.
        if self.0.iter().all(|chain| chain.count() > 0) {
            rows.sort_unstable();
            rows.dedup();
        }
    }
}

/// A lookup whose answer SQLite need not test again. It serves a column of texts that read as no number, where a
/// value is equal to the same bytes and to nothing else, whatever its affinity.
pub struct ExactLookup {
    pub column: usize,
    index: OnceCell<HashIndex>,
}

impl ExactLookup {
    /// None for another kind of column, and for one whose texts would have to be copied just to tell.
    pub fn of(index: usize, column: &Column) -> Option<Self> {
        let reads_as_number = |row| as_number(column.sql_value(row)).is_some();
        (column.has_copied_texts() && !(0..column.len()).any(reads_as_number))
            .then(|| Self { column: index, index: OnceCell::new() })
    }

    /// In source order.
    pub fn find(&self, column: &Column, value: ValueRef<'_>, rows: &mut Vec<usize>) {
        let key = |value: ValueRef<'_>| match value {
            ValueRef::Text(text) => Some(key_of(text)),
            _ => None,
        };
        let index = self.index.get_or_init(|| {
            let mut entries = Vec::with_capacity(column.len());
            entries.extend((0..column.len()).filter_map(|row| Some((key(column.sql_value(row))?, row))));
            HashIndex::new(&entries)
        });
        let chain = key(value).map(|key| index.chain_of(key)).unwrap_or_default();
        rows.clear();
        rows.extend(chain.rows().filter(|row| column.sql_value(*row) == value));
    }
}

pub fn as_number(value: ValueRef<'_>) -> Option<f64> {
    match value {
        ValueRef::Integer(number) => Some(number as f64),
        ValueRef::Real(number) => Some(number),
        // Most text starts with a letter that no number does, not even `inf` or `nan`.
        ValueRef::Text([first, ..]) if first.is_ascii_alphabetic() && !b"iInN".contains(first) => None,
        // SQLite stops reading a number at a NUL.
        ValueRef::Text(text) => str::from_utf8(text).ok()?.split('\0').next()?.trim().parse().ok(),
        ValueRef::Null | ValueRef::Blob(_) => None,
    }
}

fn loose_keys(value: ValueRef<'_>) -> [Option<Key>; 2] {
    let text = value.as_bytes().ok().map(|text| key_of(&text.trim_ascii().to_ascii_lowercase()));
    // A number that has been through text may have lost its last digits.
    let rounded = |number: f64| {
        if number.fract() == 0.0 && number.abs() < 1e15 { number } else { decimal::significant(number) }
    };
    [text, as_number(value).map(rounded).map(number_key)]
}

fn number_key(number: f64) -> Key {
    // Adding zero turns -0 into 0.
    key_of(&(number + 0.0).to_le_bytes())
}

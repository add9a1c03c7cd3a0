//! Finds the rows that may equal a value, which keeps a join from being quadratic: SQLite builds no automatic
//! index on a virtual table.
//!
//! SQLite tests each row again, so the answer may hold too many rows but never too few. A comparison may turn
//! text into a number or the reverse, so both readings are filed and both are looked up.

use std::hash::Hasher;
use std::rc::Rc;

use rusqlite::types::ValueRef;
use rustc_hash::FxHasher;

use super::Column;
use super::conversion::{Conversion, Misfit, Offsets, Target};
use crate::types::{ColumnType, UtcOffset, Zone, decimal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Search {
    pub column: usize,
    /// Also by meaning, in any letter case, and without spaces at the ends.
    pub is_loose: bool,
}

pub struct Lookup {
    entries: Entries,
    has_numbers: bool,
    has_numeric_text: bool,
    is_loose: bool,
}

/// A hash of a value. It is short, since a lookup mostly waits for memory.
type Key = u32;

/// Keys and their rows, sorted. The keys are spread evenly, so their first bits tell where to look.
struct Entries {
    sorted: Vec<(Key, usize)>,
    /// By a key's first bits, where those keys start.
    starts: Vec<usize>,
    shift: u32,
}

impl Entries {
    fn new(mut sorted: Vec<(Key, usize)>) -> Self {
        sorted.sort_unstable();
        sorted.dedup();
        let buckets = (sorted.len() / 4).max(2).next_power_of_two();
        let (shift, mut starts) = (Key::BITS - buckets.ilog2(), Vec::with_capacity(buckets + 1));
        for (place, (key, _)) in sorted.iter().enumerate() {
            starts.resize((key >> shift) as usize + 1, place);
        }
        starts.resize(buckets + 1, sorted.len());
        Self { sorted, starts, shift }
    }

    fn of(&self, key: Key) -> Option<&[(Key, usize)]> {
        let bucket = (key >> self.shift) as usize;
        let near = self.sorted.get(*self.starts.get(bucket)?..*self.starts.get(bucket + 1)?)?;
        near.get(near.partition_point(|entry| entry.0 < key)..near.partition_point(|entry| entry.0 <= key))
    }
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
        Self { entries: Entries::new(entries), has_numbers, has_numeric_text, is_loose: false }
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
        Self { entries: Entries::new(entries), has_numbers: true, has_numeric_text: true, is_loose: true }
    }

    /// `None` if every row must be tried.
    pub fn candidates(&self, value: ValueRef<'_>) -> Option<Candidates<'_>> {
        let filed = |key: Option<Key>| key.and_then(|key| self.entries.of(key)).unwrap_or_default();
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

/// The entries filed under a value's text and under its number.
pub struct Candidates<'a>([&'a [(Key, usize)]; 2]);

impl Candidates<'_> {
    pub fn count(&self) -> usize {
        self.0.iter().map(|entries| entries.len()).sum()
    }

    /// In source order. `rows` must be empty.
    pub fn add_to(self, rows: &mut Vec<usize>) {
        self.0.iter().for_each(|entries| rows.extend(entries.iter().map(|entry| entry.1)));
        // Each half is in order by itself.
        if self.0.iter().all(|entries| !entries.is_empty()) {
            rows.sort_unstable();
            rows.dedup();
        }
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

fn key_of(bytes: &[u8]) -> Key {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish() as Key
}

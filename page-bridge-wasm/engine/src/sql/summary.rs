//! Adds up the rows that a GROUP BY can't tell apart, so that SQLite need visit only the first of each such class.

use std::collections::HashMap;

use rusqlite::types::Value as SqlValue;
use rustc_hash::FxHashMap;

use super::Column;

/// With smaller classes, SQLite is about as quick by itself.
const LEAST_ROWS_PER_CLASS: usize = 4;
/// A real holds this many units of a column's last decimal with room to spare.
const MOST_UNITS: f64 = 1e14;

/// A class's share of an aggregate.
#[derive(Clone, Copy)]
pub enum Share {
    Rows,
    /// Of the values in this column that are not NULL.
    Count(usize),
    /// Of this column, which has only numbers and NULLs.
    Sum(usize),
}

/// By the first row of each class.
pub type Shares = HashMap<usize, SqlValue>;

pub struct Summary {
    rows: Vec<usize>,
    /// That of each of `rows`.
    classes: Vec<usize>,
    /// By class.
    pub first_rows: Vec<usize>,
}

impl Summary {
    /// Rows are in one class if they hold the same in all `keys`. None if there are too many classes.
    pub fn of(rows: Vec<usize>, keys: &[&Column]) -> Option<Self> {
        let mut classes = vec![0; rows.len()];
        for key in keys {
            let (mut code_of, mut known) = (key.codes(), FxHashMap::default());
            for (&row, class) in rows.iter().zip(&mut classes) {
                let next = known.len();
                *class = *known.entry((*class, code_of(row))).or_insert(next);
                if known.len() > rows.len() / LEAST_ROWS_PER_CLASS {
                    return None;
                }
            }
        }
        let mut first_rows = Vec::new();
        for (&row, &class) in rows.iter().zip(&classes) {
            if class == first_rows.len() {
                first_rows.push(row);
            }
        }
        Some(Self { rows, classes, first_rows })
    }

    pub fn count(&self, counts: impl Fn(usize) -> bool) -> Shares {
        self.by_first_row(self.fold(|count: &mut i64, row| *count += i64::from(counts(row))), SqlValue::from)
    }

    /// None unless the numbers have so few digits that rounding each share leaves the last decimal of any total right.
    pub fn sum(&self, column: &Column) -> Option<Shares> {
        let (largest, mut magnitude) = (MOST_UNITS / 10_f64.powi(column.scale()?.into()), 0.0);
        let sums = self.fold(|sum: &mut Option<Sum>, row| {
            if let Some(number) = column.number_in(row) {
                magnitude += number.abs();
                sum.get_or_insert_default().add(number);
            }
        });
        let value = |sum: Option<Sum>| match sum {
            None => SqlValue::Null,
            Some(Sum { rounded, error }) if column.is_real() => SqlValue::Real(rounded + error),
            Some(Sum { rounded, .. }) => SqlValue::Integer(rounded as i64),
        };
        (magnitude <= largest).then(|| self.by_first_row(sums, value))
    }

    fn fold<T: Clone + Default>(&self, mut add: impl FnMut(&mut T, usize)) -> Vec<T> {
        let mut totals = vec![T::default(); self.first_rows.len()];
        for (&row, &class) in self.rows.iter().zip(&self.classes) {
            if let Some(total) = totals.get_mut(class) {
                add(total, row);
            }
        }
        totals
    }

    fn by_first_row<T>(&self, totals: Vec<T>, value: impl Fn(T) -> SqlValue) -> Shares {
        self.first_rows.iter().copied().zip(totals.into_iter().map(value)).collect()
    }
}

/// A compensated sum, as SQLite's own is.
#[derive(Clone, Copy, Default)]
struct Sum {
    rounded: f64,
    error: f64,
}

impl Sum {
    fn add(&mut self, number: f64) {
        let rounded = self.rounded + number;
        let added = rounded - self.rounded;
        self.error += (self.rounded - (rounded - added)) + (number - added);
        self.rounded = rounded;
    }
}

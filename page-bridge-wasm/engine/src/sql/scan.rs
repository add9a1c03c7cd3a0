//! The part of a statement's work on one table that is done here, in bulk, and not by SQLite row by row.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rusqlite::types::ValueRef;
use rusqlite::vtab::IndexConstraintOp;

use super::Column;
use super::lookup::{ExactLookup, Search};
use super::order::Term;
use crate::value::MAX_SAFE_INTEGER;

pub type Rows = Rc<[usize]>;

pub enum Scan {
    /// The rows that may equal SQLite's arguments, one for each search.
    Equal(Vec<Search>),
    /// Exactly the rows that equal SQLite's one argument.
    Same(ExactLookup),
    /// Exactly the rows within all bounds, in this order.
    Within { bounds: Vec<Bound>, order: Vec<Term> },
}

/// A comparison of a column of numbers with a constant.
pub struct Bound {
    pub column: usize,
    range: RangeInclusive<f64>,
}

impl Bound {
    /// None for any other constraint, and where comparing reals might not give SQLite's own answer.
    pub fn of(
        index: usize,
        column: &Column,
        operator: IndexConstraintOp,
        limit: ValueRef<'_>,
    ) -> Option<Self> {
        let limit = match limit {
            ValueRef::Integer(limit) if limit.unsigned_abs() <= MAX_SAFE_INTEGER as u64 => limit as f64,
            ValueRef::Real(limit) => limit,
            _ => return None,
        };
        let range = match operator {
            _ if !limit.is_finite() => return None,
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GT => limit.next_up()..=f64::INFINITY,
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GE => limit..=f64::INFINITY,
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LT => f64::NEG_INFINITY..=limit.next_down(),
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LE => f64::NEG_INFINITY..=limit,
            _ => return None,
        };
        column.has_only_numbers().then_some(Self { column: index, range })
    }

    pub fn retain(&self, column: &Column, rows: &mut Vec<usize>) {
        rows.retain(|&row| column.number_in(row).is_some_and(|number| self.range.contains(&number)));
    }
}

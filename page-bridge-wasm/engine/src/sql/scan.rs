//! The part of a statement's work on one table that is done here, in bulk, and not by SQLite row by row.

use std::rc::Rc;

use rusqlite::types::ValueRef;
use rusqlite::vtab::IndexConstraintOp;

use super::Column;
use super::lookup::Search;
use super::order::Term;
use crate::value::{MAX_SAFE_INTEGER, Tag};

pub type Rows = Rc<[usize]>;

pub enum Scan {
    /// The rows that may equal SQLite's arguments, one for each search.
    Equal(Vec<Search>),
    /// Exactly the rows within all bounds, in this order.
    Within { bounds: Vec<Bound>, order: Vec<Term> },
}

/// A comparison of a column of numbers with a constant.
pub struct Bound {
    pub column: usize,
    holds: fn(&f64, &f64) -> bool,
    limit: f64,
}

impl Bound {
    /// None for any other constraint, and where comparing reals might not give SQLite's own answer.
    pub fn of(
        index: usize,
        column: &Column,
        operator: IndexConstraintOp,
        limit: ValueRef<'_>,
    ) -> Option<Self> {
        let holds = match operator {
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GT => f64::gt,
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GE => f64::ge,
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LT => f64::lt,
            IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LE => f64::le,
            _ => return None,
        };
        let limit = match limit {
            ValueRef::Integer(limit) if limit.unsigned_abs() <= MAX_SAFE_INTEGER as u64 => limit as f64,
            ValueRef::Real(limit) => limit,
            _ => return None,
        };
        let types = column.types();
        (types.only() == Some(Tag::Number) && !types.has(Tag::Blank)).then_some(Self {
            column: index,
            holds,
            limit,
        })
    }

    pub fn retain(&self, column: &Column, rows: &mut Vec<usize>) {
        rows.retain(|&row| column.number_in(row).is_some_and(|number| (self.holds)(&number, &self.limit)));
    }
}

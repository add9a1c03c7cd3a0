//! A grid's records at one moment.

use std::any::Any;
use std::iter::successors;

use vtable_tools::Result;

use super::{Handle, Record};

/// Records by row, kept in whatever form lets the adapter read a whole column quickly.
pub trait RecordList: Any {
    fn get(&self, row: usize) -> Record;
    /// The first row that has each of `records`.
    fn first_rows(&self, records: &[Record]) -> Result<Vec<Option<usize>>>;
    /// Two rows that have the same one of `records`, where an app can list one record twice.
    fn first_repeat(&self, _records: &[Record]) -> Result<Option<[usize; 2]>> {
        Ok(None)
    }
}

/// How much of a table the page holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Records arrive on demand. `total` is how many there are in all, if that is known.
    Part {
        total: Option<usize>,
    },
}

/// Whether [`Records`] must stay as they are when the app changes its own list.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    Copy,
    InPlace,
}

/// The records in the app's own order, depth first, whatever the grid's sort, filter or page. A row is an index here.
pub struct Records {
    pub list: Box<dyn RecordList>,
    /// The app's own list. Another one means that the app may have loaded other data.
    pub source: Handle,
    /// False for a row whose record is not loaded.
    pub present: Vec<bool>,
    /// Each row's parent. Empty unless records are nested.
    pub parents: Vec<Option<usize>>,
    pub extent: Extent,
}

impl Records {
    /// The number of rows, loaded or not.
    pub fn rows(&self) -> usize {
        self.present.len()
    }

    /// The number of loaded records.
    pub fn count(&self) -> usize {
        self.present.iter().filter(|present| **present).count()
    }

    pub fn has(&self, row: usize) -> bool {
        self.present.get(row) == Some(&true)
    }

    pub fn get(&self, row: usize) -> Record {
        self.list.get(row)
    }

    /// The row of each record, given the row where it is likely to be.
    pub fn rows_of(&self, guesses: &[(&Record, usize)]) -> Result<Vec<Option<usize>>> {
        if guesses.iter().all(|(record, row)| self.has(*row) && self.get(*row) == **record) {
            return Ok(guesses.iter().map(|(_, row)| Some(*row)).collect());
        }
        self.list.first_rows(&guesses.iter().map(|(record, _)| Record::clone(record)).collect::<Vec<_>>())
    }

    pub fn is_nested(&self) -> bool {
        !self.parents.is_empty()
    }

    pub fn parent(&self, row: usize) -> Option<usize> {
        self.parents.get(row).copied().flatten()
    }

    pub fn ancestors(&self, row: usize) -> impl Iterator<Item = usize> {
        successors(self.parent(row), |&row| self.parent(row))
    }

    /// The rows below `row`, which follow it directly.
    pub fn descendants(&self, row: usize) -> impl Iterator<Item = usize> {
        (row + 1..self.rows())
            .take_while(move |&below| self.parent(below).is_some_and(|parent| parent >= row))
    }

    /// `row` and its descendants.
    pub fn subtree(&self, row: usize) -> impl Iterator<Item = usize> {
        [row].into_iter().chain(self.descendants(row))
    }

    /// Each row's position among its siblings.
    pub fn sibling_indexes(&self) -> Vec<usize> {
        let mut counts = vec![0; self.rows() + 1];
        let next = |row| {
            let count = counts.get_mut(self.parent(row).map_or(0, |parent| parent + 1));
            count.map_or(0, |count| std::mem::replace(count, *count + 1))
        };
        (0..self.rows()).map(next).collect()
    }
}

/// The records that a question is about, in a form that spares the adapter from being handed them one by one.
#[derive(Clone, Copy)]
pub enum Subset<'a> {
    All(&'a Records),
    Rows(&'a Records, &'a [usize]),
    /// They need not be in the grid, or not any more.
    These(&'a [Record]),
}

impl<'a> Subset<'a> {
    pub fn one(record: &'a Record) -> Self {
        Self::These(std::slice::from_ref(record))
    }

    pub fn size(self) -> usize {
        match self {
            Self::All(records) => records.rows(),
            Self::Rows(_, rows) => rows.len(),
            Self::These(records) => records.len(),
        }
    }

    pub fn to_vec(self) -> Vec<Record> {
        match self {
            Self::All(records) => (0..records.rows()).map(|row| records.get(row)).collect(),
            Self::Rows(records, rows) => rows.iter().map(|&row| records.get(row)).collect(),
            Self::These(records) => records.to_vec(),
        }
    }
}

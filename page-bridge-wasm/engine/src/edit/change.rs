//! What an edit changes, in a form that can be inverted. Undo, redo and rollback all apply an inverse.

use std::rc::Rc;

use super::Patch;
use super::identity::{Contents, RecordRef};
use crate::grid::{Field, Handle, Record, Stored};
use crate::history::{Captions, Counts, Difference, Displayed, Place, What};
use crate::table::{FindTables, Table};

#[derive(Clone)]
pub struct CellChange {
    pub target: RecordRef,
    pub field: String,
    pub before: Stored,
    pub after: Stored,
    /// The app made it in answer to another, so it needs no editor of its own.
    pub is_implied: bool,
    pub displayed: Displayed,
}

impl CellChange {
    pub fn new(target: RecordRef, field: String, before: Stored, after: Stored) -> Self {
        Self { target, field, before, after, is_implied: false, displayed: Displayed::default() }
    }
}

/// A record that is added or removed, with any descendants.
#[derive(Clone)]
pub struct RecordChange {
    pub target: RecordRef,
    /// How many records that makes.
    pub size: usize,
    pub parent: Option<RecordRef>,
    /// Among its siblings. Past the last means after it.
    pub index: usize,
    /// See [`crate::grid::Inserted`].
    pub made_child_list: bool,
    /// Set once it has been added or removed.
    pub last_state: Option<LastState>,
    /// Its place among the writes of the commit that is under way.
    pub write: usize,
}

/// What a record and its surroundings were like when it was last added or removed.
#[derive(Clone)]
pub struct LastState {
    /// Of it and each descendant.
    pub contents: Vec<Contents>,
    /// Stands for the app's list of records.
    pub source: Handle,
}

/// How many records these add or remove.
pub fn size_of(changes: &[RecordChange]) -> usize {
    changes.iter().map(|change| change.size).sum()
}

pub fn records_of<'a>(targets: impl Iterator<Item = &'a RecordRef>) -> Vec<Record> {
    targets.map(|target| target.record.clone()).collect()
}

#[derive(Clone, Default)]
pub struct TableChange {
    pub table: String,
    /// A record's cells are adjacent.
    pub cells: Vec<CellChange>,
    /// The indexes of `cells` in an order that the validators accept, if that is not just any.
    pub order: Option<Vec<usize>>,
    pub removed: Vec<RecordChange>,
    pub added: Vec<RecordChange>,
}

impl TableChange {
    pub fn none_in(table: &str) -> Self {
        Self { table: table.into(), ..Self::default() }
    }

    pub fn inverse(&self) -> Self {
        let inverted = |cell: &CellChange| CellChange {
            before: cell.after.clone(),
            after: cell.before.clone(),
            displayed: cell.displayed.clone().reversed(),
            ..cell.clone()
        };
        Self {
            table: self.table.clone(),
            cells: self.cells.iter().map(inverted).collect(),
            order: self.order.as_ref().map(|order| order.iter().rev().copied().collect()),
            removed: self.added.clone(),
            added: self.removed.clone(),
        }
    }

    /// Takes out the cells for which `keeps` is false, and returns them.
    pub fn retain_cells(&mut self, keeps: &[bool]) -> Vec<CellChange> {
        let (mut places, mut others) = (Vec::new(), Vec::new());
        for (cell, &is_kept) in std::mem::take(&mut self.cells).into_iter().zip(keeps) {
            places.push(is_kept.then_some(self.cells.len()));
            if is_kept { &mut self.cells } else { &mut others }.push(cell);
        }
        let moved = |order: Vec<usize>| order.into_iter().filter_map(|index| *places.get(index)?).collect();
        self.order = self.order.take().map(moved);
        others
    }

    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut RecordRef> {
        let records = self.removed.iter_mut().chain(&mut self.added);
        let records = records.flat_map(|change| [&mut change.target].into_iter().chain(&mut change.parent));
        self.cells.iter_mut().map(|cell| &mut cell.target).chain(records)
    }

    /// The record of each cell.
    pub fn cell_targets(&self) -> impl Iterator<Item = &RecordRef> + Clone {
        self.cells.iter().map(|cell| &cell.target)
    }

    pub fn changed_fields<'a>(&self, table: &'a Table) -> Vec<&'a Field> {
        table.fields.iter().filter(|field| self.cells.iter().any(|cell| cell.field == field.name)).collect()
    }

    pub fn moves_records(&self) -> bool {
        !self.removed.is_empty() || !self.added.is_empty()
    }

    pub fn differences(&self, offset: usize) -> impl Iterator<Item = Difference> {
        let entry = |target: &RecordRef, what| Difference {
            place: Place::Record {
                table: self.table.clone(),
                page: None,
                row: target.row,
                key: target.label.clone(),
            },
            what,
        };
        let cells = self.cells.iter().skip(offset).map(move |cell| {
            let (before, after) = (cell.before.value.brief(), cell.after.value.brief());
            entry(
                &cell.target,
                What::Changed {
                    field: Some(cell.field.clone()),
                    before,
                    after,
                    displayed: cell.displayed.clone(),
                },
            )
        });
        let removed = self
            .removed
            .iter()
            .map(move |gone| entry(&gone.target, What::Deleted { deleted: gone.size, before: None }));
        let added = self
            .added
            .iter()
            .map(move |new| entry(&new.target, What::Inserted { inserted: new.size, after: None }));
        cells.chain(removed.chain(added).skip(offset.saturating_sub(self.cells.len())))
    }

    pub fn len(&self) -> usize {
        self.cells.len() + self.removed.len() + self.added.len()
    }
}

/// The changes of one edit, to one table or several.
pub struct Transaction {
    pub find: FindTables,
    pub parts: Vec<TableChange>,
    /// The same by key, once it has been made, for when the grid no longer holds the records.
    pub patch: Option<Rc<Patch>>,
    /// Set once it has been made.
    pub captions: Vec<Captions>,
}

impl Transaction {
    pub fn new(find: FindTables, parts: Vec<TableChange>) -> Self {
        Self { find, parts, patch: None, captions: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.iter().all(|part| part.len() == 0)
    }

    pub fn inverse(&self) -> Self {
        Self::new(self.find.clone(), self.parts.iter().rev().map(TableChange::inverse).collect())
    }

    pub fn counts(&self) -> Counts {
        self.parts.iter().fold(Counts::default(), |sum, part| Counts {
            updated: sum.updated
                + part.cells.chunk_by(|one, next| one.target.record == next.target.record).count(),
            inserted: sum.inserted + size_of(&part.added),
            deleted: sum.deleted + size_of(&part.removed),
            cells: sum.cells + part.cells.len(),
        })
    }

    pub fn differences(&self, mut offset: usize, count: usize) -> Vec<Difference> {
        let from_offset = self.parts.iter().flat_map(|part| {
            let rest = offset.saturating_sub(part.len());
            part.differences(std::mem::replace(&mut offset, rest))
        });
        from_offset.take(count).collect()
    }
}

//! What an edit changes, in a form that can be inverted. Undo, redo and rollback all apply an inverse.

use std::rc::Rc;

use vtable_tools::Result;

use super::FindTables;
use super::identity::{Contents, RecordRef};
use crate::grid::{Field, Handle, Record, Stored};
use crate::history::{Change, Counts, Difference, Displayed, Place, Report, What};
use crate::table::Table;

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
}

/// What a record and its surroundings were like when it was last added or removed.
#[derive(Clone)]
pub struct LastState {
    /// Of it and each descendant.
    pub contents: Vec<Contents>,
    /// The app's list of records.
    pub source: Handle,
    /// A record that stayed.
    pub neighbour: Option<RecordRef>,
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
            place: Place::Record { table: self.table.clone(), row: target.row, key: target.label.clone() },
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
}

impl Change for Transaction {
    fn counts(&self) -> Counts {
        self.parts.iter().fold(Counts::default(), |sum, part| Counts {
            updated: sum.updated
                + part.cells.chunk_by(|one, next| one.target.record == next.target.record).count(),
            inserted: sum.inserted + size_of(&part.added),
            deleted: sum.deleted + size_of(&part.removed),
            cells: sum.cells + part.cells.len(),
        })
    }

    fn differences(&self, mut offset: usize, count: usize) -> Vec<Difference> {
        let from_offset = self.parts.iter().flat_map(|part| {
            let rest = offset.saturating_sub(part.len());
            part.differences(std::mem::replace(&mut offset, rest))
        });
        from_offset.take(count).collect()
    }

    fn revert(&self) -> Result<(Rc<dyn Change>, Report)> {
        let parts = self.parts.iter().rev().map(TableChange::inverse).collect();
        let (mut inverse, tables) = (Self { find: self.find.clone(), parts }, (self.find)());
        inverse.check(&*tables, None)?;
        let (done, report) = inverse.commit(&*tables)?;
        Ok((Rc::new(done), report))
    }
}

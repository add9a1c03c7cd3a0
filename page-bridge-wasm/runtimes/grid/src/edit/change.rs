//! What an edit changes, in a form that can be turned round. Undo, redo and rollback all apply an inverse.

use std::rc::Rc;

use bridge_engine::history::{Change, Counts, Difference, Place, Report, What};
use bridge_page::js::Js;
use vtable_tools::Result;

use super::pin::{Contents, Pin};
use crate::adapter::value_of;
use crate::catalog::Page;
use crate::tables::Tables;

#[derive(Clone)]
pub struct CellChange {
    pub pin: Pin,
    pub field: String,
    /// The app's own values, so that undo puts back the very `Date`, or the absence of a key.
    pub before: Js,
    pub after: Js,
    /// The app made it in answer to another, so it needs no editor of its own.
    pub is_implied: bool,
}

/// A record that is added or removed, with any descendants.
#[derive(Clone)]
pub struct Placed {
    pub pin: Pin,
    /// How many records that makes.
    pub size: usize,
    pub parent: Option<Pin>,
    /// Among its siblings. Past the last means after it.
    pub index: usize,
    /// The parent had no `children` before it.
    pub is_first_child_ever: bool,
    /// Set once it has been in the table.
    pub trace: Option<Trace>,
}

/// What a record and its surroundings were like when it was last added or removed.
#[derive(Clone)]
pub struct Trace {
    /// Of it and each descendant.
    pub contents: Vec<Contents>,
    pub roots: Js,
    /// A record that stayed.
    pub neighbour: Option<Pin>,
}

#[derive(Clone, Default)]
pub struct TableChange {
    pub table: String,
    /// A record's cells are adjacent.
    pub cells: Vec<CellChange>,
    pub removed: Vec<Placed>,
    pub added: Vec<Placed>,
}

impl TableChange {
    pub fn none_in(table: &str) -> Self {
        Self { table: table.into(), ..Self::default() }
    }

    pub fn inverse(&self) -> Self {
        let turned = |cell: &CellChange| CellChange {
            before: cell.after.clone(),
            after: cell.before.clone(),
            ..cell.clone()
        };
        Self {
            table: self.table.clone(),
            cells: self.cells.iter().map(turned).collect(),
            removed: self.added.clone(),
            added: self.removed.clone(),
        }
    }

    pub fn moves_records(&self) -> bool {
        !self.removed.is_empty() || !self.added.is_empty()
    }

    pub fn differences(&self, offset: usize) -> impl Iterator<Item = Difference> {
        let entry = |pin: &Pin, what| Difference {
            place: Place::Record { table: self.table.clone(), row: pin.row, key: pin.label.clone() },
            what,
        };
        let cells = self.cells.iter().skip(offset).map(move |cell| {
            let (before, after) = (value_of(&cell.before).brief(), value_of(&cell.after).brief());
            entry(&cell.pin, What::Changed { field: Some(cell.field.clone()), before, after })
        });
        let removed = self
            .removed
            .iter()
            .map(move |placed| entry(&placed.pin, What::Deleted { deleted: placed.size, before: None }));
        let added = self
            .added
            .iter()
            .map(move |placed| entry(&placed.pin, What::Inserted { inserted: placed.size, after: None }));
        cells.chain(removed.chain(added).skip(offset.saturating_sub(self.cells.len())))
    }

    pub fn len(&self) -> usize {
        self.cells.len() + self.removed.len() + self.added.len()
    }
}

/// The changes of one edit, to one table or several.
pub struct Transaction {
    pub tables: Rc<Tables>,
    pub parts: Vec<TableChange>,
}

impl Change for Transaction {
    fn counts(&self) -> Counts {
        let size = |placed: &[Placed]| placed.iter().map(|placed| placed.size).sum::<usize>();
        self.parts.iter().fold(Counts::default(), |sum, part| Counts {
            updated: sum.updated + part.cells.chunk_by(|one, next| one.pin.record == next.pin.record).count(),
            inserted: sum.inserted + size(&part.added),
            deleted: sum.deleted + size(&part.removed),
            cells: sum.cells + part.cells.len(),
        })
    }

    fn differences(&self, mut offset: usize, count: usize) -> Vec<Difference> {
        let skipping = |part: &TableChange| {
            let rest = offset.saturating_sub(part.len());
            std::mem::replace(&mut offset, rest)
        };
        let offsets: Vec<_> = self.parts.iter().map(skipping).collect();
        self.parts
            .iter()
            .zip(offsets)
            .flat_map(|(part, offset)| part.differences(offset))
            .take(count)
            .collect()
    }

    fn revert(&self) -> Result<(Rc<dyn Change>, Report)> {
        let inverse = Self {
            tables: self.tables.clone(),
            parts: self.parts.iter().rev().map(TableChange::inverse).collect(),
        };
        let page = Page::new(&self.tables);
        inverse.check(&page)?;
        let (done, report) = inverse.commit(&page)?;
        Ok((Rc::new(done), report))
    }
}

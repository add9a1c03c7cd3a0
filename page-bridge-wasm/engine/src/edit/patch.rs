//! A change to cells by key and in plain values. It holds none of the app's objects, so it can be made on another page
//! of a table, or after a reload.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use vtable_tools::Result;
use vtable_tools::limits::SAVED_EDIT_CELLS;

use super::by_page::{Purpose, apply};
use super::change::{CellChange, TableChange};
use super::check::values_in;
use super::identity::{Contents, RecordRef};
use crate::Task;
use crate::grid::{Field, Stored};
use crate::history::{Captions, Change, Counts, Difference, Displayed, Item, Key, Outcome, Place, What};
use crate::run::Run;
use crate::table::{FindTables, Identity, Signature, Table, TableRef};
use crate::value::{TypedValue, Value};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Patch {
    pub(super) pages: Vec<PagePatch>,
}

/// The records that were in a table at one time.
#[derive(Clone, Serialize, Deserialize)]
pub struct PagePatch {
    pub table: TableRef,
    /// Which of the app's pages that was, if it is known.
    pub page: Option<usize>,
    pub identity: Identity,
    pub records: Vec<RecordPatch>,
    #[serde(default)]
    pub captions: Captions,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordPatch {
    pub signature: Signature,
    #[serde(with = "TypedValue")]
    label: Value,
    pub cells: Vec<CellPatch>,
    /// Further values that the record must still hold, because the change was worked out from them.
    #[serde(skip)]
    pub premises: Contents,
    /// The label stands in for it after a reload.
    #[serde(skip)]
    key: Option<Key>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CellPatch {
    pub field: String,
    /// None where the record lacks the field.
    before: Option<Plain>,
    after: Option<Plain>,
    #[serde(flatten)]
    displayed: Displayed,
    /// See [`CellChange::is_implied`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_implied: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Plain(#[serde(with = "TypedValue")] Value);

fn plain(stored: &Stored) -> Option<Plain> {
    stored.original.as_ref().map(|_| Plain(stored.value.clone()))
}

fn value(plain: &Option<Plain>) -> Value {
    plain.as_ref().map(|Plain(value)| value.clone()).unwrap_or_default()
}

impl PagePatch {
    /// One for each identity among the cells of `change`, so none if it has no cells.
    pub fn of(table: &Table, change: &TableChange, premises: &[&Field]) -> Result<Vec<Self>> {
        let (reference, page) = (TableRef::of(table), table.position().and_then(|position| position.page));
        let alike =
            change.cells.chunk_by(|one, next| Rc::ptr_eq(&one.target.identity, &next.target.identity));
        let patch = |cells: &[CellChange]| {
            let records = cells.chunk_by(|one, next| one.target.record == next.target.record);
            let records = records
                .filter_map(|cells| Some(RecordPatch::of(table, &cells.first()?.target, cells, premises)));
            let identity =
                cells.first().map(|cell| Identity::clone(&cell.target.identity)).unwrap_or_default();
            let captions = Captions::of(table, cells.iter().map(|cell| cell.field.as_str()));
            Ok(Self {
                table: reference.clone(),
                page,
                identity,
                records: records.collect::<Result<_>>()?,
                captions,
            })
        };
        alike.map(patch).collect()
    }

    pub fn with(&self, records: Vec<RecordPatch>) -> Self {
        Self {
            table: self.table.clone(),
            page: self.page,
            identity: self.identity.clone(),
            records,
            captions: self.captions.clone(),
        }
    }
}

impl RecordPatch {
    fn of(table: &Table, target: &RecordRef, cells: &[CellChange], premises: &[&Field]) -> Result<Self> {
        let cell = |cell: &CellChange| CellPatch {
            field: cell.field.clone(),
            before: plain(&cell.before),
            after: plain(&cell.after),
            displayed: cell.displayed.clone(),
            is_implied: cell.is_implied,
        };
        Ok(Self {
            signature: target.signature(table),
            label: target.label.clone(),
            cells: cells.iter().map(cell).collect(),
            premises: values_in(table, &target.record, premises)?,
            key: Some(target.key(table)),
        })
    }

    pub fn key(&self) -> Key {
        self.key.clone().unwrap_or_else(|| Key::One(self.label.clone()))
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.cells.iter().map(|cell| Item { table: None, key: self.key(), field: Some(cell.field.clone()) })
    }

    /// Its cells as changes to a live record.
    pub fn in_table(&self, table: &Table, target: &RecordRef) -> Result<Vec<CellChange>> {
        let change = |cell: &CellPatch| {
            let now = table.value(&target.record, table.field(&cell.field)?)?;
            let stored = |plain: &Option<Plain>| match plain {
                Some(Plain(value)) => {
                    let like_now =
                        table.writer()?.to_stored_like(value, &now).filter(|_| *value != Value::Null);
                    like_now.unwrap_or_else(|| table.grid.to_stored(value))
                }
                None => Ok(Stored::default()),
            };
            // The very object, where the cell holds what is expected, so that a rollback puts that back.
            let before = if now.value == value(&cell.before) { now.clone() } else { stored(&cell.before)? };
            let change = CellChange::new(target.clone(), cell.field.clone(), before, stored(&cell.after)?);
            Ok(CellChange { displayed: cell.displayed.clone(), is_implied: cell.is_implied, ..change })
        };
        self.cells.iter().map(change).collect()
    }
}

impl Patch {
    pub(super) fn records(&self) -> impl Iterator<Item = (&PagePatch, &RecordPatch)> {
        self.pages.iter().flat_map(|page| page.records.iter().map(move |record| (page, record)))
    }

    pub fn inverse(&self) -> Self {
        let mut inverse = self.clone();
        for record in inverse.pages.iter_mut().flat_map(|page| &mut page.records) {
            record.premises.clear();
            for cell in &mut record.cells {
                std::mem::swap(&mut cell.before, &mut cell.after);
                cell.displayed = cell.displayed.clone().reversed();
            }
        }
        inverse
    }

    fn counts(&self) -> Counts {
        let cells = self.records().map(|(_, record)| record.cells.len()).sum();
        Counts { updated: self.records().count(), cells, ..Counts::default() }
    }

    pub fn can_be_saved(&self) -> bool {
        let is_finite = |plain: &Option<Plain>| !matches!(plain, Some(Plain(Value::Number(number))) if !number.is_finite());
        let mut cells = self.records().flat_map(|(_, record)| &record.cells);
        self.counts().cells <= SAVED_EDIT_CELLS
            && cells.all(|cell| is_finite(&cell.before) && is_finite(&cell.after))
    }
}

/// A patch that has been made, as the history holds it.
pub struct KeyedChange {
    pub patch: Rc<Patch>,
    pub find: FindTables,
}

impl Change for KeyedChange {
    fn counts(&self) -> Counts {
        self.patch.counts()
    }

    fn differences(&self, offset: usize, count: usize) -> Vec<Difference> {
        let cells = self
            .patch
            .records()
            .flat_map(|(page, record)| record.cells.iter().map(move |cell| (page, record, cell)));
        let difference = |(page, record, cell): (&PagePatch, &RecordPatch, &CellPatch)| Difference {
            place: Place::Record {
                table: page.table.name.clone(),
                page: page.page,
                row: record.signature.row,
                key: record.label.clone(),
            },
            what: What::Changed {
                field: Some(cell.field.clone()),
                before: value(&cell.before).brief(),
                after: value(&cell.after).brief(),
                displayed: cell.displayed.clone(),
            },
        };
        cells.skip(offset).take(count).map(difference).collect()
    }

    fn revert<'a>(&'a self, run: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Box::pin(apply(self.patch.inverse(), self.find.clone(), Purpose::Revert, run))
    }

    fn captions(&self) -> Vec<Captions> {
        self.patch.pages.iter().map(|page| page.captions.clone().for_table(&page.table.name)).collect()
    }

    fn by_key(&self) -> Option<Rc<Patch>> {
        Some(self.patch.clone())
    }
}

//! What a table held before an edit, for finding out what the app changed in turn.

use vtable_tools::Result;

use super::{Field, GridRead, Record, Records, Stored, Subset, Values};

pub struct ChangedCell {
    /// Among the fields that were noted.
    pub field: usize,
    pub row: usize,
    pub record: Record,
    pub before: Stored,
    pub now: Stored,
}

pub trait Baseline {
    /// From now on the row is compared in `record`, which the app has put in the place of its own.
    fn replace(&mut self, row: usize, record: &Record) -> Result<()>;

    /// The rows in which `now`, a list of the same length, has another object, each with the one that was noted.
    fn replaced_in(&self, _now: &Records) -> Result<Vec<(usize, Record)>> {
        Ok(Vec::new())
    }

    /// The cells that may not be as they were, by row within each field. `fields` are the noted ones as the grid has
    /// them now, with None for one that is gone.
    fn changes(&self, grid: &dyn GridRead, fields: &[Option<&Field>]) -> Result<Vec<ChangedCell>>;
}

/// Reads every value before and after.
pub(super) struct PlainBaseline {
    records: Vec<Record>,
    values: Vec<Box<dyn Values>>,
}

impl PlainBaseline {
    pub fn new(
        grid: &(impl GridRead + ?Sized),
        records: &Records,
        added: &[Record],
        fields: &[&Field],
    ) -> Result<Self> {
        let records = [&Subset::All(records).to_vec(), added].concat();
        let values =
            fields.iter().map(|field| grid.values(Subset::These(&records), field)).collect::<Result<_>>()?;
        Ok(Self { records, values })
    }
}

impl Baseline for PlainBaseline {
    fn replace(&mut self, row: usize, record: &Record) -> Result<()> {
        self.records.get_mut(row).into_iter().for_each(|own| *own = record.clone());
        Ok(())
    }

    fn changes(&self, grid: &dyn GridRead, fields: &[Option<&Field>]) -> Result<Vec<ChangedCell>> {
        let mut changes = Vec::new();
        for (index, (field, before)) in fields.iter().zip(&self.values).enumerate() {
            let Some(field) = field else { continue };
            let now = grid.values(Subset::These(&self.records), field)?;
            for (row, record) in self.records.iter().enumerate() {
                let (before, now) = (before.get(row), now.get(row));
                if before.value != now.value {
                    changes.push(ChangedCell { field: index, row, record: record.clone(), before, now });
                }
            }
        }
        Ok(changes)
    }
}

//! Notes a whole table before an edit and compares it afterwards, without its values leaving JavaScript.

use bridge_engine::grid::{Baseline, ChangedCell, Extent, Field, GridRead, Hold, Record, Records, Subset};
use bridge_page::js::{Js, repeated};
use vtable_tools::Result;

use crate::loops::{self, Snapshot};
use crate::{JsRecords, JsValues, array_of, js_of, read_records, stored};

pub struct JsBaseline {
    /// In an array of its own.
    records: Records,
    /// Most fields are plain keys, and are noted in one pass. These are their indexes and keys.
    plain: Vec<(usize, String)>,
    snapshot: Snapshot,
    /// The index and the values of each other field.
    others: Vec<(usize, Js)>,
}

impl JsBaseline {
    /// `grid` must give its values as [`JsValues`].
    pub fn new(grid: &dyn GridRead, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Self> {
        let all = records.nodes().call("concat", (array_of(Subset::These(added))?,))?;
        let records = read_records(all, &[], Hold::InPlace, Extent::Whole)?;
        let (mut plain, mut others) = (Vec::new(), Vec::new());
        for (index, field) in fields.iter().enumerate() {
            match field.plain_key() {
                Some(key) => plain.push((index, key.to_owned())),
                None => {
                    others.push((index, JsValues::array_of(&*grid.values(Subset::All(&records), field)?)))
                }
            }
        }
        let snapshot = Snapshot::of(&records.nodes(), plain.iter().map(|(_, key)| key).collect())?;
        Ok(Self { records, plain, snapshot, others })
    }
}

impl Baseline for JsBaseline {
    fn replace(&mut self, row: usize, record: &Record) -> Result<()> {
        self.records.nodes().put(row, js_of(&record.0))
    }

    fn replaced_in(&self, now: &Records) -> Result<Vec<(usize, Record)>> {
        let rows = loops::differences(&self.records.nodes(), &now.nodes())?;
        Ok(rows.into_iter().map(|row| (row, self.records.get(row))).collect())
    }

    fn changes(&self, grid: &dyn GridRead, fields: &[Option<&Field>]) -> Result<Vec<ChangedCell>> {
        let field_now = |index: usize| fields.get(index).copied().flatten();
        let cell = |field, row, before, now| ChangedCell {
            field,
            row,
            record: self.records.get(row),
            before: stored(before),
            now: stored(now),
        };
        let mut changes = Vec::new();
        for (row, place, before) in self.snapshot.changes()? {
            let Some((index, key)) = self.plain.get(place).filter(|(index, _)| field_now(*index).is_some())
            else {
                continue;
            };
            let now = loops::read_one(&self.records.node(row), Js::of(repeated(key)))?;
            changes.push(cell(*index, row, before, now));
        }
        for (index, before) in &self.others {
            let Some(field) = field_now(*index) else { continue };
            let now = JsValues::array_of(&*grid.values(Subset::All(&self.records), field)?);
            let rows = loops::differences(before, &now)?;
            changes.extend(rows.into_iter().map(|row| cell(*index, row, before.item(row), now.item(row))));
        }
        Ok(changes)
    }
}

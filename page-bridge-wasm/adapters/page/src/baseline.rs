//! Notices a write that landed in another record, also where the app replaces each record that it changes.

use std::cell::RefCell;

use bridge_engine::grid::{Baseline, ChangedCell, Field, GridRead, Hold, Record, Records};
use bridge_page::js::Js;
use bridge_records::{JsBaseline, JsRecords, js_of, loops, record};
use vtable_tools::Result;

pub struct FollowingBaseline {
    inner: RefCell<JsBaseline>,
    /// The object that stands for each row.
    records: Js,
    /// The first key whose values told the records apart, and those values.
    key: Option<(Js, Js)>,
}

/// The values under `key`, if no two records share one.
fn unique_values(records: &Js, key: &Js) -> Option<Js> {
    let values = loops::read(records, key).ok()?;
    let firsts = loops::positions(&values, &values).ok()?;
    firsts.iter().enumerate().all(|(row, first)| *first == Some(row)).then_some(values)
}

impl FollowingBaseline {
    pub fn new(grid: &dyn GridRead, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Self> {
        let (inner, records) =
            (JsBaseline::new(grid, records, added, fields)?, records.nodes().call("slice", ())?);
        let mut keys = ["id"].into_iter().chain(fields.iter().filter_map(|field| field.key())).map(Js::of);
        let key = keys.find_map(|key| Some((key.clone(), unique_values(&records, &key)?)));
        Ok(Self { inner: RefCell::new(inner), records, key })
    }

    fn follow_copies(&self, grid: &dyn GridRead) -> Result<()> {
        let now = grid.records(Hold::InPlace)?.nodes();
        let Some((before, after)) =
            self.key.as_ref().and_then(|(key, before)| Some((before, unique_values(&now, key)?)))
        else {
            return Ok(());
        };
        let places =
            loops::positions(&now, &self.records)?.into_iter().zip(loops::positions(&after, before)?);
        for (row, places) in places.enumerate() {
            if let (None, Some(copy)) = places {
                self.inner.borrow_mut().replace(row, &record(now.item(copy)))?;
            }
        }
        Ok(())
    }
}

impl Baseline for FollowingBaseline {
    fn replace(&mut self, row: usize, record: &Record) -> Result<()> {
        self.records.put(row, js_of(&record.0))?;
        self.inner.get_mut().replace(row, record)
    }

    fn changes(&self, grid: &dyn GridRead, fields: &[Option<&Field>]) -> Result<Vec<ChangedCell>> {
        self.follow_copies(grid)?;
        self.inner.borrow().changes(grid, fields)
    }
}

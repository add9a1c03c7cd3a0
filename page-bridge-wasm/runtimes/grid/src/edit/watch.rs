//! Finds what the app's listeners changed in turn. They may write to any record without an event, so the table
//! is compared with itself.

use std::collections::HashMap;

use bridge_engine::history::{Report, SAMPLE};
use bridge_page::js::Js;
use vtable_tools::Result;

use super::change::{CellChange, Placed, TableChange};
use super::pin::{self, Pin};
use crate::adapter::{Snapshot, differences, positions, value_of};
use crate::table::{Field, Table};

pub struct Watch<'a> {
    table: &'a Table,
    /// The table's records, then those that the edit adds.
    records: Js,
    /// Most fields are plain keys, and are noted in one pass.
    plain: (Vec<&'a Field>, Snapshot),
    others: Vec<(&'a Field, Js)>,
}

impl<'a> Watch<'a> {
    pub fn start(table: &'a Table, change: &TableChange) -> Result<Self> {
        let records = table
            .records
            .nodes
            .call("concat", (change.added.iter().map(|placed| &placed.pin.record).collect::<Js>(),))?;
        let stored = table.fields.iter().filter(|field| !field.is_computed());
        let (plain, others): (Vec<_>, Vec<_>) = stored.partition(|field| field.plain_key().is_some());
        let keys: Vec<_> = plain.iter().filter_map(|field| field.plain_key()).collect();
        let others = others.into_iter().map(|field| Ok((field, table.values(field, &records)?)));
        let others = others.collect::<Result<_>>()?;
        Ok(Self { table, plain: (plain, Snapshot::of(&records, &keys)?), others, records })
    }

    /// Each cell that is not as it was, by field and then by row, with its old and its new value.
    fn differences(&self, after: &Table) -> Result<Vec<(&'a Field, usize, Js, Js)>> {
        let mut found = Vec::new();
        for (row, key, before) in self.plain.1.changes()? {
            let Some(&field) = self.plain.0.get(key) else { continue };
            found.push((field, row, before, field.accessor.get(&self.records.item(row))?));
        }
        for (field, before) in &self.others {
            let Ok(kept) = after.field(&field.name) else { continue };
            let now = after.values(kept, &self.records)?;
            found.extend(
                differences(before, &now)?
                    .into_iter()
                    .map(|row| (*field, row, before.item(row), now.item(row))),
            );
        }
        found.retain(|(field, ..)| after.field(&field.name).is_ok());
        found.sort_by_cached_key(|(field, ..)| {
            self.table.fields.iter().position(|own| own.name == field.name)
        });
        Ok(found)
    }

    /// `done` holds the same cells as `asked`, with the objects that stand for their records now. Returns the
    /// other cells that changed.
    pub fn finish(
        self,
        after: &Table,
        asked: &TableChange,
        done: &TableChange,
        report: &mut Report,
    ) -> Result<Vec<CellChange>> {
        let rows = pin::find(self.table, asked.cells.iter().map(|cell| &cell.pin))?;
        let mut intended = HashMap::new();
        for ((cell, written), row) in asked.cells.iter().zip(&done.cells).zip(rows) {
            let Some(row) = row else { continue };
            self.records.put(row, &written.pin.record)?;
            intended.insert((row, cell.field.as_str()), &cell.after);
        }
        let mut changed = Vec::new();
        for (field, row, before, now) in self.differences(after)? {
            let before =
                intended.get(&(row, field.name.as_str())).map_or(before, |&intended| intended.clone());
            if before != now && value_of(&before) != value_of(&now) {
                changed.push((self.records.item(row), &field.name, before, now));
            }
        }
        let rows = positions(&after.records.nodes, &changed.iter().map(|(record, ..)| record).collect())?;
        let others = changed.into_iter().zip(rows).filter_map(|((_, field, before, now), row)| {
            Some(CellChange {
                pin: Pin::new(after, row?),
                field: field.clone(),
                before,
                after: now,
                is_implied: true,
            })
        });
        let others = TableChange { cells: others.collect(), ..TableChange::none_in(&after.name) };
        report.side_effect_cells += others.cells.len();
        report.side_effects.extend(others.differences(0).take(SAMPLE));
        let size = |placed: &[Placed]| placed.iter().map(|placed| placed.size).sum::<usize>();
        let (expected, now) = (
            (self.table.records.count() + size(&done.added)).saturating_sub(size(&done.removed)),
            after.records.count(),
        );
        if now != expected && !after.grid.is_lazy() {
            report.notes.push(format!(
                "The app changed the number of records in {} from {expected} to {now} in turn.",
                after.name
            ));
        }
        Ok(others.cells)
    }
}

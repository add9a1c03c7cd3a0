//! Finds what the app's listeners changed in turn. They may write to any record without an event, so the table
//! is compared with itself.

use std::collections::HashMap;

use vtable_tools::Result;

use super::change::{CellChange, Placed, TableChange};
use super::pin::{self, Pin};
use crate::history::{Report, SAMPLE};
use crate::js::Js;
use crate::vtable::adapter::{differences, positions, value_of};
use crate::vtable::table::{Field, Table};

pub struct Watch<'a> {
    table: &'a Table,
    /// The table's records, then those that the edit adds.
    records: Js,
    values: Vec<(&'a Field, Js)>,
}

impl<'a> Watch<'a> {
    pub fn start(table: &'a Table, change: &TableChange) -> Result<Self> {
        let records = table
            .records
            .nodes
            .call("concat", (change.added.iter().map(|placed| &placed.pin.record).collect::<Js>(),))?;
        let fields: Vec<_> = table.fields.iter().filter(|field| !field.is_computed()).collect();
        let values = table.values_of_all(&fields, &records)?;
        Ok(Self { table, values: fields.into_iter().zip(values).collect(), records })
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
        let kept = self.values.iter().filter_map(|own| Some((after.field(&own.0.name).ok()?, own)));
        let (fields, watched): (Vec<_>, Vec<_>) = kept.unzip();
        for ((field, before), now) in watched.into_iter().zip(after.values_of_all(&fields, &self.records)?) {
            for row in differences(before, &now)? {
                let before = intended
                    .get(&(row, field.name.as_str()))
                    .map_or_else(|| before.at(row), |&intended| intended.clone());
                let now = now.at(row);
                if value_of(&before) != value_of(&now) {
                    changed.push((self.records.at(row), &field.name, before, now));
                }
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

//! Finds what the app's listeners changed in turn. They may write to any record without an event, so the table
//! is compared with itself.

use std::collections::HashMap;

use vtable_tools::Result;

use super::change::TableChange;
use crate::history::{Difference, Report, SAMPLE, What};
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
        let fields = table.fields.iter().filter(|field| !field.is_computed());
        Ok(Self {
            table,
            values: fields.map(|field| Ok((field, table.values(field, &records)?))).collect::<Result<_>>()?,
            records,
        })
    }

    /// `done` holds the same cells as `asked`, with the objects that stand for their records now.
    pub fn finish(
        self,
        after: &Table,
        asked: &TableChange,
        done: &TableChange,
        report: &mut Report,
    ) -> Result<()> {
        let rows = super::pin::find(self.table, asked.cells.iter().map(|cell| &cell.pin))?;
        let mut intended = HashMap::new();
        for ((cell, written), row) in asked.cells.iter().zip(&done.cells).zip(rows) {
            let Some(row) = row else { continue };
            self.records.put(row, &written.pin.record)?;
            intended.insert((row, cell.field.as_str()), &cell.after);
        }
        let mut changed = Vec::new();
        for (field, before) in &self.values {
            let Ok(now) = after.field(&field.name).and_then(|field| after.values(field, &self.records))
            else {
                continue;
            };
            for row in differences(before, &now)? {
                let before = intended
                    .get(&(row, field.name.as_str()))
                    .map_or_else(|| before.at(row), |&intended| intended.clone());
                let (before, now) = (value_of(&before), value_of(&now.at(row)));
                if before != now {
                    changed.push((
                        self.records.at(row),
                        What::Cell { field: field.name.clone(), before: before.brief(), after: now.brief() },
                    ));
                }
            }
        }
        let rows = positions(&after.records.nodes, &changed.iter().map(|(record, _)| record).collect())?;
        for ((record, what), row) in
            changed.into_iter().zip(rows).filter_map(|(change, row)| Some((change, row?)))
        {
            report.side_effect_cells += 1;
            if report.side_effects.len() < SAMPLE {
                report.side_effects.push(Difference {
                    table: after.name.clone(),
                    row,
                    key: after.label(&record),
                    what,
                });
            }
        }
        let size = |placed: &[super::change::Placed]| placed.iter().map(|placed| placed.size).sum::<usize>();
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
        Ok(())
    }
}

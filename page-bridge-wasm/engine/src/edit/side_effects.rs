//! Finds what the app's listeners changed in turn. They may write to any record without an event, so the table
//! is compared with itself.

use std::collections::HashMap;
use std::rc::Rc;

use vtable_tools::Result;

use super::change::{CellChange, TableChange, records_of, size_of};
use super::displayed::{self, Side};
use super::identity::{self, RecordRef};
use crate::grid::{Baseline, Extent, Field};
use crate::history::{Report, SAMPLE};
use crate::table::{Identity, Table};

pub struct SideEffects {
    table: Rc<Table>,
    baseline: Box<dyn Baseline>,
}

fn watched_fields(table: &Table) -> Vec<&Field> {
    table.fields.iter().filter(|field| !field.is_computed()).collect()
}

impl SideEffects {
    /// Comes before `change` is applied.
    pub fn watch(table: Rc<Table>, change: &TableChange) -> Result<Self> {
        let added = records_of(change.added.iter().map(|new| &new.target));
        let baseline = table.writer()?.baseline(&table.records, &added, &watched_fields(&table))?;
        Ok(Self { table, baseline })
    }

    /// An app with immutable state changes a record by putting a copy in its place. A list that is all new has been
    /// fetched again, and what differs in it may be anyone's work. `rows` are where the `expected` cells were.
    fn follow_copies(&mut self, after: &Table, expected: &TableChange, rows: &[Option<usize>]) -> Result<()> {
        if after.records.rows() != self.table.records.rows() {
            return Ok(());
        }
        let (places, originals): (Vec<_>, Vec<_>) =
            self.baseline.replaced_in(&after.records)?.into_iter().unzip();
        if places.is_empty() || places.len() == after.records.rows() {
            return Ok(());
        }
        let has_moved = |(cell, row): (&CellChange, &Option<usize>)| {
            row.is_none_or(|row| after.records.get(row) != cell.target.record)
        };
        if expected.cells.iter().zip(rows).any(has_moved)
            || after.records.list.first_rows(&originals)?.iter().any(Option::is_some)
        {
            return Ok(());
        }
        for (row, original) in places.into_iter().zip(originals) {
            let copy = after.records.get(row);
            if after.label(&copy) == after.label(&original) {
                self.baseline.replace(row, &copy)?;
            }
        }
        Ok(())
    }

    /// `expected` holds the same cells as `asked`, each with the object that stands for its record now and the value
    /// that is no news. Returns the other cells that changed.
    pub fn finish(
        mut self,
        after: &Table,
        asked: &TableChange,
        expected: &TableChange,
        report: &mut Report,
    ) -> Result<Vec<CellChange>> {
        let mut intended = HashMap::new();
        let rows = identity::find(&self.table, asked.cell_targets())?;
        if !asked.moves_records() && after.extent() == Extent::Whole {
            self.follow_copies(after, expected, &rows)?;
        }
        for ((cell, written), row) in asked.cells.iter().zip(&expected.cells).zip(rows) {
            let Some(row) = row else { continue };
            self.baseline.replace(row, &written.target.record)?;
            intended.insert((row, cell.field.as_str()), &written.after);
        }
        let watched = watched_fields(&self.table);
        let fields_now: Vec<_> = watched.iter().map(|field| after.field(&field.name).ok()).collect();
        let mut differences = self.baseline.changes(&*after.grid, &fields_now)?;
        differences.sort_by_key(|cell| cell.field);
        let (mut records, mut changed) = (Vec::new(), Vec::new());
        for cell in differences {
            let Some(field) = watched.get(cell.field).map(|field| field.name.as_str()) else { continue };
            let before = intended.get(&(cell.row, field)).map_or(cell.before, |&intended| intended.clone());
            if before.value != cell.now.value {
                records.push(cell.record);
                changed.push((field, before, cell.now));
            }
        }
        let rows = after.records.list.first_rows(&records)?;
        let changing: Vec<_> = changed
            .iter()
            .map(|(field, ..)| *field)
            .chain(intended.keys().map(|(_, field)| *field))
            .collect();
        let identity =
            Rc::new(if changed.is_empty() { Identity::default() } else { Identity::of(after, &changing)? });
        let others = changed.into_iter().zip(rows).filter_map(|((field, before, now), row)| {
            Some(CellChange {
                is_implied: true,
                ..CellChange::new(RecordRef::new(after, row?, &identity), field.into(), before, now)
            })
        });
        let mut others = TableChange { cells: others.collect(), ..TableChange::none_in(&after.name) };
        if let Some(sample) = others.cells.chunks_mut(SAMPLE).next() {
            displayed::note(after, sample, Side::After);
            displayed::note_simulated(after, sample, Side::Before);
        }
        report.side_effect_cells += others.cells.len();
        report.side_effects.extend(others.differences(0).take(SAMPLE));

        let expected = (self.table.records.count() + size_of(&expected.added))
            .saturating_sub(size_of(&expected.removed));
        let (name, now) = (&after.name, after.records.count());
        if now != expected && after.extent() == Extent::Whole {
            report.notes.push(format!(
                "The app changed the number of records in {name} from {expected} to {now} in turn."
            ));
        }
        Ok(others.cells)
    }
}

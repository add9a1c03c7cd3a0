//! Adds and removes records, and notes what an undo needs to put them back.

use vtable_tools::{Code, Result};

use super::change::{LastState, RecordChange, TableChange, records_of};
use super::identity::{self, RecordRef, locate, subtree_contents};
use crate::grid::{Inserted, Insertion, OnError, Removal, Subset};
use crate::history::Report;
use crate::table::Table;

fn last_state(table: &Table, row: usize) -> Result<LastState> {
    Ok(LastState {
        contents: subtree_contents(table, row)?,
        source: table.records.source.clone(),
        neighbour: None,
    })
}

pub fn remove(
    table: &Table,
    removed: &[RecordChange],
    done: &mut Vec<RecordChange>,
    on_error: OnError,
) -> Result<()> {
    let (records, indexes) = (&table.records, table.records.sibling_indexes());
    let as_it_is = |(row, gone): (usize, &RecordChange)| {
        Ok(RecordChange {
            target: RecordRef::new(table, row),
            parent: records.parent(row).map(|parent| RecordRef::new(table, parent)),
            index: indexes.get(row).copied().unwrap_or(usize::MAX),
            last_state: Some(last_state(table, row)?),
            ..*gone
        })
    };
    let rows = locate(table, removed.iter().map(|gone| &gone.target))?;
    let mut leaving = rows.into_iter().zip(removed).map(as_it_is).collect::<Result<Vec<_>>>()?;
    leaving.sort_by_key(|gone| gone.target.row);
    let removal =
        |gone: &RecordChange| Removal { row: gone.target.row, made_child_list: gone.made_child_list };
    let removals: Vec<_> = leaving.iter().map(removal).collect();
    table
        .writer()?
        .structure()?
        .remove(records, &removals, on_error, &mut |index| done.extend(leaving.get(index).cloned()))
}

pub fn add(
    table: &Table,
    added: &[RecordChange],
    done: &mut Vec<RecordChange>,
    on_error: OnError,
) -> Result<()> {
    let mut parents = locate(table, added.iter().filter_map(|new| new.parent.as_ref()))?.into_iter();
    let insertion = |new: &RecordChange| Insertion {
        record: new.target.record.clone(),
        parent: new.parent.as_ref().and_then(|_| parents.next()),
        index: new.index,
    };
    let insertions: Vec<_> = added.iter().map(insertion).collect();
    let mut note = |index: usize, inserted: Inserted| {
        let Some(mut new) = added.get(index).cloned() else { return };
        new.target.record = inserted.record;
        new.made_child_list |= inserted.made_child_list;
        done.push(new);
    };
    table.writer()?.structure()?.insert(&table.records, &insertions, on_error, &mut note)
}

pub fn verify(table: &Table, done: &mut TableChange, report: &mut Report) -> Result<()> {
    let kept = table.records.list.first_rows(&records_of(done.removed.iter().map(|gone| &gone.target)))?;
    if let Some((gone, _)) = done.removed.iter().zip(kept).find(|(_, row)| row.is_some()) {
        return Err(Code::PageError.error(format!("The app put {} back.", gone.target.describe(table))));
    }
    let rows = identity::find(table, done.added.iter().map(|new| &new.target))?;
    for (new, row) in done.added.iter_mut().zip(rows) {
        if row.is_none() {
            let record = table.describe(&new.target.record, None);
            return Err(Code::PageError.error(format!("The app did not keep {record}.")));
        }
        new.target.follow(table, row);
    }
    let shown = table.grid.shown(Subset::These(&records_of(done.added.iter().map(|new| &new.target))))?;
    if let hidden @ 1.. = shown.iter().filter(|shown| !**shown).count() {
        report
            .notes
            .push(format!("The grid's filter hides {hidden} of the records added to {}.", table.name));
    }
    Ok(())
}

/// Notes how things stand once the app's listeners are done, which is what an undo will expect to find.
pub fn note_last_states(table: &Table, done: &mut TableChange) -> Result<()> {
    for new in &mut done.added {
        let last = last_state(table, new.target.row)?;
        (new.size, new.last_state) = (last.contents.len(), Some(last));
    }
    let neighbour =
        table.records.present.iter().position(|present| *present).map(|row| RecordRef::new(table, row));
    for last in done.removed.iter_mut().filter_map(|gone| gone.last_state.as_mut()) {
        (last.source, last.neighbour) = (table.records.source.clone(), neighbour.clone());
    }
    Ok(())
}

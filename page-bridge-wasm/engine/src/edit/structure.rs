//! Adds and removes records, and notes what an undo needs to put them back.

use std::collections::HashSet;
use std::rc::Rc;

use vtable_tools::{Code, Result};

use super::change::{LastState, RecordChange, TableChange, records_of};
use super::check::first_difference;
use super::identity::{self, RecordRef, locate, subtree_contents};
use crate::grid::{GridStructure, Inserted, Insertion, OnError, Removal, Restructuring};
use crate::table::{Identity, Table};

/// The page's own way of adding and removing records, or else the grid's.
pub fn of(table: &Table) -> Result<&dyn GridStructure> {
    table.backend().and_then(|backend| backend.structure()).map_or_else(|| table.writer()?.structure(), Ok)
}

/// Returns a note if the app won't hear of the records that come or go. Where a server keeps them, that is refused.
pub fn check_heard(table: &Table, change: &TableChange) -> Result<Option<String>> {
    let kinds = [
        (&change.added, Restructuring::Insert, "insert", "added"),
        (&change.removed, Restructuring::Remove, "remove", "removed"),
    ];
    let mut unheard = Vec::new();
    for (_, kind, function, verb) in kinds.into_iter().filter(|(records, ..)| !records.is_empty()) {
        if of(table)?.is_heard(&table.records, kind)? {
            continue;
        }
        if table.has_server() {
            return Err(Code::Unsupported.error(format!(
                "The app does not listen for records being {verb}, so the server behind {} would never hear of it. Nothing was changed. \
                 Use the app's own controls; a page can also give attachBridge `sources` with `{function}`.",
                table.name
            )));
        }
        unheard.push(verb);
    }
    Ok((!unheard.is_empty()).then(|| {
        format!(
            "The app does not listen for records being {}, so only the array behind {} changes.",
            unheard.join(" or "),
            table.name
        )
    }))
}

/// The row of each record that was removed and is there again. Its twin, in a table with no key, is another record.
pub fn find_again<'a>(
    table: &Table,
    gone: impl Iterator<Item = &'a RecordRef> + Clone,
) -> Result<Vec<Option<usize>>> {
    let by_object = table.records.list.first_rows(&records_of(gone.clone()))?;
    let is_comparable = |old: &RecordRef| {
        old.identity.apps_key().is_some()
            || (old.identity.key().is_some() && old.rows == table.records.rows())
    };
    let mut copies = identity::find(table, gone.clone().filter(|old| is_comparable(old)))?.into_iter();
    Ok(gone
        .zip(by_object)
        .map(|(old, row)| is_comparable(old).then(|| copies.next().flatten()).flatten().or(row))
        .collect())
}

/// The row of each record that was added. The app may have given it an id, and further fields, in a copy.
pub fn find_added(table: &Table, added: &[RecordChange]) -> Result<Vec<Option<usize>>> {
    let mut rows = identity::find(table, added.iter().map(|new| &new.target))?;
    for (row, new) in rows.iter_mut().zip(added).filter(|(row, _)| row.is_none()) {
        let given = identity::contents(table, &new.target.record)?;
        let has_given = |row: &usize| first_difference(table, &table.records.get(*row), &given).is_none();
        let mut alike = (0..table.records.rows()).filter(has_given);
        *row = alike.next().filter(|_| alike.next().is_none());
        table.keep_alive();
    }
    Ok(rows)
}

fn last_state(table: &Table, row: usize) -> Result<LastState> {
    Ok(LastState { contents: subtree_contents(table, row)?, source: table.grid.source_id(&table.records) })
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
            target: RecordRef::new(table, row, &gone.target.identity),
            parent: records.parent(row).map(|parent| RecordRef::new(table, parent, &gone.target.identity)),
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
    of(table)?.remove(records, &removals, on_error, &mut |index| done.extend(leaving.get(index).cloned()))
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
    of(table)?.insert(&table.records, &insertions, on_error, &mut note)
}

/// Notes how things stand once the app is done, which is what an undo will expect to find.
pub fn note_last_states(table: &Table, done: &mut TableChange) -> Result<()> {
    if !done.moves_records() {
        return Ok(());
    }
    for new in &mut done.added {
        let is_there =
            table.records.has(new.target.row) && table.records.get(new.target.row) == new.target.record;
        let last = match is_there {
            true => last_state(table, new.target.row)?,
            false => LastState {
                contents: vec![identity::contents(table, &new.target.record)?],
                source: table.grid.source_id(&table.records),
            },
        };
        (new.size, new.last_state) = (last.contents.len(), Some(last));
    }
    let source = table.grid.source_id(&table.records);
    done.removed
        .iter_mut()
        .filter_map(|gone| gone.last_state.as_mut())
        .for_each(|last| last.source = source.clone());
    // The records that vouch for the table may be among those that came or went.
    let Some(before) = done.targets_mut().next().map(|target| target.identity.clone()) else { return Ok(()) };
    let added: HashSet<_> = done.added.iter().map(|new| new.target.row).collect();
    let identity = Rc::new(Identity::clone(&before).witnessed_in(table, &|row| added.contains(&row)));
    done.targets_mut().for_each(|target| target.identity = identity.clone());
    Ok(())
}

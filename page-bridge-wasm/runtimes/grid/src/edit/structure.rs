//! Adds records to the app's own arrays and removes them.

use std::collections::BTreeMap;

use bridge_engine::history::Report;
use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::apply::OnError;
use super::change::{Placed, TableChange, Trace};
use super::check::locate;
use super::pin::{self, Pin, contents};
use crate::adapter::Records;
use crate::table::Table;

/// The array that holds the children of `parent`, or the roots.
fn siblings(records: &Records, parent: Option<usize>) -> Js {
    parent.map_or_else(|| records.roots.clone(), |parent| records.get(parent).get("children"))
}

/// Gives an array new contents in place, in one pass however many records come or go.
fn rewrite(array: &Js, items: &[Js]) -> Result<()> {
    let unchanged = array.items().zip(items).take_while(|(old, new)| old == *new).count();
    items.iter().enumerate().skip(unchanged).try_for_each(|(index, item)| array.put(index, item))?;
    array.set("length", items.len())
}

fn path_of(records: &Records, indexes: &[usize], row: usize) -> Vec<usize> {
    let mut path: Vec<_> =
        [row].into_iter().chain(records.ancestors(row)).filter_map(|row| indexes.get(row).copied()).collect();
    path.reverse();
    path
}

pub fn remove(table: &Table, removed: &[Placed], done: &mut Vec<Placed>, on_error: OnError) -> Result<()> {
    let (records, indexes) = (&table.records, table.records.sibling_indexes());
    let mut rows: Vec<_> =
        locate(table, removed.iter().map(|placed| &placed.pin))?.into_iter().zip(removed).collect();
    rows.sort_by_key(|(row, _)| *row);
    let mut by_parent = BTreeMap::<_, Vec<Placed>>::new();
    for &(row, placed) in &rows {
        let family = [row].into_iter().chain(records.descendants(row));
        let contents = family.map(|row| contents(table, &records.get(row))).collect::<Result<_>>()?;
        by_parent.entry(records.parent(row)).or_default().push(Placed {
            pin: Pin::new(table, row),
            parent: records.parent(row).map(|parent| Pin::new(table, parent)),
            index: indexes.get(row).copied().unwrap_or(usize::MAX),
            trace: Some(Trace { contents, roots: records.roots.clone(), neighbour: None }),
            ..placed.clone()
        });
    }
    table.grid.refilter(&table.grid.filter_rules(), || {
        by_parent.into_iter().try_for_each(|(parent, leaving)| {
            let array = siblings(records, parent);
            let stays = |index: &usize| leaving.binary_search_by_key(index, |placed| placed.index).is_err();
            let kept: Vec<_> =
                array.items().enumerate().filter(|(index, _)| stays(index)).map(|(_, item)| item).collect();
            rewrite(&array, &kept)?;
            let made_for_them =
                parent.filter(|_| kept.is_empty() && leaving.iter().any(|placed| placed.is_first_child_ever));
            done.extend(leaving);
            made_for_them.map_or(Ok(()), |parent| table.grid.drop_children(&records.get(parent)))
        })
    })?;
    let gone = rows.iter().map(|(row, _)| records.get(*row)).collect();
    on_error.handle(
        table
            .grid
            .announce_removed(&gone, rows.iter().map(|(row, _)| path_of(records, &indexes, *row)).collect()),
    )
}

pub fn add(table: &Table, added: &[Placed], done: &mut Vec<Placed>, on_error: OnError) -> Result<()> {
    let records = &table.records;
    let mut parents = locate(table, added.iter().filter_map(|placed| placed.parent.as_ref()))?.into_iter();
    let mut by_parent = BTreeMap::<_, Vec<Placed>>::new();
    for placed in added {
        by_parent
            .entry(placed.parent.as_ref().and_then(|_| parents.next()))
            .or_default()
            .push(placed.clone());
    }
    table.grid.refilter(&table.grid.filter_rules(), || {
        by_parent.into_iter().try_for_each(|(parent, mut coming)| {
            if let Some(parent) = parent.filter(|_| !siblings(records, parent).is_array()) {
                records.get(parent).set("children", table.grid.adopt(Js::from_iter::<[Js; 0]>([])))?;
                coming.iter_mut().for_each(|placed| placed.is_first_child_ever = true);
            }
            let array = siblings(records, parent);
            let (mut items, mut old) = (Vec::new(), array.items());
            coming.sort_by_key(|placed| placed.index);
            let mut places = Vec::new();
            for placed in &coming {
                items.extend(old.by_ref().take(placed.index.saturating_sub(items.len())));
                places.push(items.len());
                items.push(placed.pin.record.clone());
            }
            items.extend(old);
            rewrite(&array, &items)?;
            // A reactive array, such as Vue's, hands back a proxy of what it was given.
            for (placed, place) in coming.iter_mut().zip(places) {
                placed.pin.record = array.at(place);
            }
            done.extend(coming);
            Ok(())
        })
    })?;
    announce_added(&table.reopen()?, done, on_error)
}

/// One event for each run of adjacent records, in an order that an app can replay on a copy of its own.
fn announce_added(table: &Table, added: &[Placed], on_error: OnError) -> Result<()> {
    let (records, indexes) = (&table.records, table.records.sibling_indexes());
    let mut rows = locate(table, added.iter().map(|placed| &placed.pin))?;
    rows.sort_unstable();
    let is_next = |one: &usize, next: &usize| {
        records.parent(*one) == records.parent(*next)
            && indexes.get(*one).map(|index| index + 1).as_ref() == indexes.get(*next)
    };
    rows.chunk_by(is_next).try_for_each(|run| {
        let path = run.first().map(|&row| path_of(records, &indexes, row)).unwrap_or_default();
        on_error.handle(table.grid.announce_added(&run.iter().map(|&row| records.get(row)).collect(), path))
    })
}

pub fn verify(table: &Table, done: &mut TableChange, report: &mut Report) -> Result<()> {
    let removed: Js = done.removed.iter().map(|placed| &placed.pin.record).collect();
    let kept = crate::adapter::positions(&table.records.nodes, &removed)?;
    if let Some((placed, _)) = done.removed.iter().zip(kept).find(|(_, row)| row.is_some()) {
        return Err(Code::PageError.error(format!("The app put {} back.", placed.pin.describe(table))));
    }
    let rows = pin::find(table, done.added.iter().map(|placed| &placed.pin))?;
    for (placed, row) in done.added.iter_mut().zip(rows) {
        if row.is_none() {
            return Err(Code::PageError
                .error(format!("The app did not keep {}.", table.describe(&placed.pin.record, None))));
        }
        placed.pin.follow(table, row);
    }
    let shown = table.grid.shown(&done.added.iter().map(|placed| &placed.pin.record).collect())?;
    match shown.iter().filter(|shown| !**shown).count() {
        0 => {}
        hidden => report
            .notes
            .push(format!("The grid's filter hides {hidden} of the records added to {}.", table.name)),
    }
    Ok(())
}

/// Notes how things stand once the app's listeners are done, which is what an undo will expect to find.
pub fn trace(table: &Table, done: &mut TableChange) -> Result<()> {
    let records = &table.records;
    for placed in &mut done.added {
        let family = [placed.pin.row].into_iter().chain(records.descendants(placed.pin.row));
        let contents: Vec<_> = family.map(|row| contents(table, &records.get(row))).collect::<Result<_>>()?;
        placed.size = contents.len();
        placed.trace = Some(Trace { contents, roots: records.roots.clone(), neighbour: None });
    }
    let neighbour = records.present.iter().position(|present| *present).map(|row| Pin::new(table, row));
    for trace in done.removed.iter_mut().filter_map(|placed| placed.trace.as_mut()) {
        (trace.roots, trace.neighbour) = (records.roots.clone(), neighbour.clone());
    }
    Ok(())
}

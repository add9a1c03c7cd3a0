//! Adds records to the app's own arrays and removes them.
//!
//! VTable's `addRecords` and `deleteRecords` are not used. Under a filter they change only a copy; under a sort
//! they take other indexes and can't put a record back in its place; under `groupBy` they throw or do nothing.
//! So the app's own array is changed, the view is derived from it again, and the app is sent VTable's events.

use std::collections::BTreeMap;

use bridge_engine::grid::{
    Field, GridRead, GridStructure, Inserted, Insertion, OnError, Record, Records, Removal, Restructuring,
    Stored,
};
use bridge_page::js::Js;
use bridge_records::{Access, JsRecords, is_read_only, js_of, original, record};
use js_sys::Array;
use vtable_tools::{Code, Result};

use crate::VTable;
use crate::toggles::is_on_or_off;

const CHILDREN: &str = "children";

/// The array that holds the children of `parent`, or the roots.
fn siblings(records: &Records, parent: Option<usize>) -> Js {
    parent.map_or_else(|| records.roots(), |parent| records.node(parent).get(CHILDREN))
}

/// Gives an array new contents in place, in one pass however many records come or go.
fn rewrite(array: &Js, items: &[Js]) -> Result<()> {
    let unchanged = array.items().zip(items).take_while(|(old, new)| old == *new).count();
    items.iter().enumerate().skip(unchanged).try_for_each(|(index, item)| array.put(index, item))?;
    array.set("length", items.len())
}

/// Each item with its index.
fn by_parent<T>(
    items: &[T],
    parent: impl Fn(&T) -> Option<usize>,
) -> BTreeMap<Option<usize>, Vec<(usize, &T)>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, item) in items.iter().enumerate() {
        groups.entry(parent(item)).or_default().push((index, item));
    }
    groups
}

impl GridStructure for VTable {
    fn is_heard(&self, records: &Records, change: Restructuring) -> Result<bool> {
        if is_read_only(&records.roots(), "length") {
            return Err(Code::NotEditable.error("The app has frozen its array of records, so none can be added or removed. Nothing was changed."));
        }
        Ok(self.app_listens_to(if change == Restructuring::Insert { "add_record" } else { "delete_record" }))
    }

    fn new_record(&self, values: &[(&Field, Stored)]) -> Result<Record> {
        let object = if self.has_array_records() { Js::of(Array::new()) } else { Js::object([]) };
        for (field, value) in values {
            // A control starts from a boolean in its record.
            let is_state =
                field.toggle().is_some_and(|column| !column.is_mixed || is_on_or_off(&value.value));
            let value = if is_state { Js::of(original(value).is_truthy()) } else { original(value) };
            field.accessor.fill(&object, &value)?;
        }
        Ok(record(self.adopt(object)))
    }

    fn insert(
        &self,
        records: &Records,
        insertions: &[Insertion],
        on_error: OnError,
        done: &mut dyn FnMut(usize, Inserted),
    ) -> Result<()> {
        let Some(sheet) = self.sheet() else {
            return self.insert_at_once(records, insertions, on_error, done);
        };
        let coming: Vec<_> = insertions.iter().map(|new| new.record.0.clone()).collect();
        // A sheet shifts its formulas at each event, by one run of rows, in the records as they are then.
        let is_next = |one: &Insertion, next: &Insertion| one.index.saturating_add(1) == next.index;
        sheet.adding_rows(&coming, || {
            let mut first = 0;
            insertions.chunk_by(is_next).try_for_each(|run| {
                self.insert_at_once(records, run, on_error, &mut |index, new| done(first + index, new))?;
                first += run.len();
                Ok(())
            })
        })
    }

    fn remove(
        &self,
        records: &Records,
        removals: &[Removal],
        on_error: OnError,
        done: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let Some(sheet) = self.sheet() else { return self.remove_at_once(records, removals, on_error, done) };
        let rows: Vec<_> = removals.iter().map(|gone| gone.row).collect();
        let (mut first, mut indexes) = (removals.len(), Vec::new());
        let removed = sheet.removing_rows(&rows, || {
            removals.chunk_by(|one, next| one.row + 1 == next.row).rev().try_for_each(|run| {
                first -= run.len();
                self.remove_at_once(records, run, on_error, &mut |index| indexes.push(first + index))
            })
        });
        // An undo adds them again in this order.
        indexes.sort_unstable();
        indexes.into_iter().for_each(done);
        removed
    }
}

impl VTable {
    fn insert_at_once(
        &self,
        records: &Records,
        insertions: &[Insertion],
        on_error: OnError,
        done: &mut dyn FnMut(usize, Inserted),
    ) -> Result<()> {
        let mut added = Vec::new();
        self.refilter(&self.filter_rules(), || {
            by_parent(insertions, |new| new.parent).into_iter().try_for_each(|(parent, mut coming)| {
                let leaf = parent.filter(|_| !siblings(records, parent).is_array());
                if let Some(leaf) = leaf {
                    records.node(leaf).set(CHILDREN, self.adopt(Js::of(Array::new())))?;
                }
                let array = siblings(records, parent);
                let (mut items, mut old, mut places) = (Vec::new(), array.items(), Vec::new());
                coming.sort_by_key(|(_, new)| new.index);
                let spare = self.first_spare_row(&array)?.filter(|_| parent.is_none());
                for (index, new) in coming {
                    let place = spare.filter(|_| new.index == usize::MAX).unwrap_or(new.index);
                    items.extend(old.by_ref().take(place.saturating_sub(items.len())));
                    places.push((index, items.len()));
                    items.push(js_of(&new.record.0));
                }
                items.extend(old);
                rewrite(&array, &items)?;
                for (index, place) in places {
                    // A reactive array, such as Vue's, hands back a proxy of what it was given.
                    added.push(array.item(place));
                    done(
                        index,
                        Inserted { record: record(array.item(place)), made_child_list: leaf.is_some() },
                    );
                }
                Ok(())
            })
        })?;
        self.announce_added(&added.into_iter().collect(), on_error)
    }

    fn remove_at_once(
        &self,
        records: &Records,
        removals: &[Removal],
        on_error: OnError,
        done: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let indexes = records.sibling_indexes();
        let event = self.deletion_event(records, &Vec::from_iter(removals.iter().map(|gone| gone.row)))?;
        self.refilter(&self.filter_rules(), || {
            by_parent(removals, |gone| records.parent(gone.row)).into_iter().try_for_each(
                |(parent, leaving)| {
                    let array = siblings(records, parent);
                    let stays = |place: usize| {
                        leaving
                            .binary_search_by_key(&Some(&place), |(_, gone)| indexes.get(gone.row))
                            .is_err()
                    };
                    let kept: Vec<_> = array
                        .items()
                        .enumerate()
                        .filter(|(place, _)| stays(*place))
                        .map(|(_, item)| item)
                        .collect();
                    rewrite(&array, &kept)?;
                    leaving.iter().for_each(|(index, _)| done(*index));
                    // The array that the bridge made goes, and so does what VTable derived from it.
                    let is_leaf_again =
                        kept.is_empty() && leaving.iter().any(|(_, gone)| gone.made_child_list);
                    parent.filter(|_| is_leaf_again).map_or(Ok(()), |parent| {
                        [CHILDREN, "filteredChildren", "hierarchyState"]
                            .iter()
                            .try_for_each(|key| records.node(parent).delete(*key))
                    })
                },
            )
        })?;
        on_error.handle(self.table.call("fireListeners", ("delete_record", event)).map(drop))
    }

    /// Refuses where records can't be added or removed soundly.
    pub fn check_structure_may_change(&self) -> Result<()> {
        self.check_not_calendar()?;
        let own = self.source().get("dataSourceObj");
        let why = if self.kind().is_pivot() {
            "a pivot table gives its user no way to, and its app no event"
        } else if self.is_lazy() {
            "they come from a function of the app's, which has nowhere to keep the change"
        } else if self.is_gantt_task_list() {
            "the Gantt chart's timeline would not follow its task list"
        } else if own.get("added").is_function() || own.get("deleted").is_function() {
            "the app's data source keeps a store of its own"
        } else if self.table.get("options.customMergeCell").len() > 0
            && self.table.get("options.customMergeCell").is_array()
        {
            "its merged cells are fixed to positions, and would come to cover other records"
        } else {
            return self.sheet().map_or(Ok(()), |sheet| sheet.check_rows_may_move());
        };
        Err(Code::Unsupported.error(format!("Records can't be added to or removed from this table: {why}.")))
    }
}

//! Tells the app of records that came or went, as VTable's `addRecords` and `deleteRecords` would.

use bridge_engine::grid::{GridRead, Hold, Kind, OnError, Records};
use bridge_page::js::Js;
use bridge_records::JsRecords;
use bridge_records::loops::positions;
use vtable_tools::Result;

use crate::VTable;
use crate::loops::listed;
use crate::plugins::HISTORY;
use crate::records::IndexKey;

impl VTable {
    /// The `delete_record` event for these rows, which are still there.
    pub fn deletion_event(&self, records: &Records, rows: &[usize]) -> Result<Js> {
        let nodes: Js = rows.iter().map(|&row| records.node(row)).collect();
        let (indexes, on_page) = (records.sibling_indexes(), self.on_page(&nodes)?);
        let mut gone: Vec<_> = (rows.iter().zip(self.indexes_in_view(&nodes)?).zip(on_page.positions()))
            .map(|((&row, in_view), position)| {
                let key = in_view
                    .map_or_else(|| IndexKey::of(records, &indexes, row), |index| IndexKey(vec![index]));
                // VTable gives the last row of the header for a record that has none.
                (
                    key,
                    position.map_or(-1, |position| position as i32) + self.headers().0 as i32,
                    records.node(row),
                )
            })
            .collect();
        gone.sort_by(|(one, ..), (other, ..)| one.0.cmp(&other.0));
        // VTable turns the indexes round, so that they can be spliced one by one, and leaves the records as they were
        // given. HistoryPlugin pairs the two all the same.
        let mut listed: Vec<_> = gone.iter().map(|(.., record)| record).collect();
        if self.plugin(HISTORY).is_some() {
            listed.reverse();
        }
        Ok(Js::object([
            ("recordIndexs", gone.iter().rev().map(|(key, ..)| key.to_js()).collect::<Js>().into()),
            ("records", listed.into_iter().collect::<Js>().into()),
            ("rowIndexs", gone.iter().rev().map(|(_, row, _)| *row).collect::<Js>().into()),
            ("deletedCount", rows.len().into()),
        ]))
    }

    /// The index that `deleteRecords` would take for each record of a plain list: among those that pass the filter,
    /// in their sorted order unless the table is set to change the app's array.
    fn indexes_in_view(&self, records: &Js) -> Result<Vec<Option<usize>>> {
        if self.kind() != Kind::List {
            Ok(vec![None; records.len()])
        } else if self.table.get("options.syncRecordOperationsToSourceRecords").is_truthy() {
            positions(&self.view_roots()?, records)
        } else {
            listed(&self.view_roots()?, &self.source().get("currentIndexedData"), records)
        }
    }

    /// One event for each run of adjacent records, in an order that an app can replay on a copy of its own.
    pub fn announce_added(&self, added: &Js, on_error: OnError) -> Result<()> {
        let records = self.records(Hold::Copy)?;
        let indexes = records.sibling_indexes();
        let mut rows: Vec<_> = positions(&records.nodes(), added)?.into_iter().flatten().collect();
        rows.sort_unstable();
        let is_next = |one: &usize, next: &usize| {
            records.parent(*one) == records.parent(*next)
                && indexes.get(*one).map(|index| index + 1).as_ref() == indexes.get(*next)
        };
        let is_filtered = self.kind() == Kind::List && self.filter_rules().len() > 0;
        let shown = if is_filtered { self.passing_filter(&records.nodes())? } else { Vec::new() };
        let index_of = |&row: &usize| match is_filtered {
            // Its undo guesses from an index which of the app's records to remove, and with none looks for these.
            true if self.plugin(HISTORY).is_some() => Js::UNDEFINED,
            true => Js::of(shown.iter().take(row).filter(|shown| **shown).count()),
            false => IndexKey::of(&records, &indexes, row).to_js(),
        };
        rows.chunk_by(is_next).try_for_each(|run| {
            let event = [
                ("records", run.iter().map(|&row| records.node(row)).collect::<Js>().into()),
                ("recordIndex", run.first().map(index_of).unwrap_or_default().into()),
                ("recordCount", run.len().into()),
            ];
            on_error.handle(self.table.call("fireListeners", ("add_record", Js::object(event))).map(drop))
        })
    }
}

//! Adding and removing records. AG Grid has no such step for a user, and no event for one, so it is done only where
//! the grid shows an array of the app's that can be changed with it.

use bridge_engine::grid::{
    Field, GridStructure, Inserted, Insertion, OnError, Record, Records, Removal, Restructuring, Stored,
};
use bridge_page::js::Js;
use bridge_records::loops::{differences, read};
use bridge_records::{Access, JsRecords, is_read_only, js_of, original, record};
use vtable_tools::{Code, Result};

use crate::AgGrid;

impl AgGrid {
    pub fn check_rows_may_change(&self) -> Result<()> {
        let (array, shown) = (self.option("rowData"), read(&self.nodes()?, &Js::of("data"))?);
        let cause = if self.is_infinite() {
            "come from the app's datasource"
        } else if self.is_on("readOnlyEdit") || self.is_in_framework() {
            "belong to the app's own state"
        } else if !array.is_array() || array.len() != shown.len() || !differences(&array, &shown)?.is_empty()
        {
            "are no longer those of the app's array"
        } else if is_read_only(&array, "length") {
            "are in a frozen array"
        } else {
            return Ok(());
        };
        Err(Code::Unsupported.error(format!(
            "This grid's rows {cause}, so the app would not learn of one that is added or removed. Nothing was changed. \
             Use the app's own controls; a page can also give attachBridge `sources` with `insert` and `remove`."
        )))
    }

    fn transact(&self, transaction: Js) -> Result<()> {
        self.bean("rowModel").call("updateRowData", (transaction,)).map(drop)
    }

    /// None where the app gives its rows no ids.
    fn row_id(&self, data: &Js) -> Result<Option<String>> {
        let id_of = self.bean("gos").call("getCallback", ("getRowId",))?.present();
        let params = Js::object([("data", data.into()), ("level", 0.into())]);
        id_of.map(|id_of| Ok(id_of.apply(&Js::UNDEFINED, (params,))?.text())).transpose()
    }
}

impl GridStructure for AgGrid {
    fn is_heard(&self, _records: &Records, _change: Restructuring) -> Result<bool> {
        Ok(false)
    }

    fn new_record(&self, values: &[(&Field, Stored)]) -> Result<Record> {
        let data = Js::object([]);
        values.iter().try_for_each(|(field, value)| field.accessor.fill(&data, &original(value)))?;
        match self.row_id(&data)?.as_deref() {
            Some("undefined" | "null" | "") => Err(Code::InvalidValue.error(
                "The app's getRowId finds no id in the new record. Give it one. Nothing was changed.",
            )),
            _ => Ok(record(data)),
        }
    }

    fn insert(
        &self,
        _records: &Records,
        insertions: &[Insertion],
        on_error: OnError,
        done: &mut dyn FnMut(usize, Inserted),
    ) -> Result<()> {
        let (array, mut waiting) = (self.option("rowData"), Vec::from_iter(insertions.iter().enumerate()));
        waiting.sort_by_key(|(_, new)| new.index);
        // Each transaction sorts and filters all rows, so neighbours share one.
        for run in waiting.chunk_by(|(_, one), (_, next)| next.index <= one.index.saturating_add(1)) {
            let start = run.first().map_or(0, |(_, new)| new.index).min(array.len());
            let added: Js = run.iter().map(|(_, new)| js_of(&new.record.0)).collect();
            let outcome = self.check_ids_are_free(&added).and_then(|()| {
                for (place, (index, new)) in (start..).zip(run) {
                    array.call("splice", (place, 0, js_of(&new.record.0)))?;
                    done(*index, Inserted { record: new.record.clone(), made_child_list: false });
                }
                self.transact(Js::object([("add", added.into()), ("addIndex", start.into())]))
            });
            on_error.handle(outcome)?;
        }
        Ok(())
    }

    fn remove(
        &self,
        records: &Records,
        removals: &[Removal],
        on_error: OnError,
        done: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let array = self.option("rowData");
        for (index, removal) in removals.iter().enumerate().rev() {
            array.call("splice", (removal.row, 1))?;
            done(index);
        }
        let removed: Js = removals.iter().map(|removal| records.node(removal.row)).collect();
        on_error.handle(self.transact(Js::object([("remove", removed.into())])))
    }
}

impl AgGrid {
    fn check_ids_are_free(&self, added: &Js) -> Result<()> {
        let mut seen = std::collections::HashSet::new();
        for data in added.items() {
            let Some(id) = self.row_id(&data)? else { break };
            if self.bean("rowModel").call("getRowNode", (&id,))?.is_object() || !seen.insert(id) {
                return Err(
                    Code::InvalidValue.error("The app's getRowId gives a new record the id of another.")
                );
            }
        }
        Ok(())
    }
}

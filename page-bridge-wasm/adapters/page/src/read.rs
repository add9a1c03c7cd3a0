//! The read step.

use bridge_engine::grid::{
    Accessor, Arrangement, Extent, Field, GridColumn, GridRead, Handle, Hold, MaskedParts, Record, Records,
    Stored, Subset, Undo, Values,
};
use bridge_engine::mask::Mask;
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_records::{Access, JsRecords, JsValues, array_of, js_of, loops, read_records, stored, to_js};
use vtable_tools::{Error, Result};

use crate::AdaptedGrid;

impl AdaptedGrid {
    /// A copy of the records that one of the adapter's methods lists.
    pub fn list(&self, method: &'static str) -> Result<Js> {
        self.adapter.objects(method, &self.ask(method, ())?)
    }

    /// What a method picks of the records, or all if the adapter lacks it. Each cell's address asks, so the
    /// items are checked only in `records`.
    pub fn picked_by(&self, method: &'static str) -> Result<Js> {
        let method = if self.adapter.has(method) { method } else { "records" };
        Some(self.ask(method, ())?)
            .filter(Js::is_array)
            .ok_or_else(|| self.adapter.fault(method, "return an array"))
    }

    /// The records that pass the filter, in screen order, over all pages.
    pub fn shown_records(&self) -> Result<Js> {
        self.picked_by("shown")
    }

    fn check_picked(&self, method: &'static str, all: &Records) -> Result<()> {
        let mut is_picked = vec![false; all.rows()];
        let is_new = |row: Option<usize>| {
            row.and_then(|row| is_picked.get_mut(row)).is_some_and(|was| !std::mem::replace(was, true))
        };
        if loops::positions(&all.nodes(), &self.list(method)?)?.into_iter().all(is_new) {
            return Ok(());
        }
        Err(self.adapter.fault(method, "return the very objects that `records` does, each once"))
    }

    fn extent(&self) -> Result<Extent> {
        let total = if self.adapter.has("total") { self.ask("total", ())? } else { Js::UNDEFINED };
        match total.index() {
            None if total == Js::UNDEFINED => Ok(Extent::Whole),
            None if total != Js::NULL => {
                Err(self.adapter.fault("total", "return a count, null or undefined"))
            }
            total => Ok(Extent::Part { total }),
        }
    }

    pub fn is_partial(&self) -> bool {
        self.extent().is_ok_and(|extent| extent != Extent::Whole)
    }

    fn blame(&self, accessor: &Accessor, error: &Error) -> Error {
        self.adapter.failure(if accessor.is_computed() { "text" } else { "records" }, error)
    }
}

impl GridRead for AdaptedGrid {
    fn library(&self) -> &str {
        &self.adapter.name
    }

    fn is_live(&self) -> bool {
        self.is_attached()
    }

    fn columns(&self) -> Vec<GridColumn> {
        self.declared_columns().unwrap_or_default().into_iter().map(|column| column.described).collect()
    }

    /// Every tool starts here, so this also reports the faults that the other methods have no way to.
    fn records(&self, _: Hold) -> Result<Records> {
        let records = read_records(self.list("records")?, &[], Hold::InPlace, self.extent()?)?;
        self.declared_columns()?;
        self.state()?;
        self.editing()?;
        let mut pickers = ["shown", "onPage"].into_iter().filter(|method| self.adapter.has(method));
        pickers.try_for_each(|method| self.check_picked(method, &records))?;
        Ok(records)
    }

    fn source_id(&self, _: &Records) -> Handle {
        // An adapter may make a new array at each call, so only the records themselves tell of other data.
        Handle::new(self.list("records").unwrap_or_default().item(0))
    }

    fn keys(&self, records: &Records, limit: usize) -> Result<Vec<String>> {
        loops::keys(&records.nodes(), limit)
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        accessor.get(&js_of(&record.0)).map(stored).map_err(|error| self.blame(accessor, &error))
    }

    fn values(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        let values = loops::read(&array_of(records)?, &field.accessor.to_js());
        Ok(Box::new(JsValues(values.map_err(|error| self.blame(&field.accessor, &error))?)))
    }

    fn simulate(&self, record: &Record, accessor: &Accessor, value: &Stored) -> Option<Undo> {
        bridge_records::simulate(record, accessor, value)
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        to_js(value).map(stored)
    }

    fn arrangement(&self) -> Arrangement {
        self.described_state()
    }

    fn shown(&self, records: Subset<'_>) -> Result<Vec<bool>> {
        if !self.adapter.has("shown") {
            return Ok(vec![true; records.size()]);
        }
        Ok(loops::positions(&self.shown_records()?, &array_of(records)?)?
            .iter()
            .map(Option::is_some)
            .collect())
    }

    fn order(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        if !self.adapter.has("shown") {
            return Ok((0..records.rows()).map(Some).collect());
        }
        loops::positions(&self.shown_records()?, &records.nodes())
    }

    fn masked_parts(&self, mask: &Mask, records: Subset<'_>) -> Result<MaskedParts> {
        self.masked_in(mask, &array_of(records)?)
    }
}

//! The write step.

use bridge_engine::grid::{
    Baseline, Batch, Editability, Field, GridColumn, GridRead, GridStructure, GridWrite, Purpose, Record,
    Records, Stored, Subset,
};
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_records::{JsBaseline, adopt, array_of, original, stored, to_big_int};
use vtable_tools::Result;

use crate::VTable;
use crate::plugins::is_formula;

impl GridWrite for VTable {
    fn editability(&self, column: &GridColumn) -> Editability {
        self.column_editability(column)
    }

    fn to_stored_like(&self, value: &Value, example: &Stored) -> Option<Result<Stored>> {
        // A formula fits a column of any type.
        if matches!(value, Value::Text(text) if is_formula(text)) && self.sheet().is_some() {
            return Some(self.to_stored(value));
        }
        original(example).raw().is_bigint().then(|| to_big_int(value).map(stored))
    }

    fn batch(&self, records: &[Record], purpose: Purpose) -> Result<Box<dyn Batch + '_>> {
        let records = array_of(Subset::These(records))?;
        let on_page = (purpose == Purpose::Write).then(|| self.on_page(&records)).transpose()?;
        let addresses =
            on_page.filter(|addresses| addresses.has(0)).map_or_else(|| self.reveal(&records), Ok)?;
        if purpose == Purpose::Write && addresses.is_widened() {
            self.keep_addresses_true();
        }
        Ok(Box::new(addresses))
    }

    /// Records on the user's page go first, in the grid as it stands, for apps that work a record out from their own
    /// page number.
    fn write_order(&self, records: &[Record]) -> Result<Vec<usize>> {
        let on_page = self.on_page(&array_of(Subset::These(records))?)?;
        let mut order: Vec<_> = (0..records.len()).collect();
        order.sort_by_key(|&index| !on_page.has(index));
        Ok(order)
    }

    /// The groups, or a pivot table's totals, must be worked out again.
    fn is_rearranged_by(&self, fields: &[&Field]) -> bool {
        let (groups, is_pivot) = (self.group_fields(), self.kind().is_pivot());
        fields
            .iter()
            .any(|field| is_pivot || field.accessor.name().is_some_and(|name| groups.contains(&name)))
    }

    fn finish_writing(&self, fields: &[&Field]) -> Result<()> {
        fields
            .iter()
            .filter_map(|field| field.toggle())
            .try_for_each(|column| self.update_header_checkbox(column))?;
        if self.is_rearranged_by(fields) { self.refresh() } else { Ok(()) }
    }

    fn take_unfound(&self) -> Option<Record> {
        self.take_miscounted().map(bridge_records::record)
    }

    fn restore_ticks(&self, records: &[Record], column: &GridColumn) -> Result<()> {
        self.tick_silently(&array_of(Subset::These(records))?, column)
    }

    fn flash(&self, cells: &[(&Record, &GridColumn)]) -> Result<()> {
        self.flash_in_sight(cells)
    }

    fn baseline(&self, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Box<dyn Baseline>> {
        Ok(Box::new(JsBaseline::new(self, records, added, fields)?))
    }

    fn structure(&self) -> Result<&dyn GridStructure> {
        self.check_structure_may_change().map(|()| self as _)
    }
}

impl VTable {
    pub fn adopt(&self, value: Js) -> Js {
        adopt(value, || {
            (self.table.get("internalProps.canvas.ownerDocument.defaultView"), self.table.get("constructor"))
        })
    }
}

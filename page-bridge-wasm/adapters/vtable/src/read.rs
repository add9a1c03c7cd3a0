//! The read step: the app's own records, and where each stands in VTable's view of them.

use bridge_engine::grid::{
    Accessor, Arrangement, Extent, Field, GridColumn, GridRead, Handle, Hold, Kind, MaskedParts, Plugin,
    Record, Records, Sequence, Stored, Subset, Undo, Values,
};
use bridge_engine::mask::{self, Mask};
use bridge_engine::sql::Column;
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_records::{
    Access, JsRecords, JsValues, array_of, holds_masked, js_of, loops, read_records, stored, to_js,
};
use vtable_tools::Result;

use crate::loops::follow;
use crate::plugins::Formula;
use crate::{NAME, VTable};

impl GridRead for VTable {
    fn library(&self) -> &str {
        NAME
    }

    fn is_live(&self) -> bool {
        // A frame that is removed or navigated takes its tables along without releasing them.
        let has_window = self.table.get("internalProps.canvas.ownerDocument.defaultView") != Js::NULL;
        !self.table.get("isReleased").is_truthy() && self.layout_map().is_object() && has_window
    }

    fn kind(&self) -> Kind {
        let is = |method| self.table.call(method, ()).is_ok_and(|answer| answer.is_truthy());
        if is("isPivotChart") {
            Kind::PivotChart
        } else if is("isPivotTable") {
            Kind::Pivot
        } else if !self.group_fields().is_empty() {
            Kind::Grouped
        } else if self.has_nested_records() {
            Kind::Tree
        } else {
            Kind::List
        }
    }

    fn columns(&self) -> Vec<GridColumn> {
        if self.kind().is_pivot() { self.pivot_columns() } else { self.list_columns() }
    }

    fn records(&self, hold: Hold) -> Result<Records> {
        if self.kind().is_pivot() {
            self.pivot_records(hold)
        } else if self.is_lazy() {
            read_records(self.view_roots()?, &[], hold, Extent::Part { total: self.promised_records() })
        } else {
            let child_keys: &[_] = if self.has_nested_records() { &["children"] } else { &[] };
            read_records(self.source().get("dataSourceObj.records"), child_keys, hold, Extent::Whole)
        }
    }

    fn source_id(&self, records: &Records) -> Handle {
        bridge_records::source_id(records)
    }

    fn keys(&self, records: &Records, limit: usize) -> Result<Vec<String>> {
        let is_vtables = |key: &str| {
            key.trim_start_matches('_').starts_with("vtable")
                || matches!(key, "hierarchyState" | "filteredChildren")
                || (key == "children" && (records.is_nested() || self.master_plugin().is_some()))
        };
        Ok(loops::keys(&records.nodes(), limit)?.into_iter().filter(|key| !is_vtables(key)).collect())
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        let mut value = stored(accessor.get(&js_of(&record.0))?);
        if let Some(sheet) = self.sheet() {
            sheet.add_formulas(
                &array_of(Subset::one(record))?,
                accessor,
                std::slice::from_mut(&mut value),
            )?;
        }
        Ok(value)
    }

    fn values(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        let values = match field.toggle() {
            Some(column) => self.toggle_states(&array_of(records)?, column),
            None => self.read(&array_of(records)?, &field.accessor, field.columns.first()),
        }?;
        // An edit reads back single records, and a redo writes what it found there.
        if let (Some(sheet), Subset::These(_)) = (self.sheet(), records) {
            let mut values: Vec<_> = values.items().map(stored).collect();
            sheet.add_formulas(&array_of(records)?, &field.accessor, &mut values)?;
            return Ok(Box::new(values));
        }
        Ok(Box::new(JsValues(values)))
    }

    fn columns_under(&self, records: &Records, keys: &[&str]) -> Option<Result<Vec<Column>>> {
        Some(bridge_records::encode_keys(&records.nodes(), keys))
    }

    fn displayed(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        let column = field.columns.first();
        let accessor = column.and_then(|column| column.format.as_ref()).unwrap_or(&field.accessor);
        let shown = self.read(&array_of(records)?, accessor, column)?;
        Ok(Box::new(JsValues(match field.toggle() {
            Some(column) => self.toggle_labels(&array_of(records)?, &shown, column)?,
            None => shown,
        })))
    }

    fn simulate(&self, record: &Record, accessor: &Accessor, value: &Stored) -> Option<Undo> {
        let result = Formula::of(value).map(|formula| stored(formula.result.clone()));
        bridge_records::simulate(record, accessor, result.as_ref().unwrap_or(value))
    }

    fn simulate_added(&self, records: &Records, record: &Record) -> Option<Undo> {
        bridge_records::simulate_added(records, record)
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        match to_js(value)? {
            value if holds_masked(&value) => Err(mask::refusal("A part of this value")),
            value => Ok(stored(self.adopt(value))),
        }
    }

    fn likely_rows(&self, records: &Records, keys: &[&str], needle: &str) -> Result<Vec<usize>> {
        loops::likely_rows(&records.nodes(), keys, needle)
    }

    fn arrangement(&self) -> Arrangement {
        Arrangement {
            group_by: self.group_fields(),
            sort: self.sort_keys(),
            filter: self.described_filter(),
            paging: self.paging(),
            is_gantt: self.is_gantt_task_list(),
        }
    }

    fn shown(&self, records: Subset<'_>) -> Result<Vec<bool>> {
        self.passing_filter(&array_of(records)?)
    }

    fn order(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        let mut order = vec![None; records.rows()];
        if self.kind().is_pivot() {
            return Ok(order);
        }
        let is_lazy = self.is_lazy();
        let roots = if is_lazy { records.nodes() } else { self.view_roots()? };
        let on_screen =
            loops::positions(&records.nodes(), &follow(&roots, &self.source().get("currentIndexedData"))?)?;
        // A group title takes no place, but a record that is not loaded does.
        for (place, row) in on_screen.into_iter().filter(|row| is_lazy || row.is_some()).enumerate() {
            if let Some(slot) = row.and_then(|row| order.get_mut(row)) {
                *slot = Some(place);
            }
        }
        Ok(order)
    }

    fn sequence(&self, records: &Records) -> Result<Sequence> {
        if self.kind().is_pivot() || self.is_lazy() {
            return Sequence::by_order(self, records);
        }
        // The view has the group titles too, which give the records of a collapsed group their place.
        let view = self.view_records()?;
        let places = self.order(&view)?;
        let place = |node: usize| places.get(node).copied().flatten();
        let mut nodes: Vec<_> = (0..view.rows()).collect();
        // The view is depth first and the sort is stable, so what is folded away follows the row that hides it.
        nodes.sort_by_cached_key(|&node| {
            place(node).or_else(|| view.ancestors(node).find_map(place)).unwrap_or(usize::MAX)
        });
        let rows = loops::positions(&records.nodes(), &view.nodes())?;
        let row = |node: usize| rows.get(node).copied().flatten();
        Ok(Sequence {
            has_collapsed: nodes.iter().any(|&node| place(node).is_none() && row(node).is_some()),
            rows: nodes.into_iter().filter_map(row).collect(),
        })
    }

    fn owner_id(&self) -> Option<String> {
        self.master_record_id()
    }

    fn notes(&self, name: &str) -> Result<Vec<String>> {
        if self.kind().is_pivot() { self.pivot_notes(name) } else { Ok(self.plugin_notes(name)) }
    }

    fn plugins(&self) -> Vec<Plugin> {
        self.described_plugins()
    }

    /// An app marks such a node with `children: true`.
    fn has_unloaded_children(&self, records: Subset<'_>) -> Result<bool> {
        let children = loops::read(&array_of(records)?, &Js::of("children"))?;
        Ok(loops::positions(&children, &Js::from_iter([true]))?.iter().any(Option::is_some))
    }

    fn masked_parts(&self, mask: &Mask, records: Subset<'_>) -> Result<MaskedParts> {
        let records = array_of(records)?;
        if self.kind().is_pivot() {
            self.masked_in_pivot(mask, &records)
        } else {
            Ok(self.masked_in_list(mask, &records))
        }
    }
}

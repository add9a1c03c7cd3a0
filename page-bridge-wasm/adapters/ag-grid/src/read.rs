//! The read step.

use bridge_engine::grid::{
    Accessor, Arrangement, Extent, Field, GridColumn, GridRead, Handle, Hold, MaskedParts, Paging, Record,
    Records, SortKey, Stored, Subset, Undo, Values,
};
use bridge_engine::mask::{self, Mask};
use bridge_engine::sql::Column;
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_records::{
    Access, JsRecords, JsValues, adopt, array_of, holds_masked, js_of, read_records, stored, to_js,
};
use vtable_tools::Result;

use crate::columns::{Reader, accessor_of, id_of};
use crate::{AgGrid, NAME, discover, loops};

impl GridRead for AgGrid {
    fn library(&self) -> &str {
        NAME
    }

    fn is_live(&self) -> bool {
        // A frame that is removed or navigated takes its grids along without destroying them.
        discover::is_live(&self.api) && Js::of(&self.surface).get("ownerDocument.defaultView") != Js::NULL
    }

    fn columns(&self) -> Vec<GridColumn> {
        self.placed_columns()
            .into_iter()
            .filter_map(|(column, place)| self.described(column, place))
            .collect()
    }

    fn records(&self, _hold: Hold) -> Result<Records> {
        self.check_readable()?;
        let data = bridge_records::loops::read(&self.nodes()?, &Js::of("data"))?;
        let (extent, source) = if self.is_infinite() {
            let is_counted = self.ask("rowModel", "isLastRowIndexKnown").is_truthy();
            let total = self.ask("rowModel", "getRowCount").index().filter(|_| is_counted);
            (Extent::Part { total }, self.bean("rowModel.infiniteCache"))
        } else {
            (Extent::Whole, self.option("rowData"))
        };
        let source = Handle::new(source.or_else(|| self.api.clone()));
        Ok(Records { source, ..read_records(data, &[], Hold::InPlace, extent)? })
    }

    fn source_id(&self, records: &Records) -> Handle {
        bridge_records::source_id(records)
    }

    fn keys(&self, records: &Records, limit: usize) -> Result<Vec<String>> {
        bridge_records::loops::keys(&records.nodes(), limit)
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        Ok(stored(match accessor {
            Accessor::Computed(_) => self.read(Subset::one(record), accessor)?.item(0),
            _ => accessor.get(&js_of(&record.0))?,
        }))
    }

    fn values(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        Ok(Box::new(JsValues(self.read(records, &field.accessor)?)))
    }

    fn columns_under(&self, records: &Records, keys: &[&str]) -> Option<Result<Vec<Column>>> {
        Some(bridge_records::encode_keys(&records.nodes(), keys))
    }

    fn displayed(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        let Some(column) = field.columns.first() else { return self.values(records, field) };
        let texts = loops::values(&self.beans(), &js_of(&column.definition), &self.nodes_of(records)?, true)?;
        Ok(Box::new(JsValues(texts)))
    }

    fn simulate(&self, record: &Record, accessor: &Accessor, value: &Stored) -> Option<Undo> {
        bridge_records::simulate(record, accessor, value)
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        match to_js(value)? {
            value if holds_masked(&value) => Err(mask::refusal("A part of this value")),
            value => Ok(stored(self.adopt(value))),
        }
    }

    fn likely_rows(&self, records: &Records, keys: &[&str], needle: &str) -> Result<Vec<usize>> {
        bridge_records::loops::likely_rows(&records.nodes(), keys, needle)
    }

    fn arrangement(&self) -> Arrangement {
        let sort = self.sorted_columns().into_iter().map(|sorted| SortKey {
            field: (accessor_of(&sorted.column).and_then(|own| own.name()))
                .unwrap_or_else(|| id_of(&sorted.column).text()),
            order: sorted.direction,
        });
        Arrangement {
            sort: sort.collect(),
            filter: self.described_filter(),
            paging: self.paging(),
            ..Arrangement::default()
        }
    }

    fn shown(&self, records: Subset<'_>) -> Result<Vec<bool>> {
        Ok(self.row_indexes(records)?.iter().map(Option::is_some).collect())
    }

    fn order(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        self.row_indexes(Subset::All(records))
    }

    fn notes(&self, name: &str) -> Result<Vec<String>> {
        let has_no_data =
            !self.is_infinite() && self.option("rowData").is_nullish() && self.nodes()?.len() == 0;
        let loading = (self.is_on("loading") || has_no_data)
            .then(|| format!("{name} is still waiting for its rows, so read it again in a moment."));
        Ok(loading.into_iter().chain(self.filter_note(name)).collect())
    }

    fn masked_parts(&self, mask: &Mask, records: Subset<'_>) -> Result<MaskedParts> {
        self.masked_columns(mask, records).map(|columns| MaskedParts { columns, ..MaskedParts::default() })
    }
}

impl AgGrid {
    /// In the app's order, without the pinned ones.
    pub fn nodes(&self) -> Result<Js> {
        self.bean("rowModel")
            .present()
            .map_or_else(|| Ok(Js::from_iter::<[Js; 0]>([])), |own| loops::nodes(&own))
    }

    fn read(&self, records: Subset<'_>, accessor: &Accessor) -> Result<Js> {
        let reader = if let Accessor::Computed(handle) = accessor { handle.get::<Reader>() } else { None };
        match reader {
            Some(own) => {
                loops::values(&self.beans(), &own.column, &self.nodes_of(records)?, own.is_formatted)
            }
            None => bridge_records::loops::read(&array_of(records)?, &accessor.to_js()),
        }
    }

    pub fn paging(&self) -> Option<Paging> {
        let count = |method| self.ask("pagination", method).index().filter(|_| self.is_on("pagination"));
        Some(Paging {
            page: count("getCurrentPage")? + 1,
            pages: count("getTotalPages")?.max(1),
            per_page: count("getPageSize")?,
        })
    }

    fn adopt(&self, value: Js) -> Js {
        adopt(value, || (Js::of(&self.surface).get("ownerDocument.defaultView"), self.api.get("getGridId")))
    }
}

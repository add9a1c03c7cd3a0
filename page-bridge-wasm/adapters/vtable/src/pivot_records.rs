//! Which of a pivot table's records are data, and what each adds to an indicator that it does not store.

use bridge_engine::grid::{Accessor, Extent, GridRead, Handle, Hold, Kind, Place, Records};
use bridge_page::js::Js;
use bridge_records::read_records;
use vtable_tools::Result;

use crate::VTable;
use crate::columns::define_of;
use crate::loops::{indicator_of, without_totals};

impl VTable {
    fn given_records(&self) -> Result<Js> {
        let records = self
            .table
            .get("dataset.records")
            .or_else(|| self.table.get("records"))
            .or_else(|| Js::object([]));
        if records.is_array() {
            return Ok(records);
        }
        // A pivot chart may keep one array for each indicator, and the same record may be in several.
        let all = Js::global().get("Object").call("values", (records,))?.call("flat", ())?;
        Js::global().get("Array").call("from", (Js::global().get("Set").construct((all,))?,))
    }

    /// Totals that the app has worked out itself leave holes, so that a row is still an index in its array.
    pub fn pivot_records(&self, hold: Hold) -> Result<Records> {
        let given = self.given_records()?;
        let data = without_totals(&self.table.get("dataset"), &given)?.get("records");
        Ok(Records { source: Handle::new(given), ..read_records(data, &[], hold, Extent::Whole)? })
    }

    /// How an indicator is read: from the records, unless a rule of the pivot table works it out.
    pub fn indicator_accessor(&self, key: String) -> Accessor {
        let (dataset, is_own) = (self.table.get("dataset"), |name: Js| name.text() == key);
        let is_calculated = dataset.get("calculatedFieldRules").items().any(|rule| is_own(rule.get("key")));
        let is_of_other_field = dataset.get("aggregationRules").items().any(|rule| {
            is_own(rule.get("indicatorKey"))
                && rule.get("field").present().is_some_and(|field| !is_own(field))
        });
        let is_stored = || self.given_records().is_ok_and(|records| records.item(0).has(&key));
        let is_derived = self.kind() == Kind::Pivot && (is_calculated || (is_of_other_field && !is_stored()));
        match is_derived.then(|| indicator_of(&dataset, &key)) {
            Some(Ok(function)) => Accessor::Computed(Handle::new(function)),
            _ => Accessor::Key(key),
        }
    }

    pub fn pivot_notes(&self, name: &str) -> Result<Vec<String>> {
        let found = without_totals(&self.table.get("dataset"), &self.given_records()?)?;
        let count = |key| found.get(key).index().filter(|count| *count > 0);
        let derived = self
            .columns()
            .into_iter()
            .filter(|own| own.place == Place::Indicator && own.accessor.is_computed());
        let derived: Vec<_> = derived.map(|own| format!("`{}`", indicator_key(&define_of(&own)))).collect();
        let notes = [
            count("totals").map(|count| {
                format!("{name} leaves out {count} record(s) that are the app's own totals. vtable_read_cells shows them.")
            }),
            count("incomplete").map(|count| {
                format!("{count} record(s) of {name} lack a dimension that others have. If they are totals, leave them out of sums.")
            }),
            (!derived.is_empty()).then(|| {
                format!(
                    "{} of {name} is worked out here for each record alone. The grid works it out for each cell, which need \
                     not be their sum: vtable_read_cells has those values.",
                    derived.join(", ")
                )
            }),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}

/// An indicator is defined by its key, or by an object that has it.
pub fn indicator_key(define: &Js) -> String {
    define.get("indicatorKey").or_else(|| define.clone()).text()
}

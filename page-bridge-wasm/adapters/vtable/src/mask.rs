//! Finds the parts of a table that show a masked field, also by way of the app's own functions.

use bridge_engine::grid::{Accessor, GridColumn, GridRead, Handle, Kind, MaskedColumn, MaskedParts, Place};
use bridge_engine::mask::Mask;
use bridge_page::js::Js;
use bridge_records::{js_of, loops};
use vtable_tools::Result;

use crate::VTable;
use crate::columns::{accessor_from, define_of, title_of};

/// The settings of a pivot table that say which fields it shows, and the keys in them that lead to those names.
const PIVOT_SETTINGS: [&str; 7] = [
    "options.rows",
    "options.columns",
    "options.indicators",
    "options.rowTree",
    "options.columnTree",
    "internalProps.dataConfig.aggregationRules",
    "internalProps.dataConfig.calculatedFieldRules",
];
const PIVOT_KEYS: [&str; 5] = ["dimensionKey", "indicatorKey", "field", "dependIndicatorKeys", "children"];

impl VTable {
    pub fn masked_in_list(&self, mask: &Mask, records: &Js) -> MaskedParts {
        let mut shown: Vec<_> =
            self.columns().into_iter().map(|own| (define_of(&own), own.place, Some(own.accessor))).collect();
        // A column that draws a layout of the app's own may have no field.
        for (line, column) in (self.first_line()..).zip(self.layout_map().get("columnObjects").items()) {
            if shown.iter().all(|(_, place, _)| *place != Place::Line(line)) {
                shown.push((column.get("define"), Place::Line(line), None));
            }
        }
        let masked = shown.into_iter().filter_map(|(define, place, accessor)| {
            masked_column(define, place.line(), accessor, mask, records)
        });
        let has_masked_groups = self.group_fields().iter().any(|field| mask.covers(field));
        MaskedParts { columns: masked.collect(), has_masked_groups, ..MaskedParts::default() }
    }

    /// Any cell of a pivot table may sum up, or be headed by, a field that it uses.
    pub fn masked_in_pivot(&self, mask: &Mask, records: &Js) -> Result<MaskedParts> {
        let rules = self.table.get("internalProps.dataConfig.derivedFieldRules").items();
        let derived = rules.filter(|rule| reads_masked(&rule.get("derivedFunc"), mask, records));
        let derived_fields: Vec<_> = derived.map(|rule| rule.get("fieldName").text()).collect();
        let mut used = self.pivot_names();
        // A chart's specification can name a field anywhere.
        if self.kind() == Kind::PivotChart {
            used.extend(loops::keys(records, u32::MAX as usize)?);
        }
        let is_whole = used.iter().any(|name| mask.covers(name) || derived_fields.contains(name));
        // An indicator that a rule works out has no field, and the rule may read any.
        let is_masked = |column: &GridColumn| matches!(&column.accessor, Accessor::Computed(function) if is_whole || reads_masked(&js_of(function), mask, records));
        let columns: Vec<_> = (self.columns().into_iter().filter(is_masked))
            .map(|column| MaskedColumn {
                definition: column.definition,
                line: None,
                field: None,
                title: column.title,
            })
            .collect();
        Ok(MaskedParts {
            is_whole: is_whole || !columns.is_empty(),
            columns,
            derived_fields,
            ..MaskedParts::default()
        })
    }

    fn pivot_names(&self) -> Vec<String> {
        let (mut names, mut pending) = (Vec::new(), PIVOT_SETTINGS.map(|path| self.table.get(path)).to_vec());
        while let Some(setting) = pending.pop() {
            if setting.is_array() {
                pending.extend(setting.items());
            } else if setting.is_object() {
                pending.extend(PIVOT_KEYS.map(|key| setting.get(key)));
            }
            names.extend(setting.string());
        }
        names
    }
}

/// The column of a list that `define` and `accessor` make, if it shows a masked field of `records`.
pub fn masked_column(
    define: Js,
    line: Option<usize>,
    accessor: Option<Accessor>,
    mask: &Mask,
    records: &Js,
) -> Option<MaskedColumn> {
    let is_masked = |accessor: Accessor| match accessor {
        Accessor::Computed(function) => reads_masked(&js_of(&function), mask, records),
        stored => stored.name().is_some_and(|name| mask.covers(&name)),
    };
    let others = ["key", "fieldKey", "fieldFormat"].map(|name| accessor_from(&define.get(name)));
    accessor.into_iter().chain(others.into_iter().flatten()).any(is_masked).then(|| MaskedColumn {
        line,
        field: accessor_from(&define.get("field")).and_then(|field| field.name()),
        title: title_of(&define),
        definition: Handle::new(define),
    })
}

/// One that throws, as it does if it asks the table for a value, may have been about to.
fn reads_masked(function: &Js, mask: &Mask, records: &Js) -> bool {
    function.is_function()
        && !loops::paths_read(records, function)
            .is_ok_and(|paths| !paths.iter().any(|path| mask.covers(path)))
}

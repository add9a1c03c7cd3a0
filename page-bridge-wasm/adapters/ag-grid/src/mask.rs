//! Finds the columns that show a masked field, also by way of the app's functions, and their elements.

use bridge_engine::grid::{Handle, MaskedColumn, MaskedParts, Subset};
use bridge_engine::mask::Mask;
use bridge_page::js::Js;
use bridge_records::loops::{keys, read};
use bridge_records::{holds_masked, js_of};
use vtable_tools::Result;

use crate::columns::id_of;
use crate::{AgGrid, ask, attribute_selector, loops};

/// What turns a cell's value into text. Each is tried on the records, to see what it reads.
const TEXT_RULES: [&str; 3] = ["colDef.valueFormatter", "colDef.tooltipValueGetter", "colDef.tooltip"];
const FIELDS: [&str; 3] = ["colDef.field", "colDef.colId", "colDef.tooltipField"];
/// These are given the whole record, and can't be tried.
const COMPONENTS: [&str; 4] = [
    "colDef.cellRenderer",
    "colDef.cellRendererSelector",
    "colDef.tooltipComponent",
    "colDef.tooltipComponentSelector",
];
const VALUE_RENDERERS: [&str; 3] =
    ["agCheckboxCellRenderer", "agAnimateShowChangeCellRenderer", "agAnimateSlideCellRenderer"];
/// They are outside their cells, and do not say which those are.
const TOOLTIPS: &str = ".ag-tooltip, .ag-tooltip-custom";

impl AgGrid {
    pub fn masked_columns(&self, mask: &Mask, records: Subset<'_>) -> Result<Vec<MaskedColumn>> {
        if self.beans().is_nullish() {
            return Ok(Vec::new());
        }
        // Pinned rows, and those drawn just out of sight, are in the page too.
        let drawn = read(&self.ask("rowRenderer", "getAllRowCtrls"), &Js::of("rowNode"))?;
        let nodes = self.nodes_of(records)?.call("concat", (&drawn,))?;
        let columns = self.placed_columns();
        let reads: Vec<_> =
            columns.iter().map(|(column, _)| self.reads_masked(column, mask, &nodes)).collect();
        let may_render_masked = columns.iter().any(|(column, _)| has_component(column))
            && (reads.contains(&true)
                || keys(&read(&nodes, &Js::of("data"))?, u32::MAX as usize)?
                    .iter()
                    .any(|key| mask.covers(key))
                || holds_masked(&read(&drawn, &Js::of("data"))?));
        let masked = columns
            .into_iter()
            .zip(reads)
            .filter(|((column, _), reads)| *reads || (may_render_masked && has_component(column)));
        let described = masked.map(|((column, place), _)| MaskedColumn {
            line: place.line(),
            field: column.get("colDef.field").string(),
            title: self.name_of(&column),
            definition: Handle::new(column),
        });
        Ok(described.collect())
    }

    fn reads_masked(&self, column: &Js, mask: &Mask, nodes: &Js) -> bool {
        let is_rule = |rule: &Js| rule.is_function() || rule.string().is_some();
        let rules: Js = TEXT_RULES.into_iter().map(|path| column.get(path)).filter(is_rule).collect();
        let is_plain = !column.get("colDef.valueGetter").is_truthy()
            && !self.has_format(column)
            && !TEXT_RULES.into_iter().skip(1).any(|path| is_rule(&column.get(path)));
        let is_traced_clear = || {
            let paths = loops::paths_read(&self.beans(), column, nodes, &rules);
            paths.is_ok_and(|paths| !paths.iter().any(|path| mask.covers(path)))
        };
        FIELDS.into_iter().filter_map(|path| column.get(path).string()).any(|field| mask.covers(&field))
            || !(is_plain || is_traced_clear())
    }

    pub fn selectors_of_masked(&self, parts: &MaskedParts) -> Vec<String> {
        let cells = parts.columns.iter().map(|column| {
            let id = attribute_selector("col-id", &id_of(&js_of(&column.definition)));
            // A key on the header would sort.
            format!(":is(.ag-cell, .ag-header-cell){id}")
        });
        let whole = parts.is_whole.then(|| ".ag-root".into());
        let full_width = self.is_on("isFullWidthRow").then(|| ".ag-full-width-row".into());
        let inner = cells.chain(whole).chain(full_width).collect::<Vec<_>>().join(", ");
        if inner.is_empty() {
            return Vec::new();
        }
        let grid = attribute_selector("grid-id", &ask(&self.api, "getGridId"));
        vec![format!("{grid} :is({inner})"), TOOLTIPS.into()]
    }
}

fn has_component(column: &Js) -> bool {
    let is_apps =
        |own: Js| own.is_truthy() && own.string().is_none_or(|name| !VALUE_RENDERERS.contains(&&*name));
    COMPONENTS.into_iter().map(|path| column.get(path)).any(is_apps)
}

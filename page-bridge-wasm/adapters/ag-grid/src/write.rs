//! The write step.

use bridge_engine::grid::{
    Baseline, Batch, Editability, Field, GridColumn, GridStructure, GridWrite, Purpose, Record, Records,
    Stored,
};
use bridge_engine::value::Value;
use bridge_page::dom::invoke;
use bridge_page::js::Js;
use bridge_records::{JsBaseline, js_of, original, stored, to_big_int};
use vtable_tools::Result;

use crate::AgGrid;
use crate::cell::Rows;
use crate::editor::Editor;

const FLASH_COLOUR: &str = "rgb(255 196 0/45%)";
const FLASH_MS: u32 = 1200;

impl GridWrite for AgGrid {
    fn editability(&self, column: &GridColumn) -> Editability {
        let own = js_of(&column.definition);
        let rule = own.get("colDef.editable");
        let is_stored = !column.accessor.is_computed() || self.can_set_computed(column);
        let editable = rule.is_truthy() && is_stored && column.place.line().is_some() && self.can_edit();
        let is_same_for_all = ["colDef.cellEditorSelector", "colDef.cellEditorParams"]
            .into_iter()
            .all(|path| !own.get(path).is_function());
        let editor = (editable && is_same_for_all).then(|| Editor::of(self, &own, &Js::object([])).ok());
        Editability {
            editable,
            per_record: editable && rule.is_function(),
            options: editor.flatten().and_then(|editor| editor.options()),
        }
    }

    fn has_opaque_editor(&self, column: &GridColumn) -> bool {
        // A selector's choice, or a function's parameters, are asked for the first row.
        let first = self.nodes().map(|nodes| nodes.item(0)).unwrap_or_default();
        Editor::of(self, &js_of(&column.definition), &first).is_ok_and(|editor| editor.is_opaque())
    }

    fn can_set_computed(&self, column: &GridColumn) -> bool {
        js_of(&column.definition).get("colDef.valueSetter").is_truthy() || self.is_on("readOnlyEdit")
    }

    fn to_stored_like(&self, value: &Value, example: &Stored) -> Option<Result<Stored>> {
        original(example).raw().is_bigint().then(|| to_big_int(value).map(stored))
    }

    fn batch(&self, records: &[Record], purpose: Purpose) -> Result<Box<dyn Batch + '_>> {
        Ok(Box::new(Rows::new(self, records, purpose)))
    }

    fn flash(&self, cells: &[(&Record, &GridColumn)]) -> Result<()> {
        let drawn = self.bean("rowRenderer").call("getCellCtrls", ())?.items();
        let drawn = drawn.map(|cell| (cell.get("rowNode.data"), cell.get("column"), cell));
        let changed: Vec<_> =
            cells.iter().map(|(record, own)| (js_of(&record.0), js_of(&own.definition))).collect();
        let set =
            Js::global().get("Set").construct((changed.iter().map(|(data, _)| data).collect::<Js>(),))?;
        let colours = Js::from_iter([FLASH_COLOUR, FLASH_COLOUR, "transparent"]);
        let fade = Js::object([("backgroundColor", colours.into())]);
        drawn
            .filter(|(data, ..)| set.call("has", (data,)).is_ok_and(|has| has.is_truthy()))
            .filter(|(data, column, _)| changed.iter().any(|own| own.0 == *data && own.1 == *column))
            .filter_map(|(.., cell)| crate::viewport::element_of(&cell))
            .try_for_each(|element| invoke(&element, "animate", (&fade, FLASH_MS)).map(drop))
    }

    fn baseline(&self, records: &Records, added: &[Record], fields: &[&Field]) -> Result<Box<dyn Baseline>> {
        Ok(Box::new(JsBaseline::new(self, records, added, fields)?))
    }

    fn structure(&self) -> Result<&dyn GridStructure> {
        self.check_rows_may_change().map(|()| self as _)
    }
}

impl AgGrid {
    /// Whether the app has registered any editor's module.
    pub fn can_edit(&self) -> bool {
        self.bean("editSvc").is_object()
    }

    pub fn edits_whole_rows(&self) -> bool {
        self.option("editType").text() == "fullRow"
    }
}

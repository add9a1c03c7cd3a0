//! Asks the app whether a user could put a value in a cell, without opening an editor.

use bridge_engine::grid::{Accessor, Cell, Editability, GridColumn, GridRead, Kind, Place, Verdict};
use bridge_engine::value::Value;
use bridge_grid::{EditorInfo, EditorKind};
use bridge_page::dom;
use bridge_page::js::{Js, repeated, thrown};
use bridge_records::{Access, holds_masked, is_read_only, value_of};
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use crate::cell::ConfirmedCell;
use crate::columns::define_of;
use crate::loops::{editor_at, may_refuse};
use crate::{VTable, cell_args, cell_to_js};

/// How many cells are asked when a function chooses the editor.
const SAMPLED_CELLS: usize = 50;

#[derive(Clone)]
pub struct Editor {
    object: Js,
    /// False if it takes any value, as VTable's own text editors do.
    pub may_refuse: bool,
}

impl VTable {
    fn editor_at(&self, at: Cell) -> Result<Option<Editor>> {
        Ok(editor_at(&self.table, at)?.map(|object| Editor { may_refuse: may_refuse(&object), object }))
    }

    /// VTable also claims an editor for row numbers, totals and group titles, but never opens it there.
    pub fn describe_editor(&self, at: Cell) -> Option<EditorInfo> {
        let is_header = self.table.call("isHeader", cell_args(at)).ok()?.is_truthy();
        let has_data = is_header || self.kind() == Kind::Pivot || self.object_at(at).is_some();
        let editor = self.editor_at(at).ok()?.filter(|_| has_data && at.col >= self.row_number_columns())?;
        let options = editor.options();
        let kind = if options.is_some() {
            EditorKind::List
        } else if editor.object.has("editorType") {
            EditorKind::Input
        } else {
            EditorKind::Custom
        };
        Some(EditorInfo { kind, options })
    }

    pub fn column_editability(&self, column: &GridColumn) -> Editability {
        let setting = define_of(column).get("editor").or_else(|| self.table.get("options.editor"));
        let is_stored = !column.accessor.is_computed();
        let line = match column.place {
            Place::Line(_) if column.toggle.is_some() => {
                let disable = define_of(column).get("disable");
                return Editability {
                    editable: disable != Js::of(true),
                    per_record: disable.is_function() || column.is_mixed,
                    options: None,
                };
            }
            Place::Line(line) if is_stored => line,
            Place::Indicator if self.kind() == Kind::Pivot => {
                return Editability {
                    editable: setting.is_truthy(),
                    per_record: setting.is_truthy(),
                    options: None,
                };
            }
            _ => return Editability::default(),
        };
        let (start, per_record) = (self.body_start(), setting.is_function());
        let asked = if per_record { self.source().len().min(SAMPLED_CELLS) } else { 1 };
        let cells = (start..start + asked).map(|along| self.cell_at(line, along));
        let editor = cells
            .filter(|at| !per_record || self.object_at(*at).is_some())
            .find_map(|at| self.editor_at(at).ok()?);
        Editability {
            editable: per_record || editor.is_some(),
            per_record,
            options: editor.and_then(|editor| editor.options()),
        }
    }
}

impl Editor {
    /// The choices of a list editor.
    fn options(&self) -> Option<Vec<Value>> {
        let options = self.object.get("editorConfig.values");
        options.is_array().then(|| {
            options.items().map(|option| value_of(&option.get("value").or_else(|| option.clone()))).collect()
        })
    }
}

impl ConfirmedCell<'_> {
    /// Refuses a cell that the user could not edit. Returns its editor, unless it is a checkbox or the like.
    pub fn find_editor(&self) -> Result<Option<Editor>> {
        let refuse = |why: &str| Err(Code::NotEditable.error(why));
        if self.grid.table.get("internalProps.customMergeCell").is_truthy()
            && self.grid.table.call("getCustomMerge", cell_args(self.at))?.is_truthy()
        {
            return refuse("The app draws a merged cell of its own over it.");
        }
        self.grid.sheet().map_or(Ok(()), |sheet| sheet.check_editable())?;
        if self.toggle()?.is_some() {
            return self.check_toggle().map(|()| None);
        }
        let (holder, key) = self.column.accessor.holder(&self.record)?;
        let stored = holder.at(repeated(key));
        if stored.is_promise() || stored.is_function() {
            return refuse("The app fetches this value on demand.");
        }
        if is_read_only(&holder, key) {
            return refuse(
                "The app has frozen the record or made the field read-only, so VTable can't write to it, for a user either. An immutable store must give the grid copies.",
            );
        }
        if holds_masked(&stored) {
            return Err(bridge_engine::mask::refusal("A part of this value"));
        }
        self.grid
            .editor_at(self.at)?
            .map_or_else(|| refuse("The cell has no editor."), |editor| Ok(Some(editor)))
    }

    pub fn verdict(&self, editor: &Editor, value: &Js) -> Result<Verdict> {
        // A new record's empty cell is not a choice from the list.
        if let Some(options) = self.options_without(editor, value)?.filter(|_| *value != Js::UNDEFINED) {
            return Ok(Verdict::NotAmong(options));
        }
        let accepts = |answer: Js| {
            answer == Js::of(true)
                || matches!(answer.string().as_deref(), Some("validate-exit" | "validate-not-exit"))
        };
        let answer = self.run_validator(editor, value)?;
        Ok(if answer.is_promise() {
            Verdict::Pending(Box::pin(async move { answer.settled().await.map(accepts) }))
        } else if accepts(answer) {
            Verdict::Accepted
        } else {
            Verdict::Refused
        })
    }

    /// The options, if the editor has a list and `value` is not on it, neither as it is nor as it would be shown.
    fn options_without(&self, editor: &Editor, value: &Js) -> Result<Option<Vec<Value>>> {
        let Some(options) = editor.options() else { return Ok(None) };
        let offers = |value: &Js| options.iter().any(|option| option.to_text() == value_of(value).to_text());
        let label = || {
            let (Some(format), Accessor::Key(key)) = (&self.column.format, &self.column.accessor) else {
                return Ok(None);
            };
            let changed = Js::global().get("Object").call("assign", (Js::object([]), &self.record))?;
            changed.put(key, value)?;
            // A formatter may well throw on a value that it has never met.
            Ok(format.get(&changed).ok())
        };
        Ok((!offers(value) && !label()?.is_some_and(|label| offers(&label))).then_some(options))
    }

    /// Runs the editor's validator on `value`, in the form that the editor itself would hand over.
    fn run_validator(&self, editor: &Editor, value: &Js) -> Result<Js> {
        let editor = &editor.object;
        if !editor.get("validateValue").is_function() {
            return Ok(Js::of(true));
        }
        let text = Js::of(value_of(value).to_text());
        let (before, at) = (self.column.accessor.get(&self.record)?, cell_to_js(self.at));
        let ask = |offered: Js| {
            // Validators written for old versions take no arguments and ask their editor.
            let answer = offered.clone();
            let get_value = Closure::<dyn Fn() -> JsValue>::new(move || (&answer).into());
            editor.with_property("getValue", get_value.as_ref(), || {
                editor.call("validateValue", (&offered, &before, &at, &self.grid.table))
            })?
        };
        if !editor.has("editorType") {
            // An editor of the app's own may deal in typed values or in text, and only trying tells which.
            return ask(value.clone()).or_else(|error| ask(text).map_err(|_| error));
        }
        // VTable's editors, and those built on them, read an input. Given one, they show what they make of it.
        let new_input = || dom::document().create_element("textarea").map(Js::of).map_err(thrown);
        let input = self.addresses.spare_input.take().map_or_else(new_input, Ok)?;
        if input.get("value") != text {
            input.set("value", &text)?;
        }
        input.call("setCustomValidity", ("",))?;
        let verdict = editor.with_property("element", &input, || {
            let typed =
                editor.call("getValue", ()).ok().filter(|typed| value_of(typed).to_text() == text.text());
            ask(typed.unwrap_or_else(|| value.clone()))
        })??;
        // An async validator may still read it.
        self.addresses.spare_input.set(Some(input).filter(|_| !verdict.is_promise()));
        Ok(verdict)
    }
}

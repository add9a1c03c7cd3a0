//! Asks the app whether a user could put a value in a cell, without opening an editor.

use bridge_engine::value::Value;
use bridge_page::js::{Js, repeated};
use serde::Serialize;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use super::{Accessor, Cell, DataCell, Grid, GridColumn, Kind, Place, value_of};

/// How many cells are asked when a function chooses the editor.
const SAMPLED_CELLS: usize = 50;

pub struct Editor(Js);

/// What a column allows, for describing it. Each edit asks again, cell by cell.
#[derive(Default)]
pub struct Editability {
    pub editable: bool,
    /// The app decides for each record.
    pub per_record: bool,
    pub options: Option<Vec<Value>>,
}

#[derive(Serialize)]
pub struct EditorInfo {
    /// `list`, `input`, or `custom` for one of the app's own.
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<Vec<Value>>,
}

/// A validator's answer, which may still be on its way.
pub struct Verdict(Js);

impl Verdict {
    pub fn is_pending(&self) -> bool {
        self.0.is_promise()
    }

    pub async fn settled(self) -> Result<Self> {
        self.0.settled().await.map(Self)
    }

    pub fn accepts(&self) -> bool {
        self.0 == Js::of(true)
            || matches!(self.0.string().as_deref(), Some("validate-exit" | "validate-not-exit"))
    }
}

impl Grid {
    /// The cell whose editor the user has open.
    pub fn typing_in(&self) -> Option<Cell> {
        let editing = self.0.get("editorManager");
        editing.get("editingEditor").is_truthy().then(|| Cell::from_js(&editing.get("editCell")))?
    }

    fn editor_at(&self, at: Cell) -> Result<Option<Editor>> {
        let editing = self.0.get("editorManager");
        let ask = || self.0.call("getEditor", at.args());
        // getEditor closes the editors in this cache, which may hold the one that the user is typing in.
        let editor = if editing.is_object() {
            editing.with_property("cacheLastSelectedCellEditor", Js::object([]), ask)?
        } else {
            ask()
        }?;
        Ok((editor.is_object() && !editor.get("editorConfig.readonly").is_truthy()).then_some(Editor(editor)))
    }

    /// VTable also claims an editor for row numbers, totals and group titles, but never opens it there.
    pub fn editor_info(&self, at: Cell) -> Option<EditorInfo> {
        const LISTED_OPTIONS: usize = 30;
        let is_header = self.0.call("isHeader", at.args()).ok()?.is_truthy();
        let has_data = is_header || self.kind() == Kind::Pivot || self.record_at(at).is_some();
        let editor = self.editor_at(at).ok()?.filter(|_| has_data && at.col >= self.row_number_columns())?;
        let options: Option<Vec<_>> =
            editor.options().map(|options| options.iter().take(LISTED_OPTIONS).map(Value::brief).collect());
        let kind = if options.is_some() {
            "list"
        } else if editor.0.has("editorType") {
            "input"
        } else {
            "custom"
        };
        Some(EditorInfo { kind, options })
    }

    pub fn editability(&self, column: &GridColumn) -> Editability {
        let setting = column.define.get("editor").or_else(|| self.0.get("options.editor"));
        let is_stored = !matches!(column.accessor, Accessor::Computed(_));
        let line = match column.place {
            Place::Line(_) if column.toggle.is_some() => {
                let disable = column.define.get("disable");
                return Editability {
                    editable: disable != Js::of(true),
                    per_record: disable.is_function(),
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
            .filter(|at| !per_record || self.record_at(*at).is_some())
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
        let options = self.0.get("editorConfig.values");
        options.is_array().then(|| {
            options.items().map(|option| value_of(&option.get("value").or_else(|| option.clone()))).collect()
        })
    }
}

impl DataCell<'_> {
    /// Refuses a cell that the user could not edit. Returns its editor, unless it is a checkbox or the like.
    pub fn editor(&self) -> Result<Option<Editor>> {
        let refuse = |why: &str| Err(Code::NotEditable.error(why));
        if self.grid.0.get("internalProps.customMergeCell").is_truthy()
            && self.grid.0.call("getCustomMerge", self.at.args())?.is_truthy()
        {
            return refuse("The app draws a merged cell of its own over it.");
        }
        if self.column.toggle.is_some() {
            return self.check_toggle().map(|()| None);
        }
        let (holder, key) = self.column.accessor.holder(&self.record)?;
        let stored = holder.at(repeated(key));
        if stored.is_promise() || stored.is_function() {
            return refuse("The app fetches this value on demand.");
        }
        if super::holds_masked(&stored) {
            return Err(bridge_engine::mask::refusal("A part of this value"));
        }
        self.grid
            .editor_at(self.at)?
            .map_or_else(|| refuse("The cell has no editor."), |editor| Ok(Some(editor)))
    }

    /// The options, if the editor has a list and `value` is not on it, neither as it is nor as it would be shown.
    pub fn options_without(&self, editor: &Editor, value: &Js) -> Result<Option<Vec<Value>>> {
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
    pub fn validate(&self, editor: &Editor, value: &Js) -> Result<Verdict> {
        let editor = &editor.0;
        if !editor.get("validateValue").is_function() {
            return Ok(Verdict(Js::of(true)));
        }
        let text = Js::of(value_of(value).to_text());
        let (before, at) = (
            self.column.accessor.get(&self.record)?,
            Js::object([("col", self.at.col.into()), ("row", self.at.row.into())]),
        );
        let ask = |offered: Js| {
            // Validators written for old versions take no arguments and ask their editor.
            let answer = offered.clone();
            let get_value = Closure::<dyn Fn() -> JsValue>::new(move || (&answer).into());
            editor.with_property("getValue", get_value.as_ref(), || {
                editor.call("validateValue", (&offered, &before, &at, &self.grid.0))
            })?
        };
        if !editor.has("editorType") {
            // An editor of the app's own may deal in typed values or in text, and only trying tells which.
            return ask(value.clone()).or_else(|error| ask(text).map_err(|_| error)).map(Verdict);
        }
        // VTable's editors, and those built on them, read an input. Given one, they show what they make of it.
        let input = Js::global().get("document").call("createElement", ("textarea",))?;
        input.set("value", &text)?;
        let verdict = editor.with_property("element", input, || {
            let typed =
                editor.call("getValue", ()).ok().filter(|typed| value_of(typed).to_text() == text.text());
            ask(typed.unwrap_or_else(|| value.clone()))
        });
        verdict?.map(Verdict)
    }
}

//! Changing a workbook through Univer's commands, and hearing of the changes that move cells.

use std::rc::Rc;

use bridge_engine::value::Value;
use bridge_page::js::Js;
use js_sys::{Array, Function, Reflect};
use vtable_tools::{Code, Error, Result};
use wasm_bindgen::prelude::*;

use super::cells::{BOOLEAN, EXTRAS, NUMBER, text_type};
use super::formats::only_format;
use super::{Book, Sheet, area, json, matrix, range};
use crate::address::{Area, Axis, Lines, Pos};
use crate::cell::{Cell, Cells};
use crate::shift_log::{Event, Shift};

/// Commands on rows and columns select what they touched and scroll to it.
const SELECT: &str = "sheet.operation.set-selections";
pub const ACTIVATE: &str = "sheet.operation.set-worksheet-active";
/// Univer's default for `largeSheetCellCountThreshold`.
const LARGE_SHEET_CELLS: usize = 6000;

pub fn vetoed() -> Error {
    Code::NotEditable.error("The app refused the change. Nothing was changed.")
}

fn succeeded(has_worked: bool) -> Result<()> {
    if has_worked { Ok(()) } else { Err(vetoed()) }
}

impl Book {
    pub(super) fn run(&self, command: &str, params: Js) -> Result<()> {
        params.set("unitId", &self.id)?;
        succeeded(self.api.call("syncExecuteCommand", (command, params))?.is_truthy())
    }

    /// Leaves the user's selection alone during `work`, until another sheet is shown. Without a selection of its
    /// own, that sheet would leave the formula bar and the keyboard with the last one.
    pub(super) fn keeping_selection(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let has_turned = Rc::new(std::cell::Cell::new(false));
        let is_dropped = move |id: &JsValue| {
            has_turned.set(has_turned.get() || id == ACTIVATE);
            id == SELECT && !has_turned.get()
        };
        self.ignoring(is_dropped, work)
    }

    /// Drops the requests for some commands during `work`.
    fn ignoring(
        &self,
        is_dropped: impl Fn(&JsValue) -> bool + Clone + 'static,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        type Execute = dyn Fn(JsValue, JsValue, JsValue) -> std::result::Result<JsValue, JsValue>;
        let service = self.api.get("_commandService");
        let filter = |method| {
            let (service, original, is_dropped) = (service.clone(), service.get(method), is_dropped.clone());
            Closure::<Execute>::new(move |id: JsValue, params, options| match is_dropped(&id) {
                true => Ok(JsValue::TRUE),
                false => {
                    let original = original.raw().unchecked_ref::<Function>();
                    Reflect::apply(original, service.raw(), &Array::of3(&id, &params, &options))
                }
            })
        };
        let (now, later) = (filter("syncExecuteCommand"), filter("executeCommand"));
        service.with_property("syncExecuteCommand", now.as_ref(), || {
            service.with_property("executeCommand", later.as_ref(), work)?
        })?
    }

    /// Refuses while the user types in a cell that `matters`: their Enter would overwrite it, or land elsewhere.
    pub fn check_not_typing(&self, matters: impl Fn(&str, Pos) -> bool) -> Result<()> {
        if !self.facade.call_if_present("isCellEditing", ())?.is_truthy() {
            return Ok(());
        }
        let place = self.service("univer.sheet-editor-bridge.service")?.call("getEditLocation", ())?;
        let index = |name| place.get(name).index().unwrap_or(0);
        let pos = Pos { row: index("row"), col: index("column") };
        match matters(&place.get("sheetId").text(), pos) {
            true => Err(Code::Busy.error(format!(
                "The user is typing in {pos}. Nothing was changed; call again once they have finished."
            ))),
            false => Ok(()),
        }
    }

    /// The user stays on their sheet.
    pub fn add_sheet(&self, name: &str) -> Result<()> {
        let sheet = Js::object([("name", name.into())]);
        self.ignoring(
            |id| id == ACTIVATE,
            || self.run("sheet.command.insert-sheet", Js::object([("sheet", sheet.into())])),
        )
    }

    /// Calls `on_shift` for as long as Univer lives, with each change that moves this workbook's cells.
    pub fn listen(&self, on_shift: impl Fn(Event) + 'static) -> Result<()> {
        let id = self.id.clone();
        let listener = Closure::<dyn Fn(JsValue)>::new(move |command| {
            let command = Js::of(command);
            let params = command.get("params");
            if let Some(name) = command.get("id").text().strip_prefix("sheet.mutation.")
                && params.get("unitId").text() == id
                && let Some(event) = event(name, &params)
            {
                on_shift(event);
            }
        });
        self.api
            .get("_commandService")
            .call("onCommandExecuted", (bridge_page::recovery::permanent_listener(listener.into_js_value()),))
            .map(drop)
    }
}

fn event(mutation: &str, params: &Js) -> Option<Event> {
    let lines = |axis: Axis| {
        let range = area(&params.get("range"))?;
        Some(Lines { axis, at: axis.of((range.first.row, range.first.col)), count: axis.of(range.size()) })
    };
    let shift = match mutation {
        "insert-row" => Shift::Inserted(lines(Axis::Rows)?),
        "insert-col" => Shift::Inserted(lines(Axis::Cols)?),
        "remove-rows" => Shift::Deleted(lines(Axis::Rows)?),
        "remove-col" => Shift::Deleted(lines(Axis::Cols)?),
        "move-rows" | "move-columns" | "move-range" | "reorder-range" => Shift::Rearranged,
        _ => return None,
    };
    let sheet = params.get("subUnitId").or_else(|| params.get("from.subUnitId")).text();
    Some(Event { sheet, shift })
}

impl Sheet {
    fn run(&self, command: &str, params: Js) -> Result<()> {
        params.set("subUnitId", &self.id)?;
        self.book.run(command, params)
    }

    /// Turns the cells `before` into those `after`, and first grows the sheet to hold them.
    pub fn write(&self, before: &Cells, after: &Cells) -> Result<()> {
        let Some(area) = Area::around(after.keys().copied()) else { return Ok(()) };
        let (rows, cols) = self.size()?;
        self.resize((rows.max(area.last.row + 1), cols.max(area.last.col + 1)))?;
        // A command that sets anything but styles drops the formula of each cell that it gives none.
        let (mut contents, mut styles) = (Vec::new(), Vec::new());
        for ((pos, new), old) in after.iter().zip(before.values()) {
            let (list, raw) = match new.has_input_of(old) {
                false => (&mut contents, typed(new)?),
                true if old.formula.is_some() || old.is_empty() => (&mut styles, Js::object([])),
                // Given only a number format, Univer would guess the type anew.
                true => (&mut contents, Js::object([("t", stored(new).1)])),
            };
            if new.format != old.format {
                raw.set("s", only_format(new.format.as_deref()))?;
            }
            list.push(Ok((*pos, raw)));
        }
        for cells in [contents, styles].into_iter().filter(|cells| !cells.is_empty()) {
            // Without a range it would need a selection, though it then goes by the matrix.
            let params =
                Js::object([("range", range(area).into()), ("value", matrix(cells.into_iter())?.into())]);
            self.run("sheet.command.set-range-values", params)?;
        }
        Ok(())
    }

    /// Adds or takes away rows and columns at the end, and leaves formulas as they are.
    pub fn resize(&self, (rows, cols): (usize, usize)) -> Result<()> {
        let now = self.size()?;
        if rows != now.0 {
            self.run("sheet.command.set-worksheet-row-count", Js::object([("rowCount", rows.into())]))?;
        }
        if cols != now.1 {
            self.run("sheet.command.set-worksheet-column-count", Js::object([("columnCount", cols.into())]))?;
        }
        Ok(())
    }

    pub fn insert(&self, Lines { axis, at, count }: Lines) -> Result<()> {
        let length = self.length(axis)?;
        let (method, anchor) = match at < length {
            true => (axis.of(("insertRowsBefore", "insertColumnsBefore")), at),
            false => (axis.of(("insertRowsAfter", "insertColumnsAfter")), at.saturating_sub(1)),
        };
        self.facade.call(method, (anchor, count))?;
        succeeded(self.length(axis)? == length + count)
    }

    pub fn delete(&self, Lines { axis, at, count }: Lines) -> Result<()> {
        let length = self.length(axis)?;
        self.facade.call(axis.of(("deleteRows", "deleteColumns")), (at, count))?;
        succeeded(self.length(axis)? + count == length)
    }

    pub fn rename(&self, name: &str) -> Result<()> {
        self.run("sheet.command.set-worksheet-name", Js::object([("name", name.into())]))
    }

    pub fn remove(&self) -> Result<()> {
        self.run("sheet.command.remove-sheet", Js::object([]))
    }

    /// Univer deletes a large sheet for good, and empties the user's undo stack.
    pub fn is_too_large_to_restore(&self) -> Result<bool> {
        let limit =
            self.book.sheets_config()?.get("largeSheetOperation.largeSheetCellCountThreshold").index();
        Ok(self.stored_positions()?.len() >= limit.unwrap_or(LARGE_SHEET_CELLS))
    }

    pub fn activate(&self) -> Result<()> {
        self.run(ACTIVATE, Js::object([]))
    }
}

/// A value and its type. One with no type would be guessed at: "007" as 7.
fn stored(cell: &Cell) -> (JsValue, JsValue) {
    match &cell.value {
        _ if cell.formula.is_some() => (JsValue::NULL, JsValue::NULL),
        Value::Null => (JsValue::NULL, JsValue::NULL),
        Value::Bool(flag) => (u8::from(*flag).into(), BOOLEAN.into()),
        Value::Number(number) => ((*number).into(), NUMBER.into()),
        text => (text.to_text().into(), text_type(&text.to_text(), cell.format.as_deref()).into()),
    }
}

/// A bare null would take the style with it.
fn typed(cell: &Cell) -> Result<Js> {
    let (value, kind) = stored(cell);
    let formula = cell.formula.as_ref().map_or(JsValue::NULL, JsValue::from);
    let raw = Js::object([("v", value), ("t", kind), ("f", formula), ("si", JsValue::NULL)]);
    for name in EXTRAS {
        let kept = cell.extras.iter().find(|(own, _)| *own == name);
        raw.set(name, kept.map_or(Ok(Js::NULL), |(_, text)| json("parse", text))?)?;
    }
    Ok(raw)
}

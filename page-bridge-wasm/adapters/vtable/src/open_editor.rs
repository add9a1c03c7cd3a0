//! The editor that is open in a cell.

use std::cell::Cell;
use std::rc::Rc;

use bridge_grid::OpenEditor;
use bridge_page::dom::ancestors;
use bridge_page::js::Js;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;
use web_sys::Element;

pub struct WatchedEditor {
    manager: Js,
    editor: Js,
    was_asked_to_finish: Rc<Cell<bool>>,
    restore: Box<dyn Fn() -> Result<()>>,
    _spy: Closure<dyn Fn(JsValue) -> JsValue>,
}

impl WatchedEditor {
    pub fn of(table: &Js) -> Result<Option<Self>> {
        let manager = table.get("editorManager");
        let Some(editor) = manager.get("editingEditor").present() else { return Ok(None) };
        let (asked, complete, this) =
            (Rc::new(Cell::new(false)), manager.get("completeEdit"), manager.clone());
        let flag = asked.clone();
        let spy = Closure::<dyn Fn(JsValue) -> JsValue>::new(move |event: JsValue| {
            // With an event it is only asked whether a press fell outside the editor.
            flag.set(flag.get() || event.is_undefined());
            complete.apply(&this, (event,)).unwrap_or_else(|_| Js::of(false)).into()
        });
        let restore = Box::new(manager.override_property("completeEdit", spy.as_ref().clone())?);
        Ok(Some(Self { manager, editor, was_asked_to_finish: asked, restore, _spy: spy }))
    }
}

impl OpenEditor for WatchedEditor {
    fn is_open(&self) -> bool {
        self.manager.get("editingEditor") == self.editor
    }

    fn is_validating(&self) -> bool {
        self.is_open() && self.manager.get("isValidatingValue").is_truthy()
    }

    fn owns(&self, element: &Element) -> bool {
        let claims = |method, element: &Element| {
            self.editor.call_if_present(method, (element,)).is_ok_and(|claims| claims.is_truthy())
        };
        ancestors(element)
            .take(10)
            .any(|element| claims("isEditorElement", &element) || claims("targetIsOnEditor", &element))
    }

    fn finish(&self) -> Result<()> {
        if self.is_open() && !self.was_asked_to_finish.get() {
            self.manager.call("completeEdit", ()).map(drop)
        } else {
            Ok(())
        }
    }

    fn cancel(&self) {
        if self.is_open() {
            self.manager.call("cancelEdit", ()).ok();
            // VTable leaves this set when a validator throws, and would then never finish another edit.
            self.manager.set("isValidatingValue", false).ok();
        }
    }
}

impl Drop for WatchedEditor {
    fn drop(&mut self) {
        (self.restore)().ok();
    }
}

//! Listens to VTable during a click or an edit, for proof of what the input did.

use std::cell::{Cell as Flag, RefCell};
use std::rc::Rc;

use bridge_page::dom::ancestors;
use bridge_page::js::{Js, Listener};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use super::{Block, Cell, Grid, Mark};

const EVENTS: [&str; 13] = [
    "click_cell",
    "dblclick_cell",
    "contextmenu_cell",
    "sort_click",
    "dropdown_icon_click",
    "dropdown_menu_click",
    "show_menu",
    "tree_hierarchy_state_change",
    "checkbox_state_change",
    "radio_state_change",
    "switch_state_change",
    "button_click",
    "icon_click",
];

/// Not one of VTable's: the mark's own shape was told of the click.
pub const SHAPE_CLICKED: &str = "shape_clicked";

/// The id that VTable gave a listener, and the listener.
type Subscription = (Js, Closure<dyn Fn(JsValue)>);

pub struct Hearing {
    grid: Grid,
    heard: Rc<RefCell<Vec<&'static str>>>,
    subscriptions: Vec<Subscription>,
    _shape: Option<Listener>,
}

impl Grid {
    /// Notes the events that are about `cells`.
    pub fn listen(&self, cells: Block, mark: Option<&Mark>) -> Result<Hearing> {
        let heard = Rc::new(RefCell::new(Vec::new()));
        let note = heard.clone();
        let shape = mark.map(|mark| {
            Listener::new(&bridge_page::js::Js::of((&mark.shape).clone()).unchecked_into::<web_sys::EventTarget>(), "pointertap", move |_| note.borrow_mut().push(SHAPE_CLICKED))
        });
        let mut hearing = Hearing {
            grid: self.clone(),
            heard: heard.clone(),
            subscriptions: Vec::new(),
            _shape: shape.transpose()?,
        };
        for name in EVENTS {
            let heard = heard.clone();
            let listener = Closure::<dyn Fn(JsValue)>::new(move |event| {
                // A sort names its field, and no cell.
                if Cell::from_js(&Js::of(event)).map_or(name == "sort_click", |at| cells.contains(at)) {
                    heard.borrow_mut().push(name);
                }
            });
            hearing.subscriptions.push((self.0.call("on", (name, listener.as_ref()))?, listener));
        }
        Ok(hearing)
    }
}

impl Hearing {
    pub fn heard(&self) -> Vec<&'static str> {
        self.heard.borrow().clone()
    }
}

impl Drop for Hearing {
    fn drop(&mut self) {
        for (id, _) in &self.subscriptions {
            self.grid.0.call("off", (id,)).ok();
        }
    }
}

/// The editor that is open in a cell.
pub struct OpenEditor {
    manager: Js,
    editor: Js,
    was_asked_to_finish: Rc<Flag<bool>>,
    restore: Box<dyn Fn() -> Result<()>>,
    _spy: Closure<dyn Fn(JsValue) -> JsValue>,
}

impl Grid {
    /// How many clicks open an editor, if clicks do.
    pub fn clicks_to_edit(&self) -> Option<u32> {
        let triggers =
            super::settings::as_list(self.0.get("options.editCellTrigger").or_else(|| Js::of("doubleclick")));
        [("click", 1), ("doubleclick", 2)]
            .into_iter()
            .find(|(name, _)| triggers.items().any(|trigger| trigger.text() == *name))
            .map(|(_, count)| count)
    }

    pub fn start_editing(&self, at: Cell) -> Result<()> {
        self.0.call("startEditCell", at.args()).map(drop)
    }

    pub fn open_editor(&self) -> Result<Option<OpenEditor>> {
        let manager = self.0.get("editorManager");
        let Some(editor) = manager.get("editingEditor").present() else { return Ok(None) };
        let (asked, complete, this) =
            (Rc::new(Flag::new(false)), manager.get("completeEdit"), manager.clone());
        let flag = asked.clone();
        let spy = Closure::<dyn Fn(JsValue) -> JsValue>::new(move |event: JsValue| {
            // With an event it is only asked whether a press fell outside the editor.
            flag.set(flag.get() || event.is_undefined());
            complete.apply(&this, (event,)).unwrap_or_else(|_| Js::of(false)).into()
        });
        let restore = Box::new(manager.override_property("completeEdit", spy.as_ref().clone())?);
        Ok(Some(OpenEditor { manager, editor, was_asked_to_finish: asked, restore, _spy: spy }))
    }
}

impl OpenEditor {
    pub fn is_open(&self) -> bool {
        self.manager.get("editingEditor") == self.editor
    }

    pub fn is_validating(&self) -> bool {
        self.is_open() && self.manager.get("isValidatingValue").is_truthy()
    }

    pub fn owns(&self, element: &Js) -> bool {
        let claims = |method, element: &Js| {
            self.editor.call_if_present(method, (element,)).is_ok_and(|claims| claims.is_truthy())
        };
        ancestors(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Element>())
            .take(10)
            .any(|element| claims("isEditorElement", &bridge_page::js::Js::of((&element).clone())) || claims("targetIsOnEditor", &bridge_page::js::Js::of((&element).clone())))
    }

    /// Does what leaving the cell would, unless a key or the editor itself has already.
    pub fn finish(&self) -> Result<()> {
        if self.is_open() && !self.was_asked_to_finish.get() {
            self.manager.call("completeEdit", ()).map(drop)
        } else {
            Ok(())
        }
    }

    pub fn cancel(&self) {
        if self.is_open() {
            self.manager.call("cancelEdit", ()).ok();
            // VTable leaves this set when a validator throws, and would then never finish another edit.
            self.manager.set("isValidatingValue", false).ok();
        }
    }
}

impl Drop for OpenEditor {
    fn drop(&mut self) {
        (self.restore)().ok();
    }
}

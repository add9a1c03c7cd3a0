//! Listens to VTable during a click, for proof of what the click did.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::grid::Block;
use bridge_grid::{EventLog, Evidence, Part};
use bridge_page::js::{Js, Listener};
use bridge_records::js_of;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use crate::cell_from;
use crate::shapes::hears_presses;

const EVENTS: [(&str, Evidence); 13] = [
    ("click_cell", Evidence::ClickCell),
    ("dblclick_cell", Evidence::DblclickCell),
    ("contextmenu_cell", Evidence::ContextmenuCell),
    ("sort_click", Evidence::SortClick),
    ("dropdown_icon_click", Evidence::DropdownIconClick),
    ("dropdown_menu_click", Evidence::DropdownMenuClick),
    ("show_menu", Evidence::ShowMenu),
    ("tree_hierarchy_state_change", Evidence::TreeHierarchyStateChange),
    ("checkbox_state_change", Evidence::CheckboxStateChange),
    ("radio_state_change", Evidence::RadioStateChange),
    ("switch_state_change", Evidence::SwitchStateChange),
    ("button_click", Evidence::ButtonClick),
    ("icon_click", Evidence::IconClick),
];

/// The id that VTable gave a listener, and the listener.
type Subscription = (Js, Closure<dyn Fn(JsValue)>);

pub struct Subscriptions {
    table: Js,
    heard: Rc<RefCell<Vec<Evidence>>>,
    subscriptions: Vec<Subscription>,
    has_listener: bool,
    _shape: Option<Listener>,
}

impl Subscriptions {
    pub fn new(table: &Js, cells: Block, part: Option<&Part>) -> Result<Self> {
        let heard = Rc::new(RefCell::new(Vec::new()));
        let has_listener = part.is_none_or(|part| hears_presses(&js_of(&part.shape)));
        let shape = part.map(|part| {
            let heard = heard.clone();
            Listener::new(&js_of(&part.shape).unchecked_into(), "pointertap", move |_| {
                heard.borrow_mut().push(Evidence::ShapeClicked)
            })
        });
        let mut all = Self {
            table: table.clone(),
            heard,
            subscriptions: Vec::new(),
            has_listener,
            _shape: shape.transpose()?,
        };
        for (name, evidence) in EVENTS {
            let heard = all.heard.clone();
            let listener = Closure::<dyn Fn(JsValue)>::new(move |event| {
                // A sort names its field, and no cell.
                if cell_from(&Js::of(event)).map_or(evidence == Evidence::SortClick, |at| cells.contains(at))
                {
                    heard.borrow_mut().push(evidence);
                }
            });
            all.subscriptions.push((table.call("on", (name, listener.as_ref()))?, listener));
        }
        Ok(all)
    }
}

impl EventLog for Subscriptions {
    fn heard(&self) -> Vec<Evidence> {
        self.heard.borrow().clone()
    }

    fn has_listener(&self) -> bool {
        self.has_listener
    }
}

impl Drop for Subscriptions {
    fn drop(&mut self) {
        for (id, _) in &self.subscriptions {
            self.table.call("off", (id,)).ok();
        }
    }
}

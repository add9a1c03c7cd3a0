//! The DOM events that show that a click reached a cell.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_grid::{EventLog, Evidence, Part, PartKind};
use bridge_page::dom::as_element;
use bridge_page::js::{Js, Listener};
use vtable_tools::Result;
use web_sys::Element;

use crate::parts::is_in;

const CELL_EVENTS: [(&str, Evidence); 3] = [
    ("click", Evidence::ClickCell),
    ("dblclick", Evidence::DblclickCell),
    ("contextmenu", Evidence::ContextmenuCell),
];

pub struct ClickLog {
    heard: Rc<RefCell<Vec<Evidence>>>,
    _listeners: Vec<Listener>,
}

impl ClickLog {
    /// `is_in_cell` is asked about each event's target, since the app may draw the cell anew during the click.
    pub fn start(
        surface: &Element,
        is_in_cell: impl Fn(&Element) -> bool + 'static,
        part: Option<&Part>,
    ) -> Result<Self> {
        let (heard, is_in_cell) = (Rc::<RefCell<Vec<_>>>::default(), Rc::new(is_in_cell));
        let listen = |(name, sign): (&'static str, Evidence)| {
            let (heard, is_in_cell, part) = (heard.clone(), is_in_cell.clone(), part.cloned());
            Listener::capturing(surface, name, move |event| {
                let Some(target) = as_element(Js::of(event).get("target")).filter(|own| is_in_cell(own))
                else {
                    return;
                };
                let pressed =
                    part.as_ref().filter(|part| sign == Evidence::ClickCell && is_in(part, &target));
                heard.borrow_mut().extend([sign].into_iter().chain(pressed.map(|part| sign_of(part.kind))));
            })
        };
        Ok(Self { _listeners: CELL_EVENTS.into_iter().map(listen).collect::<Result<_>>()?, heard })
    }
}

/// A toggle's state shows in the cell's look, so a click on one proves no more than that it arrived.
fn sign_of(kind: PartKind) -> Evidence {
    match kind {
        PartKind::Sort => Evidence::SortClick,
        PartKind::Menu => Evidence::DropdownIconClick,
        PartKind::Button => Evidence::ButtonClick,
        _ => Evidence::ShapeClicked,
    }
}

impl EventLog for ClickLog {
    fn heard(&self) -> Vec<Evidence> {
        self.heard.borrow().clone()
    }
}

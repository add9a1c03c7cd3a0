//! The notices' elements, and their events, which the app never sees.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_grid_tools::ViewStatus;
use bridge_page::dom::geometry::{Rect, rect_of};
use bridge_page::dom::{NOTICE_TAG, WeakElement, document, window};
use bridge_page::js::{self, Js, Listener, thrown};
use bridge_page::recovery::Cleanup;
use vtable_tools::Result;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, MouseEvent};

use super::{placement, wording};
use crate::badge::Language;
use crate::popover::{DOUBLE_CLICK_MS, HIDDEN_FROM_APP, Popover};

pub struct Layer {
    parts: Rc<Parts>,
    _listeners: Vec<Listener>,
    removal: Cleanup,
}

struct Parts {
    popover: Popover,
    notices: RefCell<Vec<Rc<Notice>>>,
    on_restore: fn(&str),
}

struct Notice {
    table: String,
    /// Weak, so that a grid which the app has dropped can go.
    surface: WeakElement,
    element: Element,
    text: Element,
    restore: Element,
    mover: Element,
    footer: Cell<Option<Rect>>,
    prefers_top: Cell<bool>,
    held_until: Cell<f64>,
}

fn append(parent: &web_sys::Node, tag: &str, class: &str) -> Result<Element> {
    let element = document().create_element(tag).map_err(thrown)?;
    element.set_class_name(class);
    parent.append_child(&element).map_err(thrown)?;
    Ok(element)
}

impl Layer {
    pub fn new(on_restore: fn(&str)) -> Result<Self> {
        let popover = Popover::new(NOTICE_TAG, include_str!("style.css"))?;
        let removal = Cleanup::new(&Js::of(&popover.host), "remove", ());
        let parts = Rc::new(Parts { popover, notices: RefCell::default(), on_restore });
        let listen = |name| {
            let parts = parts.clone();
            Listener::capturing(&window(), name, move |event| parts.on_event(name, &event))
        };
        let listeners = HIDDEN_FROM_APP.into_iter().chain(["scroll", "resize"]).map(listen);
        Ok(Self { _listeners: listeners.collect::<Result<_>>()?, parts, removal })
    }

    pub fn show(&self, statuses: &[ViewStatus]) -> Result<()> {
        let (frame, language) = (&self.parts.popover.frame, Language::of_page());
        let mut notices = self.parts.notices();
        notices.retain(|notice| {
            let is_over = statuses.iter().all(|status| status.table != notice.table);
            notice.element.class_list().toggle_with_force("over", is_over).ok();
            let stays = !is_over || notice.is_held();
            if !stays {
                notice.element.remove();
            }
            stays
        });
        for status in statuses {
            if notices.iter().all(|notice| notice.table != status.table) {
                notices.push(Rc::new(Notice::new(frame, status)?));
            }
            let mut own = notices.iter().filter(|notice| notice.table == status.table);
            own.try_for_each(|notice| notice.describe(status, language))?;
        }
        self.parts.notices.replace(notices);
        frame.set_lang(language.tag());
        // A modal dialog may hold a grid.
        self.parts.popover.show(true)?;
        self.parts.place();
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.parts.notices.borrow().is_empty()
    }

    pub fn suspend(&self, is_inert: bool, is_hidden: bool) {
        self.parts.popover.suspend(is_inert, is_hidden);
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        self.removal.run().ok();
    }
}

impl Parts {
    /// A copy, because the page's code may run while they are gone through.
    fn notices(&self) -> Vec<Rc<Notice>> {
        self.notices.borrow().clone()
    }

    fn place(&self) {
        self.notices().iter().filter(|notice| !notice.is_held()).for_each(|notice| notice.place());
    }

    fn on_event(&self, name: &str, event: &Event) {
        if !HIDDEN_FROM_APP.contains(&name) {
            return self.place();
        }
        if !self.popover.is_target_of(event) {
            return;
        }
        event.stop_immediate_propagation();
        match name {
            _ if !event.is_trusted() || self.popover.frame.inert() => {}
            // The focus stays in the app.
            "mousedown" => event.prevent_default(),
            "click" => self.on_click(event.unchecked_ref()),
            _ => {}
        }
    }

    fn on_click(&self, click: &MouseEvent) {
        let target = self.popover.clicked(click);
        for notice in self.notices().iter().filter(|notice| !notice.is_held()) {
            if target.as_ref() == Some(&notice.restore) {
                notice.hold();
                (self.on_restore)(&notice.table);
                // From the end of the work, behind which the second click has waited.
                notice.hold();
            } else if target.as_ref() == Some(&notice.mover) {
                notice.prefers_top.set(!notice.prefers_top.get());
                notice.hold();
            }
        }
    }
}

impl Notice {
    fn new(frame: &Element, status: &ViewStatus) -> Result<Self> {
        let element = append(frame, "div", "notice")?;
        let text = append(&element, "span", "")?;
        text.set_attribute("role", "status").map_err(thrown)?;
        let (restore, mover) = (append(&element, "button", "")?, append(&element, "button", "move")?);
        mover.set_text_content(Some("↕"));
        let (table, surface) = (status.table.clone(), WeakElement::new(status.grid.surface()));
        let (footer, prefers_top, held_until) = Default::default();
        Ok(Self { table, surface, element, text, restore, mover, footer, prefers_top, held_until })
    }

    fn describe(&self, status: &ViewStatus, language: Language) -> Result<()> {
        self.footer.set(placement::footer_of(status));
        let text = wording::describe(status, language);
        // A screen reader would read it out again.
        if self.text.text_content().as_ref() == Some(&text) {
            return Ok(());
        }
        self.text.set_text_content(Some(&text));
        self.restore.set_text_content(Some(language.of(wording::RESTORE)));
        ["aria-label", "title"]
            .into_iter()
            .try_for_each(|name| self.mover.set_attribute(name, language.of(wording::MOVE)).map_err(thrown))
    }

    /// Keeps it where it is for a moment, so that a double click does not end on the grid.
    fn hold(&self) {
        self.held_until.set(js::now() + DOUBLE_CLICK_MS);
    }

    fn is_held(&self) -> bool {
        js::now() < self.held_until.get()
    }

    fn place(&self) {
        let place = |surface| {
            placement::place(&surface, self.footer.get(), rect_of(&self.element), self.prefers_top.get())
        };
        let corner = self.surface.get().and_then(place);
        let css = corner.map_or("visibility:hidden".into(), |(x, y)| format!("left:{x:.0}px;top:{y:.0}px"));
        Js::of(&self.element).get("style").set("cssText", css).ok();
    }
}

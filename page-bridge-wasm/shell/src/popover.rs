//! Where the bridge draws for the user: a closed shadow root in the top layer, which neither the app's styles nor any
//! tool can get into.

use std::cell::Cell;

use bridge_page::dom::{document, html, matches, select};
use bridge_page::js::{Js, thrown};
use vtable_tools::Result;
use wasm_bindgen::JsCast;
use web_sys::{
    CssStyleSheet, Element, Event, HtmlElement, MouseEvent, ShadowRoot, ShadowRootInit, ShadowRootMode,
};

/// An app takes these, outside its dropdown or its cell editor, as the sign to close it.
pub const HIDDEN_FROM_APP: [&str; 11] = [
    "pointerdown",
    "pointerup",
    "mousedown",
    "mouseup",
    "touchstart",
    "touchend",
    "click",
    "dblclick",
    "keydown",
    "keyup",
    "focusin",
];
/// A press this soon after a click may be the second half of a double click.
pub const DOUBLE_CLICK_MS: f64 = 500.0;

// The top layer has no `z-index`: what was shown last is in front.
thread_local!(static FOREMOST: Cell<&'static str> = const { Cell::new("") });

pub struct Popover {
    tag: &'static str,
    pub host: Element,
    pub root: ShadowRoot,
    pub frame: HtmlElement,
}

impl Popover {
    pub fn new(tag: &'static str, css: &str) -> Result<Self> {
        let create = |tag| document().create_element(tag).map_err(thrown);
        let (host, frame) = (create(tag)?, create("div")?.unchecked_into::<HtmlElement>());
        let root = host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Closed)).map_err(thrown)?;
        // A Content Security Policy would block a <style>.
        let sheet = CssStyleSheet::new().map_err(thrown)?;
        sheet.replace_sync(css).map_err(thrown)?;
        Js::of(&root).set("adoptedStyleSheets", Js::from_iter([sheet]))?;
        frame.set_class_name("frame");
        frame.set_popover(Some("manual")).map_err(thrown)?;
        root.append_with_node_1(&frame).map_err(thrown)?;
        Ok(Self { tag, host, root, frame })
    }

    /// A modal dialog makes all else inert, so what must stay usable goes inside it.
    pub fn show(&self, must_stay_usable: bool) -> Result<()> {
        let modal = select(&document(), "dialog:modal").next_back().filter(|_| must_stay_usable);
        let parent = modal.or_else(|| document().document_element());
        if let Some(parent) = parent.filter(|parent| self.host.parent_element().as_ref() != Some(parent)) {
            parent.append_with_node_1(&self.host).map_err(thrown)?;
        }
        if !matches(&self.frame, ":popover-open") {
            // An older browser has no top layer.
            Js::of(&self.frame).call_if_present("showPopover", ())?;
            FOREMOST.set(self.tag);
        }
        Ok(())
    }

    /// The same, and in front of the bridge's other popovers.
    pub fn show_foremost(&self, must_stay_usable: bool) -> Result<()> {
        if FOREMOST.get() != self.tag && matches(&self.frame, ":popover-open") {
            Js::of(&self.frame).call("hidePopover", ())?;
        }
        self.show(must_stay_usable)
    }

    /// Returns whether it has.
    pub fn suspend(&self, is_inert: bool, is_hidden: bool) -> bool {
        let focused = self.root.active_element().filter(|_| is_inert);
        let has_let_go = focused.is_none_or(|focused| html(&focused).blur().is_ok());
        self.frame.set_inert(is_inert);
        self.frame.class_list().toggle_with_force("unseen", is_hidden).is_ok() && has_let_go
    }

    pub fn is_target_of(&self, event: &Event) -> bool {
        event.target().as_ref() == Some(self.host.as_ref())
    }

    /// Outside the closed root, an event's target is only the host.
    pub fn clicked(&self, click: &MouseEvent) -> Option<Element> {
        match click.detail() {
            0 => self.root.active_element(),
            _ => self.root.element_from_point(click.client_x() as f32, click.client_y() as f32),
        }
    }
}

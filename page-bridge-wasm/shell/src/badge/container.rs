//! The badge's elements, and its events, which the app never sees.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_page::dom::{BADGE_TAG, children, document, html, select, window};
use bridge_page::js::{self, Js, Listener, thrown};
use bridge_page::recovery::Cleanup;
use vtable_tools::Result;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent};

use super::Command;
use super::view::Drawing;
use crate::popover::{DOUBLE_CLICK_MS, HIDDEN_FROM_APP, Popover};

const SIDE_KEY: &str = "vtable-bridge-badge-side";
/// How near to a click the second half of a double click comes.
const DOUBLE_CLICK_PX: i32 = 5;

pub struct Container {
    parts: Rc<Parts>,
    _listeners: Vec<Listener>,
    removal: Cleanup,
}

struct Parts {
    popover: Popover,
    /// In the order of the page.
    buttons: RefCell<Vec<(Element, Command)>>,
    /// Where the focus was before the shortcut brought it here.
    previous_focus: RefCell<Option<Element>>,
    /// When and where a button was last clicked.
    last_click: Cell<Option<(f64, i32, i32)>>,
    on_command: fn(Command),
}

impl Container {
    pub fn new(on_command: fn(Command)) -> Result<Self> {
        let popover = Popover::new(BADGE_TAG, include_str!("style.css"))?;
        let is_moved = Js::global()
            .get("localStorage")
            .call("getItem", (SIDE_KEY,))
            .is_ok_and(|side| side.text() == "left");
        popover.frame.class_list().toggle_with_force("left", is_moved).map_err(thrown)?;
        let is_framed = Js::global().get("top") != Js::global();
        popover.frame.class_list().toggle_with_force("framed", is_framed).map_err(thrown)?;
        let parts = Rc::new(Parts {
            popover,
            buttons: RefCell::default(),
            previous_focus: RefCell::default(),
            last_click: Cell::default(),
            on_command,
        });
        let listen = |name| {
            let parts = parts.clone();
            Listener::capturing(&window(), name, move |event| drop(parts.on_event(name, &event)))
        };
        let removal = Cleanup::new(&Js::of(&parts.popover.host), "remove", ());
        Ok(Self {
            removal,
            _listeners: HIDDEN_FROM_APP.into_iter().map(listen).collect::<Result<_>>()?,
            parts,
        })
    }

    /// Parts that look as they did stay in place, and so keep their scroll position and the focus.
    pub fn show(&self, Drawing { language, sections }: Drawing, is_asking: bool) -> Result<()> {
        let Parts { popover: Popover { frame, .. }, buttons, .. } = &*self.parts;
        let focused = self.parts.command_at(self.parts.popover.root.active_element());
        let old: Vec<_> = children(frame).collect();

        let (mut shown, mut found) = (Vec::new(), Vec::new());
        for section in sections {
            let element = old
                .iter()
                .find(|old| old.is_equal_node(Some(&section.element)))
                .cloned()
                .unwrap_or(section.element);
            found.extend(select(&element, "button").zip(section.commands));
            shown.push(element);
        }
        let list = || select(frame, ".edits").next();
        let scrolled = list().map(|list| list.scroll_top());
        old.iter().filter(|old| !shown.contains(old)).for_each(Element::remove);
        for (place, element) in shown.iter().enumerate().filter(|(_, element)| !old.contains(element)) {
            frame.insert_before(element, children(frame).nth(place).as_deref()).map_err(thrown)?;
        }
        list().zip(scrolled).inspect(|(list, top)| list.set_scroll_top(*top));
        frame.set_lang(language);
        buttons.replace(found);
        self.place(is_asking)?;
        focused.map_or(Ok(()), |command| self.parts.keep_focus(&command))
    }

    pub fn place(&self, is_asking: bool) -> Result<()> {
        self.parts.popover.show_foremost(is_asking)
    }

    /// For how much longer the second half of a double click may come.
    pub fn double_click_ms_left(&self) -> f64 {
        self.parts.last_click.get().map_or(0.0, |(time, ..)| time + DOUBLE_CLICK_MS - js::now())
    }

    /// The corner may hold something that the user needs, such as a pager.
    pub fn change_sides(&self) {
        let is_left = self.parts.popover.frame.class_list().toggle("left").unwrap_or(false);
        Js::global()
            .get("localStorage")
            .call("setItem", (SIDE_KEY, if is_left { "left" } else { "right" }))
            .ok();
    }

    /// Returns whether it has.
    pub fn suspend(&self, (inert, hidden): (u32, u32)) -> bool {
        self.parts.popover.suspend(inert > 0, hidden > 0)
    }
}

impl Parts {
    fn on_event(&self, name: &str, event: &web_sys::Event) -> Result<()> {
        let is_key = |property, wanted| name == "keydown" && Js::of(event).get(property).text() == wanted;
        // A key event has the same modifier flags.
        let mouse = event.unchecked_ref::<MouseEvent>();
        let is_shortcut = is_key("code", "KeyB") && mouse.alt_key() && mouse.shift_key();
        let is_inside = self.popover.is_target_of(event);
        let is_users = event.is_trusted() && !self.popover.frame.inert();
        // Whatever has come to lie under the pointer, in the badge or in the app, was not meant.
        let is_repeat = is_users && self.repeats_click(name, mouse);
        if is_inside || is_repeat || is_shortcut && is_users {
            event.stop_immediate_propagation();
        }
        match name {
            _ if !is_users => {}
            _ if is_repeat => event.prevent_default(),
            "keydown" if is_shortcut => {
                event.prevent_default();
                self.take_focus()?;
            }
            _ if !is_inside => {}
            // The focus stays in the app, whose editor would otherwise close.
            "mousedown" => event.prevent_default(),
            "keydown" if is_key("key", "Escape") => {
                // It would also close a modal dialog of the app's.
                event.prevent_default();
                (self.on_command)(Command::Close);
                self.give_focus_back()?;
            }
            "keydown" if is_key("key", "Enter") && Js::of(event).get("repeat").is_truthy() => {
                event.prevent_default()
            }
            "click" => {
                let is_by_key = mouse.detail() == 0;
                let Some(command) = self.command_at(self.popover.clicked(mouse)) else { return Ok(()) };
                let click = (event.time_stamp(), mouse.client_x(), mouse.client_y());
                self.last_click.set(Some(click).filter(|_| !is_by_key));
                (self.on_command)(command);
            }
            _ => {}
        }
        Ok(())
    }

    fn repeats_click(&self, name: &str, event: &MouseEvent) -> bool {
        let is_of_mouse = ["pointer", "mouse", "click", "dblclick"].iter().any(|kind| name.starts_with(kind));
        is_of_mouse
            && self.last_click.get().is_some_and(|(time, x, y)| {
                // The user may have set their system to wait longer.
                let limit = if event.detail() > 1 { 2.0 * DOUBLE_CLICK_MS } else { DOUBLE_CLICK_MS };
                let distance = (event.client_x() - x).abs().max((event.client_y() - y).abs());
                event.time_stamp() - time < limit && distance <= DOUBLE_CLICK_PX
            })
    }

    fn command_at(&self, element: Option<Element>) -> Option<Command> {
        let button = element?.closest("button").ok()??;
        self.buttons.borrow().iter().find(|(own, _)| *own == button).map(|(_, command)| command.clone())
    }

    fn button_for(&self, is_wanted: impl Fn(&Command) -> bool) -> Option<Element> {
        self.buttons.borrow().iter().find(|(_, command)| is_wanted(command)).map(|(button, _)| button.clone())
    }

    /// Deny, where there is a question: a stray Enter must not approve.
    fn default_button(&self) -> Option<Element> {
        self.button_for(|command| matches!(command, Command::Deny(_)))
            .or_else(|| self.button_for(|command| *command == Command::Toggle))
    }

    fn take_focus(&self) -> Result<()> {
        if document().active_element().as_ref() != Some(&self.popover.host) {
            self.previous_focus.replace(bridge_page::input::focus::focused());
        }
        self.default_button().map_or(Ok(()), focus_on)
    }

    fn give_focus_back(&self) -> Result<()> {
        self.previous_focus.take().map_or(Ok(()), focus_on)
    }

    /// After an answer the focus returns to the app, where the approved action may need it.
    fn keep_focus(&self, command: &Command) -> Result<()> {
        let is_answer = matches!(command, Command::Approve(_) | Command::Deny(_));
        match self.button_for(|own| own == command).or_else(|| self.default_button().filter(|_| !is_answer)) {
            Some(button) => focus_on(button),
            None => self.give_focus_back(),
        }
    }
}

fn focus_on(element: Element) -> Result<()> {
    html(&element).focus().map_err(thrown)
}

impl Drop for Container {
    fn drop(&mut self) {
        if self.parts.popover.root.active_element().is_some() {
            self.parts.give_focus_back().ok();
        }
        self.removal.run().ok();
    }
}

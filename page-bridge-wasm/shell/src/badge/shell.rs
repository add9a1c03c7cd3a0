//! Where the badge lives: a closed shadow root in the top layer, which neither the app's styles nor any tool can
//! get into, and whose events the app never sees.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_page::dom::{BADGE_TAG, matches};
use bridge_page::js::{Js, Listener};
use bridge_page::recovery::Cleanup;
use bridge_page::watch::roots::select;
use vtable_tools::Result;

use super::view::{Command, Drawing};

const SIDE_KEY: &str = "vtable-bridge-badge-side";
/// An app takes these, outside its dropdown or its cell editor, as the sign to close it.
const KEPT_FROM_APP: [&str; 11] = [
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

pub struct Shell {
    parts: Rc<Parts>,
    _listeners: Vec<Listener>,
    removal: Cleanup,
}

struct Parts {
    host: Js,
    root: Js,
    frame: Js,
    /// In the order of the page.
    buttons: RefCell<Vec<(Js, Command)>>,
    /// Where the focus was before the shortcut brought it here.
    way_back: RefCell<Js>,
    on_command: fn(Command),
}

impl Shell {
    pub fn new(on_command: fn(Command)) -> Result<Self> {
        let (window, document) = (Js::global(), Js::global().get("document"));
        let (host, frame) =
            (document.call("createElement", (BADGE_TAG,))?, document.call("createElement", ("div",))?);
        let root = host.call("attachShadow", (Js::object([("mode", "closed".into())]),))?;
        // A Content Security Policy would block a <style>.
        let sheet = window.get("CSSStyleSheet").construct(())?;
        sheet.call("replaceSync", (include_str!("style.css"),))?;
        root.set("adoptedStyleSheets", Js::from_iter([sheet]))?;
        let is_moved =
            window.get("localStorage").call("getItem", (SIDE_KEY,)).is_ok_and(|side| side.text() == "left");
        frame.set("className", if is_moved { "frame left" } else { "frame" })?;
        frame.set("popover", "manual")?;
        root.call("append", (&frame,))?;
        let parts = Rc::new(Parts {
            host,
            root,
            frame,
            buttons: RefCell::default(),
            way_back: RefCell::default(),
            on_command,
        });
        let listen = |name| {
            let parts = parts.clone();
            Listener::capturing(&window, name, move |event| drop(parts.hear(name, &event)))
        };
        let removal = Cleanup::new(&parts.host, "remove", ());
        Ok(Self { removal, _listeners: KEPT_FROM_APP.into_iter().map(listen).collect::<Result<_>>()?, parts })
    }

    /// Parts that look as they did stay in place, and so keep their scroll position and the focus.
    pub fn show(&self, Drawing { language, sections }: Drawing, is_asking: bool) -> Result<()> {
        let Parts { frame, buttons, .. } = &*self.parts;
        let focused = self.parts.command_at(&self.parts.root.get("activeElement"));
        let old: Vec<_> = frame.get("children").items().collect();
        let is_twin = |one: &Js, other: &Js| one.call("isEqualNode", (other,)).is_ok_and(|is| is.is_truthy());
        let (mut shown, mut kept) = (Vec::new(), Vec::new());
        for section in sections {
            let element =
                old.iter().find(|old| is_twin(old, &section.element)).cloned().unwrap_or(section.element);
            kept.extend(select(&element, "button").zip(section.commands));
            shown.push(element);
        }
        old.iter().filter(|old| !shown.contains(old)).try_for_each(|old| old.call("remove", ()).map(drop))?;
        for (place, element) in shown.iter().enumerate().filter(|(_, element)| !old.contains(element)) {
            frame.call("insertBefore", (element, frame.get("children").at(place).or_else(|| Js::NULL)))?;
        }
        frame.set("lang", language)?;
        buttons.replace(kept);
        self.settle(is_asking)?;
        focused.map_or(Ok(()), |command| self.parts.keep_focus(&command))
    }

    /// A modal dialog makes all else inert, so a question goes inside it.
    pub fn settle(&self, is_asking: bool) -> Result<()> {
        let (Parts { host, frame, .. }, document) = (&*self.parts, Js::global().get("document"));
        let modal = select(&document, "dialog:modal").last().filter(|_| is_asking);
        let home = modal.unwrap_or_else(|| document.get("documentElement"));
        if host.get("parentNode") != home {
            home.call("append", (host,))?;
        }
        if !matches(frame, ":popover-open") {
            frame.call_if_present("showPopover", ())?;
        }
        Ok(())
    }

    /// The corner may hold something that the user needs, such as a pager.
    pub fn change_sides(&self) {
        let is_left =
            self.parts.frame.get("classList").call("toggle", ("left",)).is_ok_and(|is| is.is_truthy());
        Js::global()
            .get("localStorage")
            .call("setItem", (SIDE_KEY, if is_left { "left" } else { "right" }))
            .ok();
    }

    /// Returns whether it has.
    pub fn step_aside(&self, (inert, hidden): (u32, u32)) -> bool {
        let Parts { frame, root, .. } = &*self.parts;
        let blurred =
            if inert > 0 { root.get("activeElement").call_if_present("blur", ()).is_ok() } else { true };
        blurred
            && frame.set("inert", inert > 0).is_ok()
            && frame.get("classList").call("toggle", ("unseen", hidden > 0)).is_ok()
    }
}

impl Parts {
    fn hear(&self, name: &str, event: &Js) -> Result<()> {
        let is_shortcut = name == "keydown"
            && event.get("code").text() == "KeyB"
            && ["altKey", "shiftKey"].into_iter().all(|key| event.get(key).is_truthy());
        let is_inside = event.get("target") == self.host;
        let is_users = event.get("isTrusted").is_truthy() && !self.frame.get("inert").is_truthy();
        if is_inside || is_shortcut && is_users {
            event.call("stopImmediatePropagation", ())?;
        }
        match name {
            _ if !is_users => Ok(()),
            "keydown" if is_shortcut => event.call("preventDefault", ()).and_then(|_| self.take_focus()),
            _ if !is_inside => Ok(()),
            // The focus stays in the app, whose editor would otherwise close.
            "mousedown" => event.call("preventDefault", ()).map(drop),
            "keydown" if event.get("key").text() == "Escape" => {
                // It would also close a modal dialog of the app's.
                event.call("preventDefault", ())?;
                (self.on_command)(Command::Close);
                self.give_focus_back()
            }
            "click" => {
                let is_by_key = event.get("detail").index() == Some(0);
                let target = match is_by_key {
                    true => self.root.get("activeElement"),
                    false => {
                        self.root.call("elementFromPoint", (event.get("clientX"), event.get("clientY")))?
                    }
                };
                self.command_at(&target).into_iter().for_each(self.on_command);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn command_at(&self, element: &Js) -> Option<Command> {
        let button = element.call("closest", ("button",)).ok()?;
        self.buttons.borrow().iter().find(|(own, _)| *own == button).map(|(_, command)| command.clone())
    }

    fn button_for(&self, is_wanted: impl Fn(&Command) -> bool) -> Option<Js> {
        self.buttons.borrow().iter().find(|(_, command)| is_wanted(command)).map(|(button, _)| button.clone())
    }

    /// Deny, where there is a question: a stray Enter must not approve.
    fn landing(&self) -> Option<Js> {
        self.button_for(|command| matches!(command, Command::Deny(_)))
            .or_else(|| self.button_for(|command| *command == Command::Toggle))
    }

    fn take_focus(&self) -> Result<()> {
        let focused = Js::global().get("document.activeElement");
        if focused != self.host {
            self.way_back.replace(bridge_page::input::focus::focused());
        }
        self.landing().unwrap_or_default().call_if_present("focus", ()).map(drop)
    }

    fn give_focus_back(&self) -> Result<()> {
        self.way_back.take().call_if_present("focus", ()).map(drop)
    }

    /// After an answer the focus returns to the app, where the approved action may need it.
    fn keep_focus(&self, command: &Command) -> Result<()> {
        let is_answer = matches!(command, Command::Approve(_) | Command::Deny(_));
        match self.button_for(|own| own == command).or_else(|| self.landing().filter(|_| !is_answer)) {
            Some(button) => button.call("focus", ()).map(drop),
            None => self.give_focus_back(),
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        if self.parts.root.get("activeElement").is_truthy() {
            self.parts.give_focus_back().ok();
        }
        self.removal.run().ok();
    }
}

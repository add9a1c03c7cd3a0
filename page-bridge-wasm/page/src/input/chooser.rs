//! Handing files to the page through a file input.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::files::File;
use vtable_tools::host::Service;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use super::files::data_transfer;
use super::{Button, Input};
use crate::dom::geometry::Point;
use crate::dom::{self, wait, window_of};
use crate::js::{Js, Listener};

pub const FILE_INPUT: &str = "input[type=file]";
/// An app may ask a server before it opens its file chooser.
const CHOOSER_WITHIN_MS: f64 = 1000.0;

impl Input {
    /// Does what the browser's file chooser does to its input.
    pub async fn choose_files(&self, input: &Js, files: &[File]) -> Result<()> {
        if dom::matches(input, ":disabled") {
            return Err(Code::NotEditable.error("The file input is disabled."));
        }
        if files.len() > 1 && !input.get("multiple").is_truthy() {
            return Err(
                Code::InvalidValue.error(format!("The file input takes one file, not {}.", files.len()))
            );
        }
        if let Some(host) = &self.host {
            // The browser reports no change for the same paths, though the files may be new.
            input.set("value", "")?;
            return host.ask_for(input, Service::Choose).await;
        }
        input.set("files", data_transfer(&window_of(input), files)?.get("files"))?;
        self.announce_value(input)
    }

    /// Clicks a button, and returns the input whose file chooser the page then tried to open. The chooser stays shut.
    pub async fn click_for_chooser(&self, button: &Js, point: Point) -> Result<Option<Js>> {
        let trap = ChooserTrap::set(&window_of(button))?;
        self.click(point, Button::Left, 1).await?;
        Ok(wait::until(CHOOSER_WITHIN_MS, || trap.caught.take()).await)
    }
}

/// Catches the opening of a file chooser in one window, until it is dropped.
struct ChooserTrap {
    caught: Rc<RefCell<Option<Js>>>,
    _clicks: Listener,
    undo: Vec<Box<dyn Fn() -> Result<()>>>,
}

impl ChooserTrap {
    fn set(window: &Js) -> Result<Self> {
        let caught = Rc::<RefCell<Option<Js>>>::default();
        let clicked = caught.clone();
        let _clicks = Listener::new(window, "click", move |event| {
            if dom::matches(&event.get("target"), FILE_INPUT) {
                event.call("preventDefault", ()).ok();
                clicked.replace(Some(event.get("target")));
            }
        })?;
        let mut trap = Self { caught, _clicks, undo: Vec::new() };
        // No click is heard from an input that is in no document, or whose app stops the event.
        let prototype = window.get("HTMLInputElement.prototype");
        for method in ["click", "showPicker"].into_iter().filter(|method| prototype.has(*method)) {
            let caught = trap.caught.clone();
            let on_call =
                Closure::<dyn Fn(JsValue, JsValue, JsValue)>::new(move |original, input, _arguments| {
                    let input = Js::of(input);
                    if dom::matches(&input, FILE_INPUT) {
                        caught.replace(Some(input));
                    } else {
                        Js::of(original).apply(&input, ()).ok();
                    }
                });
            // Of the ways to make a function in Rust, only a proxy's is told `this`.
            let handler = Js::object([("apply", on_call.into_js_value())]);
            let stand_in = window.get("Proxy").construct((prototype.get(method), handler))?;
            trap.undo.push(Box::new(prototype.lay_over(method, stand_in.into())?));
        }
        Ok(trap)
    }
}

impl Drop for ChooserTrap {
    fn drop(&mut self) {
        for undo in &self.undo {
            undo().ok();
        }
    }
}

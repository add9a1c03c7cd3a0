//! Handing files to the page through a file input.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::files::File;
use vtable_tools::host::Service;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlInputElement, Window};

use super::files::data_transfer;
use super::{Button, Input};
use crate::dom::geometry::Point;
use crate::dom::{self, as_element, wait, window_of};
use crate::js::{Js, Listener};
use crate::mask::regions;

pub const FILE_INPUT: &str = "input[type=file]";
/// An app may ask a server before it opens its file chooser.
const CHOOSER_WITHIN_MS: f64 = 1000.0;

pub fn as_file_input(value: impl Into<JsValue>) -> Option<HtmlInputElement> {
    as_element(value).filter(|element| dom::matches(element, FILE_INPUT)).map(JsCast::unchecked_into)
}

impl Input {
    /// Does what the browser's file chooser does to its input.
    pub async fn choose_files(&self, input: &HtmlInputElement, files: &[File]) -> Result<()> {
        regions::check(input)?;
        if dom::matches(input, ":disabled") {
            return Err(Code::NotEditable.error("The file input is disabled."));
        }
        if files.len() > 1 && !input.multiple() {
            return Err(
                Code::InvalidValue.error(format!("The file input takes one file, not {}.", files.len()))
            );
        }
        if let Some(host) = &self.host {
            // The browser reports no change for the same paths, though the files may be new.
            Js::of(input).set("value", "")?;
            return host.ask_for(input, Service::Choose).await;
        }
        Js::of(input).set("files", data_transfer(input, files)?.files())?;
        self.announce_value(input)
    }

    /// Clicks a button, and returns the input whose file chooser the page then tried to open. The chooser stays shut.
    pub async fn click_for_chooser(
        &self,
        button: &Element,
        point: Point,
    ) -> Result<Option<HtmlInputElement>> {
        let Some(window) = window_of(button) else { return Ok(None) };
        let interceptor = ChooserInterceptor::set(&window)?;
        self.click(point, Button::Left, 1).await?;
        Ok(wait::until(CHOOSER_WITHIN_MS, || interceptor.caught.take()).await)
    }
}

/// Catches the opening of a file chooser in one window, until it is dropped.
struct ChooserInterceptor {
    caught: Rc<RefCell<Option<HtmlInputElement>>>,
    _clicks: Listener,
    undo: Vec<Box<dyn Fn() -> Result<()>>>,
}

impl ChooserInterceptor {
    fn set(window: &Window) -> Result<Self> {
        let caught = Rc::<RefCell<Option<HtmlInputElement>>>::default();
        let clicked = caught.clone();
        let _clicks = Listener::new(window, "click", move |event| {
            if let Some(input) = as_file_input(event.target()) {
                event.prevent_default();
                clicked.replace(Some(input));
            }
        })?;
        let mut interceptor = Self { caught, _clicks, undo: Vec::new() };
        // No click is heard from an input that is in no document, or whose app stops the event.
        let window = Js::of(window);
        let prototype = window.get("HTMLInputElement.prototype");
        for method in ["click", "showPicker"].into_iter().filter(|method| prototype.has(*method)) {
            let caught = interceptor.caught.clone();
            let on_call = Closure::<dyn Fn(JsValue, JsValue, JsValue)>::new(
                move |original, input: JsValue, _arguments| {
                    if let Some(input) = as_file_input(&input) {
                        caught.replace(Some(input));
                    } else {
                        Js::of(original).apply(&Js::of(input), ()).ok();
                    }
                },
            );
            // Of the ways to make a function in Rust, only a proxy's is told `this`.
            let handler = Js::object([("apply", on_call.into_js_value())]);
            let proxy = window.get("Proxy").construct((prototype.get(method), handler))?;
            interceptor.undo.push(Box::new(prototype.override_property(method, proxy.into())?));
        }
        Ok(interceptor)
    }
}

impl Drop for ChooserInterceptor {
    fn drop(&mut self) {
        for undo in &self.undo {
            undo().ok();
        }
    }
}

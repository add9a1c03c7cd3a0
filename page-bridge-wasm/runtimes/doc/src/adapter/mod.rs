//! The only code that calls tiptap and ProseMirror.

mod diff;
mod draft;
mod history;
mod part;
mod schema;
mod steps;

use std::ops::Range;

use bridge_page::dom::as_element;
use bridge_page::dom::scopes::Scope;
use bridge_page::js::Js;
use bridge_page::mask::regions;
use bridge_page::recovery::permanent_listener;
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;
use web_sys::Element;

pub use draft::{Draft, Slice};
pub use history::{Depths, Direction, TransactionId, Upcoming};
pub use part::{Mark, Node, NodeSet, Part, Version};
pub use schema::{Attrs, Schema, Type};
pub use steps::Transaction;

const FLASH_MS: u32 = 1200;

pub trait Listener {
    fn before(&self, upcoming: &Upcoming);
    /// `changes` are the transaction itself and what plugins added to it, where they changed the document.
    fn after(&self, id: &TransactionId, changes: Vec<Transaction>);
}

#[derive(Clone, PartialEq)]
pub struct Editor(Js);

impl Editor {
    /// `value`, if it is a live editor.
    pub fn new(value: Js) -> Option<Self> {
        Some(Self(value)).filter(Self::is_live)
    }

    /// Each with whether the user can see it.
    pub fn all_in(scope: &Scope) -> impl Iterator<Item = (Self, bool)> {
        let found =
            |element: Element| Some((Self::new(Js::of(&element).get("editor"))?, scope.shows(&element)));
        scope.select(".ProseMirror").filter_map(found)
    }

    pub fn is_live(&self) -> bool {
        self.0.get("chain").is_function() && !self.0.get("isDestroyed").is_truthy()
    }

    /// Whether it lies in a region that the page masks, or has one in it.
    pub fn is_masked(&self) -> bool {
        as_element(self.0.get("view.dom"))
            .is_some_and(|own| regions::is_masked(&own) || regions::holds_region(&own))
    }

    pub fn is_editable(&self) -> bool {
        self.0.get("isEditable").is_truthy()
    }

    /// ProseMirror itself would write to a read-only editor, and into the middle of a composition.
    pub fn check_writable(&self) -> Result<()> {
        if !self.is_editable() {
            return Err(Code::NotEditable.error("The document is read-only. Nothing was changed."));
        }
        if self.0.get("view.composing").is_truthy() {
            return Err(
                Code::Busy.error("The user is composing text. Nothing was changed; call again in a moment.")
            );
        }
        Ok(())
    }

    pub fn version(&self) -> Version {
        Version(self.0.get("state.doc"))
    }

    /// There are several where table cells are selected. An empty one is the caret.
    pub fn selection(&self) -> Vec<Range<usize>> {
        let range = |range: Js| Some(range.get("$from.pos").index()?..range.get("$to.pos").index()?);
        self.0.get("state.selection.ranges").items().filter_map(range).collect()
    }

    pub fn has_focus(&self) -> bool {
        self.0.get("view").call("hasFocus", ()).is_ok_and(|has| has.is_truthy())
    }

    /// Tells `listener` of each transaction, for as long as the editor lives.
    pub fn listen(&self, listener: impl Listener + Clone + 'static) -> Result<()> {
        let early = listener.clone();
        self.on("beforeTransaction", move |event| {
            let (before, after) = (event.get("editor.state"), event.get("nextState"));
            // They are the same when a plugin has filtered it out.
            if before != after {
                early.before(&Upcoming { transaction: event.get("transaction"), before, after });
            }
        })?;
        self.on("transaction", move |event| {
            listener.after(&TransactionId(event.get("transaction")), Transaction::all_of(&event));
        })
    }

    fn on(&self, name: &str, listener: impl Fn(Js) + 'static) -> Result<()> {
        let listener = Closure::<dyn Fn(JsValue)>::new(move |event| listener(Js::of(event)));
        self.0.call("on", (name, permanent_listener(listener.into_js_value()))).map(drop)
    }

    /// The DOM document that shows it, against which its addresses are resolved.
    pub fn owner(&self) -> Js {
        self.0.get("view.dom.ownerDocument")
    }

    /// An animation leaves the DOM as it is, so the editor has nothing to parse back.
    pub fn flash(&self, pos: usize) -> Result<()> {
        let element = self.0.get("view").call("nodeDOM", (pos,))?;
        let colors = Js::from_iter(["rgb(255 196 0/45%)", "rgb(255 196 0/45%)", "transparent"]);
        element
            .call_if_present("animate", (Js::object([("backgroundColor", colors.into())]), FLASH_MS))
            .map(drop)
    }
}

fn to_json(value: &Js) -> serde_json::Value {
    // It may be megabytes of a picture.
    if let Some(text) = value.string() {
        return text.into();
    }
    let text = Js::global().get("JSON").call("stringify", (value,)).ok().and_then(|text| text.string());
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

fn from_json(value: &serde_json::Value) -> Result<Js> {
    Js::global().get("JSON").call("parse", (value.to_string(),))
}

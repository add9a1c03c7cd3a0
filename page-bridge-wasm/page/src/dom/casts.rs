//! Gives DOM values their types. `instanceof`, and so `dyn_into`, is false for a node of another frame.

use wasm_bindgen::prelude::*;
use web_sys::{
    Document, Element, HtmlElement, HtmlInputElement, HtmlOptionElement, HtmlSelectElement, Node, Window,
};

use super::tag_of;
use crate::js::Js;

/// The bridge's own window.
pub fn window() -> Window {
    js_sys::global().unchecked_into()
}

/// It is read each time, because a frame's first document hands its window on to the next.
pub fn document() -> Document {
    window().document().unwrap_or_else(|| JsValue::UNDEFINED.unchecked_into())
}

pub(super) fn as_node<T: JsCast>(value: impl Into<JsValue>, node_type: u16) -> Option<T> {
    let node = Js::of(value);
    (node.get("nodeType").index() == Some(node_type.into())).then(|| node.unchecked_into())
}

pub fn as_element(value: impl Into<JsValue>) -> Option<Element> {
    as_node(value, Node::ELEMENT_NODE)
}

pub fn as_document(value: impl Into<JsValue>) -> Option<Document> {
    as_node(value, Node::DOCUMENT_NODE)
}

/// For reading numbers and flags, which are 0 and false on an SVG element, and for methods that return a `Result`.
pub fn html(element: &Element) -> &HtmlElement {
    element.unchecked_ref()
}

/// A built-in element that has a type of its own.
pub trait Tagged: JsCast {
    const TAG: &str;
}

macro_rules! tagged {
    ($($type:ty: $tag:literal),+) => {$(
        impl Tagged for $type {
            const TAG: &str = $tag;
        }
    )+};
}

tagged!(
    HtmlInputElement: "input",
    HtmlOptionElement: "option",
    HtmlSelectElement: "select"
);

pub fn cast<T: Tagged>(element: &Element) -> Option<&T> {
    (tag_of(element) == T::TAG).then(|| element.unchecked_ref())
}

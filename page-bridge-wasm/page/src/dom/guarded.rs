//! The parts of the DOM that web-sys can't safely call on an unknown element.
//!
//! A form's controls hide its own properties (`<input name="id">`), and a custom element may define any. web-sys
//! would then throw through the WASM, which ends the instance. Here such a property reads as missing.

use vtable_tools::Result;
use web_sys::{Document, DomRect, Element, Node, ShadowRoot};

use super::casts::as_node;
use super::{as_document, as_element};
use crate::js::{Arguments, Js};
use crate::mask::regions;

/// None unless it is a string.
pub fn text_property(node: &Node, name: &'static str) -> Option<String> {
    Js::of(node).get(name).string()
}

/// Calls a method that web-sys declares as never throwing, such as `click`.
pub fn invoke(node: &Node, method: &'static str, args: impl Arguments) -> Result<Js> {
    Js::of(node).call(method, args)
}

pub fn tag_of(element: &Element) -> String {
    text_property(element, "localName").unwrap_or_default()
}

/// None if it is empty too.
pub fn attribute(element: &Element, name: &str) -> Option<String> {
    invoke(element, "getAttribute", (name,)).ok()?.string().filter(|value| !value.is_empty())
}

/// What is drawn, which leaves out the values of fields, and what is masked.
pub fn inner_text(element: &Element) -> String {
    regions::masked_text(element).or_else(|| text_property(element, "innerText")).unwrap_or_default()
}

pub fn field_value(field: &Element) -> String {
    text_property(field, "value").filter(|_| !regions::is_masked(field)).unwrap_or_default()
}

pub fn is_read_only(field: &Element) -> bool {
    Js::of(field).get("readOnly").is_truthy()
}

pub fn labels_of(control: &Element) -> impl Iterator<Item = Element> + use<> {
    Js::of(control).get("labels").items().filter_map(as_element)
}

/// The control that a label is for.
pub fn control_of(label: &Element) -> Option<Element> {
    as_element(Js::of(label).get("control"))
}

/// The child elements of an element, a document or a shadow root.
pub fn children(parent: &Node) -> impl Iterator<Item = Element> + use<> {
    Js::of(parent).get("children").items().map(Js::unchecked_into)
}

/// Whether it holds a window, of any origin.
pub fn is_frame(element: &Element) -> bool {
    !Js::of(element).get("contentWindow").is_nullish()
}

/// None also for a frame of another origin.
pub fn content_document(frame: &Element) -> Option<Document> {
    as_document(Js::of(frame).get("contentDocument").present()?)
}

pub fn shadow_root(host: &Element) -> Option<ShadowRoot> {
    as_node(Js::of(host).get("shadowRoot").present()?, Node::DOCUMENT_FRAGMENT_NODE)
}

/// In the viewport of the element's own frame.
pub fn client_rect(element: &Element) -> Option<DomRect> {
    invoke(element, "getBoundingClientRect", ()).ok()?.present().map(Js::unchecked_into)
}

/// The document or shadow root that it is in.
pub fn root_of(element: &Element) -> Option<Node> {
    invoke(element, "getRootNode", ()).ok()?.present().map(Js::unchecked_into)
}

/// Looks in the tree that `near` is in.
pub fn element_by_id(near: &Element, id: &str) -> Option<Element> {
    as_element(invoke(&root_of(near)?, "getElementById", (id,)).ok()?)
}
